//! Matching hand-ins to people.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::directory::{Directory, Labels};
use super::register::Register;
use super::senders::{self, Named, Senders};
use super::teams::Teams;
use crate::person::{Person, plain, resembles};
use crate::{GradedHandin, Platform, Policy};
use base::messages::Message;
use base::text;
use engine::submission::SubmissionTime;

#[derive(Default)]
pub struct People {
    pub directory: Directory,
    /// How many of them, from the start, come from a roster or a worksheet.
    pub(super) listed: usize,
    /// Of teams and groups. Only the listed have one.
    labels: Labels,
    /// Who each line of the worksheet is.
    pub in_worksheet: Vec<usize>,
    pub(super) teams: Teams,
    /// One for each hand-in.
    pub owners: Vec<Owners>,
    /// Those whose name a hand-in bears, though it does not tell which of them sent it.
    pub indistinct: HashSet<usize>,
}

#[derive(Default)]
pub struct Owners {
    /// Any member of the team whose hand-in it is.
    pub member: usize,
    /// The people whose name it bears.
    pub senders: Vec<usize>,
    pub is_from_group: bool,
    /// It may be the work of a listed student who seems to have handed in nothing.
    pub is_in_doubt: bool,
    /// What the teacher should know.
    pub notes: Vec<Message>,
}

impl People {
    pub fn gather(handins: &[GradedHandin], policy: &Policy, register: &mut Register) -> Self {
        let mut people = Self::listed_by(policy, register);
        people.find_senders(handins, policy);
        people.find_authors(handins, register);
        people.add_unlisted_senders(handins);
        people.join_groups_with_copies(handins);
        people.follow_team_files(handins, policy.team_size);
        register.enrol(&mut people.directory.all);
        people
    }

    /// For each hand-in, the time that the lists give its own sender. No other hand-in plays a part.
    pub fn listed_times(
        handins: &[GradedHandin],
        policy: &Policy,
        register: &Register,
    ) -> Vec<Option<SubmissionTime>> {
        let mut people = Self::listed_by(policy, &mut register.clone());
        people.find_senders(handins, policy);
        let time_of = |person: &usize| people.directory.all[*person].submitted;
        let latest = |owners: &Owners| owners.senders.iter().filter_map(time_of).max_by_key(|time| time.at);
        people.owners.iter().map(latest).collect()
    }

    /// The keys of each team that the lists set.
    pub fn listed_teams(policy: &Policy, register: &Register) -> Vec<Vec<String>> {
        let people = Self::listed_by(policy, &mut register.clone());
        let with_keys = people.directory.all.iter().enumerate().filter(|(_, person)| !person.key.is_empty());
        let by_team = with_keys.map(|(index, person)| (people.team_of(index), person.key.clone()));
        by_team.into_group_map().into_values().filter(|team| team.len() > 1).collect()
    }

    /// The server knows who sent what it took. Someone who has left the roster keeps their work.
    fn find_authors(&mut self, handins: &[GradedHandin], register: &Register) {
        let everyone = self.directory.all.iter().enumerate();
        let mut by_key: HashMap<_, _> = everyone.map(|(index, person)| (person.key.clone(), index)).collect();
        for (handin, owners) in handins.iter().zip(&mut self.owners) {
            for key in handin.received.iter().flat_map(|received| &received.authors) {
                let add = || self.directory.add(register.recall(key));
                owners.senders.push(*by_key.entry(key.clone()).or_insert_with(add));
            }
        }
    }

    /// The term's roster, with the assignment's roster and the worksheet laid over it.
    fn listed_by(policy: &Policy, register: &mut Register) -> Self {
        let (mut directory, mut roster) = (Directory::default(), policy.roster.clone());
        register.enrol(&mut roster);
        roster.into_iter().for_each(|person| _ = directory.add(person));
        directory.overlay(&policy.own_roster, true);
        let lines = policy.worksheet.iter().flat_map(|sheet| &sheet.lines);
        let in_worksheet: Vec<_> = lines.map(|line| line.person.clone()).collect();
        let in_worksheet = directory.overlay(&in_worksheet, directory.all.is_empty());
        let mut teams = Teams::default();
        let by_team = directory.members_by(|person| person.team.as_deref());
        by_team.values().for_each(|members| teams.join(members));
        let (listed, labels) = (directory.all.len(), senders::labels(&directory));
        Self { directory, listed, labels, in_worksheet, teams, ..Self::default() }
    }

    /// Among the listed.
    fn find_senders(&mut self, handins: &[GradedHandin], policy: &Policy) {
        let senders = Senders::new(&self.directory, &self.labels);
        for handin in handins {
            if handin.received.is_some() {
                self.owners.push(Owners::default());
                continue;
            }
            let owners = self.owners_of(handin, &senders);
            if owners.senders.is_empty() && !policy.leaves_out(&handin.name) {
                self.indistinct.extend(self.directory.all_called(&handin.sender.name));
            }
            self.owners.push(owners);
        }
    }

    fn owners_of(&self, handin: &GradedHandin, senders: &Senders) -> Owners {
        let mut owners = Owners::default();
        match senders.of(handin) {
            Named::Person(person) => {
                let former = senders.former_name_in(handin, person).map(text::visible);
                owners.notes.extend(former.map(|name| say!("class.former-name", name = name)));
                owners.senders.push(person);
            }
            Named::Group(members) => {
                let mut people = members.iter().map(|&member| &self.directory.all[member]);
                owners.is_in_doubt = people.all(|person| person.team.is_none() && person.group.is_none());
                let doubt = owners.is_in_doubt.then(|| say!("class.unknown-group", name = handin.name));
                owners.notes.extend(doubt);
                (owners.senders, owners.is_from_group) = (members, true);
            }
            Named::Nobody => {}
        }
        owners
    }

    fn add_unlisted_senders(&mut self, handins: &[GradedHandin]) {
        for (index, handin) in handins.iter().enumerate() {
            if self.owners[index].senders.is_empty() {
                self.owners[index].senders = Vec::from_iter(self.add_sender(handin));
            }
        }
    }

    /// Nobody is added where the hand-in's team file says better who made it.
    fn add_sender(&mut self, GradedHandin { name, sender, team, .. }: &GradedHandin) -> Option<usize> {
        let alike: Vec<_> = team.iter().filter(|member| resembles(member, name)).collect();
        let is_listed =
            |member: &String| self.directory.find(member).is_some_and(|person| person < self.listed);
        if team.iter().any(is_listed) || (team.len() > 1 && alike.len() != 1) {
            return None;
        }
        // Moodle's id holds for only one assignment.
        let ids = Vec::from_iter(sender.id.clone().filter(|_| sender.platform == Some(Platform::Canvas)));
        let person = Person { name: name.clone(), shown_id: sender.id.clone(), ids, ..Person::default() };
        let person = self.directory.add(person);
        if let Some(own_name) = alike.first().copied().or(team.first()) {
            self.directory.add_alias(person, own_name);
        }
        Some(person)
    }

    /// An older Moodle gives each member a copy of the group's hand-in, named `Group-Name`.
    fn join_groups_with_copies(&mut self, handins: &[GradedHandin]) {
        let mut holders: HashMap<_, Vec<usize>> = HashMap::new();
        for (handin, owners) in handins.iter().zip(&self.owners) {
            let [sender] = owners.senders[..] else { continue };
            let Person { name, group: Some(group), .. } = &self.directory.all[sender] else { continue };
            if plain(&handin.sender.name) == plain(&format!("{group} {name}")) {
                // A whole section may bear the prefix too, so only equal files make a team.
                holders.entry((group, &handin.latest.digest)).or_default().push(sender);
            }
        }
        holders.values().for_each(|members| self.teams.join(members));
    }

    /// A number that a team's members share.
    pub fn team_of(&self, person: usize) -> usize {
        self.teams.of(person)
    }

    pub fn teams_of_handins(&self) -> Vec<usize> {
        self.owners.iter().map(|owners| self.team_of(owners.member)).collect()
    }

    pub fn teams_with_work(&self, handins: &[GradedHandin]) -> HashSet<usize> {
        let teams = handins.iter().zip(self.teams_of_handins());
        teams.filter(|(handin, _)| handin.has_work()).map(|(_, team)| team).collect()
    }

    /// There is a list of the class, and they are not in it.
    pub fn is_stranger(&self, person: usize) -> bool {
        self.listed > 0 && person >= self.listed
    }

    /// A person, a team by its label, or several people with ` & ` between them.
    pub fn all_named(&self, name: &str) -> Option<Vec<usize>> {
        let each = || name.split(" & ").map(|name| self.directory.find(name)).collect();
        let labelled = || self.labels.get(&plain(name)).cloned();
        self.directory.find(name).map(|person| vec![person]).or_else(each).or_else(labelled)
    }
}
