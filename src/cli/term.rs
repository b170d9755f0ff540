use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use super::assignment::{Destination, Effort, Grading};
use super::embedded::BUNDLED_COURSE;
use super::shared::Shared;
use super::{output, summary};
use base::files;
use engine::course::{Course, DEFAULT_FOLDER};
use gradebook::merging::TermShard;
use gradebook::results::{GRADES, Remembered, TermResults};
use gradebook::term::{Assignment, Term};
use gradebook::{Batch, Intake, Platform, Policy};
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
        ensure!(
            shared.exercise.is_none() && shared.case.is_empty(),
            "a term is graded whole, so it takes no --exercise or --case; a rerun does only what is new"
        );
        let (out, now) = (&self.destination.out, Timestamp::now());
        let remembered = Remembered::load(out)?;
        remembered.require_same(out, None)?;
        remembered.lang.inspect(|lang| lang.choose());
        let term = Term::load(&self.file)?;
        let machine = shared.machine(SandboxMode::Require)?;
        let course = Course::find(
            self.course_folder(shared, &remembered)?.as_deref(),
            BUNDLED_COURSE,
            &machine.runner,
        )?;
        let grading = Grading { shared, machine: &machine, course: &course, effort: &self.effort };
        let pages = web::pages::Pages::new()?;
        let mut results = TermResults::new(&term, self.destination.publication(shared, &pages), now)?;
        let ready = ready_assignments(&term, &grading, out, now)?;
        std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        machine.runner.close(out)?;
        let (mut graded, mut errors) = (Vec::new(), Vec::new());
        for (assignment, policy) in ready {
            let attempt =
                grade(&grading, assignment, &policy, out, now).with_context(|| assignment.name.clone());
            let Some((batch, handins)) = forgive_if_not_due(attempt, assignment, now)? else { continue };
            graded.push(assignment.name.clone());
            match self.effort.shard {
                Some(shard) => errors.extend(summary::write_shard(
                    &batch,
                    handins,
                    &out.join(shard.file_name_for(&assignment.name)),
                )?),
                None => results.add(assignment, &batch, policy)?,
            }
        }
        let Some(shard) = self.effort.shard else { return publish(shared, results, &self.destination) };
        let manifest = TermShard { shard, term: std::path::absolute(&self.file)?, assignments: graded };
        files::write(&out.join(shard.file_name()), serde_json::to_vec(&manifest)?)?;
        summary::refuse_errors(&errors)
    }

    fn course_folder(&self, shared: &Shared, remembered: &Remembered) -> Result<Option<PathBuf>> {
        if shared.cases.is_some() {
            return Ok(shared.cases.clone());
        }
        let usual = [files::beside(&self.file, DEFAULT_FOLDER.as_ref()), DEFAULT_FOLDER.into()];
        Ok(remembered.course(&self.destination.out)?.or(usual.into_iter().find(|folder| folder.is_dir())))
    }
}

/// Those that can be graded, each with its policy. A mistake in any is found before the first is graded.
fn ready_assignments<'t>(
    term: &'t Term,
    grading: &Grading,
    out: &Path,
    now: Timestamp,
) -> Result<Vec<(&'t Assignment, Policy)>> {
    let mut ready = Vec::new();
    for assignment in &term.assignments {
        let has_exercise = grading.course.exercise_names.contains(&assignment.exercise);
        match (has_exercise, gradebook::is_there(&assignment.handins)?) {
            (true, true) => ready.push((assignment, term.policy(assignment, out)?)),
            _ if !assignment.rules.is_due(now) => {}
            (false, _) => {
                // This fails, with the names that the course does have.
                grading
                    .course
                    .exercise(&assignment.exercise)
                    .with_context(|| term.place(assignment, "exercise"))?;
            }
            (_, false) => bail!(
                "{}: `{}` is due, but there is nothing in {}; put its hand-ins there, or give it a later `deadline`",
                term.place(assignment, "handins"),
                assignment.name,
                assignment.handins.display()
            ),
        }
        // No program may read another assignment's hand-ins.
        grading.machine.hide_submission(&gradebook::root_of(&assignment.handins)?);
    }
    Ok(ready)
}

/// Returns the batch and the number of hand-ins, unless none has come yet.
fn grade(
    grading: &Grading,
    assignment: &Assignment,
    policy: &Policy,
    out: &Path,
    now: Timestamp,
) -> Result<Option<(Batch, usize)>> {
    let mut intake = Intake::read(grading.machine, &assignment.handins, &[out, &grading.course.root])?;
    if !policy.is_due(now) && !intake.entries.iter().any(|entry| entry.is_on_disk()) {
        return Ok(None);
    }
    let (exercise, folder) = (grading.course.exercise(&assignment.exercise)?, out.join(&assignment.name));
    grading.prepare(&intake, &folder)?;
    Ok(Some((grading.grade(&exercise, &mut intake, policy, &folder)?, intake.entries.len())))
}

/// An assignment that does not count yet, and may still be being written, does not hold up the others.
fn forgive_if_not_due<T>(
    attempt: Result<Option<T>>,
    assignment: &Assignment,
    now: Timestamp,
) -> Result<Option<T>> {
    match attempt {
        Err(error) if !assignment.rules.is_due(now) => {
            output::warn(&format!("left out an assignment that is not due yet: {error:#}"));
            Ok(None)
        }
        other => other,
    }
}

/// Applies the policies, writes every file, and tells what came of it. `merge` ends here too.
pub fn publish(shared: &Shared, mut results: TermResults, destination: &Destination) -> Result<bool> {
    let (out, as_json) = (&destination.out, shared.wants_json()?);
    let had_results = out.join(GRADES).exists();
    let (mut moves, mut errors) = (Vec::new(), Vec::new());
    results.publish(|assignment, policy, published| {
        let (folder, prefix) = (out.join(&assignment.name), format!("{}: ", assignment.name));
        summary::warn_of_students(published, &prefix);
        errors.extend(summary::unmarked(&published.gradebook, &prefix));
        moves.extend(published.moves.iter().cloned());
        let not_due =
            if policy.is_due(Timestamp::now()) { "" } else { " (not due, so it does not count yet)" };
        let mut lines =
            vec![format!("{}{not_due}, {}", assignment.name, summary::head_count(&published.gradebook))];
        lines.extend(published.moves.iter().map(summary::move_line));
        let mut tasks = summary::tasks(published, &folder, out);
        let is_moodles =
            policy.worksheet.as_ref().is_some_and(|worksheet| worksheet.platform == Platform::Moodle);
        tasks.extend((is_moodles && !destination.dry_run).then(|| {
            summary::worksheet_line(Platform::Moodle.name(), &folder, published.gradebook.is_provisional())
        }));
        lines.extend(tasks.iter().map(|task| format!("  {task}")));
        if as_json { Ok(()) } else { summary::print_lines(&lines) }
    })?;
    moves.extend(results.moves.iter().cloned());
    if as_json {
        summary::print_json(gradebook::results::term_files::results(&results.book), &moves)?;
    } else {
        summary::print_lines(
            &[final_lines(&results, out), summary::closing_lines(moves.len(), had_results, destination)]
                .concat(),
        )?;
    }
    output::warn_all(results.warnings.iter().chain(&results.book.warnings));
    summary::refuse_errors(&errors)
}

fn final_lines(results: &TermResults, out: &Path) -> Vec<String> {
    let book = &results.book;
    let to_come = book.assignments.iter().filter(|column| column.max_score.is_none());
    let mut lines: Vec<_> =
        to_come.map(|column| format!("{} (not due), not graded yet", column.name)).collect();
    let provisional = book.students.iter().filter(|student| student.provisional).count();
    lines.push(format!("final, {} students: {provisional} provisional", book.students.len()));
    lines.extend(results.moves.iter().map(summary::move_line));
    lines.extend(
        results.has_worksheet.then(|| summary::worksheet_line(Platform::Canvas.name(), out, provisional > 0)),
    );
    lines
}
