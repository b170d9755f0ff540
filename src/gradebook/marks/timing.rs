//! Which submissions of a hand-in may count, and how late each is.

use jiff::Timestamp;

use crate::intake::{Commit, History};
use crate::{GradedHandin, Policy, Record, clock};
use base::messages::Message;
use engine::submission::{SubmissionTime, TimeSource};

#[derive(Clone, Copy)]
pub struct Timed<'a> {
    pub record: &'a Record,
    pub commit: Option<&'a Commit>,
    pub submitted: Option<SubmissionTime>,
    pub days_late: i64,
}

/// The deadlines of one team.
pub struct Due<'p> {
    pub policy: &'p Policy,
    pub extension: Option<Timestamp>,
}

impl Due<'_> {
    /// The later of the two, since the class's deadline may have been put off past the extension.
    pub fn deadline(&self) -> Option<Timestamp> {
        let of_class = self.policy.deadline?;
        Some(self.extension.map_or(of_class, |extension| extension.max(of_class)))
    }

    fn lateness_costs(&self) -> bool {
        self.policy.deadline.is_some() && self.policy.late_penalty.is_some()
    }

    /// The latest first. `listed` is the team's time in the roster or the worksheet. The error tells the teacher why
    /// there can be no mark.
    pub fn submissions<'a>(
        &self,
        handin: &'a GradedHandin,
        listed: Option<SubmissionTime>,
    ) -> Result<Vec<Timed<'a>>, Message> {
        let all = match handin.history.as_ref().filter(|_| listed.is_none()) {
            Some(Ok(history)) if !history.commits.is_empty() => self.commits(handin, history)?,
            Some(Err(cause)) if self.lateness_costs() => {
                return Err(say!("class.unreadable-history", cause = cause));
            }
            _ => {
                let mut latest = self.timed(&handin.latest, listed.or(handin.latest.time));
                let is_flagged =
                    handin.sender.flagged_late && self.policy.deadline.is_some() && self.extension.is_none();
                latest.days_late += i64::from(is_flagged && latest.submitted.is_none());
                vec![latest]
            }
        };
        all.iter().find_map(|timed| timed.record.error.clone()).map_or(Ok(all), |fault| Err(fault.into()))
    }

    /// With an extension, the commit of the class's deadline stays in, so that more time never lowers a mark.
    fn commits<'a>(&self, handin: &'a GradedHandin, history: &'a History) -> Result<Vec<Timed<'a>>, Message> {
        let committed = |record, commit: &'a Commit| Timed {
            commit: Some(commit),
            ..self.timed(record, Some(commit.submitted()))
        };
        let is_all_late = self.deadline().is_some_and(|deadline| history.last_by(deadline).is_none());
        if self.lateness_costs() && history.is_cut && is_all_late {
            return Err(say!("class.cut-history"));
        }
        let mut all = vec![committed(&handin.latest, &history.commits[0])];
        let deadlines = [self.deadline(), self.policy.deadline].into_iter().flatten();
        for commit in deadlines.filter_map(|deadline| history.last_by(deadline)) {
            if all.iter().all(|known| known.commit != Some(commit)) {
                let graded = handin.earlier.iter().find(|(graded, _)| graded == commit);
                all.push(committed(&graded.ok_or_else(|| say!("class.ungraded-commit"))?.1, commit));
            }
        }
        Ok(all)
    }

    fn timed<'a>(&self, record: &'a Record, submitted: Option<SubmissionTime>) -> Timed<'a> {
        let both = submitted.zip(self.deadline());
        let days_late = both.map_or(0, |(time, due)| clock::days_late(time.at, due, &self.policy.zone()));
        Timed { record, commit: None, submitted, days_late }
    }

    /// Tells the student when it came in. With no deadline there is nothing to tell.
    pub fn remark_on(&self, timed: &Timed) -> Option<Message> {
        let deadline = self.policy.show(self.deadline()?);
        let Some(SubmissionTime { at, source }) = timed.submitted else {
            let is_flagged = timed.days_late > 0;
            return Some(if is_flagged { say!("class.flagged-late") } else { say!("class.no-time") });
        };
        let source = match source {
            TimeSource::Roster => say!("class.from-roster"),
            TimeSource::MoodleWorksheet => say!("class.from-worksheet"),
            TimeSource::GitCommit => say!("class.from-commit"),
        };
        Some(say!("class.submitted", time = self.policy.show(at), source = source, deadline = deadline))
    }
}
