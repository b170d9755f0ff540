//! What a server and a worker say to each other, in JSON, and on which subjects. None of it names a student.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use gradebook::Record;
use gradebook::evidence::Digest;

pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("GABARITO_SOURCE"));
/// How often a server calls, and a worker says what it holds.
pub const BEAT: Duration = Duration::from_secs(1);
/// Each server says its term's id here. So a worker finds every term on the broker.
pub const CALLS: &str = "gabarito.calls";

/// Where a server answers each [`Word`].
pub fn words(term: &str) -> String {
    format!("gabarito.term.{term}.words")
}

/// Where it gives out files, piece by piece.
pub fn files(term: &str) -> String {
    format!("gabarito.term.{term}.files")
}

/// The subject of its stream of [`Notice`]s.
pub fn results(term: &str) -> String {
    format!("gabarito.term.{term}.results")
}

/// Where it tells one worker that asking is now worth while.
pub fn nudges(term: &str, worker: &str) -> String {
    format!("gabarito.worker.{worker}.nudges.{term}")
}

/// Where a worker gives out what did not fit in a [`Notice`].
pub fn evidence(worker: &str) -> String {
    format!("gabarito.worker.{worker}.evidence")
}

/// Whether it can stand in a subject.
pub fn is_id(id: &str) -> bool {
    (1..=32).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Every version must be able to read this of every other.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// New at each start.
    pub id: String,
    pub name: String,
    pub version: String,
    /// How many jobs it runs at once.
    pub slots: usize,
    /// Of the shipped languages and their tools, those that it has.
    pub languages: Vec<String>,
    pub tools: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Word<S = Says> {
    pub worker: About,
    pub says: S,
}

#[derive(Serialize, Deserialize)]
pub enum Says {
    Holds(Vec<Ticket>),
    HasRoom,
    Leaves,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    pub order: Option<Order>,
    /// Those that the worker holds and may forget: their results are saved, or no longer wanted.
    pub ended: Vec<Ticket>,
}

/// One lending of one job. Only the result of a ticket that is still out is saved.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ticket {
    pub submission: String,
    /// The digest of the exercise.
    pub course: String,
    /// Which start of the server gave it.
    pub start: String,
    pub number: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub ticket: Ticket,
    /// Of the exercise's [`Manifest`].
    pub manifest: Digest,
    /// Of the submission's zip.
    pub packed: Digest,
    /// A worker has died under it, so nothing may run beside it.
    pub is_alone: bool,
}

/// One exercise's files. Its paths start from the top of an edition.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub cases: PathBuf,
    pub exercise: String,
    pub files: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub path: PathBuf,
    pub digest: Digest,
    pub is_executable: bool,
}

/// How a job ended.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    pub worker: String,
    pub ticket: Ticket,
    pub outcome: Outcome,
    /// In base64: as much as fits of the [`Graded`] and its evidence, which saves asking for it.
    pub attached: Vec<(Digest, String)>,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    /// The digest of a [`Graded`].
    Graded(Digest),
    Unable(Inability),
}

#[derive(Serialize, Deserialize)]
pub struct Inability {
    /// It could grade no other submission of the exercise either.
    pub is_of_exercise: bool,
    pub cause: String,
}

#[derive(Serialize, Deserialize)]
pub struct Graded {
    pub record: Record,
    pub evidence: Vec<Digest>,
    /// Programs that the submission called, and the worker does not have.
    pub missed_tools: Vec<String>,
}

impl Inability {
    pub fn of_exercise(cause: impl std::fmt::Display) -> Self {
        Self { is_of_exercise: true, ..Self::of_job(cause) }
    }

    pub fn of_job(cause: impl std::fmt::Display) -> Self {
        Self { is_of_exercise: false, cause: base::text::excerpt(format!("{cause:#}").as_bytes(), 4) }
    }
}
