//! No leak and no invalid access, as valgrind sees it.

use std::time::Duration;

use crate::course::Case;
use crate::fault::Result;
use crate::files::MIB;
use crate::finding::RuleFinding;
use crate::program::{Machine, Plan, Program, Run};
use crate::runner::{End, Limits};
use crate::text;

const LOG: &str = "valgrind.log";
const MARK: &str = "GABARITO-ERROR";

/// Valgrind slows a program some thirty times, so it has a budget of its own.
fn budget(limits: Limits) -> Limits {
    let memory = (limits.memory * 4).max(1024 * MIB);
    Limits { memory, ..limits.with_cpu(limits.cpu * 30 + Duration::from_secs(10)) }
}

pub fn check(machine: &Machine, program: &Program, plan: &Plan, case: &Case) -> Result<RuleFinding> {
    let valgrind = match machine.tool("valgrind") {
        Ok(valgrind) => valgrind,
        Err(_) => return Ok(RuleFinding::skipped(say!("rule.no-valgrind"))),
    };
    let mut command = program.command.clone();
    valgrind.lend_to(&mut command);
    let options = format!(
        "--vgdb=no --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all --undef-value-errors=no \
         --child-silent-after-fork=yes --error-markers={MARK} --log-file={LOG} --main-stacksize={0} --max-stackframe={0}",
        case.settings.limits.stack
    );
    command.argv.splice(0..0, [valgrind.path.into()].into_iter().chain(options.split(' ').map(Into::into)));
    let (checked, invocation) = (program.started_by(command), case.invocation()?);
    let run = Run {
        limits: budget(case.settings.limits),
        writes: &[LOG.into()],
        ..Run::new(&checked, &invocation)
    };
    let outcome = run.outcome(machine)?;
    let log = String::from_utf8_lossy(outcome.written[0].bytes().unwrap_or_default());
    let is_leak = |error: &&str| error.contains(" in loss record ");
    let errors: Vec<_> = log.split(MARK).skip(1).collect();
    let location = |error| plan.locations_in(error).next().unwrap_or(plan.first_line());
    let name = if case.hidden { say!("rule.a-hidden-case") } else { case.name.clone().into() };
    if let Some(error) = errors.iter().find(|error| !is_leak(error)) {
        let first_line =
            error.lines().nth(1).and_then(|line| line.split_once("== ")).map_or("", |(_, said)| said);
        let message = say!("rule.invalid-access", case = name, said = text::brief(first_line, 80));
        return Ok(RuleFinding::fail(message, location(error)));
    }
    // A program that is cut off has had no chance to free anything.
    if !matches!(outcome.end, End::Exited(_)) || !log.contains("ERROR SUMMARY") {
        let reason = outcome.complaint();
        return Ok(RuleFinding::skipped(say!(
            "rule.valgrind-unfinished",
            case = name,
            reason = reason.lines().next().unwrap_or_default()
        )));
    }
    // The last record is the largest, and the root of what hangs from it.
    Ok(match errors.iter().rfind(|error| error.contains("definitely lost")).or(errors.last()) {
        Some(error) => RuleFinding::fail(say!("rule.leak", case = name), location(error)),
        None => RuleFinding::pass(say!("rule.memory-clean")),
    })
}
