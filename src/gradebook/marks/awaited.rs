//! What a provisional mark waits for.

use serde::{Deserialize, Serialize};

use super::{ReviewState, Row};
use crate::Status;
use crate::policy::{Policy, ReviewMode};
use crate::ruling::{Decision, Ruling};
use base::finding::RuleStatus;
use base::messages::Message;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Awaited {
    Review,
    Presentation,
    Declaration,
    Doubt,
    /// One that is typed, such as an exam's.
    Mark,
}

impl Awaited {
    pub fn label(self) -> Message {
        match self {
            Self::Review => say!("await.review"),
            Self::Presentation => say!("await.presentation"),
            Self::Declaration => say!("await.declaration"),
            Self::Doubt => say!("await.doubt"),
            Self::Mark => say!("await.mark"),
        }
    }
}

/// Applies what the policy asks of each person beyond the work, and lists all that the mark waits for.
pub fn apply(row: &mut Row, policy: &Policy, rulings: &[Ruling]) {
    let is_requested = rulings.iter().any(|ruling| matches!(ruling.decision, Decision::Requested(_)));
    let awaits_request = is_requested && row.review_state == ReviewState::Waiting && row.report.is_some();
    row.mark.remarks.extend((awaits_request && !row.overridden).then(|| say!("await.requested")));
    if policy.review == ReviewMode::OnRequest && row.review_state == ReviewState::Waiting && !is_requested {
        leave_review_for_a_request(row);
    }
    let is_reviewing = (awaits_request
        || !matches!(row.review_state, ReviewState::Waiting | ReviewState::Done))
        && !row.overridden;
    let mut awaits = Vec::from_iter(
        (row.score.is_some() && (is_reviewing || !row.awaiting.is_empty())).then_some(Awaited::Review),
    );
    let has_work = row.report.is_some() && row.score.is_some() && !(row.overridden && row.score == Some(0.0));
    let asked =
        [(Awaited::Presentation, policy.presentation), (Awaited::Declaration, policy.declaration.is_some())];
    for (duty, _) in asked.into_iter().filter(|(_, is_asked)| *is_asked && has_work) {
        let has = |decision| rulings.iter().find(|ruling| ruling.decision == decision);
        if let Some(ruling) = has(Decision::Missed(duty)) {
            return annul(row, duty, ruling);
        }
        match has(Decision::Done(duty)) {
            Some(ruling) => row
                .mark
                .remarks
                .push(super::reviewing::with_note(say!("await.done", what = duty.label()), ruling)),
            None => {
                awaits.push(duty);
                row.mark.remarks.push(say!("await.pending", what = duty.label()));
                let text = policy
                    .declaration
                    .as_ref()
                    .filter(|text| duty == Awaited::Declaration && !text.is_empty());
                row.mark.remarks.extend(text.map(|text| format!("“{}”", base::text::visible(text)).into()));
            }
        }
    }
    awaits.extend(row.open_doubts().next().map(|_| Awaited::Doubt));
    awaits.extend((row.status == Status::NotEntered).then_some(Awaited::Mark));
    row.mark.provisional |= !awaits.is_empty();
    row.mark.awaits = awaits;
}

/// A rule that the grader could not check still awaits a person.
fn leave_review_for_a_request(row: &mut Row) {
    let by_eye = row.awaited_rules().filter(|rule| rule.finding.status == RuleStatus::Review);
    let on_request: Vec<_> = by_eye.map(|rule| rule.name.clone()).collect();
    row.mark.awaiting.retain(|name| !on_request.contains(name));
    row.mark.remarks.extend((!on_request.is_empty()).then(|| say!("await.on-request")));
    row.mark.on_request = on_request;
}

/// For this member of the team alone.
fn annul(row: &mut Row, duty: Awaited, ruling: &Ruling) {
    row.mark.set_by_hand(0.0);
    row.holds.clear();
    row.mark.remarks.push(super::reviewing::with_note(say!("await.missed", what = duty.label()), ruling));
}
