//! Numbered lines of a file, for the templates.

use itertools::Itertools;
use serde::Serialize;

use base::{notebook, text};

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
        let mut next = notebook::cell_at(text, first_line).map_or(first_line, |place| place.line);
        // A notebook's lines count within each cell.
        let number = |line: &String| {
            if notebook::is_script(text) && notebook::is_marker(line) {
                next = 1;
                return String::new();
            }
            next += 1;
            (next - 1).to_string()
        };
        let numbers = code.iter().map(number).join("\n");
        Self { title: text::visible(path), numbers, code: code.join("\n") }
    }
}
