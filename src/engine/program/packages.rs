//! Programs whose main file is known to its language by a dotted name, and not by its path.

use super::members;
use crate::handin::Handin;
use base::{files, paths};
use itertools::Itertools;
use syntax::Unit;

fn is_run_as_module(main: &Unit) -> bool {
    main.language.run_for(&main.source.text).contains("{module}")
}

fn imports_from(main: &Unit, package: &str) -> bool {
    main.outline.imports.iter().any(|import| paths::is_inside(import, package))
}

/// A hand-in that is only a Python package is read without that folder, which its imports need back.
pub fn missing_folder<'a>(handin: &'a Handin, main: &Unit) -> Option<&'a str> {
    let wrapper =
        Some(paths::name_of(&handin.wrapper)).filter(|name| !name.is_empty() && !name.contains('.'));
    if !main.language.conventions().folders_are_packages || main.path().contains('/') {
        return None;
    }
    if is_run_as_module(main) {
        return wrapper.or(Some("package"));
    }
    wrapper.filter(|name| {
        imports_from(main, name)
            && !handin.files.contains_key(&format!("{name}.py"))
            && !handin.files.keys().any(|path| paths::is_inside(path, name))
    })
}

/// The folder above the Python package that the main file is in, if its imports start from there.
pub fn above_package<'a>(main: &'a Unit, units: &[Unit]) -> Option<&'a str> {
    let mut folders = paths::upwards(paths::folder_of(main.path())).filter(|folder| !folder.is_empty());
    let has_init = |folder: &str| {
        !folder.is_empty() && units.iter().any(|unit| unit.path() == paths::join(folder, "__init__.py"))
    };
    let package = match is_run_as_module(main) {
        true => folders.find(|folder| !has_init(paths::folder_of(folder))),
        false => folders.find(|folder| imports_from(main, paths::name_of(folder))),
    };
    package.map(paths::folder_of)
}

/// The folders above the program from which its imports start, as they do when an IDE runs it from a project's top.
/// The first of `members` is where it starts, and `chosen` is the student's main file.
pub fn import_roots<'a>(units: &'a [Unit], members: &[usize], chosen: &str) -> Vec<&'a str> {
    let Some(main) = members.first().map(|&first| &units[first]) else { return Vec::new() };
    let imports =
        members.iter().flat_map(|&by| units[by].outline.imports.iter().map(move |import| (by, import)));
    let starts = imports
        .filter_map(|(by, import)| paths::before(units[members::resolve(units, by, import)?].path(), import));
    let above = starts.filter(|start| *start != paths::folder_of(chosen) && paths::is_inside(chosen, start));
    above_package(main, units).into_iter().chain(above).unique().collect()
}

/// In Python by its path, and elsewhere by its `module` line.
pub fn module_name(main: &Unit, units: &[Unit]) -> String {
    let Some(above) = above_package(main, units).filter(|_| main.language.conventions().folders_are_packages)
    else {
        return main.declared_module().unwrap_or("Main").into();
    };
    paths::relative(&paths::beside(main.path(), &files::stem_of(main.path())), above).replace('/', ".")
}

/// Where Java looks for a program's other files: above its package, and in each folder named `resources`.
pub fn resource_folders<'a>(main: &'a Unit, all: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let folder = paths::folder_of(main.path());
    let sources = main.package().and_then(|package| paths::before(folder, &package.replace('.', "/")));
    let folders = all.flat_map(|path| paths::upwards(paths::folder_of(path)));
    let named = folders.filter(|folder| paths::name_of(folder) == "resources");
    [sources.unwrap_or(folder)].into_iter().chain(named).dedup().collect()
}
