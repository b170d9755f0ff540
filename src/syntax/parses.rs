//! What was read from syntax trees, kept by content, so that a rerun parses nothing.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use base::{digest, files};

/// The default one keeps nothing.
#[derive(Debug, Clone, Default)]
pub struct Parses(Option<Arc<Store>>);

#[derive(Debug)]
struct Store {
    folder: PathBuf,
    /// Its digest stands for the grammars, their tables, and the code that reads a tree.
    grader: String,
}

/// Where they are kept changes no result.
impl Hash for Parses {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Parses {
    /// Its name keeps it apart from the cache's files of answers.
    pub const FOLDER: &str = ".parses";

    pub fn within(cache: &Path) -> anyhow::Result<Self> {
        Ok(Self(Some(Arc::new(Store { folder: cache.join(Self::FOLDER), grader: digest::of_grader()? }))))
    }

    /// `read` can capture nothing, so `input` is all that it sees, and their hash is the key. `name` is that of `read`.
    /// `None` is for a parse that ran out of time. That is no fact about the text, so it is never kept.
    pub(crate) fn get<I: Hash + Copy, T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        input: I,
        read: fn(I) -> Option<T>,
    ) -> Option<T> {
        let Some(store) = &self.0 else { return read(input) };
        let path = store.folder.join(digest::of_hashed(&(&store.grader, name, input)));
        if let Some(known) = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
            return Some(known);
        }
        let value = read(input)?;
        if let Ok(json) = serde_json::to_vec(&value) {
            // What cannot be kept is only parsed again.
            let _ = files::write(&path, json);
        }
        Some(value)
    }
}
