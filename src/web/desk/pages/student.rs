//! The page on which one hand-in is reviewed.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::frame::Viewing;
use super::{disputes, files, rubric};
use crate::desk::address::View;
use crate::desk::mask::Mask;
use crate::pages::StudentView;
use gradebook::Row;
use gradebook::mistakes::MistakeGroup;

pub fn page(viewing: Viewing, work: usize) -> Result<Value> {
    let Viewing { assignment, reviewer } = viewing;
    let (own, row, mask) = (&assignment.queue.works[work], assignment.row(work)?, viewing.mask([work]));
    let order = assignment.queue.order(reviewer);
    let place = order.iter().position(|&other| other == work);
    let link_to = |place: Option<usize>| Some(assignment.address_of(*order.get(place?)?).link());
    let groups = own.mistakes.iter().map(|&group| &assignment.groups[group]);
    let shared = groups.filter(|group| group.members.len() > 1).map(|MistakeGroup { mistake, members }| {
        context! { key => &mistake.key, title => mistake.title.words(reviewer.lang), count => members.len() }
    });
    let off_the_lines = row.comments.iter().filter(|comment| comment.outdated || comment.line.is_none());
    let subjects = own.subjects();
    Ok(context! {
        token => &own.token,
        seen => assignment.seen_of_work(work, &row),
        work => viewing.named(work),
        position => place.map(|place| place + 1),
        previous => link_to(place.and_then(|place| place.checked_sub(1))),
        next => link_to(Some(place.map_or(0, |place| place + 1))),
        feedback => assignment.address(View::Feedback, &own.token).link(),
        student => Serde(findings(&row, viewing, &mask)),
        shared => Value::from_iter(shared),
        files => Value::from_iter(row.files().into_iter().map(|file| files::file(viewing, file, &row, &mask))),
        comments => Value::from_iter(off_the_lines.map(|comment| files::comment(viewing, comment, &row, &mask))),
        rubric => rubric::of(assignment, work, &row, reviewer.lang),
        dispute => assignment.disputes.contains(&subjects).then(|| disputes::of(viewing, &subjects)),
    })
}

/// Without the comments, which the desk shows with their controls.
fn findings(row: &Row, viewing: Viewing, mask: &Mask) -> StudentView {
    let mut row = row.clone();
    row.mark.comments.clear();
    if viewing.reviewer.hides_names {
        (row.student, row.teammates) = Default::default();
    }
    let mut view = StudentView::for_reviewer(&row, viewing.reviewer.lang);
    let mistakes = view.mistakes.iter_mut();
    let of_mistakes =
        mistakes.flat_map(|made| made.lines.iter_mut().map(|line| &mut line.text).chain([&mut made.message]));
    let of_points = view.points.iter_mut().map(|line| &mut line.remark);
    let texts = view.remarks.iter_mut().chain([&mut view.compiler, &mut view.others]);
    texts.chain(of_mistakes).chain(of_points).for_each(|text| mask.cover(text));
    view
}
