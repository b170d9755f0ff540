use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::output::{self, Progress};
use super::shared::{Shared, cases_of, names_of};
use crate::authoring::audit;
use crate::class::{self, Batch, Gradebook, Intake, Job, Policy, PolicyFiles, Shard, Status};
use crate::course::Exercise;
use crate::grade::{self, Grader};
use crate::handin::Scope;
use crate::program::Machine;
use crate::report::class::{GRADES, INDEX, WORKSHEET};
use crate::runner::SandboxMode;
use crate::{files, report, similarity, text};

/// How many hand-ins are asked which exercise they attempt.
const VOTERS: usize = 9;
const PAIRS_SHOWN: usize = 100;

/// Grade a whole class, from the download to the gradebook
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gabarito class moodle.zip --out results --exercise lab1 --worksheet grades.csv"
)]
pub struct Arguments {
    /// A folder with a file, folder, archive or git clone for each student, or a Moodle or Canvas download
    path: PathBuf,
    /// Where the results go; a rerun there does only what is new
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Grade the Kth of N parts of the class, for `gabarito merge`
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Run everything again, whatever an earlier run found
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    policy: PolicyFiles,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        shared.wants_json()?;
        let policy_files = self.policy.or_remembered(&self.out)?;
        let policy = Policy::load(&policy_files, &self.out)?;
        let machine = shared.machine(SandboxMode::Require)?;
        let course = shared.course(&machine)?;
        let selection = shared.selection(false)?;
        let exercises = shared.exercises(&course, &selection)?;
        let intake = Intake::read(&machine, &self.path, &[&self.out, &course.root])?;
        intake.warnings.iter().for_each(|warning| output::warn(warning));
        let exercise = by_vote(&machine, &exercises, &intake)?;
        audit::require_secrets_kept(exercise)?.iter().for_each(|warning| output::warn(warning));
        let (mut grader, cases) = (Grader::new(&machine, exercise)?, cases_of(exercise, &selection)?);
        grader.planner.course_texts.extend(class::course_texts(&intake.entries, Scope::of(exercise)));
        let is_the_class_folder =
            self.out.canonicalize().is_ok_and(|out| self.path.canonicalize().is_ok_and(|path| path == out));
        ensure!(!is_the_class_folder, "--out must not be the folder of submissions itself");
        std::fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot create {}", self.out.display()))?;
        machine.runner.close(&self.out)?;
        machine.runner.close(&self.path)?;
        policy_files.remember(&self.out)?;
        let (shard, cache) = (self.shard.unwrap_or(Shard::WHOLE), self.out.join(".cache"));
        if self.no_cache && cache.exists() {
            std::fs::remove_dir_all(&cache).with_context(|| format!("cannot remove {}", cache.display()))?;
        }
        let batch = Progress::bar().during(|listener| {
            Batch::grade(
                &Job {
                    grader: &grader,
                    course: &course.label,
                    cases: &cases,
                    shard,
                    cache: &cache,
                    listener,
                },
                &intake.entries,
            )
        })?;
        if !batch.is_proven {
            output::warn(
                "the exercise has no reference and no right/ program, so nothing has shown that it can be passed on this machine",
            );
        }
        if self.shard.is_none() {
            return publish(shared, &batch, &policy, &self.out);
        }
        let path = self.out.join(shard.file_name());
        files::write_with(&path, |file| Ok(serde_json::to_writer(file, &batch)?))?;
        output::print(&format!(
            "Graded {} of {} hand-ins: {}\n",
            batch.handins.len(),
            intake.entries.len(),
            path.display()
        ))?;
        refuse_errors(&batch).map(|()| true)
    }
}

fn by_vote<'a>(machine: &Machine, exercises: &'a [Exercise], intake: &Intake) -> Result<&'a Exercise> {
    if let [only] = exercises {
        return Ok(only);
    }
    let voters = intake
        .entries
        .iter()
        .step_by(intake.entries.len().div_ceil(VOTERS))
        .filter_map(|entry| entry.read(Scope::any_exercise()).ok());
    let votes: Vec<_> = voters
        .filter_map(|handin| grade::detect(machine, exercises, &handin).ok()?)
        .map(|(exercise, _)| &exercise.name)
        .collect();
    let has_majority =
        |exercise: &&Exercise| 2 * votes.iter().filter(|vote| ***vote == exercise.name).count() > votes.len();
    exercises.iter().find(has_majority).with_context(|| {
        format!(
            "cannot tell which exercise this class attempts; pass --exercise with one of: {}",
            names_of(exercises)
        )
    })
}

/// Applies the policy, looks for copies, and writes every file. `merge` ends here too.
pub fn publish(shared: &Shared, batch: &Batch, policy: &Policy, out: &Path) -> Result<bool> {
    let gradebook = Gradebook::new(batch, policy)?;
    let options = similarity::Options {
        top: PAIRS_SHOWN,
        min_score: similarity::DEFAULT_MIN_SCORE,
        jobs: shared.jobs(),
    };
    let pairs = class::alike(&batch.handins, &gradebook.teams, &batch.starter, &options);
    report::class::write_all(&gradebook, &pairs, out, shared.jobs())?;
    let awaiting = gradebook.rows.iter().filter(|row| !row.awaiting.is_empty()).count();
    if awaiting > 0 && !policy.marks_path.exists() {
        files::write(&policy.marks_path, report::class::marks_template(&gradebook)?)?;
    }
    for row in &gradebook.rows {
        row.notes
            .iter()
            .filter(|_| row.status != Status::Error)
            .for_each(|note| output::warn(&format!("{}: {note}", row.student)));
    }
    if shared.wants_json()? {
        output::print(&report::json(&report::class::results(&gradebook, &pairs))?)?;
        return conclude(&gradebook);
    }
    let statuses = [Status::Graded, Status::BuildFailed, Status::Unusable, Status::Missing, Status::Error];
    let counts = statuses
        .map(|status| (gradebook.rows.iter().filter(|row| row.status == status).count(), status.name()));
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, name)| format!("{count} {name}"))
        .collect();
    let mut lines = vec![format!(
        "{} (course: {}), {} students: {}",
        batch.exercise,
        batch.course,
        gradebook.rows.len(),
        counts.join(", ")
    )];
    lines.extend(
        (!pairs.is_empty()).then(|| format!("Pairs with alike code, for you to look at: {}", pairs.len())),
    );
    lines.extend((awaiting > 0).then(|| {
        format!(
            "Students with items to review: {awaiting}; score them in {}, then run again",
            policy.marks_path.display()
        )
    }));
    lines.push(format!("Gradebook: {}", out.join(GRADES).display()));
    lines.extend(
        gradebook.worksheet.as_ref().map(|_| format!("Moodle worksheet: {}", out.join(WORKSHEET).display())),
    );
    lines.push(format!("Page: {}", out.join(INDEX).display()));
    output::print(&lines.iter().map(|line| text::visible(line) + "\n").collect::<String>())?;
    conclude(&gradebook)
}

/// What may be the course's fault comes last, where it is seen.
fn conclude(gradebook: &Gradebook) -> Result<bool> {
    gradebook.doubts.iter().for_each(|doubt| output::warn(doubt));
    refuse_errors(gradebook.batch).map(|()| true)
}

/// The others' results stand, but the run is not whole.
fn refuse_errors(batch: &Batch) -> Result<()> {
    let errors: Vec<_> = batch
        .handins
        .iter()
        .filter_map(|handin| Some(format!("{}: {}", handin.name, handin.error.as_ref()?)))
        .collect();
    ensure!(
        errors.is_empty(),
        "hand-ins left without a mark: {}; mend the cause, then run again\n{}",
        errors.len(),
        errors[..errors.len().min(5)].join("\n")
    );
    Ok(())
}
