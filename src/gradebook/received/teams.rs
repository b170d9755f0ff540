//! Who hands in together now.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::people::People;
use crate::{Policy, Register};

/// By the key of each student who is not alone, the keys of their team in order. A roster's team comes before one that
/// students `formed`.
pub fn teams_of(
    policy: &Policy,
    register: &Register,
    formed: &[Vec<String>],
) -> BTreeMap<String, Vec<String>> {
    with_formed(with_formed(BTreeMap::new(), &People::listed_teams(policy, register)), formed)
}

/// Adds each of the `formed` teams, less its members who have one already.
pub fn with_formed(
    mut teams: BTreeMap<String, Vec<String>>,
    formed: &[Vec<String>],
) -> BTreeMap<String, Vec<String>> {
    for team in formed {
        let members = team.iter().filter(|key| !teams.contains_key(*key)).cloned().sorted().collect_vec();
        if members.len() > 1 {
            teams.extend(members.iter().map(|key| (key.clone(), members.clone())));
        }
    }
    teams
}
