//! The JSON of a notebook, in formats 3 and 4.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::messages::Message;
use crate::{files, text};

/// `Stored` is what its outputs and attachments are read as. They may be many megabytes, which grading passes over.
#[derive(Deserialize)]
#[serde(bound = "Stored: Deserialize<'de>")]
pub struct Notebook<Stored = IgnoredAny> {
    #[serde(default = "Vec::new")]
    pub cells: Vec<Cell<Stored>>,
    #[serde(default)]
    pub metadata: Value,
    /// Format 3 keeps its cells here.
    #[serde(default = "Vec::new")]
    worksheets: Vec<Notebook<Stored>>,
    nbformat: Option<IgnoredAny>,
}

#[derive(Clone, Deserialize)]
pub struct Cell<Stored> {
    #[serde(rename = "cell_type")]
    pub kind: CellKind,
    /// With LF line ends.
    #[serde(default, alias = "input", deserialize_with = "source")]
    pub source: String,
    #[serde(default)]
    pub metadata: Value,
    pub outputs: Option<Stored>,
    pub attachments: Option<Stored>,
    /// The `n` of `In [n]`, when its author last ran it.
    #[serde(default)]
    pub(super) execution_count: Value,
    /// Of a heading.
    level: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CellKind {
    Code,
    #[serde(alias = "heading")]
    Markdown,
    #[serde(other)]
    Raw,
}

pub fn is_named_as_one(path: &str) -> bool {
    files::extension_of(path) == "ipynb"
}

/// No program begins as JSON does.
pub fn may_be_one(bytes: &[u8]) -> bool {
    text::clean(&bytes[..bytes.len().min(64)]).trim_start().starts_with('{')
}

/// A notebook stores a text whole, or as a list of its lines.
pub fn joined(value: &Value) -> String {
    let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    parts.iter().filter_map(Value::as_str).collect()
}

fn source<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(joined(&Value::deserialize(from)?).replace("\r\n", "\n").replace('\r', "\n").replace('\0', ""))
}

impl Notebook {
    /// Without what it has stored.
    pub fn of_sources(name: &str, bytes: &[u8]) -> Result<Self, Message> {
        Self::read(name, bytes)
    }
}

impl Notebook<Value> {
    pub fn whole(name: &str, bytes: &[u8]) -> Result<Self, Message> {
        Self::read(name, bytes)
    }
}

impl<Stored: DeserializeOwned> Notebook<Stored> {
    /// The error is for whoever wrote the file called `name`.
    fn read(name: &str, bytes: &[u8]) -> Result<Self, Message> {
        let name = text::visible(name);
        let mut notebook: Self = serde_json::from_str(&text::clean(bytes))
            .map_err(|error| say!("notebook.broken", name = name, line = error.line().max(1)))?;
        notebook.cells.extend(notebook.worksheets.drain(..).flat_map(|sheet| sheet.cells));
        if notebook.cells.is_empty() && notebook.nbformat.is_none() {
            return Err(say!("notebook.broken", name = name, line = 1));
        }
        for cell in &mut notebook.cells {
            if let Some(level) = cell.level {
                cell.source = format!("{} {}", "#".repeat(level.into()), cell.source);
            }
        }
        Ok(notebook)
    }
}

impl<Stored> Notebook<Stored> {
    /// That of its kernel, unless it is Python or is not stated.
    pub fn other_language(&self) -> Option<&str> {
        let (kernel, about) = (&self.metadata["kernelspec"], &self.metadata["language_info"]);
        let stated = kernel["language"].as_str().or(about["name"].as_str());
        // An editor with no kernel chosen writes one of the last two.
        let may_be_python =
            |name: &str| name.to_lowercase().contains("python") || matches!(name, "" | "plaintext");
        stated.filter(|name| !may_be_python(name))
    }
}

impl<Stored> Cell<Stored> {
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.metadata["tags"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// The names by which a test can tell it: its nbgrader id, and its tags. None has a space.
    pub fn labels(&self) -> Vec<String> {
        let names = self.metadata["nbgrader"]["grade_id"].as_str().into_iter().chain(self.tags());
        names.map(|name| name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_")).collect()
    }
}
