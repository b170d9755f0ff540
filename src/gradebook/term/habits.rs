//! The mistakes that a student makes in more than one assignment.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::marks::Row;
use base::finding::Cause;
use base::messages::{Lang, Message};
use engine::grade::StudentReport;

#[derive(Clone, Serialize, Deserialize)]
pub struct Habit {
    /// A cause, or a rule's name.
    pub kind: String,
    pub title: String,
    /// What the student was told last. It shows nothing of a hidden case.
    pub message: String,
    pub assignments: Vec<String>,
}

#[derive(Default)]
pub struct Habits(BTreeMap<String, Habit>);

impl Habits {
    pub fn add(&mut self, assignment: &str, row: &Row, lang: Lang) {
        let Some(report) = row.report else { return };
        let shown = StudentReport::of(report);
        // A hidden case has another name there.
        let cases = report.cases.iter().zip(&shown.cases);
        let waived: Vec<_> =
            cases.filter(|(case, _)| row.waived.contains(&case.name)).map(|(_, case)| &case.name).collect();
        let mut note = |kind: String, title: Message, message: &Message| {
            let (title, message) = (title.words(lang), message.words(lang));
            self.note(assignment, Habit { kind, title, message, assignments: Vec::new() });
        };
        for (_, failure) in shown.build_failures() {
            note(failure.cause.to_string(), say!("status.build-failed"), &failure.message);
        }
        let examples = shown.mistakes().into_iter().map(|mistake| mistake.example);
        let findings = examples.filter(|case| !waived.contains(&&case.name)).flat_map(|case| &case.finding);
        for finding in findings.filter(|finding| tells_why(&finding.cause)) {
            note(finding.cause.to_string(), finding.cause.label(), &finding.message);
        }
        for rule in shown.broken_rules().filter(|rule| !row.waived.contains(&rule.name)) {
            note(format!("rule {}", rule.name), rule.name.clone().into(), &rule.finding.message);
        }
    }

    pub fn note(&mut self, assignment: &str, habit: Habit) {
        let mut assignments =
            self.0.remove(&habit.kind).map(|earlier| earlier.assignments).unwrap_or_default();
        assignments.push(assignment.into());
        assignments.dedup();
        self.0.insert(habit.kind.clone(), Habit { assignments, ..habit });
    }

    /// The most frequent first.
    pub fn recurring(self) -> Vec<Habit> {
        let recurring = self.0.into_values().filter(|habit| habit.assignments.len() > 1);
        recurring.sorted_by_key(|habit| Reverse(habit.assignments.len())).collect()
    }
}

/// Two wrong answers with no more known of them are not one mistake.
fn tells_why(cause: &Cause) -> bool {
    !matches!(cause, Cause::WrongValue | Cause::WrongReturn | Cause::FailedTest | Cause::Rejected)
}
