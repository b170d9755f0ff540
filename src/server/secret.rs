//! Random names and secrets. Only a secret's digest is stored, so a copy of the database lets nobody in.

use anyhow::{Result, anyhow};

fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut random = [0; BYTES];
    getrandom::fill(&mut random).map_err(|error| anyhow!("cannot get random numbers: {error}"))?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

pub fn new() -> Result<String> {
    random_hex::<20>()
}

/// It is no secret, and tells nothing of how many others there are.
pub fn new_id() -> Result<String> {
    random_hex::<8>()
}

pub fn digest(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_hex().to_string()
}
