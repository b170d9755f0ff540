//! Deciding whether work is a submission, and giving a receipt only once it is on the disk.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard};

use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};

use super::store::{self, Stored};
use crate::app::App;
use crate::folder::Folder;
use crate::grading::Job;
use crate::http::Refusal;
use crate::limits::{DISK_FOR_EACH_STUDENT, LARGEST_UPLOAD, MOST_FILES, MOST_SUBMISSIONS_A_MINUTE};
use crate::marks::{Enrolled, Given};
use crate::{course, git, log, secret};
use base::files::extension_of;
use base::messages::Message;
use base::parallel::lock;
use base::{digest, text};
use engine::course::Exercise;
use engine::handin::File;
use gradebook::received::{self, FileKind, Inbox, Receipt, SentFile, Way};
use gradebook::{Attempts, Counting};

pub struct Offer {
    /// No two have one path.
    pub files: Vec<SentFile>,
    pub way: Way,
    pub commit: Option<String>,
}

pub struct Taken {
    pub receipt: Receipt,
    /// These files had been handed in already, and this is their receipt.
    pub is_repeated: bool,
}

/// One team's offers are decided one at a time, so that a double click is one submission, and nobody unpacks many archives
/// at once.
pub struct Turns {
    locks: [Mutex<()>; 64],
    hasher: RandomState,
}

impl Turns {
    /// A change of teams takes them too.
    pub fn of_all(&self, teams: &[Vec<String>]) -> Vec<MutexGuard<'_, ()>> {
        let places = teams.iter().map(|team| self.hasher.hash_one(team) as usize % self.locks.len());
        // In one order, so that no two holders wait for each other.
        BTreeSet::from_iter(places).into_iter().map(|place| lock(&self.locks[place])).collect()
    }
}

impl Default for Turns {
    fn default() -> Self {
        Self { locks: std::array::from_fn(|_| Mutex::default()), hasher: RandomState::new() }
    }
}

/// Its time is that of `student`, who is looked up once all of the work has arrived. Every refusal says that the work
/// was not taken.
pub fn take(student: &Enrolled, given: &Given, offer: Offer) -> Result<Taken, Refusal> {
    let tell = |refusal: &Refusal| {
        student.app.metrics.refused(refusal);
        log::note(format_args!("refused work for {} from {}: {refusal}", given.name(), student.person.key));
    };
    decide(student, given, offer).inspect_err(tell).map_err(Refusal::of_work)
}

fn decide(student: &Enrolled, given: &Given, Offer { files, way, commit }: Offer) -> Result<Taken, Refusal> {
    let (app, name) = (&student.app, given.name());
    let exercise = require_taking(student, given)?;
    require_size(&files)?;
    let still_taken = keep_taking(app, name)?;
    let mut files = git::Material::of(app, name)?.leave_out(files, exercise);
    if files.is_empty() {
        return Err(Refusal::bad_request(say!("taking.only-the-courses")));
    }
    // A browser sends no file's mode, and neither does git on Windows.
    for file in files.iter_mut().filter(|file| file.kind == FileKind::Plain && file.bytes.starts_with(b"#!"))
    {
        file.kind = FileKind::Executable;
    }
    let turn = app.turns.of_all(std::slice::from_ref(&given.team));
    require_same_team(student, given)?;
    let packed = received::pack(&files)?;
    let digest = digest_of(&packed, exercise);
    let earlier = app.db().read(|db| store::of_team(db, name, &given.team))?;
    let same = same_among(&earlier, &digest, given, student.now);
    if let Some(closes) = given.window.closes.filter(|_| given.window.is_closed(student.now)) {
        let closed = say!("taking.closed", name = name, time = given.rules.show(closes));
        let stands = same.map(|same| say!("taking.stands", time = given.rules.show(same.receipt.received)));
        drop((turn, still_taken));
        // A push is kept as it is.
        let is_kept = same.is_none()
            && way != Way::Push
            && require_room(student, &packed).and_then(|()| git::keep_upload(student, name, &packed)).is_ok();
        let more = stands.or(is_kept.then(|| say!("taking.kept")));
        return Err(Refusal::forbidden(more.into_iter().fold(closed, Message::then)));
    }
    if let Some(same) = same {
        if same.is_failed {
            app.queue.add(Job::of(&same.receipt));
        }
        return Ok(Taken { receipt: same.receipt.clone(), is_repeated: true });
    }
    require_attempt(&earlier, given, student.now)?;
    require_room(student, &packed)?;
    let sender = student.person.key.clone();
    let (id, assignment, authors) = (secret::new_id()?, name.to_owned(), given.team.clone());
    let receipt = Receipt { id, assignment, sender, authors, received: student.now, way, commit, digest };
    app.inbox.save(&receipt, &packed)?;
    let listed = app.db().write_quickly(|db| store::add(db, &receipt, packed.len() as u64));
    listed.inspect_err(|_| app.inbox.remove(&receipt))?;
    log::note(format_args!("took {} for {name} from {}", receipt.id, receipt.sender));
    app.metrics.taken.inc();
    app.queue.add(Job::of(&receipt));
    app.books.touch();
    Ok(Taken { receipt, is_repeated: false })
}

/// In the student's share of the disk, and on the disk itself.
fn require_room(Enrolled { app, person, .. }: &Enrolled, packed: &[u8]) -> Result<(), Refusal> {
    let (key, bytes) = (&person.key, packed.len() as u64);
    let used = app.db().read(|db| store::bytes_sent_by(db, key))? + git::bytes_kept_for(app, key);
    if used + bytes > DISK_FOR_EACH_STUDENT {
        let limit = text::format_size(DISK_FOR_EACH_STUDENT);
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, say!("taking.no-room", limit = limit)));
    }
    app.room.require(bytes)
}

fn gate_of(folder: &Folder, assignment: &str) -> anyhow::Result<fs::File> {
    Inbox::of(&folder.out).create(assignment)?;
    Ok(fs::File::open(folder.out.join(received::FOLDER).join(assignment))?)
}

/// Waits for the work that is being saved, and holds back any more until the file is dropped.
pub fn stop_taking(folder: &Folder, assignment: &str) -> anyhow::Result<fs::File> {
    let gate = gate_of(folder, assignment)?;
    Ok(gate.lock().map(|()| gate)?)
}

/// No edition closes the assignment until the file is dropped. One may have done so since the request came.
fn keep_taking(app: &App, name: &str) -> Result<fs::File, Refusal> {
    let gate = gate_of(&app.folder, name)?;
    gate.lock_shared().map_err(anyhow::Error::from)?;
    match app.db().read(|db| course::latest_digest(db, name))? {
        Some(_) if app.current().edition.term.named(name).is_some_and(|own| own.is_served()) => Ok(gate),
        _ => Err(Refusal::forbidden(say!("taking.frozen", name = name))),
    }
}

fn require_taking<'g>(student: &Enrolled, given: &Given<'g>) -> Result<&'g Exercise, Refusal> {
    let name = given.name();
    let theirs = student.current.edition.term.given_to(student.person.section.as_deref());
    let refusal = |message| Err(Refusal::forbidden(message));
    match given.exercise.filter(|_| given.live.is_some()) {
        _ if !given.is_served() || theirs.iter().all(|own| own.name != name) => {
            refusal(say!("taking.not-here", name = name))
        }
        _ if given.assignment.is_frozen => refusal(say!("taking.frozen", name = name)),
        Some(exercise) => Ok(exercise),
        None => Err(Refusal::not_found()),
    }
}

/// Work must not become that of someone who has just left the team.
fn require_same_team(Enrolled { app, current, person, .. }: &Enrolled, given: &Given) -> Result<(), Refusal> {
    match given.live {
        Some(live) if app.teams.of(current, live, &person.key)? != given.team => {
            Err(Refusal::conflict(say!("teaming.just-changed")))
        }
        _ => Ok(()),
    }
}

fn require_size(files: &[SentFile]) -> Result<(), Refusal> {
    let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
    if files.is_empty() {
        return Err(Refusal::bad_request(say!("taking.no-file")));
    }
    if bytes as u64 > LARGEST_UPLOAD || files.len() > MOST_FILES {
        return Err(Refusal::too_large());
    }
    Ok(())
}

/// Of the files as the grader reads them, so that packing them another way makes no other submission.
fn digest_of(packed: &[u8], exercise: &Exercise) -> String {
    let read = received::unpack(packed, exercise).ok();
    let Some(handin) = read.filter(|handin| handin.unread.is_empty() && !handin.files.is_empty()) else {
        return digest::of_parts([packed]);
    };
    let flag = |is_set| if is_set { &b"+"[..] } else { b"-" };
    // What a build left beside the sources is not graded, and neither is the mode of a source that is not run as it is.
    let languages: Vec<_> = handin.files.keys().filter_map(|path| exercise.languages.of_name(path)).collect();
    // A script may start a program that lies beside it.
    let is_built = !languages.is_empty() && languages.iter().all(|own| own.is_listed() && !own.script);
    let is_product = |path: &str, file: &File| {
        is_built
            && file.is_machine_code()
            && matches!(&*extension_of(path), "" | "o" | "out" | "exe" | "class")
    };
    let is_run = |path: &str, file: &File| {
        file.executable && (file.bytes.starts_with(b"#!") || matches!(&*extension_of(path), "" | "sh"))
    };
    let files = handin.files.iter().filter(|(path, file)| !is_product(path, file));
    let files = files.flat_map(|(path, file)| [path.as_bytes(), &file.bytes, flag(is_run(path, file))]);
    digest::of_parts(files.chain([flag(handin.missing_folder.is_some())]))
}

/// Where the last one counts, going back to earlier files is a new submission. So is work that came `now`, if a copy
/// that is a day later has overtaken it in the server.
fn same_among<'s>(earlier: &'s [Stored], digest: &str, given: &Given, now: Timestamp) -> Option<&'s Stored> {
    let days_late = |time| given.window.deadline.map(|deadline| given.rules.days_late(time, deadline));
    let looked_at = if given.rules.serving.counts == Counting::Last { 1 } else { usize::MAX };
    let is_same = |own: &&Stored| own.receipt.digest == digest && own.receipt.authors == given.team;
    let mut same = earlier.iter().rev().take(looked_at).filter(is_same);
    same.find(|own| days_late(own.receipt.received) <= days_late(now))
}

/// When the next submission will be taken, where `attempts` allows none now. `Timestamp::MAX` is never.
pub fn next_attempt(earlier: &[Stored], attempts: Attempts, now: Timestamp) -> Option<Timestamp> {
    let used = used_attempts(earlier, attempts, now);
    let oldest_that_counts = used.get(used.len().checked_sub(attempts.most)?)?;
    Some(attempts.within.map_or(Timestamp::MAX, |within| *oldest_that_counts + within))
}

/// Their times. A fault of ours uses none.
pub fn used_attempts(earlier: &[Stored], attempts: Attempts, now: Timestamp) -> Vec<Timestamp> {
    let times = earlier.iter().filter(|own| !own.is_failed).map(|own| own.receipt.received);
    times.filter(|time| attempts.within.is_none_or(|within| *time + within > now)).collect()
}

fn require_attempt(earlier: &[Stored], given: &Given, now: Timestamp) -> Result<(), Refusal> {
    let own_limit = Attempts { most: MOST_SUBMISSIONS_A_MINUTE, within: Some(SignedDuration::from_mins(1)) };
    for attempts in given.rules.serving.attempts.into_iter().chain([own_limit]) {
        let Some(next) = next_attempt(earlier, attempts, now) else { continue };
        if next == Timestamp::MAX {
            let message = say!("taking.no-attempts", most = attempts.most);
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        let message = say!("taking.wait", time = given.rules.show(next + SignedDuration::from_secs(1)));
        return Err(Refusal::too_soon(message, next.duration_since(now).unsigned_abs()));
    }
    Ok(())
}
