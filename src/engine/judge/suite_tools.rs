//! The tools that a suite's own lines and scripts call.

use base::fault::Result;
use base::{paths, text};
use itertools::Itertools;
use sandbox::{InputFile, Outcome};

use crate::course::{AUTOGRADER_SCRIPT, Results, Suite};
use crate::program::{self, Dependencies, Machine};

/// One that a run missed, and that this machine lacks, is no student's fault.
pub fn require(
    machine: &Machine,
    dependencies: &Dependencies,
    suite: &Suite,
    outcome: &Outcome,
) -> Result<()> {
    if outcome.stderr.is_empty() {
        return Ok(());
    }
    let scripts = suite.files()?.iter().flat_map(shell_lines_in);
    scripts
        .chain([suite.framework.run.clone()])
        .try_for_each(|lines| program::require_tools(machine, dependencies, &lines, outcome))
}

fn shell_lines_in(file: &InputFile) -> Vec<String> {
    let (name, bytes) = (paths::name_of(&file.name), file.bytes.as_deref().unwrap_or_default());
    if name == "package.json" {
        let package: serde_json::Value = serde_json::from_slice(bytes).unwrap_or_default();
        let scripts = package["scripts"].as_object().into_iter().flat_map(|scripts| scripts.values());
        return scripts.filter_map(|line| line.as_str().map(String::from)).collect();
    }
    let is_script = bytes.starts_with(b"#!")
        || name.ends_with(".sh")
        || name == AUTOGRADER_SCRIPT
        || name.eq_ignore_ascii_case("makefile");
    Vec::from_iter(is_script.then(|| text::clean(bytes).into_owned()))
}

/// The lines that may run only `test`, the narrowest first. Node's own runner needs no `run_one`.
pub fn lines_for_one(suite: &Suite, test: &str) -> Result<Vec<String>> {
    let framework = &suite.framework;
    if let Some(line) = &framework.run_one {
        return Ok(vec![line.replace("{test}", &text::shell_word(test))]);
    }
    let uses_runner =
        |file: &InputFile| text::clean(file.bytes.as_deref().unwrap_or_default()).contains("node:test");
    let is_nodes = framework.results == Results::Tap && suite.files()?.iter().any(uses_runner);
    let Some(words) = framework.run.strip_prefix("node ").filter(|_| is_nodes) else { return Ok(Vec::new()) };
    // Its own name is any end of the whole, which may hold a `/`. A subtest runs only with the test around it.
    let own = paths::endings(test).map(regex::escape).join("|");
    let outer = test.split_once('/').map(|_| test.split('/').map(regex::escape).join("|"));
    let line =
        |names| format!("node --test-name-pattern={} {words}", text::shell_word(&format!("^({names})$")));
    Ok([own].into_iter().chain(outer).map(line).collect())
}
