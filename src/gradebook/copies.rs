//! Looking for copied code among a class's hand-ins.

use std::path::Path;

use anyhow::Result;

use super::graded::Graded;
use super::people::{People, Register};
use super::policy::Policy;
use base::{digest, files};
use engine::course::{Exercise, STARTER_FOLDER};
use engine::handin::{self, Scope};
use syntax::Source;
use syntax::similarity::{self, Alike, Work};

/// The most alike pairs among `handins`. Teammates are never paired.
pub fn alike(
    handins: &[Graded],
    teams: &[usize],
    starter: &[Source],
    options: &similarity::Options,
) -> Alike {
    let works: Vec<_> = handins
        .iter()
        .zip(teams)
        .map(|(handin, &team)| Work { sources: &handin.latest.sources, team })
        .collect();
    similarity::rank(&works, starter, options)
}

/// [`alike`], unless the last search in `cache` was among the same sources.
pub fn alike_or_cached(
    cache: &Path,
    handins: &[Graded],
    teams: &[usize],
    starter: &[Source],
    options: &similarity::Options,
) -> Result<Alike> {
    let sources: Vec<_> = handins.iter().map(|handin| digest::of_value(&handin.latest.sources)).collect();
    let key =
        digest::of_value(&(digest::of_grader()?, sources, teams, starter, options.top, options.min_score));
    let path = cache.join("alike");
    if let Ok(Some((known_key, pairs))) = files::read_json::<(String, Alike)>(&path)
        && known_key == key
    {
        return Ok(pairs);
    }
    let pairs = alike(handins, teams, starter, options);
    files::write(&path, serde_json::to_vec(&(key, &pairs))?).map(|()| pairs)
}

/// The team of each hand-in, as far as the roster and the hand-ins tell.
pub fn teams_of(handins: &[Graded], policy: &Policy) -> Vec<usize> {
    People::gather(handins, policy, &mut Register::default())
        .owners
        .iter()
        .map(|owners| owners.team)
        .collect()
}

/// The code that everyone was given: the starter files and the provided ones.
pub fn given_code(exercise: &Exercise) -> Result<Vec<Source>> {
    let provided = exercise.programs.iter().filter_map(|program| program.provided_folder.clone());
    let mut sources = Vec::new();
    for folder in provided.chain([exercise.folder.join(STARTER_FOLDER)]).filter(|folder| folder.is_dir()) {
        let scope = Scope { folder: None, ..Scope::of(exercise) };
        sources.extend(handin::read(&folder, scope)?.sources(scope.languages));
    }
    Ok(sources)
}
