//! Before anyone is marked down, the exercise shows that it can be passed here and now.

use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::grader::Grader;
use super::options::Options;
use super::result::{CaseResult, Report};
use crate::course::{Case, RIGHT_FOLDER, Tool};
use crate::handin::{self, Scope};
use crate::program::Author;
use base::fault::{Blame, Fault, Result};
use base::finding::{Cause, Verdict};
use base::{digest, files, text};

/// How many failed cases of one grading are run again on the reference.
const MOST_CONFIRMED: usize = 200;

pub enum Proof {
    Passed,
    /// Some program has neither a reference nor a right example.
    NothingToTry,
}

/// A program that is known to be right.
enum Candidate {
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
            let candidates = self.candidates(program)?;
            if candidates.is_empty() {
                proof = Proof::NothingToTry;
            } else if !cases.is_empty() {
                let cache = match options.cache {
                    Some((folder, _)) => Cache::open(folder, "proof")?,
                    None => Cache::default(),
                };
                let options =
                    Options { cases: &cases, require_sources: false, checks_rules: false, ..options };
                cache.get_or(
                    || self.proof_key(program, &candidates, options),
                    || self.require_one_to_pass(&candidates, options),
                )?;
            }
        }
        Ok(proof)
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
        let options = Options { cases: &cases, cache: None, ..options };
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

    fn candidates(&self, program: usize) -> Result<Vec<Candidate>> {
        let reference = self.exercise.programs[program].reference.as_ref().map(|_| Candidate::Reference);
        let has_program = |path: &PathBuf| {
            let plans = handin::read(path, Scope::of(self.exercise))
                .and_then(|handin| self.planner.plans(&handin, Author::Teacher));
            self.exercise.is_example(path) && plans.is_ok_and(|plans| plans[program].is_ok())
        };
        let examples = self.exercise.listed_in(RIGHT_FOLDER).blame_course()?.into_iter().filter(has_program);
        Ok(reference.into_iter().chain(examples.map(Candidate::Example)).collect())
    }

    /// Changes with the grader, the tests, the candidates and the tools that they use.
    fn proof_key(&self, program: usize, candidates: &[Candidate], options: Options) -> Result<String> {
        let fingerprint = |path: &Path| self.teachers_plan(path, program)?.fingerprint(self.machine);
        let mut parts = vec![options.cache.map_or("", |(_, grader_id)| grader_id).into(), self.fingerprint()];
        for candidate in candidates {
            let path = match (candidate, &self.exercise.programs[program].reference) {
                (Candidate::Example(path), _) => Path::new(RIGHT_FOLDER).join(files::name_of(path)),
                (_, Some(Tool::Program(path))) => path.clone(),
                (_, builtin) => {
                    parts.extend(builtin.iter().filter_map(Tool::builtin).map(|builtin| builtin.name.into()));
                    continue;
                }
            };
            parts.push(fingerprint(&path).unwrap_or_else(|fault| fault.to_string()));
        }
        for case in options.cases {
            parts.push(self.test_digest(case, None)?);
        }
        Ok(digest::of_parts(parts))
    }

    fn require_one_to_pass(&self, candidates: &[Candidate], options: Options) -> Result<()> {
        let mut first_complaint = None;
        for candidate in candidates {
            let (name, report) = match candidate {
                Candidate::Reference => ("the reference".into(), self.grade_reference(options)),
                Candidate::Example(path) => {
                    (format!("{RIGHT_FOLDER}/{}", files::name_of(path)), self.grade_example(path, options))
                }
            };
            let complaint = match report {
                Ok(report) if report.cases.iter().all(CaseResult::passed) => return Ok(()),
                Ok(report) => complaint_of(&name, &report, options.cases),
                Err(fault) => format!("{name}: {fault}"),
            };
            first_complaint.get_or_insert(complaint);
        }
        let complaint = first_complaint.unwrap_or_default();
        Err(Fault::course(format!(
            "no program that is known to be right passes here, so no one is marked\n{complaint}"
        )))
    }

    fn grade_example(&self, path: &Path, options: Options) -> Result<Report> {
        let handin = handin::read(path, Scope::of(self.exercise))?;
        let plans = self.planner.plans(&handin, Author::Teacher)?;
        self.grade_plans(&handin, &plans, Options { cache: None, ..options })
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

fn complaint_of(name: &str, report: &Report, cases: &[&Case]) -> String {
    let Some(result) = report.cases.iter().find(|result| !result.passed()) else {
        return format!("{name} fails");
    };
    let said = result
        .evidence()
        .and_then(|evidence| evidence.panels.last())
        .filter(|_| matches!(result.verdict(), Verdict::Crash | Verdict::NotRun));
    let mend = match cases.iter().find(|case| case.name == result.name) {
        Some(case) if result.verdict() == Verdict::WrongOutput => {
            format!("its golden may be stale; {}", case.how_to_mend())
        }
        _ => said
            .map(|panel| panel.text.clone())
            .or(report.build_failure.as_ref().map(|failure| failure.output.clone()))
            .unwrap_or_default(),
    };
    format!("{name} fails {}: {}\n{mend}", text::visible(&result.name), result.message())
}
