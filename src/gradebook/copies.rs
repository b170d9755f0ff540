//! Looking for copied code among a class's hand-ins.

use anyhow::Result;
use itertools::Itertools;

use super::people::{People, Register};
use super::{GradedHandin, Policy};
use base::text;
use engine::course::{Exercise, STARTER_FOLDER};
use engine::handin::{self, Scope};
use syntax::Source;
use syntax::similarity::{self, Alike, RankOptions, Work};

/// The most alike pairs among `handins`, each of which has its team in `teams`. Teammates are never paired.
pub fn alike(handins: &[GradedHandin], teams: &[usize], starter: &[Source], options: &RankOptions) -> Alike {
    let works =
        handins.iter().zip(teams).map(|(handin, &team)| Work { sources: &handin.latest.sources, team });
    similarity::rank(&works.collect::<Vec<_>>(), starter, options)
}

/// For hand-ins that are in no gradebook. Their teams are as the roster and the hand-ins tell.
pub fn alike_among(
    handins: &[GradedHandin],
    policy: &Policy,
    starter: &[Source],
    options: &RankOptions,
) -> Alike {
    let people = People::gather(handins, policy, &mut Register::default());
    alike(handins, &people.teams_of_handins(), starter, options)
}

/// The students whose each of those hand-ins is.
pub fn authors_among(handins: &[GradedHandin], policy: &Policy) -> Vec<String> {
    let people = People::gather(handins, policy, &mut Register::default());
    let everyone = people.directory.all.iter().enumerate();
    let teams = everyone.map(|(index, person)| (people.team_of(index), text::visible(&person.name)));
    let names = teams.into_group_map();
    people.teams_of_handins().iter().map(|team| names[team].join(" & ")).collect()
}

/// The code that everyone was given: the starter files and the provided ones.
pub fn given_code(exercise: &Exercise) -> Result<Vec<Source>> {
    let provided = exercise.programs.iter().filter_map(|program| program.provided_folder.clone());
    let mut sources = Vec::new();
    for folder in provided.chain([exercise.folder.join(STARTER_FOLDER)]).filter(|folder| folder.is_dir()) {
        let scope = Scope::whole(&exercise.programs[0].languages);
        sources.extend(handin::read(&folder, scope)?.sources(scope.languages));
    }
    Ok(sources)
}
