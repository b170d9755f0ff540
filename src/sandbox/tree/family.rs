//! Following a run's first process and all that descends from it.

use std::time::Duration;

use super::ledger::Ledger;
use super::process::Process;
use super::{procfs, ps};
use crate::job::{End, Limits, Usage};
use crate::os;

/// The unit of `ru_maxrss`, in bytes.
const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// By how much a reported peak may fall short, when several processes are within the limit together.
const PEAK_SLACK: u64 = 16 << 20;
/// Each thread costs a sample one more file to read, and a JVM starts more than this many.
const MANY_THREADS: u32 = 10;

pub struct Sample {
    pub members: Vec<Process>,
    pub threads: u32,
    pub cpu: Duration,
    pub memory: u64,
}

#[derive(Default)]
pub struct Tree {
    portable: bool,
    /// Children that are of no run: the warm processes.
    spared: Vec<i32>,
    leader: i32,
    leader_end: Option<End>,
    /// Of the processes reaped so far in this run.
    reaped: Usage,
    ledger: Ledger,
    is_one_process_of_many_threads: bool,
}

impl Tree {
    pub fn new(portable: bool) -> std::io::Result<Self> {
        if !portable {
            os::adopt_orphans()?;
        }
        Ok(Self { portable, ..Self::default() })
    }

    pub fn follow(&mut self, leader: i32) {
        let spared = std::mem::take(&mut self.spared);
        *self = Self { portable: self.portable, spared, leader, ..Self::default() };
    }

    /// Leaves a child out of every run. It fails where our children cannot be told apart.
    pub fn spare(&mut self, pid: i32) -> std::io::Result<()> {
        procfs::own_children().ok_or(std::io::ErrorKind::Unsupported)?;
        self.spared.push(pid);
        Ok(())
    }

    /// None if it is unfit to be forked.
    pub fn usage_of_spared(&self, pid: i32) -> Option<Usage> {
        let process = procfs::process(pid).filter(|_| !procfs::shares_memory(pid))?;
        Some(Usage { cpu: procfs::own_cpu(pid), wall: Duration::ZERO, memory: process.resident })
    }

    /// Between runs. It ends with all that it started.
    pub fn end_spared(&mut self, pid: i32) {
        self.spared.retain(|spared| *spared != pid);
        self.kill_and_reap();
    }

    /// A lone process's time and memory are known exactly at its end, so samples serve only to stop it early.
    pub fn sampling_interval(&self) -> Duration {
        match self {
            Self { portable: true, .. } => Duration::from_millis(100),
            Self { is_one_process_of_many_threads: true, .. } => Duration::from_millis(40),
            _ => Duration::from_millis(10),
        }
    }

    pub fn leader_end(&self) -> Option<End> {
        self.leader_end
    }

    /// The run's processes, parents first, stopping once there are more than `most`.
    pub fn members(&self, most: u32) -> Vec<Process> {
        if self.portable {
            ps::descendants(self.leader)
        } else {
            procfs::descendants(most as usize, &self.spared)
        }
    }

    /// `peak` is the most memory that the run has been seen to hold.
    pub fn sample(&mut self, limits: &Limits, peak: u64, interval: Duration) -> Sample {
        let members = self.members(limits.threads());
        let memory = self.memory_of(&members, limits, peak);
        self.is_one_process_of_many_threads = matches!(&members[..], [only] if only.threads > MANY_THREADS);
        if !self.portable {
            self.ledger.record(&members, self.leader, interval);
        }
        let of_the_gone =
            self.reaped.cpu + members.iter().map(|process| process.children_cpu).sum::<Duration>();
        Sample {
            threads: members.iter().map(|process| process.threads).sum(),
            cpu: of_the_gone
                + self.ledger.uncounted(of_the_gone)
                + members.iter().map(|process| process.cpu).sum::<Duration>(),
            memory,
            members,
        }
    }

    /// What several processes share is counted once. Finding it out means a walk through all their pages,
    /// which would slow a compiler by a sixth, so it is done only where the answer matters.
    fn memory_of(&self, members: &[Process], limits: &Limits, peak: u64) -> u64 {
        let sizes = members.iter().map(|process| process.resident);
        let (at_least, at_most) = (sizes.clone().max().unwrap_or(0), sizes.sum());
        if self.portable || !(2..=limits.threads() as usize).contains(&members.len()) {
            at_most
        } else if at_most > limits.memory || at_most > at_least.max(peak) + PEAK_SLACK {
            members.iter().map(procfs::own_share_of_memory).sum()
        } else {
            at_least
        }
    }

    /// Without /proc it cannot be told, so waiting for a CPU counts as sleeping.
    pub fn has_runnable_thread(&self, members: &[Process]) -> bool {
        !self.portable && (members.is_empty() || members.iter().any(procfs::has_runnable_thread))
    }

    pub fn longest_wait_for_cpu(&self, members: &[Process]) -> Duration {
        members
            .iter()
            .filter(|_| !self.portable)
            .map(|process| procfs::wait_for_cpu(process.pid))
            .max()
            .unwrap_or_default()
    }

    /// Files that were deleted, or never had a name, take space that no walk sees.
    pub fn nameless_file_size(&self, members: &[Process]) -> u64 {
        if self.portable { 0 } else { procfs::nameless_file_size(members) }
    }

    /// Reaps what has ended, up to the leader: what it leaves behind is yet to be counted.
    pub fn reap(&mut self) {
        while self.leader_end.is_none() && self.reap_one() == Some(true) {}
    }

    /// After the leader's end: whether any process is still running.
    pub fn has_survivors(&mut self) -> bool {
        std::iter::from_fn(|| self.reap_one()).any(|had_ended| !had_ended)
    }

    /// Whether a child had ended; `None` when no child is left.
    fn reap_one(&mut self) -> Option<bool> {
        let mut status = 0;
        // SAFETY: all zeros is a valid `rusage`, and `wait4` writes only to the two locals.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage), usage)
        };
        if pid == 0 && !self.spared.is_empty() {
            let is_of_run = |child: &i32| !self.spared.contains(child);
            return procfs::own_children().is_none_or(|all| all.iter().any(is_of_run)).then_some(false);
        }
        if pid <= 0 || libc::WIFSTOPPED(status) {
            return (pid >= 0).then_some(pid > 0);
        }
        if self.spared.contains(&pid) {
            self.spared.retain(|spared| *spared != pid);
            return Some(true);
        }
        let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.reaped.cpu += duration(usage.ru_utime) + duration(usage.ru_stime);
        self.reaped.memory = self.reaped.memory.max(usage.ru_maxrss as u64 * MAXRSS_UNIT);
        if pid == self.leader {
            self.leader_end = Some(match libc::WIFEXITED(status) {
                true => End::Exited(libc::WEXITSTATUS(status)),
                false => End::Signalled(libc::WTERMSIG(status)),
            });
        }
        Some(true)
    }

    /// Ends the run. Returns its usage, and how many processes it still had running at the end.
    pub fn kill_and_reap(&mut self) -> (Usage, u32) {
        let (mut processes, mut has_killed) = (u32::from(self.leader_end.is_some()), false);
        let mut pause = Duration::from_micros(50);
        if self.portable {
            // With no subreaper, an orphan is known only by its group.
            let members = if self.leader_end.is_none() { self.members(u32::MAX) } else { Vec::new() };
            members.iter().for_each(|process| os::kill(process.pid));
            os::kill(-self.leader);
        }
        while let Some(reaped) = self.reap_one() {
            if reaped {
                processes += u32::from(has_killed);
                continue;
            }
            has_killed = true;
            // Whole groups first: that cannot be outrun by forking. All are in the run's own sessions.
            for process in self.members(if self.portable { 0 } else { 256 }) {
                if process.group != rustix::process::getpgrp().as_raw_nonzero().get() {
                    os::kill(-process.group);
                }
                os::kill(process.pid);
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(5));
        }
        (self.reaped, processes)
    }
}
