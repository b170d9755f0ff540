//! The ranking as students see it, and as staff do.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use rusqlite::Connection;
use serde::Deserialize;
use serde_json::{Value, json};

use super::board::{Audience, Line};
use super::board_for;
use super::names::{self, Name};
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::marks::{Enrolled, Given};
use crate::staff::showing::{self, Filter, assignment_link, work_link};
use crate::student::address_of;
use base::messages::Lang;
use engine::report::words::fraction;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    name: String,
    leave: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Removal {
    student: String,
    name: String,
}

/// `names` are as its reader may see them.
fn row_of(line: &Line, names: Vec<Value>, is_own: bool, lang: Lang) -> Value {
    let standing = line.standing.as_ref();
    let multiples = standing.iter().flat_map(|standing| &standing.multiples);
    json!({
        "place": line.place,
        "names": names,
        "is_own": is_own,
        "score": standing.map(|own| fraction(own.score, own.max_score, lang)),
        "multiples": multiples.map(|own| own.map(|(by, multiple)| by.multiple(multiple).words(lang))).collect_vec(),
    })
}

fn change_names(app: &App, assignment: &str, change: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
    app.db().write(change)?;
    if let Some(board) = app.current().summary.rankings.get(assignment) {
        board.forget_names();
    }
    Ok(())
}

/// `refused` is a name that they typed, and why it will not do.
fn page(
    student: &Enrolled,
    given: &Given,
    visit: &Visit,
    filter: &Filter,
    refused: Option<(&str, String)>,
) -> Result<Response, Refusal> {
    let (app, name) = (&student.app, given.name());
    let audience = if given.hides_results { Audience::BeforeHidden } else { Audience::Students };
    let list = board_for(student, given)?.list(app.db(), audience)?;
    let chosen = app.db().read(|db| names::of_student(db, name, &student.person.key))?;
    let own = list.line_of(&given.team);
    let row = |line: &Line| {
        let names = line.names.iter().map(|(_, name)| json!({"name": name})).collect();
        row_of(line, names, own.is_some_and(|own| std::ptr::eq(own, line)), visit.lang)
    };
    let (lines, pager) = filter.page_of(list.lines.iter());
    let (typed, error) = refused.unzip();
    let values = json!({
        "name": name,
        "back": address_of(name),
        "columns": list.columns,
        "rows": lines.into_iter().map(row).collect_vec(),
        "pager": pager,
        "place": own.and_then(|own| own.place),
        "count": list.lines.len(),
        "hides_results": given.hides_results,
        "has_team": given.team.len() > 1,
        "chosen": chosen.name,
        "was_removed": chosen.was_removed,
        "typed": typed.or(chosen.name.as_deref()).unwrap_or_default(),
        "longest": names::LONGEST,
        "error": error,
    });
    showing::page(app, visit, "ranking/ranking.html", values)
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    let student = Enrolled::new(&app, &visit.account.key)?;
    page(&student, &student.given(&name)?, &visit, &filter, None)
}

pub async fn choose(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Form(choice): Form<Choice>,
) -> Result<Response, Refusal> {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let given = student.given(&name)?;
    board_for(&student, &given)?;
    let (assignment, key) = (given.name(), &student.person.key);
    let save = || -> Result<(), Refusal> {
        let name = choice.leave.is_none().then(|| Name::typed_by(&student, &choice.name)).transpose()?;
        Ok(change_names(&app, assignment, |db| match name {
            Some(name) => name.save(db, assignment, key),
            None => names::withdraw(db, assignment, key),
        })?)
    };
    let Err(refusal) = save() else {
        return Ok(Redirect::to(&format!("{}/ranking", address_of(assignment))).into_response());
    };
    let refused = Some((&*choice.name, refusal.message.words(visit.lang)));
    Ok((refusal.status, page(&student, &given, &visit, &Filter::default(), refused)?).into_response())
}

pub async fn show_to_staff(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    let current = app.current();
    let board = current.summary.rankings.get(&name).ok_or_else(Refusal::not_found)?;
    let list = board.list(app.db(), Audience::Staff)?;
    let overseen =
        |key: &String| current.students.get(key).filter(|own| visit.account.oversees(own.section.as_deref()));
    let with_person = |(key, chosen): &(String, String)| {
        Some(
            json!({"name": chosen, "key": key, "student": overseen(key)?.name, "link": work_link(key, &name)}),
        )
    };
    let theirs = list.lines.iter().filter(|line| line.names.iter().any(|(key, _)| overseen(key).is_some()));
    let (lines, pager) = filter.page_of(theirs);
    let row =
        |line: &Line| row_of(line, line.names.iter().filter_map(with_person).collect(), false, visit.lang);
    let values = json!({
        "name": name,
        "back": assignment_link(&name),
        "columns": list.columns,
        "rows": lines.into_iter().map(row).collect_vec(),
        "pager": pager,
    });
    showing::page(&app, &visit, "ranking/staff.html", values)
}

pub async fn remove(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Form(removal): Form<Removal>,
) -> Result<Response, Refusal> {
    let current = app.current();
    let person = current.students.get(&removal.student);
    let is_theirs = person.is_some_and(|own| visit.account.oversees(own.section.as_deref()));
    if !is_theirs || !current.summary.rankings.contains_key(&name) {
        return Err(Refusal::not_found());
    }
    change_names(&app, &name, |db| names::remove(db, &name, &removal.student, &removal.name))?;
    Ok(Redirect::to(&format!("{}/ranking", assignment_link(&name))).into_response())
}
