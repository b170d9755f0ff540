//! Keeping to the time. The work itself does not depend on it, so a run that is never cut short is repeatable.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub struct Clock {
    started: Instant,
    time: Duration,
    has_cut: AtomicBool,
}

/// Each stage may take this percentage of the time that is left when it begins, so that the later ones always have some.
#[derive(Clone, Copy)]
pub enum Stage {
    Class = 30,
    Mutants = 25,
    Drawing = 20,
    Variety = 50,
    Size = 65,
    Search = 70,
    Shrinking = 100,
}

impl Clock {
    pub fn new(time: Duration) -> Self {
        Self { started: Instant::now(), time, has_cut: AtomicBool::new(false) }
    }

    /// Returns whether the stage still has time. Ask only when there is work left, since a no means that the run was
    /// cut short.
    pub fn begin(&self, stage: Stage) -> impl Fn() -> bool + Sync {
        let spent = self.started.elapsed();
        let end = spent + self.time.saturating_sub(spent) / 100 * stage as u32;
        move || {
            let allows = self.started.elapsed() < end;
            self.has_cut.fetch_or(!allows, Ordering::Relaxed);
            allows
        }
    }

    pub fn has_cut(&self) -> bool {
        self.has_cut.load(Ordering::Relaxed)
    }
}
