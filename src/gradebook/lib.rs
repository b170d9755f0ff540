//! From a class's download to its gradebook, for one assignment or for a term.
//!
//! An [`Intake`] tells whose files are whose. Grading them gives a [`Batch`] with a [`Record`] of each submission,
//! which holds no mark and depends on no classmate. What people decide, at the desk or in a file, is read as rulings.
//! Each [`Mark`] is worked out afresh from records, rulings and the [`Policy`], and a [`results::Publisher`] writes the
//! output folder. Start there.

#[macro_use]
extern crate base;

mod batch;
mod clock;
mod copies;
mod doubts;
pub mod enrolled;
pub mod erasing;
pub mod evidence;
mod handin;
mod intake;
mod marks;
pub mod merging;
pub mod mistakes;
mod people;
mod person;
mod policy;
pub mod received;
mod record;
pub mod results;
pub mod review;
mod roster;
mod ruling;
mod schedule;
mod scoring;
mod shard;
mod sheet;
pub mod term;
mod versions;
mod worksheet;

pub use batch::{About, Batch, BatchJob, require_tools};
pub use clock::deadline as deadline_in;
pub use copies::{alike_among, authors_among, given_code};
pub use doubts::{HeldStudent, QuestionView};
pub use handin::GradedHandin;
pub use intake::{Intake, Platform, Sender, is_there, root_of};
pub use marks::{
    Awaited, Feedback, Gradebook, Mark, Matter, Pending, PlacedComment, ReviewState, Roll, Row, Standing,
};
pub use people::{Merge, Merges, Register};
pub use person::{Person, plain};
pub use policy::{
    Attempts, Counting, HiddenResults, Policy, PolicyFiles, ReviewMode, TypedLine, Window, schemas,
    typed_lines,
};
pub use record::{Record, Status, is_prose};
pub use ruling::{Decision, Ruling};
pub use schedule::Schedule;
pub use shard::Shard;
pub use sheet::{number_in, safe_cell, to_csv};
