//! Keeping to the time. The work itself does not depend on it, so a run that is never cut short is repeatable.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub struct Clock {
    started: Instant,
    time: Duration,
    has_cut: AtomicBool,
}

/// Each stage may go on until this percentage of the time is over, so that the later ones always have some.
#[derive(Clone, Copy)]
pub enum Stage {
    Class = 30,
    Mutants = 50,
    Search = 85,
    Shrinking = 100,
}

impl Clock {
    pub fn new(time: Duration) -> Self {
        Self { started: Instant::now(), time, has_cut: AtomicBool::new(false) }
    }

    /// Ask only when there is work left, since a no means that the run was cut short.
    pub fn allows(&self, stage: Stage) -> bool {
        let allows = self.started.elapsed() < self.time * stage as u32 / 100;
        self.has_cut.fetch_or(!allows, Ordering::Relaxed);
        allows
    }

    pub fn has_cut(&self) -> bool {
        self.has_cut.load(Ordering::Relaxed)
    }
}
