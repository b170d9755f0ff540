//! What a compiler said, made ready for the student.

use itertools::Itertools;
use regex::regex;

use super::built::Program;
use super::namesakes::as_written;
use super::plan::Plan;
use base::finding::{BuildFailure, Cause, Doubt, Location};
use base::messages::Message;
use base::text;
use sandbox::{End, Limits, Outcome};

const MOST_WARNINGS: usize = 8;

pub fn failure(program: &Program, plan: &Plan, outcome: Outcome) -> BuildFailure {
    let said =
        program.own_paths([&outcome.stdout[..outcome.stdout.len().min(32 << 10)], &outcome.stderr].concat());
    let said = String::from_utf8_lossy(&said).replace('\t', "    ");
    // Its random folder and name would make two runs of one submission differ.
    let said = regex!(r"(?:/[^\s:]*/|\b)cc\w{6}\.o\b").replace_all(&said, "program.o");
    let first_error_line = said.find("error").map_or(0, |at| said[..at].rfind('\n').map_or(0, |end| end + 1));
    let location =
        plan.locations_in(&said[first_error_line..]).next().or_else(|| plan.locations_in(&said).last());
    let (time, memory) = (text::format_duration(Limits::TOOL.cpu), text::format_size(Limits::TOOL.memory));
    let message = match outcome.end {
        End::Exited(_) | End::Signalled(_) => say!("build.failed"),
        _ => say!("build.over-limit", time = time, memory = memory),
    };
    let (cause, message) = match known_slip(plan, &said, location.as_ref()) {
        Some((cause, advice)) => (cause, message.then(advice)),
        None => (Cause::BuildFailed, message),
    };
    let output = text::excerpt(as_written(&said).as_bytes(), 40);
    let doubt =
        matches!(cause, Cause::WindowsOnly | Cause::VoidMain).then(|| Doubt::of_other_system().into());
    let doubt = doubt.or_else(|| plan.doubt_of_build(&outcome, &said));
    BuildFailure { cause, message, output, said: said.into_owned(), location, is_unusable: false, doubt }
}

/// Mistakes whose compiler message means little to a beginner.
fn known_slip(plan: &Plan, said: &str, location: Option<&Location>) -> Option<(Cause, Message)> {
    let windows_only = regex!(
        r"(?x) \b((?i:conio|windows|dos|stdafx)\.h):\ No\ such\ file
        | (?:undefined\ reference\ to\ .|error:\ [^\n]*?\W)
          ((?:scanf|printf|gets|fopen|fscanf|sscanf|strcpy|strcat|sprintf)_s|_?getch)\b"
    );
    if let Some(found) = windows_only.captures(said).and_then(|found| found.get(1).or(found.get(2))) {
        let name = found.as_str();
        let advice = match name.strip_suffix("_s").map(|standard| standard.replace("gets", "fgets")) {
            Some(standard) => say!("build.microsoft-function", name = name, standard = standard),
            None => say!("build.windows-only", name = name),
        };
        return Some((Cause::WindowsOnly, advice));
    }
    let line = location.and_then(|Location { file, line, .. }| {
        plan.units.iter().find(|unit| unit.path() == file)?.source.text.lines().nth(line.saturating_sub(1))
    });
    let cause = match line {
        Some(line) if has_curly_quote_in_code(line) => Cause::CurlyQuotes,
        _ if said.contains("::main") && said.contains("must return") => Cause::VoidMain,
        _ => return None,
    };
    cause.advice().map(|advice| (cause, advice))
}

/// They are harmless in a string or a comment, so only one that comes before any straight quote or comment counts.
fn has_curly_quote_in_code(line: &str) -> bool {
    let Some((before, _)) = line.split_once(['“', '”', '‘', '’']) else { return false };
    !["\"", "'", "//", "/*", "# "].iter().any(|mark| before.contains(mark))
}

/// The lines of a successful build that warn of the student's own files.
pub fn warnings(plan: &Plan, said: &str) -> String {
    let is_own_warning =
        |line: &&str| line.to_lowercase().contains("warning:") && plan.locations_in(line).next().is_some();
    let (gravest, others): (Vec<_>, Vec<_>) =
        said.lines().filter(is_own_warning).partition(|line| line.contains("-Wreturn-type"));
    gravest.iter().chain(&others).take(MOST_WARNINGS).map(|line| text::brief(line, 200)).join("\n")
}
