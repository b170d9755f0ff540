//! From an address to its page.

use anyhow::Result;
use gradebook::results::PageWriter;
use minijinja::context;

use super::frame::{self, Viewing};
use super::{disputes, lists, student};
use crate::desk::address::{Address, View};
use crate::desk::state::State;

/// `None` if there is no such page, or no longer.
pub fn render(desk: &State, address: &Address) -> Result<Option<String>> {
    if desk.is_term && address.assignment.is_empty() {
        let values = context! { frame => frame::of_term(desk), assignments => lists::assignments(desk) };
        return desk.pages.render("desk/term.html", values).map(Some);
    }
    let Ok(index) = desk.find(&address.assignment) else { return Ok(None) };
    let viewing = Viewing { assignment: &desk.assignments[index], reviewer: &desk.reviewer };
    let queue = &viewing.assignment.queue;
    let (view, work) = match (address.view, queue.next_waiting(&desk.reviewer, None)) {
        (View::Start, Some(first)) => (View::Student, Some(first)),
        (View::Start, None) => (View::Queue, None),
        (view, _) => (view, queue.with_token(&address.of)),
    };
    let (template, page) = match (view, work) {
        (View::Student, Some(work)) => ("desk/student.html", student::page(viewing, work)?),
        (View::Feedback, Some(work)) => {
            let (exercise, row) =
                (&viewing.assignment.stored.batch.about.exercise, viewing.assignment.row(work)?);
            return desk.students_pages.feedback(exercise, &row.feedback()).map(Some);
        }
        (View::Student | View::Feedback, None) => return Ok(None),
        (View::Start | View::Queue, _) => ("desk/queue.html", lists::queue(viewing)),
        (View::Mistakes, _) => ("desk/mistakes.html", lists::mistakes(viewing)),
        (View::Pairs, _) => ("desk/pairs.html", lists::pairs(viewing, &address.of)),
        (View::Disputes, _) => ("desk/disputes.html", disputes::all(viewing)),
        (View::Suggestions, _) => ("desk/suggestions.html", lists::suggestions(viewing, &address.find)),
    };
    let of = work.map_or(&address.of, |work| &queue.works[work].token);
    desk.pages.render(template, context! { frame => frame::of(desk, viewing, view, of), page }).map(Some)
}
