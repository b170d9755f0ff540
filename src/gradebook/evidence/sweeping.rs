//! Removing the evidence that no record names any more.
//!
//! Every record on disk counts, in the index or not. A record is saved after its evidence, and meanwhile nothing names
//! that. So whoever saves one shares a lock on the store, which a sweep must have to itself.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::keeping::Kept;
use super::sending::named_by;
use crate::results::RECORDS;
use base::files;
use engine::transcript::Store;

/// No sweep of the assignment's `folder` runs until this is dropped. Where the file system has no locks, none ever does.
pub(super) fn hold(folder: &Path) -> Result<Option<File>> {
    let store = Store::within(folder);
    let opened = fs::create_dir_all(store.folder()).and_then(|()| File::open(store.folder()));
    let lock = opened.with_context(|| format!("cannot create {}", store.folder().display()))?;
    Ok(lock.lock_shared().is_ok().then_some(lock))
}

/// It only saves room. So it removes nothing while a record is being saved, or if one cannot be read.
pub(crate) fn sweep(folder: &Path) {
    let _ = remove_unnamed(folder);
}

pub(crate) fn remove_unnamed(folder: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Naming {
        #[serde(default)]
        files: BTreeMap<String, String>,
        evidence: Option<Kept>,
    }
    let store = Store::within(folder);
    let lock = File::open(store.folder())?;
    lock.try_lock()?;
    let mut named = HashSet::new();
    for path in files::children(&folder.join(RECORDS))? {
        if let Naming { files, evidence: Some(kept) } = serde_json::from_slice(&fs::read(path)?)? {
            named.extend(named_by(&store, &files, &kept)?);
        }
    }
    let mut unnamed = store.digests()?.into_iter().filter(|digest| !named.contains(digest));
    Ok(unnamed.try_for_each(|digest| fs::remove_file(store.path_of(digest)))?)
}
