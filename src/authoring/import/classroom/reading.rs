//! Both forms, as one list of steps.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::authoring::draft::Draft;
use crate::authoring::import::source::{Source, folder_around};
use crate::authoring::import::tree::{self, Node};
use crate::{files, text};

const JSON_FILE: &str = ".github/classroom/autograding.json";
const JSON_MIB: u64 = 16;
const GRADERS: &str = "classroom-resources/autograding-";

#[derive(Default)]
pub struct Step {
    pub line: usize,
    pub name: String,
    pub setup: String,
    /// Empty for a step of a workflow that is no test, and only prepares for those after it.
    pub run: String,
    pub input: String,
    pub output: String,
    pub comparison: String,
    pub minutes: f64,
    pub points: f64,
    /// Of a step that is no test: if it fails, no test after it runs.
    pub stops_the_job: bool,
}

/// The file that holds a repository's tests. A workflow with graders of its own is the newer form.
pub fn file_in(repository: &Path) -> Option<PathBuf> {
    let has_graders = |path: &PathBuf| {
        files::read_text(path).is_ok_and(|text| text.contains(GRADERS) && text.contains("-grader"))
    };
    let workflows = files::children(&repository.join(".github/workflows")).unwrap_or_default();
    let loose = [repository.join("classroom.yml")].into_iter();
    let workflow = workflows.into_iter().chain(loose).filter(|path| path.is_file()).find(has_graders);
    workflow.or([JSON_FILE, "autograding.json"]
        .map(|name| repository.join(name))
        .into_iter()
        .find(|path| path.is_file()))
}

/// Unless the file was taken out of it.
pub fn repository_of(file: &Path) -> Option<PathBuf> {
    let github = file.ancestors().nth(2).filter(|folder| files::name_of(folder) == ".github")?;
    Some(folder_around(github).into())
}

pub fn read(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<Step>> {
    if files::extension_of(path) == "json" {
        from_json(source, path, draft)
    } else {
        from_workflow(source, path, draft)
    }
}

fn from_json(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<Step>> {
    const KEYS: [&str; 8] = ["name", "setup", "run", "input", "output", "comparison", "timeout", "points"];
    let text = source.read_text(path, JSON_MIB)?;
    let whole: Value = serde_json::from_str(&text)
        .map_err(|error| anyhow!("{}: line {}: {error}; mend the JSON", path.display(), error.line()))?;
    let tests = whole["tests"]
        .as_array()
        .with_context(|| format!("{}: line 1: it should hold a list named \"tests\"", path.display()))?;
    let mut places = text.match_indices("\"run\"").map(|(at, _)| text[..at].matches('\n').count() + 1);
    let mut steps = Vec::new();
    for test in tests {
        let line = test.get("run").and_then(|_| places.next()).unwrap_or(1);
        let text_of = |key: &str| match &test[key] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let number_of =
            |key| text_of(key).trim().parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite());
        for key in test
            .as_object()
            .into_iter()
            .flat_map(|test| test.keys())
            .filter(|key| !KEYS.contains(&key.as_str()))
        {
            let remark = format!("`{key}` is no key of Classroom's, so it is left out");
            if !draft.notes.iter().any(|note| note.ends_with(&remark)) {
                draft.note(path, Some(line), remark);
            }
        }
        for key in ["points", "timeout"]
            .into_iter()
            .filter(|key| number_of(*key).is_none() && !matches!(text_of(key).trim(), "" | "0"))
        {
            draft.note(path, Some(line), format!("`{key}` is no positive number, so it is left out"));
        }
        if text_of("run").trim().is_empty() {
            draft.note(
                path,
                Some(line),
                format!("the test `{}` is left out, since it has nothing to run", text_of("name")),
            );
            continue;
        }
        let [name, setup, run, input, output, comparison] =
            ["name", "setup", "run", "input", "output", "comparison"].map(text_of);
        let (minutes, points) = (number_of("timeout").unwrap_or(1.0), number_of("points").unwrap_or(0.0));
        steps.push(Step {
            line,
            name,
            setup,
            run,
            input,
            output,
            comparison,
            minutes,
            points,
            stops_the_job: false,
        });
    }
    Ok(steps)
}

fn from_workflow(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<Step>> {
    let (workflow, mut steps) = (tree::read_yaml(source, path)?, Vec::new());
    let is_grader =
        |step: &Node| step["uses"].text.starts_with(GRADERS) && step["uses"].text.contains("-grader");
    for job in workflow["jobs"].children.iter().filter(|job| job["steps"].children.iter().any(is_grader)) {
        for key in ["container", "services", "strategy", "defaults", "env"]
            .map(|key| &job[key])
            .into_iter()
            .filter(|key| !key.is_empty())
        {
            draft.note(path, Some(key.line), format!("the job's `{}` is not carried over", key.name));
        }
        let runners = job["steps"]
            .children
            .iter()
            .map(|step| &step["with"]["runners"])
            .find(|runners| !runners.is_empty());
        let last_test = job["steps"].children.iter().rposition(is_grader).unwrap_or(0);
        for step in &job["steps"].children[..=last_test] {
            let action = step["uses"].text.split('@').next().unwrap_or_default();
            let mut own = match action.strip_prefix(GRADERS) {
                Some("io-grader" | "command-grader") => test_of(step),
                None if action.is_empty() => {
                    let stops_the_job = step["continue-on-error"].text != "true" && step["if"].is_empty();
                    Step {
                        line: step.line,
                        setup: step["run"].text.trim().into(),
                        stops_the_job,
                        ..Step::default()
                    }
                }
                _ if action == "actions/checkout" && step["with"]["repository"].is_empty() => continue,
                Some("python-grader") => {
                    draft.note(path, Some(step.line), "the Python grader and its points are left out; a [[suite]] with framework = \"pytest\" and a `reference` does its job");
                    continue;
                }
                _ => {
                    draft.note(path, Some(step.line), format!("the action {action} is not carried over; install what it sets up on the machine that grades"));
                    continue;
                }
            };
            if [&own.setup, &own.run, &own.input, &own.output].iter().any(|text| text.contains("${{")) {
                draft.note(
                    path,
                    Some(step.line),
                    format!(
                        "the step `{}` is left out, since only GitHub can fill in its ${{{{ }}}}",
                        text::brief(&step["name"].text, 60)
                    ),
                );
                continue;
            }
            for key in
                ["if", "working-directory"].map(|key| &step[key]).into_iter().filter(|key| !key.is_empty())
            {
                draft.note(path, Some(key.line), format!("the step's `{}` is not carried over", key.name));
            }
            let is_reported = |runners: &Node| {
                runners.text.split(',').any(|id| id.trim().eq_ignore_ascii_case(&step["id"].text))
            };
            if is_grader(step) && runners.is_some_and(|runners| !is_reported(runners)) {
                draft.note(
                    path,
                    Some(step.line),
                    "the reporter's `runners` does not list this test, so it earns nothing, as there",
                );
                own.points = 0.0;
            }
            steps.push(own);
        }
    }
    Ok(steps)
}

/// Actions trim each of their inputs.
fn test_of(step: &Node) -> Step {
    let (with, text_of) = (&step["with"], |key: &str| step["with"][key].text.trim().to_owned());
    let [name, setup, run, input, output, comparison] =
        ["test-name", "setup-command", "command", "input", "expected-output", "comparison-method"]
            .map(text_of);
    let minutes = with["timeout"].number().filter(|minutes| *minutes > 0.0).unwrap_or(10.0);
    Step {
        line: step.line,
        name,
        setup,
        run,
        input,
        output,
        comparison,
        minutes,
        points: with["max-score"].number().unwrap_or(0.0).trunc(),
        stops_the_job: false,
    }
}
