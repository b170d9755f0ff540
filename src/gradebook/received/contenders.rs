//! Which of a team's submissions could count, whatever extension or waiver comes later. The rest need not be read.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::policy::Counting;
use crate::{Policy, Record};
use base::digest;

/// One submission, as far as the choice needs it.
#[derive(Clone)]
pub struct Sent {
    pub id: String,
    pub time: Timestamp,
    /// `None` until it is first graded.
    pub outcome: Option<Outcome>,
    /// It has no result under the course as it is now.
    pub is_waiting: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// From the cases and rules. `None` after a fault of ours or of the course.
    pub score: Option<f64>,
    /// A short digest of each case or rule that it fails, with how far.
    failures: BTreeSet<String>,
    is_in_doubt: bool,
    /// Its times did not settle.
    #[serde(default)]
    pub is_unsteady: bool,
    /// What a review of it names.
    pub version: String,
}

impl Sent {
    pub fn has_version(&self, version: &str) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.version == version)
    }
}

impl Outcome {
    pub fn of(record: &Record) -> Self {
        let version = record.version().to_owned();
        let Some(report) = &record.report else {
            return Self { is_in_doubt: true, version, ..Self::default() };
        };
        let failed = report.cases.iter().filter(|case| !case.earns_all());
        let cases = failed.map(|case| format!("{} {}", case.title(), case.credit()));
        let rules = report.broken_rules().map(|rule| format!("{} {}", rule.name, rule.penalty));
        let failures = cases.chain(rules).map(|failure| digest::of_parts([failure])[..8].to_owned());
        Self {
            score: Some(report.score),
            failures: failures.collect(),
            is_in_doubt: !report.doubts.is_empty(),
            is_unsteady: report.is_unsteady(),
            version,
        }
    }

    /// The most that a regrade could make of it.
    pub fn at_best(self) -> Self {
        Self { score: Some(f64::MAX), failures: BTreeSet::new(), is_in_doubt: false, ..self }
    }

    fn is_faultless(&self) -> bool {
        !self.is_in_doubt && self.failures.is_empty()
    }

    /// Under any waiver. One that is in doubt may deserve more than it has.
    fn is_as_good_as(&self, other: &Self) -> bool {
        let fails_no_more = self.score >= other.score && self.failures.is_subset(&other.failures);
        let is_alike = self.is_in_doubt && self.score == other.score && self.failures == other.failures;
        if other.is_in_doubt {
            is_alike || (self.is_faultless() && self.score >= other.score)
        } else {
            fails_no_more
        }
    }
}

/// Those that have an outcome. One that awaits a regrade can earn no more than a faultless one has earned since.
fn comparable(all: &[Sent]) -> Vec<(&Sent, Outcome)> {
    let mut graded = all.iter().filter_map(|sent| Some((sent, sent.outcome.clone()?))).collect_vec();
    let faultless = graded.iter().find(|(sent, outcome)| !sent.is_waiting && outcome.is_faultless());
    if let Some(most) = faultless.and_then(|(_, outcome)| outcome.score) {
        for (_, outcome) in graded.iter_mut().filter(|(sent, _)| sent.is_waiting) {
            outcome.score = outcome.score.map(|score| score.min(most));
        }
    }
    graded
}

/// Of two that earn the same, the first counts: those that are `preferred`, in that order, and then the later.
/// `all` are in the order of their times.
pub fn contenders<'s>(all: &'s [Sent], policy: &Policy, preferred: &[&str]) -> Vec<&'s Sent> {
    let outcomes = comparable(all);
    let graded = || outcomes.iter().map(|(sent, outcome)| (*sent, outcome));
    let latest = graded().next_back().map(|(sent, _)| sent);
    if policy.with_sections().all(|rules| rules.serving.counts == Counting::Last) {
        return Vec::from_iter(latest);
    }
    let deadline = policy.with_sections().filter_map(|rules| rules.deadline).min();
    let is_on_time = |sent: &Sent| deadline.is_none_or(|deadline| sent.time <= deadline);
    let strongest_first = graded().sorted_by(|(one, ours), (other, theirs)| {
        let by_score = theirs.score.unwrap_or(-1.0).total_cmp(&ours.score.unwrap_or(-1.0));
        let lateness = |sent: &Sent| ((!is_on_time(sent)).then_some(sent.time), Reverse(sent.time));
        by_score.then(lateness(one).cmp(&lateness(other)))
    });
    let mut kept: Vec<(&Sent, &Outcome)> = Vec::new();
    for (sent, outcome) in strongest_first {
        let beats_it = |(rival, theirs): &(&Sent, &Outcome)| {
            (is_on_time(rival) || rival.time <= sent.time) && theirs.is_as_good_as(outcome)
        };
        let is_wanted = preferred.contains(&&*sent.id) || latest.is_some_and(|latest| latest.id == sent.id);
        if is_wanted || !kept.iter().any(beats_it) {
            kept.push((sent, outcome));
        }
    }
    let kept = kept.into_iter().map(|(sent, _)| sent);
    let rank = |sent: &Sent| preferred.iter().position(|id| *id == sent.id).unwrap_or(preferred.len());
    kept.sorted_by_key(|sent| (rank(sent), Reverse(sent.time))).collect()
}
