//! Short hashes of content, for cache keys and fingerprints.

use std::fs::File;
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

/// The same for a text however it was saved.
pub fn of_text(bytes: &[u8]) -> String {
    of_parts([text::clean(bytes).trim()])
}

/// Of the running binary, so that no other build's results are taken from a cache.
pub fn of_grader() -> Result<&'static str> {
    static DIGEST: OnceLock<String> = OnceLock::new();
    if let Some(known) = DIGEST.get() {
        return Ok(known);
    }
    let image = File::open(std::env::current_exe()?).context("cannot read the grader's own file")?;
    let hash = blake3::Hasher::new().update_reader(image)?.finalize();
    Ok(DIGEST.get_or_init(|| hash.to_string()))
}
