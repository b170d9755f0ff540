//! The one thread that talks to platforms. All that it has yet to do is in the database, so it needs no clean end.

mod following;

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::calling::Failure;
use super::courses::{self, Course};
use super::fetching;
use super::platforms::{self, Platform};
use super::sending::{self, Outcome, SOON};
use crate::app::App;
use crate::log;
use base::fault::catching_panics;
use base::parallel::lock;
use following::Follower;

const TICK: Duration = Duration::from_millis(500);
const FETCHED_EVERY: Duration = Duration::from_secs(3600);
const AFTER_A_FAILURE: Duration = Duration::from_secs(300);
/// A platform makes a line item only once the teacher saves their form, and does not tell us.
const ITEMS_AWAITED_FOR: Duration = Duration::from_secs(900);
const AWAITED_ITEMS_EVERY: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Keeper {
    started: OnceLock<()>,
    asked: Mutex<Asked>,
    changed: Condvar,
}

/// What pages have asked of the thread.
#[derive(Default)]
struct Asked {
    is_woken: bool,
    /// Members or line items have changed.
    has_news: bool,
    /// By course: when its members and line items are next fetched. With no entry, at once.
    fetching: HashMap<i64, Instant>,
    /// By course: when a teacher last picked assignments there.
    picked: HashMap<i64, Instant>,
}

/// What the thread remembers between two rounds.
#[derive(Default)]
struct Memory {
    follower: Follower,
    /// By course.
    items_fetched: HashMap<i64, Instant>,
    /// By platform: how many in a row.
    failures: HashMap<String, u32>,
}

impl Keeper {
    fn ask(&self, change: impl FnOnce(&mut Asked)) {
        let mut asked = lock(&self.asked);
        change(&mut asked);
        asked.is_woken = true;
        self.changed.notify_all();
    }

    pub fn look_again(&self) {
        self.ask(|asked| asked.has_news = true);
    }

    pub fn fetch_now(&self, course: i64) {
        self.ask(|asked| _ = asked.fetching.remove(&course));
    }

    pub fn await_items(&self, course: i64) {
        self.ask(|asked| _ = asked.picked.insert(course, Instant::now()));
    }
}

/// Starts the thread, if a course is linked and it is not running.
pub fn resume(app: &App) -> Result<()> {
    if !app.db().read(courses::all)?.is_empty() && !crate::backup::may_be_a_trial(app)? {
        let own = app.clone();
        app.lti.keeper.started.get_or_init(|| drop(std::thread::spawn(move || keep(&own))));
    }
    Ok(())
}

fn keep(app: &App) {
    let (keeper, mut memory, mut last_trouble) = (&app.lti.keeper, Memory::default(), None);
    while !app.stopping.is_cancelled() {
        let round = catching_panics(|| memory.round(app));
        let trouble = round.as_ref().err().map(|error| format!("{error:#}"));
        if let Some(trouble) = trouble.as_ref().filter(|_| trouble != last_trouble) {
            log::note(format_args!("error: sending marks to a platform: {trouble}"));
        }
        last_trouble = trouble;
        if !round.unwrap_or(false) {
            drop(keeper.changed.wait_timeout_while(lock(&keeper.asked), TICK, |asked| !asked.is_woken));
        }
        lock(&keeper.asked).is_woken = false;
    }
}

impl Memory {
    /// Returns whether there is more to do at once.
    fn round(&mut self, app: &App) -> Result<bool> {
        let (platforms, mut has_more) = (platforms::all(app)?, false);
        let has_news = std::mem::take(&mut lock(&app.lti.keeper.asked).has_news);
        // A mark that is due may be out of date until every student who changed has been looked at.
        let is_behind = self.follower.follow(app, has_news)?;
        let mut resting = Vec::new();
        for course in app.db().read(courses::all)?.iter().filter(|own| own.rests_until <= Timestamp::now()) {
            let platform = platforms.iter().find(|own| own.id() == course.platform);
            let Some(platform) = platform.filter(|_| !resting.contains(&&course.platform)) else { continue };
            let outcome = match self.fetch(app, platform, course)? {
                Some(failure) => Outcome::Stopped(failure),
                None if is_behind => continue,
                None => sending::send_some(app, platform, course)?,
            };
            match outcome {
                Outcome::NothingDue => {}
                Outcome::Sent => {
                    self.failures.remove(&course.platform);
                    has_more = true;
                }
                Outcome::Stopped(failure) => {
                    self.rest(app, course, &failure)?;
                    resting.push(&course.platform);
                }
            }
        }
        Ok(has_more)
    }

    fn rest(&mut self, app: &App, course: &Course, failure: &Failure) -> Result<()> {
        let failures = self.failures.entry(course.platform.clone()).or_default();
        let wait = SOON.after(*failures).max(failure.retry_after.unwrap_or_default());
        *failures += 1;
        app.db().write(|db| courses::rest(db, &course.platform, Timestamp::now() + wait))
    }

    /// Whatever is due. Returns the failure, if the platform asks to be left alone.
    fn fetch(&mut self, app: &App, platform: &Platform, course: &Course) -> Result<Option<Failure>> {
        let (mut asked, now) = (lock(&app.lti.keeper.asked), Instant::now());
        let is_due = asked.fetching.get(&course.id).is_none_or(|next| *next <= now);
        let awaits_items =
            asked.picked.get(&course.id).is_some_and(|picked| picked.elapsed() < ITEMS_AWAITED_FOR)
                && self.items_fetched.get(&course.id).is_none_or(|last| last.elapsed() > AWAITED_ITEMS_EVERY);
        if !is_due && !awaits_items {
            return Ok(None);
        }
        if is_due {
            asked.fetching.insert(course.id, now + FETCHED_EVERY);
        }
        drop(asked);
        self.items_fetched.insert(course.id, now);
        let is_busy = |failure: &Failure| failure.retry_after.is_some() || failure.status == Some(429);
        let mut failure = fetching::items(app, platform, course).err();
        if is_due {
            if !failure.as_ref().is_some_and(is_busy) {
                failure = fetching::members(app, platform, course).err().or(failure);
            }
            let trouble = failure.as_ref().map(|own| &own.message);
            app.db().write(|db| courses::note_fetching(db, course.id, trouble))?;
        }
        if let Some(failure) = &failure {
            let wait = failure.retry_after.map_or(AFTER_A_FAILURE, |wait| wait.unsigned_abs());
            lock(&app.lti.keeper.asked).fetching.entry(course.id).and_modify(|next| *next = now + wait);
        }
        Ok(failure.filter(is_busy))
    }
}
