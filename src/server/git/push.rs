//! What a student's push hands in, and whether their branch may move.
//!
//! Git sends nothing when the branch is up to date. So where waiting or a mend would get the work taken, the push is
//! refused, and the same command will do. Where neither would, the commit is kept and the next push offers it again.

use anyhow::Result;
use axum::http::StatusCode;
use itertools::Itertools;
use jiff::Timestamp;
use rusqlite::params;

use super::backend::{Decision, Entry, Incoming, Mode, Objects, Repository, Update};
use super::course_branch::{self, COURSE, MAIN, SETTINGS_FOLDER};
use super::material::Material;
use super::pushed_folder::PushedFolder;
use super::{AFTER_CLOSING, telling};
use crate::db::{Queries, Time};
use crate::http::{Refusal, Visit};
use crate::limits::LONGEST_WAIT_OF_PUSH;
use crate::marks::{Enrolled, Given};
use crate::submissions::{Offer, Taken, store, take};
use base::messages::Message;
use base::text;
use engine::course::Exercise;
use gradebook::received::{SentFile, Way};

/// An older git calls its first branch `master`.
const BRANCHES_THAT_HAND_IN: [&str; 2] = [MAIN, "master"];
const MOST_NAMED: usize = 5;

/// The branch that hands in, before the push and after it.
struct Change<'c> {
    student: &'c Enrolled,
    incoming: &'c Incoming<'c>,
    objects: Objects,
    commit: &'c str,
    top: Vec<Entry>,
    old_commit: Option<String>,
    old_top: Vec<Entry>,
    course: Option<String>,
}

#[derive(Default)]
struct Told {
    lines: Vec<Message>,
    /// The ids of the submissions.
    taken: Vec<String>,
    /// Some folder's work was taken or refused.
    has_offered: bool,
    must_be_repeated: bool,
}

pub fn decide(student: Enrolled, visit: &Visit, repository: &Repository, incoming: &Incoming) -> Decision {
    if let Some(reason) = incoming.updates.iter().find_map(forbids) {
        return Decision::refuse(say!("git.push-refused").then(reason).words(visit.lang));
    }
    let mut told = Told::default();
    let moves =
        |branch| incoming.updates.iter().find(|own| own.branch() == Some(branch) && own.new.is_some());
    let handing_in = BRANCHES_THAT_HAND_IN.into_iter().find_map(moves);
    let others = incoming.updates.iter().filter(|own| own.new.is_some()).filter_map(Update::branch);
    for branch in others.filter(|name| Some(*name) != handing_in.and_then(Update::branch)).take(MOST_NAMED) {
        told.lines.push(say!("push.other-branch", branch = text::brief(branch, 80)));
    }
    if let Some(Err(refusal)) =
        handing_in.map(|update| hand_in(&student, repository, incoming, update, &mut told))
    {
        told.lines.push(refusal.of_work().message);
        told.must_be_repeated = true;
    }
    told.lines.extend(told.must_be_repeated.then(|| say!("push.repeat")));
    let words = told.lines.iter().map(|line| line.words(visit.lang)).join("\n");
    let decision = if told.must_be_repeated { Decision::refuse(words) } else { Decision::accept(words) };
    let (visit, runtime) = (visit.clone(), tokio::runtime::Handle::current());
    decision.and_then(move |print| {
        let end = std::time::Instant::now() + LONGEST_WAIT_OF_PUSH;
        for id in &told.taken {
            let patience = end.saturating_duration_since(std::time::Instant::now());
            print(&runtime.block_on(telling::result(&student.app, &visit, id, patience)).words);
        }
    })
}

fn forbids(update: &Update) -> Option<Message> {
    let (branch, is_deleted) = (update.branch()?, update.new.is_none());
    let is_or_blocks = |name: &str| branch.split('/').next() == Some(name);
    match () {
        () if is_or_blocks(COURSE) => Some(say!("push.course-branch")),
        () if is_or_blocks(AFTER_CLOSING) => Some(say!("push.servers-branch", branch = AFTER_CLOSING)),
        () if is_or_blocks(MAIN) && (is_deleted || branch != MAIN) => Some(say!("push.main-stays")),
        () => None,
    }
}

fn named<'e>(top: &'e [Entry], name: &str) -> Option<&'e Entry> {
    top.iter().find(|entry| entry.name == name.as_bytes())
}

fn hand_in(
    student: &Enrolled,
    repository: &Repository,
    incoming: &Incoming,
    update: &Update,
    told: &mut Told,
) -> Result<(), Refusal> {
    let (mut objects, commit) = (incoming.objects()?, update.new.as_deref().unwrap_or_default());
    let old_commit =
        update.branch().and_then(|branch| repository.tip(branch)).or_else(|| repository.tip(MAIN));
    let old_top = old_commit.as_ref().map(|old| objects.list(old)).transpose()?.unwrap_or_default();
    let (top, course) = (objects.list(commit)?, repository.tip(COURSE));
    let mut change = Change { student, incoming, objects, commit, top, old_commit, old_top, course };
    let folders = course_branch::folders_of(student)?;
    for (folder, given) in &folders {
        if let Err(refusal) = change.offer(folder, given, told) {
            told.refuse(folder, refusal.of_work());
        }
    }
    let is_stray = |entry: &&Entry| {
        let is_known = folders.iter().any(|(folder, _)| folder.as_bytes() == entry.name);
        entry.mode == Mode::Folder && !entry.name.starts_with(b".") && !is_known
    };
    let old_trees: std::collections::HashSet<_> =
        change.old_top.iter().map(|own| (&own.name, &own.id)).collect();
    let strays = change.top.iter().filter(is_stray).filter(|own| !old_trees.contains(&(&own.name, &own.id)));
    told.lines
        .extend(strays.take(MOST_NAMED).map(|own| say!("push.stray", name = text::brief(&own.name, 80))));
    if !told.has_offered {
        let names = folders.iter().map(|(folder, _)| format!("{folder}/")).join(", ");
        told.lines.push(if names.is_empty() {
            say!("push.none-open")
        } else {
            say!("push.nothing", folders = names)
        });
    }
    Ok(())
}

impl Told {
    fn refuse(&mut self, folder: &str, refusal: Refusal) {
        self.lines.push(say!("push.about", name = folder, words = refusal.message));
        (self.has_offered, self.must_be_repeated) = (true, true);
    }
}

/// Only a teacher could change it: the assignment is closed, or its attempts are all used.
fn is_lasting(refusal: &Refusal) -> bool {
    matches!(refusal.status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS)
        && refusal.retry_after.is_none()
}

impl Change<'_> {
    fn offer(&mut self, folder: &str, given: &Given, told: &mut Told) -> Result<(), Refusal> {
        let (db, key) = (self.student.app.db(), &self.student.person.key);
        let (Some(entry), Some(exercise)) = (named(&self.top, folder).cloned(), given.exercise) else {
            return Ok(());
        };
        let (is_changed, untaken) =
            (named(&self.old_top, folder) != Some(&entry), self.untaken_since(given)?);
        let earlier = db.read(|db| store::of_team(db, given.name(), &given.team))?;
        let latest = earlier.last().map(|own| own.receipt.received);
        // What they handed in another way since then is newer, and must not be displaced.
        let is_owed = untaken > latest;
        // It may have been pushed before the assignment opened.
        let is_first = latest.is_none();
        if !is_changed && !is_owed && !is_first {
            return Ok(());
        }
        let material = Material::of(&self.student.app, given.name())?;
        let PushedFolder { files, remarks } =
            PushedFolder::read(&mut self.objects, &entry, &exercise.languages)?;
        let remarks = remarks.into_iter().filter(|_| is_changed);
        told.lines.extend(remarks.map(|remark| say!("push.about", name = folder, words = remark)));
        let work = material.leave_out(files, exercise);
        if material.has_all(&work)
            || !(is_first || is_owed || self.changes(folder, &work, &material, exercise)?)
        {
            return Ok(());
        }
        let offer = Offer { files: work, way: Way::Push, commit: Some(self.commit.into()) };
        match take(self.student, given, offer) {
            Ok(taken) => self.tell_of(given, taken, untaken.is_some(), told),
            Err(refusal) if is_lasting(&refusal) && !is_changed => {}
            Err(refusal) if is_lasting(&refusal) => {
                let values = params![key, given.name(), Time(self.student.now)];
                db.write(|db| db.run("REPLACE INTO untaken_work VALUES (?, ?, ?)", values))?;
                told.lines
                    .extend([say!("push.about", name = folder, words = refusal.message), say!("push.kept")]);
                told.has_offered = true;
            }
            Err(refusal) => told.refuse(folder, refusal),
        }
        Ok(())
    }

    fn tell_of(&self, given: &Given, taken: Taken, was_untaken: bool, told: &mut Told) {
        if was_untaken {
            let sql = "DELETE FROM untaken_work WHERE student = ? AND assignment = ?";
            let names = [&self.student.person.key, given.name()];
            // If this fails, the same files are offered once more, and are the same submission.
            let _ = self.student.app.db().write_quickly(|db| db.run(sql, names));
        }
        told.lines.push(telling::receipt(self.student, given, &taken));
        told.taken.push(taken.receipt.id);
        told.has_offered = true;
    }

    fn untaken_since(&self, given: &Given) -> Result<Option<Timestamp>> {
        let sql = "SELECT pushed FROM untaken_work WHERE student = ? AND assignment = ?";
        let names = [&self.student.person.key, given.name()];
        self.student.app.db().read(|db| db.one(sql, names, |row| row.get(0).map(|Time(time)| time)))
    }

    /// Whether the student changed the work. A mend of the starter that they only merged is no change of theirs.
    fn changes(
        &mut self,
        folder: &str,
        work: &[SentFile],
        material: &Material,
        exercise: &Exercise,
    ) -> Result<bool> {
        let old = named(&self.old_top, folder);
        let old = old.and_then(|old| PushedFolder::read(&mut self.objects, old, &exercise.languages).ok());
        let is_same = |one: &SentFile, other: &SentFile| {
            (&one.path, one.kind, &one.bytes) == (&other.path, other.kind, &other.bytes)
        };
        let old_work = old.map(|old| material.leave_out(old.files, exercise)).unwrap_or_default();
        if old_work.len() == work.len() && old_work.iter().zip(work).all(|(old, new)| is_same(old, new)) {
            return Ok(false);
        }
        let brings_course = named(&self.top, SETTINGS_FOLDER) != named(&self.old_top, SETTINGS_FOLDER);
        let (Some(old), Some(course), true) = (&self.old_commit, &self.course, brings_course) else {
            return Ok(true);
        };
        // Of a merge, `--cc` shows only the lines that neither side had.
        let (commits, not_the_courses) = (format!("{old}...{}", self.commit), format!("^{course}"));
        let log =
            ["log", "--format=", "--patch", "--cc", "--unified=0", &commits, &not_the_courses, "--", folder];
        Ok(!self.incoming.run(&log)?.trim_ascii().is_empty())
    }
}
