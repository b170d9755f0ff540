//! A folder of files named `DIGEST.gz`. Each is written once, whole, so any number of writers may share it.

use std::fmt::{self, Display};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use base::{digest, files};

const ENDING: &str = ".gz";
/// How formats begin that are compressed already: PDF, PNG, JPEG, GIF, zip and gzip.
const COMPRESSED: [&[u8]; 6] = [b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\x03\x04", b"\x1f\x8b"];

/// Of some bytes. It is a number, so that no stored name can lead out of a store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(u128);

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        digest::of_parts([bytes]).parse().expect("a digest is 32 hexadecimal digits")
    }
}

impl Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl FromStr for Digest {
    type Err = anyhow::Error;

    fn from_str(digits: &str) -> Result<Self> {
        let number = u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 32);
        number.map(Self).context("a digest must be 32 hexadecimal digits")
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = anyhow::Error;

    fn try_from(digits: String) -> Result<Self> {
        digits.parse()
    }
}

impl Store {
    pub const FOLDER: &str = "evidence";

    /// That of an assignment's results, or of any other folder.
    pub fn within(folder: &Path) -> Self {
        Self { folder: folder.join(Self::FOLDER) }
    }

    /// Its name keeps it apart from the cache's files of answers.
    pub(crate) fn of_cache(cache: &Path) -> Self {
        Self { folder: cache.join(format!(".{}", Self::FOLDER)) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path_of(&self, digest: Digest) -> PathBuf {
        self.folder.join(format!("{digest}{ENDING}"))
    }

    /// A power cut may have left a file empty.
    pub fn has(&self, digest: Digest) -> bool {
        self.path_of(digest).metadata().is_ok_and(|file| file.len() > 0)
    }

    pub fn digests(&self) -> Result<Vec<Digest>> {
        let digest_in = |path: &PathBuf| files::name_of(path).strip_suffix(ENDING)?.parse().ok();
        Ok(files::children(&self.folder)?.iter().filter_map(digest_in).collect())
    }

    pub fn put(&self, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of(bytes);
        self.put_as(digest, bytes).map(|()| digest)
    }

    /// For bytes whose digest is known.
    pub fn put_as(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        if self.has(digest) {
            return Ok(());
        }
        let is_compressed = COMPRESSED.iter().any(|mark| bytes.starts_with(mark));
        let level = if is_compressed { Compression::none() } else { Compression::fast() };
        files::write_with(&self.path_of(digest), |file| {
            let mut packer = GzEncoder::new(file, level);
            packer.write_all(bytes)?;
            Ok(packer.try_finish()?)
        })
    }

    pub fn get(&self, digest: Digest) -> Result<Vec<u8>> {
        unpack(digest, &self.get_packed(digest)?)
    }

    /// As it is stored, to be sent elsewhere.
    pub fn get_packed(&self, digest: Digest) -> Result<Vec<u8>> {
        files::read(&self.path_of(digest))
    }

    /// Takes what [`Self::get_packed`] gave elsewhere, if it is what its digest says.
    pub fn put_packed(&self, digest: Digest, packed: &[u8]) -> Result<()> {
        if self.has(digest) {
            return Ok(());
        }
        unpack(digest, packed)?;
        files::write(&self.path_of(digest), packed)
    }

    /// Where it can, it links to the other's file, which then takes no more room.
    pub fn take_from(&self, other: &Self, digest: Digest) -> Result<()> {
        if self.has(digest) || std::fs::hard_link(other.path_of(digest), self.path_of(digest)).is_ok() {
            return Ok(());
        }
        files::write(&self.path_of(digest), other.get_packed(digest)?)
    }
}

fn unpack(digest: Digest, packed: &[u8]) -> Result<Vec<u8>> {
    let damaged = || format!("{digest}{ENDING} is damaged");
    let bytes = files::read_stream(GzDecoder::new(packed), 0).with_context(damaged)?;
    ensure!(Digest::of(&bytes) == digest, damaged());
    Ok(bytes)
}
