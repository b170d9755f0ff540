//! A whole class: from the download to the gradebook.
//!
//! Grading gives a [`Batch`], which depends on no policy and can be split across machines. The
//! [`Gradebook`] is worked out from it afresh on every run.

mod batch;
mod clock;
mod download;
mod gradebook;
mod intake;
mod marks;
mod people;
mod policy;
mod roster;
mod sheet;
mod worksheet;

pub use batch::{Batch, Graded, Job, Shard, Status};
pub use gradebook::{Gradebook, Row};
pub use intake::{Entry, Intake};
pub use marks::template as marks_template;
pub use policy::{Policy, PolicyFiles};
pub use sheet::{safe_cell, to_csv};

use crate::language::Source;
use crate::similarity::{self, Pair, Work};

/// The most alike pairs among `handins`. Teammates are never paired.
pub fn alike(
    handins: &[Graded],
    teams: &[usize],
    starter: &[Source],
    options: &similarity::Options,
) -> Vec<Pair> {
    let works: Vec<_> =
        handins.iter().zip(teams).map(|(handin, &team)| Work { sources: &handin.sources, team }).collect();
    similarity::rank(&works, starter, options)
}

/// The team of each hand-in, as far as the roster and the hand-ins tell.
pub fn teams_of(handins: &[Graded], policy: &Policy) -> Vec<usize> {
    people::People::gather(handins, policy).handin_teams
}
