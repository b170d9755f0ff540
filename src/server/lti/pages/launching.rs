//! From a click in the platform to a session here.
//!
//! A frame may get no cookies, so a login that would open a session moves to a window of its own before it begins.
//! There a cookie binds it to the browser, and nobody can sign a victim in as someone else. Picking assignments opens no
//! session, and stays in its frame.

use std::time::Duration;

use anyhow::Result;
use axum::Form;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use minijinja::context;
use serde::{Deserialize, Serialize};

use super::framed::Framed;
use super::picking;
use crate::accounts::sessions::Cookies;
use crate::accounts::{Account, Role, identities};
use crate::app::App;
use crate::http::{Client, Language, Refusal};
use crate::lti::claims::{Launch, Purpose};
use crate::lti::courses::{self, Course};
use crate::lti::launches::{self, Believed, Hints};
use crate::lti::members::{self, Member};
use crate::lti::tickets::{self, Permit, Ticket};
use crate::lti::{FINAL, fetching, keeping, platforms, settling};
use crate::marks::Enrolled;
use crate::secret;
use base::text;

/// For the gradebook to take in a new student.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct Login {
    iss: String,
    login_hint: String,
    target_link_uri: Option<String>,
    lti_message_hint: Option<String>,
    client_id: Option<String>,
    /// Our own page has opened a window for it.
    #[serde(default)]
    in_window: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    state: String,
    id_token: String,
    error: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Held {
    launch: String,
    code: String,
}

pub async fn login(
    State(app): State<App>,
    Language(lang): Language,
    cookies: Cookies,
    headers: HeaderMap,
    Form(login): Form<Login>,
) -> Result<Response, Refusal> {
    Framed { app: &app, lang }.answer(|framed| {
        let fits = |own: &platforms::Platform| {
            own.issuer == login.iss && login.client_id.as_ref().is_none_or(|client| *client == own.client_id)
        };
        let platform = platforms::all(&app)?.into_iter().filter(fits).exactly_one();
        let platform = platform.map_err(|_| Refusal::forbidden(say!("lti.unknown-platform")))?;
        let hints = Hints { login: &login.login_hint, message: login.lti_message_hint.as_deref() };
        if login.target_link_uri == Some(app.link("/lti/pick")) {
            return Ok(Redirect::to(launches::begin(&app, &platform, hints, None)?.as_str()).into_response());
        }
        if !login.in_window && headers.get("sec-fetch-dest").is_none_or(|place| place != "document") {
            let query = serde_urlencoded::to_string(Login { in_window: true, ..login })
                .map_err(anyhow::Error::from)?;
            return framed.page("lti/window.html", context! { query });
        }
        let cookie = cookies.launching().map_or_else(secret::new, Ok)?;
        let onward = launches::begin(&app, &platform, hints, Some(&cookie))?;
        Ok((cookies.set_launching(&cookie), Redirect::to(onward.as_str())).into_response())
    })
}

pub async fn launch(
    State(app): State<App>,
    Language(lang): Language,
    client: Client,
    Form(answer): Form<Answer>,
) -> Result<Response, Refusal> {
    Framed { app: &app, lang }.answer(|framed| match answer.error {
        _ if !client.is_private => Err(Refusal::forbidden(say!("http.not-private"))),
        Some(error) => Err(Refusal::forbidden(say!("lti.declined", error = text::brief(error, 40)))),
        None => go_on(framed, launches::believe(&app, &answer.state, &answer.id_token)?),
    })
}

fn go_on(framed: &Framed, believed: Believed) -> Result<Response, Refusal> {
    let (app, launch) = (framed.app, &believed.launch);
    let teaches = launch.member.role == Some(Role::Teacher);
    match (app.db().read(|db| courses::of(db, launch))?, &launch.purpose) {
        (None, _) if teaches => ask_for_code(framed, believed, false),
        (None, _) => Err(Refusal::forbidden(say!("lti.not-linked"))),
        (Some(course), Purpose::Pick(_)) => match account_for(app, &course, launch)?.role {
            Role::Teacher if teaches => picking::ask(framed, believed),
            _ => Err(Refusal::forbidden(say!("lti.teachers-pick"))),
        },
        // The platform's POST came with no cookie. Only the browser that made it learns this address.
        (Some(_), Purpose::Open { .. }) => {
            Ok(Redirect::to(&format!("/lti/enter?launch={}", app.lti.launches.hold(believed)?))
                .into_response())
        }
    }
}

fn ask_for_code(framed: &Framed, believed: Believed, was_wrong: bool) -> Result<Response, Refusal> {
    let title = believed.launch.title.clone();
    let launch = framed.app.lti.launches.hold(believed)?;
    Ok((StatusCode::FORBIDDEN, framed.page("lti/linking.html", context! { title, launch, was_wrong })?)
        .into_response())
}

/// The code goes from the teacher to the platform, so no link that a teacher is sent can tie a stranger's course.
pub async fn link(
    State(app): State<App>,
    Language(lang): Language,
    Form(held): Form<Held>,
) -> Result<Response, Refusal> {
    Framed { app: &app, lang }.answer(|framed| {
        let believed = app.lti.launches.take(&held.launch)?;
        let launch = &believed.launch;
        if launch.member.role != Some(Role::Teacher) {
            return Err(Refusal::forbidden(say!("lti.not-linked")));
        }
        let is_linked = app.db().write(|db| {
            let Some(Ticket { teacher, permit: Permit::Link { section } }) = tickets::find(db, &held.code)?
            else {
                return Ok(false);
            };
            courses::link(db, launch, section.as_deref())?;
            if identities::account_of(db, &launch.issuer, &launch.member.subject)?.is_none() {
                identities::bind(db, &launch.issuer, &launch.member.subject, &teacher)?;
                members::set_grant(db, &launch.issuer, &launch.member.subject, None)?;
            }
            tickets::use_up(db, &held.code)
        })?;
        keeping::resume(&app)?;
        if is_linked { go_on(framed, believed) } else { ask_for_code(framed, believed, true) }
    })
}

pub async fn enter(
    State(app): State<App>,
    Language(lang): Language,
    cookies: Cookies,
    Query(held): Query<Held>,
) -> Result<Response, Refusal> {
    Framed { app: &app, lang }.answer(|_| {
        let believed = app.lti.launches.take(&held.launch)?;
        if !believed.began_in(cookies.launching().as_deref()) {
            return Err(Refusal::forbidden(say!("lti.other-browser")));
        }
        let course = app.db().read(|db| courses::of(db, &believed.launch))?;
        let course = course.ok_or_else(|| Refusal::forbidden(say!("lti.not-linked")))?;
        let account = account_for(&app, &course, &believed.launch)?;
        let session = app.db().write(|db| cookies.sign_in(db, &account.key, false))?;
        Ok((session, Redirect::to(&first_page(&app, &account, &believed.launch.purpose))).into_response())
    })
}

/// Moodle calls a non-editing teacher an instructor in a launch, and a learner in its list. So a launch makes nobody a
/// teacher whom the list gives a lesser role.
fn member_of(app: &App, course: &Course, launch: &Launch) -> Result<Member> {
    let member = launch.member.clone();
    if member.role != Some(Role::Teacher) || course.services.members.is_none() {
        return Ok(member);
    }
    let listed_as = || app.db().read(|db| members::role_in(db, course.id, &member.subject));
    if listed_as()?.is_none()
        && let Some(platform) = platforms::with_id(app, &launch.platform)?
        // They may have just been added.
        && fetching::members(app, &platform, course).is_err()
    {
        // The least that the launch can mean, until a list comes.
        return Ok(Member { role: Some(Role::Assistant), ..member });
    }
    Ok(Member { role: listed_as()?.or(member.role), ..member })
}

/// It keeps what the launch tells, and adds someone who is new.
fn account_for(app: &App, course: &Course, launch: &Launch) -> Result<Account, Refusal> {
    let (issuer, member) = (&launch.issuer, &member_of(app, course, launch)?);
    // Moodle lets a teacher pass for a student. That must cost them nothing, so only the list of members demotes.
    let listed_as = app.db().read(|db| members::role_in(db, course.id, &member.subject))?;
    let was_staff = listed_as.is_some_and(|role| role != Role::Student) && course.services.members.is_some();
    if was_staff && member.role.is_none_or(|role| role == Role::Student) {
        app.lti.keeper.fetch_now(course.id);
        return Err(Refusal::forbidden(say!("lti.other-role")));
    }
    let (has_news, known) = app.db().write_quickly(|db| {
        members::note(db, course.id, member)?;
        Ok((courses::learn(db, course, launch)?, members::known(db, issuer, Some(&member.subject))?.pop()))
    })?;
    if has_news || listed_as != member.role {
        app.lti.keeper.look_again();
    }
    if course.services.with(&launch.services) != course.services {
        app.lti.keeper.fetch_now(course.id);
    }
    let is_settled = |own: members::Known| {
        own.account.is_some() && own.granted.is_none_or(|role| Some(role) == own.member.role)
    };
    let was_settled = known.is_some_and(is_settled);
    if !was_settled {
        settling::settle(app, issuer, |settling| settling.one(&member.subject))?;
    }
    if member.role.is_none() {
        return Err(Refusal::forbidden(say!("lti.no-role")));
    }
    let key = app.db().read(|db| identities::key_of(db, issuer, &member.subject))?;
    let key = key.ok_or_else(|| Refusal::forbidden(say!("lti.unconfirmed")))?;
    let find = || app.db().read(|db| crate::accounts::account::active(db, &key));
    let is_ready =
        find()?.is_some_and(|entry| !entry.is_student() || app.current().students.contains_key(&key));
    if !is_ready && key == settling::key_of(issuer, &member.subject) {
        app.books.catch_up_within(PATIENCE);
    }
    Ok(find()?.ok_or_else(|| Refusal::forbidden(say!("lti.not-in-class")))?.account)
}

fn first_page(app: &App, account: &Account, purpose: &Purpose) -> String {
    let Purpose::Open { assignment: Some(name), .. } = purpose else { return "/".into() };
    let is_open = || Enrolled::new(app, &account.key).is_ok_and(|student| student.given(name).is_ok());
    match account.role {
        Role::Student if name == FINAL => "/marks".into(),
        Role::Student if is_open() => crate::student::address_of(name),
        Role::Assistant | Role::Teacher if app.current().edition.term.named(name).is_some() => {
            crate::staff::showing::assignment_link(name)
        }
        _ => "/".into(),
    }
}
