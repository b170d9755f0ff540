//! What a compiler said, made ready for the student.

use std::sync::LazyLock;

use regex::Regex;

use super::built::Program;
use super::plan::Plan;
use base::finding::{BuildFailure, Cause, Location};
use base::messages::Message;
use base::text;
use sandbox::{End, Limits, Outcome};

const MOST_WARNINGS: usize = 8;

pub fn failure(program: &Program, plan: &Plan, outcome: Outcome) -> BuildFailure {
    static TEMPORARY_OBJECT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bcc\w{6}\.o\b").expect("a fixed pattern"));
    let said =
        program.own_words([&outcome.stdout[..outcome.stdout.len().min(32 << 10)], &outcome.stderr].concat());
    let said = String::from_utf8_lossy(&said).replace('\t', "    ");
    // Its random name would make two runs of one submission differ.
    let said = TEMPORARY_OBJECT.replace_all(&said, "program.o");
    let first_error_line = said.find("error").map_or(0, |at| said[..at].rfind('\n').map_or(0, |end| end + 1));
    let location =
        plan.locations_in(&said[first_error_line..]).next().or_else(|| plan.locations_in(&said).last());
    let message = match outcome.end {
        End::Exited(_) | End::Signalled(_) => say!("build.failed"),
        _ => say!(
            "build.over-limit",
            time = text::format_duration(Limits::TOOL.cpu),
            memory = text::format_size(Limits::TOOL.memory)
        ),
    };
    let (cause, message) = match known_slip(plan, &said, location.as_ref()) {
        Some((cause, advice)) => (cause, message.then(advice)),
        None => (Cause::BuildFailed, message),
    };
    let output = text::excerpt(said.as_bytes(), 40);
    BuildFailure { cause, message, output, said: said.into_owned(), location, is_unusable: false }
}

/// Mistakes whose compiler message means little to a beginner.
fn known_slip(plan: &Plan, said: &str, location: Option<&Location>) -> Option<(Cause, Message)> {
    static WINDOWS_ONLY: LazyLock<Regex> = LazyLock::new(|| {
        let header = r"\b((?i:conio|windows|dos|stdafx)\.h): No such file";
        let function = r"(?:undefined reference to .|error: [^\n]*?\W)((?:scanf|printf|gets|fopen|fscanf|sscanf|strcpy|strcat|sprintf)_s|_?getch)\b";
        Regex::new(&format!("{header}|{function}")).expect("a fixed pattern")
    });
    if let Some(name) = WINDOWS_ONLY.captures(said).and_then(|found| found.get(1).or(found.get(2))) {
        let advice = match name.as_str().strip_suffix("_s") {
            Some(standard) => say!(
                "build.microsoft-function",
                name = name.as_str(),
                standard = standard.replace("gets", "fgets")
            ),
            None => say!("build.windows-only", name = name.as_str()),
        };
        return Some((Cause::WindowsOnly, advice));
    }
    let unit = location.and_then(|location| plan.units.iter().find(|unit| unit.path() == location.file));
    let line = unit
        .zip(location)
        .and_then(|(unit, location)| unit.source.text.lines().nth(location.line.saturating_sub(1)));
    // Inside a string curly quotes are harmless, so only one that comes before any straight quote counts.
    let first_quote = line.and_then(|line| line.chars().find(|character| "\"'“”‘’".contains(*character)));
    let cause = match () {
        _ if first_quote.is_some_and(|quote| !quote.is_ascii())
            && !line.is_some_and(has_comment_before_quote) =>
        {
            Cause::CurlyQuotes
        }
        _ if said.contains("::main") && said.contains("must return") => Cause::VoidMain,
        _ => return None,
    };
    cause.advice().map(|advice| (cause, advice))
}

fn has_comment_before_quote(line: &str) -> bool {
    let before_quote = line.split(['“', '”', '‘', '’']).next().unwrap_or_default();
    ["//", "/*", "# "].iter().any(|mark| before_quote.contains(mark))
}

/// The lines of a successful build that warn of the student's own files.
pub fn warnings(plan: &Plan, said: &str) -> String {
    let is_own_warning =
        |line: &&str| line.to_lowercase().contains("warning:") && plan.locations_in(line).next().is_some();
    let (gravest, others): (Vec<_>, Vec<_>) =
        said.lines().filter(is_own_warning).partition(|line| line.contains("-Wreturn-type"));
    gravest
        .iter()
        .chain(&others)
        .take(MOST_WARNINGS)
        .map(|line| text::brief(line, 200))
        .collect::<Vec<_>>()
        .join("\n")
}
