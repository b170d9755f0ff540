use anyhow::Result;
use serde_json::json;

use super::output::{self, Progress};
use super::shared::Shared;
use author::audit;
use base::text;
use engine::grade::SCHEMA;
use engine::report;
use engine::report::text::{BAD, GOOD, paint};

/// Audit the course: goldens, reference, inputs, and the right and known-wrong example programs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito check --exercise lab1")]
pub struct Arguments {}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        let (machine, course) = shared.open()?;
        let selection = shared.selection(false)?;
        // A broken exercise is a finding here, so none is loaded unless the flags need it.
        let names = match &shared.exercise {
            None if shared.case.is_empty() => course.exercise_names.clone(),
            Some(name) if shared.case.is_empty() && course.exercise_names.contains(name) => {
                vec![name.clone()]
            }
            _ => shared.exercises(&course, &selection)?.iter().map(|own| own.name.clone()).collect(),
        };
        let orphans = audit::orphans(&course);
        let mut audits = Vec::new();
        if !as_json {
            let (label, problems) = (text::visible(&course.label), audit::list_problems(&orphans));
            output::print(&format!("Checking the course {label}\n{problems}\n"))?;
        }
        for name in &names {
            let audit = Progress::bar()
                .during(|listener| audit::audit(&machine, &course, name, &selection, listener))?;
            if !as_json {
                output::print(&audit::describe(&audit))?;
            }
            audits.push(audit);
        }
        let count = orphans.len() + audits.iter().map(|audit| audit.problems.len()).sum::<usize>();
        output::print(&match count {
            _ if as_json => report::json(
                &json!({"schema": SCHEMA, "course": course.label, "sound": count == 0, "problems": orphans, "exercises": audits}),
            )?,
            0 => format!("{}\n", paint(GOOD.bold(), "SOUND: no problem found (exit 0)")),
            _ => format!("{}\n", paint(BAD.bold(), format!("NOT SOUND: problems found: {count} (exit 1)"))),
        })?;
        Ok(count == 0)
    }
}
