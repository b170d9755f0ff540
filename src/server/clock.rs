//! The time as the gradebook knows it. It waits for work that has its time and not yet its receipt, so that a deadline
//! never passes for the gradebook while work that met it is being saved.

use std::sync::{Arc, Mutex};

use jiff::Timestamp;

use base::parallel::lock;

#[derive(Clone, Default)]
pub struct Clock(Arc<Mutex<Vec<Timestamp>>>);

/// The gradebook's time does not go past this while it exists.
pub struct Moment {
    pub time: Timestamp,
    clock: Clock,
}

impl Clock {
    pub fn hold(&self) -> Moment {
        let mut held = lock(&self.0);
        let time = Timestamp::now();
        held.push(time);
        Moment { time, clock: self.clone() }
    }

    /// All work from before it is in the database.
    pub fn settled(&self) -> Timestamp {
        let held = lock(&self.0);
        held.iter().copied().min().unwrap_or_else(Timestamp::now)
    }
}

impl Drop for Moment {
    fn drop(&mut self) {
        let mut held = lock(&self.clock.0);
        if let Some(place) = held.iter().position(|time| *time == self.time) {
            held.swap_remove(place);
        }
    }
}
