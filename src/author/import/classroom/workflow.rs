//! The newer form: a workflow whose steps are Classroom's graders.

use std::path::Path;

use anyhow::Result;

use super::reading::Step;
use crate::draft::Draft;
use crate::import::source::Source;
use crate::import::tree::Node;
use crate::import::yaml;
use base::text;
use engine::course::Holds;

pub const GRADERS: &str = "classroom-resources/autograding-";

fn is_grader(step: &Node) -> bool {
    step["uses"].text.starts_with(GRADERS) && step["uses"].text.contains("-grader")
}

pub fn read(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<Step>> {
    let (workflow, mut steps) = (yaml::read(source, path)?, Vec::new());
    for job in &workflow["jobs"].children {
        let listed = &job["steps"].children;
        let Some(last_test) = listed.iter().rposition(is_grader) else { continue };
        note_left_out(job, "job", &["container", "services", "strategy", "defaults", "env"], path, draft);
        let runners = listed.iter().map(|step| &step["with"]["runners"]).find(|runners| !runners.is_empty());
        for step in &listed[..=last_test] {
            let Some(mut own) = step_of(step, path, draft) else { continue };
            note_left_out(step, "step", &["if", "working-directory", "env"], path, draft);
            let is_reported = |runners: &Node| {
                runners.text.split(',').any(|id| id.trim().eq_ignore_ascii_case(&step["id"].text))
            };
            if is_grader(step) && runners.is_some_and(|runners| !is_reported(runners)) {
                let what = "the reporter's `runners` does not list this test, so it earns nothing, as there";
                draft.note_at(path, step.line, what);
                own.points = 0.0;
            }
            steps.push(own);
        }
    }
    Ok(steps)
}

fn note_left_out(node: &Node, what: &str, keys: &[&str], path: &Path, draft: &mut Draft) {
    for key in keys.iter().map(|key| &node[*key]).filter(|key| !key.is_empty()) {
        let is_harmless = key.name == "if" && key.text.contains("always()");
        if !is_harmless {
            let what =
                format!("the {what}'s `{}` is not carried over; see that a right solution passes", key.name);
            draft.doubt(path, key.line, Holds::Failure, what);
        }
    }
}

/// `None` if it is not needed here, or with a note, if it cannot be carried over.
fn step_of(step: &Node, path: &Path, draft: &mut Draft) -> Option<Step> {
    let action = step["uses"].text.split('@').next().unwrap_or_default();
    let own = match action.strip_prefix(GRADERS) {
        Some("io-grader" | "command-grader") => test_of(step),
        None if action.is_empty() => {
            let stops_the_job = step["continue-on-error"].text != "true" && step["if"].is_empty();
            Step { line: step.line, setup: step["run"].text.trim().into(), stops_the_job, ..Step::default() }
        }
        _ if action == "actions/checkout" && step["with"]["repository"].is_empty() => return None,
        Some("python-grader") => {
            draft.doubt(path, step.line, Holds::All, "the Python grader and its points are left out; a [[suite]] with framework = \"pytest\" and a `reference` does its job");
            return None;
        }
        _ => {
            let what = format!(
                "the action {action} is not carried over; install what it sets up on the machine that grades"
            );
            // A tool that is missing stops the grading by itself.
            match action.contains("/setup-") || action.starts_with("actions/cache") {
                true => draft.note_at(path, step.line, what),
                false => draft.doubt(path, step.line, Holds::Failure, what),
            }
            return None;
        }
    };
    if [&own.setup, &own.run, &own.input, &own.output].iter().any(|text| text.contains("${{")) {
        let name = text::brief(&step["name"].text, 60);
        let what = format!("the step `{name}` is left out, since only GitHub can fill in its ${{{{ }}}}");
        draft.doubt(path, step.line, Holds::All, what);
        return None;
    }
    Some(own)
}

/// Actions trim each of their inputs.
fn test_of(step: &Node) -> Step {
    let with = &step["with"];
    let keys = ["test-name", "setup-command", "command", "input", "expected-output", "comparison-method"];
    let minutes = with["timeout"].positive_number().unwrap_or(10.0);
    let points = with["max-score"].number().unwrap_or(0.0).trunc();
    Step::test(step.line, keys.map(|key| with[key].text.trim().into()), minutes, points)
}
