use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde_json::json;

use super::attempt::Attempt;
use super::output::{self, Progress};
use super::shared::{Shared, time_or_seconds};
use author::hunt::{Failure, Found, Hunt, NewCase, Shape};
use base::finding::Panel;
use base::text;
use engine::course::cases_flag;
use engine::grade::{Grader, Listener, SCHEMA};
use engine::handin::Handin;
use engine::program::Author;
use engine::report;
use engine::report::text::{BAD, BOLD, GOOD, paint, paint_lines, sentence};
use sandbox::SandboxMode;

/// Search for a small input on which a submission is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito hunt prog.c --time 30s --save")]
pub struct Arguments {
    submission: PathBuf,
    /// The same seed tries the same inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long to search
    #[arg(long, default_value = "20s", value_parser = time_or_seconds)]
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
        let Attempt { exercise, handin, note } = Attempt::read(&machine, &exercises, &self.submission)?;
        let (grader, handin) = (Grader::new(&machine, exercise)?, handin?);
        let (found, tried) = Progress::counter(&t!("hunt.inputs"))
            .during(|listener| self.search(&grader, &handin, listener))?;
        let saved = match &found {
            Some((Found { input, answer, .. }, shape)) if self.save => {
                Some(NewCase { input, answer, origin: "hunt", description: None }.save(exercise, shape)?)
            }
            _ => None,
        };
        let found = found.map(|(found, _)| found);
        if as_json {
            let shown =
                |part: fn(&Found) -> &[u8]| found.as_ref().map(|found| String::from_utf8_lossy(part(found)));
            let result = found.as_ref().map(|found| &found.failure.result);
            output::print(&report::json(&json!({
                "schema": SCHEMA, "course": course.label, "exercise": exercise.name, "seed": self.seed, "tried": tried,
                "found": found.is_some(), "saved": saved, "beyond_cases": found.as_ref().map(|found| found.goes_beyond_cases),
                "input": shown(|found| &found.input), "expected": shown(|found| &found.failure.expected), "actual": shown(|found| &found.failure.outcome.stdout),
                "verdict": result.map(|result| result.verdict()), "cause": result.map(|result| result.cause()),
                "message": result.map(|result| result.message().to_string()), "function": result.map(|result| &result.function),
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
            format!("{}\n{}", paint(BOLD, heading), note.map(|note| format!("{note}\n")).unwrap_or_default());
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

    /// The time is shared among the programs that are handed in and have a generator, and among their shapes.
    fn search<'a>(
        &self,
        grader: &Grader<'a>,
        handin: &Handin,
        listener: Listener,
    ) -> Result<(Option<(Found, Shape<'a>)>, usize)> {
        let (exercise, mut tried) = (grader.exercise, 0);
        let plans = grader.planner.plans(handin, Author::Student)?;
        let mut hunted: Vec<_> =
            plans.iter().enumerate().filter_map(|(index, plan)| Some((index, plan.as_ref().ok()?))).collect();
        if hunted.is_empty()
            && let Err(unusable) = &plans[0]
        {
            bail!("{}", unusable.0);
        }
        if hunted.iter().any(|(index, _)| exercise.programs[*index].generator.is_some()) {
            hunted.retain(|(index, _)| exercise.programs[*index].generator.is_some());
        }
        for &(index, plan) in &hunted {
            let shapes = Shape::all(exercise, index)?;
            let built = grader.build(plan, index)?.map_err(|failure| anyhow!("{failure}"))?;
            let hunt = Hunt::new(grader, &built, index, listener)?;
            let time = self.time / (hunted.len() * shapes.len()) as u32;
            for shape in shapes {
                if let Some(found) = hunt.search(&shape, self.seed, time)? {
                    return Ok((Some((found, shape)), tried + hunt.tried()));
                }
            }
            tried += hunt.tried();
        }
        Ok((None, tried))
    }
}

fn describe(found: &Found) -> String {
    const MOST_LINES: usize = 40;
    let Failure { result, expected, outcome } = &found.failure;
    let Some(mut finding) = result.finding.clone() else { return String::new() };
    let evidence = finding.evidence();
    evidence.input = text::excerpt(&found.input, 5 * MOST_LINES);
    // A driver's record of calls is no output that a student would know: the call's own panels say more.
    if found.answer.first().is_some_and(|stdout| stdout.bytes == *expected) {
        let outputs = [(say!("hunt.expected"), expected), (say!("hunt.actual"), &outcome.stdout)];
        evidence.panels.retain(|panel| {
            ![say!("panel.one-answer"), say!("panel.expected"), say!("panel.output")].contains(&panel.title)
        });
        evidence.panels.splice(
            0..0,
            outputs.map(|(title, bytes)| Panel { title, text: text::excerpt(bytes, MOST_LINES) }),
        );
    }
    let function = result.function.as_ref().map(|function| format!("{function}: ")).unwrap_or_default();
    let title = paint(BAD.bold(), format!("{function}{}", result.verdict().label()));
    let caution = match (found.goes_beyond_cases, found.is_unvouched) {
        (true, _) => format!("\n{}\n", t!("hunt.beyond-cases")),
        (_, true) => format!("\n{}\n", t!("hunt.varied")),
        _ => String::new(),
    };
    format!(
        "\n{title}\n{}{}{caution}",
        sentence(&finding.message),
        paint_lines(&report::explain(&finding, base::messages::Lang::current()))
    )
}
