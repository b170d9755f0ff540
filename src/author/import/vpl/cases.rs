//! One VPL case as one of ours.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use regex::regex;

use super::file::{Value, VplCase};
use crate::draft::{Draft, NewCase, NewDoubt};
use crate::import::patterns::{self, Dialect};
use crate::import::source::Source;
use crate::keys::Keys;
use base::{files, paths, shell, text};
use engine::course::Holds;
use engine::judge::VplNumber;
use sandbox::InputFile;

/// What VPL calls the student's program.
const PROGRAM: &str = "vpl_test";

/// A way to compare, and the text to compare with.
type Answer = (&'static str, String);

/// `None`, with a note, if it cannot be carried over.
pub fn convert(source: &Source, path: &Path, case: &VplCase, draft: &mut Draft) -> Result<Option<NewCase>> {
    let (mut answers, mut doubts) = (Vec::new(), Vec::new());
    for output in &case.outputs {
        match answers_of(&output.text) {
            Ok(own) => answers.extend(own),
            Err(cause) => {
                let what = format!("this pattern is left out: {cause}");
                draft.note_at(path, output.line, &what);
                doubts.push(NewDoubt::new(path, output.line, Holds::WrongOutput, what));
            }
        }
    }
    let exit = case.exit.as_ref().map(|exit| leading_number(&exit.text) as i64);
    let exit = exit.filter(|exit| (0..256).contains(exit));
    let (compare, expected) = match (answers.first(), exit) {
        (Some(first), _) => first.clone(),
        (None, Some(_)) => ("contains", String::new()),
        (None, None) => {
            let what = "this case is left out, since it has no output that a program could give";
            draft.doubt(path, case.title.line, Holds::All, what);
            return Ok(None);
        }
    };
    let is_whole_line = compare == "bytes" || expected.is_empty();
    let mut new = NewCase::new(case.input.clone(), if is_whole_line { expected } else { expected + "\n" });
    new.doubts = doubts;
    let description = [&case.title.text, &case.fail_message.text];
    new.keys.set_unless_empty("description", description.iter().filter(|text| !text.is_empty()).join(": "));
    if !case.fail_message.text.is_empty() && !draft.has_noted("fail message") {
        draft.note_at(path, case.fail_message.line, "a fail message is shown beside the case's input and output, and not in their place; to keep those from students, set `hidden`");
    }
    if !set_command(source, path, case, &mut new, draft)? {
        return Ok(None);
    }
    new.keys.set("compare", compare);
    new.keys.set("exit", exit.filter(|_| answers.is_empty()).map_or("any".into(), toml::Value::from));
    if let Some(reduction) = &case.reduction {
        set_deduction(path, reduction, &mut new);
    }
    for (other, output) in answers.iter().skip(1) {
        let keys = if *other == compare { Keys::default() } else { Keys::of("compare", *other) };
        new.text += &keys.with("output", output.as_str()).as_table("alternative");
    }
    if let Some((status, written)) = exit.zip(case.exit.as_ref()).filter(|_| !answers.is_empty()) {
        new.text += &Keys::of("exit", status).as_table("alternative");
        draft.note_at(path, written.line, "as in VPL, either the output or this exit code passes the case; to ask for both, make the alternative's `exit` the case's own");
    }
    Ok(Some(new))
}

/// VPL guesses the kind of an output from its looks.
fn answers_of(output: &str) -> Result<Vec<Answer>, String> {
    let trimmed = output.trim_ascii();
    let quoted = |start: &str| trimmed.strip_prefix(start)?.strip_suffix('"');
    let may_end_line = |text: &str| !text.is_empty() && !text.ends_with('\n');
    if let Some(exact) = quoted("\"") {
        let with_newline = may_end_line(exact).then(|| ("bytes", format!("{exact}\n")));
        return Ok(with_newline.into_iter().chain([("bytes", exact.into())]).collect());
    }
    if let Some(ending) = quoted("*\"").filter(|ending| !ending.is_empty()) {
        let newline = if may_end_line(ending) { r"\n?" } else { "" };
        return Ok(vec![("regex", format!(r"{}{newline}\z", regex::escape(ending).replace('\n', r"\n")))]);
    }
    let between_slashes = trimmed.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    if let Some((pattern, flags)) = between_slashes.filter(|_| trimmed.len() > 2) {
        if let Some(flag) = flags.chars().find(|flag| !"im ".contains(*flag)) {
            let mend = "the flags are i and m";
            return Err(format!("`{flag}` is no flag, and VPL gives every program 0 for it; {mend}"));
        }
        let dialect = Dialect::Posix { by_lines: flags.contains('m') };
        return Ok(vec![("regex", patterns::rewrite(pattern, dialect, flags.contains('i'))?)]);
    }
    let mut words =
        output.split(|c: char| c.is_ascii_whitespace() || c == '*').filter(|word| !word.is_empty());
    let compare = if words.all(|word| VplNumber::of(word).is_some()) { "numbers" } else { "last-words" };
    Ok(vec![(compare, trimmed.into())])
}

/// As C's `atof` reads it.
fn leading_number(text: &str) -> f64 {
    let starts = (1..=text.len().min(32)).rev().filter_map(|length| text.get(..length));
    starts.filter_map(|start| start.parse().ok()).find(|number: &f64| number.is_finite()).unwrap_or(0.0)
}

fn set_deduction(path: &Path, reduction: &Value, new: &mut NewCase) {
    let (amount, written) = (leading_number(&reduction.text), reduction.text.trim_end_matches('%').trim());
    if amount < 0.0 || written.parse() != Ok(amount) {
        let what = format!("VPL reads this reduction as {amount}, and here it is {}", amount.max(0.0));
        new.doubts.push(NewDoubt::new(path, reduction.line, Holds::Failure, what));
    }
    if reduction.text.ends_with('%') {
        return new.keys.set("deduction", format!("{}%", amount.max(0.0)));
    }
    new.keys.set("deduction", amount.max(0.0));
    if amount > 0.0 {
        let what = "its reductions are in points, and it does not hold the activity's maximum grade; set `points` if that is not 10";
        new.doubts.push(NewDoubt::new(path, 0, Holds::Failure, what));
    }
}

/// The teacher's scripts that `case` runs, and those that they name in turn, by their paths from `folder`.
pub fn scripts_of(source: &Source, folder: &Path, case: &VplCase) -> Vec<String> {
    let beside = |word: &str| paths::contained(word).filter(|own| folder.join(own).is_file());
    // Any other source that they name is the student's, though the teacher's own may lie there.
    let is_script = |name: &String| name.ends_with(".sh") || syntax::is_test_path(name);
    let arguments = split_arguments(&case.arguments).into_iter().filter(|_| !case.program.text.is_empty());
    let named = arguments.flat_map(|word| shell::commands(&word).concat()).filter_map(|word| beside(&word));
    let mut found: Vec<_> = beside(&case.program.text).into_iter().chain(named.filter(is_script)).collect();
    let mut done = 0;
    while let Some(script) = found.get(done) {
        let text = source.read_text(&folder.join(script), 1).unwrap_or_default();
        let named =
            regex!(r"[\w./-]+").find_iter(&text).filter_map(|word| beside(word.as_str())).filter(is_script);
        found = found.iter().cloned().chain(named).unique().collect();
        done += 1;
    }
    found.retain(|name| !name.starts_with("vpl_"));
    found
}

/// False if the program that it runs is not there.
fn set_command(
    source: &Source,
    path: &Path,
    case: &VplCase,
    new: &mut NewCase,
    draft: &mut Draft,
) -> Result<bool> {
    let (program, arguments) = (case.program.text.trim_start_matches("./"), split_arguments(&case.arguments));
    if program.is_empty() || program == PROGRAM {
        new.keys.set_unless_empty("args", arguments);
        return Ok(true);
    }
    let (folder, mut start) = (files::folder_of(path), String::new());
    let scripts = scripts_of(source, folder, case);
    for name in &scripts {
        new.files.push(InputFile { executable: true, ..source.file(&folder.join(name), name)? });
    }
    if !scripts.is_empty() || arguments.iter().any(|word| word.contains(PROGRAM) && word.contains(' ')) {
        // A script starts the student's program by VPL's name for it.
        start += "printf '#!/bin/sh\\nexec %s \"$@\"' \"{run}\" > vpl_test; chmod +x vpl_test; ";
    }
    start += &match paths::contained(program).filter(|own| scripts.contains(own)) {
        Some(own) => text::shell_word(&format!("./{own}")),
        None if program.starts_with('/') => text::shell_word(program),
        None => {
            let what = format!("this case is left out, since `{program}` is not beside the file");
            draft.doubt(path, case.program.line, Holds::All, what);
            return Ok(false);
        }
    };
    let is_the_program = |word: &str| word.trim_start_matches("./") == PROGRAM;
    let word = |word: &String| if is_the_program(word) { "{run}".into() } else { text::shell_word(word) };
    new.keys.set("shell", [start].into_iter().chain(arguments.iter().map(word)).join(" "));
    Ok(true)
}

/// A quote counts only at the start of an argument.
fn split_arguments(mut rest: &str) -> Vec<String> {
    let mut arguments = Vec::new();
    while let Some(first) = rest.trim_start_matches(' ').chars().next() {
        let (is_quoted, start) = (first == '\'' || first == '"', rest.trim_start_matches(' '));
        let start = &start[usize::from(is_quoted)..];
        let (argument, after) = start.split_once(if is_quoted { first } else { ' ' }).unwrap_or((start, ""));
        arguments.push(argument.into());
        rest = after;
    }
    arguments
}
