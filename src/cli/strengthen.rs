use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::output::{self, Progress};
use super::shared::{Shared, cases_of, names_of, time_or_seconds};
use super::vote;
use author::strengthen::{Findings, Request, strengthen};
use base::text;
use engine::course::{Course, Exercise, cases_flag};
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
    /// The most time to take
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
    findings: &'a Findings,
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
        let exercises = shared.exercises(&course, &shared.selection(false)?)?;
        let mut intake =
            self.class.as_ref().map(|path| Intake::read(&machine, path, &[&course.root])).transpose()?;
        if let Some(intake) = &intake {
            machine.runner.close(&intake.place)?;
        }
        let exercise = chosen(&machine, &exercises, intake.as_ref())?;
        if let Some(intake) = &mut intake {
            intake.fit_to(Some(exercise))?;
        }
        let findings = self.examine(shared, Grader::new(&machine, exercise)?, intake.as_ref(), started)?;
        output::warn_all(&findings.warnings);
        output::print(&match as_json {
            true => report::json(&Json {
                schema: SCHEMA,
                course: &course.label,
                exercise: &exercise.name,
                seed: self.seed,
                findings: &findings,
            })?,
            false => {
                let heading = format!(
                    "Strengthening {} (course: {}, seed {})",
                    exercise.name,
                    text::visible(&course.label),
                    self.seed
                );
                format!(
                    "{}\n{}\n{}",
                    paint(BOLD, heading),
                    author::strengthen::report::render(&findings),
                    self.closing(&findings, &course, exercise)
                )
            }
        })?;
        Ok(true)
    }

    /// The exercise's programs share the time.
    fn examine(
        &self,
        shared: &Shared,
        mut grader: Grader,
        intake: Option<&Intake>,
        started: Instant,
    ) -> Result<Findings> {
        let (exercise, scope) = (grader.exercise, Scope::of(grader.exercise));
        let entries = intake.map(|intake| &intake.entries);
        if let Some(entries) = entries {
            grader.planner.course_texts.extend(gradebook::course_texts(entries, scope));
        }
        let class: Option<Vec<_>> = entries.map(|entries| {
            entries.iter().map(|entry| (entry.name.clone(), entry.read(scope).ok())).collect()
        });
        let cases = cases_of(exercise, &shared.selection(false)?)?;
        let is_examined = |index: &usize| {
            cases.iter().any(|case| case.program == *index)
                && (exercise.programs[*index].reference.is_some() || !exercise.has_reference())
        };
        let programs: Vec<_> = (0..exercise.programs.len()).filter(is_examined).collect();
        let (mut all, progress) = (Findings { complete: true, ..Findings::default() }, Progress::stages());
        for (done, &program) in programs.iter().enumerate() {
            all.join(strengthen(&Request {
                grader: &grader,
                program,
                cases: &cases,
                class: class.as_deref(),
                time: self.time.saturating_sub(started.elapsed()) / (programs.len() - done) as u32,
                seed: self.seed,
                saves: self.save,
                begin: &|stage| progress.begin(stage),
                listener: &|event| progress.on(event),
            })?);
        }
        Ok(all)
    }

    fn closing(&self, findings: &Findings, course: &Course, exercise: &Exercise) -> String {
        let mut lines = vec![format!(
            "New inputs tried: {}. Cases proposed: {}.",
            findings.tried,
            findings.proposals.len()
        )];
        if !findings.complete {
            lines.push("The time ran out for some of the work; a longer --time may find more.".into());
        }
        if findings.proposals.iter().any(|proposal| proposal.saved.is_some()) {
            let accept = format!(
                "{} bless --accept --exercise {}{}",
                text::own_command(),
                text::shell_word(&exercise.name),
                cases_flag(&course.root)
            );
            lines.push("Their goldens are pending, and nothing is graded until you decide. Delete the folder of each that you do not want,".into());
            lines.push(format!("then accept the rest with `{accept}`, or `make review`."));
        } else if !findings.proposals.is_empty() && !self.save {
            lines.push(
                "Nothing was changed. --save adds them as cases with pending goldens, for you to review."
                    .into(),
            );
        }
        lines.join("\n") + "\n"
    }
}

fn chosen<'a>(machine: &Machine, exercises: &'a [Exercise], intake: Option<&Intake>) -> Result<&'a Exercise> {
    let which =
        || format!("strengthen takes one exercise; pass --exercise with one of: {}", names_of(exercises));
    match (exercises, intake) {
        ([only], _) => Ok(only),
        (_, Some(intake)) => {
            vote::by_vote(machine, exercises, intake, machine.runner.temporary_folder()?.path())?
                .with_context(which)
        }
        _ => bail!(which()),
    }
}
