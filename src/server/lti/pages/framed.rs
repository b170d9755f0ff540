//! The few pages that a platform may show in a frame. None uses a session, so framing one gains another site nothing.

use axum::http::HeaderValue;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{IntoResponse, Response};
use minijinja::{Value, context};

use crate::app::App;
use crate::http::Refusal;
use base::messages::Lang;

const POLICY: &str =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'";

pub struct Framed<'f> {
    pub app: &'f App,
    pub lang: Lang,
}

impl Framed<'_> {
    pub fn page(&self, template: &str, values: Value) -> Result<Response, Refusal> {
        let mut page = self.app.templates.page(None, self.lang, template, values)?.into_response();
        page.headers_mut().insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
        Ok(page)
    }

    /// The server's usual page for a refusal would leave the frame blank.
    pub fn answer(&self, make: impl FnOnce(&Self) -> Result<Response, Refusal>) -> Result<Response, Refusal> {
        make(self).or_else(|refusal| {
            let page =
                self.page("lti/refusal.html", context! { words => refusal.message.words(self.lang) })?;
            Ok((refusal.status, page).into_response())
        })
    }
}
