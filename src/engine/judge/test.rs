//! What a program is given, and what says whether it answered well.

use super::compare;
use crate::course::{Case, Compare, Golden, Invocation};
use base::digest;
use base::fault::{Fault, Result};
use base::finding::Output;

#[derive(Clone)]
pub struct Test {
    pub invocation: Invocation,
    pub oracle: Oracle,
}

#[derive(Clone)]
pub enum Oracle {
    /// One for each output, stdout first. A checker gets stdout's as one right answer.
    Goldens(Vec<Golden>),
    /// The record of calls that a driver must print for a marked function.
    Calls(Vec<u8>),
    /// The exercise's interactor, which is given this answer.
    Interactor(Vec<u8>),
    /// A framework's results. This digest tells which test of which suite.
    Suite(String),
}

impl Test {
    pub fn of(case: &Case) -> Result<Self> {
        if let Some(suite) = &case.suite {
            if !suite.is_students() {
                suite.tests()?;
            }
            let oracle = Oracle::Suite(digest::of_parts([&suite.digest()?, &case.name]));
            return Ok(Self { invocation: case.invocation()?, oracle });
        }
        let (invocation, goldens) = (case.invocation()?, case.goldens()?);
        if case.settings.uses_interactor {
            let has_answer = case.golden_path(&Output::Stdout).exists();
            let answer = if has_answer { case.golden(&Output::Stdout)?.bytes } else { Vec::new() };
            return Ok(Self { invocation, oracle: Oracle::Interactor(answer) });
        }
        require_valid_patterns(case, &goldens)?;
        Ok(Self { invocation, oracle: Oracle::Goldens(goldens) })
    }

    pub fn expected_stdout(&self) -> &[u8] {
        match &self.oracle {
            Oracle::Goldens(goldens) => goldens.first().map_or(&[], |golden| &golden.bytes),
            Oracle::Calls(calls) => calls,
            Oracle::Interactor(_) | Oracle::Suite(_) => &[],
        }
    }

    /// Changes with anything in it that can change a verdict.
    pub fn digest(&self) -> String {
        let expected: Vec<&[u8]> = match &self.oracle {
            Oracle::Goldens(goldens) => goldens.iter().map(|golden| &golden.bytes[..]).collect(),
            Oracle::Calls(calls) => vec![calls, b"calls"],
            Oracle::Interactor(answer) => vec![answer],
            Oracle::Suite(digest) => vec![digest.as_bytes()],
        };
        digest::of_parts([self.invocation.digest().as_bytes()].into_iter().chain(expected))
    }
}

/// A broken regular expression would fail every student.
fn require_valid_patterns(case: &Case, goldens: &[Golden]) -> Result<()> {
    let settings = &case.settings;
    if settings.comparison.mode == Compare::Regex && !settings.uses_checker {
        for golden in goldens {
            if let Err(cause) = compare::pattern(&settings.comparison, &golden.bytes) {
                return Err(Fault::course(format!(
                    "the golden {} is no regular expression; mend it, or use compare = \"contains\"\n{cause}",
                    case.golden_path(&golden.output).display()
                )));
            }
        }
    }
    for other in settings.alternatives.iter().filter(|other| other.comparison.mode == Compare::Regex) {
        if let Some(output) = &other.output
            && let Err(cause) = compare::pattern(&other.comparison, output.as_bytes())
        {
            return Err(Fault::course(format!(
                "an alternative of {} is no regular expression; mend it\n{cause}",
                case.name
            )));
        }
    }
    Ok(())
}
