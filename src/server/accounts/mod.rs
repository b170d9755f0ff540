//! People, how each shows who they are, and the teams that they form.
//!
//! Students' accounts follow the [`roster`], and the teacher appoints the [`staff`]. An invitation sets a password, a
//! password opens a session, and only a session makes tokens and links.

pub(crate) mod account;
pub mod commands;
pub(crate) mod credentials;
pub(crate) mod finding;
mod guesses;
pub(crate) mod identities;
pub(crate) mod inviting;
pub(crate) mod merging;
pub(crate) mod pages;
pub(crate) mod passwords;
mod roster;
pub(crate) mod sessions;
pub(crate) mod staff;
pub(crate) mod teams;

use crate::http::Route;
pub(crate) use account::Account;
pub use account::Role;
pub(crate) use inviting::first_link;
pub(crate) use passwords::Passwords;
pub(crate) use roster::{follow_roster, roster_problem};

pub(crate) const TEMPLATES: &[(&str, &str)] = &templates!("accounts/" from "templates/": "parts.html", "sign_in.html",
    "invitation.html", "account.html", "people.html", "link.html", "team.html", "team_page.html", "teams.html",
    "merge.html");

pub(crate) const STYLES: &str = include_str!("accounts.css");

pub(crate) fn routes() -> Vec<Route> {
    pages::routes().into_iter().chain(teams::routes()).chain(merging::routes()).collect()
}
