//! Making an edition from a copy of the teacher's files. Nothing serves it yet.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;

use super::copying::Layout;
use super::edition::{self, ABOUT, About, Edition, SOURCE};
use super::origin::OwnFiles;
use super::preview::Preview;
use super::{checking, exercise_files, safeguards};
use crate::folder::Folder;
use crate::git::{self, HandedOut};
use base::files;
use engine::course::{Course, Exercise};
use engine::grade::Grader;
use engine::program::Machine;
use gradebook::results::{AssignmentFolder, CACHE};
use gradebook::term::{Assignment, Gathered, Gathering, Term, Work};
use gradebook::{Batch, BatchJob, Schedule, Shard};

/// The folder of an edition that is being made. Unless that is published, nothing is left of it.
pub struct Draft<'d> {
    pub folder: &'d Folder,
    pub number: i64,
    pub place: PathBuf,
    pub is_published: bool,
    runs_students: bool,
    /// The results folders of new assignments, which so far hold only a cache.
    new_folders: Vec<PathBuf>,
}

/// What a draft's copy is of.
pub struct Copied {
    pub layout: Layout,
    pub own_files: OwnFiles,
    pub is_pushed: bool,
    pub is_bundled: bool,
}

pub struct Prepared {
    pub edition: Edition,
    /// By the assignment's name. These still know where their evidence waits.
    pub batches: Vec<(String, Batch)>,
    pub handouts: Vec<HandedOut>,
}

struct Preparation<'p> {
    draft: &'p Draft<'p>,
    copied: &'p Copied,
    old: Option<&'p Edition>,
    gathering: Gathering<'p>,
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if !self.is_published {
            let _ = std::fs::remove_dir_all(&self.place);
            for folder in &self.new_folders {
                let _ = std::fs::remove_dir_all(folder.join(CACHE));
                let _ = std::fs::remove_dir(folder);
            }
        }
    }
}

impl<'d> Draft<'d> {
    pub fn new(folder: &'d Folder, number: i64, runs_students: bool) -> Result<Self> {
        let place = edition::folder_of(folder, number);
        if place.exists() {
            std::fs::remove_dir_all(&place).with_context(|| format!("cannot remove {}", place.display()))?;
        }
        files::create_durably(&place.join(SOURCE))?;
        Ok(Self { folder, number, place, is_published: false, runs_students, new_folders: Vec::new() })
    }

    pub fn source(&self) -> PathBuf {
        self.place.join(SOURCE)
    }

    /// `None` if it adds a problem to the `preview`.
    pub fn prepare(
        &mut self,
        copied: &Copied,
        old: Option<&Edition>,
        machine: &Machine,
        preview: &mut Preview,
    ) -> Result<Option<Prepared>> {
        let (out, source) = (&self.folder.out, self.source());
        let term = edition::term_in(&source, &copied.layout, &copied.own_files)?;
        let folders = term.assignments.iter().map(|own| out.join(&own.name));
        self.new_folders = folders.filter(|folder| !folder.exists()).collect();
        let students = term.students(&mut gradebook::Register::load(out)?, out)?;
        preview.problems.extend(self.folder.db.read(|db| crate::accounts::roster_problem(db, &students))?);
        preview.problems.extend(safeguards::of_term(&term, old, out, copied.is_pushed)?);
        if !preview.problems.is_empty() {
            return Ok(None);
        }
        copied.own_files.hide_from(&machine.runner, &term)?;
        let course = Course::open(&source.join(&copied.layout.cases))?;
        let gathering = Gathering { term: &term, course: &course, machine, out, now: Timestamp::now() };
        let preparation = Preparation { draft: self, copied, old, gathering };
        let ready = preparation.check(preview)?;
        if !preview.problems.is_empty() {
            return Ok(None);
        }
        let (mut digests, mut batches, mut handouts) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (assignment, exercise, digest) in ready {
            let name = &assignment.name;
            let Some(batch) = preparation.grade(assignment, &exercise, preview).context(name.clone())? else {
                continue;
            };
            files::write(&edition::batch_file(&self.place, name), serde_json::to_vec(&batch)?)?;
            if assignment.is_served() {
                handouts.push(git::prepare_handout(self.folder, &self.place, name, &exercise, machine)?);
            }
            digests.insert(name.clone(), digest);
            batches.push((name.clone(), batch));
        }
        let about = About { layout: copied.layout.clone(), lang: copied.own_files.lang, digests };
        files::write(&self.place.join(ABOUT), serde_json::to_vec(&about)?)?;
        let edition = Edition::open_for(self.folder, self.number, copied.own_files.clone())?;
        preview.problems.extend(safeguards::of_edition(&edition, &batches, out));
        Ok(preview.problems.is_empty().then_some(Prepared { edition, batches, handouts }))
    }
}

/// The sheet that an exam names and does not have.
fn lacking_sheet(assignment: &Assignment) -> Option<&Path> {
    let Work::Typed { sheet, .. } = &assignment.work else { return None };
    sheet.as_deref().filter(|sheet| !sheet.exists())
}

fn lack_of_sheet(term: &Term, assignment: &Assignment) -> Option<anyhow::Error> {
    let (sheet, place, name) =
        (lacking_sheet(assignment)?.display(), term.place(assignment, "marks"), &assignment.name);
    Some(anyhow!(
        "{place}: `{name}` is due, but there is no {sheet}; save its marks there, or give it a later `deadline`"
    ))
}

impl<'p> Preparation<'p> {
    /// Returns each assignment that can be graded, with its exercise and that one's digest.
    fn check(&self, preview: &mut Preview) -> Result<Vec<(&'p Assignment, Exercise, String)>> {
        let (Gathering { term, course, machine, now, .. }, mut ready) = (&self.gathering, Vec::new());
        self.require_nothing_outside()?;
        let mut checked: Vec<String> =
            self.old.iter().flat_map(|old| old.digests.values().cloned()).collect();
        for assignment in term.assignments.iter().filter(|own| !own.is_frozen) {
            if let Some(lack) = self.gathering.lack_of(assignment)?.or(lack_of_sheet(term, assignment)) {
                match assignment.rules.is_due(*now) {
                    true if !self.lacked_it_before(assignment) => return Err(lack),
                    true => preview.remarks.push(format!("{lack:#}").into()),
                    false => preview.remarks.push(say!("publish.not-ready", name = assignment.name)),
                }
                continue;
            }
            if !assignment.is_graded() {
                continue;
            }
            let exercise = match course.exercise(assignment.exercise()) {
                Ok(exercise) => exercise,
                Err(error) => {
                    preview.problems.push(format!("{error:#}").into());
                    continue;
                }
            };
            let digest = exercise_files::digest_of(&exercise)?;
            // The bundled course is checked before each release.
            if !checked.contains(&digest) && !self.copied.is_bundled {
                let findings = checking::check(self.draft.folder, machine, course, &exercise, &digest);
                let findings = findings.with_context(|| exercise.name.clone())?;
                preview.problems.extend(findings.problems.into_iter().map(Into::into));
                preview.remarks.extend(findings.remarks.into_iter().map(Into::into));
                preview.checked.push(exercise.name.clone());
                checked.push(digest.clone());
            }
            ready.push((assignment, exercise, digest));
        }
        Ok(ready)
    }

    /// Frozen assignments too, since what is published counts as allowed from then on.
    fn require_nothing_outside(&self) -> Result<()> {
        let Gathering { term, course, out, .. } = self.gathering;
        let published = self
            .old
            .iter()
            .flat_map(|old| old.term.assignments.iter().filter_map(|own| old.exercise_of(&own.name)));
        let allowed = self.copied.is_pushed.then(|| Vec::from_iter(published.flat_map(checking::reads_of)));
        for exercise in term.assignments.iter().flat_map(|own| course.exercise(own.exercise())) {
            checking::require_whole(&exercise, &self.draft.source())?;
            checking::require_safe_reads(&exercise, out, allowed.as_deref())?;
        }
        Ok(())
    }

    /// One that fell due while it was not ready does not hold up the rest. Its marks are awaited.
    fn lacked_it_before(&self, assignment: &Assignment) -> bool {
        let Some((old, before)) = self.old.and_then(|old| Some((old, old.term.named(&assignment.name)?)))
        else {
            return false;
        };
        let was_ungraded = before.is_graded() && old.digest_of(&before.name).is_none();
        !before.is_frozen && (was_ungraded || lacking_sheet(before).is_some())
    }

    /// The hand-ins that came another way than through the server. It also shows that the exercise can be passed here.
    fn grade(
        &self,
        assignment: &Assignment,
        exercise: &Exercise,
        preview: &mut Preview,
    ) -> Result<Option<Batch>> {
        let Gathering { term, course, machine, out, .. } = self.gathering;
        let (policy, own_files) = (term.policy(assignment, out)?, &self.copied.own_files);
        let course_folder = own_files.cases.as_deref().unwrap_or(&course.root);
        let mut intake = match self.gathering.gather(assignment, &policy, course_folder)? {
            Gathered::Nothing => return Ok(None),
            Gathered::Served => None,
            Gathered::Handins(intake) => Some(intake),
        };
        if let Some(intake) = &mut intake {
            ensure!(
                self.draft.runs_students || intake.entries.is_empty(),
                "its `handins` are graded where the course is published, and this server has --jobs 0; freeze the \
                assignment, or run `gabarito publish --jobs 2`"
            );
            intake.fit_to(Some(exercise))?;
            preview.remarks.extend(intake.warnings.drain(..).map(Into::into));
        }
        let cache = AssignmentFolder::in_term(out, &assignment.name).path.join(CACHE);
        std::fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
        let job = BatchJob {
            grader: &Grader::new(machine, exercise)?.caching_in(&cache),
            course: &own_files.course_label(),
            cases: &Vec::from_iter(&exercise.cases),
            lang: own_files.lang,
            shard: Shard::WHOLE,
            schedule: &Schedule::of(&policy, Some(term)),
            cache: &cache,
            listener: &|_| (),
        };
        let batch = Batch::grade(&job, intake.as_ref().map_or(&[], |intake| &intake.entries))?;
        if !batch.about.is_proven && preview.checked.contains(&exercise.name) {
            preview.remarks.push(say!("publish.unproven", name = exercise.name));
        }
        Ok(Some(batch))
    }
}
