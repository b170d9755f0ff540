//! Making links of the places that compilers, tracebacks and rules name.

use std::fmt::Write;

use minijinja::{HtmlEscape, Value};
use regex::regex;

use super::{OpenWork, files};
use base::notebook::{self, CellLine};
use base::paths;

struct File {
    /// As a message shows it.
    path: String,
    link: String,
    /// Empty unless it is a notebook.
    script: String,
}

/// A function for the templates, from a text to its HTML.
pub fn linker(work: &OpenWork) -> Value {
    let file = |path| {
        let script = files::kept_text(work.record, path).filter(|text| notebook::is_script(text));
        File {
            path: work.mask.over(path),
            link: work.link_to_lines(path),
            script: script.unwrap_or_default().into(),
        }
    };
    let files: Vec<_> = work.own_paths().into_iter().map(file).collect();
    Value::from_function(move |text: &str| Value::from_safe_string(linked(text, &files)))
}

fn linked(text: &str, files: &[File]) -> String {
    // `a.c:3`, Python's `"a.py", line 3`, Pascal's `a.pas(3,1)`, and our own words.
    let place = regex!(r#"([\w•./+-]+)(?::cell (\d{1,7}))?(?::|"?, line |, linha |\()(\d{1,7})"#);
    let (mut html, mut done) = (String::new(), 0);
    for found in place.captures_iter(text) {
        let (Some(file), whole) = (file_named(&found[1], files), found.get_match()) else { continue };
        let (before, words) = (HtmlEscape(&text[done..whole.start()]), HtmlEscape(whole.as_str()));
        let line = found[3].parse().unwrap_or(1);
        let in_cell =
            found.get(2).and_then(|cell| Some(CellLine { number: cell.as_str().parse().ok()?, line }));
        let line = in_cell.and_then(|place| notebook::line_of(&file.script, place)).unwrap_or(line);
        let _ = write!(html, "{before}<a href=\"{}#L{line}\">{words}</a>", HtmlEscape(&file.link));
        done = whole.end();
    }
    html + &HtmlEscape(&text[done..]).to_string()
}

/// A tool may give more of the path, or less. Where that leaves two files, neither is meant.
fn file_named<'f>(named: &str, files: &'f [File]) -> Option<&'f File> {
    let exact = files.iter().find(|file| file.path == named.trim_start_matches("./"));
    let ends_with = |long: &str, short: &str| paths::endings(long).any(|ending| ending == short);
    let mut alike = files.iter().filter(|file| ends_with(named, &file.path) || ends_with(&file.path, named));
    exact.or(alike.next().filter(|_| alike.next().is_none()))
}
