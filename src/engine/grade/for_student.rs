//! What a student may see of a report. This is the only place that decides it.
//!
//! Each struct is taken apart field by field, so that a new field does not compile until it is let through or left out.

use std::collections::HashMap;
use std::ops::Deref;

use base::finding::{Cause, Doubt, Finding, Output, Verdict};
use base::messages::Message;

use super::measure::Measure;
use super::result::{CaseResult, GroupResult, Report, tidy};
use super::score::part_of_group;

/// A report with nothing in it that is hidden, or meant for the teacher. Whatever renders for a student takes this.
pub struct StudentReport(Report);

impl StudentReport {
    pub fn of(whole: &Report) -> Self {
        let Report {
            course,
            exercise,
            submission,
            main_file,
            score,
            max_score,
            partial,
            notes,
            build_failure,
            warnings,
            score_without_werror: _,
            programs,
            groups,
            cases,
            rules,
            doubts,
        } = whole.clone();
        let mut names = HiddenNames::default();
        let shown = |case: CaseResult| {
            if case.hidden { hidden_case(names.of(&case), case, whole) } else { without_teachers_note(case) }
        };
        Self(Report {
            cases: cases.into_iter().map(shown).collect(),
            score_without_werror: None,
            course,
            exercise,
            submission,
            main_file,
            score,
            max_score,
            partial,
            notes,
            build_failure,
            warnings,
            programs,
            groups,
            rules,
            doubts: doubts.into_iter().map(without_question).collect(),
        })
    }

    /// With no trace of how the hidden cases went: only what the public ones earn, out of what they can.
    pub fn of_public_cases(whole: &Report) -> Self {
        let Self(mut report) = Self::of(whole);
        if report.cases.iter().all(|case| !case.hidden) {
            return Self(report);
        }
        report.cases.retain(|case| !case.hidden);
        report.rules.retain(|rule| !rule.uses_hidden_cases);
        let public_part = |group: &GroupResult| {
            let cases: Vec<_> = report.cases.iter().filter(|case| case.group == group.name).collect();
            (!cases.is_empty()).then(|| part_of_group(group, &cases))
        };
        report.groups = report.groups.iter().filter_map(public_part).collect();
        let earned: f64 = report.groups.iter().map(|group| group.score).sum();
        let penalties: f64 = report.rules.iter().map(|rule| rule.penalty).sum();
        report.max_score = tidy(report.groups.iter().map(|group| group.max_score).sum());
        report.score = tidy((earned.min(report.max_score) - penalties).max(0.0));
        // A doubt or a note may come of a hidden run.
        (report.partial, report.doubts, report.notes) = (true, Vec::new(), Vec::new());
        Self(report)
    }

    /// Those on [`Self::of_public_cases`]. Whether there are any tells nothing of a hidden run.
    pub fn public_doubts(whole: &Report) -> Vec<Doubt> {
        let Self(mut report) = Self::of_public_cases(whole);
        report.gather_doubts();
        report.doubts
    }

    /// The teacher asked to see it as a student would, had nothing been hidden.
    pub fn revealing(report: Report) -> Self {
        Self(report)
    }
}

impl Deref for StudentReport {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

/// A case's name often tells its input, so hidden ones are numbered: within their suite, if they have one.
#[derive(Default)]
struct HiddenNames {
    /// By the suite and the case. A case comes once for each marked function.
    numbers: HashMap<Option<String>, HashMap<String, usize>>,
}

impl HiddenNames {
    fn of(&mut self, case: &CaseResult) -> String {
        let numbers = self.numbers.entry(case.suite.clone()).or_default();
        let next = numbers.len() + 1;
        let number = numbers.entry(case.name.clone()).or_insert(next);
        case.suite.as_ref().map_or(format!("hidden-{number}"), |suite| format!("{suite}/{number}"))
    }
}

/// What follows a colon in the cause may come from a hidden run.
fn without_question(Doubt { cause, question: _, reason, risk }: Doubt) -> Doubt {
    let cause = cause.split(':').next().unwrap_or_default().into();
    Doubt { cause, question: Message::default(), reason, risk }
}

fn without_teachers_note(mut case: CaseResult) -> CaseResult {
    let evidence = case.finding.iter_mut().flat_map(|finding| &mut finding.evidence);
    evidence.for_each(|evidence| evidence.teacher_note = None);
    CaseResult { transcript: None, ..case }
}

fn hidden_case(name: String, case: CaseResult, report: &Report) -> CaseResult {
    let finding = case.finding.as_ref().map(|finding| hidden_finding(finding, &case, report));
    let CaseResult {
        name: _,
        description: _,
        finding: _,
        input_bytes: _,
        doubt: _,
        transcript: _,
        rows: _,
        worth: _,
        extra,
        group,
        function,
        program,
        suite,
        measure,
        cost,
        hidden,
        weight,
        points,
        deduction,
    } = case;
    CaseResult {
        name,
        description: None,
        finding,
        input_bytes: 0,
        doubt: None,
        transcript: None,
        rows: None,
        worth: None,
        extra,
        group,
        function,
        program,
        suite,
        measure: measure.map(|measure| Measure { values: None, ..measure }),
        cost,
        hidden,
        weight,
        points,
        deduction,
    }
}

/// The verdict and the credit, with a sentence that is made anew. The finding's own words may quote the case.
fn hidden_finding(finding: &Finding, case: &CaseResult, report: &Report) -> Finding {
    let verdict = finding.verdict;
    let (cause, message) = match (finding.cause.advice(), verdict) {
        (_, Verdict::NotRun) => why_not_run(&finding.cause, case, report),
        _ if finding.credit > 0.0 => (finding.cause.clone(), say!("hidden.part-credit")),
        (Some(advice), _) if matches!(finding.output, None | Some(Output::Stdout)) => {
            (finding.cause.clone(), advice)
        }
        (Some(advice), _) => (finding.cause.clone(), advice.then(say!("hidden.other-output"))),
        (None, Verdict::WrongOutput) => (Cause::WrongValue, say!("hidden.wrong-output")),
        (None, _) => (finding.cause.clone(), say!("hidden.other", verdict = verdict.label())),
    };
    let output = finding.output.clone().filter(|output| !matches!(output, Output::File(_)));
    Finding { verdict, credit: finding.credit, output, ..Finding::new(cause, message) }
}

/// A failed build of the student's own files, and the names of the marked functions, are no secret.
fn why_not_run(cause: &Cause, case: &CaseResult, report: &Report) -> (Cause, Message) {
    let is_its_program = |name: Option<&str>| name.is_none() || name == case.program.as_deref();
    let own_failure = report.build_failures().into_iter().find(|(program, _)| is_its_program(*program));
    let message = match (cause, &case.function, own_failure) {
        (Cause::BuildFailed, _, Some((_, failure))) => failure.message.clone(),
        (Cause::BuildFailed, _, None) => say!("hidden.not-built"),
        (Cause::MissingFunction, Some(name), _) => say!("call.missing", name = name),
        _ => say!("hidden.misfit"),
    };
    (cause.clone(), message)
}
