//! The one thread that hunts. It starts a search only while nothing waits to be graded, and runs one program at a time.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::params;

use super::{Hunt, stored};
use crate::app::App;
use crate::db::{Json, Queries};
use crate::log;
use base::fault::catching_panics;
use base::messages::Lang;
use engine::course::Exercise;
use engine::grade::Grader;
use engine::program::Machine;
use gradebook::received::Receipt;
use sandbox::{Cancel, Runner};

const TICK: Duration = Duration::from_millis(250);
const TIME_TO_SEARCH: Duration = Duration::from_secs(10);
/// With the builds, and a last run that is slow to end.
const LONGEST_HUNT: Duration = Duration::from_secs(60);
/// In bytes. A longer input is no small one, and a longer output is cut.
const LONGEST_TEXT: usize = 64 << 10;

/// For as long as the server runs.
pub fn work(app: &App) {
    while !app.stopping.is_cancelled() {
        match (app.queue.is_idle() && app.room.allows_grading()).then(|| app.hunts.next()).flatten() {
            Some(receipt) => {
                if let Err(error) = hunt_once(app, &receipt) {
                    log::trouble(&format!("saving the hunt of {}", receipt.id), &error);
                }
            }
            None => std::thread::sleep(TICK),
        }
    }
}

fn hunt_once(app: &App, receipt: &Receipt) -> Result<()> {
    let (edition, name) = (app.current().edition.clone(), &receipt.assignment);
    let Some((exercise, course)) = edition.exercise_of(name).zip(edition.digest_of(name)) else {
        return Ok(());
    };
    if stored(app, &receipt.id, course)?.is_some() {
        return Ok(());
    }
    let ending = catching_panics(|| search(app, exercise, receipt));
    if app.stopping.is_cancelled() {
        return Ok(());
    }
    // The cause may quote the reference, so it is for the log alone.
    let ending = ending.unwrap_or_else(|error| {
        log::trouble(&format!("hunting in {}", receipt.id), &error);
        Hunt::Unavailable
    });
    let sql = "REPLACE INTO hunts VALUES (?, ?, ?)";
    app.db().write(|db| db.run(sql, params![receipt.id, course, Json(&ending)]).map(drop))
}

/// It fires after `time` or when the server stops, unless the sender that comes with it is dropped first.
fn cancel_after(app: &App, time: Duration) -> (Cancel, mpsc::Sender<()>) {
    let (cancel, (still_running, ended)) = (Cancel::default(), mpsc::channel());
    let (watched, stopping, began) = (cancel.clone(), app.stopping.clone(), std::time::Instant::now());
    std::thread::spawn(move || {
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            if began.elapsed() >= time || stopping.is_cancelled() {
                return watched.cancel();
            }
        }
    });
    (cancel, still_running)
}

fn search(app: &App, exercise: &Exercise, receipt: &Receipt) -> Result<Hunt> {
    let (cancel, _still_running) = cancel_after(app, LONGEST_HUNT);
    let machine = Machine::new(Runner::within(&app.runner, cancel)?, 1);
    let (grader, submission) = (Grader::new(&machine, exercise)?, app.inbox.submission(receipt, exercise)?);
    let seed = getrandom::u64().ok().context("the system gives no random numbers")?;
    let (time, lang) = (TIME_TO_SEARCH, Lang::En);
    let hunt = author::Hunt { grader: &grader, seed, time, saves: false, lang, listener: &|_| () };
    let hunted = hunt.run(submission.handin())?;
    // A run that we cut short must not pass for a failure of the student's.
    machine.require_not_cancelled()?;
    let tried = hunted.tried;
    let Some(mut failing) = hunted.failing_input().filter(|own| own.input.len() <= LONGEST_TEXT) else {
        return Ok(Hunt::None { tried });
    };
    for output in [&mut failing.expected, &mut failing.actual] {
        output.truncate(output.floor_char_boundary(LONGEST_TEXT));
    }
    Ok(Hunt::Found { tried, failing: Box::new(failing) })
}
