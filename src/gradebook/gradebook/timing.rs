//! Which versions of a hand-in may count, and how late each is.

use jiff::Timestamp;

use crate::clock;
use crate::graded::Graded;
use crate::intake::{Commit, History};
use crate::person::TimeSource;
use crate::policy::Policy;
use crate::version::Version;

#[derive(Clone, Copy)]
pub struct Timed<'a> {
    pub version: &'a Version,
    pub commit: Option<&'a Commit>,
    pub submitted: Option<(Timestamp, TimeSource)>,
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

    /// The latest first. `stated` is the time in the roster or the worksheet. The error tells the teacher why
    /// there can be no mark.
    pub fn versions<'a>(
        &self,
        handin: &'a Graded,
        stated: Option<(Timestamp, TimeSource)>,
    ) -> Result<Vec<Timed<'a>>, String> {
        let lateness_costs = self.policy.deadline.is_some() && self.policy.late_penalty.is_some();
        match &handin.history {
            Some(Ok(history)) if stated.is_none() && !history.commits.is_empty() => {
                self.commits(handin, history, lateness_costs)
            }
            Some(Err(cause)) if stated.is_none() && lateness_costs => {
                Err(t!("class.unreadable-history", cause = cause))
            }
            _ => {
                let latest = self.timed(&handin.latest, stated);
                let is_flagged =
                    handin.sender.flagged_late && self.policy.deadline.is_some() && self.extension.is_none();
                Ok(vec![Timed {
                    days_late: if stated.is_none() { is_flagged.into() } else { latest.days_late },
                    ..latest
                }])
            }
        }
    }

    /// With an extension, the version of the class's deadline stays in, so that more time never lowers a mark.
    fn commits<'a>(
        &self,
        handin: &'a Graded,
        history: &'a History,
        lateness_costs: bool,
    ) -> Result<Vec<Timed<'a>>, String> {
        let committed = |version, commit: &'a Commit| Timed {
            commit: Some(commit),
            ..self.timed(version, Some((commit.time, TimeSource::GitCommit)))
        };
        let mut versions = vec![committed(&handin.latest, &history.commits[0])];
        if lateness_costs
            && history.is_cut
            && self.deadline().is_some_and(|deadline| history.last_by(deadline).is_none())
        {
            return Err(t!("class.cut-history"));
        }
        let deadlines = [self.deadline(), self.policy.deadline].into_iter().flatten();
        for commit in deadlines.filter_map(|deadline| history.last_by(deadline)) {
            if versions.iter().all(|known| known.commit != Some(commit)) {
                let (_, version) = handin
                    .earlier
                    .iter()
                    .find(|(graded, _)| graded == commit)
                    .ok_or_else(|| t!("class.ungraded-commit"))?;
                versions.push(committed(version, commit));
            }
        }
        Ok(versions)
    }

    fn timed<'a>(&self, version: &'a Version, submitted: Option<(Timestamp, TimeSource)>) -> Timed<'a> {
        let lateness = |((time, _), deadline)| clock::days_late(time, deadline, &self.policy.zone());
        Timed {
            version,
            commit: None,
            submitted,
            days_late: submitted.zip(self.deadline()).map_or(0, lateness),
        }
    }

    /// Tells the student when it came in. With no deadline there is nothing to tell.
    pub fn remark_on(&self, timed: &Timed) -> Option<String> {
        let deadline = self.policy.show(self.deadline()?);
        let Some((time, source)) = timed.submitted else {
            return Some(if timed.days_late > 0 { t!("class.flagged-late") } else { t!("class.no-time") });
        };
        let source = match source {
            TimeSource::Roster => t!("class.from-roster"),
            TimeSource::MoodleWorksheet => t!("class.from-worksheet"),
            TimeSource::GitCommit => t!("class.from-commit"),
        };
        Some(t!("class.submitted", time = self.policy.show(time), source = source, deadline = deadline))
    }
}
