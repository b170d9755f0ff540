//! The errors in what gcc, clang, javac or a linker said, each with the places that led to it.

use regex::regex;

#[derive(Clone)]
pub struct CompileError {
    /// With the lines that explain it.
    pub text: String,
    /// Its own, and then those of the macros and templates through which it was reached.
    pub places: Vec<Place>,
}

#[derive(Clone)]
pub struct Place {
    pub file: String,
    pub line: usize,
    column: Column,
}

/// Both count from 1.
#[derive(Clone, Copy)]
enum Column {
    Letters(usize),
    /// With a tab stop at every eighth.
    OnScreen(usize),
}

impl Place {
    /// In the text of its file.
    pub fn offset(&self, text: &str) -> Option<usize> {
        let start: usize = text.split_inclusive('\n').take(self.line.checked_sub(1)?).map(str::len).sum();
        let mut width = 0;
        let is_reached = |(_, letter): &(usize, char)| {
            let (Column::Letters(column) | Column::OnScreen(column)) = self.column;
            width +=
                if *letter == '\t' && matches!(self.column, Column::OnScreen(_)) { 8 - width % 8 } else { 1 };
            width >= column && !letter.is_whitespace()
        };
        text[start..].lines().next()?.char_indices().find(is_reached).map(|(at, _)| start + at)
    }
}

pub fn compile_errors(said: &str) -> Vec<CompileError> {
    let located = regex!(r"^(\S[^:]*):(\d+):(?:(\d+):)? +(.*)");
    let (mut errors, mut is_open, mut instantiations) = (Vec::<CompileError>::new(), false, Vec::new());
    for line in said.lines() {
        let found = located.captures(line);
        let message = found.as_ref().and_then(|found| found.get(4)).map_or("", |message| message.as_str());
        let place = found.and_then(|found| {
            let column = found.get(3).map_or(Ok(1), |column| column.as_str().parse()).ok()?;
            Some(Place {
                file: found[1].into(),
                line: found[2].parse().ok()?,
                column: Column::OnScreen(column),
            })
        });
        if message.starts_with("error") || message.starts_with("fatal error") {
            let places = place.clone().into_iter().chain(instantiations.iter().cloned()).collect();
            errors.push(CompileError { text: String::new(), places });
            is_open = true;
        } else if message.starts_with("required ") {
            instantiations.extend(place.clone());
            is_open = false;
        } else if regex!(r"^\S+: (?:In|At) ").is_match(line) {
            instantiations.clear();
            is_open = false;
        } else if message.starts_with("warning")
            || regex!(r"^(?:In file included|cc1|\d+ (?:error|warning))").is_match(line)
        {
            is_open = false;
        }
        let Some(error) = errors.last_mut().filter(|_| is_open) else { continue };
        error.text += &format!("{line}\n");
        if message.starts_with("note: in expansion of macro")
            || message.starts_with("note: in instantiation of")
        {
            error.places.extend(place);
        } else if let (Some(own), "^") = (error.places.first_mut(), line.trim_start()) {
            own.column = Column::Letters(line.len());
        }
    }
    errors
}

/// Each name that the linker finds no definition of, in order, as often as it says so.
pub fn undefined_symbols(said: &str) -> Vec<&str> {
    let lines = regex!(r"(?m)undefined reference to [`'](.+)'$").captures_iter(said);
    lines.filter_map(|found| found.get(1)).map(|name| name.as_str()).collect()
}
