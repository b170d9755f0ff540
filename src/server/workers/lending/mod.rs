//! The server's side: which workers there are, and which jobs they hold. All of it is found again after a start, from
//! what the workers say.

mod connection;
mod loans;
mod overview;
mod results;
mod roll;
mod shipment;

use std::sync::{Mutex, MutexGuard};

use anyhow::Result;

use super::Broker;
use crate::folder::Folder;
use crate::grading::Job;
use crate::secret;
use base::digest;
use base::parallel::lock;
pub use connection::keep_in_touch;
pub use overview::overview;
use roll::Roll;
pub use shipment::Shipments;

pub const SETTING: &str = "queue-id";

pub struct Workers {
    broker: Broker,
    /// It keeps this term's messages apart from another's.
    term: String,
    /// Of this start.
    start: String,
    /// The queue may lock it, so whoever holds it must not use the queue.
    roll: Mutex<Roll>,
}

impl Workers {
    pub fn new(broker: Broker, folder: &Folder) -> Result<Self> {
        let id = folder.db.setting(SETTING)?.map_or_else(secret::new_id, Ok)?;
        folder.db.set(SETTING, &id)?;
        // A copy of the folder, served beside this one, is another term.
        let term = digest::of_parts([&id, &*folder.out.to_string_lossy(), &super::host_name()])[..16].into();
        Ok(Self { broker, term, start: secret::new_id()?, roll: Mutex::default() })
    }

    fn roll(&self) -> MutexGuard<'_, Roll> {
        lock(&self.roll)
    }

    /// How many jobs they can run at once.
    pub fn slots(&self) -> usize {
        self.roll().fit().map(|worker| worker.about.slots).sum()
    }

    /// As far as is known.
    pub fn could_take(&self, job: &Job) -> bool {
        self.roll().fit().any(|worker| !worker.has_declined(job))
    }
}
