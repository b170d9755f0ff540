//! The addresses that a platform sends browsers to, and the teacher's pages about it.

mod framed;
mod launching;
mod marks;
mod overview;
mod people;
mod picking;
mod registering;
mod setup;

use axum::response::Redirect;

use super::FINAL;
use crate::http::{Access, Route};
use base::messages::Lang;

pub const TEMPLATES: &[(&str, &str)] = &templates!("lti/" from "../templates/": "framed.html", "refusal.html",
    "window.html", "linking.html", "picking.html", "returning.html", "registering.html", "overview.html",
    "people.html", "marks.html", "setup.html", "ticket.html");
pub const STYLES: &str = include_str!("../assets/lti.css");
pub const SCRIPT: &str = include_str!("../assets/lti.js");

pub fn routes() -> Vec<Route> {
    use Access::{Anyone, Teacher};
    vec![
        Route::get("/lti/keys", Anyone, registering::keys),
        Route::get("/lti/register/{secret}", Anyone, registering::ask),
        Route::post("/lti/register/{secret}", Anyone, registering::register),
        Route::get("/lti/login", Anyone, launching::login),
        Route::post("/lti/login", Anyone, launching::login).posted_by_other_sites(),
        Route::post("/lti/launch", Anyone, launching::launch).posted_by_other_sites(),
        Route::get("/lti/enter", Anyone, launching::enter),
        Route::post("/lti/link", Anyone, launching::link),
        Route::post("/lti/pick", Anyone, picking::answer),
        Route::get("/staff/platform", Teacher, overview::show),
        Route::post("/staff/platform/code", Teacher, overview::make_code),
        Route::post("/staff/platform/fetch", Teacher, overview::fetch),
        Route::post("/staff/platform/unlink", Teacher, overview::unlink),
        Route::post("/staff/platform/people", Teacher, people::decide),
        Route::post("/staff/platform/send", Teacher, marks::send_again),
        Route::get("/staff/platform/setup", Teacher, setup::show),
        Route::post("/staff/platform/setup/address", Teacher, setup::make_address),
        Route::post("/staff/platform/setup/add", Teacher, setup::add),
        Route::post("/staff/platform/setup/remove", Teacher, setup::remove),
        Route::post("/staff/platform/setup/rotate", Teacher, setup::rotate),
    ]
}

/// `done` chooses the notice there.
fn to_overview(done: &str) -> Redirect {
    Redirect::to(&format!("/staff/platform?done={done}"))
}

fn title_of(column: &str, lang: Lang) -> String {
    if column == FINAL { words!(lang, "lti.final-mark") } else { column.into() }
}
