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

pub(crate) use action::{Action, Change};
pub use action::{Comment, Item, PairRuling, Placement, Score, Shares, SubjectPath, Value};
pub use anchor::Anchor;
pub use asking::{Request, Said};
pub use assessment::Assessment;
pub(crate) use journal::file_of;
pub use journal::{Changes, Journal, id_for, new_id};
pub(crate) use log::actions_in;
pub use log::{LogEntry, Reviews};
pub use progress::Finish;
pub use rulings::Topic;
pub use undoing::Step;
