//! No leak and no invalid access, as valgrind sees it.

use std::time::Duration;

use anyhow::Result;

use super::Finding;
use crate::course::Case;
use crate::files::MIB;
use crate::judge::Judge;
use crate::runner::{End, Job, Limits};
use crate::submission::{Plan, Program};
use crate::text;

const LOG: &str = "valgrind.log";
const MARK: &str = "GABARITO-ERROR";

/// Valgrind slows a program some thirty times, so it has a budget of its own.
fn budget(limits: Limits) -> Limits {
    let memory = (limits.memory * 4).max(1024 * MIB);
    Limits { memory, ..limits.with_cpu(limits.cpu * 30 + Duration::from_secs(10)) }
}

pub fn check(judge: &Judge, program: &Program, plan: &Plan, case: &Case) -> Result<Finding> {
    let machine = judge.machine;
    let valgrind = match machine.tool("valgrind") {
        Ok(valgrind) => valgrind,
        Err(_) => return Ok(Finding::skipped(t!("rule.no-valgrind"))),
    };
    let mut command = program.command.clone();
    valgrind.lend_to(&mut command);
    let options = format!(
        "--vgdb=no --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all --undef-value-errors=no \
         --child-silent-after-fork=yes --error-markers={MARK} --log-file={LOG} --main-stacksize={0} --max-stackframe={0}",
        case.limits.stack
    );
    command.argv.splice(0..0, [valgrind.path.into()].into_iter().chain(options.split(' ').map(Into::into)));
    let outcome = judge.with_job(&command, &judge.exercise.input(case)?, budget(case.limits), |job| {
        machine.runner.run(&Job { writes: &[LOG.into()], ..job })
    })?;
    let log = String::from_utf8_lossy(outcome.written[0].bytes().unwrap_or_default());
    let is_leak = |error: &&str| error.contains(" in loss record ");
    let errors: Vec<_> = log.split(MARK).skip(1).collect();
    let location = |error| plan.locations_in(error).next().unwrap_or(plan.first_line());
    let name = if case.hidden { t!("rule.a-hidden-case") } else { case.name.clone() };
    if let Some(error) = errors.iter().find(|error| !is_leak(error)) {
        let first_line =
            error.lines().nth(1).and_then(|line| line.split_once("== ")).map_or("", |(_, said)| said);
        let message = t!("rule.invalid-access", case = name, said = text::brief(first_line, 80));
        return Ok(Finding::fail(message, location(error)));
    }
    // A program that is cut off has had no chance to free anything.
    if !matches!(outcome.end, End::Exited(_)) || !log.contains("ERROR SUMMARY") {
        let reason = outcome.complaint();
        return Ok(Finding::skipped(t!(
            "rule.valgrind-unfinished",
            case = name,
            reason = reason.lines().next().unwrap_or_default()
        )));
    }
    // The last record is the largest, and the root of what hangs from it.
    Ok(match errors.iter().rfind(|error| error.contains("definitely lost")).or(errors.last()) {
        Some(error) => Finding::fail(t!("rule.leak", case = name), location(error)),
        None => Finding::pass(t!("rule.memory-clean")),
    })
}
