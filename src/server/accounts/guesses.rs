//! How many wrong passwords are tried before a wait.
//!
//! Only an id and a source together are ever refused. Guesses from elsewhere, or at other ids, lessen their tries but
//! always leave one. So nobody is locked out from afar, and a lab behind one address still signs in. Ids are counted as
//! they are typed, so one that nobody has is treated like any other.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(5 * 60);
const TRIES: u32 = 10;
/// So many wrong passwords for the id from elsewhere take away one try, as do so many from the source for other ids.
const FOR_THE_ID: u32 = 5;
const FROM_THE_SOURCE: u32 = 15;

#[derive(Hash)]
pub enum Source {
    Network(IpAddr),
    /// By its secret: a session, or a browser in which this person has signed in before.
    Known(String),
}

#[derive(Default)]
pub struct Guesses {
    /// By a digest, so that no typed text is kept: it may be a password in the wrong field.
    counts: HashMap<u64, Count>,
    hasher: RandomState,
}

struct Count {
    wrong: u32,
    ends: Instant,
}

impl Guesses {
    /// Of the two together, of the source, and of the id.
    fn keys(&self, source: &Source, id: &str) -> [u64; 3] {
        [(Some(source), Some(id)), (Some(source), None), (None, Some(id))]
            .map(|key| self.hasher.hash_one(key))
    }

    /// `None` if they may try now.
    pub fn wait(&self, source: &Source, id: &str) -> Option<Duration> {
        let now = Instant::now();
        let live = |key| self.counts.get(&key).filter(|count| count.ends > now);
        let [own, from_source, for_id] = self.keys(source, id).map(live);
        let own = own?;
        let others = |count: Option<&Count>| count.map_or(0, |count| count.wrong.saturating_sub(own.wrong));
        let lost = match source {
            Source::Network(_) => others(from_source) / FROM_THE_SOURCE + others(for_id) / FOR_THE_ID,
            Source::Known(_) => 0,
        };
        (own.wrong >= TRIES.saturating_sub(lost).max(1)).then(|| own.ends - now)
    }

    /// Each took a hashing, so there are only so many in a window.
    pub fn note_wrong(&mut self, source: &Source, id: &str) {
        let now = Instant::now();
        self.counts.retain(|_, count| count.ends > now);
        for key in self.keys(source, id) {
            self.counts.entry(key).or_insert(Count { wrong: 0, ends: now + WINDOW }).wrong += 1;
        }
    }

    /// Their wrong ones were slips, which no longer count against anyone.
    pub fn note_right(&mut self, source: &Source, id: &str) {
        let [own, shared @ ..] = self.keys(source, id);
        let slips = self.counts.remove(&own).map_or(0, |count| count.wrong);
        for key in shared {
            self.counts.entry(key).and_modify(|count| count.wrong = count.wrong.saturating_sub(slips));
        }
    }
}
