//! Some bytes that are kept: an input, an output or a file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::store::{Digest, Store};
use base::fault::{Blame, Result};

/// A shorter text is not worth a file of its own.
const LONGEST_IN_PLACE: usize = 160;
/// An output is kept whole if it is no more than this much longer than what was expected.
const MOST_SURPLUS: usize = 1 << 20;
/// Of a longer one, so much is also kept on each side of its first difference, and at its end.
const WINDOW: usize = 32 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    /// In bytes, with those of its gaps.
    pub size: u64,
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
    /// `None` where `text` is all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<Digest>,
    /// In order. Empty where it is whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

/// A part that was not kept.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// Its place among the bytes that were.
    pub at: usize,
    pub length: u64,
}

impl Content {
    pub(crate) fn whole(store: &Store, bytes: &[u8]) -> Result<Self> {
        let content = Self { size: bytes.len() as u64, ..Self::default() };
        Ok(match (bytes.len() <= LONGEST_IN_PLACE).then(|| str::from_utf8(bytes)) {
            Some(Ok(text)) => Self { text: text.into(), ..content },
            _ => Self { digest: Some(store.put(bytes).blame_machine()?), ..content },
        })
    }

    /// Each piece comes with the number of bytes that are left out after it.
    pub(super) fn of_pieces(store: &Store, pieces: &[(&[u8], u64)]) -> Result<Self> {
        let (mut kept, mut gaps) = (Vec::new(), Vec::new());
        for &(piece, length) in pieces {
            kept.extend_from_slice(piece);
            gaps.extend((length > 0).then_some(Gap { at: kept.len(), length }));
        }
        let size = kept.len() as u64 + gaps.iter().map(|gap| gap.length).sum::<u64>();
        Ok(Self { size, gaps, ..Self::whole(store, &kept)? })
    }

    /// Of an output whose golden has `expected` bytes, and after which came `unread` more.
    pub(super) fn of_output(
        store: &Store,
        bytes: &[u8],
        unread: u64,
        expected: usize,
        difference: Option<usize>,
    ) -> Result<Self> {
        let (end, most) = (bytes.len(), expected + MOST_SURPLUS);
        if end <= most && unread == 0 {
            return Self::whole(store, bytes);
        }
        let around = |place: usize| place.saturating_sub(WINDOW).min(end)..(place + WINDOW).min(end);
        let mut parts: Vec<Range<usize>> = Vec::new();
        for part in [0..most.min(end), around(difference.unwrap_or(0)), around(end)] {
            match parts.last_mut() {
                Some(last) if part.start <= last.end => last.end = last.end.max(part.end),
                _ => parts.push(part),
            }
        }
        let piece = |(index, part): (usize, &Range<usize>)| {
            (&bytes[part.clone()], parts.get(index + 1).map_or(unread, |next| (next.start - part.end) as u64))
        };
        Self::of_pieces(store, &parts.iter().enumerate().map(piece).collect::<Vec<_>>())
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    /// Under which a store has it, if it is not held in place.
    pub fn digest(&self) -> Option<Digest> {
        self.digest
    }

    /// What was kept, with nothing in the place of its gaps.
    pub fn read(&self, store: &Store) -> anyhow::Result<Vec<u8>> {
        self.digest.map_or_else(|| Ok(self.text.clone().into()), |digest| store.get(digest))
    }
}
