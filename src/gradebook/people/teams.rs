//! Matching hand-ins to people, and people to teams.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::directory::{Directory, Labels};
use super::register::Register;
use super::senders::{self, Named, Senders};
use crate::graded::Graded;
use crate::intake::Platform;
use crate::person::{Person, plain};
use crate::policy::Policy;
use base::text;

#[derive(Default)]
pub struct People {
    pub directory: Directory,
    /// How many of them, from the start, come from a roster or a worksheet.
    listed: usize,
    /// Of teams and groups. Only the listed have one.
    labels: Labels,
    /// Who each line of the worksheet is.
    pub in_worksheet: Vec<usize>,
    /// For each person, a number that a team's members and hand-ins share.
    pub teams: Vec<usize>,
    /// One for each hand-in.
    pub owners: Vec<Owners>,
    /// Those whose name a hand-in bears, though it does not tell which of them sent it.
    pub(super) indistinct: HashSet<usize>,
}

#[derive(Default)]
pub struct Owners {
    pub team: usize,
    /// The people whose name it bears.
    pub senders: Vec<usize>,
    pub is_from_group: bool,
    /// It may be the work of a listed student who seems to have handed in nothing.
    pub is_in_doubt: bool,
    /// What the teacher should know.
    pub notes: Vec<String>,
}

/// The owners with those whom the team file names, or a name that the roster lacks.
type Claim = Result<BTreeSet<usize>, String>;

/// Whether all the words of one name are in the other.
fn resembles(one: &str, other: &str) -> bool {
    let words = |name| text::slug(name).split('-').map(String::from).collect::<BTreeSet<_>>();
    words(one).is_subset(&words(other)) || words(other).is_subset(&words(one))
}

impl People {
    pub fn gather(handins: &[Graded], policy: &Policy, register: &mut Register) -> Self {
        let mut people = Self::listed_by(policy, register);
        let senders = Senders::new(&people.directory, &people.labels);
        people.owners = handins.iter().map(|handin| people.owners_of(handin, &senders)).collect();
        let unclaimed = handins
            .iter()
            .zip(&people.owners)
            .filter(|(handin, owners)| owners.senders.is_empty() && !policy.leaves_out(&handin.name));
        people.indistinct =
            unclaimed.flat_map(|(handin, _)| people.directory.all_called(&handin.sender.name)).collect();
        for (index, handin) in handins.iter().enumerate() {
            if people.owners[index].senders.is_empty() {
                people.owners[index].senders = people.add_owner(handin).into_iter().collect();
            }
        }
        people.join_groups_with_copies(handins);
        people.follow_team_files(handins, policy.team_size);
        people.teams = (0..people.teams.len()).map(|person| people.leader(person)).collect();
        people.owners.iter_mut().for_each(|owners| owners.team = people.teams[owners.team]);
        register.enrol(&mut people.directory.all);
        people
    }

    fn listed_by(policy: &Policy, register: &mut Register) -> Self {
        let (mut people, mut roster) = (Self::default(), policy.roster.clone());
        register.enrol(&mut roster);
        roster.into_iter().for_each(|person| _ = people.directory.add(person));
        people.directory.overlay(&policy.own_roster, true);
        let in_worksheet: Vec<_> =
            policy.worksheet.iter().flat_map(|sheet| &sheet.lines).map(|line| line.person.clone()).collect();
        people.in_worksheet = people.directory.overlay(&in_worksheet, people.directory.all.is_empty());
        people.listed = people.directory.all.len();
        people.teams = (0..people.listed).collect();
        people.labels = senders::labels(&people.directory);
        for members in people.directory.members_by(|person| person.team.as_deref()).values() {
            people.join(members);
        }
        people
    }

    fn has_list(&self) -> bool {
        self.listed > 0
    }

    /// There is a list of the class, and they are not in it.
    pub fn is_stranger(&self, person: usize) -> bool {
        self.has_list() && person >= self.listed
    }

    pub fn add(&mut self, person: Person) -> usize {
        self.teams.push(self.teams.len());
        self.directory.add(person)
    }

    /// A person, a team by its label, or several people with ` & ` between them.
    pub fn all_named(&self, name: &str) -> Option<Vec<usize>> {
        let each = || name.split(" & ").map(|name| self.directory.find(name)).collect();
        let labelled = || self.labels.get(&plain(name)).cloned();
        self.directory.find(name).map(|person| vec![person]).or_else(each).or_else(labelled)
    }

    fn owners_of(&self, handin: &Graded, senders: &Senders) -> Owners {
        match senders.of(handin) {
            Named::Person(person) => {
                let former = senders
                    .former_name_in(handin, person)
                    .map(|name| t!("class.former-name", name = text::visible(name)));
                Owners { senders: vec![person], notes: former.into_iter().collect(), ..Owners::default() }
            }
            Named::Group(members) => {
                let is_labelled = |member: &usize| {
                    let person = &self.directory.all[*member];
                    person.team.is_some() || person.group.is_some()
                };
                let is_in_doubt = !members.iter().any(is_labelled);
                let notes =
                    is_in_doubt.then(|| t!("class.unknown-group", name = handin.name)).into_iter().collect();
                Owners { senders: members, is_from_group: true, is_in_doubt, notes, ..Owners::default() }
            }
            Named::Nobody => Owners::default(),
        }
    }

    /// For a hand-in that the roster does not know. It has no owner of its own when its team file
    /// says better who made it.
    fn add_owner(&mut self, handin: &Graded) -> Option<usize> {
        let alike: Vec<_> = handin.team.iter().filter(|member| resembles(member, &handin.name)).collect();
        let is_listed =
            |member: &String| self.directory.find(member).is_some_and(|person| person < self.listed);
        if handin.team.iter().any(is_listed) || (handin.team.len() > 1 && alike.len() != 1) {
            return None;
        }
        let lasting_id =
            handin.sender.id.clone().filter(|_| handin.sender.platform == Some(Platform::Canvas));
        let (name, shown_id) = (handin.name.clone(), handin.sender.id.clone());
        let owner =
            self.add(Person { name, shown_id, ids: lasting_id.into_iter().collect(), ..Person::default() });
        let own_name = match (&alike[..], &handin.team[..]) {
            (&[name], _) | (_, [name]) => Some(name),
            _ => None,
        };
        if let Some(own_name) = own_name {
            self.directory.add_alias(owner, own_name);
        }
        Some(owner)
    }

    /// An older Moodle gives each member a copy of the group's hand-in, named `Group-Name`.
    fn join_groups_with_copies(&mut self, handins: &[Graded]) {
        let mut by_group: HashMap<String, Vec<usize>> = HashMap::new();
        for (handin, owners) in handins.iter().zip(&self.owners) {
            let [sender] = owners.senders[..] else { continue };
            let person = &self.directory.all[sender];
            let is_prefixed =
                |group: &&String| plain(&handin.sender.name) == plain(&format!("{group} {}", person.name));
            if let Some(group) = person.group.as_ref().filter(is_prefixed) {
                // A whole section may bear the prefix too, so only equal files make a team.
                by_group.entry(format!("{group} {:?}", handin.latest.digest)).or_default().push(sender);
            }
        }
        by_group.values().for_each(|members| self.join(members));
    }

    fn follow_team_files(&mut self, handins: &[Graded], team_size: usize) {
        let claims: Vec<_> =
            handins.iter().enumerate().map(|(index, handin)| self.claim(handin, index)).collect();
        let mut held_by: HashMap<usize, Vec<usize>> = HashMap::new();
        for (handin, (claim, owners)) in claims.iter().zip(&self.owners).enumerate() {
            let claimed = claim.iter().flatten().filter(|_| owners.senders.is_empty());
            for &person in owners.senders.iter().chain(claimed) {
                held_by.entry(person).or_default().push(handin);
            }
        }
        for (index, handin) in handins.iter().enumerate() {
            let mut members = self.owners[index].senders.clone();
            let is_with_them =
                |person: &usize| members.iter().any(|&member| self.leader(member) == self.leader(*person));
            // Naming someone must not take their mark, or hide a copy of their work.
            let dissents = |person: usize, claim: &BTreeSet<usize>| {
                let has_other_team = self.directory.all[person].team.is_some() && claim.len() > 1;
                let mut their_handins = held_by.get(&person).into_iter().flatten();
                has_other_team || their_handins.any(|&other| claims[other] != claims[index])
            };
            let objection = match &claims[index] {
                Err(unknown) => Some(t!("team.unknown", name = unknown)),
                Ok(claim) if claim.iter().all(is_with_them) => None,
                Ok(claim) if claim.len() > team_size => Some(t!("team.too-large", size = team_size)),
                Ok(claim) => match claim.iter().find(|&&person| dissents(person, claim)) {
                    Some(&person) => Some(t!("team.disputed", name = self.directory.all[person].name)),
                    None => {
                        members = claim.iter().copied().collect();
                        None
                    }
                },
            };
            if members.is_empty() {
                members.push(self.add(Person { name: handin.name.clone(), ..Person::default() }));
            }
            self.join(&members);
            let are_strangers = members.iter().all(|&member| self.is_stranger(member));
            let owners = &mut self.owners[index];
            owners.notes.extend(objection);
            (owners.team, owners.is_in_doubt) = (members[0], owners.is_in_doubt || are_strangers);
        }
    }

    fn claim(&mut self, handin: &Graded, index: usize) -> Claim {
        let owners = self.owners[index].senders.clone();
        let mut claim: BTreeSet<_> = owners.iter().copied().collect();
        for name in handin.team.iter().filter(|_| handin.team.len() > 1 || owners.is_empty()) {
            let among_owners =
                owners.iter().copied().find(|&owner| resembles(&self.directory.all[owner].name, name));
            claim.insert(match self.directory.find(name).or(among_owners) {
                Some(person) => person,
                None if !self.has_list() => self.add(Person { name: name.clone(), ..Person::default() }),
                None => return Err(name.clone()),
            });
        }
        Ok(claim)
    }

    fn leader(&self, mut person: usize) -> usize {
        while self.teams[person] != person {
            person = self.teams[person];
        }
        person
    }

    fn join(&mut self, members: &[usize]) {
        let leaders: Vec<_> = members.iter().map(|&member| self.leader(member)).collect();
        let first = leaders.iter().copied().min().unwrap_or_default();
        leaders.into_iter().for_each(|leader| self.teams[leader] = first);
    }
}
