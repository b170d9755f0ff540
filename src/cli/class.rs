use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::assignment::{Destination, Effort, Grading};
use super::embedded::BUNDLED_COURSE;
use super::shared::{Shared, names_of};
use super::{summary, vote};
use base::messages::Lang;
use engine::course::Course;
use gradebook::results::{self, AssignmentFolder, CACHE, Remembered};
use gradebook::{Batch, Intake, Policy, PolicyFiles, Schedule};
use sandbox::SandboxMode;
use web::pages::Pages;

/// Grade a whole class, from the download to the gradebook
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gabarito class moodle.zip --out results --exercise lab1 --worksheet grades.csv"
)]
pub struct Arguments {
    /// A folder with a file, folder, archive or git clone for each student; a Moodle or Canvas download; or a
    /// quoted path in which * is the student, as in 'repos/*/lab1'
    path: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    policy: PolicyFiles,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        shared.wants_json()?;
        let out = &self.destination.out;
        let remembered = Remembered::load(out)?;
        let lang = shared.lang.or(remembered.lang).unwrap_or(shared.lang());
        let policy_files = self.policy.or_remembered(out)?;
        let machine = shared.machine(SandboxMode::Require)?;
        let folder = match &shared.cases {
            Some(given) => Some(given.clone()),
            None => remembered.course(out)?,
        };
        let mut course = Course::find(folder.as_deref(), BUNDLED_COURSE, &machine.runner)?;
        self.effort.keep_parses(&mut course, out)?;
        let exercises = shared.exercises(&course, &shared.selection(false)?)?;
        let mut intake = Intake::read(&machine, &course.languages, &self.path, &[out, &course.root])?;
        let grading = Grading { shared, machine: &machine, course: &course, effort: &self.effort, lang };
        grading.prepare(Some(&intake), out)?;
        let as_before =
            exercises.iter().find(|exercise| Some(&exercise.name) == remembered.exercise.as_ref());
        let mend = || format!("pass --exercise with one of: {}", names_of(&exercises));
        let exercise = vote::by_vote(&machine, &exercises, &intake, &out.join(CACHE))?
            .or(as_before)
            .with_context(|| format!("cannot tell which exercise this class attempts; {}", mend()))?;
        remembered.require_same(out, Some(&exercise.name))?;
        ensure!(
            shared.case.is_empty() || self.destination.dry_run || !results::has_whole_marks(out),
            "{} has marks on all the cases, which those on --case would replace; add --dry-run, or give another --out",
            out.display()
        );
        let policy = Policy::load(&policy_files, &exercise.name, out)?;
        if !self.destination.dry_run {
            policy_files.remember(out)?;
        }
        let batch = grading.grade(exercise, Some(&mut intake), &Schedule::of(&policy, None), out, None)?;
        let Some(shard) = self.effort.shard else {
            return publish(shared, batch, policy, &self.destination, lang);
        };
        let errors = summary::write_shard(&batch, intake.entries.len(), &out.join(shard.file_name()))?;
        summary::refuse_errors(errors.len(), &errors)
    }
}

/// As a term of one. `merge` ends here too.
pub fn publish(
    shared: &Shared,
    batch: Batch,
    policy: Policy,
    destination: &Destination,
    lang: Lang,
) -> Result<bool> {
    let pages = Pages::new(lang)?;
    let mut publisher = destination.publisher(shared, &pages, None, Timestamp::now())?;
    publisher.add(AssignmentFolder::of_class(&destination.out, &batch.about.exercise), batch, policy)?;
    summary::publish(shared, publisher, destination, lang)
}
