//! Presenting work to a person: students join a queue, staff call them, and the outcome is a ruling.

mod calling;
mod joining;
mod line;
mod outcomes;

use crate::http::Route;
pub use joining::{calls_for, card};

const BASE: &str = "/staff/presentations";

pub fn routes() -> Vec<Route> {
    [joining::routes(), calling::routes(), outcomes::routes()].into_iter().flatten().collect()
}
