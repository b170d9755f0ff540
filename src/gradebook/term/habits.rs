//! The mistakes that a student makes in more than one assignment.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::gradebook::Row;
use base::finding::Cause;

#[derive(Clone, Serialize)]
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
    pub fn add(&mut self, assignment: &str, row: &Row) {
        let Some(report) = row.report else { return };
        for (_, failure) in report.build_failures() {
            let (kind, message) = (failure.cause.to_string(), failure.message.to_string());
            self.note(assignment, kind, t!("status.build-failed"), message);
        }
        let examples = report.mistakes().into_iter().map(|mistake| mistake.example);
        for case in examples.filter(|case| !row.waived.contains(&case.name)) {
            let Some(finding) = &case.finding else { continue };
            let shown = if case.hidden { finding.without_content() } else { finding.clone() };
            if tells_why(&shown.cause) {
                let title = shown.cause.label().to_string();
                self.note(assignment, shown.cause.to_string(), title, shown.message.to_string());
            }
        }
        let broken = report.broken_rules();
        for rule in broken.filter(|rule| !row.waived.contains(&rule.name)) {
            let (kind, message) = (format!("rule {}", rule.name), rule.finding.message.to_string());
            self.note(assignment, kind, rule.name.clone(), message);
        }
    }

    fn note(&mut self, assignment: &str, kind: String, title: String, message: String) {
        let mut assignments = self.0.remove(&kind).map(|earlier| earlier.assignments).unwrap_or_default();
        assignments.push(assignment.into());
        assignments.dedup();
        self.0.insert(kind.clone(), Habit { kind, title, message, assignments });
    }

    /// The most frequent first.
    pub fn recurring(self) -> Vec<Habit> {
        let mut recurring: Vec<_> =
            self.0.into_values().filter(|habit| habit.assignments.len() > 1).collect();
        recurring.sort_by_key(|habit| Reverse(habit.assignments.len()));
        recurring
    }
}

/// Two wrong answers with no more known of them are not one mistake.
fn tells_why(cause: &Cause) -> bool {
    !matches!(cause, Cause::WrongValue | Cause::WrongReturn | Cause::FailedTest | Cause::Rejected)
}
