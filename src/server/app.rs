//! What every request and every thread of a running server shares.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::accounts::Passwords;
use crate::books::Books;
use crate::course::Edition;
use crate::db::Db;
use crate::folder::Folder;
use crate::grading::Queue;
use crate::hunts::Hunts;
use crate::journals::Journals;
use crate::pages::Templates;
use crate::room::Room;
use crate::settings::Settings;
use crate::staff::Summary;
use crate::submissions::Turns;
use crate::teams::Teams;
use base::parallel::lock;
use gradebook::received::Inbox;
use gradebook::results::LiveTerm;
use gradebook::{Person, Register};
use sandbox::Runner;

#[derive(Clone)]
pub struct App(pub(crate) Arc<Shared>);

pub struct Shared {
    pub folder: Folder,
    pub settings: Settings,
    /// Where users reach it. It has no path.
    pub url: Url,
    /// Those on other machines whose word is taken for where a request comes from.
    pub proxies: Vec<IpAddr>,
    /// A signal has asked it to stop. Whatever waits or loops should end.
    pub stopping: CancellationToken,
    pub room: Room,
    pub inbox: Inbox,
    pub runner: Arc<Runner>,
    /// How many submissions it grades at once. With 0, it runs no student's program.
    pub jobs: usize,
    pub queue: Queue,
    pub askers: crate::mail::Askers,
    /// `None` without `--queue`.
    pub workers: Option<Arc<crate::workers::Workers>>,
    pub books: Books,
    pub clock: crate::clock::Clock,
    pub proposals: crate::course::Proposals,
    pub git: crate::git::backend::Backend,
    pub hunts: Hunts,
    pub journals: Journals,
    pub passwords: Passwords,
    pub requests: crate::requests::Requests,
    pub lti: crate::lti::Lti,
    pub teams: Teams,
    pub turns: Turns,
    pub metrics: crate::metrics::Metrics,
    pub exports: crate::privacy::Exports,
    pub templates: Templates,
    pub(crate) current: Mutex<Arc<Current>>,
}

/// The published term, and the class as it was when the gradebook was last written. It is replaced whole.
pub struct Current {
    pub edition: Arc<Edition>,
    pub live: LiveTerm,
    /// Those of the roster, by key.
    pub students: BTreeMap<String, Person>,
    pub register: Register,
    /// For the staff's pages.
    pub summary: Summary,
}

impl Current {
    /// In the term's time zone, for a time that is of no assignment.
    pub fn show(&self, time: Timestamp) -> String {
        let first = self.edition.term.assignments.first();
        first.map_or_else(|| format!("{time:.0}"), |first| first.rules.show(time))
    }
}

impl Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Shared {
    pub fn db(&self) -> &Db {
        &self.folder.db
    }

    pub fn current(&self) -> Arc<Current> {
        lock(&self.current).clone()
    }

    /// How many submissions it and its workers grade at once.
    pub fn slots(&self) -> usize {
        self.jobs + self.workers.as_ref().map_or(0, |workers| workers.slots())
    }

    /// `path` starts with `/`.
    pub fn link(&self, path: &str) -> String {
        self.url.origin().ascii_serialization() + path
    }
}
