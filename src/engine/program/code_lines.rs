//! From the lines of a file that holds cases' code, back to those of the cases and of the student's file.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

use crate::course::INPUT_FILE;

/// Where the cases are in the file that was built.
#[derive(Clone, Default)]
pub struct CodeLines {
    file: String,
    /// The lines that are not the student's.
    added: Range<usize>,
    /// Each case's number and lines.
    cases: Vec<(usize, Range<usize>)>,
    places: OnceLock<Regex>,
}

impl CodeLines {
    pub(super) fn new(file: &str, added: Range<usize>, cases: Vec<(usize, Range<usize>)>) -> Self {
        Self { file: file.into(), added, cases, places: OnceLock::new() }
    }

    /// The case that a line of a compiler's or a traceback's points into.
    pub fn case_in(&self, line: &str) -> Option<usize> {
        self.case_at(self.number_in(line)?).map(|(case, _)| *case)
    }

    fn case_at(&self, number: usize) -> Option<&(usize, Range<usize>)> {
        self.cases.iter().find(|(_, lines)| lines.contains(&number))
    }

    fn number_in(&self, line: &str) -> Option<usize> {
        self.places().captures(line)?[1].parse().ok()
    }

    /// Matches `FILE:LINE`.
    fn places(&self) -> &Regex {
        self.places.get_or_init(|| {
            Regex::new(&format!(r"(?:\./)?\b{}:(\d+)", regex::escape(&self.file))).expect("an escaped name")
        })
    }

    /// With lines numbered as in the case's input and the student's file, and none about the template.
    pub fn own_words(&self, said: &str) -> String {
        let gutter = regex::regex!(r"^ *\d* \|");
        if self.file.is_empty() {
            return said.into();
        }
        let (places, mut lines) = (self.places(), Vec::new());
        for line in said.lines() {
            let number = self.number_in(line);
            let own = number.and_then(|number| self.case_at(number));
            let place = match (number, own) {
                (Some(number), Some((_, lines))) => format!("{INPUT_FILE}:{}", number - lines.start + 1),
                (Some(number), _) if number >= self.added.end => {
                    format!("{}:{}", self.file, number - self.added.len())
                }
                (Some(number), _) if number < self.added.start => format!("{}:{number}", self.file),
                (Some(_), _) if line.contains("error") => "the cases".into(),
                (Some(_), _) => continue,
                _ if line.starts_with(&format!("{}: In function", self.file)) => continue,
                _ => String::new(),
            };
            lines.push(gutter.replace(&places.replace(line, regex::NoExpand(&place)), "    |").into_owned());
        }
        lines.join("\n")
    }
}
