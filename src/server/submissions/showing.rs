//! One submission as its reader may see it. The API, the pages and a push all show this.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::store::{self, Stored};
use crate::accounts::{Account, Role};
use crate::app::App;
use crate::grading::{Job, MOST_STARTS, Place};
use crate::http::Refusal;
use crate::marks::Enrolled;
use crate::staff::notes;
use engine::grade::StudentReport;
use gradebook::received::Receipt;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Queued,
    Running,
    Graded,
    /// A fault of ours or of the course. It is tried again.
    Failed,
}

pub struct Shown {
    pub receipt: Receipt,
    pub state: State,
    /// While it is queued.
    pub place: Option<Place>,
    /// Once it is graded.
    pub report: Option<StudentReport>,
    /// The report has the public cases alone, until the deadline.
    pub hides_results: bool,
    /// What staff wrote to all who make its mistakes, each after its author's name.
    pub notes: Vec<String>,
}

impl State {
    /// A result under an earlier course is none.
    pub fn of(app: &App, stored: &Stored) -> Self {
        let course = app.current().edition.digest_of(&stored.receipt.assignment).map(String::from);
        let is_current = stored.course.is_some() && (course.is_none() || course == stored.course);
        match (is_current, stored.is_failed) {
            (true, false) => Self::Graded,
            _ if app.queue.is_running(&stored.receipt.id) => Self::Running,
            (true, true) => Self::Failed,
            // A regrade's fault is not stored, since the earlier result stays.
            (false, _) if stored.starts >= MOST_STARTS || app.queue.is_failing(&stored.receipt.id) => {
                Self::Failed
            }
            (false, _) => Self::Queued,
        }
    }

    pub fn is_over(self) -> bool {
        matches!(self, Self::Graded | Self::Failed)
    }
}

impl Shown {
    /// What is someone else's is as if it did not exist.
    pub fn find(app: &App, reader: &Account, id: &str) -> Result<Self, Refusal> {
        let stored = app.db().read(|db| store::find(db, id))?.ok_or_else(Refusal::not_found)?;
        let (authors, current) = (&stored.receipt.authors, app.current());
        if reader.role != Role::Student {
            let section_of = |key| current.students.get(key).and_then(|person| person.section.as_deref());
            let is_theirs = authors.iter().any(|key| reader.oversees(section_of(key)));
            return if is_theirs { Ok(Self::of(app, stored, false)?) } else { Err(Refusal::not_found()) };
        }
        let student = Enrolled::new(app, &reader.key)?;
        let given = student.given(&stored.receipt.assignment)?;
        if !authors.iter().any(|author| given.team.contains(author)) {
            return Err(Refusal::not_found());
        }
        Ok(Self::of(app, stored, given.hides_results)?)
    }

    /// [`Self::find`], once it is graded or the time is up.
    pub async fn wait_for(app: &App, reader: &Account, id: &str, longest: Duration) -> Result<Self, Refusal> {
        let (mut finished, end) = (app.queue.listen(), tokio::time::Instant::now() + longest);
        let shown = Self::find(app, reader, id)?;
        if shown.state.is_over() {
            return Ok(shown);
        }
        // Someone looks at it, so if it is a regrade it no longer waits behind the others.
        app.queue.hurry(Job::of(&shown.receipt));
        while let Some(Ok(graded)) =
            app.stopping.run_until_cancelled(tokio::time::timeout_at(end, finished.recv())).await
        {
            if graded.is_ok_and(|graded| *graded != *id) {
                continue;
            }
            let shown = Self::find(app, reader, id)?;
            if shown.state.is_over() {
                return Ok(shown);
            }
        }
        Self::find(app, reader, id)
    }

    pub fn of(app: &App, stored: Stored, hides_results: bool) -> Result<Self> {
        let (state, id) = (State::of(app, &stored), &stored.receipt.id);
        let record =
            (state == State::Graded).then(|| app.db().read(|db| store::record(db, id))).transpose()?;
        let show = if hides_results { StudentReport::of_public_cases } else { StudentReport::of };
        let whole = record.and_then(|record| record.report);
        let notes_on = |whole| notes::for_submission(app, &stored.receipt, whole, hides_results);
        let notes = whole.as_ref().map(notes_on).transpose()?.unwrap_or_default();
        let report = whole.as_ref().map(show);
        let place = (state == State::Queued).then(|| app.queue.place_of(id, app.slots())).flatten();
        Ok(Self { receipt: stored.receipt, state, place, report, hides_results, notes })
    }
}
