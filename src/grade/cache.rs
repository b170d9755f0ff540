//! Results kept by content, so that a rerun does only what is new.
//!
//! Each submission has a file to which results are appended as they come. A line torn by a kill
//! does not parse, and is worked out again.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files;

#[derive(Default)]
pub struct Cache {
    /// `None` when nothing is kept.
    path: Option<PathBuf>,
    known: HashMap<String, String>,
}

impl Cache {
    pub fn open(folder: &Path, submission_key: &str) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let path = folder.join(submission_key);
        let lines = fs::read(&path).unwrap_or_default();
        let lines = String::from_utf8_lossy(&lines);
        let known = lines
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(key, json)| (key.into(), json.into()));
        Ok(Self { known: known.collect(), path: Some(path) })
    }

    /// `key` must cover all that `compute` depends on, beyond the submission's own key.
    pub fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        key: impl FnOnce() -> Result<String>,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(path) = &self.path else { return compute() };
        let key = files::digest([key()?]);
        if let Some(known) = self.known.get(&key).and_then(|json| serde_json::from_str(json).ok()) {
            return Ok(known);
        }
        let value = compute()?;
        let line = format!("\n{key} {}", serde_json::to_string(&value)?);
        let appended = File::options()
            .create(true)
            .append(true)
            .open(path)
            .and_then(|mut file| file.write_all(line.as_bytes()));
        appended.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(value)
    }
}

/// A value worked out at most once, when first asked for. An error is not kept.
pub struct Lazy<T> {
    value: std::sync::OnceLock<T>,
    computing: std::sync::Mutex<()>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { value: Default::default(), computing: Default::default() }
    }
}

impl<T> Lazy<T> {
    pub fn get(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _computing = crate::parallel::lock(&self.computing);
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let value = compute()?;
        Ok(self.value.get_or_init(|| value))
    }
}
