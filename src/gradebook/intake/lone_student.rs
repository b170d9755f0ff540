//! Telling one student's folders and loose sources from a class.

use std::path::{Path, PathBuf};

use super::entry::Entry;
use base::{files, text};
use engine::handin::{LARGEST_SOURCE, archive, spelling};
use syntax::{Languages, Unit};

/// No student is called so.
const PARTS_OF_A_PROJECT: [&str; 4] = ["main", "src", "include", "makefile"];
/// One student in a class may be called so, but not half of them.
const FOLDERS_OF_A_PROJECT: &str = "src source sources lib libs include inc test tests testes bin obj build dist out doc \
    docs data dados res resources assets app util utils model models code codigo old new final backup v version versao \
    lab ex exercise exercicio tarefa part parte debug release nbproject cmakebuilddebug";
/// A student has fewer sources, so more than this are a class.
const MOST_SOURCES: usize = 30;

/// Whether what one folder holds is one student's, and no class.
pub fn are_parts_of_a_project(entries: &[Entry], languages: &Languages) -> bool {
    let is_small = entries.len() <= MOST_SOURCES && entries.iter().all(|entry| entry.repository.is_none());
    entries.len() < 2
        || count_with_work(entries) == 1
        || (is_small
            && (has_src(entries)
                || have_usual_names(entries)
                || import_each_other(&folders_among(entries), languages)))
}

/// For the very folder that the teacher passed, where it takes more to doubt that it is a class.
pub fn is_top_of_a_project(entries: &[Entry]) -> bool {
    has_src(entries) && have_usual_names(entries)
}

fn has_src(entries: &[Entry]) -> bool {
    folders_among(entries).iter().any(|(name, _)| name == "src")
}

fn have_usual_names(entries: &[Entry]) -> bool {
    let is_usual =
        |name: &str| FOLDERS_OF_A_PROJECT.split_whitespace().any(|usual| usual == spelling(name).0);
    2 * folders_among(entries).iter().filter(|(name, _)| is_usual(name)).count()
        >= count_with_work(entries).max(1)
}

/// A loose report or picture is no student.
fn count_with_work(entries: &[Entry]) -> usize {
    let is_work = |(name, path): &(String, PathBuf)| {
        path.is_dir() || archive::is_named_as_one(name) || Languages::shipped().of_name(name).is_some()
    };
    entries.iter().filter(|entry| entry.repository.is_some() || entry.parts.iter().any(is_work)).count()
}

fn folders_among(entries: &[Entry]) -> Vec<&(String, PathBuf)> {
    entries.iter().flat_map(|entry| &entry.parts).filter(|(_, path)| path.is_dir()).collect()
}

/// Whether a source at the top of one folder imports a file of another, by that folder's name.
fn import_each_other(folders: &[&(String, PathBuf)], languages: &Languages) -> bool {
    folders.iter().any(|(own, folder)| {
        let sources = files::children(folder).unwrap_or_default().into_iter().take(MOST_SOURCES);
        let mut imports = sources
            .filter_map(|path| unit_at(&files::name_of(&path), &path, languages))
            .flat_map(|unit| unit.outline.imports);
        imports.any(|import| {
            let Some((first, rest)) = import.split_once('/') else { return false };
            first != own && folders.iter().any(|(name, other)| name == first && other.join(rest).is_file())
        })
    })
}

fn unit_at(name: &str, path: &Path, languages: &Languages) -> Option<Unit> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_SOURCE)?;
    Some(Unit::new(name, languages.of_name(name)?, &files::read(path).ok()?))
}

/// Why the entries look like the parts of one hand-in, if they do.
pub fn evidence_in(
    entries: &[Entry],
    languages: &Languages,
    is_asked_for: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let has_platform = entries.iter().any(|entry| entry.sender.platform.is_some());
    if has_platform || !(2..=MOST_SOURCES).contains(&entries.len()) {
        return None;
    }
    let parts = || entries.iter().flat_map(|entry| &entry.parts);
    let is_part_of_a_project = |name: &str| {
        PARTS_OF_A_PROJECT.contains(&&*files::stem_of(name).to_lowercase())
            || (languages.of_name(name).is_some() && is_asked_for(name))
    };
    if let Some((name, _)) = parts().find(|(name, _)| is_part_of_a_project(name)) {
        return Some(format!("It holds `{}` where a student's name should be", text::visible(name)));
    }
    let units: Vec<_> = parts()
        .filter_map(|(name, path)| unit_at(name, path, languages))
        .filter(|unit| !unit.is_header())
        .collect();
    let mut pairs = units.iter().flat_map(|user| units.iter().map(move |used| (user, used)));
    let (user, used) = pairs.find(|(user, used)| user.path() != used.path() && uses(user, used))?;
    Some(format!("Its `{}` uses its `{}`", text::visible(user.path()), text::visible(used.path())))
}

fn uses(user: &Unit, used: &Unit) -> bool {
    let imports = user.outline.imports.iter().any(|name| files::stem_of(name) == files::stem_of(used.path()));
    let mut offered = used.functions().map(|function| &function.name);
    let is_its_library = user.outline.starts && !used.outline.starts;
    imports || (is_its_library && offered.any(|name| user.mentions(name) && !user.defines(name)))
}
