//! What a provisional mark waits for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::reviewing::with_note;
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
    /// The reply to one, or to an answer to a comment.
    Appeal,
}

/// One person whose mark waits for something.
pub struct Pending {
    /// Their key.
    pub person: String,
    pub awaits: Vec<Awaited>,
    pub review_state: ReviewState,
    /// Of the submission that counts.
    pub version: Option<String>,
    pub submitted: Option<Timestamp>,
}

impl Awaited {
    pub fn label(self) -> Message {
        match self {
            Self::Review => say!("await.review"),
            Self::Presentation => say!("await.presentation"),
            Self::Declaration => say!("await.declaration"),
            Self::Doubt => say!("await.doubt"),
            Self::Mark => say!("await.mark"),
            Self::Appeal => say!("await.appeal"),
        }
    }
}

impl Pending {
    pub(crate) fn of(row: &Row) -> Option<Self> {
        (!row.awaits.is_empty()).then(|| Self {
            person: row.person.clone(),
            awaits: row.awaits.clone(),
            review_state: row.review_state,
            version: row.digest.map(String::from),
            submitted: row.record.and_then(|record| record.time).map(|time| time.at),
        })
    }
}

/// Applies what the policy asks of each person beyond the work, and lists all that the mark waits for.
pub fn apply(row: &mut Row, policy: &Policy, rulings: &[Ruling], is_reopened: bool) {
    let mut awaits =
        Vec::from_iter(awaits_review(row, policy, rulings, is_reopened).then_some(Awaited::Review));
    let has_work = row.report.is_some() && row.score.is_some() && !(row.overridden && row.score == Some(0.0));
    let asked =
        [(Awaited::Presentation, policy.presentation), (Awaited::Declaration, policy.declaration.is_some())];
    for (duty, _) in asked.into_iter().filter(|(_, is_asked)| *is_asked && has_work) {
        if let Some(ruling) = rulings.iter().find(|ruling| ruling.decision == Decision::Missed(duty)) {
            annul(row, duty, ruling);
            awaits.clear();
            break;
        }
        awaits.extend(awaits_duty(row, duty, policy, rulings).then_some(duty));
    }
    awaits.extend(row.open_doubts().next().map(|_| Awaited::Doubt));
    awaits.extend((row.status == Status::NotEntered).then_some(Awaited::Mark));
    if rulings.iter().any(Ruling::awaits_reply) {
        awaits.push(Awaited::Appeal);
        row.mark.remarks.push(say!("await.appealed"));
    }
    row.mark.provisional |= !awaits.is_empty();
    row.mark.awaits = awaits;
}

fn awaits_review(row: &mut Row, policy: &Policy, rulings: &[Ruling], is_reopened: bool) -> bool {
    let is_requested = rulings.iter().any(|ruling| matches!(ruling.decision, Decision::Requested(_)));
    let can_move = row.report.is_some() && !row.overridden;
    if is_requested && can_move {
        row.mark.remarks.push(say!("await.requested"));
    } else if is_reopened && can_move && row.review_state == ReviewState::Done {
        row.mark.remarks.push(say!("await.under-way"));
    }
    let is_wanted = is_requested || is_reopened;
    if policy.review == ReviewMode::OnRequest && row.review_state == ReviewState::Waiting && !is_wanted {
        leave_review_for_a_request(row);
    }
    let is_begun = !matches!(row.review_state, ReviewState::Waiting | ReviewState::Done);
    row.score.is_some() && (((is_wanted || is_begun) && can_move) || !row.awaiting.is_empty())
}

fn awaits_duty(row: &mut Row, duty: Awaited, policy: &Policy, rulings: &[Ruling]) -> bool {
    let is_declaration = duty == Awaited::Declaration;
    let declared = rulings.iter().filter(|_| is_declaration).find_map(|ruling| match &ruling.decision {
        Decision::Declared { digests, .. } => Some((ruling, digests)),
        _ => None,
    });
    let of_these_files =
        declared.filter(|(_, digests)| row.record.is_some_and(|own| digests.contains(&own.whole_digest())));
    let done = rulings.iter().find(|ruling| ruling.decision == Decision::Done(duty));
    let remarks = &mut row.mark.remarks;
    if let Some(ruling) = done.or(of_these_files.map(|(ruling, _)| ruling)) {
        remarks.push(with_note(say!("await.done", what = duty.label()), ruling));
        return false;
    }
    remarks.push(say!("await.pending", what = duty.label()));
    let words = policy.declaration.as_ref().filter(|words| is_declaration && !words.is_empty());
    remarks.extend(words.map(|words| format!("“{}”", base::text::visible(words)).into()));
    remarks.extend(declared.map(|_| say!("await.declared-other-files")));
    true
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
    row.mark.remarks.push(with_note(say!("await.missed", what = duty.label()), ruling));
}
