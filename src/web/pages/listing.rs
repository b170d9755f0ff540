//! Numbered lines of a file, for the templates.

use itertools::Itertools;
use serde::Serialize;

use base::text;

#[derive(Serialize)]
pub struct Listing {
    pub title: String,
    numbers: String,
    pub code: String,
}

/// Some of a line, with nothing in it that could hide or move text.
pub fn escaped(code: &str) -> String {
    text::visible(code.replace('\t', "    "))
}

impl Listing {
    pub fn of_line(path: &str, code: &str, line: usize) -> Self {
        Self { title: text::visible(path), numbers: line.to_string(), code: escaped(code) }
    }

    pub fn of(path: &str, text: &str, first_line: usize, count: usize) -> Self {
        let code: Vec<_> = text.lines().skip(first_line.saturating_sub(1)).take(count).map(escaped).collect();
        let numbers = (first_line..first_line + code.len()).join("\n");
        Self { title: text::visible(path), numbers, code: code.join("\n") }
    }
}
