use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::output::{self, Progress};
use super::shared::{Shared, read_submission};
use crate::course::{cases_flag, parse_duration};
use crate::grade::Grader;
use crate::hunt::{Found, Hunter};
use crate::judge::{Evidence, Panel};
use crate::report::text::{BAD, BOLD, GOOD, paint, paint_lines, sentence};
use crate::runner::SandboxMode;
use crate::submission::{Plan, Recipe};
use crate::{report, text};

/// Search for a small input on which a submission is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito hunt minecraft.c --time 30s --save")]
pub struct Arguments {
    submission: PathBuf,
    /// The same seed tries the same inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long to search
    #[arg(long, default_value = "20s", value_parser = |written: &str| parse_duration(written).or_else(|error| parse_duration(&format!("{written}s")).or(Err(error))))]
    time: Duration,
    /// Add the input to the course as a case, with a pending golden
    #[arg(long)]
    save: bool,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        let machine = shared.machine(SandboxMode::Auto)?;
        let course = shared.course(&machine)?;
        if self.save {
            course.require_writable()?;
        }
        let exercises = course.exercises(shared.exercise.as_deref())?;
        let handin = read_submission(&machine, &self.submission)?;
        let (exercise, note) = shared.attempted(&machine, &exercises, &handin)?;
        let grader = Grader::new(&machine, exercise)?;
        let plan = Plan::choose(&handin, &exercise.settings)?;
        let built =
            grader.enter(&handin, &plan, &Recipe::new(&machine, &handin, &plan, &exercise.settings)?)?;
        let contestant = built.map_err(|failure| anyhow!("{}\n{}", failure.message, failure.output))?;
        let (found, tried) = Progress::counter(&t!("hunt.inputs")).during(|listener| -> Result<_> {
            let hunter = Hunter::new(&grader, &contestant, listener)?;
            Ok((hunter.hunt(self.seed, self.time)?, hunter.tried()))
        })?;
        let saved = found.as_ref().filter(|_| self.save).map(|found| found.save(exercise)).transpose()?;
        if as_json {
            let shown =
                |part: fn(&Found) -> &[u8]| found.as_ref().map(|found| String::from_utf8_lossy(part(found)));
            let result = found.as_ref().map(|found| &found.result);
            output::print(&report::json(&json!({
                "schema": 1, "course": course.label, "exercise": exercise.name, "seed": self.seed, "tried": tried,
                "found": found.is_some(), "saved": saved,
                "input": shown(|found| &found.input), "expected": shown(|found| &found.expected), "actual": shown(|found| &found.actual),
                "verdict": result.map(|result| result.verdict), "cause": result.map(|result| &result.cause),
                "message": result.map(|result| &result.message), "function": result.map(|result| &result.function),
            }))?)?;
            return Ok(found.is_none());
        }
        let submission = text::visible(self.submission.to_string_lossy().as_bytes());
        let heading = t!(
            "hunt.heading",
            submission = submission,
            exercise = exercise.name,
            course = course.label,
            seed = self.seed
        );
        let mut page =
            format!("{}\n{}", paint(BOLD, heading), note.map(|note| note + "\n").unwrap_or_default());
        page += &found.as_ref().map(describe).unwrap_or_default();
        if let Some(name) = saved {
            let accept =
                format!("{} bless --accept --case {name}{}", text::own_command(), cases_flag(&course.root));
            page += &format!("\n{}\n", t!("hunt.saved", name = name, command = accept));
        }
        let last_line = match found {
            Some(_) => paint(BAD.bold(), t!("hunt.found", tried = tried)),
            None => paint(GOOD.bold(), t!("hunt.nothing", tried = tried)),
        };
        output::print(&format!("{page}\n{last_line}\n"))?;
        Ok(found.is_none())
    }
}

fn describe(found: &Found) -> String {
    const MOST_LINES: usize = 40;
    let result = &found.result;
    let mut evidence = Evidence {
        input: text::excerpt(&found.input, 5 * MOST_LINES),
        ..*result.evidence.clone().unwrap_or_default()
    };
    // A driver's record of calls is no output that a student would know: the call's own panels say more.
    if found.expected == found.answer {
        let outputs = [(t!("hunt.expected"), &found.expected), (t!("hunt.actual"), &found.actual)];
        evidence.panels.retain(|panel| ![t!("panel.one-answer"), t!("panel.output")].contains(&panel.title));
        evidence.panels.splice(
            0..0,
            outputs.map(|(title, bytes)| Panel { title, text: text::excerpt(bytes, MOST_LINES) }),
        );
    }
    let function = result.function.as_ref().map(|function| format!("{function}: ")).unwrap_or_default();
    let title = paint(BAD.bold(), format!("{function}{}", result.verdict.label()));
    format!("\n{title}\n{}{}", sentence(&result.message), paint_lines(&report::explain(&evidence)))
}
