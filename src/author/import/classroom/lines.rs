//! Classroom runs its tests one after another in one folder. A case starts afresh, so its shell line repeats what came before.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Regex, regex};

use super::reading::Step;
use crate::draft::Draft;
use base::{paths, shell, text};
use engine::course::Holds;

const BUILDERS: &str =
    "gcc g++ cc c++ clang clang++ javac kotlinc rustc ghc fpc tsc make cmake chmod mkdir cp mv";
const NEED_THE_OUTSIDE: &str = "sudo mvn mvnw gradle gradlew dotnet curl wget docker npx";

/// The lines that later tests count on.
#[derive(Default)]
pub struct Earlier {
    /// Each with whether its failure fails those tests too.
    lines: Vec<(String, bool)>,
    /// The files that earlier tests redirect their output to, each with a line that makes it again.
    outputs: Vec<(String, String)>,
}

impl Earlier {
    /// The shell line of `step`, which then counts as earlier. Only its own command gets the input, and only its output counts.
    pub fn shell_line_of(&mut self, step: &Step, path: &Path, draft: &mut Draft) -> String {
        let [setup, run] = [&step.setup, &step.run].map(|line| without_installs(line, path, step, draft));
        let outsider = [&setup, &run].into_iter().find_map(|line| tool_among(line, NEED_THE_OUTSIDE));
        if let Some(tool) = &outsider {
            draft.doubt(path, step.line, Holds::Failure, format!("`{tool}` may need the network or root, and then fails for every student; grade a right solution first"));
        }
        if [&setup, &run].into_iter().any(|line| tool_among(line, "git").is_some()) {
            draft.doubt(path, step.line, Holds::Failure, "`git` finds no repository, since a run has only the hand-in's files; grade a right solution first");
        }
        if step.run.is_empty() {
            let in_bash = format!("bash -ec {}", text::shell_word(&setup));
            self.lines
                .extend((!setup.is_empty()).then_some((in_bash, step.stops_the_job && outsider.is_none())));
            return String::new();
        }
        self.repeat_writers(&run, step);
        let built = building_part(&run);
        self.lines.retain(|(line, _)| *line != setup && *line != built);
        let own_setup = (!setup.is_empty()).then_some((setup.clone(), true));
        let before = self.lines.iter().chain(&own_setup).map(|(line, must_work)| {
            let grouped =
                if line.contains(['#', '\n']) { format!("(\n{line}\n)") } else { format!("({line})") };
            format!("{grouped} </dev/null {}\n", if *must_work { ">&2 || exit" } else { ">/dev/null 2>&1" })
        });
        let whole = before.collect::<String>() + if run.is_empty() { "true" } else { &run };
        self.lines
            .extend([setup, built].into_iter().filter(|line| !line.is_empty()).map(|line| (line, false)));
        whole
    }

    /// A test that reads what an earlier one wrote needs that one to run first.
    fn repeat_writers(&mut self, run: &str, step: &Step) {
        let redirection = regex!(r">\s*([\w.][\w./-]*)");
        let own: Vec<_> = redirection.captures_iter(run).map(|found| found[1].to_owned()).collect();
        let is_read = |(file, _): &mut (String, String)| run.contains(file.as_str()) && !own.contains(file);
        self.lines.extend(self.outputs.extract_if(.., is_read).map(|(_, writer)| (writer, false)));
        let again = format!("printf %s {} | (\n{run}\n)", text::shell_word(&step.input));
        self.outputs.extend(own.into_iter().map(|file| (file, again.clone())));
    }
}

fn tool_among(line: &str, tools: &str) -> Option<String> {
    let mut called = shell::commands(line).into_iter().map(|mut words| words.swap_remove(0));
    called.find(|tool| tools.split(' ').any(|known| known == paths::name_of(tool)))
}

/// Of `gcc a.c && ./a.out`, up to the last command that may leave a program behind.
fn building_part(run: &str) -> String {
    let builds = |command: &str| {
        let runs_tests =
            command.trim_start().starts_with("make") && (command.contains("test") || command.contains("run"));
        let says_so = command.contains("build") || command.contains("compile");
        !runs_tests && (tool_among(command, BUILDERS).is_some() || says_so)
    };
    let (mut start, mut end) = (0, 0);
    for joint in regex!(r"&&|;|\n|$").find_iter(run) {
        if builds(&run[start..joint.start()]) {
            end = joint.start();
        }
        start = joint.end();
    }
    // Cut inside a quote, a loop or a condition, it would not parse.
    let part = run[..end].trim();
    let is_whole = shlex::split(part).is_some()
        && !part.contains('(')
        && !part.split_whitespace().any(|word| matches!(word, "then" | "do" | "{"));
    if is_whole { part } else { run }.into()
}

/// A run has no network and no root.
fn without_installs(line: &str, path: &Path, step: &Step, draft: &mut Draft) -> String {
    static INSTALL: LazyLock<Regex> = LazyLock::new(|| {
        let tools = [
            r"(?:python[\d.]* +-m +)?pip[\d.]* +install",
            r"python[\d.]* +-m +venv|(?:source|\.) +\S*bin/activate",
            r"apt(?:-get)? +(?:-\S+ +)*(?:install|update|upgrade)",
            r"(?:npm|pnpm|yarn) +(?:install|ci|i)|(?:gem|bundle|conda) +install",
        ];
        let command = format!(r"(?:sudo +(?:-\w+ +)*)?(?:{})\b[^;&|\n]*", tools.join("|"));
        Regex::new(&format!(r"(?m)(?<before>^ *|[;&|] *)(?<command>{command})")).expect("a fixed pattern")
    });
    let line = line.trim().replace("\\\n", " ");
    let fetched = regex!(r"\b(?:pipx +run|uvx) +(\w[\w-]*)");
    for found in fetched.captures_iter(&line) {
        let what = format!(
            "`{}` is run as `{}`, since runs have no network; install that on the machine that grades",
            &found[0], &found[1]
        );
        draft.note_at(path, step.line, what);
    }
    let line = fetched.replace_all(&line, "$1");
    for found in INSTALL.captures_iter(&line) {
        let command = found["command"].trim();
        if !draft.has_noted(&format!("`{command}`")) {
            draft.note_at(path, step.line, format!("`{command}` is left out, since runs have no network; install that on the machine that grades"));
        }
    }
    let line = INSTALL.replace_all(&line, "${before}true ").trim().to_owned();
    if shell::commands(&line).iter().all(|words| words == &["true"]) { String::new() } else { line }
}
