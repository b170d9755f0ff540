//! Telling one student's archive, with its loose sources, from a class that handed in one file each.

use super::entry::Entry;
use base::{files, text};
use engine::handin::LARGEST_SOURCE;
use syntax::{Languages, Unit};

/// No student is called so.
const PARTS_OF_A_PROJECT: [&str; 4] = ["main", "src", "include", "makefile"];
/// A student has fewer sources, so more than this are a class.
const MOST_SOURCES: usize = 30;

/// Why the entries look like the parts of one hand-in, if they do.
pub fn evidence_in(entries: &[Entry], is_asked_for: &dyn Fn(&str) -> bool) -> Option<String> {
    let has_platform = entries.iter().any(|entry| entry.sender.platform.is_some());
    if has_platform || !(2..=MOST_SOURCES).contains(&entries.len()) {
        return None;
    }
    let parts = || entries.iter().flat_map(|entry| &entry.parts);
    let is_part_of_a_project = |name: &str| {
        PARTS_OF_A_PROJECT.contains(&&*files::stem_of(name).to_lowercase())
            || (Languages::shipped().of_name(name).is_some() && is_asked_for(name))
    };
    if let Some((name, _)) = parts().find(|(name, _)| is_part_of_a_project(name)) {
        return Some(format!("It holds `{}` where a student's name should be", text::visible(name)));
    }
    let units: Vec<_> = parts()
        .filter(|(_, path)| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SOURCE))
        .filter_map(|(name, path)| {
            Some(Unit::new(name, Languages::shipped().of_name(name)?, &files::read(path).ok()?))
        })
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
