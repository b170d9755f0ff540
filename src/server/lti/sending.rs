//! Sending the scores that are due, and obeying what the platform answers.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use url::Url;

use super::calling::{Call, Failure};
use super::courses::{self, Course};
use super::platforms::Platform;
use super::scores::{self, BETWEEN_SCORES, Due};
use super::services::{SCORES, Service};
use super::wanted::{Wanted, Why};
use crate::app::App;

/// So many share one write to the disk.
const AT_ONCE: u32 = 25;
/// After this, the marks are looked at again before more is sent.
const LONGEST_BATCH: Duration = Duration::from_secs(5);
const CANVAS: &str = "https://canvas.instructure.com/lti/submission";

/// How long to wait: `first`, and twice as long after each failure.
pub struct Backoff {
    first: SignedDuration,
    longest: SignedDuration,
}

/// For a platform that is busy or down.
pub const SOON: Backoff =
    Backoff { first: SignedDuration::from_secs(1), longest: SignedDuration::from_mins(15) };
/// For a refusal that only a person can mend, as by publishing the assignment in Canvas.
const LATER: Backoff =
    Backoff { first: SignedDuration::from_mins(10), longest: SignedDuration::from_hours(6) };

pub enum Outcome {
    NothingDue,
    Sent,
    /// Nothing more should go to this platform for now.
    Stopped(Failure),
}

impl Backoff {
    pub fn after(&self, failures: u32) -> SignedDuration {
        (self.first * (1 << failures.min(16))).min(self.longest)
    }
}

/// Whether it is about the platform, and not about the one score. Canvas says 403 when it limits the rate.
fn is_general(failure: &Failure) -> bool {
    failure.retry_after.is_some()
        || failure.status.is_none_or(|status| matches!(status, 401 | 403 | 408 | 429 | 500..))
}

fn written(time: Timestamp) -> String {
    format!("{}+00:00", time.strftime("%Y-%m-%dT%H:%M:%S%.3f"))
}

fn body(due: &Due) -> Value {
    let mut body = json!({"userId": due.place.subject, "timestamp": written(due.stamp)});
    let submitted = due.wanted.score().and_then(|score| score.submitted);
    let (activity, grading) = match due.wanted {
        Wanted::Mark(_) => ("Completed", "FullyGraded"),
        Wanted::Blank(Why::Provisional | Why::Withheld) => ("Submitted", "Pending"),
        Wanted::Blank(_) => ("Initialized", "NotReady"),
    };
    (body["activityProgress"], body["gradingProgress"]) = (activity.into(), grading.into());
    // With no score, the platform clears the one that it has.
    if let Some(score) = due.wanted.score() {
        (body["scoreGiven"], body["scoreMaximum"]) = (score.given.max(0.0).into(), score.most.into());
    }
    // Otherwise Canvas counts a regrade, or a 0 for missing work, as an attempt that was made just now.
    let is_new = submitted.is_some() && submitted != due.sent.and_then(|sent| sent.submitted);
    body[CANVAS] = json!({"new_submission": is_new});
    if let Some(time) = submitted.map(written) {
        body["submission"] = json!({"submittedAt": time});
        body[CANVAS]["submitted_at"] = time.into();
    }
    body
}

/// Moodle's line items have a query.
fn scores_of(line_item: &str) -> String {
    let Ok(mut url) = Url::parse(line_item) else { return line_item.into() };
    url.set_path(&format!("{}/scores", url.path().trim_end_matches('/')));
    url.into()
}

fn is_gone(app: &App, platform: &Platform, course: &Course, due: &Due) -> bool {
    let call = Call::get(&due.url, "application/vnd.ims.lis.v2.lineitem+json");
    let answer = course.scope_for_items().map(|scope| Service { app, platform, scope }.call(call));
    matches!(answer, Some(Err(Failure { status: Some(404 | 410), .. })))
}

/// Gives each a timestamp that is at least a second after its last.
fn stamped(app: &App, course: &Course) -> Result<Vec<Due>> {
    let (mut batch, now) = (app.db().read(|db| scores::due(db, course.id, AT_ONCE))?, Timestamp::now());
    // One whose stamp is further ahead would wait long for a clock that was set back.
    batch.retain(|due| due.stamp.duration_since(now).abs() >= BETWEEN_SCORES);
    batch.iter_mut().for_each(|due| due.stamp = now.max(due.stamp + BETWEEN_SCORES));
    if !batch.is_empty() {
        app.db().write(|db| batch.iter().try_for_each(|due| scores::begin(db, due)))?;
    }
    Ok(batch)
}

pub fn send_some(app: &App, platform: &Platform, course: &Course) -> Result<Outcome> {
    let (batch, began) = (stamped(app, course)?, Instant::now());
    let (mut rest, mut outcome) = (batch.iter(), Outcome::NothingDue);
    while began.elapsed() < LONGEST_BATCH
        && let Some(due) = rest.next()
    {
        outcome = Outcome::Sent;
        let (url, body) = (scores_of(&due.url), body(due).to_string());
        // A line item at another site is that item's trouble, and must not hold up the others.
        if let Err(message) = platform.reach().admit(&url) {
            note_failure(app, due, &message.into(), true)?;
            continue;
        }
        let call = Call::post(&url, "application/vnd.ims.lis.v1.score+json", &body);
        let Err(failure) = (Service { app, platform, scope: SCORES }).call(call) else {
            app.db().write_quickly(|db| scores::taken(db, due))?;
            continue;
        };
        note_failure(app, due, &failure, failure.status.is_some_and(|status| status < 500))?;
        if is_general(&failure) {
            outcome = Outcome::Stopped(failure);
            break;
        }
        if matches!(failure.status, Some(404 | 410)) && is_gone(app, platform, course, due) {
            app.db().write(|db| courses::note_gone(db, due.place.item))?;
            break;
        }
    }
    if rest.len() > 0 {
        app.db().write_quickly(|db| rest.try_for_each(|due| scores::not_taken(db, due)))?;
    }
    Ok(outcome)
}

/// `is_refused` unless the platform may have taken it all the same.
fn note_failure(app: &App, due: &Due, failure: &Failure, is_refused: bool) -> Result<()> {
    // 409 says that the platform has a score as recent as ours, so a later timestamp will do.
    let backoff = if is_general(failure) || failure.status == Some(409) { SOON } else { LATER };
    let until = Timestamp::now() + backoff.after(due.failures);
    app.db().write_quickly(|db| {
        if is_refused {
            scores::not_taken(db, due)?;
        }
        scores::put_off(db, due, until, &failure.message)
    })
}
