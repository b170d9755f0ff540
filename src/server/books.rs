//! Keeping the results folder current, and taking up each edition that is published.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::app::{App, Current};
use crate::course::{self, Edition};
use crate::folder::Folder;
use crate::journals::changed_at;
use crate::submissions::store;
use crate::{accounts, log};
use base::parallel::lock;
use gradebook::received::{self, Inbox};
use gradebook::results::{self, AssignmentFolder, Publication, Publisher};
use gradebook::review::Reviews;
use gradebook::{GradedHandin, Policy, Register};
use web::pages::Pages;

const TICK: Duration = Duration::from_millis(100);
/// Writing a large term takes seconds. For each of those, it leaves the machine to others for this many.
const REST_WHEN_IDLE: u32 = 4;
const REST_WHILE_GRADING: u32 = 30;
const AFTER_A_FAILURE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Books {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Counts the changes, and how many of them the last writing had seen.
    changes: u64,
    written: u64,
    is_awaited: bool,
    is_closed: bool,
    trouble: Option<String>,
}

/// Beyond the submissions, all that the marks follow from.
#[derive(PartialEq)]
struct Inputs {
    edition: i64,
    as_of: Vec<Timestamp>,
    files: Vec<Option<SystemTime>>,
}

impl Books {
    /// Says that a mark may have moved.
    pub fn touch(&self) {
        lock(&self.state).changes += 1;
    }

    /// Has the folder written now, and waits for that.
    pub fn catch_up(&self) {
        let mut state = lock(&self.state);
        (state.changes, state.is_awaited) = (state.changes + 1, true);
        let wanted = state.changes;
        self.changed.notify_all();
        drop(self.changed.wait_while(state, |state| state.written < wanted));
    }

    /// Has the folder written once more, and ends [`keep`].
    pub fn close(&self) {
        self.catch_up();
        lock(&self.state).is_closed = true;
    }

    /// Why the folder is not up to date.
    pub fn trouble(&self) -> Option<String> {
        lock(&self.state).trouble.clone()
    }
}

impl Inputs {
    fn of(app: &App) -> Result<Self> {
        let (current, now) = (app.current(), Timestamp::now());
        let all = || current.live.assignments.iter();
        Ok(Self {
            edition: app.db().read(course::latest_number)?.unwrap_or(current.edition.number),
            as_of: all().map(|own| own.policy.as_of(now)).collect(),
            files: all()
                .flat_map(|own| [&own.folder.reviews, &own.policy.marks_path])
                .map(|path| changed_at(path))
                .collect(),
        })
    }
}

/// For as long as the server runs.
pub fn keep(app: &App) {
    let (mut known, mut took, mut ended) = (None, Duration::ZERO, Instant::now());
    while !lock(&app.books.state).is_closed {
        let books = &app.books;
        drop(books.changed.wait_timeout_while(lock(&books.state), TICK, |state| !state.is_awaited));
        let inputs = Inputs::of(app).inspect_err(|error| log::trouble("reading the database", error)).ok();
        let edition = inputs.as_ref().map_or(app.current().edition.number, |inputs| inputs.edition);
        let mut state = lock(&books.state);
        let has_failed = state.trouble.is_some();
        let is_urgent = state.is_awaited || (edition != app.current().edition.number && !has_failed);
        let is_stale = inputs != known || state.changes > state.written || has_failed;
        let rest = took * if app.queue.is_idle() { REST_WHEN_IDLE } else { REST_WHILE_GRADING };
        let has_rested = ended.elapsed() >= if has_failed { rest.max(AFTER_A_FAILURE) } else { rest };
        if !(is_urgent || (is_stale && has_rested)) {
            continue;
        }
        let (seen, started) = (state.changes, Instant::now());
        state.is_awaited = false;
        drop(state);
        let attempt =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| bring_up_to_date(app, edition)));
        let attempt =
            attempt.unwrap_or_else(|_| Err(anyhow::anyhow!("this is a bug in gabarito; please report it")));
        let trouble = attempt.err().map(|error| format!("{error:#}"));
        (known, took, ended) = (inputs, started.elapsed(), Instant::now());
        let mut state = lock(&books.state);
        if let Some(trouble) = trouble.as_ref().filter(|_| trouble != state.trouble) {
            log::note(format_args!("error: the gradebook is not up to date: {trouble}"));
        }
        (state.written, state.trouble) = (seen, trouble);
        books.changed.notify_all();
    }
}

fn bring_up_to_date(app: &App, number: i64) -> Result<()> {
    let before = app.current().edition.clone();
    let edition =
        if number == before.number { before.clone() } else { Arc::new(Edition::open(&app.folder, number)?) };
    let current = write(&app.folder, edition, app.jobs.max(1))?;
    *lock(&app.current) = Arc::new(current);
    if number != before.number {
        log::note(format_args!("edition {number} of the course is in use"));
        course::take_up(app)?;
    }
    Ok(())
}

/// Writes the whole results folder from the results that there are. No program is run.
pub fn write(folder: &Folder, edition: Arc<Edition>, jobs: usize) -> Result<Current> {
    let (out, term, pages) = (&folder.out, &edition.term, Pages::new(edition.lang)?);
    let publication = Publication { out, is_dry_run: term.is_frozen(), jobs, pages: &pages };
    let mut publisher = Publisher::new(publication, Some(term), Timestamp::now())?.keeping_live_term();
    let students = publisher.enrol_roster(term)?;
    publisher.add_typed(term, &edition.course_label)?;
    for assignment in &term.assignments {
        let Some(mut batch) = edition.batch_of(&assignment.name)? else { continue };
        let (place, policy) =
            (AssignmentFolder::in_term(out, &assignment.name), term.policy(assignment, out)?);
        let received = received_in(folder, &edition, &place, &policy, publisher.register());
        batch.handins.extend(received.with_context(|| assignment.name.clone())?);
        publisher.add(place, batch, policy)?;
    }
    let (register, mut questions) = (publisher.register().clone(), Vec::new());
    let published = publisher.publish(&mut |published| {
        questions.extend_from_slice(&published.questions);
        Ok(())
    })?;
    if term.is_frozen() {
        results::freeze_term(term, out, false)?;
    }
    folder.db.write(|db| accounts::follow_roster(db, &students))?;
    let students = students.into_iter().map(|person| (person.key.clone(), person)).collect();
    let live = published.map(|published| published.live).unwrap_or_default();
    Ok(Current { edition, live, students, register, questions })
}

/// A hand-in for each team that has sent something, and for each that students formed.
fn received_in(
    folder: &Folder,
    edition: &Edition,
    place: &AssignmentFolder,
    policy: &Policy,
    register: &Register,
) -> Result<Vec<GradedHandin>> {
    let (name, reviews) = (&place.name, Reviews::load(&place.reviews)?);
    let teams: BTreeMap<_, _> = received::teams_of(policy, register, &Inbox::of(&folder.out).teams(name)?);
    let course = edition.digest_of(name).unwrap_or_default();
    folder.db.read(|db| {
        let team_of = |key: String| teams.get(&key).cloned().unwrap_or(vec![key]);
        let mut all: BTreeSet<_> = store::authors_in(db, name)?.into_iter().map(team_of).collect();
        all.extend(teams.values().filter(|_| policy.is_served).cloned());
        let hand_in = |team: &Vec<String>| {
            let sent = store::sent_by(db, name, team, course)?;
            received::hand_in(team, &sent, policy, &reviews, |sent| store::record(db, &sent.id))
        };
        all.iter().map(hand_in).collect()
    })
}
