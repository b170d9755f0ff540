//! The teacher's page of the linked courses: their people, and where each mark stands.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{Redirect, Response};
use itertools::Itertools;
use jiff::Timestamp;
use minijinja::{Value, context};
use serde::Deserialize;

use super::{marks, people, to_overview};
use crate::accounts::sessions::Session;
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::lti::courses::{self, Course};
use crate::lti::platforms;
use crate::lti::tickets::{self, Permit};
use crate::staff::showing::Filter;
use base::text;
use gradebook::{plain, safe_cell};

const LONGEST_SECTION: usize = 40;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    done: String,
    section: String,
    course: i64,
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Query(filter): Query<Filter>,
    Query(Typed { done, .. }): Query<Typed>,
) -> Result<Response, Refusal> {
    let (platforms, courses, current) = (platforms::all(&app)?, app.db().read(courses::all)?, app.current());
    let view = |course: &Course| {
        context! {
            id => course.id,
            title => &course.title,
            issuer => &course.issuer,
            section => &course.section,
            is_registered => platforms.iter().any(|own| own.id() == course.platform),
            lists_members => course.services.members.is_some(),
            takes_marks => !course.services.scopes.is_empty(),
            fetched => course.fetched.map(|time| current.show(time)),
            trouble => course.trouble.as_ref().map(|trouble| trouble.words(visit.lang)),
            rests_until => (course.rests_until > Timestamp::now()).then(|| current.show(course.rests_until)),
        }
    };
    let (sections, taken) = (current.edition.term.sections(), current.summary.sections.iter().flatten());
    let taken = taken.map(|section| plain(section)).collect_vec();
    let values = context! {
        done,
        may_be_a_trial => !courses.is_empty() && crate::backup::may_be_a_trial(&app)?,
        q => &filter.q,
        only => &filter.only,
        has_platform => !platforms.is_empty(),
        courses => Value::from_iter(courses.iter().map(view)),
        empty_sections => sections.iter().filter(|own| !taken.contains(&plain(own))).join(", "),
        sections => Value::from_iter(sections),
        people => people::part(&app, &courses, &filter.q)?,
        marks => marks::part(&app, &courses, &filter, visit.lang)?,
    };
    visit.page(&app, "lti/overview.html", values)
}

/// The answer is the page itself, since the code is kept nowhere.
pub async fn make_code(
    State(app): State<App>,
    Session { visit, .. }: Session,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    let section =
        Some(safe_cell(&text::brief(typed.section.trim(), LONGEST_SECTION))).filter(|own| !own.is_empty());
    let ticket = app.db().write(|db| tickets::create(db, &visit.account.key, &Permit::Link { section }))?;
    visit.page(&app, "lti/ticket.html", context! { ticket, is_code => true })
}

pub async fn fetch(State(app): State<App>, Form(typed): Form<Typed>) -> Redirect {
    app.lti.keeper.fetch_now(typed.course);
    to_overview("fetching")
}

pub async fn unlink(State(app): State<App>, Form(typed): Form<Typed>) -> Result<Redirect, Refusal> {
    app.db().write(|db| courses::unlink(db, typed.course))?;
    app.lti.keeper.look_again();
    Ok(to_overview("saved"))
}
