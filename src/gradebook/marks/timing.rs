//! Which submissions of a hand-in may count, and how late each is.

use jiff::Timestamp;

use crate::intake::{Commit, History};
use crate::schedule::{self, Deadline};
use crate::{Counting, GradedHandin, Platform, Policy, Record};
use base::messages::Message;
use engine::submission::{SubmissionTime, TimeSource};

#[derive(Clone, Copy)]
pub struct Timed<'a> {
    pub record: &'a Record,
    pub commit: Option<&'a Commit>,
    pub submitted: Option<SubmissionTime>,
    /// With no time, the least that it can be.
    pub days_late: i64,
    /// It has no time, and Canvas calls it late.
    pub is_flagged: bool,
}

/// The submissions of one hand-in that may count.
#[derive(Default)]
pub struct Submissions<'a> {
    /// Of two that earn the same and are as late, the first counts.
    pub graded: Vec<Timed<'a>>,
    /// Each with its days late.
    pub ungraded: Vec<(&'a Commit, i64)>,
    /// Their times come from the repository.
    pub are_dated_by_git: bool,
}

/// The deadlines of one team.
pub struct Due<'p> {
    pub policy: &'p Policy,
    pub extension: Option<Timestamp>,
}

impl Due<'_> {
    pub fn rule(&self) -> Option<Deadline> {
        Deadline::of(self.policy, self.extension)
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.rule().map(|deadline| deadline.time())
    }

    pub fn days_late(&self, time: Timestamp) -> i64 {
        self.rule().map_or(0, |deadline| deadline.days_late(time))
    }

    /// `listed` is the team's time in the roster or the worksheet.
    pub fn submissions<'a>(
        &self,
        handin: &'a GradedHandin,
        listed: Option<SubmissionTime>,
    ) -> Submissions<'a> {
        if let Some(received) = &handin.received {
            return Submissions {
                graded: self.as_received(handin, &received.order),
                ..Submissions::default()
            };
        }
        // Canvas tells whether the upload was late, which no commit does.
        let are_dated_by_git = listed.is_none() && handin.sender.platform != Some(Platform::Canvas);
        let mut all = Submissions { are_dated_by_git, ..Submissions::default() };
        let as_sent = self.as_sent(handin, listed);
        match &handin.history {
            Some(Ok(history)) if are_dated_by_git => {
                self.add_by_their_dates(&mut all, handin, history, as_sent)
            }
            Some(Ok(history)) => add_at_one_time(&mut all, handin, history, as_sent),
            _ => all.graded.push(as_sent),
        }
        all
    }

    /// `order` holds their receipts.
    fn as_received<'a>(&self, handin: &'a GradedHandin, order: &[String]) -> Vec<Timed<'a>> {
        let with_receipt = |id: &String| handin.records().find(|record| record.receipt.as_ref() == Some(id));
        let may_count = |record: &&Record| {
            self.policy.serving.counts == Counting::Best || std::ptr::eq(*record, &handin.latest)
        };
        let timed = |record: &'a Record| {
            let days_late = record.time.map_or(0, |time| self.days_late(time.at));
            Timed { record, commit: None, submitted: record.time, days_late, is_flagged: false }
        };
        order.iter().filter_map(with_receipt).filter(may_count).map(timed).collect()
    }

    fn as_sent<'a>(&self, handin: &'a GradedHandin, listed: Option<SubmissionTime>) -> Timed<'a> {
        let submitted = listed.or(handin.latest.time.filter(|time| time.source != TimeSource::GitCommit));
        let is_flagged = submitted.is_none() && handin.sender.flagged_late && self.policy.deadline.is_some();
        let by_flag = i64::from(is_flagged && self.deadline() == self.policy.deadline);
        let days_late = submitted.map_or(by_flag, |time| self.days_late(time.at));
        Timed { record: &handin.latest, commit: None, submitted, days_late, is_flagged }
    }

    fn add_by_their_dates<'a>(
        &self,
        all: &mut Submissions<'a>,
        handin: &'a GradedHandin,
        history: &'a History,
        as_sent: Timed<'a>,
    ) {
        let mut contenders = schedule::contenders(history, self.rule().as_ref());
        let checked_out = history.find(history.latest.as_deref());
        if let Some(commit) = checked_out.filter(|own| contenders.iter().all(|(other, _)| other != own)) {
            contenders.push((commit, self.days_late(commit.time)));
        }
        contenders.sort_by_key(|(commit, _)| commit.claimed.is_some());
        for (commit, days_late) in contenders {
            let Some(record) = handin.record_in(history, commit) else {
                all.ungraded.push((commit, days_late));
                continue;
            };
            let record = if is_same_work(record, &handin.latest) { &handin.latest } else { record };
            let submitted = commit.submitted();
            all.graded.push(Timed { record, commit: Some(commit), submitted, days_late, is_flagged: false });
        }
        if checked_out.is_none() {
            // Files that were never committed are no older than `HEAD`. Where time counts, they must earn more to count.
            let days_late = history.find(history.head.as_deref()).map_or(0, |head| self.days_late(head.time));
            let place = if self.policy.deadline.is_some() { all.graded.len() } else { 0 };
            all.graded.insert(place, Timed { days_late, ..as_sent });
        }
    }

    /// Tells the student when it came in. With no deadline there is nothing to tell.
    pub fn remark_on(&self, timed: &Timed) -> Option<Message> {
        let deadline = self.policy.show(self.deadline()?);
        let Some(SubmissionTime { at, source }) = timed.submitted else {
            return Some(match (timed.days_late, timed.is_flagged) {
                (0, _) => say!("class.no-time"),
                (_, true) => say!("class.flagged-late"),
                (_, false) => say!("version.no-earlier"),
            });
        };
        let source = match source {
            TimeSource::Roster => say!("class.from-roster"),
            TimeSource::MoodleWorksheet => say!("class.from-worksheet"),
            TimeSource::Server => say!("class.from-server"),
            TimeSource::GitCommit => say!("class.from-commit"),
        };
        Some(say!("class.submitted", time = self.policy.show(at), source = source, deadline = deadline))
    }
}

/// The files as they were sent, and the last commit of each branch that was there by then.
fn add_at_one_time<'a>(
    all: &mut Submissions<'a>,
    handin: &'a GradedHandin,
    history: &'a History,
    as_sent: Timed<'a>,
) {
    all.graded.push(as_sent);
    let was_there = |commit: &Commit| as_sent.submitted.is_none_or(|time| commit.time <= time.at);
    for (commit, _) in schedule::contenders(history, None).into_iter().filter(|(commit, _)| was_there(commit))
    {
        match handin.record_in(history, commit) {
            Some(record) => all.graded.push(Timed { record, commit: Some(commit), ..as_sent }),
            None => all.ungraded.push((commit, as_sent.days_late)),
        }
    }
}

/// The program is the same and does the same, so what differs is such as a README, of which a reviewer wants the latest.
fn is_same_work(one: &Record, other: &Record) -> bool {
    let Some((ours, theirs)) = one.report.as_ref().zip(other.report.as_ref()) else { return false };
    let passes_the_same =
        ours.cases.iter().map(|case| case.passed()).eq(theirs.cases.iter().map(|case| case.passed()));
    one.digest == other.digest && one.status == other.status && ours.score == theirs.score && passes_the_same
}
