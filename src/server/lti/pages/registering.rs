//! What a platform asks for while its administrator registers this server.

use axum::extract::{Path, State};
use axum::response::Response;
use axum::{Form, Json};
use jsonwebtoken::jwk::JwkSet;
use minijinja::context;
use serde::Deserialize;

use super::framed::Framed;
use crate::app::App;
use crate::http::{Language, Refusal};
use crate::lti::platforms::{self, Address};
use crate::lti::tickets::{self, Permit, Ticket};
use crate::lti::{keys, registration};

#[derive(Deserialize)]
pub struct Offer {
    openid_configuration: Option<String>,
    registration_token: Option<String>,
}

pub async fn keys(State(app): State<App>) -> Result<Json<JwkSet>, Refusal> {
    Ok(Json(keys::published(app.db())?))
}

/// The sites that the teacher named, and the platform's configuration among them.
fn check(app: &App, secret: &str, offer: &Offer) -> Result<(Vec<Address>, Address), Refusal> {
    let Some(Ticket { permit: Permit::Register(sites), .. }) =
        app.db().read(|db| tickets::find(db, secret))?
    else {
        return Err(Refusal::forbidden(say!("lti.address-used")));
    };
    let named =
        offer.openid_configuration.as_ref().ok_or_else(|| Refusal::bad_request(say!("lti.paste-address")))?;
    let configuration = registration::reach_of(&sites).admit(named).map_err(Refusal::forbidden)?;
    Ok((sites, configuration))
}

pub async fn ask(
    State(app): State<App>,
    Language(lang): Language,
    Path(secret): Path<String>,
    Form(offer): Form<Offer>,
) -> Result<Response, Refusal> {
    Framed { app: &app, lang }.answer(|framed| {
        let (_, configuration) = check(&app, &secret, &offer)?;
        let (site, configuration, token) =
            (configuration.site(), configuration.0.as_str(), offer.registration_token);
        framed.page("lti/registering.html", context! { secret, site, configuration, token, is_done => false })
    })
}

pub async fn register(
    State(app): State<App>,
    Language(lang): Language,
    Path(secret): Path<String>,
    Form(offer): Form<Offer>,
) -> Result<Response, Refusal> {
    Framed { app: &app, lang }.answer(|framed| {
        let (sites, configuration) = check(&app, &secret, &offer)?;
        let token = offer.registration_token.as_deref();
        let registered = registration::register(&app, sites, configuration.0.as_str(), token);
        let platform = registered.map_err(|failure| Refusal::bad_request(failure.message))?;
        app.db().write(|db| match tickets::use_up(db, &secret)? {
            true => platforms::save(db, &platform),
            false => Err(Refusal::forbidden(say!("lti.address-used")).into_error()),
        })?;
        framed.page("lti/registering.html", context! { is_done => true })
    })
}
