//! What a worker may fetch of the course: one exercise's files, and never the roster or the term's file.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::course::{self, Edition};
use crate::workers::wire::{Listed, Manifest};
use base::files;
use base::parallel::LazyMap;
use engine::course::COURSE_FILE;
use gradebook::evidence::Digest;

pub struct Shipment {
    /// In JSON.
    pub manifest: Vec<u8>,
    pub digest: Digest,
    /// From the top of the edition's files.
    pub paths: HashMap<Digest, PathBuf>,
}

/// Those of one edition, by the assignment's name.
#[derive(Default)]
pub struct Shipments(LazyMap<String, Arc<Shipment>>);

impl Shipment {
    pub fn of(edition: &Edition, assignment: &str) -> Result<Arc<Self>> {
        edition.shipments.0.get(assignment.into(), || Self::list(edition, assignment).map(Arc::new))
    }

    fn list(edition: &Edition, assignment: &str) -> Result<Self> {
        let exercise = edition.exercise_of(assignment).context("its exercise is gone")?;
        let top = edition.source().canonicalize()?;
        let inner = |path: PathBuf| anyhow::Ok(path.canonicalize()?.strip_prefix(&top)?.to_owned());
        let of_course = Some(exercise.root().join(COURSE_FILE)).filter(|file| file.exists());
        let all = course::files_of(exercise)?.into_iter().chain(of_course).map(inner);
        let mut listed = Vec::new();
        for path in all.collect::<Result<BTreeSet<_>>>()? {
            let place = top.join(&path);
            let is_executable = files::has_run_bit(place.metadata()?.permissions().mode());
            listed.push(Listed { path, digest: Digest::of(&files::read(&place)?), is_executable });
        }
        let paths = listed.iter().map(|file| (file.digest, file.path.clone())).collect();
        let manifest = Manifest {
            cases: inner(exercise.root().into())?,
            exercise: exercise.name.clone(),
            files: listed,
        };
        let manifest = serde_json::to_vec(&manifest)?;
        Ok(Self { digest: Digest::of(&manifest), manifest, paths })
    }
}
