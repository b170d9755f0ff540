//! The teacher's list of who can sign in, and the staff.

use anyhow::Result;
use axum::Form;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use rusqlite::Connection;
use serde::Deserialize;

use super::{PageNumber, ROWS_ON_A_PAGE, again};
use crate::accounts::account::{self, Entry};
use crate::accounts::credentials::{self, Kind};
use crate::accounts::finding::id_form;
use crate::accounts::inviting::{self, Links};
use crate::accounts::sessions::Session;
use crate::accounts::staff::{self, Duties};
use crate::accounts::{Account, Role, roster};
use crate::app::App;
use crate::db::Queries;
use crate::http::{Access, Refusal, Route, Visit};
use crate::log;
use base::{digest, text};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/staff/people", Access::Teacher, open),
        Route::post("/staff/people/invite", Access::Teacher, invite),
        Route::post("/staff/people/links.csv", Access::Teacher, invite_all),
        Route::post("/staff/people/add", Access::Teacher, add),
        Route::post("/staff/people/change", Access::Teacher, change),
        Route::post("/staff/people/remove", Access::Teacher, remove),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filter {
    q: String,
    section: String,
    /// `ready`, `waiting` or `left`. Empty is the first two.
    state: String,
    page: PageNumber,
}

/// A form in which `section` may come many times.
#[derive(Deserialize)]
#[serde(transparent)]
struct Fields(Vec<(String, String)>);

impl Fields {
    fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn get(&self, name: &'static str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// A teacher sees every section, whichever boxes are still ticked.
    fn duties(&self) -> Duties {
        match self.get("role") {
            "teacher" => Duties { role: Role::Teacher, sections: Vec::new() },
            _ => Duties { role: Role::Assistant, sections: self.all("section").map(String::from).collect() },
        }
    }
}

/// What a form says that it replaces.
fn version_of(member: &Account) -> String {
    digest::of_parts(
        [member.role.name()].into_iter().chain(member.sections.iter().flatten().map(String::as_str)),
    )
}

fn view_of(db: &Connection, person: &Entry) -> Result<Value> {
    let is_invited = !credentials::list(db, Kind::Invitation, &person.account.key)?.is_empty();
    let has_identity = crate::accounts::identities::has_any(db, &person.account.key)?;
    Ok(
        context! { is_invited, has_identity, version => version_of(&person.account), ..Value::from(Serde(person)) },
    )
}

fn students_in(db: &Connection, filter: &Filter) -> Result<Value> {
    let sql = "SELECT key FROM accounts WHERE role = 'student'
        AND (?1 = '' OR (?2 != '' AND instr(slug, ?2)) OR instr(ids, ?1)) AND (?3 = '' OR section = ?3)
        AND is_active = (?4 != 'left') AND (?4 NOT IN ('ready', 'waiting') OR (password IS NULL AND key NOT IN (SELECT account FROM identities)) = (?4 = 'waiting'))
        ORDER BY slug";
    let wanted = (id_form(&filter.q), text::slug(&filter.q), &filter.section, &filter.state);
    let keys: Vec<String> = db.all(sql, wanted, |row| row.get(0))?;
    let ((before, pages), mut rows) = (filter.page.among(keys.len()), Vec::new());
    for key in keys.iter().skip(before).take(ROWS_ON_A_PAGE) {
        let student = db.one("SELECT * FROM accounts WHERE key = ?", [key], Entry::read)?;
        rows.extend(student.map(|student| view_of(db, &student)).transpose()?);
    }
    let sql = "SELECT count(*), count(*) FILTER (WHERE password IS NOT NULL OR key IN (SELECT account FROM identities))
        FROM accounts WHERE role = 'student' AND is_active";
    let (all, ready): (u32, u32) = db.one(sql, [], |row| row.try_into())?.unwrap_or_default();
    Ok(context! { rows, pages, all, ready })
}

/// `refused` is the form that comes back, and why.
fn show(
    app: &App,
    visit: &Visit,
    filter: &Filter,
    refused: Option<(&Fields, String)>,
) -> Result<Response, Refusal> {
    let refused = refused.map(|(fields, error)| {
        let Duties { role, sections } = fields.duties();
        context! { error, person => fields.get("person"), name => fields.get("name"), role => role.name(), sections }
    });
    let values = app.db().read(|db| {
        let members: Vec<_> = staff::all(db)?.iter().map(|member| view_of(db, member)).try_collect()?;
        Ok(context! {
            staff => members,
            students => students_in(db, filter)?,
            sections => roster::sections(db)?,
            filter => context! { q => &filter.q, section => &filter.section, state => &filter.state },
            longest_name => staff::LONGEST_NAME,
            has_mail => app.settings.mail.is_some(),
            refused,
        })
    })?;
    visit.page(app, "accounts/people.html", values)
}

async fn open(
    State(app): State<App>,
    visit: Visit,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    show(&app, &visit, &filter, None)
}

fn refuse(app: &App, visit: &Visit, fields: &Fields, error: anyhow::Error) -> Result<Response, Refusal> {
    again(error.into(), visit.lang, |error| show(app, visit, &Filter::default(), Some((fields, error))))
}

fn person_in(db: &Connection, fields: &Fields) -> Result<Entry> {
    account::active(db, fields.get("person"))?
        .ok_or_else(|| Refusal::conflict(say!("access.gone")).into_error())
}

/// The answer is the page itself, since the link is kept nowhere.
fn show_link(
    app: &App,
    visit: &Visit,
    fields: &Fields,
    whose: impl FnOnce(&Connection) -> Result<Entry>,
) -> Result<Response, Refusal> {
    let links = Links::of(&app.folder)?;
    let made = app.db().write(|db| whose(db).and_then(|person| Ok((links.create(db, &person)?, person))));
    let (link, person) = match made {
        Ok(made) => made,
        Err(error) => return refuse(app, visit, fields, error),
    };
    let Account { key, role, .. } = &person.account;
    log::note(format_args!("{} made a link for the {} {key}", visit.account.key, role.name()));
    let days = inviting::days_for(&person);
    let address = app.settings.mail.as_ref().and(crate::mail::address_of(&person)).map(|own| own.to_string());
    visit.page(app, "accounts/link.html", context! { link, days, address, person => Serde(&person) })
}

async fn invite(
    State(app): State<App>,
    session: Session,
    Form(fields): Form<Fields>,
) -> Result<Response, Refusal> {
    show_link(&app, &session.visit, &fields, |db| person_in(db, &fields))
}

async fn add(
    State(app): State<App>,
    session: Session,
    Form(fields): Form<Fields>,
) -> Result<Response, Refusal> {
    show_link(&app, &session.visit, &fields, |db| staff::add(db, fields.get("name"), &fields.duties()))
}

async fn invite_all(State(app): State<App>, session: Session) -> Result<Response, Refusal> {
    let links = Links::of(&app.folder)?;
    let table = app.db().write(|db| links.table(db, &inviting::awaited(db)?))?;
    log::note(format_args!("{} made links for the class", session.visit.account.key));
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=\"links.csv\""),
    ];
    Ok((headers, table).into_response())
}

fn edit_member(
    app: &App,
    visit: &Visit,
    fields: &Fields,
    edit: impl FnOnce(&Connection, &Entry) -> Result<()>,
) -> Result<Response, Refusal> {
    let edited = app.db().write(|db| match person_in(db, fields)? {
        member if version_of(&member.account) == fields.get("was") => edit(db, &member),
        member => Err(Refusal::conflict(say!("access.stale", name = member.account.name)).into_error()),
    });
    if let Err(error) = edited {
        return refuse(app, visit, fields, error);
    }
    log::note(format_args!("{} changed the access of {}", visit.account.key, fields.get("person")));
    // They may have just given up their own right to this page.
    let next = if fields.get("person") == visit.account.key { "/" } else { "/staff/people#staff" };
    Ok(Redirect::to(next).into_response())
}

async fn change(
    State(app): State<App>,
    session: Session,
    Form(fields): Form<Fields>,
) -> Result<Response, Refusal> {
    edit_member(&app, &session.visit, &fields, |db, member| staff::change(db, member, &fields.duties()))
}

async fn remove(
    State(app): State<App>,
    session: Session,
    Form(fields): Form<Fields>,
) -> Result<Response, Refusal> {
    edit_member(&app, &session.visit, &fields, staff::remove)
}
