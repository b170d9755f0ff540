//! Command + input + limits → what happened. It knows nothing of courses. Start at [`Job`] and [`Outcome`], and hand
//! the job to a [`Runner`]. "The program failed" is an [`End`] and "the sandbox failed" a [`RunError`]: they never mix.
//!
//! Each worker thread talks to a supervisor: a small single-threaded copy of this executable, kept
//! between runs. Forking from it, and not from the grader, keeps the grader's memory out of a
//! program's peak and its threads out of the fork, and leaves someone to clean up if the grader dies.

mod cancel;
mod choice;
mod client;
#[cfg_attr(not(target_os = "linux"), path = "unconfined.rs")]
mod confine;
mod gather;
mod job;
#[cfg_attr(target_os = "linux", path = "os/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "os/other.rs")]
mod os;
mod other_user;
mod partner;
mod place;
mod pool;
mod private;
mod protection;
mod pseudo_terminal;
mod renames;
mod scratch;
mod screen;
mod service;
mod shortage;
mod signals;
mod spawn;
mod state;
mod supervisor;
mod traffic;
mod tree;
mod turns;
mod warm;
mod watch;
mod wire;
mod workspace;
mod write_count;

pub use cancel::Cancel;
pub use gather::Gather;
pub use job::{
    Command, End, Feed, InputFile, Job, Limits, LongStderr, Outcome, RunError, SYSTEM_PATH, Usage, Warm,
    Written,
};
pub use other_user::is_reachable_by_others;
pub use pool::Runner;
pub use protection::{Protection, SandboxMode};
pub use pseudo_terminal::PseudoTerminal;
pub use renames::rename_apart;
pub use screen::{Screen, Shot};
pub use service::{Listening, Readiness};
pub use shortage::Shortage;
pub use supervisor::supervise_if_asked;
