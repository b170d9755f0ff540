//! What the grader found in one hand-in.

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{OpenWork, cases};
use crate::pages::StudentView;
use base::messages::Message;
use gradebook::mistakes::{self, Made};

/// Any other note for the teacher may name a student of another section.
const NOTES_ON_ONE_STUDENT: [&str; 5] = [
    "class.disputed",
    "class.changed-since-review",
    "class.marks-file-counts",
    "class.item-without-rule",
    "class.without-werror",
];

pub fn of(work: &OpenWork) -> Value {
    let (view, report) = (student_view(work), work.row.report);
    let of_cases = report.map(|report| report.mistakes()).unwrap_or_default();
    let examples: Vec<_> = of_cases.iter().map(|own| (mistakes::of_cases(own).key, own.example)).collect();
    let groups = work.viewing.work(work.index).mistakes.iter().map(|&group| &work.assignment.groups[group]);
    let mistake = |Made { key, title, message }: Made| {
        let example = examples.iter().find(|(own, _)| *own == key).map(|(_, case)| *case);
        let rule =
            report.iter().flat_map(|own| own.broken_rules()).find(|own| mistakes::of_rule(own).key == key);
        let location = example.and_then(|case| case.evidence()?.location.as_ref());
        let group = groups.clone().find(|group| group.mistake.key == key);
        context! {
            key => &key,
            title => title.words(work.lang),
            message => work.mask.over(&rule.map_or(&message, |rule| &rule.finding.message).words(work.lang)),
            location => location.map(|own| work.mask.over(&own.to_string())),
            details => Serde(view.mistakes.iter().find(|own| own.key == key)),
            link => example.map(|case| cases::link(work, case)),
            count => group.map_or(0, |group| work.viewing.members_of(group).len()),
        }
    };
    let made = report.map(mistakes::of).unwrap_or_default();
    context! { mistakes => Value::from_iter(made.into_iter().map(mistake)), student => Serde(&view) }
}

/// Without the comments, which the desk shows with their controls.
fn student_view(work: &OpenWork) -> StudentView {
    let (mut row, reviewer) = (work.row.clone(), work.viewing.reviewer);
    row.mark.comments.clear();
    if reviewer.hides_names() {
        (row.student, row.teammates) = Default::default();
    }
    if reviewer.is_held_to_sections() {
        row.notes.retain(
            |note| matches!(note, Message::Phrase { say, .. } if NOTES_ON_ONE_STUDENT.contains(&&**say)),
        );
    }
    // The desk reads whole files from the evidence, so it need not be told that the record's are cut.
    row.record = row.record.filter(|record| record.evidence.is_none());
    let mut view = StudentView::for_reviewer(&row, work.lang);
    let mistakes = view.mistakes.iter_mut();
    let of_mistakes =
        mistakes.flat_map(|made| made.lines.iter_mut().map(|line| &mut line.text).chain([&mut made.message]));
    let of_points = view.points.iter_mut().flat_map(|line| [&mut line.name, &mut line.remark]);
    let texts = view.remarks.iter_mut().chain([&mut view.compiler]);
    texts.chain(of_mistakes).chain(of_points).for_each(|text| work.mask.cover(text));
    view
}
