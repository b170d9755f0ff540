//! How the course's tester runs a program and compares its output.

use std::path::Path;

use regex::regex;

use crate::draft::Draft;
use crate::import::scripts::{Findings, Leniency, Run, UNKNOWN};
use crate::import::source::is_source;
use crate::keys::Keys;
use base::{files, text};
use engine::course::{Holds, Spaces};

/// A tester with no limit waits for any program that ends.
const DEFAULT_SECONDS: f64 = 5.0;
const LONGEST_SECONDS: f64 = 3600.0;

/// `names` are the files of `folder`.
pub fn set(scripts: &[Findings], folder: &Path, names: &[String], draft: &mut Draft) {
    set_comparison(scripts, folder, names, draft);
    let mut runs = scripts.iter().flat_map(|script| script.runs.iter().map(move |run| (&script.path, run)));
    if let Some((path, run)) = runs.next() {
        set_invocation(path, run, draft);
    }
    let is_sound = |seconds: &f64| *seconds > 0.0 && *seconds <= LONGEST_SECONDS;
    match scripts.iter().find_map(|script| Some((&script.path, script.seconds.filter(is_sound)?))) {
        Some((path, seconds)) => draft.choose(Keys::of("time_limit", format!("{seconds}s")), from(path, 0)),
        None => draft.choose(Keys::of("time_limit", format!("{DEFAULT_SECONDS}s")), "no tester states one"),
    }
}

/// Why something was chosen.
pub fn from(path: &Path, line: usize) -> String {
    let line = if line > 0 { format!(", line {line}") } else { String::new() };
    format!("from {}{line}", path.display())
}

fn set_comparison(scripts: &[Findings], folder: &Path, names: &[String], draft: &mut Draft) {
    let found: Vec<_> =
        scripts.iter().filter_map(|script| Some((&script.path, script.comparison?))).collect();
    let mend = "see that `compare` does the same, or write a `checker`";
    let Some(&(path, (line, first))) = found.first() else {
        draft.choose(Leniency::of(Spaces::Trailing).keys(), "white space at the ends of lines is forgiven");
        let runners = scripts
            .iter()
            .filter(|script| script.names_pairs || !script.runs.is_empty())
            .map(|script| script.path.clone());
        let named = names.iter().filter(|name| is_named_as_judge(name)).map(|name| folder.join(name));
        if let Some(path) = runners.chain(named).next() {
            draft.doubt(
                &path,
                0,
                Holds::WrongOutput,
                format!("how this compares outputs could not be read; {mend}"),
            );
        }
        return;
    };
    let leniency = found.iter().fold(first, |so_far, (_, (_, own))| so_far.and(*own));
    draft.choose(leniency.keys(), from(path, line));
    if !leniency.is_exact() {
        draft.doubt(
            path,
            line,
            Holds::WrongOutput,
            format!("outputs are changed or compared in a way that could not all be read; {mend}"),
        );
    }
}

fn is_named_as_judge(name: &str) -> bool {
    let judge = regex!(
        r"\b(?:check|checker|compar\w+|verific\w+|corretor|corrige|grader|judge|tester|testador|run-?tests?)\b"
    );
    let is_program = is_source(name) || matches!(&*files::extension_of(name), "bat" | "cmd" | "ps1");
    is_program && judge.is_match(&text::slug(&files::stem_of(name)))
}

fn set_invocation(path: &Path, run: &Run, draft: &mut Draft) {
    let (command, mut keys, mut arguments) = (&run.command, Keys::default(), run.arguments.clone());
    let is_input = |word: &mut String| word.ends_with(".in");
    let takes_file = command.reads.is_none() && arguments.pop_if(is_input).is_some();
    keys.set_if_any("input", takes_file.then_some("file"));
    if arguments.iter().any(|word| word.contains(UNKNOWN) || word.ends_with(".in")) {
        let what = "the program's arguments could not be read; set `args` or `shell` for each case";
        draft.doubt(path, command.line, Holds::Failure, what);
        arguments.clear();
    }
    let is_hushed = command.writes.as_deref() == Some("/dev/null");
    if command.merges_stderr && !is_hushed {
        let words =
            arguments.iter().map(|word| text::shell_word(word)).chain(takes_file.then(|| "input".into()));
        keys.set("shell", format!("{{run}} {}2>&1", words.map(|word| word + " ").collect::<String>()));
    } else {
        keys.set_unless_empty("args", arguments);
    }
    keys.set_if_any("exit", (!command.status_counts).then_some("any"));
    draft.choose(keys, from(path, command.line));
    if run.is_under_valgrind && command.status_counts {
        let what = "the tests run under valgrind; to ask for that, add a [[rule]] with check = \"valgrind\"";
        draft.doubt(path, command.line, Holds::AboveZero, what);
    }
}
