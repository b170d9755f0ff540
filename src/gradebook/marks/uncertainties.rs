//! Doubts on which version counts, on when it was handed in, and on whose it is.

use super::classmates::Classmates;
use super::timing::{Due, Submissions, Timed};
use crate::intake::Commit;
use crate::people::{Claim, Grounds};
use crate::scoring::{Attempt, Terms};
use crate::versions::MOST_VERSIONS;
use crate::{GradedHandin, Platform};
use base::finding::Doubt;
use base::text;

/// One person's choice among submissions. Review costs them all alike, so it is left out.
pub struct Choice<'c, 'a> {
    pub due: &'c Due<'c>,
    pub terms: Terms,
    /// The deadline has passed. Until then nothing is late, whatever its time.
    pub is_due: bool,
    pub classmates: &'c Classmates,
    pub handins: &'c [(&'a GradedHandin, Submissions<'a>)],
    /// The one that counts, with its hand-in's place among them.
    pub kept: Option<(usize, Timed<'a>)>,
}

impl Choice<'_, '_> {
    /// `person` is a key.
    pub fn doubts(&self, person: &str) -> Vec<Doubt> {
        let on_rivals = self.handins.iter().flat_map(|(handin, submissions)| {
            [
                self.on_history(handin, submissions),
                self.on_ungraded(submissions),
                self.on_dates(submissions),
                self.on_submodules(submissions),
            ]
        });
        let on_kept = self.kept.iter().flat_map(|(place, kept)| {
            let handin = self.handins[*place].0;
            [self.on_time(handin, kept), self.on_branch(kept), self.on_place(handin, kept)]
        });
        let claims = self.classmates.claims.get(person).into_iter().flatten();
        on_rivals.chain(on_kept).chain(claims.map(|claim| self.on_claim(claim))).flatten().collect()
    }

    fn score(&self, earned: f64, days_late: i64) -> f64 {
        self.terms.score(Attempt { earned, days_late }).score
    }

    fn score_of(&self, timed: &Timed) -> f64 {
        self.score(timed.record.automatic_score(), timed.days_late)
    }

    fn best(&self) -> f64 {
        let graded = self.handins.iter().flat_map(|(_, submissions)| &submissions.graded);
        graded.map(|timed| self.score_of(timed)).fold(0.0, f64::max)
    }

    fn could_win(&self, days_late: i64) -> bool {
        self.score(self.terms.max_score, days_late) > self.best()
    }

    fn time_counts(&self) -> bool {
        self.is_due && self.terms.lateness_costs()
    }

    fn on_history(&self, handin: &GradedHandin, submissions: &Submissions) -> Option<Doubt> {
        let needs_dates = submissions.are_dated_by_git && self.time_counts();
        match handin.history.as_ref()? {
            Err(_) if needs_dates || handin.latest.automatic_score() == 0.0 => {
                let reason = say!("version.unreadable-reason");
                let doubt = if self.best() > 0.0 { Doubt::too_high } else { Doubt::too_low };
                Some(doubt("unreadable-history", say!("version.unreadable"), reason))
            }
            Err(_) => None,
            Ok(history) => {
                let is_cut_late = history.cut_at.is_some_and(|time| self.due.days_late(time) > 0);
                if needs_dates && is_cut_late && self.could_win(0) {
                    return Some(Doubt::too_low(
                        "cut-history",
                        say!("version.cut"),
                        say!("version.cut-reason"),
                    ));
                }
                let removed =
                    history.commits.first().filter(|last| self.kept.is_none() && last.until.is_some())?;
                let reason = say!("version.removed-reason", commit = removed.short_id());
                Some(Doubt::too_low("removed-work", say!("version.removed"), reason))
            }
        }
    }

    fn on_ungraded(&self, submissions: &Submissions) -> Option<Doubt> {
        let (commit, _) = submissions.ungraded.iter().find(|(_, days_late)| self.could_win(*days_late))?;
        let reason = say!("version.ungraded-reason", commit = commit.short_id());
        Some(Doubt::too_low("ungraded-version", say!("version.ungraded", limit = MOST_VERSIONS), reason))
    }

    /// A date that is past belief matters if its commit counts, or would if that date were true.
    fn on_dates(&self, submissions: &Submissions) -> Option<Doubt> {
        let kept = self.kept.filter(|(_, kept)| self.score_of(kept) > 0.0).and_then(|(_, kept)| kept.commit);
        let graded =
            submissions.graded.iter().filter_map(|own| Some((own.commit?, own.record.automatic_score())));
        let ungraded = submissions.ungraded.iter().map(|(commit, _)| (*commit, self.terms.max_score));
        let doubt = |(commit, earned): (&Commit, f64)| {
            let claimed = commit.claimed?;
            let matters =
                kept == Some(commit) || self.score(earned, self.due.days_late(claimed)) > self.best();
            let (id, date) = (commit.short_id(), self.due.policy.show(claimed));
            let reason = match commit.is_from_the_future() {
                true => say!("version.future-reason", commit = id, date = date),
                false => say!("version.backdated-reason", commit = id, date = date),
            };
            let doubt = if kept == Some(commit) { Doubt::too_high } else { Doubt::too_low };
            matters.then(|| doubt("commit-date", say!("version.date"), reason))
        };
        graded.chain(ungraded).find_map(doubt).filter(|_| submissions.are_dated_by_git && self.time_counts())
    }

    fn on_submodules(&self, submissions: &Submissions) -> Option<Doubt> {
        let mut rivals = submissions.graded.iter().filter(|timed| self.could_win(timed.days_late));
        let path = rivals.find_map(|timed| timed.commit?.absent_submodule.as_ref())?;
        Some(Doubt::too_low(
            "submodule",
            say!("version.submodule"),
            say!("version.submodule-reason", path = path),
        ))
    }

    fn on_time(&self, handin: &GradedHandin, kept: &Timed) -> Option<Doubt> {
        if !self.time_counts() || kept.submitted.is_some() || self.score_of(kept) == 0.0 {
            return None;
        }
        if kept.is_flagged {
            let earned = kept.record.automatic_score();
            let days_matter = self.score(earned, i32::MAX.into()) < self.score_of(kept);
            return days_matter
                .then(|| Doubt::too_high("late-flag", say!("version.flag"), say!("version.flag-reason")));
        }
        let is_on_time_in_canvas = handin.sender.platform == Some(Platform::Canvas);
        if is_on_time_in_canvas || kept.commit.is_some() || !self.classmates.have_times {
            return None;
        }
        match &handin.history {
            None => Some(Doubt::too_high("no-time", say!("version.no-time"), say!("version.no-time-reason"))),
            Some(Ok(_)) => Some(Doubt::too_high(
                "uncommitted",
                say!("version.uncommitted"),
                say!("version.uncommitted-reason"),
            )),
            Some(Err(_)) => None,
        }
    }

    fn on_branch(&self, kept: &Timed) -> Option<Doubt> {
        let commit = kept.commit.filter(|commit| self.classmates.shared_commits.contains(&commit.id))?;
        let reason = say!("version.shared-reason", branch = commit.branch.as_ref()?);
        (self.score_of(kept) > 0.0).then(|| Doubt::too_high("shared-branch", say!("version.shared"), reason))
    }

    fn on_place(&self, handin: &GradedHandin, kept: &Timed) -> Option<Doubt> {
        let found = handin.elsewhere.as_ref()?;
        let is_right = kept.record.automatic_score() >= self.terms.max_score;
        let doubt = if self.score_of(kept) > 0.0 { Doubt::too_high } else { Doubt::too_low };
        let reason = say!("version.place-reason", path = found.path);
        (!found.is_likely || !is_right).then(|| doubt("other-place", say!("version.place"), reason))
    }

    fn on_claim(&self, claim: &Claim) -> Option<Doubt> {
        let has_none = self.kept.is_none();
        (has_none || claim.score > self.best_before_lateness()).then(|| match claim.grounds {
            Grounds::Name => Doubt::too_low(
                format!("same-person:{}", text::file_stem(&claim.handin)),
                say!("version.same-person", handin = claim.handin),
                say!("version.same-person-reason"),
            ),
            Grounds::TeamFile => {
                Doubt::too_low("team-file", say!("version.team-file"), say!("version.team-file-reason"))
            }
        })
    }

    fn best_before_lateness(&self) -> f64 {
        self.handins.iter().map(|(handin, _)| handin.best_score()).fold(0.0, f64::max)
    }
}
