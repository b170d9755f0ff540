//! The teacher's page for registering platforms, and for the server's keys.

use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::to_overview;
use crate::accounts::sessions::Session;
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::lti::platforms::{self, Address, Platform};
use crate::lti::tickets::{self, Permit};
use crate::lti::{keys, registration};
use base::messages::Message;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    /// Parted by spaces.
    sites: String,
    issuer: String,
    client_id: String,
    auth_url: String,
    token_url: String,
    keys_url: String,
    audience: String,
    /// The id of a platform, or of the key that signs.
    id: String,
}

impl Typed {
    fn sites(&self) -> Result<Vec<Address>, Message> {
        self.sites.split([' ', ',']).filter(|site| !site.is_empty()).map(Address::parse).collect()
    }

    fn platform(&self) -> Result<Platform, Message> {
        let filled = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        Ok(Platform {
            issuer: filled(&self.issuer).ok_or(say!("lti.needs-issuer"))?,
            client_id: filled(&self.client_id).ok_or(say!("lti.needs-issuer"))?,
            auth_url: Address::parse(&self.auth_url)?,
            token_url: Address::parse(&self.token_url)?,
            keys_url: Address::parse(&self.keys_url)?,
            sites: self.sites()?,
            audience: filled(&self.audience),
        })
    }
}

/// `refused` is the name of a form, and why.
fn page(
    app: &App,
    visit: &Visit,
    typed: &Typed,
    refused: Option<(&str, Message)>,
) -> Result<Response, Refusal> {
    let view = |own: Platform| {
        context! { id => own.id(), is_in_file => platforms::is_in_file(app, &own.id()), ..Value::from(Serde(&own)) }
    };
    let values = context! {
        platforms => Value::from_iter(platforms::all(app)?.into_iter().map(view)),
        here => app.link(""),
        canvas => format!("{:#}", registration::for_canvas(app)),
        key => app.db().read(keys::signing)?.map(|(id, since)| context! { id, since => app.current().show(since) }),
        typed => Serde(typed),
        refused => refused.as_ref().map(|(form, _)| *form),
        error => refused.as_ref().map(|(_, why)| why.words(visit.lang)),
    };
    let page = visit.page(app, "lti/setup.html", values)?;
    Ok(if refused.is_some() { (axum::http::StatusCode::BAD_REQUEST, page).into_response() } else { page })
}

pub async fn show(State(app): State<App>, visit: Visit) -> Result<Response, Refusal> {
    page(&app, &visit, &Typed::default(), None)
}

/// The answer is the page itself, since the secret is kept nowhere.
pub async fn make_address(
    State(app): State<App>,
    Session { visit, .. }: Session,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    let sites =
        match Address::parse(typed.sites.split_whitespace().next().unwrap_or_default()).and(typed.sites()) {
            Ok(sites) => sites,
            Err(why) => return page(&app, &visit, &typed, Some(("address", why))),
        };
    let secret = app.db().write(|db| tickets::create(db, &visit.account.key, &Permit::Register(sites)))?;
    visit.page(
        &app,
        "lti/ticket.html",
        context! { ticket => app.link(&format!("/lti/register/{secret}")), is_code => false },
    )
}

pub async fn add(
    State(app): State<App>,
    Session { visit, .. }: Session,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    let platform = match typed.platform() {
        Ok(platform) if platforms::is_in_file(&app, &platform.id()) => Err(say!("lti.in-file")),
        read => read,
    };
    match platform {
        Ok(platform) => app.db().write(|db| platforms::save(db, &platform))?,
        Err(why) => return page(&app, &visit, &typed, Some(("add", why))),
    }
    Ok(to_overview("saved").into_response())
}

pub async fn remove(State(app): State<App>, Form(typed): Form<Typed>) -> Result<Redirect, Refusal> {
    if platforms::is_in_file(&app, &typed.id) {
        return Err(Refusal::conflict(say!("lti.in-file")));
    }
    app.db().write(|db| platforms::remove(db, &typed.id))?;
    app.lti.keeper.look_again();
    Ok(Redirect::to("/staff/platform/setup"))
}

pub async fn rotate(State(app): State<App>, Form(typed): Form<Typed>) -> Result<Redirect, Refusal> {
    match keys::rotate(app.db(), &typed.id)? {
        true => Ok(Redirect::to("/staff/platform/setup#keys")),
        false => Err(Refusal::conflict(say!("staff.stale"))),
    }
}
