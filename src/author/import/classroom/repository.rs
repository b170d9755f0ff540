//! Each test as a shell line that runs in a copy of the student's repository.

use std::path::Path;

use anyhow::{Result, ensure};

use super::lines::Earlier;
use super::reading::{self, Step, repository_of};
use super::template;
use crate::draft::{Draft, NewCase};
use crate::import::patterns::{self, Dialect};
use crate::import::source::{Source, folder_name};
use base::{files, paths, shell};
use engine::course::Holds;

const LONGEST_MINUTES: f64 = 24.0 * 60.0;

pub fn import(source: &Source, path: &Path) -> Result<Draft> {
    let repository = repository_of(path);
    let folder = repository.as_deref().unwrap_or(files::folder_of(path));
    let mut draft = source.draft(&folder_name(folder))?;
    let steps = reading::read(source, path, &mut draft)?;
    let has_points = steps.iter().any(|step| step.points > 0.0);
    let (mut earlier, mut points) = (Earlier::default(), 0.0);
    for step in &steps {
        let line = earlier.shell_line_of(step, path, &mut draft);
        if !step.run.is_empty()
            && let Some(mut case) = case_of(step, path, &mut draft)
        {
            case.keys.set("shell", line);
            if has_points {
                case.keys.set("weight", step.points);
            }
            points += step.points;
            draft.add_case(&(draft.cases.len() + 1).to_string(), case);
        }
    }
    let notes: String = draft.notes.iter().map(|note| format!("\n{note}")).collect();
    ensure!(!draft.cases.is_empty(), "{} holds no test that can be carried over{notes}", path.display());
    let words = paths_named(&steps);
    draft.keys.set_unless_empty("sources", template::sources(&words));
    if let Some(repository) = &repository {
        template::add_files(source, repository, &words, &mut draft)?;
    }
    set_common_keys(&mut draft, points);
    draft.keys.set("like", "classroom");
    if !has_points {
        draft.text += "\n# The tests have no points, so Classroom only said whether all of them passed.";
        draft.score_all_or_nothing();
    }
    Ok(draft)
}

pub fn paths_named(steps: &[Step]) -> Vec<String> {
    let commands =
        steps.iter().flat_map(|step| [&step.setup, &step.run]).flat_map(|line| shell::commands(line));
    commands.flatten().filter_map(|word| paths::contained(&word)).collect()
}

/// For tests that ran in the student's repository, on a machine of GitHub's.
pub fn set_common_keys(draft: &mut Draft, points: f64) {
    draft.keys.set("points", if points > 0.0 { points } else { 10.0 });
    draft.keys.set("as_is", true);
    draft.keys.set("memory_limit", "2048MiB");
    draft.keys.set("disk_limit", "512MiB");
    draft.keys.set("allow", vec!["empty-golden", "duplicate-case"]);
}

fn case_of(step: &Step, path: &Path, draft: &mut Draft) -> Option<NewCase> {
    let expected = step.output.replace("\r\n", "\n").trim().to_owned();
    let (compare, golden) = match step.comparison.as_str() {
        _ if step.output.is_empty() && (step.input.is_empty() || step.comparison != "exact") => {
            ("contains", String::new())
        }
        "exact" => ("bytes", expected),
        "regex" => match patterns::rewrite(&step.output, Dialect::JavaScript, false) {
            Ok(pattern) => ("regex", pattern),
            Err(cause) => {
                let what = format!("the test `{}` and its points are left out, for its pattern", step.name);
                draft.doubt(path, step.line, Holds::All, format!("{what}: {cause}"));
                return None;
            }
        },
        _ => ("contains", expected),
    };
    let mut case = NewCase::new(step.input.clone(), if golden.is_empty() { golden } else { golden + "\n" });
    case.keys.set("description", step.name.as_str());
    case.keys.set("compare", compare);
    if step.input.contains('\r') {
        case.keys.set("raw_input", true);
    }
    for key in ["time_limit", "wall_limit"] {
        case.keys.set(key, format!("{}min", step.minutes.min(LONGEST_MINUTES)));
    }
    Some(case)
}
