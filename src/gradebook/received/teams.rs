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
    let mut teams = BTreeMap::new();
    for team in People::listed_teams(policy, register).iter().chain(formed) {
        let members = team.iter().filter(|key| !teams.contains_key(*key)).cloned().sorted().collect_vec();
        if members.len() > 1 {
            teams.extend(members.iter().map(|key| (key.clone(), members.clone())));
        }
    }
    teams
}
