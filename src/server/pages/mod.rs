//! What all the server's pages share: their frame, their styles, their templates and their addresses.

use anyhow::Result;
use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use minijinja::value::Serde;
use minijinja::{Value, context};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use base::messages::Lang;
use web::pages::{Pages, STYLES};

/// Each is served under `/static/`.
const ASSETS: &[(&str, &str)] = &[
    ("pages.css", STYLES),
    ("accounts.css", crate::accounts::STYLES),
    ("server.css", include_str!("assets/server.css")),
    ("publish.css", crate::course::STYLES),
    ("privacy.css", include_str!("../privacy/privacy.css")),
    ("requests.css", include_str!("../requests/assets/requests.css")),
    ("ranking.css", include_str!("../ranking/ranking.css")),
    ("call.js", include_str!("../requests/assets/call.js")),
    ("print.js", include_str!("../requests/assets/print.js")),
    ("live.js", include_str!("assets/live.js")),
    ("student.css", include_str!("../student/assets/student.css")),
    ("dropping.js", include_str!("../student/assets/dropping.js")),
    ("lti.css", crate::lti::STYLES),
    ("lti.js", crate::lti::SCRIPT),
    ("staff.css", include_str!("../staff/assets/staff.css")),
    ("grid.js", include_str!("../staff/assets/grid.js")),
];

/// By language. They may use those of the `web` crate too.
pub struct Templates([Pages; 2]);

fn all_templates() -> Vec<(&'static str, &'static str)> {
    let areas: &[&[_]] = &[
        &templates!("" from "": "frame.html", "refusal.html"),
        crate::course::TEMPLATES,
        crate::privacy::TEMPLATES,
        crate::ranking::TEMPLATES,
        crate::student::TEMPLATES,
        crate::requests::TEMPLATES,
        crate::accounts::TEMPLATES,
        crate::mail::TEMPLATES,
        crate::staff::TEMPLATES,
        crate::workers::TEMPLATES,
        crate::lti::TEMPLATES,
    ];
    areas.concat()
}

pub fn routes() -> Vec<Route> {
    vec![Route::get("/static/{name}", Access::Anyone, asset)]
}

async fn asset(Path(name): Path<String>) -> Result<Response, Refusal> {
    let (_, contents) = ASSETS.iter().find(|(known, _)| *known == name).ok_or_else(Refusal::not_found)?;
    let kind = format!("{}; charset=utf-8", mime_guess::from_path(&name).first_or_text_plain());
    Ok(([(CONTENT_TYPE, &*kind), (CACHE_CONTROL, "max-age=300")], *contents).into_response())
}

/// `base`, and then each of the `parts` as one step of the path.
pub fn address(base: &str, parts: &[&str]) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    parts.iter().fold(base.into(), |path, part| format!("{path}/{}", utf8_percent_encode(part, ESCAPED)))
}

impl Templates {
    pub fn new() -> Result<Self> {
        let all = all_templates();
        Ok(Self([Pages::with(&all, Lang::En)?, Pages::with(&all, Lang::Pt)?]))
    }

    /// Its frame is also given `me`, which is none for a stranger, and the `path` of the request.
    pub fn page(
        &self,
        visit: Option<&Visit>,
        lang: Lang,
        template: &str,
        values: Value,
    ) -> Result<Html<String>> {
        let (me, path) = (Serde(visit.map(|visit| &visit.account)), visit.map_or("", |visit| &visit.path));
        let is_viewed = visit.is_some_and(|visit| visit.is_viewed);
        Ok(Html(self.0[lang as usize].render(template, context! { me, path, is_viewed, ..values })?))
    }
}

impl Visit {
    pub fn page(&self, app: &App, template: &str, values: Value) -> Result<Response, Refusal> {
        let values = context! { calls => crate::requests::calls_for(app, self)?, ..values };
        Ok(app.templates.page(Some(self), self.lang, template, values)?.into_response())
    }
}
