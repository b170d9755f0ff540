//! Before anyone is marked down, the exercise shows that it can be passed here and now.

use std::path::{Path, PathBuf};

use base::fault::{Blame, Fault, Result};
use base::finding::{Cause, Verdict};
use base::messages::Lang;
use base::{files, text};

use super::grader::Grader;
use super::options::Options;
use super::result::{CaseResult, Report};
use crate::course::{Case, RIGHT_FOLDER};
use crate::handin::{self, Scope};
use crate::program::Author;

/// How many failed cases of one grading are run again on the reference.
const MOST_CONFIRMED: usize = 200;

pub enum Proof {
    Passed,
    /// Some program has neither a reference nor a right example.
    NothingToTry,
}

enum KnownRight {
    Reference,
    Example(PathBuf),
}

impl Grader<'_> {
    /// For each program, its reference or one of the right examples must pass all of `options.cases`, rules aside.
    pub fn prove(&self, options: Options) -> Result<Proof> {
        let mut proof = Proof::Passed;
        for program in 0..self.exercise.programs.len() {
            let is_its_own = |case: &&Case| case.program == program && !case.is_of_students_tests();
            let cases: Vec<_> = options.cases.iter().copied().filter(is_its_own).collect();
            let programs = self.known_right(program)?;
            if programs.is_empty() {
                proof = Proof::NothingToTry;
            } else if !cases.is_empty() {
                let options =
                    Options { cases: &cases, require_sources: false, checks_rules: false, ..options };
                let attempt = |right: &KnownRight| Ok(self.complaint_of(right, options));
                let blame = |complaint: &str| {
                    Fault::course(format!(
                        "no program that is known to be right passes here, so no one is marked\n{complaint}"
                    ))
                };
                let names: Vec<_> = cases.iter().map(|case| &case.name).collect();
                let question = ("proof", &self.exercise.folder, names);
                self.machine.try_on_known_right(&question, || Ok(programs), attempt, blame)?;
            }
        }
        self.require_all_measurable(options.cases).map(|()| proof)
    }

    /// After one grading: a case that the reference fails too is no mistake of the student's. Limits are left
    /// out, since a reference in a slower language may rightly miss them. Returns a warning if it cannot be told.
    pub fn confirm_failures(&self, report: &Report, options: Options) -> Result<Option<String>> {
        let is_suspect = |case: &&Case| {
            let mut results = report.cases.iter().filter(|result| may_be_courses_fault(result));
            self.exercise.programs[case.program].reference.is_some()
                && !case.is_of_students_tests()
                && results.any(|result| result.name == case.name)
        };
        let cases: Vec<_> = options.cases.iter().copied().filter(is_suspect).take(MOST_CONFIRMED).collect();
        let options = Options { cases: &cases, ..options };
        let of_reference = match self.grade_reference(options) {
            Ok(of_reference) => of_reference,
            Err(fault) => {
                return Ok(Some(format!("the failed cases were not tried on the reference: {fault}")));
            }
        };
        let shared = cases.iter().zip(&of_reference.cases).find(|(_, result)| may_be_courses_fault(result));
        if let Some((case, _)) = shared {
            // A right example may still pass it.
            self.prove(Options { cases: &[case], ..options })?;
        }
        Ok(None)
    }

    fn known_right(&self, program: usize) -> Result<Vec<KnownRight>> {
        let reference = self.exercise.programs[program].reference.as_ref().map(|_| KnownRight::Reference);
        let has_program = |path: &PathBuf| {
            let plans = handin::read(path, Scope::of(self.exercise))
                .and_then(|handin| self.planner.plans(&handin, Author::Teacher));
            self.exercise.is_example(path) && plans.is_ok_and(|plans| plans[program].is_ok())
        };
        let examples = self.exercise.listed_in(RIGHT_FOLDER).blame_course()?.into_iter().filter(has_program);
        Ok(reference.into_iter().chain(examples.map(KnownRight::Example)).collect())
    }

    /// None if it passes.
    fn complaint_of(&self, right: &KnownRight, options: Options) -> Option<String> {
        let (name, report) = match right {
            KnownRight::Reference => ("the reference".into(), self.grade_reference(options)),
            KnownRight::Example(path) => {
                (format!("{RIGHT_FOLDER}/{}", files::name_of(path)), self.grade_example(path, options))
            }
        };
        match report {
            Ok(report) => Some(format!("{name} fails {}", first_failure(&report, options.cases)?)),
            Err(fault) => Some(format!("{name}: {fault}")),
        }
    }

    fn grade_example(&self, path: &Path, options: Options) -> Result<Report> {
        let handin = handin::read(path, Scope::of(self.exercise))?;
        self.grade_plans(&handin, &self.planner.plans(&handin, Author::Teacher)?, options)
    }
}

fn may_be_courses_fault(result: &CaseResult) -> bool {
    let is_misfit = result.function.is_none()
        && matches!(result.cause(), Some(Cause::MissingFunction | Cause::WrongDeclaration));
    let is_suites_build =
        result.suite.is_some() && result.verdict() == Verdict::NotRun && result.evidence().is_some();
    is_misfit
        || is_suites_build
        || result.cause() == Some(&Cause::Deadlock)
        || matches!(result.verdict(), Verdict::WrongOutput | Verdict::Crash)
}

/// The case, what went wrong, and the mend.
fn first_failure(report: &Report, cases: &[&Case]) -> Option<String> {
    let result = report.cases.iter().find(|result| !result.passed())?;
    let did_not_finish = matches!(result.verdict(), Verdict::Crash | Verdict::NotRun);
    let panel = result.evidence().and_then(|evidence| evidence.panels.last()).filter(|_| did_not_finish);
    let of_build = report.build_failure.as_ref().map(|failure| &failure.output);
    let of_case = result.finding.as_ref().and_then(|finding| finding.doubt.as_ref());
    let doubt = of_case.or(report.build_failure.as_ref().and_then(|failure| failure.doubt.as_ref()));
    let mend = match cases.iter().find(|case| case.name == result.name) {
        _ if let Some(doubt) = doubt => doubt.question.words(Lang::En),
        // Blessing would drop the test from the suite.
        Some(case) if result.verdict() == Verdict::WrongOutput && case.suite.is_some() => {
            "mend the test, or the files that it runs with".into()
        }
        Some(case) if result.verdict() == Verdict::WrongOutput => {
            format!("its golden may be stale; {}", case.how_to_mend())
        }
        _ => panel.map(|panel| &panel.text).or(of_build).cloned().unwrap_or_default(),
    };
    Some(format!("{}: {}\n{mend}", text::visible(&result.name), result.message().words(Lang::En)))
}
