//! What a student asks of a person: a review, an appeal, a presentation; and their declaration of authorship.
//!
//! All that bears on a mark is a ruling in the assignment's journal. The queue of `tickets.rs` is read from there, and
//! the database holds only who has claimed what, and who waits to present.

mod appeals;
mod asking;
mod claims;
mod declaration;
mod desk;
mod forms;
mod presentations;
mod queue_page;
mod staff;
mod ticket_page;
mod tickets;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use minijinja::{Value, context};

use crate::http::Route;
use crate::marks::{Enrolled, Given};
use base::messages::Lang;
use gradebook::results::OwnMark;
pub use presentations::calls_for;

pub const TEMPLATES: &[(&str, &str)] = &templates!("requests/" from "templates/": "part.html", "cards.html",
    "review.html", "declaration.html", "call.html", "calls.html", "queue.html", "ticket.html", "presentations.html",
    "roll.html", "outcomes.html");

#[derive(Default)]
pub struct Requests {
    /// Held to decide who has a request or a presentation, so that no two get the same, nor one that is withdrawn.
    turn: Mutex<()>,
    tickets: tickets::Cache,
    /// It reads the whole class, so it is opened when it is first wanted.
    desk: Mutex<Option<Arc<web::desk::Desk>>>,
}

impl Requests {
    /// After the files that it has read were edited.
    pub fn close_desk(&self) {
        *base::parallel::lock(&self.desk) = None;
    }
}

pub fn routes() -> Vec<Route> {
    let parts = [
        asking::routes(),
        appeals::routes(),
        declaration::routes(),
        queue_page::routes(),
        ticket_page::routes(),
        presentations::routes(),
        desk::routes(),
    ];
    parts.into_iter().flatten().collect()
}

/// For "requests/part.html", which makes its own cards. `own` is the mark as its student sees it.
pub fn part(student: &Enrolled, given: &Given, own: Option<&OwnMark>, lang: Lang) -> Result<Value> {
    Ok(context! {
        review => asking::card(student, given, own, lang)?,
        presentation => presentations::card(student, given, own, lang)?,
        declaration => declaration::card(student, given, own, lang)?,
    })
}
