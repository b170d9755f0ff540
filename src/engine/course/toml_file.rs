//! TOML files that teachers write by hand. An error names the file, the line, the cause and the mend.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use toml::de::DeTable;

use base::files::{self, MIB};
use base::text;

const LARGEST_FILE: u64 = 4 * MIB;

pub struct TomlFile {
    path: PathBuf,
    source: String,
}

/// A string's text, or any other value as it was written.
pub fn as_text(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    TomlFile::read(path)?.parse()
}

/// By way of its text, so that each type's reader is compiled for one deserialiser and not for two.
pub(super) fn from_table<T: DeserializeOwned>(table: &toml::Table) -> Result<T, toml::de::Error> {
    toml::from_str(&table.to_string())
}

/// For a misspelt key or value, the nearest known one.
pub fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    match text::suggestion(word, known.iter().copied()) {
        none if none.is_empty() => format!("unknown {what} `{word}`; expected one of {}", known.join(", ")),
        nearest => format!("unknown {what} `{word}`{nearest}"),
    }
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        let source = files::read_text(path)?;
        let (name, limit) = (path.display(), text::format_size(LARGEST_FILE));
        ensure!(source.len() as u64 <= LARGEST_FILE, "{name} is larger than the limit of {limit}");
        Ok(Self { path: path.into(), source })
    }

    pub fn of_text(path: &Path, source: String) -> Self {
        Self { path: path.into(), source }
    }

    pub fn text(&self) -> &str {
        &self.source
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.source).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            self.error_at(offset, explain(error.message(), self.line_at(offset).1))
        })
    }

    /// Where the key at `path` is written. A number there stands for an entry of a list.
    pub fn offset_of(&self, path: &[&str]) -> Option<usize> {
        let table = DeTable::parse(&self.source).ok()?;
        let (first, rest) = path.split_first()?;
        let mut value = table.get_ref().get(*first)?;
        for step in rest {
            let outer = value.get_ref();
            value = step.parse::<usize>().map_or_else(|_| outer.get(*step), |index| outer.get(index))?;
        }
        Some(value.span().start)
    }

    pub fn error(&self, path: &[&str], cause: impl Display) -> anyhow::Error {
        self.error_at(self.nearest_offset(path), cause)
    }

    /// The file and the line.
    pub fn place(&self, path: &[&str]) -> String {
        format!("{}: line {}", self.path.display(), self.line_at(self.nearest_offset(path)).0)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A key that is missing is blamed on its table.
    fn nearest_offset(&self, path: &[&str]) -> usize {
        (1..=path.len()).rev().find_map(|length| self.offset_of(&path[..length])).unwrap_or(0)
    }

    fn error_at(&self, offset: usize, cause: impl Display) -> anyhow::Error {
        let (number, line) = self.line_at(offset);
        anyhow!("{}: line {number}: {cause}\n  {}", self.path.display(), text::brief(line, 100))
    }

    fn line_at(&self, offset: usize) -> (usize, &str) {
        let index = self.source.get(..offset).unwrap_or_default().matches('\n').count();
        (index + 1, self.source.lines().nth(index).unwrap_or_default())
    }
}

/// The parser's message, in a teacher's words.
fn explain(message: &str, line: &str) -> String {
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let expected = message.rsplit_once("expected ").map_or("", |(_, kind)| kind);
    match (quoted.split_first(), expected) {
        (Some((word, known)), _) if message.starts_with("unknown field") => unknown("key", word, known),
        (Some((word, known)), _) if message.starts_with("unknown") => unknown("value", word, known),
        (Some((key, _)), _) if message.starts_with("missing field") => {
            format!("this table lacks `{key}`; add it")
        }
        _ if line.contains(['“', '”', '‘', '’']) => {
            "curly quotes are not TOML; use straight ones (\")".into()
        }
        _ if message.contains("escape") => format!("{message}; put text with backslashes in 'single quotes'"),
        (_, "a sequence") if line.trim_start().starts_with('[') => {
            "there may be several of this table; write its name in [[double brackets]]".into()
        }
        (_, "a sequence") => "this is a list; write it like [\"a\", \"b\"]".into(),
        (_, "a boolean") => "this is true or false, without quotes".into(),
        (_, "a string") => "this is one piece of text; write it in quotes".into(),
        (_, "f64") => "this is a number; write it like 2 or 0.5, without quotes".into(),
        (_, "a map") => "this is a table; write it like { NAME = \"value\" }".into(),
        _ => message.trim().into(),
    }
}

/// Tables, such as `env` and `[language.c]`, join key by key. Lists do not.
pub fn merge(defaults: &mut toml::Table, nearer: &toml::Table) {
    for (key, value) in nearer {
        match (defaults.get_mut(key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(more)) => merge(inner, more),
            _ => drop(defaults.insert(key.clone(), value.clone())),
        }
    }
}
