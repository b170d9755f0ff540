//! CPU time that the kernel adds to no one's: that of children whose parent ignores `SIGCHLD`.
//!
//! Such a child may live for less than a tick, so its time is estimated from how often one is seen running.

use std::collections::HashMap;
use std::time::Duration;

use super::process::Process;
use super::procfs;

/// What /proc may round away from the time of one process's children.
const ROUNDING: Duration = Duration::from_millis(20);

#[derive(Default, Clone, Copy)]
struct Account {
    /// The least that it can have used.
    seen: Duration,
    estimated: Duration,
}

#[derive(Default)]
pub struct Ledger {
    living: HashMap<i32, Account>,
    gone: Account,
}

impl Ledger {
    /// `interval` has passed since the last time.
    pub fn record(&mut self, members: &[Process], leader: i32, interval: Duration) {
        let mut before = std::mem::take(&mut self.living);
        for process in members.iter().filter(|process| process.pid != leader) {
            let mut account = before.remove(&process.pid).unwrap_or_default();
            account.seen = account.seen.max(procfs::own_cpu(process.pid));
            if process.is_runnable && !account.seen.is_zero() {
                let runnable_for = account.seen + procfs::wait_for_cpu(process.pid);
                account.estimated += interval.mul_f64(account.seen.div_duration_f64(runnable_for));
            }
            self.living.insert(process.pid, account);
        }
        for account in before.into_values() {
            self.gone.seen += account.seen;
            self.gone.estimated += account.estimated.max(account.seen);
        }
    }

    /// Zero unless processes that are gone have surely used more than was `counted` for them, so the
    /// estimate never touches a program that waits for its children.
    pub fn uncounted(&self, counted: Duration) -> Duration {
        let is_missing_some = self.gone.seen > counted + ROUNDING * (self.living.len() as u32 + 1);
        if is_missing_some { self.gone.estimated.saturating_sub(counted) } else { Duration::ZERO }
    }
}
