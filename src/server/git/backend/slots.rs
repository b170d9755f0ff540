//! How many of git's requests run at once. Fetches have slots of their own, so that slow clones hold up no push.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Service;
use crate::http::Refusal;
use crate::limits::{GIT_REQUESTS_AT_ONCE, GIT_REQUESTS_OF_ONE_PERSON};
use base::parallel::lock;

const PATIENCE: Duration = Duration::from_secs(60);
const RETRY_AFTER: Duration = Duration::from_secs(5);

pub struct Slots {
    fetches: Arc<Semaphore>,
    pushes: Arc<Semaphore>,
    /// By the account's key.
    people: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Default for Slots {
    fn default() -> Self {
        let slots = || Arc::new(Semaphore::new(GIT_REQUESTS_AT_ONCE));
        Self { fetches: slots(), pushes: slots(), people: Mutex::default() }
    }
}

impl Slots {
    pub fn of_person(&self, key: &str) -> Result<OwnedSemaphorePermit, Refusal> {
        let new = || Arc::new(Semaphore::new(GIT_REQUESTS_OF_ONE_PERSON));
        let own = lock(&self.people).entry(key.into()).or_insert_with(new).clone();
        let too_many = say!("git.too-many-at-once", most = GIT_REQUESTS_OF_ONE_PERSON);
        own.try_acquire_owned().map_err(|_| Refusal::too_soon(too_many, RETRY_AFTER))
    }

    pub async fn of_service(&self, service: Service) -> Result<OwnedSemaphorePermit, Refusal> {
        let slots = if service == Service::Push { &self.pushes } else { &self.fetches };
        let slot = tokio::time::timeout(PATIENCE, slots.clone().acquire_owned()).await;
        slot.ok().and_then(Result::ok).ok_or_else(|| Refusal::too_soon(say!("git.busy"), RETRY_AFTER))
    }
}
