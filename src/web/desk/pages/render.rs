//! From an address to its page.

use anyhow::Result;
use minijinja::{Value, context};

use super::frame::Frame;
use super::{OpenWork, disputes, lists, student};
use crate::desk::address::{Address, View};
use crate::desk::routes::trouble_of;
use crate::desk::viewing::Viewing;
use crate::desk::visitor::Reviewer;
use crate::desk::{Answer, Desk};
use crate::pages::Pages;
use base::messages::Lang;
use gradebook::results::PageWriter;

/// They use the static pages' `parts.html` too.
pub fn templates_in(lang: Lang) -> Result<Pages> {
    let own = templates!("desk/" from "../templates/": "frame.html", "bar.html", "forms.html", "problem.html",
        "term.html", "queue.html", "mistakes.html", "pairs.html", "disputes.html", "suggestions.html", "student.html",
        "viewer.html", "notebook.html", "blocks.html", "lines.html", "case.html", "diff.html", "findings.html", "rubric.html",
        "comments.html");
    Pages::with(&own, lang)
}

/// What goes wrong is a page too, which mends itself once its cause is mended.
pub fn answer(desk: &Desk, reviewer: &Reviewer, address: &Address) -> Answer {
    let frame = Frame::new(desk, reviewer, address);
    page(&frame, address).unwrap_or_else(|error| {
        let (status, problem) = trouble_of(&error, reviewer);
        let values = context! { problem => &problem, is_gone => status == 404 };
        match render(&frame, "desk/problem.html", frame.alone(address), values) {
            Ok(page) => Answer { status, ..page },
            Err(_) => Answer::text(status, problem),
        }
    })
}

fn render(frame: &Frame, template: &str, around: Value, page: Value) -> Result<Answer> {
    let templates = frame.desk.pages(frame.reviewer.lang);
    templates.render(template, context! { frame => around, page }).map(Answer::page)
}

fn page(frame: &Frame, address: &Address) -> Result<Answer> {
    let Frame { desk, reviewer, .. } = frame;
    let contents = desk.contents()?;
    if !contents.is_class && address.assignment.is_empty() {
        let assignments = lists::assignments(desk, &contents.slots, reviewer);
        return render(frame, "desk/term.html", frame.alone(&Address::default()), assignments);
    }
    let slot = desk.slot(&address.assignment)?;
    slot.with(desk.jobs, |assignment| of_assignment(frame, &Viewing::new(assignment, reviewer), address))
}

fn of_assignment(frame: &Frame, viewing: &Viewing, address: &Address) -> Result<Answer> {
    let list = |view: View, template: &str, page: Value| {
        let here = viewing.assignment.address(view, &address.of);
        render(frame, template, frame.around(viewing, &here), page)
    };
    let work = match (address.view, viewing.next_waiting(None)) {
        (View::Start, Some(first)) => first,
        (View::Student | View::Feedback, _) => viewing.find_at(address)?,
        (View::Start | View::Queue, _) => return list(View::Queue, "desk/queue.html", lists::queue(viewing)),
        (View::Mistakes, _) => return list(View::Mistakes, "desk/mistakes.html", lists::mistakes(viewing)),
        (View::Pairs, _) => return list(View::Pairs, "desk/pairs.html", lists::pairs(viewing, &address.of)),
        (View::Disputes, _) => return list(View::Disputes, "desk/disputes.html", disputes::all(viewing)),
    };
    let work = OpenWork::new(viewing, work)?;
    if address.view == View::Feedback {
        let (desk, exercise) = (frame.desk, &viewing.assignment.stored.batch.about.exercise);
        let pages = desk.pages(desk.lang_of_results());
        return pages.feedback(exercise, &work.row.feedback()).map(Answer::static_page);
    }
    let here = Address { show: address.show, part: address.part.clone(), ..work.address.clone() };
    render(frame, "desk/student.html", frame.around(viewing, &here), student::page(&work, &here))
}
