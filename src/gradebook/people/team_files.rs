//! Teams that students declare in their hand-ins. Naming someone must not take their mark, or hide a copy of their
//! work, so a team file counts only where nothing speaks against it.

use std::collections::{BTreeSet, HashMap};

use super::matching::People;
use crate::handin::GradedHandin;
use crate::person::{Person, resembles};
use base::messages::Message;

/// Who made a hand-in, by its own account.
#[derive(PartialEq)]
enum Claim {
    /// Its senders, and those whom its team file names.
    Team(BTreeSet<usize>),
    /// The team file has this name, which the roster lacks.
    Unknown(String),
}

impl People {
    pub(super) fn follow_team_files(&mut self, handins: &[GradedHandin], team_size: usize) {
        let claims: Vec<_> =
            (0..handins.len()).map(|index| self.claim(index, &handins[index].team)).collect();
        let own_claims = self.own_claims(&claims);
        for (index, (handin, claim)) in handins.iter().zip(&claims).enumerate() {
            let mut members = self.owners[index].senders.clone();
            let is_with_senders =
                |person| members.iter().any(|&sender| self.team_of(sender) == self.team_of(person));
            match claim {
                Claim::Unknown(name) => self.owners[index].notes.push(say!("team.unknown", name = name)),
                Claim::Team(team) if team.iter().copied().all(is_with_senders) => {}
                Claim::Team(team) => match self.objection_to(team, team_size, &own_claims) {
                    Some(objection) => self.owners[index].notes.push(objection),
                    None => members = team.iter().copied().collect(),
                },
            }
            if members.is_empty() {
                members.push(self.add_by_name(&handin.name));
            }
            self.teams.join(&members);
            self.owners[index].member = members[0];
            self.owners[index].is_in_doubt |=
                handin.received.is_none() && members.iter().all(|&member| self.is_stranger(member));
        }
    }

    /// `names` are those in the hand-in's team file. A lone name adds nothing to a sender who is known.
    fn claim(&mut self, handin: usize, names: &[String]) -> Claim {
        let senders = self.owners[handin].senders.clone();
        let mut team = BTreeSet::from_iter(senders.clone());
        for name in names.iter().filter(|_| names.len() > 1 || senders.is_empty()) {
            let sender =
                senders.iter().copied().find(|&sender| resembles(&self.directory.all[sender].name, name));
            team.insert(match self.directory.find(name).or(sender) {
                Some(person) => person,
                None if self.listed == 0 => self.add_by_name(name),
                None => return Claim::Unknown(name.clone()),
            });
        }
        Claim::Team(team)
    }

    /// For each person, what their own hand-ins claim. One with no known sender is the own of all whom it names.
    fn own_claims<'c>(&self, claims: &'c [Claim]) -> HashMap<usize, Vec<&'c Claim>> {
        let mut by_person: HashMap<_, Vec<_>> = HashMap::new();
        for (claim, owners) in claims.iter().zip(&self.owners) {
            let makers = match claim {
                Claim::Team(team) if owners.senders.is_empty() => team.iter().copied().collect(),
                _ => owners.senders.clone(),
            };
            makers.into_iter().for_each(|person| by_person.entry(person).or_default().push(claim));
        }
        by_person
    }

    fn objection_to(
        &self,
        team: &BTreeSet<usize>,
        team_size: usize,
        own_claims: &HashMap<usize, Vec<&Claim>>,
    ) -> Option<Message> {
        if team.len() > team_size {
            return Some(say!("team.too-large", size = team_size));
        }
        let same_team = Claim::Team(team.clone());
        let disagrees = |person: &&usize| {
            let has_team_in_roster = self.directory.all[**person].team.is_some() && team.len() > 1;
            has_team_in_roster || own_claims.get(person).into_iter().flatten().any(|own| **own != same_team)
        };
        let objector = &self.directory.all[*team.iter().find(disagrees)?];
        Some(say!("team.disputed", name = objector.name))
    }

    fn add_by_name(&mut self, name: &str) -> usize {
        self.directory.add(Person { name: name.into(), ..Person::default() })
    }
}
