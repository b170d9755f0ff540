//! Short hashes of content, for cache keys and fingerprints.

use std::fs;
use std::hash::{Hash, Hasher};
use std::io::{BufWriter, Write};
use std::ops::Deref;
use std::os::unix::fs::MetadataExt;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::text;

pub fn of_parts<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

pub fn of_value(value: &impl serde::Serialize) -> String {
    of_parts([serde_json::to_vec(value).expect("plain data, with strings for keys")])
}

/// Of all that `value` hashes. It may differ between builds of the grader, so it is never stored for good.
pub fn of_hashed(value: &impl Hash) -> String {
    let mut hasher = StrongHasher(BufWriter::with_capacity(4096, blake3::Hasher::new()));
    value.hash(&mut hasher);
    hasher.hash().to_hex()[..32].to_owned()
}

/// Buffered, since a derived `Hash` writes a few bytes at a time.
struct StrongHasher(BufWriter<blake3::Hasher>);

impl StrongHasher {
    fn hash(&self) -> blake3::Hash {
        self.0.get_ref().clone().update(self.0.buffer()).finalize()
    }
}

impl Hasher for StrongHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).expect("a hasher takes all that it is given");
    }

    fn finish(&self) -> u64 {
        self.hash().as_bytes()[..8].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte))
    }
}

/// A value that goes into many digests, and is hashed only once.
pub struct Digested<T> {
    value: T,
    digest: OnceLock<String>,
}

impl<T> Digested<T> {
    pub fn new(value: T) -> Self {
        Self { value, digest: OnceLock::new() }
    }
}

impl<T> Deref for Digested<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Hash> Hash for Digested<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.get_or_init(|| of_hashed(&self.value)).hash(state);
    }
}

/// The same for a text however it was saved.
pub fn of_text(bytes: &[u8]) -> String {
    of_parts([text::clean(bytes).trim()])
}

/// Of the running binary, so that no other build's results are taken from a cache. Reading it whole would be a tenth
/// of a class's rerun.
pub fn of_grader() -> Result<String> {
    // The link outlives an upgrade that replaces the file.
    let image = fs::metadata("/proc/self/exe").or_else(|_| std::env::current_exe()?.metadata());
    let image = image.context("cannot find the grader's own file")?;
    Ok(of_value(&(image.len(), image.ino(), image.mtime(), image.mtime_nsec())))
}
