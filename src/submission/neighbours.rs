//! The files that a single submitted file takes along from its folder.
//!
//! That folder may also hold the course and other students' work, so it is never opened up. Only
//! what the file visibly includes, imports or starts is copied.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::handin::{File, is_clutter, is_course_material};
use super::plan::{Unit, is_header, language_of};
use super::{archive, toolchain};
use crate::language::Language;
use crate::{files, text};

const MOST_NEIGHBOURS: usize = 200;

pub fn with_those_needed(folder: &Path, name: &str, file: File) -> BTreeMap<String, File> {
    let mut taken = BTreeMap::from([(name.to_owned(), file)]);
    let mut pending = vec![name.to_owned()];
    while let Some(current) = pending.pop() {
        for (candidate, need) in needs(folder, &current, &taken[&current]) {
            if let Some(path) = archive::contained(&archive::beside(&current, &candidate))
                && !taken.contains_key(&path)
                && taken.len() < MOST_NEIGHBOURS
                && let Some(file) = read_inside(folder, &path)
                && need.is_met_by(&path, &file)
            {
                taken.insert(path.clone(), file);
                pending.push(path);
            }
        }
    }
    taken
}

#[derive(Clone, Copy)]
enum Need {
    Always,
    /// The `.c` of an included header. With a `main`, it is someone's whole program.
    IfLibrary,
    IfExecutable,
}

impl Need {
    fn is_met_by(self, path: &str, file: &File) -> bool {
        match self {
            Self::Always => true,
            Self::IfLibrary => Unit::of(path, file).is_some_and(|unit| !unit.defines("main")),
            Self::IfExecutable => file.executable && (!file.is_text() || file.bytes.starts_with(b"#!")),
        }
    }
}

fn read_inside(folder: &Path, relative: &str) -> Option<File> {
    let path = folder.join(relative);
    let mut subfolders = Path::new(relative).ancestors().skip(1).filter(|part| *part != Path::new(""));
    let off_limits = relative.split('/').any(is_clutter)
        || subfolders.any(|subfolder| is_course_material(&folder.join(subfolder)))
        || path.canonicalize().ok()? != folder.canonicalize().ok()?.join(relative)
        || files::name_of(relative) == "gabarito";
    (!off_limits && path.is_file()).then(|| File::read(&path).ok())?
}

fn needs(folder: &Path, name: &str, file: &File) -> Vec<(String, Need)> {
    if !file.is_text() {
        static LIBRARY: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            regex::bytes::Regex::new(r"(?-u)lib[\w+-]+\.so(?:\.\d+)*").expect("a fixed pattern")
        });
        let start = &file.bytes[..file.bytes.len().min(64 << 10)];
        return LIBRARY
            .find_iter(start)
            .map(|found| (text::visible(found.as_bytes()), Need::Always))
            .collect();
    }
    let mut needs = Vec::new();
    let unit = Unit::of(name, file);
    if let Some((unit, outline)) = unit.as_ref().and_then(|unit| Some((unit, unit.outline.as_ref()?))) {
        for import in &outline.imports {
            match unit.source.language {
                Language::C | Language::Cpp if is_header(import) => {
                    let stem = import.rsplit_once('.').map_or("", |(stem, _)| stem);
                    needs.push((import.clone(), Need::Always));
                    needs.extend(
                        ["c", "cc", "cpp"].map(|extension| (format!("{stem}.{extension}"), Need::IfLibrary)),
                    );
                }
                Language::C | Language::Cpp => needs.push((import.clone(), Need::IfLibrary)),
                _ => needs.push((import.clone(), Need::Always)),
            }
        }
    }
    if matches!(language_of(name, file), None | Some(Language::Python)) {
        needs.extend(started_by_script(folder, &text::clean(&file.bytes)));
    }
    needs
}

/// Words of a script that may be paths beside it: `./prog`, `"$(dirname "$0")/prog"`, `'prog'`.
fn started_by_script(folder: &Path, script: &str) -> Vec<(String, Need)> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:\$\{?\w+\}?|[)`])?"?/?([\w.+-]+(?:/[\w.+-]+)*)"#).expect("a fixed pattern")
    });
    let siblings: Vec<_> = files::children(folder).unwrap_or_default().iter().map(files::name_of).collect();
    let script = script.replace(&format!("{}/", folder.display()), "./");
    let mut needs = Vec::new();
    for line in script.lines().take(2000).filter(|line| !line.trim_start().starts_with('#')) {
        let mut words: Vec<_> = WORD.captures_iter(line).map(|found| found[1].to_owned()).collect();
        words.extend(
            siblings.iter().filter(|name| name.contains(' ') && line.contains(name.as_str())).cloned(),
        );
        let runs_sources = words.iter().any(|word| toolchain::runs_sources(&files::name_of(word)));
        for word in words {
            if runs_sources {
                let classes = siblings.iter().filter(|name| {
                    name.ends_with(".class")
                        && name.strip_prefix(&word).is_some_and(|rest| rest.starts_with(['.', '$']))
                });
                needs.extend(classes.map(|class| (class.clone(), Need::Always)));
            }
            let is_code =
                Language::of(&word).is_some() || toolchain::interpreter_by_extension(&word).is_some();
            let need = if runs_sources && (is_code || word.ends_with(".jar")) {
                Need::Always
            } else {
                Need::IfExecutable
            };
            needs.push((word, need));
        }
    }
    needs
}
