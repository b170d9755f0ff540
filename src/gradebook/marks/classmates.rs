//! What the rest of the class shows about a hand-in. It may hold a mark, and never changes one.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::GradedHandin;
use crate::people::{Claim, People};
use crate::person::plain;
use base::paths;
use engine::submission::TimeSource;

pub struct Classmates {
    /// Hand-ins have times here, so one with none stands out.
    pub have_times: bool,
    /// Commits on other branches than `HEAD`'s that several teams have: the course's own, or a classmate's.
    pub shared_commits: HashSet<String>,
    /// By each person's key, the hand-ins that count for others and may be theirs.
    pub claims: HashMap<String, Vec<Claim>>,
}

impl Classmates {
    pub fn of(handins: &[GradedHandin], people: &People) -> Self {
        let is_listed = |handin: &GradedHandin| {
            handin.latest.time.is_some_and(|time| time.source != TimeSource::GitCommit)
        };
        // One student who packed their `.git` says nothing of the others.
        let repositories = handins.iter().filter(|handin| handin.history.is_some()).count();
        Self {
            have_times: handins.iter().any(is_listed) || 2 * repositories >= handins.len(),
            shared_commits: shared_commits(handins, &people.teams_of_handins()),
            claims: people.claims(handins),
        }
    }
}

/// A commit that leads to a student's `HEAD` is taken to be on a branch that bears their name.
fn shared_commits(handins: &[GradedHandin], teams: &[usize]) -> HashSet<String> {
    let mut holders = HashSet::new();
    for (handin, team) in handins.iter().zip(teams) {
        for commit in handin.history.iter().flatten().flat_map(|history| &history.commits) {
            holders.insert((
                &commit.id,
                plain(commit.branch.as_deref().map_or(&handin.name, paths::name_of)),
                team,
            ));
        }
    }
    holders.into_iter().map(|(id, branch, _)| (id, branch)).duplicates().map(|(id, _)| id.clone()).collect()
}
