//! Processes as Linux's /proc shows them. Any of them may vanish while it is read.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::process::Process;

fn read(path: &str) -> Option<String> {
    // A program chooses its own name, which need not be UTF-8.
    fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn process(pid: i32) -> Option<Process> {
    let stat = read(&format!("/proc/{pid}/stat"))?;
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    // Numbered as in proc_pid_stat(5), where the name is field 2.
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let time = |ticks: u64| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    Some(Process {
        pid,
        parent: field(4)? as i32,
        // Zero would mean the supervisor's own group to `kill`.
        group: field(5).filter(|&group| group > 1)? as i32,
        threads: field(20)? as u32,
        is_runnable: fields.first() == Some(&"R"),
        waits_for_disk: fields.first() == Some(&"D"),
        cpu: time(field(14)? + field(15)?),
        children_cpu: time(field(16)? + field(17)?),
        resident: field(24)? * rustix::param::page_size() as u64,
    })
}

pub fn threads_of(pid: i32) -> impl Iterator<Item = i32> {
    numbered_entries(&format!("/proc/{pid}/task"))
}

/// `None` on a kernel built without the `children` file.
fn listed_children(pid: i32, threads: u32) -> Option<Vec<i32>> {
    let tasks = if threads == 1 { vec![pid] } else { threads_of(pid).collect() };
    let lists: Vec<_> =
        tasks.iter().filter_map(|task| read(&format!("/proc/{pid}/task/{task}/children"))).collect();
    let children =
        lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|child| child.parse().ok());
    (!lists.is_empty()).then(|| children.collect())
}

pub fn own_children() -> Option<Vec<i32>> {
    listed_children(std::process::id() as i32, 1)
}

/// Whether it has memory that a fork of it could write to, for the next fork to read.
pub fn shares_memory(pid: i32) -> bool {
    read(&format!("/proc/{pid}/maps")).is_none_or(|maps| maps.contains(" rw-s ") || maps.contains(" rwxs "))
}

/// Parents come first, so that a child reaped meanwhile is missed and never counted twice.
pub fn descendants(most: usize, but_for: &[i32]) -> Vec<Process> {
    let own = std::process::id() as i32;
    let scanned: Option<Vec<_>> =
        listed_children(own, 1).is_none().then(|| numbered_entries("/proc").filter_map(process).collect());
    let children = |pid: i32, threads| match &scanned {
        Some(all) => all.iter().filter(|process| process.parent == pid).map(|process| process.pid).collect(),
        None => listed_children(pid, threads).unwrap_or_default(),
    };
    let mut found: Vec<Process> = Vec::new();
    let mut parents = vec![(own, 1)];
    while let Some((parent, threads)) = parents.pop() {
        for child in
            children(parent, threads).into_iter().filter(|pid| !but_for.contains(pid)).filter_map(process)
        {
            if child.parent == parent && !found.iter().any(|known| known.pid == child.pid) {
                found.push(child);
                parents.push((child.pid, child.threads));
            }
            if found.len() > most {
                return found;
            }
        }
    }
    found
}

pub fn own_share_of_memory(process: &Process) -> u64 {
    match fs::read_to_string(format!("/proc/{}/smaps_rollup", process.pid)) {
        Ok(rollup) => {
            let kib = rollup
                .lines()
                .find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()?.parse().ok());
            kib.unwrap_or(0u64) * 1024
        }
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => process.resident,
        Err(_) => 0,
    }
}

/// The longest that any thread of the process has been ready to run and not running.
pub fn wait_for_cpu(pid: i32) -> Duration {
    let waited = |task| read(&format!("/proc/{pid}/task/{task}/schedstat"))?.split(' ').nth(1)?.parse().ok();
    Duration::from_nanos(threads_of(pid).filter_map(waited).max().unwrap_or(0))
}

pub fn has_runnable_thread(process: &Process) -> bool {
    let pid = process.pid;
    // A thread that has just gone was running a moment ago.
    let is_runnable = |task| {
        read(&format!("/proc/{pid}/task/{task}/stat"))
            .is_none_or(|stat| stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('R')))
    };
    process.is_runnable || (process.threads > 1 && threads_of(pid).any(is_runnable))
}

/// To the nanosecond, where /proc has hundredths of a second. Zero if the process is gone.
pub fn own_cpu(pid: i32) -> Duration {
    // How Linux names the clock of another process.
    let clock = ((!pid << 3) | 2) as libc::clockid_t;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to the live `time`.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

pub fn nameless_file_size(members: &[Process]) -> u64 {
    let open = members
        .iter()
        .flat_map(|process| fs::read_dir(format!("/proc/{}/fd", process.pid)))
        .flatten()
        .flatten();
    let files = open.filter_map(|link| fs::metadata(link.path()).ok());
    let nameless = files.filter(|file| file.is_file() && file.nlink() == 0);
    nameless.map(|file| ((file.dev(), file.ino()), file.len())).collect::<HashMap<_, _>>().values().sum()
}
