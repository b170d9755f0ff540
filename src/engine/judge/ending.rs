//! A run that did not end as its case expects, in plain words. No message holds a measurement, so that
//! two gradings of one program read the same.

use bstr::ByteSlice;

use crate::course::{CaseSettings, Exit};
use base::finding::{Cause, Finding};
use base::messages::Message;
use base::text::{format_duration, format_size};
use sandbox::{End, Limits, Outcome};
use syntax::Language;

pub fn judge(outcome: &Outcome, settings: &CaseSettings, language: &Language) -> Option<Finding> {
    let limits = &settings.limits;
    let out_of_memory = || (Cause::Memory, say!("end.memory", limit = format_size(limits.memory)));
    // A JVM's heap is capped at the limit, so it stops itself.
    let heap_is_full =
        || language.out_of_memory.as_ref().is_some_and(|words| outcome.stderr.contains_str(words));
    let (cause, message) = match outcome.end {
        End::Exited(1..) if heap_is_full() => out_of_memory(),
        End::MemoryLimit => out_of_memory(),
        End::Exited(status) if settings.exit.accepts(status) => return None,
        End::Exited(status) => describe_status(status, settings.exit),
        End::Signalled(signal) => describe_signal(signal, limits),
        End::CpuLimit => (Cause::CpuTime, say!("end.cpu", limit = format_duration(limits.cpu))),
        End::WallLimit | End::Starved if outcome.usage.cpu < limits.wall / 4 => {
            (Cause::WallTime, say!("end.idle", limit = format_duration(limits.wall)))
        }
        End::WallLimit | End::Starved => {
            (Cause::WallTime, say!("end.wall", limit = format_duration(limits.wall)))
        }
        End::OutputLimit => {
            let stream = if outcome.stdout_length < limits.output { "stderr" } else { "stdout" };
            (Cause::OutputSize, say!("end.output", limit = format_size(limits.output), stream = stream))
        }
        End::KeptAsking => {
            (Cause::WantsMoreInput, say!("cause.wants-more-input").then(say!("end.kept-asking")))
        }
        End::Deadlock => (Cause::Deadlock, say!("cause.deadlock")),
        End::Dismissed => return None,
        End::NotBegun => (Cause::NotListening, say!("cause.not-listening")),
        End::DiskLimit => (Cause::DiskLimit, say!("end.disk", limit = format_size(limits.disk))),
        End::ProcessLimit => {
            (Cause::ProcessLimit, say!("end.processes", limit = limits.processes, threads = limits.threads()))
        }
    };
    Some(Finding::new(cause, message))
}

/// For a program that ended by itself, or by a signal.
pub fn add_hints(finding: &mut Finding, outcome: &Outcome, output_is_right: bool) {
    if ["Permission denied", "Operation not permitted"].iter().any(|words| outcome.stderr.contains_str(words))
    {
        finding.add_sentence(say!("end.confined"));
    }
    if outcome.stderr.contains_str("Function not implemented") {
        finding.add_sentence(say!("end.not-offered"));
    }
    if output_is_right {
        finding.add_sentence(say!("end.right-output"));
    }
    if matches!(outcome.end, End::Signalled(_)) {
        finding.add_sentence(say!("end.buffered"));
    }
}

fn describe_status(status: i32, expected: Exit) -> (Cause, Message) {
    let cause = if status == 0 { Cause::WrongExitStatus } else { Cause::ExitStatus };
    match expected {
        Exit::Status(0) => (cause, say!("end.status", status = status)),
        Exit::Status(expected) => (cause, say!("end.other-status", status = status, expected = expected)),
        Exit::Nonzero | Exit::Any => (cause, say!("end.no-failure")),
    }
}

fn describe_signal(signal: i32, limits: &Limits) -> (Cause, Message) {
    let other = |name: &str| (Cause::Signal, say!("end.signal", name = name));
    let fault = |name: &str| {
        (Cause::SegmentationFault, say!("end.segv", name = name, stack = format_size(limits.stack)))
    };
    match signal {
        libc::SIGSEGV => fault("SIGSEGV"),
        libc::SIGBUS => fault("SIGBUS"),
        libc::SIGFPE => (Cause::ArithmeticError, say!("end.fpe")),
        libc::SIGABRT => (Cause::Abort, say!("end.abort")),
        libc::SIGILL => (Cause::IllegalInstruction, say!("end.illegal")),
        libc::SIGKILL => other("SIGKILL"),
        libc::SIGTERM => other("SIGTERM"),
        libc::SIGPIPE => other("SIGPIPE"),
        libc::SIGALRM => other("SIGALRM"),
        libc::SIGTRAP => other("SIGTRAP"),
        libc::SIGSYS => other("SIGSYS"),
        _ => other(&signal.to_string()),
    }
}
