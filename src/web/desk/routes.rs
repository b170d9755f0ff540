//! From an admitted request to its answer. No part of a request is ever used as a file's path.

use oxhttp::model::StatusCode;
use serde_json::json;

use super::address::{Address, View};
use super::command::{Refusal, Request};
use super::performing::{self, Done};
use super::{Desk, pages};
use crate::pages::STYLES;

const HTML: &str = "text/html; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

pub struct Answer {
    pub status: StatusCode,
    pub kind: &'static str,
    pub body: String,
    pub is_static_page: bool,
}

impl Answer {
    fn of(kind: &'static str, body: impl Into<String>) -> Self {
        Self { status: StatusCode::OK, kind, body: body.into(), is_static_page: false }
    }

    pub fn text(status: StatusCode, body: String) -> Self {
        Self { status, ..Self::of(TEXT, body) }
    }

    pub fn refusal(status: StatusCode) -> Self {
        Self::text(status, status.to_string())
    }
}

pub fn get(desk: &mut Desk, name: &str, query: &str) -> Answer {
    match (name, serde_urlencoded::from_str::<Address>(query)) {
        ("desk.css", _) => {
            Answer::of("text/css; charset=utf-8", [STYLES, include_str!("assets/desk.css")].concat())
        }
        ("desk.js", _) => Answer::of("text/javascript; charset=utf-8", include_str!("assets/desk.js")),
        ("", Ok(address)) => page(desk, &address),
        _ => Answer::refusal(StatusCode::NOT_FOUND),
    }
}

fn page(desk: &mut Desk, address: &Address) -> Answer {
    match desk.catch_up(&address.assignment).and_then(|()| pages::render(desk, address)) {
        Ok(Some(page)) => Answer { is_static_page: address.view == View::Feedback, ..Answer::of(HTML, page) },
        Ok(None) => Answer::text(StatusCode::NOT_FOUND, words!(desk.reviewer.lang, "desk.gone")),
        Err(error) => Answer::text(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}")),
    }
}

pub fn post(desk: &mut Desk, body: &[u8]) -> Answer {
    let Ok(request) = serde_json::from_slice::<Request>(body) else {
        return Answer::refusal(StatusCode::BAD_REQUEST);
    };
    let lang = desk.reviewer.lang;
    match performing::perform(desk, request) {
        Ok(Done { message, go }) => {
            let answer = json!({"message": message.words(lang), "go": go.as_ref().map(Address::link)});
            Answer::of("application/json", answer.to_string())
        }
        Err(error) => {
            let refusal = error.downcast_ref().map(|Refusal(why)| why.words(lang));
            Answer::text(StatusCode::CONFLICT, refusal.unwrap_or_else(|| format!("{error:#}")))
        }
    }
}
