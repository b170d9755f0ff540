//! The mistakes that a student makes in more than one assignment.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::class::gradebook::Row;
use crate::finding::{Cause, Finding, RuleStatus};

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
            self.note(
                assignment,
                failure.cause.to_string(),
                t!("status.build-failed"),
                failure.message.to_string(),
            );
        }
        for case in report
            .mistakes()
            .iter()
            .map(|mistake| mistake.example)
            .filter(|case| !row.waived.contains(&case.name))
        {
            let shown =
                |finding: &Finding| if case.hidden { finding.without_content() } else { finding.clone() };
            if let Some(finding) =
                case.finding.as_ref().map(shown).filter(|finding| tells_why(&finding.cause))
            {
                let title = finding.cause.label().to_string();
                self.note(assignment, finding.cause.to_string(), title, finding.message.to_string());
            }
        }
        for rule in report
            .rules
            .iter()
            .filter(|rule| rule.finding.status == RuleStatus::Fail && !row.waived.contains(&rule.name))
        {
            self.note(
                assignment,
                format!("rule {}", rule.name),
                rule.name.clone(),
                rule.finding.message.to_string(),
            );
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
