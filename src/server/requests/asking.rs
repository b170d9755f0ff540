//! The button: a team asks for a review, sees its place, and may withdraw.

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Form, Json};
use minijinja::{Value, context};
use serde::Deserialize;
use serde_json::json;

use super::appeals::{self, Draft};
use super::claims;
use super::forms::{Page, conflict, go_to, message_of, page_of, ruling_of, typed_text};
use super::staff::is_in_section;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::limits::{LONGEST_MESSAGE, MOST_REVIEW_REQUESTS};
use crate::marks::{Enrolled, Given, Reader};
use crate::student::times::moment;
use crate::submissions::Shown;
use crate::submissions::store::{self, Stored};
use base::messages::{Lang, Message};
use base::parallel::lock;
use gradebook::results::OwnMark;
use gradebook::review::{Reviews, Topic};
use gradebook::{Awaited, Counting, Decision, Record, ReviewMode, ReviewState, Status};

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/api/v1/submissions/{id}/review-request", Access::Student, ask_by_api),
        Route::post("/assignments/{name}/review/request", Access::Student, ask_on_page),
        Route::post("/assignments/{name}/review/withdraw", Access::Student, withdraw),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked {
    submission: String,
    question: String,
}

/// Where a team's review stands.
#[derive(Default)]
struct Place {
    /// From 1, among those of the student's section that nobody holds.
    number: Option<usize>,
    holder: Option<String>,
}

fn place_of(student: &Enrolled, given: &Given) -> Result<Place> {
    let (queue, person) = (claims::queue(&student.app)?, &student.person);
    let Some(index) = queue.iter().position(|own| own.ticket.is_of(given.name(), &person.key)) else {
        return Ok(Place::default());
    };
    let waiting = queue[..index].iter().filter(|other| other.holder.is_none());
    let ahead = waiting
        .filter(|other| is_in_section(&student.current, &other.ticket.team, person.section.as_deref()));
    let holder = queue[index].holder.clone();
    Ok(Place { number: holder.is_none().then_some(ahead.count() + 1), holder })
}

/// Of two that earn the same and are as late, the one that is asked for counts.
fn would_count(wanted: &Stored, counted: &Record, given: &Given) -> bool {
    let days_late = |time| given.window.deadline.map(|deadline| given.rules.days_late(time, deadline));
    let is_as_good = wanted.outcome.as_ref().is_some_and(|own| own.score == Some(counted.automatic_score()))
        && counted.time.is_some_and(|time| days_late(time.at) == days_late(wanted.receipt.received));
    counted.receipt.as_ref() == Some(&wanted.receipt.id)
        || (given.rules.serving.counts == Counting::Best && is_as_good)
}

/// A review is of the submission that counts. One that is not graded yet may turn out to.
fn objection_to(
    wanted: &Stored,
    given: &Given,
    own: Option<&OwnMark>,
    reviews: &Reviews,
    lang: Lang,
) -> Option<Message> {
    if given.hides_results {
        return Some(say!("requests.hidden"));
    }
    if own.is_some_and(|own| own.mark.overridden || own.mark.status == Status::Excused) {
        return Some(say!("requests.set-by-hand"));
    }
    let reviewed = reviews.last_finish(&given.team).map(|finish| finish.version);
    let graded = wanted.outcome.as_ref().filter(|outcome| outcome.score.is_some());
    let (Some(outcome), Some((own, counted))) =
        (graded, own.and_then(|own| Some((own, own.record.as_ref()?))))
    else {
        return reviewed.map(|_| say!("requests.not-graded"));
    };
    if !would_count(wanted, counted, given) {
        let time = counted.time.map(|time| moment(time.at, given.rules, lang)).unwrap_or_default();
        return Some(say!("requests.other-counts", time = time));
    }
    let has_new_rules = own.review_state == ReviewState::Changed && counted.has_version(&outcome.version);
    (reviewed == Some(&outcome.version) && !has_new_rules).then(|| say!("requests.reviewed-already"))
}

/// Returns whether the team had an open request already. That one keeps its place.
fn ask(
    student: &Enrolled,
    given: &Given,
    Asked { submission, question }: &Asked,
    lang: Lang,
) -> Result<bool, Refusal> {
    let (app, live, question) = (&student.app, given.unfrozen()?, typed_text(question, LONGEST_MESSAGE)?);
    let marks = student.marks(Reader::Student, lang)?;
    let all = app.db().read(|db| store::of_team(db, given.name(), &given.team))?;
    let wanted = all.iter().find(|own| own.receipt.id == *submission).ok_or_else(Refusal::not_found)?;
    let _turn = lock(&app.requests.turn);
    let (is_held, mut is_repeated) = (place_of(student, given)?.holder.is_some(), false);
    app.journals.change(&live.folder, &student.person.name, |reviews| {
        let open = reviews.open_request(&given.team);
        is_repeated = open.is_some();
        // The files must not change under their reader for nothing.
        let being_read =
            open.as_ref().filter(|open| is_held || reviews.is_read_since(&given.team, open.since));
        let receipt = being_read.map_or(&**submission, |open| open.receipt);
        match open.as_ref().filter(|open| open.receipt == receipt) {
            Some(open) if question.is_empty() || open.asked.iter().any(|(own, _)| own.note == question) => {
                return Ok(Vec::new());
            }
            Some(_) => {}
            None => objection_to(wanted, given, marks.of(given.name()), reviews, lang)
                .map_or(Ok(()), |why| Err(conflict(why)))?,
        }
        if reviews.all_requests(&given.team).len() >= MOST_REVIEW_REQUESTS {
            return Err(conflict(say!("requests.too-many", most = MOST_REVIEW_REQUESTS)));
        }
        // Each member has it, so leaving the team does not end it.
        let for_member =
            |key: &String| ruling_of(key, Topic::Request, Decision::Requested(receipt.into()), &question);
        Ok(given.team.iter().flat_map(for_member).collect())
    })?;
    Ok(is_repeated)
}

/// Whatever type it claims, since `curl -d` calls JSON a form.
fn question_in(body: &[u8]) -> Option<String> {
    if body.is_empty() || body.starts_with(b"question=") {
        return Some(serde_urlencoded::from_bytes::<Asked>(body).ok()?.question);
    }
    let fields: serde_json::Map<_, _> = serde_json::from_slice(body).ok()?;
    fields.get("question").map_or(Some(""), |question| question.as_str()).map(String::from)
}

async fn ask_by_api(
    State(app): State<App>,
    visit: Visit,
    Path(id): Path<String>,
    body: Bytes,
) -> Result<(StatusCode, Json<serde_json::Value>), Refusal> {
    let receipt = Shown::find(&app, &visit.account, &id)?.receipt;
    let student = Enrolled::new(&app, &visit.account.key)?;
    let given = student.given(&receipt.assignment)?;
    let question = question_in(&body).ok_or_else(|| Refusal::bad_request(say!("requests.bad-body")))?;
    let repeated = ask(&student, &given, &Asked { submission: id.clone(), question }, visit.lang)?;
    let open = |reviews: &Reviews| {
        reviews.open_request(&given.team).map(|open| (open.receipt.to_owned(), open.since))
    };
    let (submission, requested) = given.read_journal(&student, open)?.unwrap_or((id, student.now));
    let place = place_of(&student, &given)?;
    let answer = json!({
        "submission": submission,
        "requested": requested,
        "state": if place.holder.is_some() { "claimed" } else { "waiting" },
        "place": place.number,
        "repeated": repeated,
        "url": app.link(&format!("{}/review", page_of(&given))),
    });
    Ok((StatusCode::CREATED, Json(answer)))
}

async fn ask_on_page(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Form(asked): Form<Asked>,
) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let given = student.given(&name)?;
    let draft = Draft { form: "request", text: &asked.question };
    match ask(&student, &given, &asked, visit.lang) {
        Ok(_) => go_to(&format!("{}#review", page_of(&given))),
        Err(refusal) => appeals::page_again(&student, &given, &visit, &refusal, draft),
    }
}

async fn withdraw(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let given = student.given(&name)?;
    let (live, _turn) = (given.unfrozen()?, lock(&app.requests.turn));
    let is_held = place_of(&student, &given)?.holder.is_some();
    app.journals.change(&live.folder, &student.person.name, |reviews| {
        match reviews.open_request(&given.team) {
            Some(open) if is_held || reviews.is_read_since(&given.team, open.since) => {
                Err(conflict(say!("requests.too-late-to-withdraw")))
            }
            Some(_) => Ok(given.team.iter().map(|key| (Topic::Request.of(key), None)).collect()),
            None => Ok(Vec::new()),
        }
    })?;
    go_to(&format!("{}#review", page_of(&given)))
}

/// For the macro `review`. It is none where there is nothing to ask about.
pub fn card(student: &Enrolled, given: &Given, own: Option<&OwnMark>, lang: Lang) -> Result<Value> {
    let (team, key, rules) = (&given.team, &student.person.key, given.rules);
    let all = student.app.db().read(|db| store::of_team(db, given.name(), team))?;
    let awaits = |awaited| own.is_some_and(|own| own.mark.awaits.contains(&awaited));
    let is_outdated =
        awaits(Awaited::Review) && own.is_some_and(|own| own.review_state == ReviewState::Changed);
    let may_wait =
        |reviews: &Reviews| reviews.open_request(team).is_some() || reviews.open_appeal(team).is_some();
    let is_queued = given.live.is_some() && (is_outdated || given.read_journal(student, may_wait)?);
    let place = if is_queued { place_of(student, given)? } else { Place::default() };
    let may_appeal = appeals::objection(given, own).is_none();
    given.read_journal(student, |reviews| {
        let (open, conversation) = (reviews.open_request(team), reviews.conversation(key));
        if all.is_empty() && conversation.is_empty() && !may_appeal {
            return Value::from(());
        }
        let is_begun = place.holder.is_some() || open.as_ref().is_some_and(|open| reviews.is_read_since(team, open.since));
        let can_change = given.live.is_some() && !(open.is_some() && is_begun);
        let offered = all.iter().rev().find(|wanted| objection_to(wanted, given, own, reviews, lang).is_none());
        let counted = own.and_then(|own| own.record.as_ref()?.receipt.as_ref());
        let is_asked = |wanted: &&Stored| {
            open.as_ref().is_some_and(|open| open.receipt == wanted.receipt.id || counted == Some(&wanted.receipt.id))
        };
        let offered = offered.filter(|wanted| can_change && !is_asked(wanted)).map(|Stored { receipt, .. }| {
            context! { id => &receipt.id, time => moment(receipt.received, rules, lang) }
        });
        let finish = reviews.last_finish(team).filter(|_| !given.hides_results).map(|finish| {
            context! { author => &finish.entry.author, time => moment(finish.entry.time, rules, lang) }
        });
        let reply = conversation.last().filter(|(ruling, _)| !ruling.awaits_reply());
        context! {
            address => format!("{}/review", page_of(given)),
            offered, finish, is_outdated, may_appeal,
            is_requested => open.is_some() && given.live.is_some(),
            may_withdraw => open.is_some() && can_change,
            awaits_reply => conversation.last().is_some_and(|(ruling, _)| ruling.awaits_reply()),
            reply => reply.map(|said| message_of(rules, *said, lang)),
            has_messages => !conversation.is_empty(),
            is_read_anyway => rules.review == ReviewMode::Always && own.is_some_and(|own| !own.mark.awaiting.is_empty()),
            closed => given.unfrozen().err().map(|why| why.message).or(given.hides_results.then(|| say!("requests.hidden"))).map(|why| why.words(lang)),
            place => place.number,
            holder => place.holder,
            section => student.person.section.clone(),
            longest => LONGEST_MESSAGE,
        }
    })
}
