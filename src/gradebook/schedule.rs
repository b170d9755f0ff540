//! Which commits may count under a deadline. Grading and marking both ask here, so they agree.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::intake::{Commit, History};
use crate::scoring::Terms;
use crate::term::Term;
use crate::{Policy, clock};
use engine::course::Deduction;

/// One student's deadline.
#[derive(Clone)]
pub struct Deadline {
    own: Timestamp,
    /// Before any extension.
    of_class: Timestamp,
    zone: TimeZone,
    late_penalty: Option<Deduction>,
    late_cap: Option<Deduction>,
}

/// All the ways in which lateness may be counted in an assignment. Grading does not know whose a hand-in is.
#[derive(Default)]
pub struct Schedule {
    pub(crate) deadlines: Vec<Deadline>,
    /// The most that a student can have left.
    pub(crate) slip_days: i64,
}

impl Schedule {
    pub fn of(policy: &Policy, term: Option<&Term>) -> Self {
        let slip_days = term.map_or(0, |term| term.keys.slip_days.into());
        let all = policy.deadlines();
        let under = |rules: &Policy| {
            let possible = all.iter().filter(|until| rules.deadline.is_some_and(|own| own <= **until));
            possible.filter_map(|until| Deadline::of(rules, Some(*until))).collect_vec()
        };
        let deadlines = policy.with_sections().flat_map(under);
        Self { deadlines: deadlines.collect(), slip_days }
    }
}

impl Deadline {
    /// An extension counts only if it is later, since the class's deadline may have been put off past it.
    pub fn of(policy: &Policy, extension: Option<Timestamp>) -> Option<Self> {
        let (of_class, late_penalty, late_cap) = (policy.deadline?, policy.late_penalty, policy.late_cap);
        let own = extension.map_or(of_class, |extension| extension.max(of_class));
        Some(Self { own, of_class, zone: policy.zone(), late_penalty, late_cap })
    }

    pub fn time(&self) -> Timestamp {
        self.own
    }

    pub fn days_late(&self, time: Timestamp) -> i64 {
        clock::days_late(time, self.own, &self.zone)
    }

    /// Whether it was the last of its day on some branch. The days of the class's deadline stay in, so that more time
    /// never lowers a mark.
    fn ends_a_day(&self, commit: &Commit) -> bool {
        let outlasts = |until, due| {
            clock::days_late(until, due, &self.zone) > clock::days_late(commit.time, due, &self.zone)
        };
        commit.until.is_none_or(|until| outlasts(until, self.own) || outlasts(until, self.of_class))
    }
}

/// With no deadline, lateness costs nothing.
pub fn terms(deadline: Option<&Deadline>, max_score: f64, slip_days: i64) -> Terms {
    let (penalty, cap) = deadline.map_or((None, None), |deadline| (deadline.late_penalty, deadline.late_cap));
    Terms {
        max_score,
        cost_of_a_day: penalty.map_or(0.0, |penalty| penalty.out_of(max_score)),
        cap: cap.map_or(max_score, |cap| cap.out_of(max_score)),
        slip_days,
    }
}

/// The commits that may count, each with its days late. With no deadline, they are the last of each branch. The least
/// late come first, and of those, the latest of the ones that lead to `HEAD`.
pub fn contenders<'a>(history: &'a History, deadline: Option<&Deadline>) -> Vec<(&'a Commit, i64)> {
    let contender = |commit: &'a Commit| match deadline {
        Some(deadline) => deadline.ends_a_day(commit).then(|| (commit, deadline.days_late(commit.time))),
        None => commit.until.is_none().then_some((commit, 0)),
    };
    let all = history.commits.iter().filter_map(contender);
    all.sorted_by_key(|(commit, days)| (*days, commit.branch.is_some())).collect()
}
