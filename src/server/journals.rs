//! Each assignment's journal of reviews and rulings, kept in memory. The desk and `gabarito settle` write to it too.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use crate::folder::Folder;
use crate::http::Refusal;
use base::digest;
use base::parallel::lock;
use gradebook::results::AssignmentFolder;
use gradebook::review::{Changes, Journal, Reviews};

/// Two changes this close together may leave a folder with the same time.
const CLOCK_GRAIN: Duration = Duration::from_millis(50);

pub struct Journals {
    open: Mutex<HashMap<PathBuf, Arc<Mutex<Open>>>>,
    /// The folder of the locks that a freezing takes.
    gates: PathBuf,
}

struct Open {
    reviews: Reviews,
    journal: Journal,
    /// The time of its folder, if all that the folder held at that time is read.
    read_at: Option<SystemTime>,
}

impl Open {
    fn unread(path: &Path) -> Self {
        Self { reviews: Reviews::default(), journal: Journal::new(path), read_at: None }
    }
}

pub fn changed_at(folder: &Path) -> Option<SystemTime> {
    folder.metadata().and_then(|about| about.modified()).ok()
}

fn gate_of(gates: &Path, assignment: &str) -> Result<File> {
    Ok(File::create(gates.join(format!("journal-{}.lock", &digest::of_parts([assignment])[..16])))?)
}

/// Waits for what is being saved in that assignment's journal, and has any more refused until the file is dropped.
pub fn close(folder: &Folder, assignment: &str) -> Result<File> {
    let gate = gate_of(&folder.own(""), assignment)?;
    Ok(gate.lock().map(|()| gate)?)
}

impl Journals {
    pub fn of(folder: &Folder) -> Self {
        Self { open: Mutex::default(), gates: folder.own("") }
    }

    /// The assignment is not frozen until the file is dropped. A frozen mark would lack what is saved meanwhile.
    pub fn keep_open(&self, assignment: &str) -> Result<File> {
        let gate = gate_of(&self.gates, assignment)?;
        match gate.try_lock_shared() {
            Ok(()) => Ok(gate),
            Err(_) => Err(Refusal::conflict(say!("requests.being-frozen", name = assignment)).into_error()),
        }
    }

    /// Nothing else may be done with this assignment's journal inside `look`.
    pub fn read<T>(&self, folder: &AssignmentFolder, look: impl FnOnce(&Reviews) -> Result<T>) -> Result<T> {
        self.with(folder, |open| look(&open.reviews))
    }

    /// Saves what `decide` makes of the journal as it stands, as one action that is on the disk when this returns.
    pub fn change(
        &self,
        folder: &AssignmentFolder,
        author: &str,
        decide: impl FnOnce(&Reviews) -> Result<Changes>,
    ) -> Result<()> {
        let _not_frozen = self.keep_open(&folder.name)?;
        self.with(folder, |Open { reviews, journal, .. }| match decide(reviews)? {
            changes if changes.is_empty() => Ok(()),
            changes => journal.save(reviews, author, changes, None),
        })
    }

    /// After their files were edited, and not only added to.
    pub fn forget(&self) {
        let all = lock(&self.open).clone();
        for (path, open) in all {
            *lock(&open) = Open::unread(&path);
        }
    }

    fn with<T>(&self, folder: &AssignmentFolder, work: impl FnOnce(&mut Open) -> Result<T>) -> Result<T> {
        let path = &folder.reviews;
        let new = || Arc::new(Mutex::new(Open::unread(path)));
        let open = lock(&self.open).entry(path.clone()).or_insert_with(new).clone();
        let mut open = lock(&open);
        let changed = changed_at(path);
        if changed != open.read_at {
            let settled = changed.filter(|time| time.elapsed().is_ok_and(|age| age > CLOCK_GRAIN));
            open.reviews.catch_up(path)?;
            open.read_at = settled;
        }
        work(&mut open)
    }
}
