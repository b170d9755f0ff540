//! Choosing between the readings of a hand-in by the public cases, and holding the mark where they cannot tell.

use base::fault::{Result, Unusable};
use base::finding::{Doubt, Risk};
use base::messages::Message;
use base::text;
use itertools::Itertools;

use super::grader::Grader;
use super::grading::Grading;
use super::options::Options;
use super::result::{CaseResult, Report, rounded};
use crate::course::Case;
use crate::handin::Handin;
use crate::program::{Claim, MOST_READINGS, Plan, Planned, Reading, Readings};

/// Another exercise's program may pass this share of the cases by luck.
const LUCK: f64 = 0.5;

pub struct Choosing<'a> {
    grader: &'a Grader<'a>,
    handin: &'a Handin,
    options: Options<'a>,
    /// Under the readings that are ahead so far.
    best: Grading,
    doubts: Vec<Doubt>,
    notes: Vec<Message>,
}

/// A reading, and the share of the public cases that it earns.
type Tried = (Reading, f64);

pub fn unreadable_handin(reason: Message) -> Doubt {
    Doubt::too_low("unreadable-handin", say!("handin.ask-unreadable"), reason)
}

fn untried_programs(files: &str) -> Doubt {
    let reason = say!("handin.untried", files = files, limit = MOST_READINGS);
    Doubt::too_low("which-program", say!("handin.ask-which-program"), reason)
}

impl<'a> Choosing<'a> {
    /// `likeliest` is the grading of each program's likeliest reading.
    pub fn new(grader: &'a Grader<'a>, handin: &'a Handin, options: Options<'a>, likeliest: Grading) -> Self {
        Self { grader, handin, options, best: likeliest, doubts: Vec::new(), notes: Vec::new() }
    }

    /// `readings` has one for each program. Nothing runs for a program that has lost no points.
    pub fn finish(mut self, readings: &[Readings]) -> Result<Grading> {
        let first_files: Vec<_> = (0..readings.len()).map(|program| self.main_file(program)).collect();
        for (program, own) in readings.iter().enumerate() {
            if self.falls_short(program) || (self.is_outdone(program) && own.has_other_programs()) {
                self.try_others(program, own)?;
            }
        }
        for (program, own) in readings.iter().enumerate() {
            let has_moved = own.claim() < Claim::Named && self.main_file(program) != first_files[program];
            if (own.is_guess || has_moved) && self.falls_short(program) {
                self.question_guess(program, own)?;
            }
            if self.falls_short(program) {
                self.question_unread(program, own);
                self.question_changed_copies(program, own)?;
            }
        }
        let mut grading = self.best;
        grading.report.notes.extend(self.notes.into_iter().chain(readings[0].note_on_unread()));
        self.doubts.into_iter().for_each(|doubt| grading.report.hold(doubt));
        Ok(grading)
    }

    fn main_file(&self, program: usize) -> Option<String> {
        self.best.plans[program].as_ref().ok().map(|plan| plan.main_file.clone())
    }

    fn results_of<'r>(&self, program: usize, report: &'r Report) -> Vec<&'r CaseResult> {
        let name = &self.grader.exercise.programs[program].name;
        report.cases.iter().filter(|case| case.program == *name).collect()
    }

    fn falls_short(&self, program: usize) -> bool {
        let (report, results) = (&self.best.report, self.results_of(program, &self.best.report));
        results.iter().any(|case| !case.passed())
            || (!results.is_empty() && report.broken_rules().next().is_some())
    }

    /// A right answer lost points by its speed or its quality, so another version in the hand-in may be the one meant.
    fn is_outdone(&self, program: usize) -> bool {
        self.results_of(program, &self.best.report).iter().any(|case| case.passed() && !case.earns_all())
    }

    fn public_cases(&self, program: usize) -> Vec<&'a Case> {
        let tells = |case: &&Case| case.program == program && !case.hidden && !case.is_of_students_tests();
        self.grader.exercise.cases.iter().filter(tells).collect()
    }

    /// All public cases count, whichever were asked for, so that a part of the cases gets the reading that all get.
    /// The doubts on that share come with it.
    fn share_in_public(&self, program: usize, plan: Option<&Plan>) -> Result<(f64, Vec<Doubt>)> {
        let (cases, is_asked_for) = (self.public_cases(program), |case: &&Case| {
            self.options.cases.iter().any(|own| own.name == case.name)
        });
        let share = |report: &Report| {
            share(report.cases.iter().filter(|result| cases.iter().any(|case| case.name == result.name)))
        };
        if cases.is_empty() || (plan.is_none() && cases.iter().all(is_asked_for)) {
            return Ok((share(&self.best.report), Vec::new()));
        }
        let mut plans: Vec<Planned> =
            self.best.plans.iter().map(|_| Err(Unusable(Message::default()))).collect();
        plans[program] = plan.cloned().map_or_else(|| self.best.plans[program].clone(), Ok);
        let options = Options { cases: &cases, checks_rules: false, ..self.options };
        let report = self.grader.grade_as_planned(self.handin, &plans, options)?;
        Ok((share(&report), report.doubts))
    }

    fn grade_with(&self, program: usize, planned: Planned) -> Result<Grading> {
        let mut plans = self.best.plans.clone();
        plans[program] = planned;
        Ok(Grading { report: self.grader.grade_plans(self.handin, &plans, self.options)?, plans })
    }

    /// `None` for a reading that this machine cannot run, such as a stray script in a language that is not installed.
    fn unless_fault<T>(&self, attempt: Result<T>) -> Result<Option<T>> {
        self.grader.machine.require_not_cancelled().map(|()| attempt.ok())
    }

    fn try_others(&mut self, program: usize, readings: &Readings) -> Result<()> {
        let mut others = readings.others();
        if others.is_empty() {
            return Ok(());
        }
        let is_equal = |reading: &Reading| reading.claim >= readings.claim();
        let mut untried = others.split_off(others.len().min(MOST_READINGS - 1));
        let (first, mut equals, mut lesser) =
            (self.share_in_public(program, None)?.0, Vec::new(), Vec::new());
        let mut best = first;
        for reading in others {
            // A lesser reading matters only if it may do better, and those come last.
            if !is_equal(&reading) && best == 1.0 && !self.is_outdone(program) {
                break;
            }
            match self.unless_fault(self.share_in_public(program, Some(&reading.plan)))? {
                None => untried.push(reading),
                Some((share, _)) if !is_equal(&reading) => lesser.push((reading, share)),
                Some((share, _)) if share > best => {
                    self.take(program, self.grade_with(program, Ok(reading.plan))?);
                    (best, equals) = (share, Vec::new());
                    if !self.falls_short(program) && !self.is_outdone(program) {
                        return Ok(());
                    }
                }
                Some((share, _)) if share == best => equals.push(reading),
                // It may have lost through no mistake of its own.
                Some((_, doubts)) => {
                    self.doubts.extend(doubts.into_iter().filter(|doubt| doubt.risk == Risk::TooLow))
                }
            }
        }
        if self.try_lesser(program, lesser, best)? {
            return Ok(());
        }
        self.question_ties(program, &equals)?;
        untried.retain(is_equal);
        let untried = text::listed(untried.iter().map(|reading| &reading.plan.main_file).unique());
        self.doubts.extend((!untried.is_empty()).then(|| untried_programs(&untried)));
        Ok(())
    }

    fn take(&mut self, program: usize, better: Grading) {
        let before = self.main_file(program);
        self.best = better;
        if let Some((before, now)) = before.zip(self.main_file(program)).filter(|(before, now)| before != now)
        {
            self.notes.push(say!(
                "note.does-better",
                found = text::visible(now),
                other = text::visible(before)
            ));
        }
    }

    /// The file that the student put forward stands, unless it earns nothing and a current one earns all. Returns
    /// whether that other one is taken. Any other that does better is a question.
    fn try_lesser(&mut self, program: usize, lesser: Vec<Tried>, best: f64) -> Result<bool> {
        // With no public case to choose by, the next likeliest can only raise a question.
        let has_public = !self.public_cases(program).is_empty();
        let is_better = |share: f64| !has_public || share > best.max(LUCK);
        // The cases that are measured may be hidden, so any that does as well in public may be the fast one.
        let is_outdone = self.is_outdone(program);
        let may_be_faster =
            |reading: &Reading, share: f64| is_outdone && reading.claim > Claim::Old && share >= best;
        let others =
            lesser.into_iter().filter(|(reading, share)| is_better(*share) || may_be_faster(reading, *share));
        let most = if is_outdone { MOST_READINGS } else { 1 };
        for (reading, in_public) in others.sorted_by(|a, b| b.1.total_cmp(&a.1)).take(most) {
            let Some(other) = self.unless_fault(self.grade_with(program, Ok(reading.plan.clone())))? else {
                self.doubts
                    .extend(has_public.then(|| untried_programs(&text::visible(&reading.plan.main_file))));
                continue;
            };
            let earns_all = self.results_of(program, &other.report).iter().all(|case| case.passed());
            let is_same_file = Some(&reading.plan.main_file) == self.main_file(program).as_ref();
            if in_public > LUCK && reading.claim > Claim::Old && best == 0.0 && (earns_all || is_same_file) {
                self.take(program, other);
                return Ok(true);
            }
            let is_a_version =
                has_public || share(self.results_of(program, &other.report).into_iter()) > LUCK;
            if is_a_version && other.report.score > self.best.report.score {
                let (graded, other) = self.difference(program, &reading.plan);
                let reason = say!("handin.other-does-better", graded = graded, other = other);
                let question = say!("handin.ask-several-versions");
                self.doubts.push(Doubt::too_low("several-versions", question, reason));
                break;
            }
        }
        Ok(false)
    }

    /// Hidden cases never choose, or a hand-in of many versions would earn the best of them.
    fn question_ties(&mut self, program: usize, equals: &[Reading]) -> Result<()> {
        for reading in equals {
            let Some(other) = self.unless_fault(self.grade_with(program, Ok(reading.plan.clone())))? else {
                continue;
            };
            if self.only_builds_as(program, &other) {
                self.take(program, other);
                continue;
            }
            let (own, other) = (&self.best.report, &other.report);
            let has_own_doubt =
                other.doubts.iter().any(|doubt| own.doubts.iter().all(|known| known.cause != doubt.cause));
            // What earns next to nothing is some other file, and no version of the program.
            let is_a_version = share(self.results_of(program, other).into_iter()) > LUCK;
            let doubt = match other.score.total_cmp(&own.score) {
                std::cmp::Ordering::Greater => Doubt::too_low,
                std::cmp::Ordering::Less if is_a_version => Doubt::too_high,
                _ if has_own_doubt && other.score == own.score => Doubt::too_low,
                _ => continue,
            };
            let (graded, other) = self.difference(program, &reading.plan);
            let reason = say!("handin.tie", graded = graded, other = other);
            self.doubts.push(doubt("several-versions", say!("handin.ask-several-versions"), reason));
            break;
        }
        Ok(())
    }

    /// Whether the best reading does not build, and `other` does, with all the same files.
    fn only_builds_as(&self, program: usize, other: &Grading) -> bool {
        let (Ok(own), Ok(plan)) = (&self.best.plans[program], &other.plans[program]) else { return false };
        other.report.build_failures().len() < self.best.report.build_failures().len()
            && own.main_file == plan.main_file
            && own.own_files().all(|path| plan.own_files().contains(path))
    }

    /// The files that only the best reading has, and those that only `other` has.
    fn difference(&self, program: usize, other: &Plan) -> (String, String) {
        let only_in = |plan: &Plan, other: &Plan| {
            let files = text::listed(plan.own_files().filter(|path| !other.own_files().contains(path)));
            if files.is_empty() { text::visible(&plan.main_file) } else { files }
        };
        let best = self.best.plans[program].as_ref().unwrap_or(other);
        (only_in(best, other), only_in(other, best))
    }

    /// Where no name says that the file is this program, the cases must.
    fn question_guess(&mut self, program: usize, readings: &Readings) -> Result<()> {
        let Some(file) = self.main_file(program) else { return Ok(()) };
        let share_of = |program: usize| {
            let results = self.results_of(program, &self.best.report);
            let has_public = results.iter().any(|case| !case.hidden);
            share(results.into_iter().filter(|case| !case.hidden || !has_public))
        };
        let is_anothers = (0..self.best.plans.len()).any(|other| {
            self.main_file(other).as_ref() == Some(&file) && share_of(other) > share_of(program)
        });
        let earns = self.results_of(program, &self.best.report).iter().any(|case| case.credit() > 0.0);
        let is_shown =
            share_of(program) > LUCK && (readings.claim() > Claim::Foreign || share_of(program) == 1.0);
        if readings.is_guess && (is_anothers || (!earns && self.best.report.doubts.is_empty())) {
            let reason = readings.missing().0.then(say!("handin.none-fits"));
            self.best = self.grade_with(program, Err(Unusable(reason)))?;
        } else if earns && !is_shown {
            let reason = say!("handin.maybe-another", name = text::visible(file));
            self.doubts.push(Doubt::too_high("which-program", say!("handin.ask-which-program"), reason));
        }
        Ok(())
    }

    /// The number stays that with the provided files. Only the teacher knows whether a header was free to change.
    fn question_changed_copies(&mut self, program: usize, readings: &Readings) -> Result<()> {
        let plan = self.best.plans[program].as_ref().ok();
        let copies = readings.changed_copies(plan)?;
        for copy in &copies {
            let note = say!("note.changed-provided", name = text::visible(&copy.path));
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let Some((plan, files)) = plan.and_then(|plan| plan.with_own_headers(&copies)) else { return Ok(()) };
        let other = self.unless_fault(self.grade_with(program, Ok(plan)))?;
        if let Some(Grading { report, .. }) =
            other.filter(|other| other.report.score > self.best.report.score)
        {
            let [score, most] = [report.score, report.max_score]
                .map(|points| text::decimal(rounded(points, report.max_score)));
            let reason = say!("handin.changed-header", files = files, score = score, most = most);
            let question = say!("handin.ask-changed-header");
            self.doubts.push(Doubt::too_low("changed-provided-file", question, reason));
        }
        Ok(())
    }

    fn question_unread(&mut self, program: usize, readings: &Readings) {
        let name = self.grader.exercise.programs[program].name.as_deref();
        let failures = self.best.report.build_failures();
        let failure =
            failures.iter().find(|(own, _)| own.is_none() || *own == name).map(|(_, failure)| failure);
        let is_unusable = failure.is_some_and(|failure| failure.is_unusable);
        let plan = self.best.plans[program].as_ref().ok().filter(|_| !is_unusable);
        // With neither, the points were lost by the student's own tests.
        if plan.is_some() || is_unusable {
            self.doubts.extend(readings.unread_work(plan, failure.is_none()).map(unreadable_handin));
        }
    }
}

/// From 0 to 1, and 0 where there are none.
fn share<'r>(results: impl Iterator<Item = &'r CaseResult>) -> f64 {
    let credits: Vec<_> = results.map(CaseResult::credit).collect();
    credits.iter().sum::<f64>() / credits.len().max(1) as f64
}
