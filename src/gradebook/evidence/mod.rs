//! All that a reviewer may need of a submission, beyond its record: each case's whole input and outputs, and the
//! bytes of each file. It is for staff alone, since it holds the hidden cases. To read it, start at [`Evidence`].
//!
//! A grading leaves it in its cache. Saving the record brings it into the assignment's `evidence/`, where each content
//! is one file for the whole class. A record names its own files, and one list of its cases, which names the rest.

mod keeping;
mod reading;
mod sending;
mod sweeping;

pub use engine::transcript::{Content, Digest, Form, Gap, Posed, Store, Transcript};
pub(crate) use keeping::bring;
pub use keeping::{CaseEvidence, Kept, LARGEST_FILE};
pub use reading::{Absent, Evidence};
pub use sending::{digests, receive};
pub(crate) use sending::{shard_with_evidence, take_from_shard};
pub(crate) use sweeping::{remove_unnamed, sweep};
