//! What a failure shows. It is small, whatever the size of the output, and all of it is safe to print.

use std::fmt::{self, Display};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::difference::Difference;
use crate::messages::Message;
use crate::notebook::{self, CellLine};
use crate::text;

const PANEL_LINES: usize = 12;
/// Of a long stderr. The rest of its panel is an ellipsis, and the last lines.
const FIRST_STDERR_LINES: usize = 4;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub input: String,
    /// The shell lines that repeat the run, when there is more to it than its input.
    pub command: Option<String>,
    pub difference: Option<Difference>,
    pub panels: Vec<Panel>,
    /// To be shown side by side.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Preview>,
    /// Where in the student's source it went wrong.
    pub location: Option<Location>,
    /// From a checker, for the teacher's eyes.
    pub teacher_note: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Panel {
    pub title: Message,
    pub text: String,
}

/// A small copy of a picture, which the grader drew.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Preview {
    pub title: Message,
    /// In base64.
    pub png: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    /// In a notebook, that of its script.
    pub line: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellLine>,
}

/// One of the things that a run gives, each of which may have a golden.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Output {
    Stdout,
    Stderr,
    File(String),
}

impl Panel {
    pub fn new(title: Message, bytes: &[u8]) -> Self {
        Self { title, text: text::excerpt(bytes, PANEL_LINES) }
    }
}

impl Evidence {
    pub fn add_panel(&mut self, title: Message, bytes: &[u8]) {
        self.panels.push(Panel::new(title, bytes));
    }

    /// Runtimes put the cause first (Racket, Java) or last (Python), so both ends are kept.
    pub fn add_stderr(&mut self, stderr: &[u8]) {
        let mut lines: Vec<_> = text::lines(stderr.trim_ascii_end()).collect();
        // Node's own frames would push out the error itself.
        if lines.len() > PANEL_LINES && stderr.contains_str("node:internal/") {
            lines.retain(|line| !line.contains_str("node:internal/") && !line.trim_ascii().is_empty());
        }
        if lines.len() > PANEL_LINES {
            let last_lines = PANEL_LINES - FIRST_STDERR_LINES - 1;
            lines.splice(FIRST_STDERR_LINES..lines.len() - last_lines, ["…\n".as_bytes()]);
        }
        if !lines.is_empty() {
            self.add_panel(say!("panel.stderr"), &lines.concat().replace("\t", "    "));
        }
    }
}

impl Location {
    /// `source` is the text of `file`.
    pub fn new(file: &str, source: &str, line: usize) -> Self {
        Self { file: file.into(), line, cell: notebook::cell_at(source, line) }
    }
}

impl Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let file = text::visible(&self.file);
        match self.cell {
            Some(CellLine { number, line }) => write!(formatter, "{file}:cell {number}:{line}"),
            None => write!(formatter, "{file}:{}", self.line),
        }
    }
}

impl Output {
    /// As JSON and the teacher's messages call it.
    pub fn name(&self) -> &str {
        match self {
            Self::Stdout => "stdout",
            Self::Stderr => "stderr",
            Self::File(name) => name,
        }
    }

    /// As a sentence calls it.
    pub fn label(&self) -> Message {
        match self {
            Self::Stdout => say!("output.stdout"),
            Self::Stderr => say!("output.stderr"),
            Self::File(name) => say!("output.file", name = text::visible(name)),
        }
    }
}
