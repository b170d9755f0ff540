//! What reviewers did at the desk.
//!
//! Each action names the ones that it replaces. So two copies merge by putting their files together, and two
//! actions that were made without sight of one another stay side by side, whichever came last.
//!
//! # The files
//!
//! They are TOML files of up to 4 MiB in `reviews/`, or for a term in `reviews/ASSIGNMENT/`. A file's name ends
//! with its number of actions, so an older copy never overwrites a newer one. An action in two files counts once.
//!
//! ```toml
//! format = 1
//!
//! [[action]]
//! id = "5c0e1f7a9b32"
//! author = "Ana"
//! time = "2026-05-21T14:03:11Z"
//!
//! [[action.change]]
//! subject = "score/1004"
//! replaces = ["9d41c07e22aa"]
//!
//! [action.change.to.score]
//! items = ["unclear-names-3f9c1a2b4d5e"]
//! ```
//!
//! An action is one click or key press, and only `erase` deletes one. `undoes = "ID"` cancels another, and
//! `redoes = "ID"` repeats one that was cancelled. A change with no `to` removes its subject.
//!
//! | `subject` | Key under `to` | Value |
//! |---|---|---|
//! | `item/ID` | `item` | `text`, `cost` and `rule`. A `cost` below 0 gives points |
//! | `item-order` | `order` | The items' ids. Those that it lacks come last |
//! | `score/OWNER` | `score` | `items`. A finished review also has the digest in `done`, and its `rules` |
//! | `comment/ID` | `comment` | `text`, and `cost` and `rule` if it carries points |
//! | `placement/OWNER/ID` | `placement` | `comment`, the digest in `version`, and `mistake` or an [`Anchor`] in `at` |
//! | `pair/OWNER/OWNER` | `pair` | `"cleared"` or `"referred"` |
//! | `shares` | `shares` | For each reviewer, a list of owners |
//!
//! OWNER is the sender's key in `people.json`, or `group-NAME`. The digest is of the hand-in's graded files and
//! its reports: prose, `.pdf`, `.doc`, `.docx` and `.odt`. One that an earlier release stored is of the graded
//! files alone, and holds for the reports that the next run finds.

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
