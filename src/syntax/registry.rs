//! The languages that an exercise knows, and which of them a file is in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use toml::{Table, Value};

use super::source::script_in;
use super::{Language, Parses, shebang};
use base::{encoding, notebook, shell};

/// Of two that share an extension, the earlier is the likelier.
const SHIPPED: &[&str] = &[
    include_str!("shipped/c.toml"),
    include_str!("shipped/cpp.toml"),
    include_str!("shipped/python.toml"),
    include_str!("shipped/racket.toml"),
    include_str!("shipped/java.toml"),
    include_str!("shipped/rust.toml"),
    include_str!("shipped/go.toml"),
    include_str!("shipped/haskell.toml"),
    include_str!("shipped/ocaml.toml"),
    include_str!("shipped/pascal.toml"),
    include_str!("shipped/javascript.toml"),
    include_str!("shipped/typescript.toml"),
    include_str!("shipped/shell.toml"),
    include_str!("shipped/lua.toml"),
    include_str!("shipped/perl.toml"),
    include_str!("shipped/prolog.toml"),
    include_str!("shipped/r.toml"),
    include_str!("shipped/ruby.toml"),
    include_str!("shipped/sql.toml"),
];

static TABLES: LazyLock<Vec<(String, Table)>> = LazyLock::new(|| {
    type File = BTreeMap<String, BTreeMap<String, Table>>;
    let parse = |file| toml::from_str::<File>(file).expect("the shipped languages are checked by a test");
    SHIPPED.iter().copied().map(parse).flat_map(File::into_values).flatten().collect()
});

#[derive(Debug, Clone, Hash)]
pub struct Languages {
    all: Vec<Arc<Language>>,
    /// The ids of those that the course has chosen. They share their endings with no other.
    chosen: BTreeSet<String>,
}

fn from_table(id: &str, table: Table) -> Result<Arc<Language>, toml::de::Error> {
    let mut language: Language = table.try_into()?;
    language.id = id.into();
    if language.name.is_empty() {
        language.name = id.into();
    }
    for extension in language.extensions.iter_mut().chain(&mut language.headers) {
        *extension = extension.trim_start_matches(['*', '.']).to_lowercase();
    }
    Ok(Arc::new(language))
}

/// A key of `changes` replaces the one in `table`, but tables and `reads` are added to.
pub fn merged(mut table: Table, changes: Table) -> Table {
    for (key, value) in changes {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(known)), Value::Table(more)) => known.extend(more),
            (Some(Value::Array(known)), Value::Array(more)) if key == "reads" => known.extend(more),
            (_, value) => drop(table.insert(key, value)),
        }
    }
    table
}

impl Languages {
    pub fn shipped() -> &'static Self {
        static LANGUAGES: LazyLock<Languages> = LazyLock::new(|| {
            let load = |(id, table): &(String, Table)| from_table(id, table.clone());
            let all = TABLES.iter().map(load).collect::<Result<_, _>>().expect("checked by a test");
            Languages { all, chosen: BTreeSet::new() }
        });
        &LANGUAGES
    }

    /// For every file that is read in one of them from now on.
    pub fn keep_parses_in(&mut self, parses: &Parses) {
        self.all.iter_mut().for_each(|language| Arc::make_mut(language).parses = parses.clone());
    }

    /// Adds a teacher's language, or changes a shipped one. Either way it gets first claim on its extensions.
    /// A shipped language keeps its commands, since the teacher's are for students' programs alone.
    pub fn declare(&mut self, id: &str, mut keys: Table) -> Result<(), toml::de::Error> {
        if let Some((_, shipped)) = TABLES.iter().find(|(known, _)| known == id) {
            keys.retain(|key, _| key != "build" && key != "run");
            keys = merged(shipped.clone(), keys);
        }
        let mut declared = from_table(id, keys)?;
        Arc::make_mut(&mut declared).parses = self.all[0].parses.clone();
        self.all.retain(|language| language.id != id);
        self.all.insert(0, declared);
        self.chosen.insert(id.into());
        Ok(())
    }

    /// Gives `id` first claim on its extensions.
    pub fn prefer(&mut self, id: &str) {
        self.all.sort_by_key(|language| language.id != id);
        self.chosen.insert(id.into());
    }

    /// For an exercise whose own commands run them. A notebook is then a file like any other.
    pub fn forget_notebooks(&mut self) {
        for language in self.all.iter_mut().filter(|language| language.has_notebooks()) {
            Arc::make_mut(language).extensions.retain(|extension| extension != "ipynb");
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.all.iter()
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.id == id)
    }

    pub fn of_name(&self, path: &str) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.has_extension(path))
    }

    /// Each that a file of this name may be in.
    pub fn all_of_name(&self, path: &str) -> impl Iterator<Item = &Arc<Language>> {
        let is_settled = self.of_name(path).is_some_and(|first| self.chosen.contains(&first.id));
        let most = if is_settled { 1 } else { usize::MAX };
        self.iter().filter(move |language| language.has_extension(path)).take(most)
    }

    /// By its extension, and its text where languages share that; for a script, by its `#!` line first.
    pub fn of_file(&self, path: &str, bytes: &[u8]) -> Option<&Arc<Language>> {
        let mut rivals = self.all_of_name(path).skip(1);
        let named =
            rivals.find(|rival| rival.looks_like_its_own(&encoding::decode(bytes))).or(self.of_name(path));
        let announced = || {
            let words = shebang(bytes)?;
            self.iter().find(|language| language.is_run_by(&words[0]))
        };
        let language = named.filter(|language| !language.script).or_else(announced).or(named);
        let is_broken = |language: &Language| {
            language.has_notebooks() && notebook::is_named_as_one(path) && script_in(bytes).is_none()
        };
        language.filter(|language| encoding::is_text(bytes) && !is_broken(language))
    }

    pub fn is_header(&self, path: &str) -> bool {
        self.of_name(path).is_some_and(|language| language.is_header(path))
    }

    pub fn of_tool(&self, tool: &str) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.tools.contains_key(tool))
    }

    /// The language whose tool `line` hands the program's files to.
    pub fn of_command(&self, line: &str) -> Option<&Arc<Language>> {
        shell::commands(line).iter().find_map(|words| {
            let language = self.of_tool(&words[0])?;
            // In `python3 emulator.py {main}`, the program is not Python.
            let file = words.iter().find(|word| word.contains(['.', '{']) && !word.starts_with('-'))?;
            let takes_sources = words.iter().any(|word| word == "{sources}");
            (takes_sources || file == "{main}" || language.run.as_deref() == Some("{program}"))
                .then_some(language)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Languages;

    #[test]
    fn every_shipped_language_is_whole() {
        for language in Languages::shipped().iter() {
            let is_whole = language.run.is_some() && language.trial.is_some() && language.is_readable();
            assert!(is_whole, "{language:?}");
            let own = language.starts.iter().chain(&language.imports).chain(&language.end_of_input);
            for pattern in own.chain(language.inner_patterns()) {
                pattern.compiled().unwrap();
            }
        }
    }
}
