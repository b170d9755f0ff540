//! Processes as `ps` shows them, for a Unix without /proc.

use std::process::Command;
use std::time::Duration;

use super::process::Process;

/// `[[days-]hours:]minutes:seconds`
fn cpu_time(clock: &str) -> Option<Duration> {
    let (days, clock) = clock.split_once('-').unwrap_or(("0", clock));
    let seconds =
        clock.split(':').try_fold(0.0, |total, part| Some(total * 60.0 + part.parse::<f64>().ok()?))?;
    Duration::try_from_secs_f64(days.parse::<f64>().ok()? * 86_400.0 + seconds).ok()
}

fn process(line: &str) -> Option<Process> {
    let [pid, parent, group, kib, clock] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(Process {
        pid: pid.parse().ok()?,
        parent: parent.parse().ok()?,
        group: group.parse().ok().filter(|&group| group > 1)?,
        threads: 1,
        is_runnable: false,
        // It cannot be told, so it may.
        waits_for_disk: true,
        cpu: cpu_time(clock)?,
        children_cpu: Duration::ZERO,
        resident: kib.parse::<u64>().ok()? * 1024,
    })
}

/// The leader's group, and the descendants of its members.
pub fn descendants(leader: i32) -> Vec<Process> {
    let columns = ["pid=", "ppid=", "pgid=", "rss=", "time="].into_iter().flat_map(|column| ["-o", column]);
    let listing =
        Command::new("/bin/ps").arg("-A").args(columns).output().map(|ps| ps.stdout).unwrap_or_default();
    let (mut found, others): (Vec<_>, Vec<_>) = String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(process)
        .partition(|process| process.group == leader);
    let mut visited = 0;
    while let Some(parent) = found.get(visited).map(|process| process.pid) {
        found.extend(others.iter().filter(|process| process.parent == parent));
        visited += 1;
    }
    found
}
