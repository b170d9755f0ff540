//! An exam's marks, from the [`grid`] or a [`sheet`]. Both end in one preview, which is saved as one action.
//!
//! An assistant enters marks for their sections, and corrects those that they entered. Any other is the teacher's.

pub mod grid;
pub mod sheet;

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::rulings::{self, Case, reason_in};
use super::showing::{self, Filter, assignment_link};
use super::sight::Sight;
use crate::app::App;
use crate::http::{Refusal, Visit};
use base::messages::Message;
use gradebook::results::LiveAssignment;
use gradebook::review::{Changes, Reviews};
use gradebook::{Decision, Matter, Person, Ruling, Standing};

/// One exam, for one member of staff.
struct Exam<'a> {
    app: &'a App,
    visit: &'a Visit,
    sight: &'a Sight,
    live: &'a LiveAssignment,
}

/// The preview's form carries these.
#[derive(Serialize, Deserialize)]
struct Change {
    key: String,
    from: Option<f64>,
    /// `None` takes the mark back.
    to: Option<f64>,
    /// The version of what it replaces.
    seen: String,
}

/// Something that cannot be used.
struct Problem {
    line: Option<u64>,
    who: String,
    why: Message,
}

#[derive(Default)]
struct Preview {
    changes: Vec<Change>,
    problems: Vec<Problem>,
    unchanged: usize,
    empty: usize,
    /// What was pasted or uploaded, to be mended.
    sheet: Option<String>,
    /// The page of the grid to go back to.
    filter: Filter,
    reason: String,
    error: Option<Message>,
}

#[derive(Deserialize)]
pub struct Confirmed {
    /// As JSON.
    changes: String,
    #[serde(default)]
    reason: String,
}

fn mark_in(said: &Standing) -> Option<f64> {
    said.standing().iter().find_map(Ruling::whole_mark)
}

impl<'a> Exam<'a> {
    fn open(app: &'a App, visit: &'a Visit, sight: &'a Sight, name: &str) -> Result<Self, Refusal> {
        if sight.assignment(name)?.is_graded() {
            return Err(Refusal::not_found());
        }
        Ok(Self { app, visit, sight, live: rulings::open_to_rulings(&sight.current, name)? })
    }

    fn name(&self) -> &str {
        &self.live.folder.name
    }

    /// `None` unless they take this exam, in a section that is overseen.
    fn student(&self, key: &str) -> Option<&'a Person> {
        self.sight.student(key).ok().filter(|_| self.live.has(key))?;
        self.sight.current.live.everyone.get(key)
    }

    fn case<'c>(&'c self, person: &'c Person, reviews: &'c Reviews) -> Case<'c> {
        Case { current: &self.sight.current, live: self.live, person, reviews }
    }

    /// Why this member of staff cannot type over what stands.
    fn obstacle(&self, said: &Standing) -> Option<Message> {
        let is_theirs = |ruling: &Ruling| said.journal_stands() && ruling.author == self.visit.account.name;
        if said.standing().iter().any(|ruling| ruling.decision == Decision::Excuse) {
            return Some(say!("staff.is-excused"));
        }
        (!self.sight.is_teacher && !said.standing().iter().all(is_theirs))
            .then(|| say!("staff.teachers-mark"))
    }

    /// `None` if it is so already. `seen` is the version that a page showed.
    fn change(&self, case: Case, to: Option<f64>, seen: Option<&str>) -> Result<Option<Change>, Message> {
        let (key, version) = (case.person.key.clone(), case.version(Matter::Mark));
        let said = self.live.said(&key, Matter::Mark, case.reviews);
        let from = mark_in(&said);
        match (self.obstacle(&said), from) {
            _ if from == to => Ok(None),
            (Some(why), _) => Err(why),
            (_, Some(now)) if seen.is_some_and(|seen| seen != version) => {
                Err(say!("staff.now-is", score = now))
            }
            _ if seen.is_some_and(|seen| seen != version) => Err(say!("staff.now-is-empty")),
            _ if to.is_none() && !said.in_files.is_empty() => Err(say!("staff.mark-in-files")),
            _ => {
                if to.is_some() {
                    case.require_score(to)?;
                }
                Ok(Some(Change { key, from, to, seen: version }))
            }
        }
    }

    fn show(&self, preview: &Preview, status: StatusCode) -> Result<Response, Refusal> {
        let lang = self.visit.lang;
        let change = |Change { key, from, to, .. }: &Change| {
            let student = &self.sight.summary().student(key)?.term;
            Some(json!({"name": student.student, "id": student.id, "from": from, "to": to}))
        };
        let problem =
            |Problem { line, who, why }: &Problem| json!({"line": line, "who": who, "why": why.words(lang)});
        let values = json!({
            "name": self.name(),
            "link": assignment_link(self.name()),
            "changes": preview.changes.iter().filter_map(change).collect_vec(),
            "carried": json!(preview.changes).to_string(),
            "needs_reason": preview.changes.iter().any(|change| change.from.is_some()),
            "problems": preview.problems.iter().map(problem).collect_vec(),
            "unchanged": preview.unchanged,
            "empty": preview.empty,
            "sheet": preview.sheet,
            "query": preview.filter.query(),
            "reason": preview.reason,
            "error": preview.error.as_ref().map(|error| error.words(lang)),
        });
        Ok((status, showing::page(self.app, self.visit, "staff/preview.html", values)?).into_response())
    }

    /// Checks each of the `wanted` again, under the journal as it is now.
    fn review(&self, wanted: &[Change], reviews: &Reviews, preview: &mut Preview) {
        for Change { key, to, seen, .. } in wanted.iter().unique_by(|change| &change.key) {
            match self.student(key) {
                Some(person) => {
                    preview.add(None, &person.name, self.change(self.case(person, reviews), *to, Some(seen)))
                }
                None => preview.add(None, key, Err(say!("staff.stranger"))),
            }
        }
    }

    /// The reason is for those whose mark was entered before.
    fn journal_changes(&self, changes: &[Change], reason: &str, reviews: &Reviews) -> Changes {
        let of = |Change { key, from, to, .. }: &Change| {
            let (decision, reason) = (to.map_or(Decision::Note, Decision::Mark), from.map_or("", |_| reason));
            Some(self.case(self.student(key)?, reviews).changes(Matter::Mark, decision, reason))
        };
        changes.iter().filter_map(of).flatten().collect()
    }
}

impl Preview {
    fn add(&mut self, line: Option<u64>, who: &str, outcome: Result<Option<Change>, Message>) {
        match outcome {
            Ok(Some(change)) => self.changes.push(change),
            Ok(None) => self.unchanged += 1,
            Err(why) => self.problems.push(Problem { line, who: base::text::brief(who, 80), why }),
        }
    }
}

pub async fn save(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Query(filter): Query<Filter>,
    Form(confirmed): Form<Confirmed>,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    let exam = Exam::open(&app, &visit, &sight, &name)?;
    let wanted: Vec<Change> = serde_json::from_str(&confirmed.changes)
        .map_err(|_| Refusal::bad_request(say!("taking.cut-short")))?;
    let mut preview = Preview { filter, reason: confirmed.reason, ..Preview::default() };
    app.journals.change(&exam.live.folder, &visit.account.name, |reviews| {
        exam.review(&wanted, reviews, &mut preview);
        let needs_reason = preview.changes.iter().any(|change| change.from.is_some());
        let reason = match () {
            () if !preview.problems.is_empty() => Err(say!("staff.stale")),
            () if needs_reason => reason_in(&preview.reason),
            () => Ok(String::new()),
        };
        preview.error = reason.clone().err();
        Ok(reason.map(|reason| exam.journal_changes(&preview.changes, &reason, reviews)).unwrap_or_default())
    })?;
    if preview.error.is_some() {
        let status = if preview.problems.is_empty() { StatusCode::BAD_REQUEST } else { StatusCode::CONFLICT };
        return exam.show(&preview, status);
    }
    rulings::let_books_follow(&app);
    let (query, count) = (preview.filter.query(), preview.changes.len());
    Ok(Redirect::to(&format!("{}/marks?{query}&saved={count}", assignment_link(&name))).into_response())
}
