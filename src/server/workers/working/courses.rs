//! The exercises that a worker keeps, each with its cache, in a temporary folder that no program can read.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::holding::Task;
use crate::workers::link::{self, Link};
use crate::workers::wire::{self, Listed, Manifest};
use base::files;
use base::parallel::{self, lock};
use engine::course::Exercise;
use gradebook::evidence::Digest;
use gradebook::results::CACHE;
use sandbox::Runner;

const FILES_AT_ONCE: usize = 8;
/// Measuring reads every folder. For each second of that, it rests for so many.
const REST_OF_MEASURING: u32 = 200;

pub struct Courses {
    /// The last used last.
    kept: Mutex<Vec<Arc<Course>>>,
    /// Slots that need one same exercise fetch it once.
    fetching: Mutex<()>,
    next_measuring: Mutex<Instant>,
    bound: u64,
    folder: TempDir,
    /// Programs that clear old temporary files pass over a folder that is locked.
    _lock: File,
}

/// Its folder goes when nothing uses it.
pub struct Course {
    pub exercise: Exercise,
    /// The evidence that its server has been told of.
    pub told: Mutex<HashSet<Digest>>,
    pub folder: TempDir,
    term: String,
    manifest: Digest,
    places: HashMap<Digest, PathBuf>,
}

fn size_of(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.flat_map(|entry| entry.path().symlink_metadata()).map(|file| file.blocks() * 512).sum()
}

fn place_in(top: &Path, inner: &Path) -> Result<PathBuf> {
    let stays_inside = inner.components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(stays_inside, "{} leads out of the course", inner.display());
    Ok(top.join(inner))
}

impl Courses {
    pub fn new(runner: &Runner, bound: u64) -> Result<Self> {
        let folder = runner.temporary_folder()?;
        runner.close(folder.path())?;
        let around = File::open(files::folder_of(folder.path()))?;
        let _ = around.try_lock_shared();
        let next_measuring = Instant::now().into();
        Ok(Self {
            kept: Mutex::default(),
            fetching: Mutex::default(),
            next_measuring,
            bound,
            folder,
            _lock: around,
        })
    }

    fn find(&self, task: &Task) -> Option<Arc<Course>> {
        let mut kept = lock(&self.kept);
        let place =
            kept.iter().position(|own| own.term == task.term && own.manifest == task.order.manifest)?;
        kept[place..].rotate_left(1);
        kept.last().cloned()
    }

    pub fn of(&self, link: &Link, task: &Task) -> Result<Arc<Course>> {
        if let Some(known) = self.find(task) {
            return Ok(known);
        }
        let _fetching = lock(&self.fetching);
        if let Some(known) = self.find(task) {
            return Ok(known);
        }
        let course = Arc::new(self.fetch(link, task)?);
        lock(&self.kept).push(course.clone());
        *lock(&self.next_measuring) = Instant::now();
        Ok(course)
    }

    /// A file that an earlier edition had is copied from there.
    fn fetch(&self, link: &Link, Task { term, order, .. }: &Task) -> Result<Course> {
        let fetch = |digest| link.fetch(&wire::files(term), &order.ticket, digest);
        let manifest: Manifest = serde_json::from_slice(&fetch(order.manifest)?)?;
        let (folder, others) = (tempfile::tempdir_in(self.folder.path())?, lock(&self.kept).clone());
        let top = folder.path().join("source");
        let bring = |Listed { path, digest, is_executable }: &Listed| {
            let mut copies = others.iter().filter_map(|other| other.places.get(digest));
            let copy = copies.find_map(|copy| link::checked(files::read(copy).ok()?, *digest).ok());
            let place = place_in(&top, path)?;
            files::write(&place, copy.map_or_else(|| fetch(*digest), Ok)?)?;
            is_executable.then(|| files::make_executable(&place)).transpose()?;
            anyhow::Ok((*digest, place))
        };
        let places = parallel::try_map(&manifest.files, FILES_AT_ONCE, bring)?.into_iter().collect();
        let exercise =
            engine::course::Course::open(&place_in(&top, &manifest.cases)?)?.exercise(&manifest.exercise)?;
        Ok(Course {
            exercise,
            told: Mutex::default(),
            folder,
            term: term.clone(),
            manifest: order.manifest,
            places,
        })
    }

    pub fn keeps(&self, course: &Arc<Course>) -> bool {
        lock(&self.kept).iter().any(|own| Arc::ptr_eq(own, course))
    }

    /// Lets go of those that were used longest ago. The last goes only for its cache, or each job would fetch it.
    pub fn trim(&self) {
        let (mut next, began) = (lock(&self.next_measuring), Instant::now());
        if began < *next {
            return;
        }
        // No other slot is to wait for this, or do it too.
        *next = began + Duration::from_secs(3600);
        drop(next);
        let (all, mut total) = (lock(&self.kept).clone(), 0);
        for (index, course) in all.iter().rev().enumerate() {
            let cache = size_of(&course.folder.path().join(CACHE));
            total += cache + size_of(&course.folder.path().join("source"));
            if total > self.bound && (index > 0 || cache > self.bound / 2) {
                lock(&self.kept).retain(|own| !Arc::ptr_eq(own, course));
            }
        }
        *lock(&self.next_measuring) = began + began.elapsed() * REST_OF_MEASURING;
    }
}
