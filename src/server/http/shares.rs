//! Each sender's share of the server. Whoever is signed in has their own, so nobody can use up their lab's.

use std::collections::HashMap;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;

use super::{Client, Refusal};
use crate::accounts::Account;
use crate::limits::{LARGE_UPLOADS_AT_ONCE, MEMORY_FOR_UPLOADS, OF_AN_ACCOUNT, OF_AN_ADDRESS, Share};
use base::parallel::lock;

/// Past this many, the senders who have rested are forgotten.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Sender {
    Account(String),
    /// All who are not signed in there.
    Address(IpAddr),
}

pub struct Shares {
    accounts: DefaultKeyedRateLimiter<Sender>,
    addresses: DefaultKeyedRateLimiter<Sender>,
    requests: Counts,
    large_uploads: Counts,
    /// In bytes.
    pub memory: Arc<Semaphore>,
}

/// How many of something each sender has under way.
#[derive(Clone, Default)]
struct Counts(Arc<Mutex<HashMap<Sender, usize>>>);

/// It counts until it is dropped.
pub struct UnderWay(Counts, Sender);

impl Sender {
    pub fn of(account: Option<&Account>, client: Client) -> Self {
        account.map_or(Self::Address(client.address), |account| Self::Account(account.key.clone()))
    }
}

fn limiter(share: Share) -> DefaultKeyedRateLimiter<Sender> {
    let number = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
    RateLimiter::keyed(Quota::per_second(number(share.each_second)).allow_burst(number(share.in_a_row)))
}

impl Default for Shares {
    fn default() -> Self {
        Self {
            accounts: limiter(OF_AN_ACCOUNT),
            addresses: limiter(OF_AN_ADDRESS),
            requests: Counts::default(),
            large_uploads: Counts::default(),
            memory: Arc::new(Semaphore::new(MEMORY_FOR_UPLOADS as usize)),
        }
    }
}

impl Shares {
    pub fn begin_request(&self, sender: &Sender) -> Result<UnderWay, Refusal> {
        let (rates, share) = match sender {
            Sender::Account(_) => (&self.accounts, OF_AN_ACCOUNT),
            Sender::Address(_) => (&self.addresses, OF_AN_ADDRESS),
        };
        if rates.len() > MOST_REMEMBERED {
            rates.retain_recent();
        }
        if let Err(next) = rates.check_key(sender) {
            return Err(Refusal::too_soon(say!("http.too-many"), next.wait_time_from(rates.clock().now())));
        }
        self.requests.add(sender, share.at_once)
    }

    pub fn begin_large_upload(&self, sender: &Sender) -> Result<UnderWay, Refusal> {
        self.large_uploads.add(sender, LARGE_UPLOADS_AT_ONCE)
    }

    pub fn is_idle(&self) -> bool {
        lock(&self.requests.0).is_empty()
    }
}

impl Counts {
    fn add(&self, sender: &Sender, most: usize) -> Result<UnderWay, Refusal> {
        let mut counts = lock(&self.0);
        let count = counts.entry(sender.clone()).or_default();
        if *count >= most {
            return Err(Refusal::too_soon(say!("http.too-many"), Duration::from_secs(4)));
        }
        *count += 1;
        Ok(UnderWay(self.clone(), sender.clone()))
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        let Self(Counts(counts), sender) = self;
        let mut counts = lock(counts);
        if let Some(count) = counts.remove(sender).filter(|count| *count > 1) {
            counts.insert(sender.clone(), count - 1);
        }
    }
}
