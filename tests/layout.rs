//! Holds the imports to the one-way order that `src/lib.rs` lists, and the files of each module to no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// Each file's code, without its unit tests, by its path from `src/`.
fn sources() -> BTreeMap<PathBuf, String> {
    let is_own_crate = |folder: &walkdir::DirEntry| folder.path().join("Cargo.toml").exists();
    let entries = walkdir::WalkDir::new(SOURCE).into_iter().filter_entry(|entry| !is_own_crate(entry));
    let paths = entries.flatten().map(walkdir::DirEntry::into_path);
    let code =
        paths.filter(|path| path.extension().is_some_and(|end| end == "rs") && !path.ends_with("tests.rs"));
    let read = |path: &Path| {
        fs::read_to_string(path).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()
    };
    code.map(|path| (path.strip_prefix(SOURCE).unwrap().into(), read(&path))).collect()
}

/// The first name of each path that follows `prefix`.
fn names_after(prefix: &str, code: &str) -> Vec<String> {
    let import = Regex::new(&format!(r"\b{prefix}::(?:\{{([^}}]*)\}}|(\w+))")).unwrap();
    let lists = import.captures_iter(code).map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
    let names =
        lists.flat_map(|list| list.split(',')).map(|path| path.split("::").next().unwrap().trim().to_owned());
    names.filter(|name| !name.is_empty()).collect()
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let sources = sources();
    let level = |module: &str| sources[Path::new("lib.rs")].find(&format!("mod {module};"));
    let mut checked = 0;
    for (path, code) in &sources {
        let Some(own_level) = level(path.to_str().unwrap().split(['/', '.']).next().unwrap()) else {
            continue;
        };
        for imported in names_after("crate", code) {
            assert!(
                level(&imported).is_some_and(|level| level <= own_level),
                "{} imports {imported}",
                path.display()
            );
            checked += 1;
        }
    }
    assert!(checked > 100);
}

/// A name that is no file of `folder` is one of its `mod.rs`.
fn file_of(folder: &Path, name: &str, sources: &BTreeMap<PathBuf, String>) -> PathBuf {
    let candidates = [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")];
    let is_chosen_by_system = sources[&folder.join("mod.rs")].contains(&format!("mod {name};"));
    let otherwise = folder.join(if is_chosen_by_system { name } else { "mod.rs" });
    candidates.into_iter().find(|path| sources.contains_key(path)).unwrap_or(otherwise)
}

/// What the paths that start with `crate::FOLDER` lead to. One that goes on into a subfolder's file leads to that file.
fn files_by_full_path(folder: &Path, code: &str, sources: &BTreeMap<PathBuf, String>) -> Vec<PathBuf> {
    let prefix = format!("crate::{}", folder.to_str().unwrap().replace('/', "::"));
    let files = names_after(&prefix, code).into_iter().map(|name| file_of(folder, &name, sources));
    let follow = |file: PathBuf| {
        let subfolder = file.parent().filter(|subfolder| *subfolder != folder);
        let deeper =
            subfolder.map(|subfolder| files_by_full_path(subfolder, code, sources)).unwrap_or_default();
        if deeper.is_empty() { vec![file] } else { deeper }
    };
    files.flat_map(follow).collect()
}

fn imports_within_module(path: &Path, sources: &BTreeMap<PathBuf, String>) -> BTreeSet<PathBuf> {
    let (code, own_folder) = (&sources[path], path.parent().unwrap());
    let top = Path::new(path.iter().next().unwrap());
    let is_index = path.ends_with("mod.rs");
    let above = if is_index || !sources.contains_key(&own_folder.join("mod.rs")) {
        own_folder.parent().unwrap()
    } else {
        own_folder
    };
    let siblings = names_after("super", code).into_iter().map(|name| match name.as_str() {
        "super" => above.join("above"),
        name => file_of(above, name, sources),
    });
    let by_full_path = files_by_full_path(top, code, sources);
    let children =
        sources.keys().filter(|other| is_index && other.starts_with(own_folder) && *other != path).cloned();
    siblings.chain(by_full_path).chain(children).filter(|other| other != path).collect()
}

#[test]
fn no_file_imports_in_a_circle() {
    let sources = sources();
    let in_folders = sources.keys().filter(|path| path.components().count() > 1);
    let mut imports: BTreeMap<_, _> =
        in_folders.map(|path| (path.clone(), imports_within_module(path, &sources))).collect();
    assert!(imports[Path::new("program/build.rs")].contains(Path::new("program/plan.rs")));
    while let Some(leaf) =
        imports.iter().find(|(_, used)| used.iter().all(|other| !imports.contains_key(other)))
    {
        imports.remove(&leaf.0.clone());
    }
    assert!(imports.is_empty(), "these files are in a circle, or import from one: {:?}", imports.keys());
}
