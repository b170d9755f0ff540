//! One process, as it was when it was looked at.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
    pub threads: u32,
    /// Whether its first thread is running, or waits for a CPU.
    pub is_runnable: bool,
    pub waits_for_disk: bool,
    pub cpu: Duration,
    /// That of the children that it has waited for.
    pub children_cpu: Duration,
    pub resident: u64,
}
