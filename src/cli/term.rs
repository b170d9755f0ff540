use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::assignment::{Destination, Effort, Grading};
use super::embedded::BUNDLED_COURSE;
use super::{Shared, output, summary};
use base::files;
use engine::course::{Course, DEFAULT_FOLDER};
use gradebook::merging::TermShard;
use gradebook::results::{AssignmentFolder, Remembered};
use gradebook::term::{Assignment, Gathered, Gathering, Term};
use gradebook::{Batch, Policy, Schedule};
use sandbox::SandboxMode;

/// Grade every assignment of a term into one gradebook
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito term term.toml --out results")]
pub struct Arguments {
    /// The term's file: its roster, its rules, and an [[assignment]] for each exercise
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    effort: Effort,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        shared.wants_json()?;
        let (out, now) = (&self.destination.out, Timestamp::now());
        let remembered = Remembered::load(out)?;
        remembered.require_same(out, None)?;
        let lang = shared.lang.or(remembered.lang).unwrap_or(shared.lang());
        let term = Term::load(&self.file)?;
        if term.is_frozen() && self.effort.shard.is_none() {
            return summary::of_frozen(shared, &term, &self.destination);
        }
        let machine = shared.machine(SandboxMode::Require)?;
        let folder = course_folder(shared, &self.file, out, &remembered)?;
        let mut course = Course::find(folder.as_deref(), BUNDLED_COURSE, &machine.runner)?;
        self.effort.keep_parses(&mut course, out)?;
        let grading = Grading { shared, machine: &machine, course: &course, effort: &self.effort, lang };
        let pages = web::pages::Pages::new(lang)?;
        let mut publisher = self.destination.publisher(shared, &pages, Some(&term), now)?;
        let gathering = Gathering { term: &term, course: &course, machine: &machine, out, now };
        let ready = ready_assignments(&gathering)?;
        std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        machine.runner.close(out)?;
        if self.effort.shard.is_none() {
            publisher.add_typed(&term, &course.label)?;
        }
        let (mut graded, mut errors) = (Vec::new(), Vec::new());
        for (assignment, policy) in ready {
            let name = &assignment.name;
            let attempt = grade(&grading, &gathering, assignment, &policy).context(name.clone());
            let (batch, handins) = match attempt {
                Ok(Some(graded)) => graded,
                Ok(None) => continue,
                Err(error) if assignment.rules.is_due(now) => return Err(error),
                // One that does not count yet, and may still be being written, does not hold up the others.
                Err(error) => {
                    output::warn(&format!("left out an assignment that is not due yet: {error:#}"));
                    continue;
                }
            };
            graded.push(name.clone());
            match self.effort.shard.map(|shard| out.join(shard.file_name_for(name))) {
                Some(path) => errors.extend(summary::write_shard(&batch, handins, &path)?),
                None => publisher.add(AssignmentFolder::in_term(out, name), batch, policy)?,
            }
        }
        let Some(shard) = self.effort.shard else {
            return summary::publish(shared, publisher, &self.destination, lang);
        };
        let manifest = TermShard {
            shard,
            term: std::path::absolute(&self.file)?,
            course: course.label.clone(),
            lang,
            assignments: graded,
        };
        files::write(&out.join(shard.file_name()), serde_json::to_vec(&manifest)?)?;
        summary::refuse_errors(errors.len(), &errors)
    }
}

/// `None` for the bundled course. `file` is the term's.
fn course_folder(
    shared: &Shared,
    file: &Path,
    out: &Path,
    remembered: &Remembered,
) -> Result<Option<PathBuf>> {
    if shared.cases.is_some() {
        return Ok(shared.cases.clone());
    }
    let usual = [files::beside(file, DEFAULT_FOLDER.as_ref()), DEFAULT_FOLDER.into()];
    Ok(remembered.course(out)?.or(usual.into_iter().find(|folder| folder.is_dir())))
}

/// Those that can be graded, each with its policy. A mistake in any is found before the first is graded.
fn ready_assignments<'t>(gathering: &Gathering<'t>) -> Result<Vec<(&'t Assignment, Policy)>> {
    let (Gathering { term, machine, out, now, .. }, mut ready) = (gathering, Vec::new());
    for handins in term.assignments.iter().filter_map(Assignment::handins) {
        // No program may read another assignment's hand-ins.
        machine.hide_submission(&gradebook::root_of(handins)?);
    }
    for assignment in term.assignments.iter().filter(|own| own.is_graded() && !own.is_frozen) {
        match gathering.lack_of(assignment)? {
            None => ready.push((assignment, term.policy(assignment, out)?)),
            Some(lack) if assignment.rules.is_due(*now) => return Err(lack),
            Some(_) => {}
        }
    }
    Ok(ready)
}

/// Returns the batch and the number of hand-ins, unless none has come yet.
fn grade(
    grading: &Grading,
    gathering: &Gathering,
    assignment: &Assignment,
    policy: &Policy,
) -> Result<Option<(Batch, usize)>> {
    let folder = AssignmentFolder::in_term(gathering.out, &assignment.name);
    let mut intake = match gathering.gather(assignment, policy, &grading.course.root)? {
        Gathered::Nothing => return Ok(None),
        Gathered::Served => None,
        Gathered::Handins(intake) => Some(intake),
    };
    let exercise = grading.course.exercise(assignment.exercise())?;
    grading.prepare(intake.as_ref(), &folder.path)?;
    let schedule = Schedule::of(policy, Some(gathering.term));
    let batch =
        grading.grade(&exercise, intake.as_mut(), &schedule, &folder.path, Some((&folder, policy)))?;
    let handins = intake.map_or(batch.handins.len(), |intake| intake.entries.len());
    Ok(Some((batch, handins)))
}
