//! Keeping the results folder current, and taking up each edition that is published.

use std::fs::File;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use jiff::Timestamp;

use crate::app::{App, Current};
use crate::class;
use crate::course::{self, Edition};
use crate::folder::Folder;
use crate::journals::changed_at;
use crate::log;
use crate::staff::Summarizer;
use base::fault::catching_panics;
use base::parallel::lock;

const TICK: Duration = Duration::from_millis(100);
/// Writing a large term takes seconds. For each of those, it leaves the machine to others for this many.
const REST_WHEN_IDLE: u32 = 4;
const REST_WHILE_GRADING: u32 = 30;
const AFTER_A_FAILURE: Duration = Duration::from_secs(2);
/// It waits this long for new work to be graded, so that the history tells of a mark and not of the wait for it.
const WAIT_FOR_GRADING: Duration = Duration::from_secs(5);
const BETWEEN_SWEEPS: Duration = Duration::from_secs(1);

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
        self.catch_up_within(Duration::MAX);
    }

    /// [`Self::catch_up`], for one who waits only so long.
    pub fn catch_up_within(&self, patience: Duration) {
        let mut state = lock(&self.state);
        (state.changes, state.is_awaited) = (state.changes + 1, true);
        let wanted = state.changes;
        self.changed.notify_all();
        drop(self.changed.wait_timeout_while(state, patience, |state| state.written < wanted));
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
        let (current, now) = (app.current(), app.clock.settled());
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

/// One process at a time writes the folder, or changes what it is written from. It lasts as long as the file is open.
pub fn take_turn(folder: &Folder) -> Result<File> {
    folder.lock("books")
}

/// For as long as the server runs.
pub fn keep(app: &App) {
    let (mut known, mut took, mut ended) = (None, Duration::ZERO, Instant::now());
    let (mut in_use, mut fresh_at, mut swept) =
        (app.current().edition.number, Instant::now(), Instant::now());
    while !lock(&app.books.state).is_closed {
        let books = &app.books;
        drop(books.changed.wait_timeout_while(lock(&books.state), TICK, |state| !state.is_awaited));
        if swept.elapsed() >= BETWEEN_SWEEPS {
            course::remove_old(&app.folder);
            swept = Instant::now();
        }
        let inputs = Inputs::of(app).inspect_err(|error| log::trouble("reading the database", error)).ok();
        let latest = inputs.as_ref().map_or(in_use, |inputs| inputs.edition);
        let is_new = known.as_ref().map_or(in_use, |known: &Inputs| known.edition) != latest;
        let mut state = lock(&books.state);
        let has_failed = state.trouble.is_some();
        let is_stale = inputs != known || state.changes > state.written || has_failed;
        if !is_stale {
            fresh_at = Instant::now();
        }
        let rest = took * if app.queue.is_idle() { REST_WHEN_IDLE } else { REST_WHILE_GRADING };
        let has_rested = ended.elapsed() >= if has_failed { rest.max(AFTER_A_FAILURE) } else { rest };
        let has_waited = !app.queue.has_own_work() || fresh_at.elapsed() >= WAIT_FOR_GRADING;
        if !(state.is_awaited || is_new || (is_stale && has_rested && has_waited)) {
            continue;
        }
        let (seen, started) = (state.changes, Instant::now());
        state.is_awaited = false;
        drop(state);
        let attempt = catching_panics(|| bring_up_to_date(app, &mut in_use));
        let trouble = attempt.err().map(|error| format!("{error:#}"));
        (known, took, ended, fresh_at) = (inputs, started.elapsed(), Instant::now(), Instant::now());
        if let Some(trouble) = trouble.as_ref().filter(|_| latest > in_use) {
            course::tell_of_failure(&app.folder, latest, trouble);
        }
        let mut state = lock(&books.state);
        if let Some(trouble) = trouble.as_ref().filter(|_| trouble != state.trouble) {
            log::note(format_args!("error: the gradebook is not up to date: {trouble}"));
        }
        (state.written, state.trouble) = (seen, trouble);
        books.changed.notify_all();
    }
}

/// `in_use` is the last edition that was wholly taken up.
fn bring_up_to_date(app: &App, in_use: &mut i64) -> Result<()> {
    let (_turn, mut edition) = (take_turn(&app.folder)?, app.current().edition.clone());
    let latest = app.db().read(course::latest_number)?.unwrap_or(edition.number);
    if latest != edition.number {
        edition = Arc::new(Edition::open(&app.folder, latest)?);
        edition.hide_from(&app.runner)?;
    }
    let current = write(&app.folder, edition, app.clock.settled(), app.jobs.max(1))?;
    *lock(&app.current) = Arc::new(current);
    if latest != *in_use {
        course::take_up(app)?;
        log::note(format_args!("edition {latest} of the course is in use"));
        *in_use = latest;
    }
    Ok(())
}

/// For a `change` to the edition's own files, or to what the class is marked from. No writing sees half of it.
pub fn write_after(app: &App, change: impl FnOnce() -> Result<()>) -> Result<()> {
    let _turn = take_turn(&app.folder)?;
    change()?;
    let latest = app.db().read(course::latest_number)?.unwrap_or(app.current().edition.number);
    let edition = Arc::new(Edition::open(&app.folder, latest)?);
    edition.hide_from(&app.runner)?;
    *lock(&app.current) = Arc::new(write(&app.folder, edition, app.clock.settled(), app.jobs.max(1))?);
    app.books.touch();
    Ok(())
}

/// When the server starts.
pub fn write_first(folder: &Folder, edition: Edition, jobs: usize) -> Result<Current> {
    let _turn = take_turn(folder)?;
    write(folder, Arc::new(edition), Timestamp::now(), jobs)
}

fn write(folder: &Folder, edition: Arc<Edition>, now: Timestamp, jobs: usize) -> Result<Current> {
    let mut summarizer = Summarizer::new(folder);
    let marked = class::write(folder, &edition, now, jobs, &mut |published| summarizer.add(published))?;
    let students = marked.students.into_iter().map(|person| (person.key.clone(), person)).collect();
    let summary = summarizer.finish(&edition.term, marked.term.book)?;
    Ok(Current { edition, live: marked.term.live, students, register: marked.register, summary })
}
