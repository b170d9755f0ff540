//! Findings kept by content, so that a rerun does only what is new.
//!
//! Each program has a file to which results are appended as they come. A line torn by a kill does
//! not parse, and is worked out again.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use base::digest;
use base::fault::{Blame, Result};

/// A key must cover all that its value depends on, beyond the program itself. It is given as a closure, since
/// working it out may read a case's files, and an empty cache has no need of it.
#[derive(Default)]
pub struct Cache {
    /// `None` when nothing is kept.
    path: Option<PathBuf>,
    known: HashMap<String, String>,
}

impl Cache {
    pub fn open(folder: &Path, program_key: &str) -> Result<Self> {
        let created = fs::create_dir_all(folder);
        created.with_context(|| format!("cannot create {}", folder.display())).blame_machine()?;
        Ok(Self { path: Some(folder.join(program_key)), known: HashMap::new() }.reread())
    }

    /// With all that has been added to its file since. Of two whole lines with one key, the first counts.
    pub fn reread(&self) -> Self {
        let lines = self.path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let mut known = HashMap::<String, String>::new();
        for (key, json) in String::from_utf8_lossy(&lines).lines().filter_map(|line| line.split_once(' ')) {
            if known.get(key).is_none_or(|first| serde_json::from_str::<IgnoredAny>(first).is_err()) {
                known.insert(key.into(), json.into());
            }
        }
        Self { path: self.path.clone(), known }
    }

    pub fn get<T: DeserializeOwned>(&self, key: impl FnOnce() -> Result<String>) -> Result<Option<T>> {
        if self.known.is_empty() {
            return Ok(None);
        }
        Ok(self.known.get(&digest::of_parts([key()?])).and_then(|json| serde_json::from_str(json).ok()))
    }

    pub fn put(&self, key: impl FnOnce() -> Result<String>, value: &impl Serialize) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let line =
            format!("\n{} {}", digest::of_parts([key()?]), serde_json::to_string(value).blame_machine()?);
        let file = File::options().create(true).append(true).open(path);
        let appended = file.and_then(|mut file| file.write_all(line.as_bytes()));
        appended.with_context(|| format!("cannot write {}", path.display())).blame_machine()
    }

    pub fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        key: impl Fn() -> Result<String>,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(known) = self.get(&key)? {
            return Ok(known);
        }
        let value = compute()?;
        self.put(key, &value).map(|()| value)
    }
}
