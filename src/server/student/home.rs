//! The pages of the whole term: what is due, and how the marks add up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use jiff::Timestamp;
use minijinja::context;
use minijinja::value::Serde;

use super::address_of;
use super::progress::{Progress, submissions_of};
use crate::accounts::Role;
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::marks::{Enrolled, Marks, Reader};

pub async fn due(State(app): State<App>, visit: Visit) -> Result<Response, Refusal> {
    if visit.account.role != Role::Student {
        return Ok(Redirect::to("/staff").into_response());
    }
    let student = Enrolled::new(&app, &visit.account.key)?;
    let (marks, mut all) = (student.marks(Reader::Student, visit.lang)?, Vec::new());
    for given in student.all_given()? {
        all.push(Progress::of(&student, &given, &marks, &submissions_of(&student, &given)?, visit.lang));
    }
    let (mut ahead, mut past): (Vec<_>, Vec<_>) = all.into_iter().partition(|own| own.is_ahead);
    ahead.sort_by_key(|own| own.deadline.unwrap_or(Timestamp::MAX));
    past.sort_by_key(|own| Reverse(own.deadline));
    visit.page(&app, "student/home.html", context! { ahead => Serde(ahead), past => Serde(past) })
}

pub async fn marks(State(app): State<App>, visit: Visit) -> Result<Response, Refusal> {
    let Marks { rules, student, .. } =
        Enrolled::new(&app, &visit.account.key)?.marks(Reader::Student, visit.lang)?;
    let names = student.marks.iter().map(|cell| &cell.assignment);
    let links: BTreeMap<_, _> = names.map(|name| (name, address_of(name))).collect();
    let values = context! { links => Serde(&links), rules => Serde(&rules), student => Serde(&student) };
    visit.page(&app, "student/marks.html", values)
}
