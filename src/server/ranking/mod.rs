//! An assignment's ranking, under names that students choose. It reads marks, and moves none.
//!
//! Each writing of the gradebook leaves a [`Board`] of every team. A page shows a part of those that have a name.

mod board;
mod names;
mod pages;

use crate::http::{Access, Refusal, Route};
use crate::marks::{Enrolled, Given};
pub use board::Board;

pub const TEMPLATES: &[(&str, &str)] =
    &templates!("ranking/" from "": "ranking.html", "table.html", "staff.html");

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/assignments/{name}/ranking", Access::Student, pages::show),
        Route::post("/assignments/{name}/ranking", Access::Student, pages::choose),
        Route::get("/staff/assignments/{name}/ranking", Access::Staff, pages::show_to_staff),
        Route::post("/staff/assignments/{name}/ranking", Access::Staff, pages::remove),
    ]
}

/// There is none unless the teacher asked for it, for that student's section.
pub fn board_for<'e>(student: &'e Enrolled, given: &Given) -> Result<&'e Board, Refusal> {
    let board = student.current.summary.rankings.get(given.name());
    board.filter(|_| given.rules.serving.ranking).ok_or_else(Refusal::not_found)
}
