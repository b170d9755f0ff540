//! Filling in one person's row from their team's hand-ins.

use anyhow::{Result, ensure};

use super::decisions::{Applied, Team};
use super::reviewing::{Review, with_note};
use super::row::Row;
use super::timing::{Due, Timed};
use crate::batch::Batch;
use crate::people::People;
use crate::policy::marks::Ruling;
use crate::review::Assessment;
use crate::scoring::{self, Attempt, Scored, Terms};
use crate::version::Status;
use base::finding::Cause;
use base::messages::number;
use engine::grade::{Report, rounded};

const SHORT_COMMIT: usize = 7;

pub struct Marking<'a, 'p> {
    pub batch: &'a Batch,
    pub people: &'p People,
    pub team: &'p Team,
    pub due: Due<'p>,
    pub marks: Vec<Applied<'p>>,
    pub assessment: Assessment<'p>,
    pub terms: Terms,
}

/// A version that may be the one to count.
struct Candidate<'a> {
    handin: usize,
    timed: Timed<'a>,
    report: &'a Report,
    review: Review<'a>,
}

impl Candidate<'_> {
    fn attempt(&self) -> Attempt {
        Attempt {
            earned: self.report.score_before_floor() - self.review.penalty,
            days_late: self.timed.days_late,
        }
    }
}

impl<'a> Marking<'a, '_> {
    /// `row` starts as that of someone who handed in nothing.
    pub fn mark_handins(&self, row: &mut Row<'a>) -> Result<()> {
        let mut candidates = Vec::new();
        for &handin in &self.team.handins {
            match self.versions_of(handin) {
                Ok(versions) => {
                    for (timed, report) in versions {
                        candidates.push(Candidate {
                            handin,
                            timed,
                            report,
                            review: Review::of(report, timed.version, &self.marks, &self.assessment)?,
                        });
                    }
                }
                // What could not be graded might have been the best, so it leaves the team without a mark.
                Err(cause) => {
                    (row.status, row.score) = (Status::Error, None);
                    row.notes.push(cause);
                    self.describe_handin(row, handin);
                    return Ok(());
                }
            }
        }
        let attempts: Vec<_> = candidates.iter().map(Candidate::attempt).collect();
        if let Some(best) = scoring::best(&attempts, &self.terms) {
            let kept = candidates.remove(best);
            candidates.retain(|other| other.handin == kept.handin);
            self.keep(row, kept, &candidates);
        }
        Ok(())
    }

    /// Those that hold anything.
    fn versions_of(&self, handin: usize) -> Result<Vec<(Timed<'a>, &'a Report)>, String> {
        let stated = self.team.time_of(&self.people.owners[handin].senders);
        let versions = self.due.versions(&self.batch.handins[handin], stated)?;
        if let Some(fault) = versions.iter().find_map(|timed| timed.version.error.clone()) {
            return Err(fault);
        }
        Ok(versions.into_iter().filter_map(|timed| Some((timed, timed.version.report.as_ref()?))).collect())
    }

    fn describe_handin(&self, row: &mut Row<'a>, index: usize) {
        let handin = &self.batch.handins[index];
        (row.handin, row.handin_index, row.version) =
            (Some(&*handin.name), Some(index), Some(&handin.latest));
        row.notes.extend(self.people.owners[index].notes.iter().cloned());
        if handin.is_typed_text && handin.latest.status != Status::Graded {
            row.notes.push(t!("class.typed-text"));
            row.provisional = true;
        }
    }

    /// `others` are the same hand-in's other versions.
    fn keep(&self, row: &mut Row<'a>, kept: Candidate<'a>, others: &[Candidate]) {
        let Scored { score, late_penalty, slip_days } = self.terms.score(kept.attempt());
        let Candidate { handin, timed, report, review } = kept;
        self.describe_handin(row, handin);
        (row.status, row.report, row.version) = (timed.version.status, Some(report), Some(timed.version));
        (row.commit, row.digest) = (timed.commit.map(|commit| &*commit.id), timed.version.digest.as_deref());
        (row.score, row.automatic_score) = (Some(score), Some(rounded(report.score, row.max_score)));
        (row.review_penalty, row.awaiting, row.waived) = (review.penalty, review.awaiting, review.waived);
        (row.late_penalty, row.days_late, row.slip_days) = (late_penalty, timed.days_late, slip_days);
        (row.submitted, row.time_source) =
            timed.submitted.map(|(time, source)| (self.due.policy.show(time), source)).unzip();
        row.provisional |= review.is_unfinished;
        row.adjustments = review.adjustments;
        row.notes.extend(review.notes);
        row.remarks.extend(review.remarks);
        row.remarks.extend(self.due.remark_on(&timed));
        row.remarks.extend(match (timed.days_late, slip_days) {
            (0, _) => None,
            (days, 0) => Some(t!("class.late", days = days, points = number(late_penalty))),
            (days, free) => {
                Some(t!("class.late-with-slip-days", days = days, free = free, points = number(late_penalty)))
            }
        });
        row.remarks.extend(others.iter().filter_map(|other| self.compare(&timed, other)));
        let lenient = report.score_without_werror.map(|score| number(rounded(score, row.max_score)));
        row.notes.extend(lenient.map(|score| t!("class.without-werror", score = score)));
        if report.cases.iter().any(|case| case.cause() == Some(&Cause::NotOffered)) {
            row.notes.push(t!("class.not-offered"));
        }
    }

    /// Says which of two commits counts.
    fn compare(&self, kept: &Timed, other: &Candidate) -> Option<String> {
        let (ours, theirs) = (kept.commit?, other.timed.commit?);
        let [commit, rival] =
            [ours, theirs].map(|commit| commit.id.chars().take(SHORT_COMMIT).collect::<String>());
        let score = number(self.terms.score(other.attempt()).score);
        Some(match ours.time < theirs.time {
            true => t!("class.kept-earlier", commit = commit, other = rival, score = score),
            false => t!("class.kept-later", commit = commit, other = rival, score = score),
        })
    }

    /// Notes that stand alone, and a mark that the teacher set, which beats all else.
    pub fn apply_last_word(&self, row: &mut Row) -> Result<()> {
        let notes = self.marks.iter().filter(|applied| applied.mark.ruling == Ruling::None);
        row.remarks.extend(notes.map(|applied| t!("class.reviewers-note", note = applied.note)));
        let whole_mark = self.marks.iter().find_map(|applied| match applied.mark.ruling {
            Ruling::Points(score) if applied.mark.item.is_none() => Some((applied, score)),
            _ => None,
        });
        let Some((Applied { mark, note }, score)) = whole_mark else { return Ok(()) };
        ensure!(
            (0.0..=row.max_score).contains(&score),
            "{}: the mark must be from 0 to {}",
            mark.place,
            row.max_score
        );
        (row.score, row.overridden, row.provisional) = (Some(score), true, false);
        row.awaiting.clear();
        row.remarks.push(with_note(t!("class.overridden", score = number(score)), note));
        Ok(())
    }

    pub fn sets_whole_mark(&self) -> bool {
        self.marks.iter().any(|applied| applied.mark.item.is_none() && applied.mark.ruling != Ruling::None)
    }
}
