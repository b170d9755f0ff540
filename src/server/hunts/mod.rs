//! `hunt = true`: a fresh small input for someone who fails hidden cases alone. It is sought once somebody looks at the
//! submission, so a restart has nothing to recover.

mod searching;

use std::collections::VecDeque;
use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::app::App;
use crate::db::{Json, Queries};
use crate::submissions::Shown;
use author::FailingInput;
use base::messages::Lang;
use base::parallel::lock;
use engine::grade::Report;
use gradebook::received::Receipt;
pub use searching::work;

/// Those that wait, the next first. Each student has one place, for the submission that was looked at last.
#[derive(Default)]
pub struct Hunts(Mutex<VecDeque<Receipt>>);

#[derive(Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Hunt {
    Searching,
    Found {
        tried: usize,
        failing: Box<FailingInput>,
    },
    None {
        tried: usize,
    },
    /// The exercise allows no search, or a fault stopped it. The cause is in the log.
    Unavailable,
}

impl Hunts {
    fn add(&self, receipt: &Receipt) {
        let mut waiting = lock(&self.0);
        match waiting.iter_mut().find(|other| other.sender == receipt.sender) {
            Some(place) => place.clone_from(receipt),
            None => waiting.push_back(receipt.clone()),
        }
    }

    fn next(&self) -> Option<Receipt> {
        lock(&self.0).pop_front()
    }
}

/// A public case that counts, and fails, is a failing input already.
fn fails_hidden_cases_alone(report: &Report) -> bool {
    let mut failed = report.cases.iter().filter(|case| !case.passed() && case.weight > 0.0).peekable();
    report.build_failure.is_none() && failed.peek().is_some() && failed.all(|case| case.hidden)
}

fn stored(app: &App, id: &str, course: &str) -> Result<Option<Hunt>> {
    let sql = "SELECT ending FROM hunts WHERE submission = ? AND course = ?";
    app.db().read(|db| db.one(sql, [id, course], |row| Ok(row.get::<_, Json<_>>(0)?.0)))
}

impl Hunt {
    /// `None` unless the submission gets one. One that is yet to be made is asked for.
    pub fn of(app: &App, Shown { receipt, report, hides_results, .. }: &Shown) -> Result<Option<Self>> {
        let current = app.current();
        let section = current.students.get(&receipt.sender).and_then(|person| person.section.as_deref());
        let assignment = current.edition.term.named(&receipt.assignment);
        let is_offered = assignment.is_some_and(|own| own.rules.of_section(section).serving.hunt);
        let is_due = is_offered && !hides_results && report.as_deref().is_some_and(fails_hidden_cases_alone);
        let Some(course) = current.edition.digest_of(&receipt.assignment).filter(|_| is_due) else {
            return Ok(None);
        };
        Ok(Some(match stored(app, &receipt.id, course)? {
            Some(ended) => ended,
            None if app.jobs == 0 => Self::Unavailable,
            None => {
                app.hunts.add(receipt);
                Self::Searching
            }
        }))
    }

    /// One that was made under the course as it is now. None is asked for.
    pub fn ended(app: &App, Shown { receipt, hides_results, .. }: &Shown) -> Result<Option<Self>> {
        let current = app.current();
        let course = current.edition.digest_of(&receipt.assignment).filter(|_| !hides_results);
        course.map_or(Ok(None), |course| stored(app, &receipt.id, course))
    }

    /// For the API. Its fields are named as those of `gabarito hunt`.
    pub fn json(&self, lang: Lang) -> Value {
        let (state, tried, failing) = match self {
            Self::Searching => ("searching", None, None),
            Self::Found { tried, failing } => ("found", Some(tried), Some(failing)),
            Self::None { tried } => ("none", Some(tried), None),
            Self::Unavailable => ("unavailable", None, None),
        };
        json!({
            "state": state,
            "found": failing.is_some(),
            "tried": tried,
            "input": failing.map(|own| &own.input),
            "expected": failing.map(|own| &own.expected),
            "actual": failing.map(|own| &own.actual),
            "function": failing.map(|own| &own.function),
            "verdict": failing.map(|own| own.finding.verdict),
            "message": failing.map(|own| own.finding.message.words(lang)),
            "caution": failing.and_then(|own| Some(own.caution.as_ref()?.words(lang))),
        })
    }
}
