//! Teams that students form, for one assignment.
//!
//! A team's members read and are marked by all that any of them had a part in. So a team is formed only once each
//! member has agreed to the whole of it, and only if the [`rules`] find that it gives away nobody else's work.

mod forming;
pub mod history;
mod page;
mod proposals;
mod rules;
mod staff_page;

use crate::app::Current;
use crate::http::Route;
pub use page::part;

pub fn routes() -> Vec<Route> {
    page::routes().into_iter().chain(staff_page::routes()).collect()
}

/// Someone's name and id, also after they have left the roster.
fn called(current: &Current, key: &str) -> (String, String) {
    let person = current.students.get(key).cloned().unwrap_or_else(|| current.register.recall(key));
    (person.name, person.shown_id.unwrap_or(person.key))
}

/// What a form says that it replaces.
fn version_of(team: &[String]) -> String {
    base::digest::of_parts(team)
}
