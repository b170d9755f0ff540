//! Cutting a hand-in down to what counts for the exercise.

use std::collections::BTreeSet;

use super::contents::{File, Handin, MARKS_OF_FOREIGN_FOLDER};
use super::handed_out::is_course_makefile;
use base::{paths, text};

/// Whether a file is a source of the student's own.
type IsWork<'a> = &'a dyn Fn(&str, &File) -> bool;

/// Without course material, virtual environments, or files that are also folders.
pub fn without_foreign(mut handin: Handin) -> Handin {
    let paths = || handin.files.keys();
    let is_mark =
        |path: &&String| path.contains('/') && MARKS_OF_FOREIGN_FOLDER.contains(&paths::name_of(path));
    let foreign: Vec<String> = paths().filter(is_mark).map(|path| paths::folder_of(path).into()).collect();
    let folders: BTreeSet<String> =
        paths().flat_map(|path| paths::upwards(paths::folder_of(path))).map(String::from).collect();
    handin.files.retain(|path, file| !folders.contains(path) && !is_course_makefile(path, file));
    retain(&mut handin, |path| !foreign.iter().any(|folder| paths::is_inside(path, folder)));
    handin
}

/// Without the folders that only wrap the rest.
pub fn unwrapped(mut handin: Handin) -> Handin {
    while let Some((wrapper, _)) = handin.files.keys().next().and_then(|path| path.split_once('/'))
        && handin.files.keys().all(|path| paths::is_inside(path, wrapper))
    {
        let wrapper = wrapper.to_owned();
        let unwrapped = |(path, file): (String, _)| (path[wrapper.len() + 1..].into(), file);
        handin.files = handin.files.into_iter().map(unwrapped).collect();
        handin.wrapper = paths::join(&handin.wrapper, &wrapper);
    }
    handin
}

fn retain(handin: &mut Handin, is_kept: impl Fn(&str) -> bool) {
    handin.files.retain(|path, _| is_kept(path));
    handin.unread.retain(|unread| unread.path.is_empty() || is_kept(&unread.path));
}

pub fn has_work_in(handin: &Handin, folder: &str, is_work: IsWork) -> bool {
    handin.files.iter().any(|(path, file)| folder_around(path, folder).is_some() && is_work(path, file))
}

/// Without what lies outside the exercise's `folder`, unless that is where the work is.
pub fn keep_to(handin: &mut Handin, folder: &str, is_work: IsWork) {
    let (letters, numbers) = spelling(paths::name_of(folder));
    let found = handin
        .files
        .iter()
        .filter_map(|(path, file)| Some((!is_work(path, file), folder_around(path, folder)?)));
    let nearest =
        found.min_by_key(|(is_idle, found)| (*is_idle, found.matches('/').count(), !found.ends_with(folder)));
    let Some((is_idle, nearest)) = nearest.map(|(is_idle, found)| (is_idle, found.to_owned())) else {
        // `lab1/` is another exercise's work, and must not be marked in place of a missing `lab2/`.
        let is_sibling = |part: &str| {
            let (own_letters, own) = spelling(part);
            own_letters == letters && !own.is_empty() && (numbers.is_empty() || !own.starts_with(&numbers))
        };
        retain(handin, |path| !paths::folder_of(path).split('/').any(is_sibling));
        handin.missing_folder = Some(folder.into());
        return;
    };
    // As `sum.c` or `lab2 (1)/sum.c`, beside a `lab2/` that is as the course gave it.
    let is_beside = |path: &str| {
        let (own, around) = (paths::folder_of(path), paths::folder_of(&nearest));
        let is_a_copy = |part: &str| {
            let (own_letters, own) = spelling(part);
            own_letters.starts_with(&letters) && !numbers.is_empty() && own.starts_with(&numbers)
        };
        own == around || own.split('/').any(is_a_copy)
    };
    let is_misplaced =
        is_idle && handin.files.iter().any(|(path, file)| is_beside(path) && is_work(path, file));
    retain(handin, |path| paths::is_inside(path, &nearest) || (is_misplaced && is_beside(path)));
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
