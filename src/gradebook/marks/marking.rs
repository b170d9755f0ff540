//! Working out one person's mark. It is a pure function of a [`Marking`].

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::classmates::Classmates;
use super::reviewing::{Review, with_note};
use super::timing::{Due, Timed};
use super::uncertainties::Choice;
use super::{Mark, Row, comments};
use crate::doubts::Hold;
use crate::doubts::shared::SharedDoubt;
use crate::ruling::{Decision, Ruling};
use crate::scoring::{self, Attempt, Scored, Terms};
use crate::{GradedHandin, Policy, Record, Status, schedule};
use base::finding::{Doubt, Risk};
use base::messages::Message;
use engine::grade::{Report, StudentReport, rounded};
use engine::submission::SubmissionTime;
use itertools::Itertools;

pub struct Marking<'a, 'p> {
    /// Their key.
    pub person: &'p str,
    pub handins: Vec<TeamHandin<'a, 'p>>,
    /// Where two are about one thing, the first counts.
    pub rulings: Vec<Ruling>,
    pub policy: &'p Policy,
    pub max_score: f64,
    pub slip_days_left: i64,
    /// Deadlines before it have passed.
    pub as_of: Timestamp,
    /// A hand-in bears this person's name, and may as well be a namesake's.
    pub may_have_sent_one: bool,
    /// About hand-ins that match nobody, which may be of anyone who has none.
    pub unclaimed: Option<&'p Doubt>,
    pub classmates: &'p Classmates,
}

/// One that the person, or a teammate, sent.
pub struct TeamHandin<'a, 'p> {
    /// Its place in the batch, unless it came after that.
    pub index: Option<usize>,
    pub graded: &'a GradedHandin,
    /// In the roster or the worksheet.
    pub listed_time: Option<SubmissionTime>,
    /// What matching it to people found.
    pub notes: &'p [Message],
    /// Those of the class that touch its latest submission.
    pub doubts: Vec<&'p SharedDoubt>,
}

/// A submission that may be the one to count.
struct Candidate<'a> {
    /// Its place among the team's.
    handin: usize,
    timed: Timed<'a>,
    report: &'a Report,
    review: Review,
}

impl Candidate<'_> {
    fn attempt(&self) -> Attempt {
        let earned = self.report.score_before_floor() - self.review.penalty;
        Attempt { earned, days_late: self.timed.days_late }
    }

    fn attempt_to_compare(&self) -> Attempt {
        Attempt { earned: self.attempt().earned - self.review.lapsed, ..self.attempt() }
    }
}

impl<'a> Marking<'a, '_> {
    /// It does not say whose it is.
    pub fn row(&self) -> Result<Row<'a>> {
        let (max_score, is_due) = (self.max_score, self.has_passed(self.due().deadline()));
        let mark = Mark { score: Some(0.0), max_score, status: Status::Missing, is_due, ..Mark::default() };
        let mut row = Row { mark, ..Row::default() };
        self.keep_the_best(&mut row)?;
        row.mark.comments =
            row.record.map(|record| comments::placed_in(record, &self.rulings)).unwrap_or_default();
        if row.status == Status::Missing {
            self.explain_missing(&mut row);
        }
        if self.handins.len() > 1 {
            row.notes.push(say!("class.several-handins", count = self.handins.len()));
        }
        if self.is_excused() && self.whole_mark().is_none() {
            excuse(&mut row.mark);
        }
        self.apply_last_word(&mut row.mark)?;
        self.hold(&mut row);
        self.await_grading(&mut row.mark);
        row.mark.outcome = Mark::outcome_of(row.status, row.report.map(StudentReport::of));
        Ok(row)
    }

    fn await_grading(&self, mark: &mut Mark) {
        let mut received = self.handins.iter().flat_map(|handin| &handin.graded.received);
        if received.any(|own| own.is_waiting) && !mark.overridden && mark.status != Status::Excused {
            mark.provisional = true;
            mark.remarks.push(say!("class.being-graded"));
            if mark.status == Status::Missing {
                (mark.status, mark.score) = (Status::NotEntered, None);
            }
        }
    }

    /// With no deadline, work is due once the assignment has opened.
    pub(super) fn has_passed(&self, deadline: Option<Timestamp>) -> bool {
        deadline.is_none_or(|deadline| deadline < self.as_of) && self.policy.serving.has_opened(self.as_of)
    }

    /// Those that stand alone.
    pub(super) fn notes(&self) -> Vec<Message> {
        let notes = self.rulings.iter().filter(|ruling| ruling.decision == Decision::Note);
        notes.map(|ruling| say!("class.reviewers-note", note = ruling.note)).collect()
    }

    pub(super) fn is_excused(&self) -> bool {
        self.rulings.iter().any(|ruling| ruling.decision == Decision::Excuse)
    }

    pub(super) fn whole_mark(&self) -> Option<(f64, &Ruling)> {
        self.rulings.iter().find_map(|ruling| Some((ruling.whole_mark()?, ruling)))
    }

    fn due(&self) -> Due<'_> {
        Due { policy: self.policy, extension: self.rulings.iter().filter_map(Ruling::extension).max() }
    }

    fn terms(&self) -> Terms {
        let lateness_matters = !self.is_excused() && self.whole_mark().is_none();
        let slip_days = if lateness_matters { self.slip_days_left } else { 0 };
        schedule::terms(self.due().rule().as_ref(), self.max_score, slip_days)
    }

    fn keep_the_best(&self, row: &mut Row<'a>) -> Result<()> {
        let (due, terms) = (self.due(), self.terms());
        let submissions_of =
            |sent: &TeamHandin<'a, '_>| (sent.graded, due.submissions(sent.graded, sent.listed_time));
        let handins: Vec<_> = self.handins.iter().map(submissions_of).collect();
        let all = handins
            .iter()
            .enumerate()
            .flat_map(|(handin, (_, own))| own.graded.iter().map(move |timed| (handin, *timed)));
        let mut candidates = Vec::new();
        for (handin, timed) in all.clone() {
            let Some(report) = &timed.record.report else { continue };
            let review = Review::of(report, timed.record, &self.rulings)?;
            candidates.push(Candidate { handin, timed, report, review });
        }
        let attempts: Vec<_> = candidates.iter().map(Candidate::attempt_to_compare).collect();
        let kept = scoring::best(&attempts, &terms).map(|best| candidates.remove(best));
        let might_win =
            |(_, timed): &(usize, Timed)| kept.as_ref().is_none_or(|kept| self.could_beat(timed, kept));
        // What could not be graded, and might have been the best, leaves the team without a mark.
        let hold_on = |record: &Record| {
            record
                .doubt
                .as_ref()
                .map(|doubt| Hold::new(doubt, self.person, Some(record)).under(&self.rulings))
        };
        let (left_out, ungraded): (Vec<_>, Vec<_>) = all
            .filter(|own| own.1.record.error.is_some() && might_win(own))
            .map(|(handin, timed)| (handin, timed.record, hold_on(timed.record)))
            .partition(|(.., hold)| hold.as_ref().is_some_and(|hold| hold.is_settled));
        if let Some(&(handin, record, _)) = ungraded.first() {
            (row.mark.status, row.mark.score) = (Status::Error, None);
            row.notes.extend(record.error.clone().map(Message::from));
            row.holds.extend(ungraded.into_iter().find_map(|(.., hold)| hold));
            self.handins[handin].describe(row);
            return Ok(());
        }
        let choice = Choice {
            due: &due,
            terms,
            is_due: row.is_due,
            classmates: self.classmates,
            handins: &handins,
            kept: kept.as_ref().map(|kept| (kept.handin, kept.timed)),
        };
        let record = kept.as_ref().map(|kept| kept.timed.record);
        let doubts = choice.doubts(self.person).into_iter().unique_by(|doubt| doubt.cause.clone());
        row.holds = doubts.map(|doubt| Hold::new(&doubt, self.person, record).under(&self.rulings)).collect();
        row.holds.extend(left_out.into_iter().filter_map(|(.., hold)| hold));
        if row.open_doubts().any(|doubt| doubt.cause == "unreadable-history") {
            let causes = handins.iter().filter_map(|(handin, _)| handin.history.as_ref()?.as_ref().err());
            row.notes.extend(causes.map(|cause| say!("version.unreadable-cause", cause = cause)));
        }
        if let Some(kept) = kept {
            row.holds.extend(self.holds_on(&kept, &candidates));
            candidates.retain(|other| other.handin == kept.handin);
            self.keep(row, kept, &candidates);
        }
        Ok(())
    }

    /// With full marks.
    fn could_beat(&self, timed: &Timed, kept: &Candidate) -> bool {
        let at_best = Attempt { earned: self.max_score, days_late: timed.days_late };
        self.terms().score(at_best).score > self.terms().score(kept.attempt()).score
    }

    /// A submission that does not count might have, had it not lost the points that are in doubt.
    fn holds_on(&self, kept: &Candidate, others: &[Candidate]) -> Vec<Hold> {
        let rivals = others.iter().filter(|other| self.could_beat(&other.timed, kept));
        let rivals = rivals.flat_map(|other| self.holds_of(other));
        let rivals = rivals.filter(|hold| hold.doubt.risk == Risk::TooLow);
        let holds = self.holds_of(kept).into_iter().chain(rivals).map(|hold| hold.under(&self.rulings));
        // Of two with one cause, an open one stays.
        holds.sorted_by_key(|hold| hold.is_settled).unique_by(|hold| hold.doubt.cause.clone()).collect()
    }

    fn holds_of(&self, candidate: &Candidate) -> Vec<Hold> {
        let (sent, record, report) =
            (&self.handins[candidate.handin], candidate.timed.record, candidate.report);
        let mut doubts = report.doubts.clone();
        if sent.graded.is_typed_text && record.status != Status::Graded {
            doubts =
                vec![Doubt::too_low("typed-text", say!("doubt.typed-text"), say!("doubt.typed-text-reason"))];
        }
        if report.partial {
            doubts.push(Doubt::too_high(
                "some-cases",
                say!("doubt.some-cases"),
                say!("doubt.some-cases-reason"),
            ));
        }
        let own = doubts.iter().map(|doubt| Hold::new(doubt, self.person, Some(record)));
        let shared = sent.doubts.iter().filter(|_| std::ptr::eq(record, &sent.graded.latest));
        let mut holds: Vec<_> =
            own.chain(shared.map(|doubt| Hold::of_class(doubt, self.person, record))).collect();
        // Waivers may have given back all that was lost.
        if report.score.max(candidate.attempt().earned) >= self.max_score {
            holds.retain(|hold| hold.doubt.risk == Risk::TooHigh);
        }
        holds
    }

    /// A mark that the teacher set, or that there is not, leaves nothing to ask, but for work that cannot be graded.
    fn hold(&self, row: &mut Row) {
        let is_ungraded = row.status == Status::Error && row.record.is_some();
        if row.overridden || (row.score.is_none() && !is_ungraded) {
            row.holds.clear();
        }
        let held: Vec<_> = row.open_doubts().map(|doubt| doubt.reason.clone()).dedup().collect();
        row.mark.provisional |= !held.is_empty();
        row.mark.remarks.extend(held.iter().map(|reason| say!("doubt.held", reason = reason)));
    }

    /// `others` are the same hand-in's other commits.
    fn keep(&self, row: &mut Row<'a>, kept: Candidate<'a>, others: &[Candidate]) {
        let Scored { score, late_penalty, slip_days } = self.terms().score(kept.attempt());
        let Candidate { handin, timed, report, review } = kept;
        self.handins[handin].describe(row);
        let mut remarks = review.remarks;
        remarks.extend(self.due().remark_on(&timed));
        remarks.extend(Mark::remark_on_lateness(timed.days_late, slip_days, late_penalty));
        remarks.extend(self.remarks_on_version(self.handins[handin].graded, &timed, others));
        row.mark = Mark {
            score: Some(score),
            status: timed.record.status,
            provisional: review.is_unfinished,
            automatic_score: Some(rounded(report.score, self.max_score)),
            review_penalty: review.penalty,
            late_penalty,
            days_late: timed.days_late,
            slip_days,
            submitted: timed.submitted.map(|time| self.policy.show(time.at)),
            time_source: timed.submitted.map(|time| time.source),
            adjustments: review.adjustments,
            remarks,
            awaiting: review.awaiting,
            ruled: review.ruled,
            ..std::mem::take(&mut row.mark)
        };
        (row.report, row.record) = (Some(report), Some(timed.record));
        row.commit = timed.commit.map(|commit| &*commit.id).or(timed
            .record
            .receipt
            .as_ref()
            .and(timed.record.commit.as_deref()));
        (row.graded_digest, row.digest) = (timed.record.digest.as_deref(), Some(timed.record.version()));
        (row.waived, row.review_state) = (review.waived, review.state);
        row.notes.extend(review.notes);
        let lenient = report.score_without_werror.map(|score| rounded(score, self.max_score));
        row.notes.extend(lenient.map(|score| say!("class.without-werror", score = score)));
    }

    /// Says where the work that counts is, and why neither the latest commit counts nor the one that was on time.
    fn remarks_on_version(&self, handin: &GradedHandin, kept: &Timed, others: &[Candidate]) -> Vec<Message> {
        let mut remarks =
            Vec::from_iter(handin.elsewhere.iter().map(|found| say!("version.found-in", path = found.path)));
        let Some(ours) = kept.commit else { return remarks };
        let commit = ours.short_id();
        remarks.extend(
            ours.branch.iter().map(|branch| say!("version.on-branch", commit = commit, branch = branch)),
        );
        let others = others.iter().filter(|other| !std::ptr::eq(other.timed.record, kept.record));
        let latest = others.clone().find(|other| std::ptr::eq(other.timed.record, &handin.latest));
        let on_time = others.clone().find(|other| other.timed.days_late == 0 && kept.days_late > 0);
        for rival in latest.into_iter().chain(on_time).dedup_by(|one, other| std::ptr::eq(*one, *other)) {
            let Some(theirs) = rival.timed.commit else { continue };
            let (other, score) = (theirs.short_id(), self.terms().score(rival.attempt()).score);
            remarks.push(match (kept.days_late, rival.timed.days_late) {
                (0, 1..) => say!("class.kept-earlier", commit = commit, other = other, score = score),
                (1.., 0) => say!("class.kept-later", commit = commit, other = other, score = score),
                _ => say!("version.kept", commit = commit, other = other, score = score),
            });
        }
        remarks
    }

    fn explain_missing(&self, Row { mark, notes, holds, .. }: &mut Row) {
        holds.extend(self.unclaimed.map(|doubt| Hold::new(doubt, self.person, None).under(&self.rulings)));
        if self.may_have_sent_one {
            (mark.status, mark.score) = (Status::Error, None);
            notes.push(say!("class.namesakes"));
        } else if !mark.is_due {
            mark.remarks.push(say!("class.not-due"));
            mark.provisional = true;
        } else if self.handins.iter().any(|sent| sent.graded.received.is_none()) && !self.is_excused() {
            mark.remarks.push(say!("class.not-in-its-place"));
        }
    }

    /// Notes that stand alone, and a mark that the teacher set.
    fn apply_last_word(&self, mark: &mut Mark) -> Result<()> {
        mark.remarks.extend(self.notes());
        let Some((score, ruling)) = self.whole_mark() else { return Ok(()) };
        let most = self.max_score;
        ensure!((0.0..=most).contains(&score), "{}: the mark must be from 0 to {most}", ruling.author);
        mark.set_by_hand(score);
        mark.remarks.push(with_note(say!("class.overridden", score = score), ruling));
        Ok(())
    }
}

impl<'a> TeamHandin<'a, '_> {
    fn describe(&self, row: &mut Row<'a>) {
        let GradedHandin { name, latest, .. } = self.graded;
        (row.handin, row.handin_index, row.record) = (Some(name.as_str()), self.index, Some(latest));
        row.notes.extend_from_slice(self.notes);
    }
}

/// Takes away the score, and what the student would be told of it.
fn excuse(mark: &mut Mark) {
    (mark.status, mark.score, mark.provisional) = (Status::Excused, None, false);
    (mark.late_penalty, mark.days_late) = (0.0, 0);
    (mark.awaiting, mark.remarks, mark.adjustments) = Default::default();
}
