use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;

use super::output::{self, Progress};
use super::shared::{Shared, cases_of, names_of, time_or_seconds};
use super::vote;
use author::{Holes, Strengthen};
use base::text;
use engine::course::Exercise;
use engine::grade::{Grader, SCHEMA};
use engine::handin::Scope;
use engine::program::Machine;
use engine::report;
use engine::report::text::{BOLD, paint};
use gradebook::Intake;
use sandbox::SandboxMode;

/// Find wrong programs that the cases let through, and propose small cases that catch them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito strengthen --exercise lab1 --class moodle.zip --save")]
pub struct Arguments {
    /// Hand-ins to use as witnesses: anything that `class` takes
    #[arg(long, value_name = "PATH")]
    class: Option<PathBuf>,
    /// Add the proposals to the course as cases, with pending goldens
    #[arg(long)]
    save: bool,
    /// The most time to take, once the reference and the right programs are built
    #[arg(long, default_value = "2min", value_parser = time_or_seconds)]
    time: Duration,
    /// The same seed makes the same mutants and inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Serialize)]
struct Json<'a> {
    schema: u32,
    course: &'a str,
    exercise: &'a str,
    seed: u64,
    #[serde(flatten)]
    holes: &'a Holes,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (as_json, started) = (shared.wants_json()?, Instant::now());
        let machine =
            shared.machine(if self.class.is_some() { SandboxMode::Require } else { SandboxMode::Auto })?;
        let course = shared.course(&machine)?;
        if self.save {
            course.require_writable()?;
        }
        let selection = shared.selection(false)?;
        let exercises = shared.exercises(&course, &selection)?;
        let mut intake = self
            .class
            .as_ref()
            .map(|path| Intake::read(&machine, &course.languages, path, &[&course.root]))
            .transpose()?;
        if let Some(intake) = &intake {
            machine.runner.close(&intake.place)?;
        }
        let exercise = chosen(&machine, &exercises, intake.as_ref())?;
        if let Some(intake) = &mut intake {
            intake.fit_to(Some(exercise))?;
        }
        let (grader, scope) = (Grader::new(&machine, exercise)?, Scope::of(exercise));
        let entries = intake.as_ref().map(|intake| &intake.entries);
        let class: Option<Vec<_>> = entries.map(|entries| {
            entries.iter().map(|entry| (entry.name.clone(), entry.read(scope).ok())).collect()
        });
        let progress = Progress::stages();
        let holes = Strengthen {
            grader: &grader,
            cases: &cases_of(exercise, &selection)?,
            class: class.as_deref(),
            time: self.time.saturating_sub(started.elapsed()),
            seed: self.seed,
            saves: self.save,
            begin: &|stage| progress.begin(stage),
            listener: &|event| progress.on(event),
        }
        .run()?;
        drop(progress);
        output::warn_all(&holes.warnings);
        let (name, seed) = (&exercise.name, self.seed);
        output::print(&if as_json {
            let (course, holes) = (&course.label, &holes);
            report::json(&Json { schema: SCHEMA, course, exercise: name, seed, holes })?
        } else {
            let heading =
                format!("Strengthening {name} (course: {}, seed {seed})", text::visible(&course.label));
            format!("{}\n{}", paint(BOLD, heading), holes.text(&course, exercise, self.save))
        })?;
        Ok(true)
    }
}

fn chosen<'a>(machine: &Machine, exercises: &'a [Exercise], intake: Option<&Intake>) -> Result<&'a Exercise> {
    let voted = match (exercises, intake) {
        ([only], _) => Some(only),
        (_, Some(intake)) => {
            vote::by_vote(machine, exercises, intake, machine.runner.temporary_folder()?.path())?
        }
        _ => None,
    };
    let names = names_of(exercises);
    voted.with_context(|| format!("strengthen takes one exercise; pass --exercise with one of: {names}"))
}
