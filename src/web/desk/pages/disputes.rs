//! What reviewers disagree on, in words.

use minijinja::{Value, context};

use super::lists::named;
use crate::desk::history;
use crate::desk::viewing::Viewing;
use base::text;
use gradebook::review::{LogEntry, SubjectPath};

pub fn all(viewing: &Viewing) -> Value {
    viewing.disputes().map(|subjects| of(viewing, subjects)).collect()
}

/// `subjects` must not be empty.
pub fn of(viewing: &Viewing, subjects: &[SubjectPath]) -> Value {
    let (assignment, subject) = (viewing.assignment, &subjects[0]);
    let side = |entry: &LogEntry| {
        context! {
            action => &entry.action,
            author => text::visible(&entry.author),
            time => assignment.stored.policy.show(entry.time),
            says => history::in_words(assignment, entry.value.as_ref(), viewing.reviewer.lang),
        }
    };
    let is_about_people = subject.person().is_some() || assignment.pair_subjects.contains(subject);
    let people = subject.people().filter(|_| is_about_people);
    let works = people.filter_map(|person| assignment.queue.with_owner(person));
    context! {
        kind => subject.kind(),
        works => Vec::from_iter(works.map(|work| named(viewing, work))),
        subject => &subject.0,
        seen => assignment.seen_of(subjects),
        sides => Vec::from_iter(assignment.reviews.sides(subjects).into_iter().map(side)),
    }
}
