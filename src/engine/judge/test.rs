//! What a program is given, and what says whether it answered well.

use super::{compare, pictures};
use crate::course::{Case, Compare, Golden, Invocation};
use base::fault::{Fault, Result};
use base::finding::Output;

#[derive(Clone, Hash)]
pub struct Test {
    pub invocation: Invocation,
    pub oracle: Oracle,
}

#[derive(Clone, Hash)]
pub enum Oracle {
    /// One for each output, stdout first. A checker gets stdout's as one right answer.
    Goldens(Vec<Golden>),
    /// The record of calls that a driver must print for a marked function.
    Calls(Vec<u8>),
    /// The exercise's interactor, which is given this answer.
    Interactor(Vec<u8>),
    /// A framework's results.
    Suite,
}

impl Test {
    pub fn of(case: &Case) -> Result<Self> {
        if let Some(suite) = &case.suite {
            if !suite.is_students() {
                suite.tests()?;
            }
            return Ok(Self { invocation: case.invocation()?, oracle: Oracle::Suite });
        }
        let (invocation, goldens) = (case.invocation()?, case.goldens()?);
        if case.settings.uses_interactor {
            let has_answer = case.golden_path(&Output::Stdout).exists();
            let answer = if has_answer { case.golden(&Output::Stdout)?.bytes } else { Vec::new() };
            return Ok(Self { invocation, oracle: Oracle::Interactor(answer) });
        }
        require_valid_patterns(case, &goldens)?;
        let readable = pictures::require_readable(&case.settings, &goldens);
        readable.map_err(|fault| fault.context(format!("the goldens in {}", case.folder.display())))?;
        Ok(Self { invocation, oracle: Oracle::Goldens(goldens) })
    }

    pub fn expected_stdout(&self) -> &[u8] {
        match &self.oracle {
            Oracle::Goldens(goldens) => {
                goldens.first().filter(|own| own.output == Output::Stdout).map_or(&[], |own| &own.bytes)
            }
            Oracle::Calls(calls) => calls,
            Oracle::Interactor(_) | Oracle::Suite => &[],
        }
    }

    /// Of what it gives and what it expects, in bytes.
    pub fn size(&self) -> usize {
        let expected = match &self.oracle {
            Oracle::Goldens(goldens) => goldens.iter().map(|golden| golden.bytes.len()).sum(),
            Oracle::Calls(bytes) | Oracle::Interactor(bytes) => bytes.len(),
            Oracle::Suite => 0,
        };
        self.invocation.size() + expected
    }
}

/// A broken regular expression would fail every student.
fn require_valid_patterns(case: &Case, goldens: &[Golden]) -> Result<()> {
    let settings = &case.settings;
    if settings.comparison.mode == Compare::Regex && !settings.uses_checker {
        for golden in goldens.iter().filter(|golden| !pictures::is_picture(settings, golden)) {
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
            let problem = format!("an alternative of {} is no regular expression; mend it", case.name);
            return Err(Fault::course(format!("{problem}\n{cause}")));
        }
    }
    Ok(())
}
