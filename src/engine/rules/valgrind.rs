//! No leak and no invalid access, as valgrind sees it.
//!
//! Its log is a pipe, so a program can add to it and cannot take anything away. No word of it is shown.

use std::collections::BTreeMap;
use std::time::Duration;

use regex::regex;

use crate::course::Invocation;
use crate::program::{Machine, Plan, Program, Run};
use base::fault::Result;
use base::files::MIB;
use base::finding::{Location, RuleFinding};
use base::paths;
use sandbox::{End, Limits, Outcome};

const MARK: &str = "GABARITO-ERROR";

/// What a runtime allocates for itself under these, and keeps to the end, is no leak.
const RUNTIMES_OWN: [&str; 11] = [
    "sync_with_stdio",
    "locale",
    "_dl_",
    "dlopen",
    "GOMP_",
    "gomp_",
    "tzset",
    "__tz",
    "std::rt::",
    "std::io::",
    "std::thread::",
];

/// Valgrind slows a program some thirty times, so it has a budget of its own.
fn budget(limits: Limits) -> Limits {
    let (memory, output) = ((limits.memory * 4).max(1024 * MIB), limits.output.max(8 * MIB));
    Limits { memory, output, ..limits.with_cpu(limits.cpu * 30 + Duration::from_secs(10)) }
}

/// `case` is the name of the invocation's case, unless that is hidden.
pub fn check(
    machine: &Machine,
    program: &Program,
    plan: &Plan,
    invocation: &Invocation,
    case: Option<&str>,
) -> Result<RuleFinding> {
    let Ok(valgrind) = machine.tool("valgrind") else {
        return Ok(RuleFinding::skipped(say!("rule.no-valgrind")));
    };
    let mut command = program.command.clone();
    valgrind.lend_to(&mut command);
    // A `run` line may reach the program through a shell, `make` or `timeout`.
    let is_started_by_another = !is_programs_own(&command.argv[0].to_string_lossy(), program, plan);
    // Reading where functions were inlined takes a fifth of a short run, and without an optimiser none was.
    let may_inline = !(plan.is_unoptimised && plan.language.is_c_family());
    let yes_if = |holds| if holds { "yes" } else { "no" };
    let options = format!(
        "--vgdb=no --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all --undef-value-errors=no \
         --child-silent-after-fork=yes --error-markers={MARK} --log-fd=3 --main-stacksize={0} --max-stackframe={0} \
         --num-callers=30 --trace-children={1} --read-inline-info={2}",
        invocation.settings.limits.stack,
        yes_if(is_started_by_another),
        yes_if(may_inline)
    );
    command.argv.splice(0..0, [valgrind.path.into()].into_iter().chain(options.split(' ').map(Into::into)));
    let checked = program.started_by(command);
    let limits = budget(invocation.settings.limits);
    let run = Run { limits, writes: &[], has_log: true, ..Run::new(&checked, invocation) };
    let outcome = run.outcome(machine)?;
    let logs =
        own_logs(&String::from_utf8_lossy(&outcome.log), |started| is_programs_own(started, program, plan));
    Ok(judge(&logs, &outcome, plan, case))
}

/// Such a program can turn the checks off, or behave only while it is checked.
pub fn talks_to_valgrind(plan: &Plan) -> bool {
    let request = regex!(r"#\s*include\s*.valgrind/|\bRUNNING_ON_VALGRIND\b|vgpreload|\bLD_PRELOAD\b");
    plan.units.iter().any(|unit| request.is_match(&unit.source.text))
}

fn judge(logs: &[String], outcome: &Outcome, plan: &Plan, case: Option<&str>) -> RuleFinding {
    let marked = logs.iter().flat_map(|log| log.split(MARK).skip(1));
    let errors = marked.map(|error| error.split("\n\n").next().unwrap_or(error));
    let (leaks, others): (Vec<_>, Vec<_>) = errors.partition(|error| error.contains(" in loss record "));
    let name = case.map_or(say!("rule.a-hidden-case"), |name| name.to_owned().into());
    if let Some((error, kind)) = others.into_iter().find_map(|error| Some((error, kind_of(error)?))) {
        let message = say!("rule.invalid-access", case = name, said = kind);
        return RuleFinding::fail(message, location_of(error, plan));
    }
    // A server that runs until it is ended is never asked to free anything.
    let is_server_still_up = |service: &Outcome| service.end == End::Dismissed && !service.log.is_empty();
    if !logs.is_empty()
        && matches!(outcome.end, End::Exited(_))
        && outcome.services.iter().any(is_server_still_up)
    {
        return RuleFinding::pass(say!("service.memory-clean"));
    }
    // A program that is cut off has had no chance to free anything.
    let is_finished = matches!(outcome.end, End::Exited(_))
        && !logs.is_empty()
        && logs.iter().all(|log| log.contains("ERROR SUMMARY"));
    if !is_finished {
        let complaint = outcome.complaint();
        let reason = complaint.lines().next().unwrap_or_default();
        return RuleFinding::skipped(say!("rule.valgrind-unfinished", case = name, reason = reason));
    }
    let leaks: Vec<_> = leaks.into_iter().filter(|leak| !is_runtimes_own(leak, plan)).collect();
    // The last record is the largest, and the root of what hangs from it.
    match leaks.iter().rfind(|leak| leak.contains("definitely lost")).or(leaks.last()) {
        Some(leak) => RuleFinding::fail(say!("rule.leak", case = name), location_of(leak, plan)),
        None => RuleFinding::pass(say!("rule.memory-clean")),
    }
}

/// Whether `started` is something that the build made, and no tool or script on the way to it.
fn is_programs_own(started: &str, program: &Program, plan: &Plan) -> bool {
    let is_in_its_folder =
        program.folder().is_some_and(|folder| started.contains(&*folder.to_string_lossy()));
    (is_in_its_folder || (started.contains('/') && !started.starts_with('/')))
        && !plan.has_text_file(paths::name_of(started))
}

/// The lines of each process that was ever the program, without their `==PID==`.
fn own_logs(log: &str, is_own: impl Fn(&str) -> bool) -> Vec<String> {
    let mut processes: BTreeMap<&str, String> = BTreeMap::new();
    for (pid, said) in log.lines().filter_map(|line| line.strip_prefix("==")?.split_once("==")) {
        let started = said.trim().strip_prefix("Command: ").and_then(|line| shlex::Shlex::new(line).next());
        if started.is_some_and(|started| is_own(&started)) {
            processes.entry(pid).or_default();
        }
        processes.entry(pid).and_modify(|lines| *lines += &format!("{}\n", said.trim()));
    }
    processes.into_values().collect()
}

fn is_runtimes_own(leak: &str, plan: &Plan) -> bool {
    let mut below_the_student = leak.lines().take_while(|frame| plan.locations_in(frame).next().is_none());
    let is_kept = leak.contains("still reachable") || leak.contains("possibly lost");
    is_kept && below_the_student.any(|frame| RUNTIMES_OWN.iter().any(|name| frame.contains(name)))
}

/// One of valgrind's own phrases, and nothing that a program could have written there. Newer versions also remark on
/// what is no invalid access, such as `realloc(p, 0)`, and a mark must not depend on the version.
fn kind_of(error: &str) -> Option<&str> {
    let kinds = regex!(
        r"(?x) Invalid\ (?:read|write)\ of\ size\ (?:1|2|4|8|10|16|32)\b | Invalid\ free\(\) | Mismatched\ free\(\)
        | Source\ and\ destination\ overlap | Syscall\ param | Jump\ to\ the\ invalid\ address | fishy\ \(possibly\ negative\)\ value"
    );
    kinds.find(error).map(|found| found.as_str())
}

fn location_of(error: &str, plan: &Plan) -> Location {
    let exists = |Location { file, line, .. }: &Location| {
        plan.units.iter().any(|unit| unit.path() == file && unit.source.text.lines().count() >= *line)
    };
    plan.locations_in(error).find(exists).unwrap_or(plan.first_line())
}
