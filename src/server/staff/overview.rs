//! The course at a glance, and what needs a person.

use anyhow::Result;
use axum::extract::State;
use axum::response::Response;
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::downloads;
use super::showing::{self, assignment_link, work_link};
use super::sight::Sight;
use super::summary::Stage;
use crate::app::App;
use crate::db::{Queries, Time};
use crate::http::{Refusal, Visit};
use crate::submissions::store;
use base::messages::Message;
use base::text;
use gradebook::term::Assignment;

const FAULTS_SHOWN: usize = 5;

pub async fn show(State(app): State<App>, visit: Visit) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    let all = &sight.current.edition.term.assignments;
    let needs = all.iter().filter(|own| !own.is_frozen).flat_map(|own| needs_in(&sight, own));
    let needs =
        needs.map(|(name, what, link)| json!({"name": name, "what": what.words(visit.lang), "link": link}));
    let trouble = app.books.trouble();
    let values = json!({
        "students": sight.students().count(),
        "assignments": all.iter().map(|own| row_of(&sight, own)).collect_vec(),
        "zone": all.first().map(|own| showing::zone_name(&own.rules)),
        "needs": needs.collect_vec(),
        "faults": faults(&app, &sight)?,
        "queue": app.queue.load(),
        "workers": crate::workers::overview(&app, sight.is_teacher),
        "is_disk_full": app.room.require(0).is_err() || !app.room.allows_grading(),
        "is_behind": trouble.is_some(),
        // It may name anyone.
        "trouble": trouble.filter(|_| sight.is_teacher),
        "is_new": sight.is_teacher && !has_invited(&app)?,
        "downloads": downloads::links(&app, &sight, None),
    });
    showing::page(&app, &visit, "staff/overview.html", values)
}

fn has_invited(app: &App) -> Result<bool> {
    let sql = "SELECT 1 FROM accounts WHERE role = 'student'
        AND (password IS NOT NULL OR EXISTS (SELECT 1 FROM credentials WHERE account = key))";
    Ok(app.db().read(|db| db.one(sql, [], |_| Ok(())))?.is_some())
}

/// What the `times` and `phase` macros take.
pub fn timing(assignment: &Assignment) -> Value {
    let (rules, now) = (&assignment.rules, Timestamp::now());
    let phase = match () {
        () if assignment.is_frozen => "frozen",
        () if !rules.with_sections().any(|own| own.serving.has_opened(now)) => "to-come",
        () if !assignment.is_graded() => "typed",
        () if rules.with_sections().all(|own| own.deadline.is_some_and(|due| due < now)) => "past",
        () => "open",
    };
    let shown = |moment: Option<Timestamp>| moment.map(|moment| showing::time(rules, moment));
    json!({
        "phase": phase,
        "opens": shown(rules.serving.opens),
        "deadline": shown(rules.deadline),
        "closes": shown(rules.serving.closes.filter(|closes| Some(*closes) != rules.deadline)),
        "differs": rules.with_sections().any(|own| own.deadline != rules.deadline),
    })
}

fn row_of(sight: &Sight, assignment: &Assignment) -> Value {
    let progress = sight.summary().progress(&assignment.name);
    let tally = sight.tally(progress);
    json!({
        "name": assignment.name,
        "link": assignment_link(&assignment.name),
        "timing": timing(assignment),
        "begun": tally.begun(),
        "expected": tally.expected(),
        "mean": tally.mean(),
        "max_score": progress.max_score,
    })
}

/// Each with the assignment's name, and where it is seen to.
fn needs_in<'a>(sight: &Sight, assignment: &'a Assignment) -> Vec<(&'a str, Message, String)> {
    let (name, progress) = (&assignment.name, sight.summary().progress(&assignment.name));
    let (tally, link) = (sight.tally(progress), assignment_link(name));
    let open = progress.questions.iter().filter(|question| sight.is_teacher && !question.is_settled);
    let doubts = open.count();
    let awaits_marks =
        !assignment.is_graded() && (assignment.rules.is_due(Timestamp::now()) || tally.begun() > 0);
    let lacking = if awaits_marks { tally.at(Stage::NotBegun) } else { 0 };
    let all = [
        (doubts, say!("staff.need-doubts", count = doubts), "/staff/doubts".into()),
        (
            tally.unmarked,
            say!("staff.need-unmarked", count = tally.unmarked),
            format!("{link}?only=unmarked"),
        ),
        (lacking, say!("staff.need-marks", count = lacking), format!("{link}/marks?only=lacking")),
        (tally.reviews, say!("staff.need-reviews", count = tally.reviews), "/staff/requests".into()),
        (
            tally.presentations,
            say!("staff.need-presentations", count = tally.presentations),
            "/staff/presentations".into(),
        ),
    ];
    all.into_iter().filter(|(count, ..)| *count > 0).map(|(_, what, link)| (&**name, what, link)).collect()
}

/// The submissions that a fault of ours or of the course has stopped, and a few of them. A cause may name paths and
/// hidden cases, so it is the teacher's.
fn faults(app: &App, sight: &Sight) -> Result<Value> {
    let (edition, mut count, mut shown) = (&sight.current.edition, 0, Vec::new());
    for Assignment { name, rules, .. } in &edition.term.assignments {
        let Some(course) = edition.digest_of(name) else { continue };
        let sql = "SELECT id, sender, received FROM submissions WHERE assignment = ? AND course = ? AND is_failed = 1";
        let failed: Vec<(String, String, Time)> =
            app.db().read(|db| db.all(sql, [&**name, course], |row| row.try_into()))?;
        for (id, sender, Time(time)) in failed {
            let Ok(listed) = sight.student(&sender) else { continue };
            count += 1;
            if shown.len() < FAULTS_SHOWN {
                let cause = app.db().read(|db| store::record(db, &id))?.error.filter(|_| sight.is_teacher);
                shown.push(json!({
                    "name": name,
                    "student": listed.term.label,
                    "link": work_link(&sender, name),
                    "time": showing::time(rules, time),
                    "cause": cause.map(|cause| text::brief(cause, 400)),
                }));
            }
        }
    }
    Ok(json!({"count": count, "shown": shown}))
}
