//! Why a request is not carried out. The guard puts it into words: as JSON for the API, as text for git, and as a page.

use std::fmt;
use std::time::Duration;

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use minijinja::context;
use serde_json::json;

use super::Visit;
use crate::app::App;
use crate::limits::{LARGEST_UPLOAD, MOST_FILES};
use crate::log;
use base::messages::{Lang, Message};
use base::text;

#[derive(Clone, Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub message: Message,
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: Message) -> Self {
        Self { status, message, retry_after: None }
    }

    /// Also for what is someone else's, or not yet open.
    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, say!("http.not-found"))
    }

    pub fn bad_request(message: Message) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn forbidden(message: Message) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    /// What it would replace is no longer as its sender saw it.
    pub fn conflict(message: Message) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    pub fn too_large() -> Self {
        let message = say!("taking.too-large", size = text::format_size(LARGEST_UPLOAD), files = MOST_FILES);
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }

    pub fn too_soon(message: Message, wait: Duration) -> Self {
        Self { status: StatusCode::TOO_MANY_REQUESTS, message, retry_after: Some(wait) }
    }

    /// It is the server that cannot, for now.
    pub fn unavailable(message: Message, wait: Duration) -> Self {
        Self { status: StatusCode::SERVICE_UNAVAILABLE, message, retry_after: Some(wait) }
    }

    /// It also says that the work was not taken.
    pub fn of_work(self) -> Self {
        let not_taken = say!("taking.not-taken");
        let says_so = self.message.words(Lang::En).contains(&not_taken.words(Lang::En));
        if says_so { self } else { Self { message: not_taken.then(self.message), ..self } }
    }

    /// As an error that passes through other code and comes out as itself, as from a transaction.
    pub fn into_error(self) -> anyhow::Error {
        anyhow::Error::msg(self)
    }

    pub(super) fn in_words(self, app: &App, path: &str, visit: Option<&Visit>, lang: Lang) -> Response {
        let (words, is_for_git) = (self.message.words(lang), path.starts_with("/git/"));
        let page = || app.templates.page(visit, lang, "refusal.html", context! { words => &words });
        let mut response = match () {
            () if path.starts_with("/api/") => Json(json!({"error": words})).into_response(),
            () if is_for_git => format!("{words}\n").into_response(),
            () => page().map_or_else(|_| words.clone().into_response(), IntoResponse::into_response),
        };
        if self.status == StatusCode::UNAUTHORIZED {
            let scheme = if is_for_git { "Basic realm=\"gabarito\"" } else { "Bearer" };
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static(scheme));
        }
        self.applied_to(response)
    }

    /// Gives the answer that tells of it its status, and its time to wait.
    pub fn applied_to(&self, mut response: Response) -> Response {
        *response.status_mut() = self.status;
        if let Some(wait) = self.retry_after {
            response.headers_mut().insert(RETRY_AFTER, (wait.as_secs() + 1).into());
        }
        response
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message.words(Lang::En))
    }
}

/// Its cause goes to the log alone, since it may name paths and other people.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| {
            log::trouble("answering a request", &error);
            Self::unavailable(say!("http.our-fault"), Duration::from_secs(30))
        })
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}
