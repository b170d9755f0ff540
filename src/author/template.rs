//! An exercise that already grades, to be edited into the teacher's own. Each is one of the example course's.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

use super::addition;
use super::draft::{Draft, NewCase};
use base::finding::Output;
use base::{golden, paths};
use engine::course::{CASE_FILE, FILES_FOLDER, INPUT_FILE, SETTINGS_FILE};
use sandbox::InputFile;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Template {
    /// A program that reads its input and prints an answer
    Io,
    /// A command-line tool, with arguments, files and exit statuses
    Tool,
    /// A C library, under a client that you provide
    Library,
    /// A program that asks questions at a terminal
    Conversation,
    /// Single functions, each with points of its own
    Functions,
    /// A suite of unit tests
    Suite,
    /// A query on a database that you provide
    Sql,
    /// A Jupyter notebook, with tests at their places among its cells
    Notebook,
    /// A program that draws a picture, which is compared by its pixels
    Picture,
    /// A server, to which each case sends its input
    Server,
}

/// Adds the exercise `name` to the course at `root`, and returns warnings. `examples` are the example course's files.
pub fn init(
    root: &Path,
    template: Template,
    name: &str,
    has_python: bool,
    examples: &[(&str, &[u8])],
) -> Result<Vec<String>> {
    let example = template.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
    let mut draft = Draft::new(name)?;
    let renamed = |text: &[u8]| {
        let text = String::from_utf8_lossy(text).replace(&format!("\"{example}-"), &format!("\"{name}-"));
        let text = text.replace(&format!(" {example}-anything"), &format!(" {name}-anything"));
        text.replacen(&format!("# {example}\n"), &format!("# {name}\n"), 1)
    };
    for (path, bytes) in examples {
        let Some((folder, inner)) = path.split_once('/') else { continue };
        match folder.strip_prefix(&example) {
            Some("") if inner == SETTINGS_FILE => draft.text = renamed(bytes),
            Some("") if inner == "statement.md" => draft.add_file(InputFile::plain(inner, renamed(bytes))),
            Some("") => draft.add_file(InputFile::plain(inner, *bytes)),
            Some(label) if label.starts_with('-') => add_to_case(&mut draft, &label[1..], inner, bytes)?,
            _ => {}
        }
    }
    if template == Template::Io && !has_python {
        draft.text = draft.text.replace("\"reference.py\"", "\"reference.c\"");
        draft.remove_file("reference.py");
        draft.add_file(InputFile::plain("reference.c", include_str!("reference.c")));
    }
    addition::add(root, std::slice::from_mut(&mut draft))?;
    Ok(draft.notes)
}

fn add_to_case(draft: &mut Draft, label: &str, path: &str, bytes: &[u8]) -> Result<()> {
    if draft.cases.last().is_none_or(|last| last.name != draft.case_prefix(label)) {
        draft.add_case(label, NewCase::default());
    }
    let last = draft.cases.len() - 1;
    let case = &mut draft.cases[last];
    let decoded = || golden::decode(bytes).map_err(|damage| anyhow::anyhow!("{path}: {damage}"));
    match path.split_once('/') {
        None if path == INPUT_FILE => case.input = bytes.into(),
        None if path == CASE_FILE => case.text = String::from_utf8_lossy(bytes).into(),
        None if golden::is_of_picture(bytes) => {}
        None if golden::is_png(bytes) => case.goldens.push((Output::Stdout, bytes.into())),
        None if path.contains("stderr") => case.goldens.push((Output::Stderr, decoded()?)),
        None => case.goldens.push((Output::Stdout, decoded()?)),
        Some((FILES_FOLDER, name)) => case.files.push(InputFile::plain(name, bytes)),
        Some((_, name)) => {
            let written = paths::name_of(name).trim_end_matches(".snap");
            case.goldens.push((Output::File(written.into()), decoded()?));
        }
    }
    Ok(())
}
