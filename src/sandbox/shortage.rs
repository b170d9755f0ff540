//! Whether a run may have failed because the machine could not give it all that its limits promise.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::files::MIB;
use bstr::ByteSlice;
use rustix::process::{Resource, geteuid, getrlimit};
use serde::{Deserialize, Serialize};

use super::job::{End, Limits, Outcome};
use super::scratch;

/// The addresses that a small program's code and libraries take.
const CODE_SPACE: u64 = 64 * MIB;
/// A client with a patience of its own may give up on a service that is kept from the CPU for so long.
const LONG_DELAY: Duration = Duration::from_secs(1);
const NO_SPACE: [&str; 3] = ["o space left on device", "isk quota exceeded", "ENOSPC"];
const NO_MEMORY: [&str; 7] = [
    "annot allocate memory",
    "ut of memory",
    "MemoryError",
    "bad_alloc",
    "memory exhausted",
    "memory allocation",
    "Killed",
];
const NO_PROCESS: [&str; 4] =
    ["esource temporarily unavailable", "Cannot fork", "start new thread", "create native thread"];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Shortage {
    Disk,
    Memory,
    Processes,
    CpuTime,
}

/// It takes both a sign in the run and a measurement, since a program can print anything. `folder` is the grader's.
pub fn behind(outcome: &Outcome, limits: &Limits, folder: &Path) -> Option<Shortage> {
    // At a terminal, stderr is in stdout.
    let last_output = &outcome.stdout[outcome.stdout.len().saturating_sub(1024)..];
    let streams =
        if outcome.succeeded() { [&outcome.stderr[..], &[]] } else { [&outcome.stderr, last_output] };
    let says =
        |phrases: &[&str]| phrases.iter().any(|words| streams.iter().any(|said| said.contains_str(words)));
    let has_failed = matches!(outcome.end, End::Exited(1..) | End::Signalled(_));
    let is_below = |resource, wanted| getrlimit(resource).current.is_some_and(|allowed| allowed < wanted);
    let file_was_cut = outcome.end == End::DiskLimit || says(&["File too large", "File size limit"]);
    if (says(&NO_SPACE) && scratch::free_space(folder) < limits.disk)
        || (file_was_cut && is_below(Resource::Fsize, limits.disk))
    {
        return Some(Shortage::Disk);
    }
    let was_killed = matches!(outcome.end, End::Signalled(libc::SIGKILL | libc::SIGXCPU));
    // One that is busy by itself waits about as long as it works, even on a machine with little else to do.
    let was_held_up = |service: &Outcome| {
        service.end == End::Dismissed && service.listening.delay > LONG_DELAY.max(service.usage.cpu * 2)
    };
    if (was_killed && is_below(Resource::Cpu, limits.cpu.as_secs() + 1))
        || (has_failed && outcome.services.iter().any(was_held_up))
    {
        return Some(Shortage::CpuTime);
    }
    let wanted_tasks = u64::from(if says(&NO_PROCESS) { limits.threads() } else { limits.processes });
    if (has_failed || says(&NO_PROCESS)) && lacks_tasks(wanted_tasks) {
        return Some(Shortage::Processes);
    }
    // A program that `malloc` refuses may crash or leave without a word. One that the kernel kills cannot speak.
    let lacks_addresses = || {
        is_below(Resource::As, limits.memory + limits.stack + CODE_SPACE)
            || is_below(Resource::Data, limits.memory)
    };
    let is_short = ((has_failed || says(&NO_MEMORY)) && lacks_addresses())
        || ((was_killed || (has_failed && says(&NO_MEMORY))) && free_memory() < limits.memory);
    is_short.then_some(Shortage::Memory)
}

fn number_in(path: PathBuf) -> Option<u64> {
    fs::read_to_string(path).ok()?.trim().parse().ok()
}

/// From the line that starts with `name`.
fn listed_in(path: impl AsRef<Path>, name: &str) -> Option<u64> {
    let listing = fs::read_to_string(path).ok()?;
    listing.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}

/// The least that any control group around this process has `left`.
fn least_in_groups(controller: &str, left: impl Fn(&Path) -> Option<u64>) -> u64 {
    let listing = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own_group = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
        ["", controller]
            .contains(&controllers)
            .then(|| Path::new("/sys/fs/cgroup").join(controllers).join(path))
    };
    let groups: Vec<_> = listing.lines().filter_map(own_group).collect();
    groups.iter().flat_map(|group| group.ancestors()).filter_map(left).min().unwrap_or(u64::MAX)
}

/// Cached files count as free.
fn free_memory() -> u64 {
    let left = |group: &Path| {
        let most =
            number_in(group.join("memory.max")).or_else(|| number_in(group.join("memory.limit_in_bytes")))?;
        let used =
            ["anon ", "total_rss "].iter().find_map(|name| listed_in(group.join("memory.stat"), name))?;
        Some(most.saturating_sub(used))
    };
    listed_in("/proc/meminfo", "MemAvailable:")
        .map_or(u64::MAX, |kib| kib << 10)
        .min(least_in_groups("memory", left))
}

/// Whether fewer than `wanted` more processes and threads can be started.
fn lacks_tasks(wanted: u64) -> bool {
    /// Under a higher limit, counting is not worth its time.
    const AMPLE: u64 = 8192;
    let own_tasks = || -> u64 {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        let own =
            processes.filter(|entry| entry.metadata().is_ok_and(|entry| entry.uid() == geteuid().as_raw()));
        own.flat_map(|process| fs::read_dir(process.path().join("task")))
            .map(|tasks| tasks.count() as u64)
            .sum()
    };
    let left = |group: &Path| {
        Some(number_in(group.join("pids.max"))?.saturating_sub(number_in(group.join("pids.current"))?))
    };
    let for_user = getrlimit(Resource::Nproc).current.filter(|&most| most < AMPLE && !geteuid().is_root());
    for_user.is_some_and(|most| most < own_tasks() + wanted) || least_in_groups("pids", left) < wanted
}
