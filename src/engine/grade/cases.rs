//! From cases to their results: the trials that answer them, run side by side.

use std::collections::HashMap;
use std::sync::Mutex;

use base::fault::{Fault, Result};
use base::finding::{Cause, Doubt, Finding};
use base::{parallel, text};

use super::autograder::Autograding;
use super::grader::Grader;
use super::options::{Event, Options};
use super::result::CaseResult;
use super::score;
use crate::course::{Case, Exit, Function, Kind};
use crate::trial::{EndsAtOwnExit, Judged, RunSuite, RunTest, Subject};

/// Later cases keep their evidence only to show a mistake, so memory stays small in a huge course.
pub const CASES_WITH_EVIDENCE: usize = 500;

/// The cases that one trial answers: one, or the chosen tests of a teacher's suite. Never empty.
pub struct Question<'a> {
    pub cases: &'a [&'a Case],
    pub function: Option<&'a Function>,
}

impl Question<'_> {
    fn is_hidden(&self) -> bool {
        self.cases.iter().all(|case| case.hidden)
    }
}

impl Grader<'_> {
    /// A result for each of `options.cases`, and that again for each marked function if it is `by_function`.
    pub(super) fn run_cases(
        &self,
        options: Options,
        by_function: bool,
        answer: impl Fn(&Question) -> Result<Vec<CaseResult>> + Sync,
    ) -> Result<Vec<CaseResult>> {
        let share_a_trial =
            |a: &&Case, b: &&Case| matches!(a.kind(), Kind::Suite(suite) if b.is_in_suite(suite.index));
        let (mut questions, mut count) = (Vec::new(), 0);
        for function in self.parts(by_function) {
            for cases in options.cases.chunk_by(share_a_trial) {
                questions.push((count, Question { cases, function }));
                count += cases.len();
            }
        }
        (options.listener)(Event::Planned(count));
        let examples = Mutex::default();
        let runner = &self.machine.runner;
        let run = |(first, question): &(usize, Question)| -> Result<(usize, Vec<_>)> {
            let finish = |(index, (result, case)): (usize, (CaseResult, &&Case))| {
                let mut result = score::placed(result, self.exercise, case, question.function);
                (options.listener)(Event::Finished);
                if !is_best_example_so_far(&result, index, &examples) && index >= CASES_WITH_EVIDENCE {
                    result.drop_evidence();
                }
                result
            };
            let answers = runner.for_case(question.is_hidden(), || answer(question))?;
            Ok((*first, (*first..).zip(answers.into_iter().zip(question.cases)).map(finish).collect()))
        };
        // Where a run could find what an earlier one left, the hidden cases come last.
        let (late, early): (Vec<_>, Vec<_>) = questions
            .into_iter()
            .partition(|(_, question)| question.is_hidden() && !runner.protection().hides_runs());
        let mut results = parallel::try_map(&early, options.jobs, run)?;
        results.extend(parallel::try_map(&late, options.jobs, run)?);
        results.sort_by_key(|(first, _)| *first);
        Ok(results.into_iter().flat_map(|(_, results)| results).collect())
    }

    /// Puts the question to `subject`, as one trial.
    pub(super) fn ask(&self, subject: &Subject, question: &Question) -> Result<Vec<CaseResult>> {
        let case = question.cases[0];
        let test = self.test_of(case, question.function)?;
        let answered = match case.kind() {
            Kind::Autograder(suite) => {
                Autograding::new(self, case, suite).result(subject).map(|all| vec![all])
            }
            Kind::Suite(suite) => subject.execute(&RunSuite(self.suite_tests(suite)?)).map(|answer| {
                let of_test = |case: &&Case| {
                    let name = case.short_name(&self.exercise.name);
                    let (finding, transcript) =
                        (answer.findings[name].clone(), answer.transcripts.get(name).cloned());
                    let doubt = answer.doubt.clone().filter(|_| finding.is_none()).map(Box::new);
                    CaseResult { doubt, transcript, ..without_a_run(finding) }
                };
                question.cases.iter().map(of_test).collect()
            }),
            _ => {
                let task = RunTest::new(self.machine, self.start_of(case, question.function)?, &test);
                subject.execute(&task).and_then(|Judged { finding, usage, transcript }| {
                    let finding = match finding {
                        None => self.early_exit(subject, case, &EndsAtOwnExit(task))?,
                        failure => failure,
                    };
                    Ok(vec![CaseResult { transcript, ..CaseResult::new(finding, &test.invocation, usage) }])
                })
            }
        };
        answered.map_err(in_case(case))
    }

    /// For a run that passed. With stdout ignored, nothing in it shows that an appended file's checks ran.
    fn early_exit(&self, subject: &Subject, case: &Case, task: &EndsAtOwnExit) -> Result<Option<Finding>> {
        let passes_by_status = case.settings.ignores_stdout && matches!(case.settings.exit, Exit::Status(0));
        if !matches!(case.kind(), Kind::Appended(_)) || !passes_by_status || !subject.execute(task)? {
            return Ok(None);
        }
        // The exercise may ask for that exit.
        if self.exercise.programs[case.program].reference_path().is_some() {
            for right in self.right_subjects(case.program)?.iter() {
                if right.execute(task)? {
                    return Ok(None);
                }
            }
        }
        // The checks may all have run before it, or would all have passed.
        let doubt = Doubt::too_low("early-exit", say!("code.early-exit-question"), say!("code.early-exit"));
        let finding = Finding::new(Cause::FailedTest, say!("suite.ended-early"));
        Ok(Some(Finding { doubt: Some(Box::new(doubt)), ..finding }))
    }
}

pub fn in_case(case: &Case) -> impl FnOnce(Fault) -> Fault {
    |fault| fault.context(format!("cannot judge {}", text::visible(&case.name)))
}

/// For a case that has no run of its own to measure.
pub fn without_a_run(finding: Option<Finding>) -> CaseResult {
    CaseResult { finding, cost: Some(Default::default()), ..CaseResult::default() }
}

/// For each kind of mistake: whether its best example is hidden, the size of its input, and its place.
type Examples = Mutex<HashMap<super::result::KindOfMistake, (bool, usize, usize)>>;

fn is_best_example_so_far(result: &CaseResult, index: usize, examples: &Examples) -> bool {
    let (mut examples, own) = (parallel::lock(examples), (result.hidden, result.input_bytes, index));
    let best = examples.entry(result.kind_of_mistake()).or_insert(own);
    *best = own.min(*best);
    *best == own
}
