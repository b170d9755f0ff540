//! From an address to its page.

use anyhow::Result;
use gradebook::results::PageWriter;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::frame::{Frame, Viewing};
use super::{disputes, lists, student};
use crate::desk::address::{Address, View};
use crate::desk::state::Desk;
use base::messages::Lang;

/// `None` if there is no such page, or no longer.
pub fn render(desk: &Desk, address: &Address) -> Result<Option<String>> {
    if desk.is_term && address.assignment.is_empty() {
        let values =
            context! { frame => Serde(Frame::of_term(desk)), assignments => Serde(lists::assignments(desk)) };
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
    let (template, page): (_, Value) = match (view, work) {
        (View::Student, Some(work)) => ("desk/student.html", Serde(student::page(viewing, work)?).into()),
        (View::Feedback, Some(work)) => return as_the_student_sees_it(desk, viewing, work).map(Some),
        (View::Student | View::Feedback, None) => return Ok(None),
        (View::Start | View::Queue, _) => ("desk/queue.html", Serde(lists::queue(viewing)).into()),
        (View::Mistakes, _) => ("desk/mistakes.html", Serde(lists::mistakes(viewing)).into()),
        (View::Pairs, _) => ("desk/pairs.html", Serde(lists::pairs(viewing, &address.of)).into()),
        (View::Disputes, _) => ("desk/disputes.html", Serde(disputes::all(viewing)).into()),
        (View::Suggestions, _) => {
            ("desk/suggestions.html", Serde(lists::suggestions(viewing, &address.find)).into())
        }
    };
    let of = work.map_or(&address.of, |work| &queue.works[work].token);
    desk.pages
        .render(template, context! { frame => Serde(Frame::of(desk, viewing, view, of)), page })
        .map(Some)
}

/// In the language of the results, whatever the reviewer's.
fn as_the_student_sees_it(desk: &Desk, viewing: Viewing, work: usize) -> Result<String> {
    Lang::of_process().during(|| {
        desk.pages.feedback(&viewing.assignment.stored.batch.exercise, &viewing.assignment.row(work)?)
    })
}
