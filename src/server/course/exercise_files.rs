//! The files that an exercise's results follow from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use base::{digest, files};
use engine::course::{Exercise, INSTALLED};
use engine::handin::{self, File, Scope};

/// The files and folders that its settings name, and those beside them that they include or import.
pub fn named_by(exercise: &Exercise) -> Vec<PathBuf> {
    let right_versions = exercise.settings.functions.iter().flat_map(|function| &function.right);
    let mut named = exercise.named_paths();
    named.extend(right_versions.map(|path| exercise.folder.join(path)));
    let neighbours_of = |path: &PathBuf| {
        let read = handin::read(path, Scope::whole(&exercise.languages)).unwrap_or_default();
        let beside = read.files.into_keys().map(|name| files::beside(path, name.as_ref()));
        beside.filter(|neighbour| neighbour.is_file()).collect_vec()
    };
    let neighbours = named.iter().filter(|path| path.is_file()).flat_map(neighbours_of).collect_vec();
    named.into_iter().chain(neighbours).unique().collect()
}

fn is_statement(path: &Path) -> bool {
    path.to_string_lossy().starts_with("statement.") && files::extension_of(path) == "md"
}

/// All that can move a result, so no statement.
pub fn files_of(exercise: &Exercise) -> Result<Vec<PathBuf>> {
    let cases = exercise.cases.iter().map(|case| case.folder.clone());
    let places = [exercise.folder.clone()].into_iter().chain(cases).chain(named_by(exercise)).unique();
    let mut paths = Vec::new();
    let is_prepared = exercise.programs[0].project()?.is_some();
    let is_installed = |path: &Path| is_prepared && INSTALLED.iter().any(|name| path.starts_with(name));
    for place in places.filter(|place| place.exists()) {
        let is_case = exercise.cases.iter().any(|case| case.folder == place);
        for inner in files::list_tree(&place)? {
            if (place != exercise.folder || !is_statement(&inner)) && (is_case || !is_installed(&inner)) {
                paths.push(if place.is_dir() { place.join(&inner) } else { place.clone() });
            }
        }
    }
    Ok(paths)
}

/// Of those, so that a new statement regrades nothing. Where the course lies is no part of it.
pub fn digest_of(exercise: &Exercise) -> Result<String> {
    let mut parts = vec![env!("CARGO_PKG_VERSION").to_owned(), exercise.keys().to_string()];
    for path in files_of(exercise)? {
        let name = path.strip_prefix(exercise.root()).unwrap_or(&path);
        parts.push(digest::of_hashed(&(name, File::read(&path)?)));
    }
    Ok(digest::of_parts(parts))
}
