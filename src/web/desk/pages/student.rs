//! The page on which one hand-in is reviewed.

use anyhow::Result;
use serde::Serialize;

use super::disputes::{self, Dispute};
use super::files::{self, FileView, GivenComment};
use super::frame::{Named, Viewing};
use super::rubric::Rubric;
use crate::desk::address::View;
use crate::desk::mask::Mask;
use crate::pages::StudentView;
use gradebook::Row;

#[derive(Serialize)]
pub struct StudentPage<'d> {
    token: &'d str,
    sight: String,
    work: Named,
    /// In the reviewer's queue, from 1.
    position: Option<usize>,
    previous: Option<String>,
    next: Option<String>,
    feedback: String,
    student: StudentView,
    /// Those that others made too.
    shared: Vec<Shared<'d>>,
    files: Vec<FileView>,
    /// Those that stand on no line.
    comments: Vec<GivenComment>,
    rubric: Rubric<'d>,
    dispute: Option<Dispute>,
}

#[derive(Serialize)]
struct Shared<'d> {
    key: &'d str,
    title: String,
    count: usize,
}

pub fn page(viewing: Viewing<'_>, work: usize) -> Result<StudentPage<'_>> {
    let Viewing { assignment, reviewer } = viewing;
    let (own, row, mask) = (&assignment.queue.works[work], assignment.row(work)?, viewing.mask([work]));
    let order = assignment.queue.order(reviewer);
    let place = order.iter().position(|&other| other == work);
    let link_to = |place: Option<usize>| Some(assignment.address_of(*order.get(place?)?).link());
    let groups =
        own.mistakes.iter().map(|&group| &assignment.groups[group]).filter(|group| group.members.len() > 1);
    let off_the_lines = row.comments.iter().filter(|comment| comment.outdated || comment.line.is_none());
    let subjects = own.subjects();
    Ok(StudentPage {
        token: &own.token,
        sight: assignment.sight_of_work(work, &row),
        work: viewing.named(work),
        position: place.map(|place| place + 1),
        previous: link_to(place.and_then(|place| place.checked_sub(1))),
        next: link_to(Some(place.map_or(0, |place| place + 1))),
        feedback: assignment.address(View::Feedback, &own.token).link(),
        student: findings(&row, viewing, &mask),
        shared: groups
            .map(|group| Shared {
                key: &group.mistake.key,
                title: group.mistake.title.to_string(),
                count: group.members.len(),
            })
            .collect(),
        files: files::of(assignment, &row, &mask),
        comments: off_the_lines.map(|comment| GivenComment::of(assignment, comment, &row, &mask)).collect(),
        rubric: Rubric::of(assignment, work, &row),
        dispute: assignment.disputes.contains(&subjects).then(|| disputes::of(viewing, &subjects)),
    })
}

/// Without the comments, which the desk shows with their controls.
fn findings(row: &Row, viewing: Viewing, mask: &Mask) -> StudentView {
    let mut row = Row { comments: Vec::new(), ..row.clone() };
    if viewing.reviewer.hides_names {
        (row.student, row.teammates) = Default::default();
    }
    let mut view = StudentView::for_reviewer(&row);
    let mistakes = view.mistakes.iter_mut();
    let of_mistakes =
        mistakes.flat_map(|made| made.lines.iter_mut().map(|line| &mut line.text).chain([&mut made.message]));
    let of_points = view.points.iter_mut().map(|line| &mut line.remark);
    let texts = view.remarks.iter_mut().chain([&mut view.compiler, &mut view.others]);
    texts.chain(of_mistakes).chain(of_points).for_each(|text| mask.cover(text));
    view
}
