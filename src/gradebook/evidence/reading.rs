//! Reading one submission's evidence, from the results folder alone.

use std::path::Path;

use super::keeping::{CaseEvidence, Kept, LARGEST_FILE};
use crate::Record;
use base::messages::{Lang, Message};
use base::{files, text};
use engine::transcript::{Content, Digest, Store};

/// Nothing is read until it is asked for. What comes back is as a program or a student wrote it: any bytes at all.
pub struct Evidence<'a> {
    store: Store,
    record: &'a Record,
}

/// Why some evidence cannot be shown. The rest of the record still can.
#[derive(Debug, Clone, PartialEq)]
pub enum Absent {
    /// An earlier release graded it.
    NotKept,
    NoSuchFile,
    /// The file is machine code, or too large.
    LeftOut,
    /// The store's file of this name is gone or damaged.
    Lost(String),
}

impl Absent {
    pub fn message(&self) -> Message {
        match self {
            Self::NotKept => say!("evidence.not-kept"),
            Self::NoSuchFile => say!("evidence.no-such-file"),
            Self::LeftOut => say!("evidence.left-out", limit = text::format_size(LARGEST_FILE)),
            Self::Lost(name) => say!("evidence.lost", file = name),
        }
    }
}

impl std::fmt::Display for Absent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.message().words(Lang::En))
    }
}

impl std::error::Error for Absent {}

impl<'a> Evidence<'a> {
    /// `folder` is the assignment's.
    pub fn of(folder: &Path, record: &'a Record) -> Self {
        Self { store: Store::within(folder), record }
    }

    /// One for each case of the record's report, in its order. None of their contents is read yet.
    pub fn cases(&self) -> Result<Vec<CaseEvidence>, Absent> {
        cases_in(&self.store, self.kept()?)
    }

    /// What was kept of it, with nothing in the place of its gaps.
    pub fn bytes(&self, content: &Content) -> Result<Vec<u8>, Absent> {
        content.read(&self.store).map_err(|_| lost(&self.store, content.digest()))
    }

    /// As [`Self::bytes`], with a line in each gap that says how much is left out there.
    pub fn with_gaps_told(&self, content: &Content, lang: Lang) -> Result<Vec<u8>, Absent> {
        let mut bytes = self.bytes(content)?;
        for gap in content.gaps.iter().rev() {
            let (told, at) = (say!("evidence.gap", bytes = gap.length.to_string()), gap.at.min(bytes.len()));
            bytes.splice(at..at, format!("\n{}\n", told.words(lang)).into_bytes());
        }
        Ok(bytes)
    }

    /// One of the record's `files`, as it was handed in.
    pub fn file(&self, path: &str) -> Result<Vec<u8>, Absent> {
        let kept = self.kept()?;
        let digest = self.record.files.get(path).and_then(|digest| digest.parse().ok());
        let digest = digest.ok_or(Absent::NoSuchFile)?;
        if kept.left_out.contains(path) {
            return Err(Absent::LeftOut);
        }
        self.store.get(digest).map_err(|_| lost(&self.store, Some(digest)))
    }

    fn kept(&self) -> Result<&Kept, Absent> {
        self.record.evidence.as_ref().ok_or(Absent::NotKept)
    }
}

pub(super) fn cases_in(store: &Store, kept: &Kept) -> Result<Vec<CaseEvidence>, Absent> {
    let Some(digest) = kept.cases else { return Ok(Vec::new()) };
    let list = store.get(digest).ok().and_then(|json| serde_json::from_slice(&json).ok());
    list.ok_or_else(|| lost(store, Some(digest)))
}

fn lost(store: &Store, digest: Option<Digest>) -> Absent {
    let name = digest.map(|digest| files::name_of(store.path_of(digest))).unwrap_or_default();
    Absent::Lost(format!("{}/{name}", Store::FOLDER))
}
