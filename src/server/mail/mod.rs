//! Mail, if `server.toml` has a table `[mail]`. A request only adds to the [`letters`], and one thread is `sending` them.

mod forgotten;
pub mod letters;
mod page;
mod relay;
mod reviews;
mod sending;

use anyhow::Result;
use jiff::Timestamp;
use lettre::Address;

use crate::accounts::account::Entry;
use crate::app::App;
use crate::db::Queries;
use crate::folder::Folder;
use crate::http::{Refusal, Route};
pub use forgotten::Askers;
pub use relay::Relay;

pub const TEMPLATES: &[(&str, &str)] = &templates!("mail/" from "templates/": "forgotten.html", "mail.html");

/// The setting that says since when the server has had a relay.
const SINCE: &str = "mail-since";

pub fn routes() -> Vec<Route> {
    forgotten::routes().into_iter().chain(page::routes()).collect()
}

/// The first among their ids.
pub fn address_of(person: &Entry) -> Option<Address> {
    person.ids.iter().find_map(|id| id.parse().ok())
}

/// Whether the server had a relay at its last start.
pub fn is_set(folder: &Folder) -> Result<bool> {
    Ok(folder.db.setting(SINCE)?.is_some())
}

fn require_set(app: &App) -> Result<(), Refusal> {
    app.settings.mail.as_ref().map(drop).ok_or_else(Refusal::not_found)
}

/// A stop does not wait for the thread. A letter that this cuts short is sent after the next start.
pub fn start(app: &App) -> Result<()> {
    let known = app.db().setting(SINCE)?;
    let Some(relay) = app.settings.mail.clone() else {
        let forget =
            |_| app.db().write(|db| db.run("DELETE FROM settings WHERE name = ?", [SINCE]).map(drop));
        return known.map_or(Ok(()), forget);
    };
    let since = known.map_or(Ok(Timestamp::now()), |since| since.parse())?;
    app.db().set(SINCE, &since.to_string())?;
    app.db().write(letters::hasten)?;
    let app = app.clone();
    std::thread::spawn(move || sending::keep(&app, &relay, since));
    Ok(())
}
