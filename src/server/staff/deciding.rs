//! One student's work in one assignment, where the teacher gives an extension, sets the mark, or excuses.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rulings::{self, Case, reason_in, score_in};
use super::showing::{self, Filter, desk_link, student_link, work_link};
use super::sight::Sight;
use super::{history, students};
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::marks::{Enrolled, Reader};
use crate::submissions::store::{self, Stored};
use base::messages::{Lang, Message};
use gradebook::review::{Changes, Topic};
use gradebook::{Decision, Matter, Ruling};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Action {
    #[default]
    Extend,
    TakeBackExtension,
    Mark,
    Excuse,
    TakeBackMark,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Typed {
    action: Action,
    #[serde(default)]
    value: String,
    #[serde(default)]
    reason: String,
    /// The version of what it replaces.
    seen: String,
}

impl Action {
    fn matter(self) -> Matter {
        if matches!(self, Self::Extend | Self::TakeBackExtension) { Matter::Deadline } else { Matter::Mark }
    }
}

pub fn team_of(student: &Enrolled, name: &str) -> Result<Vec<String>> {
    let Enrolled { app, current, person, .. } = student;
    match current.live.assignment(name) {
        Some(live) => app.teams.of(current, live, &person.key),
        None => Ok(vec![person.key.clone()]),
    }
}

/// Their team, times and count of submissions, for the `about` macro.
pub fn about(student: &Enrolled, sight: &Sight, name: &str) -> Result<Value, Refusal> {
    let Enrolled { app, current, person, .. } = student;
    let (team, assignment) = (team_of(student, name)?, sight.assignment(name)?);
    let (rules, live) =
        (assignment.rules.of_section(person.section.as_deref()), current.live.assignment(name));
    let window =
        live.map(|live| app.journals.read(&live.folder, |reviews| Ok(live.window(person, &team, reviews))));
    let window = window.transpose()?.unwrap_or(gradebook::Window::of(&rules.serving, rules.deadline, None));
    let teammate = |key: &String| {
        let name = sight.summary().student(key).map_or(key, |listed| &listed.term.label);
        json!({"name": name, "link": sight.student(key).ok().map(|_| student_link(key))})
    };
    let entry = sight.summary().progress(name).entry(&person.key);
    let shown = |moment: Option<Timestamp>| moment.map(|moment| showing::time(rules, moment));
    Ok(json!({
        "teammates": team.iter().filter(|key| **key != person.key).map(teammate).collect_vec(),
        "deadline": shown(window.deadline),
        "closes": shown(window.closes.filter(|closes| Some(*closes) != window.deadline)),
        "is_extended": window.is_extended,
        "submissions": entry.map_or(0, |entry| entry.submissions),
        "desk": entry.and_then(|entry| entry.handin).map(|_| desk_link(name, &person.key)),
    }))
}

/// What the files and the journal say on a matter, and which stands.
fn said_on(case: Case, matter: Matter, lang: Lang) -> Value {
    let said = case.live.said(&case.person.key, matter, case.reviews);
    let word = |ruling: &Ruling, by: &str, stands: bool| {
        let what = history::describe(&ruling.decision, case.live.rules_for(case.person));
        json!({"what": what.words(lang), "why": ruling.note, "by": by, "stands": stands})
    };
    let in_journal = said.in_journal.iter().map(|ruling| word(ruling, &ruling.author, said.journal_stands()));
    // The file is a published copy, whose folder would only confuse.
    let in_files =
        said.in_files.iter().map(|row| word(row, base::paths::name_of(&row.author), !said.journal_stands()));
    json!({
        "words": in_journal.chain(in_files).collect_vec(),
        "has_files": !said.in_files.is_empty(),
        "can_take_back": said.in_journal.is_some(),
        "seen": case.version(matter),
    })
}

fn render(
    app: &App,
    visit: &Visit,
    (key, name): &(String, String),
    filter: &Filter,
    refused: Option<(&Typed, &Message)>,
) -> Result<Response, Refusal> {
    let (sight, lang) = (Sight::new(app, &visit.account), visit.lang);
    let student = students::enrolled(app, &sight, key)?;
    let (current, person) = (&*sight.current, &student.person);
    if !students::assignments_of(&student).contains(&&**name) {
        return Err(Refusal::not_found());
    }
    let (assignment, marks) = (sight.assignment(name)?, student.marks(Reader::Staff, lang)?);
    let rules = assignment.rules.of_section(person.section.as_deref());
    let counted = marks.of(name).and_then(|own| own.record.as_ref()?.receipt.as_ref());
    let submission = |Stored { receipt, outcome, is_failed, .. }: &Stored| {
        json!({
            "id": receipt.id,
            "time": showing::time(rules, receipt.received),
            "sender": sight.summary().student(&receipt.sender).map(|listed| &listed.term.label),
            "score": outcome.as_ref().and_then(|outcome| outcome.score),
            "is_failed": is_failed,
            "counts": counted == Some(&receipt.id),
        })
    };
    let team = team_of(&student, name)?;
    let sent = app.db().read(|db| store::of_team(db, name, &team))?;
    let (submissions, pager) = filter.page_of(sent.iter().rev());
    let live = current.live.assignment(name).filter(|live| live.has(key));
    let said = live.map(|live| {
        app.journals.read(&live.folder, |reviews| {
            let [deadline, mark] = [Matter::Deadline, Matter::Mark]
                .map(|on| said_on(Case { current, live, person, reviews }, on, lang));
            Ok(json!({"deadline": deadline, "mark": mark, "max_score": live.max_score()}))
        })
    });
    let said = said.transpose()?;
    let values = json!({
        "name": name,
        "link": showing::assignment_link(name),
        "student": person.name,
        "student_link": student_link(key),
        "cell": marks.student.marks.iter().find(|cell| cell.assignment == current.edition.term.column_of(name)),
        "about": about(&student, &sight, name)?,
        "is_frozen": assignment.is_frozen,
        "can_extend": assignment.is_graded() && rules.deadline.is_some(),
        "zone": showing::zone_name(rules),
        "said": said,
        "submissions": submissions.into_iter().map(submission).collect_vec(),
        "pager": pager,
        "decisions": history::decisions(&student, &[name], lang)?,
        "is_saved": filter.saved.is_some(),
        "typed": refused.map(|(typed, _)| typed),
        "error": refused.map(|(_, why)| why.words(lang)),
    });
    showing::page(app, visit, "staff/deciding.html", values)
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(place): Path<(String, String)>,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    render(&app, &visit, &place, &filter, None)
}

fn changes_for(case: Case, team: &[String], typed: &Typed) -> Result<Changes, Message> {
    let matter = typed.action.matter();
    let said = case.live.said(&case.person.key, matter, case.reviews);
    let decision = match typed.action {
        Action::Extend => Decision::Extension(case.extension_in(&typed.value, team)?),
        Action::Mark => Decision::Mark(score_in(&typed.value)?),
        Action::Excuse => Decision::Excuse,
        _ if said.in_journal.is_none() => return Err(say!("staff.nothing-to-take-back")),
        Action::TakeBackExtension | Action::TakeBackMark => Decision::Note,
    };
    match decision {
        Decision::Mark(score) => case.require_score(Some(score))?,
        Decision::Excuse => case.require_score(None)?,
        _ => {}
    }
    let outcome = case.reviews.ruling(&case.person.key, Topic::Presentation);
    let is_annulled = outcome.is_some_and(|(ruling, _)| matches!(ruling.decision, Decision::Missed(_)));
    if is_annulled && matches!(decision, Decision::Mark(_)) {
        return Err(say!("staff.not-accepted"));
    }
    let reason = reason_in(&typed.reason)?;
    if matches!(said.standing(), [only] if only.decision == decision && only.note == reason) {
        return Err(say!("staff.same-already"));
    }
    Ok(case.changes(matter, decision, &reason))
}

fn decide(app: &App, visit: &Visit, (key, name): &(String, String), typed: &Typed) -> Result<(), Refusal> {
    let student = students::enrolled(app, &Sight::new(app, &visit.account), key)?;
    let (current, person) = (&*student.current, &student.person);
    let live = Some(rulings::open_to_rulings(current, name)?).filter(|live| live.has(key));
    let (live, team) = (live.ok_or_else(Refusal::not_found)?, team_of(&student, name)?);
    Ok(app.journals.change(&live.folder, &visit.account.name, |reviews| {
        let case = Case { current, live, person, reviews };
        if case.version(typed.action.matter()) != typed.seen {
            return Err(Refusal::conflict(say!("staff.stale")).into_error());
        }
        changes_for(case, &team, typed).map_err(|why| Refusal::bad_request(why).into_error())
    })?)
}

pub async fn save(
    State(app): State<App>,
    visit: Visit,
    Path(place): Path<(String, String)>,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    if let Err(Refusal { status, message, .. }) = decide(&app, &visit, &place, &typed) {
        let page = render(&app, &visit, &place, &Filter::default(), Some((&typed, &message)))?;
        return Ok((status, page).into_response());
    }
    rulings::let_books_follow(&app);
    Ok(Redirect::to(&format!("{}?saved=1", work_link(&place.0, &place.1))).into_response())
}
