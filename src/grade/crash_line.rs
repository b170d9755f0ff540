//! The line at which a program crashed.

use std::time::Duration;

use anyhow::Result;

use super::Grader;
use crate::course::Settings;
use crate::judge::Evidence;
use crate::language::Language;
use crate::runner::Limits;
use crate::submission::{Handin, Location, Plan, Recipe};

const SANITIZED: &str = "-g -O0 -w -fsanitize=address {sources} -o {program} -lm";
/// The leak check would fail a right program, since it cannot trace its threads when confined.
const SANITIZER_OPTIONS: &str = "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1";

/// From a traceback that the program itself printed.
pub fn in_traceback(plan: &Plan, evidence: &Evidence) -> Option<Location> {
    let said = &evidence.panels.last()?.text;
    // Python puts the innermost call last, and the others first.
    if plan.language() == Some(Language::Python) {
        plan.locations_in(said).last()
    } else {
        plan.locations_in(said).next()
    }
}

/// Builds a C or C++ program again with AddressSanitizer, and runs it on the input that crashed it.
pub fn by_rerun(
    grader: &Grader,
    handin: &Handin,
    plan: &Plan,
    input: &[u8],
    limits: Limits,
) -> Result<Option<Location>> {
    let compiler = match plan.language() {
        Some(Language::C) => "gcc",
        Some(Language::Cpp) => "g++",
        _ => return Ok(None),
    };
    let machine = grader.judge.machine;
    let mut recipe = Recipe::new(machine, handin, plan, &Settings::default())?;
    recipe.build = Some(format!("{compiler} {SANITIZED}"));
    let Ok(mut program) = machine.build(handin, plan, &recipe)? else { return Ok(None) };
    program.command.env.push(("ASAN_OPTIONS".into(), SANITIZER_OPTIONS.into()));
    let limits =
        Limits { memory: limits.memory * 4, ..limits.with_cpu(limits.cpu * 4 + Duration::from_secs(3)) };
    let outcome =
        grader.judge.with_job(&program.command, input, limits, |job| machine.runner.run_once(&job))?;
    let said = String::from_utf8_lossy(&outcome.stderr);
    Ok(said.split_once("ERROR: AddressSanitizer").and_then(|(_, report)| plan.locations_in(report).next()))
}
