//! One notebook and its tests, whichever tool they were written for.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use base::messages::Lang;
use base::notebook::{self, CellKind};
use base::{files, text};
use serde_json::{Value, json};

use crate::import::source::Source;

pub type Notebook = notebook::Notebook<Value>;
pub type Cell = notebook::Cell<Value>;

pub const GIVEN: &str = "(given)";
const LARGEST_MIB: u64 = 64;

#[derive(Default)]
pub struct Assignment {
    pub path: PathBuf,
    /// Cells, as JSON. Either may be empty.
    pub starter: Vec<Value>,
    pub reference: Vec<Value>,
    pub starters_metadata: Value,
    pub tests: Vec<Test>,
    /// What a person marks, with its points.
    pub by_hand: Vec<(String, f64)>,
    /// Paths from its folder that students get, and those that only hidden tests get.
    pub data: Vec<String>,
    pub secret_data: Vec<String>,
}

#[derive(Clone)]
pub struct Test {
    pub name: String,
    pub points: f64,
    pub is_hidden: bool,
    pub parts: Vec<Part>,
}

#[derive(Clone, Default)]
pub struct Part {
    pub options: Vec<(&'static str, String)>,
    pub code: String,
}

pub fn read(source: &Source, path: &Path) -> Result<Notebook> {
    let (text, shown) = (source.read_text(path, LARGEST_MIB)?, path.display().to_string());
    let read = Notebook::whole(&shown, text.as_bytes()).map_err(|why| anyhow!(why.words(Lang::En)))?;
    let language = read.other_language().map(|name| text::brief(name, 30)).unwrap_or_default();
    ensure!(language.is_empty(), "{shown} is in {language}, and only notebooks in Python can be imported");
    Ok(read)
}

/// It can stand in a pattern and in a heading.
pub fn plain_name(name: &str) -> String {
    name.trim().replace(|c: char| !c.is_alphanumeric() && !"-_. ".contains(c), "_")
}

pub fn new_cell(kind: CellKind, source: &str, metadata: Value) -> Value {
    let lines: Vec<_> = source.trim_end().split_inclusive('\n').collect();
    match kind {
        CellKind::Code => {
            json!({"cell_type": "code", "execution_count": null, "metadata": metadata, "outputs": [], "source": lines})
        }
        CellKind::Markdown => json!({"cell_type": "markdown", "metadata": metadata, "source": lines}),
        CellKind::Raw => json!({"cell_type": "raw", "metadata": metadata, "source": lines}),
    }
}

/// With another source. Its outputs go, since they show the answers, and so does what else may hold a copy of them.
pub fn rewritten(cell: &Cell, source: &str) -> Value {
    let mut metadata = cell.metadata.as_object().cloned().unwrap_or_default();
    metadata.retain(|key, _| ["nbgrader", "tags", "deletable", "editable"].contains(&&**key));
    let mut written = new_cell(cell.kind, source, metadata.into());
    if let Some(Value::Object(attached)) = &cell.attachments {
        let mut shown = attached.clone();
        shown.retain(|name, _| source.contains(name.as_str()) || source.contains(&name.replace(' ', "%20")));
        written["attachments"] = shown.into();
    }
    written
}

impl Part {
    pub fn of_code(code: &str) -> Self {
        Self { options: Vec::new(), code: notebook::as_python(code) }
    }

    /// Examples as doctest writes them.
    pub fn of_examples(text: &str) -> Self {
        let lines: Vec<_> =
            text.trim_end().lines().skip_while(|line| !line.trim_start().starts_with(">>>")).collect();
        let margin = lines.first().map_or("", |first| &first[..first.len() - first.trim_start().len()]);
        let comment = |line: &&str| format!("# {}\n", line.strip_prefix(margin).unwrap_or(line.trim_start()));
        Self { options: Vec::new(), code: lines.iter().map(comment).collect() }
    }

    /// An empty value sets nothing.
    pub fn with(mut self, option: &'static str, value: &str) -> Self {
        self.options.extend((!value.is_empty()).then(|| (option, value.replace(['\n', '\r'], " "))));
        self
    }
}

impl Test {
    pub fn new(name: &str, points: f64, is_hidden: bool, part: Part) -> Self {
        Self { name: plain_name(name), points, is_hidden, parts: vec![part] }
    }

    /// Code that is run, and is no test.
    pub fn given(is_hidden: bool, part: Part) -> Self {
        Self { name: GIVEN.into(), points: 0.0, is_hidden, parts: vec![part] }
    }

    pub fn as_sections(&self) -> String {
        let section = |part: &Part| {
            let options: String =
                part.options.iter().map(|(key, value)| format!("# {key}: {value}\n")).collect();
            let code = format!("\n{}", part.code.trim_end()).replace("\n# %% ", "\n## %% ");
            format!("# %% {}\n{options}{code}\n\n", self.name)
        };
        self.parts.iter().map(section).collect()
    }
}

impl Assignment {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), starters_metadata: json!({}), ..Self::default() }
    }

    pub fn file_name(&self) -> String {
        files::name_of(&self.path)
    }
}

pub fn as_file(cells: &[Value], mut metadata: Value) -> String {
    metadata["kernelspec"] = json!({"display_name": "Python 3", "language": "python", "name": "python3"});
    format!("{:#}\n", json!({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}))
}
