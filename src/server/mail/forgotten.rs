//! "I forgot my password". It answers the same whoever is asked for.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use serde::Deserialize;

use super::{letters, require_set};
use crate::accounts::{finding, passwords};
use crate::app::App;
use crate::http::{Access, Client, Language, Refusal, Route};
use base::parallel::lock;

const PAGE: &str = "/sign-in/forgotten";
const WINDOW: Duration = Duration::from_secs(10 * 60);
/// A whole lab may share an address.
const FROM_ONE_ADDRESS: u32 = 30;

/// For each address, when it first asked and how often it has since.
#[derive(Default)]
pub struct Askers(Mutex<HashMap<IpAddr, (Instant, u32)>>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    id: String,
    asked: bool,
}

pub fn routes() -> Vec<Route> {
    vec![Route::get(PAGE, Access::Anyone, open), Route::post(PAGE, Access::Anyone, ask)]
}

impl Askers {
    fn admit(&self, address: IpAddr) -> Result<(), Refusal> {
        let mut all = lock(&self.0);
        all.retain(|_, (since, _)| since.elapsed() < WINDOW);
        let (since, count) = all.entry(address).or_insert((Instant::now(), 0));
        if *count >= FROM_ONE_ADDRESS {
            let wait = WINDOW.saturating_sub(since.elapsed());
            return Err(Refusal::too_soon(
                say!("forgotten.too-many", minutes = wait.as_secs() / 60 + 1),
                wait,
            ));
        }
        *count += 1;
        Ok(())
    }
}

async fn open(
    State(app): State<App>,
    Language(lang): Language,
    Query(Typed { asked, .. }): Query<Typed>,
) -> Result<Response, Refusal> {
    require_set(&app)?;
    Ok(app.templates.page(None, lang, "mail/forgotten.html", context! { asked })?.into_response())
}

async fn ask(
    State(app): State<App>,
    client: Client,
    Language(lang): Language,
    Form(Typed { id, .. }): Form<Typed>,
) -> Result<Redirect, Refusal> {
    require_set(&app)?;
    passwords::require_private(client)?;
    app.askers.admit(client.address)?;
    let key = app.db().read(|db| finding::by_id(db, &id))?.map(|person| person.account.key);
    app.db().write(|db| letters::reset(db, key.as_deref(), lang))?;
    Ok(Redirect::to(&format!("{PAGE}?asked=true")))
}
