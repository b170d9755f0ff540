//! Causes that the output alone does not show, and that the source or the compiler does.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::test::Test;
use crate::course::{CaseSettings, Delivery, Exit, Invocation};
use crate::program::{Plan, Program, Staged};
use base::finding::{Cause, Doubt, Finding, Output, Verdict};
use base::text;
use sandbox::Outcome;
use syntax::Unit;

pub fn advise(finding: &mut Finding, built: &Staged, test: &Test, outcome: &Outcome) {
    let Staged { plan, program, .. } = built;
    let ran_out_of_input = || {
        let said = String::from_utf8_lossy(&outcome.stderr);
        plan.language.end_of_input.as_ref().is_some_and(|pattern| pattern.is_in(&said))
    };
    let is_garbled = matches!(finding.cause, Cause::WrongValue | Cause::ExtraText | Cause::BlankLines)
        && finding.output == Some(Output::Stdout);
    let prints_none = || {
        let has_none = |output: &[u8]| text::lines(output).any(|line| line == b"None\n");
        is_garbled
            && has_none(&outcome.stdout)
            && !has_none(test.expected_stdout())
            && plan.units.iter().any(|unit| unit.mentions("print"))
    };
    let forks = || plan.units.iter().any(|unit| unit.mentions("fork"));
    if let Some(warning) = missing_return(finding, plan, program) {
        finding.explain_by(Cause::MissingReturn);
        finding.evidence().location = plan.locations_in(warning).next();
    } else if finding.cause == Cause::ExitStatus && plan.units.iter().any(has_void_main) {
        finding.explain_by(Cause::VoidMain);
    } else if finding.cause == Cause::ExitStatus && ran_out_of_input() {
        finding.explain_by(Cause::WantsMoreInput);
    } else if test.invocation.settings.delivery == Delivery::Code && prints_none() {
        finding.replace_cause(Cause::PrintsNotReturns);
    } else if let Some(command) = windows_command(outcome) {
        finding.message =
            say!("build.windows-only", name = command).then(std::mem::take(&mut finding.message));
        finding.doubt = Some(Doubt::of_other_system().into());
    } else if is_garbled && forks() && only_repeats(test.expected_stdout(), &outcome.stdout) {
        finding.replace_cause(Cause::ForkDuplicates);
    }
}

/// The same test with any exit status allowed, where `void main` has left it to chance. Its student sees no failure.
pub fn without_exit_status(finding: &Finding, plan: &Plan, test: &Test) -> Option<Test> {
    let is_chance = finding.cause == Cause::ExitStatus && plan.units.first().is_some_and(has_void_main);
    let Test { invocation, oracle } = test;
    let only_files_count = invocation.settings.ignores_stdout && !invocation.settings.writes.is_empty();
    let output_decides = invocation.settings.exit == Exit::default()
        && (only_files_count || !test.expected_stdout().is_empty());
    (is_chance && output_decides).then(|| {
        let settings = CaseSettings { exit: Exit::Any, ..(*invocation.settings).clone() }.into();
        Test { invocation: Invocation { settings, ..invocation.clone() }, oracle: oracle.clone() }
    })
}

/// One that the program gave to `system`, and that the shell did not find.
fn windows_command(outcome: &Outcome) -> Option<&'static str> {
    ["pause", "cls"].into_iter().find(|command| outcome.stdout.contains_str(format!(" {command}: not found")))
}

/// Optimised C++ runs on past the end of such a function, into anything. A function that only might
/// reach its end is common in right programs, so it is blamed only for the trap that compilers put there.
fn missing_return<'a>(finding: &Finding, plan: &Plan, program: &'a Program) -> Option<&'a str> {
    let hit_a_trap = matches!(finding.cause, Cause::IllegalInstruction);
    let went_astray = finding.verdict != Verdict::WrongOutput && finding.cause != Cause::ExitStatus
        || matches!(finding.cause, Cause::ExtraText | Cause::NoOutput | Cause::CutShort);
    let is_to_blame = |line: &&str| {
        (went_astray && line.contains("no return statement"))
            || (hit_a_trap && line.contains("control reaches end"))
    };
    program.warnings.lines().filter(|_| plan.language.conventions().extends_c).find(is_to_blame)
}

/// Its exit status is whatever was last computed.
fn has_void_main(unit: &Unit) -> bool {
    unit.language.is_c_family()
        && unit.outline.mains.iter().any(|main| unit.source.text[..main.start].trim_end().ends_with("void"))
}

/// The expected lines, in order, with some of them again and nothing else.
fn only_repeats(expected: &[u8], actual: &[u8]) -> bool {
    let known: HashSet<_> = text::lines(expected).collect();
    let mut printed = text::lines(actual);
    text::lines(actual).all(|line| known.contains(line))
        && text::lines(expected).all(|wanted| printed.any(|line| line == wanted))
}
