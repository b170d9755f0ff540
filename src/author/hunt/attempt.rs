//! Trying one program on one test.

use std::sync::Arc;
use std::time::Duration;

use base::fault;
use engine::course::{CaseSettings, Invocation};
use engine::grade::{Built, CaseResult, Grader};
use engine::judge::Test;
use sandbox::Outcome;

pub struct Failure {
    pub result: CaseResult,
    pub expected: Vec<u8>,
    pub outcome: Outcome,
}

impl Failure {
    /// Unless something vouches for the input, it is then a likelier culprit than the program.
    pub fn could_not_read_input(&self) -> bool {
        const COMPLAINTS: [&str; 7] = [
            "EOFError",
            "ValueError",
            "InputMismatchException",
            "NoSuchElementException",
            "NumberFormatException",
            "ParseIntError",
            "ParseFloatError",
        ];
        let said = String::from_utf8_lossy(&self.outcome.stderr);
        COMPLAINTS.iter().any(|complaint| said.contains(complaint))
    }
}

pub fn with_cpu_at_most(invocation: &Invocation, cpu: Duration) -> Invocation {
    let limits = invocation.settings.limits;
    let settings = CaseSettings {
        limits: if cpu < limits.cpu { limits.with_cpu(cpu) } else { limits },
        ..(*invocation.settings).clone()
    };
    Invocation { settings: Arc::new(settings), ..invocation.clone() }
}

/// Runs the program, or each of its marked functions, up to the first failure. With none, returns the longest time
/// that a run took.
pub fn try_on(
    grader: &Grader,
    built: &Built,
    test: &Test,
    cpu: Duration,
) -> fault::Result<Result<Duration, Failure>> {
    try_until(grader, built, test, cpu, &|_| true)
}

/// As [`try_on`], but passes over the failures that are not `wanted`.
pub fn try_until(
    grader: &Grader,
    built: &Built,
    whole: &Test,
    cpu: Duration,
    wanted: &dyn Fn(&CaseResult) -> bool,
) -> fault::Result<Result<Duration, Failure>> {
    let mut longest = Duration::ZERO;
    for function in grader.parts(!built.functions.is_empty()) {
        let Ok(program) = built.part(function) else { continue };
        let test = grader.for_function(whole.clone(), function)?;
        let test = Test { invocation: with_cpu_at_most(&test.invocation, cpu), ..test };
        let (finding, outcome) = grader.run(program, function, &test)?;
        let function = function.map(|function| function.name.clone());
        let result = CaseResult { function, ..CaseResult::new(finding, &test.invocation, outcome.usage) };
        if !result.passed() && wanted(&result) {
            return Ok(Err(Failure { result, expected: test.expected_stdout().into(), outcome }));
        }
        longest = longest.max(outcome.usage.cpu);
    }
    Ok(Ok(longest))
}
