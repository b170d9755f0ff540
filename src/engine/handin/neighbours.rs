//! The files that a single submitted file takes along from its folder.
//!
//! That folder may also hold the course and other students' work, so it is never opened up. Only
//! what the file visibly includes, imports or starts is copied.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::regex;

use super::contents::{File, is_clutter, is_foreign};
use base::{files, paths, text};
use syntax::{Languages, Unit};

const MOST_NEIGHBOURS: usize = 200;

#[derive(Clone, Copy)]
enum Need {
    Always,
    /// The `.c` of an included header. With a `main`, it is someone's whole program.
    IfLibrary,
    IfExecutable,
}

struct Neighbourhood<'a> {
    folder: &'a Path,
    languages: &'a Languages,
}

pub fn with_those_needed(
    folder: &Path,
    name: &str,
    file: File,
    languages: &Languages,
) -> BTreeMap<String, File> {
    let around = Neighbourhood { folder, languages };
    let mut taken = BTreeMap::from([(name.to_owned(), file)]);
    let mut pending = vec![name.to_owned()];
    while let Some(current) = pending.pop() {
        for (candidate, need) in around.needs(&current, &taken[&current]) {
            if let Some(path) = paths::contained(&paths::beside(&current, &candidate))
                && !taken.contains_key(&path)
                && taken.len() < MOST_NEIGHBOURS
                && let Some(file) = around.read(&path)
                && around.is_met(need, &path, &file)
            {
                taken.insert(path.clone(), file);
                pending.push(path);
            }
        }
    }
    taken
}

impl Neighbourhood<'_> {
    fn unit(&self, path: &str, file: &File) -> Option<Unit> {
        let language = self.languages.of_file(path, &file.bytes)?;
        file.may_be_source(path).then(|| Unit::new(path, language, &file.bytes))
    }

    fn is_met(&self, need: Need, path: &str, file: &File) -> bool {
        match need {
            Need::Always => true,
            Need::IfLibrary => self.unit(path, file).is_some_and(|unit| !unit.outline.starts),
            Need::IfExecutable => file.executable && (!file.is_text() || file.bytes.starts_with(b"#!")),
        }
    }

    fn read(&self, relative: &str) -> Option<File> {
        let path = self.folder.join(relative);
        let mut subfolders = paths::upwards(paths::folder_of(relative)).filter(|part| !part.is_empty());
        let off_limits = relative.split('/').any(is_clutter)
            || subfolders.any(|subfolder| is_foreign(&self.folder.join(subfolder)))
            || path.canonicalize().ok()? != self.folder.canonicalize().ok()?.join(relative)
            || paths::name_of(relative) == "gabarito";
        (!off_limits && path.is_file()).then(|| File::read(&path).ok())?
    }

    /// `path` from the folder of `file`, as it is spelled on disk: Windows and macOS ignore letter case.
    fn respelled(&self, file: &str, path: &str) -> String {
        let start = self.folder.join(paths::folder_of(file));
        path.split(['/', '\\']).fold(String::new(), |found, part| {
            let is_there = start.join(&found).join(part).exists();
            let listed =
                if is_there { Vec::new() } else { files::children(&start.join(&found)).unwrap_or_default() };
            let alike = listed.iter().map(files::name_of).find(|name| name.eq_ignore_ascii_case(part));
            paths::join(&found, alike.as_deref().unwrap_or(part))
        })
    }

    fn needs(&self, name: &str, file: &File) -> Vec<(String, Need)> {
        if !file.is_text() {
            return shared_libraries(file);
        }
        let unit = self.unit(name, file);
        let mut needs = unit.as_ref().map(|unit| self.imported_by(unit)).unwrap_or_default();
        if let Some(notebook) = unit.as_ref().filter(|unit| unit.is_notebook()) {
            // As `%run helper.py` does.
            let scripts = regex!(r#""run", "(?:-\w )*([\w./-]+\.py)"#).captures_iter(&notebook.source.text);
            needs.extend(scripts.map(|found| (found[1].to_owned(), Need::Always)));
        } else if unit.is_none_or(|unit| unit.language.script || unit.language.conventions().starts_programs)
        {
            needs.extend(self.started_by_script(&text::clean(&file.bytes)));
        }
        needs
    }

    fn imported_by(&self, unit: &Unit) -> Vec<(String, Need)> {
        let (mut needs, conventions) = (Vec::new(), unit.language.conventions());
        for import in &unit.outline.imports {
            if !conventions.is_c_family {
                needs.push((import.clone(), Need::Always));
                continue;
            }
            let import = self.respelled(unit.path(), import);
            match import.rsplit_once('.').filter(|_| self.languages.is_header(&import)) {
                Some((stem, _)) => {
                    let sources = conventions.implementations.iter().map(|end| format!("{stem}.{end}"));
                    needs.extend(sources.map(|source| (source, Need::IfLibrary)));
                    needs.push((import, Need::Always));
                }
                None => needs.push((import, Need::IfLibrary)),
            }
        }
        // Java names a class, and no file.
        let names = unit.outline.mentions.iter().map(|mention| &mention.name);
        let classes = names.filter(|name| name.starts_with(char::is_uppercase));
        let files: BTreeSet<_> = classes.filter_map(|class| conventions.file_of_class(class)).collect();
        needs.extend(files.into_iter().map(|file| (file, Need::Always)));
        needs
    }

    /// Words of a script that may be paths beside it: `./prog`, `"$(dirname "$0")/prog"`, `'prog'`.
    fn started_by_script(&self, script: &str) -> Vec<(String, Need)> {
        let path_word = regex!(r#"(?:\$\{?\w+\}?|[)`])?"?/?([\w.+-]+(?:/[\w.+-]+)*)"#);
        let siblings: Vec<_> =
            files::children(self.folder).unwrap_or_default().iter().map(files::name_of).collect();
        let script = script.replace(&format!("{}/", self.folder.display()), "./");
        let mut needs = Vec::new();
        for line in script.lines().take(2000).filter(|line| !line.trim_start().starts_with('#')) {
            let mut words: Vec<_> = path_word.captures_iter(line).map(|found| found[1].to_owned()).collect();
            let with_spaces =
                siblings.iter().filter(|name| name.contains(' ') && line.contains(name.as_str()));
            words.extend(with_spaces.cloned());
            let runs_sources = words.iter().any(|word| self.runs_sources(paths::name_of(word)));
            for word in words {
                let is_its_class = |name: &&String| {
                    name.ends_with(".class")
                        && name.strip_prefix(&word).is_some_and(|rest| rest.starts_with(['.', '$']))
                };
                let classes = siblings.iter().filter(|name| runs_sources && is_its_class(name));
                needs.extend(classes.map(|class| (class.clone(), Need::Always)));
                let is_code = self.languages.of_name(&word).is_some() || word.ends_with(".jar");
                needs.push((word, if runs_sources && is_code { Need::Always } else { Need::IfExecutable }));
            }
        }
        needs
    }

    fn runs_sources(&self, word: &str) -> bool {
        matches!(word, "make" | "valgrind" | "source" | "sys.executable")
            || self.languages.iter().any(|own| own.tools.contains_key(word) || own.is_run_by(word))
    }
}

fn shared_libraries(executable: &File) -> Vec<(String, Need)> {
    let library = regex::bytes::regex!(r"(?-u)lib[\w+-]+\.so(?:\.\d+)*");
    let start = &executable.bytes[..executable.bytes.len().min(64 << 10)];
    library.find_iter(start).map(|found| (text::visible(found.as_bytes()), Need::Always)).collect()
}
