//! A run that did not end well, in plain words. No message holds a measurement, so that two
//! gradings of one program read the same.

use super::{Failure, Verdict};
use crate::course::{format_duration, format_size};
use crate::language::Language;
use crate::runner::{End, Limits, Outcome};
use crate::submission::Kind;

pub fn describe(outcome: &Outcome, limits: &Limits, kind: Kind, output_is_right: bool) -> Failure {
    let out_of_memory =
        || (Verdict::MemoryLimit, "memory", t!("end.memory", limit = format_size(limits.memory)));
    let said = |words| String::from_utf8_lossy(&outcome.stderr).contains(words);
    // A JVM's heap is capped at the limit, so it stops itself.
    let heap_is_full = || kind == Kind::Source(Language::Java) && said("java.lang.OutOfMemoryError");
    let (verdict, cause, mut message) = match outcome.end {
        End::Exited(_) if heap_is_full() => out_of_memory(),
        End::MemoryLimit => out_of_memory(),
        End::Exited(status) => (Verdict::Crash, "exit-status", t!("end.status", status = status)),
        End::Signalled(signal) => {
            let (cause, message) = describe_signal(signal, limits);
            (Verdict::Crash, cause, message)
        }
        End::CpuLimit => (Verdict::Timeout, "cpu-time", t!("end.cpu", limit = format_duration(limits.cpu))),
        End::WallLimit | End::Starved if outcome.usage.cpu < limits.wall / 4 => {
            (Verdict::Timeout, "wall-time", t!("end.idle", limit = format_duration(limits.wall)))
        }
        End::WallLimit | End::Starved => {
            (Verdict::Timeout, "wall-time", t!("end.wall", limit = format_duration(limits.wall)))
        }
        End::OutputLimit => {
            let stream = if outcome.stdout_length < limits.output { "stderr" } else { "stdout" };
            (
                Verdict::OutputLimit,
                "output-size",
                t!("end.output", limit = format_size(limits.output), stream = stream),
            )
        }
        End::DiskLimit => {
            (Verdict::OutputLimit, "disk-limit", t!("end.disk", limit = format_size(limits.disk)))
        }
        End::ProcessLimit => (
            Verdict::Crash,
            "process-limit",
            t!("end.processes", limit = limits.processes, threads = limits.threads()),
        ),
    };
    if matches!(outcome.end, End::Exited(_) | End::Signalled(_)) && verdict == Verdict::Crash {
        if said("Permission denied") || said("Operation not permitted") {
            message = format!("{message} {}", t!("end.confined"));
        }
        if output_is_right {
            message = format!("{message} {}", t!("end.right-output"));
        }
        message = format!("{message} {}", t!("end.buffered"));
    }
    Failure::new(verdict, cause, message)
}

fn describe_signal(signal: i32, limits: &Limits) -> (&'static str, String) {
    let other = |name: &str| ("signal", t!("end.signal", name = name));
    match signal {
        libc::SIGSEGV => {
            ("segmentation-fault", t!("end.segv", name = "SIGSEGV", stack = format_size(limits.stack)))
        }
        libc::SIGBUS => {
            ("segmentation-fault", t!("end.segv", name = "SIGBUS", stack = format_size(limits.stack)))
        }
        libc::SIGFPE => ("arithmetic-error", t!("end.fpe")),
        libc::SIGABRT => ("abort", t!("end.abort")),
        libc::SIGILL => ("illegal-instruction", t!("end.illegal")),
        libc::SIGKILL => other("SIGKILL"),
        libc::SIGTERM => other("SIGTERM"),
        libc::SIGPIPE => other("SIGPIPE"),
        libc::SIGALRM => other("SIGALRM"),
        libc::SIGTRAP => other("SIGTRAP"),
        libc::SIGSYS => other("SIGSYS"),
        _ => other(&signal.to_string()),
    }
}
