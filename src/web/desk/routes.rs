//! From an admitted request to its answer. No part of a request is ever used as a file's path.

use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use serde_json::json;

use super::address::{Address, View};
use super::command::{Refusal, Request};
use super::performing::{self, Done};
use super::state::{State, templates_in};
use super::{Answer, pages};
use crate::pages::STYLES;
use base::messages::Lang;
use base::parallel::lock;

pub struct Desk(pub(super) Mutex<State>);

pub struct Visitor {
    /// The person who is signed in. On a laptop there is none, and each request names its own reviewer.
    pub name: Option<String>,
    pub lang: Lang,
    /// Whoever is held to these sees and changes nothing of other students.
    pub sections: Option<Vec<String>>,
    /// A link back to the server's pages.
    pub home: Option<String>,
}

/// Opens a student's work, from the desk's base.
pub fn link_to(assignment: &str, person_key: &str) -> String {
    let fields = [("assignment", assignment), ("view", "student"), ("person", person_key)];
    format!("?{}", serde_urlencoded::to_string(fields).expect("a few plain fields"))
}

impl Desk {
    pub fn open(root: &Path, jobs: usize) -> Result<Self> {
        Ok(Self(Mutex::new(State::open(root, "", None, jobs)?)))
    }

    pub(super) fn lang_of_results(&self) -> Lang {
        gradebook::results::PageWriter::lang(&lock(&self.0).students_pages)
    }

    /// `path` is below the desk's base.
    pub fn answer(&self, visitor: &Visitor, method: &str, path: &str, query: &str, body: &[u8]) -> Answer {
        let desk = &mut *lock(&self.0);
        desk.reviewer.name = visitor.name.clone().unwrap_or_default();
        if desk.reviewer.lang != visitor.lang
            && let Ok(pages) = templates_in(visitor.lang)
        {
            (desk.reviewer.lang, desk.pages) = (visitor.lang, pages);
        }
        match (method, path.trim_start_matches('/')) {
            ("GET", name) => get(desk, name, query),
            ("POST", "act") => post(desk, body),
            _ => Answer::text(405, "Method Not Allowed"),
        }
    }
}

fn get(desk: &mut State, name: &str, query: &str) -> Answer {
    match (name, serde_urlencoded::from_str::<Address>(query)) {
        ("desk.css", _) => {
            Answer::of("text/css; charset=utf-8", [STYLES, include_str!("assets/desk.css")].concat())
        }
        ("desk.js", _) => Answer::of("text/javascript; charset=utf-8", include_str!("assets/desk.js")),
        ("", Ok(address)) => page(desk, &address),
        _ => Answer::text(404, "Not Found"),
    }
}

fn page(desk: &mut State, address: &Address) -> Answer {
    match desk.catch_up(&address.assignment).and_then(|()| pages::render(desk, address)) {
        Ok(Some(page)) if address.view == View::Feedback => Answer::static_page(page),
        Ok(Some(page)) => Answer::page(page),
        Ok(None) => Answer::text(404, words!(desk.reviewer.lang, "desk.gone")),
        Err(error) => Answer::text(500, format!("{error:#}")),
    }
}

fn post(desk: &mut State, body: &[u8]) -> Answer {
    let Ok(request) = serde_json::from_slice::<Request>(body) else {
        return Answer::text(400, "Bad Request");
    };
    let lang = desk.reviewer.lang;
    match performing::perform(desk, request) {
        Ok(Done { message, go }) => {
            let answer = json!({"message": message.words(lang), "go": go.as_ref().map(Address::link)});
            Answer::of("application/json", answer.to_string())
        }
        Err(error) => {
            let refusal = error.downcast_ref().map(|Refusal(why)| why.words(lang));
            Answer::text(409, refusal.unwrap_or_else(|| format!("{error:#}")))
        }
    }
}
