//! Every address that the server answers.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::{self, MethodRouter};

use super::Refusal;
use super::guard::{self, Guard};
use super::shares::Shares;
use crate::app::App;
use crate::limits::LARGEST_FORM;
use crate::{accounts, pages, submissions};

/// Room for a multipart request's own lines.
const FRAMING: u64 = 1 << 20;
const OPENAPI: &str = include_str!("openapi.json");

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Anyone,
    SignedIn,
    Student,
    /// Its handler must still hold an assistant to their sections.
    Staff,
    Teacher,
}

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    largest_body: u64,
    /// Only the server's own pages, and scripts with a token, may ask.
    may_change: bool,
    handler: MethodRouter<App>,
}

pub fn routes() -> Vec<Route> {
    let areas = [
        vec![Route::get("/healthz", Access::Anyone, async || "ok\n")],
        vec![Route::get("/api/v1/openapi.json", Access::Anyone, async || {
            ([(CONTENT_TYPE, "application/json")], OPENAPI)
        })],
        pages::routes(),
        crate::course::routes(),
        crate::requests::routes(),
        crate::ranking::routes(),
        crate::student::routes(),
        accounts::routes(),
        crate::mail::routes(),
        crate::openid::routes(),
        crate::staff::routes(),
        submissions::api::routes(),
        crate::git::routes(),
        crate::metrics::routes(),
        crate::privacy::routes(),
        crate::lti::routes(),
    ];
    areas.into_iter().flatten().collect()
}

impl Route {
    /// It changes nothing.
    pub(crate) fn get<T: 'static>(path: &'static str, access: Access, handler: impl Handler<T, App>) -> Self {
        let handler = routing::get(handler);
        Self { method: Method::GET, path, access, largest_body: 0, may_change: false, handler }
    }

    pub(crate) fn post<T: 'static>(
        path: &'static str,
        access: Access,
        handler: impl Handler<T, App>,
    ) -> Self {
        let handler = routing::post(handler);
        Self { method: Method::POST, path, access, largest_body: LARGEST_FORM, may_change: true, handler }
    }

    /// Its handler must use no session, and believe only what is signed.
    pub(crate) fn posted_by_other_sites(self) -> Self {
        Self { may_change: false, ..self }
    }

    /// For one that takes files, of so many bytes in all.
    pub(crate) fn taking(self, bytes: u64) -> Self {
        Self { largest_body: bytes + FRAMING, ..self }
    }
}

pub(super) fn router(app: &App, shares: &Arc<Shares>) -> Router {
    let guard = |access, may_change, largest_body| {
        let takes_work = largest_body > LARGEST_FORM && matches!(access, Access::Student | Access::SignedIn);
        let guard =
            Guard { app: app.clone(), shares: shares.clone(), access, may_change, largest_body, takes_work };
        from_fn_with_state(guard, guard::check)
    };
    let unknown =
        routing::any(async || Refusal::not_found()).layer(guard(Access::Anyone, false, LARGEST_FORM));
    let mut router = Router::new().fallback(unknown);
    for Route { path, access, largest_body, may_change, handler, .. } in routes() {
        let limited: MethodRouter<App> = handler.route_layer(DefaultBodyLimit::max(largest_body as usize));
        router = router.route(path, limited.route_layer(guard(access, may_change, largest_body)));
    }
    let wrong_method = async || Refusal::new(StatusCode::METHOD_NOT_ALLOWED, say!("http.wrong-method"));
    router =
        router.method_not_allowed_fallback(wrong_method.layer(guard(Access::Anyone, false, LARGEST_FORM)));
    Router::new()
        .fallback_service(router.with_state(app.clone()))
        .layer(from_fn(super::viewing::follow_prefix))
}
