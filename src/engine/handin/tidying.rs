//! Cutting a hand-in down to what counts for the exercise.

use std::collections::BTreeSet;

use super::contents::{Handin, MARKS_OF_FOREIGN_FOLDER};
use base::fault::Unusable;
use base::{paths, text};
use syntax::Languages;

/// Without course material, virtual environments, files that are also folders, folders that only wrap
/// the rest, or what lies outside the exercise's `folder`.
pub fn tidy(mut handin: Handin, folder: Option<&str>, languages: &Languages) -> Result<Handin, Unusable> {
    let paths = || handin.files.keys();
    let is_mark =
        |path: &&String| path.contains('/') && MARKS_OF_FOREIGN_FOLDER.contains(&paths::name_of(path));
    let foreign: Vec<String> = paths().filter(is_mark).map(|path| paths::folder_of(path).into()).collect();
    let folders: BTreeSet<String> =
        paths().flat_map(|path| paths::upwards(paths::folder_of(path))).map(String::from).collect();
    handin.files.retain(|path, _| {
        !folders.contains(path) && !foreign.iter().any(|folder| paths::is_inside(path, folder))
    });
    if let Some(folder) = folder {
        keep_to(&mut handin, folder, languages)?;
    }
    while let Some((wrapper, _)) = handin.files.keys().next().and_then(|path| path.split_once('/'))
        && handin.files.keys().all(|path| paths::is_inside(path, wrapper))
    {
        let wrapper = wrapper.to_owned();
        let unwrapped = |(path, file): (String, _)| (path[wrapper.len() + 1..].into(), file);
        handin.files = handin.files.into_iter().map(unwrapped).collect();
        handin.wrapper = paths::join(&handin.wrapper, &wrapper);
    }
    Ok(handin)
}

fn keep_to(handin: &mut Handin, folder: &str, languages: &Languages) -> Result<(), Unusable> {
    let found = handin.files.keys().filter_map(|path| folder_around(path, folder));
    let nearest = found.min_by_key(|found| (found.matches('/').count(), !found.ends_with(folder)));
    if let Some(nearest) = nearest.map(String::from) {
        handin.files.retain(|path, _| paths::is_inside(path, &nearest));
        return Ok(());
    }
    // `lab1/` is another exercise's work, and must not be marked in place of a missing `lab2/`.
    let (letters, _) = spelling(paths::name_of(folder));
    let is_sibling =
        |part: &str| matches!(spelling(part), (own, numbers) if own == letters && !numbers.is_empty());
    let count = handin.files.len();
    handin.files.retain(|path, _| !paths::folder_of(path).split('/').any(is_sibling));
    if handin.files.len() < count && !handin.files.keys().any(|path| languages.of_name(path).is_some()) {
        return Err(Unusable(say!("handin.no-folder", folder = text::visible(folder))));
    }
    Ok(())
}

/// The outermost folder of `path` that is called `folder`.
pub fn folder_around<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let is_called_so = |around: &&str| {
        let mut parts = around.rsplit('/');
        folder.rsplit('/').all(|wanted| parts.next().is_some_and(|part| spelling(part) == spelling(wanted)))
    };
    paths::upwards(paths::folder_of(path)).filter(is_called_so).last()
}

/// Its letters and its numbers, so that `Tarefa 6` is `tarefa06`.
pub fn spelling(name: &str) -> (String, Vec<u64>) {
    let letters = text::slug(name).chars().filter(|letter| letter.is_alphabetic()).collect();
    let numbers = name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    (letters, numbers.collect())
}
