//! Looking for copied code among a class's hand-ins.

use super::graded::Graded;
use super::people;
use super::policy::Policy;
use crate::course::{Exercise, STARTER_FOLDER};
use crate::handin::{self, Scope};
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

/// The code that everyone was given: the starter files and the provided ones.
pub fn given_code(exercise: &Exercise) -> anyhow::Result<Vec<Source>> {
    let provided = exercise.programs.iter().filter_map(|program| program.provided_folder.clone());
    let mut sources = Vec::new();
    for folder in provided.chain([exercise.folder.join(STARTER_FOLDER)]).filter(|folder| folder.is_dir()) {
        let scope = Scope { folder: None, ..Scope::of(exercise) };
        sources.extend(handin::read(&folder, scope)?.sources(scope.languages));
    }
    Ok(sources)
}
