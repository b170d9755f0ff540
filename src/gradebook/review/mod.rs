//! What reviewers did at the desk. `docs/review.md` describes the files.
//!
//! Each action names the ones that it replaces. So two copies merge by putting their files together, and two
//! actions that were made without sight of one another stay side by side, whichever came last.

mod action;
mod anchor;
mod asking;
mod assessment;
mod journal;
mod log;
mod progress;
mod rulings;
mod undoing;

pub use action::{Comment, Item, PairRuling, Placement, Score, Shares, SubjectPath, Value};
pub(crate) use action::{Action, Change};
pub(crate) use journal::file_of;
pub(crate) use log::actions_in;
pub use anchor::Anchor;
pub use asking::{Request, Said};
pub use assessment::Assessment;
pub use journal::{Changes, Journal, id_for, new_id};
pub use log::{LogEntry, Reviews};
pub use progress::Finish;
pub use rulings::Topic;
pub use undoing::Step;
