//! Matching hand-ins to people, and people to teams.

use std::collections::{BTreeSet, HashMap};

use super::graded::Graded;
use super::policy::Policy;
use super::roster::Person;
use crate::text;

pub struct People {
    pub all: Vec<Person>,
    /// How many of them, from the start, come from the roster.
    pub listed: usize,
    /// For each person and for each hand-in, a number that a team's members and hand-ins share.
    pub teams: Vec<usize>,
    pub handin_teams: Vec<usize>,
    /// For each hand-in, the people whose name it bears.
    pub senders: Vec<Vec<usize>>,
    /// For each hand-in, what the teacher should know of its team.
    pub notes: Vec<Option<String>>,
    by_alias: HashMap<String, BTreeSet<usize>>,
}

/// Case, accents, spaces and punctuation do not tell two names apart.
fn key(name: &str) -> String {
    Some(text::slug(name).replace('-', ""))
        .filter(|key| !key.is_empty())
        .unwrap_or_else(|| name.trim_start_matches('\'').into())
}

/// Whether all the words of one name are in the other.
fn resembles(one: &str, other: &str) -> bool {
    let words = |name| text::slug(name).split('-').map(String::from).collect::<BTreeSet<_>>();
    words(one).is_subset(&words(other)) || words(other).is_subset(&words(one))
}

impl People {
    pub fn gather(handins: &[Graded], policy: &Policy) -> Self {
        let mut people = Self {
            all: Vec::new(),
            listed: policy.roster.len(),
            teams: Vec::new(),
            handin_teams: Vec::new(),
            senders: Vec::new(),
            notes: vec![None; handins.len()],
            by_alias: HashMap::new(),
        };
        let (mut by_team, mut by_group) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for person in &policy.roster {
            let index = people.add(person.clone());
            person.team.iter().for_each(|team| by_team.entry(key(team)).or_default().push(index));
            person.group.iter().for_each(|group| by_group.entry(key(group)).or_default().push(index));
        }
        by_team.values().for_each(|members| people.join(members));
        let named_by = |handin: &Graded| {
            let labelled = by_team.get(&key(&handin.name)).or(by_group.get(&key(&handin.name)));
            let person = || people.identify(&handin.name, handin.id.as_deref()).into_iter().collect();
            labelled.filter(|_| people.find(&handin.name).is_none()).cloned().unwrap_or_else(person)
        };
        let mut owners: Vec<Vec<usize>> = handins.iter().map(named_by).collect();
        for (handin, owners) in handins.iter().zip(&mut owners).filter(|(_, owners)| owners.is_empty()) {
            owners.extend(people.add_owner(handin));
        }
        people.senders.clone_from(&owners);
        let claims: Vec<_> =
            handins.iter().zip(&owners).map(|(handin, owners)| people.claim(handin, owners)).collect();
        let mut owned_by: HashMap<usize, Vec<usize>> = HashMap::new();
        for (handin, claim) in claims.iter().enumerate() {
            let holders = if owners[handin].is_empty() {
                claim.iter().flatten().copied().collect()
            } else {
                owners[handin].clone()
            };
            holders.into_iter().for_each(|person| owned_by.entry(person).or_default().push(handin));
        }
        for (index, handin) in handins.iter().enumerate() {
            let mut members = std::mem::take(&mut owners[index]);
            let objection = match &claims[index] {
                Err(unknown) => Some(t!("team.unknown", name = unknown)),
                Ok(claim)
                    if claim
                        .iter()
                        .all(|person| members.iter().any(|&member| people.same_team(member, *person))) =>
                {
                    None
                }
                Ok(claim) if claim.len() > policy.team_size => {
                    Some(t!("team.too-large", size = policy.team_size))
                }
                Ok(claim) => {
                    // Naming someone must not take their mark, or hide a copy of their work.
                    let agrees = |person: &usize| {
                        let has_other_team = people.all[*person].team.is_some() && claim.len() > 1;
                        !has_other_team
                            && owned_by
                                .get(person)
                                .into_iter()
                                .flatten()
                                .all(|&other| claims[other] == claims[index])
                    };
                    let dissenter = claim.iter().find(|person| !agrees(person)).copied();
                    if dissenter.is_none() {
                        members = claim.iter().copied().collect();
                    }
                    dissenter.map(|person| t!("team.disputed", name = people.all[person].name))
                }
            };
            if members.is_empty() {
                members.push(people.add(Person { name: handin.name.clone(), ..Person::default() }));
            }
            people.join(&members);
            people.notes[index] = objection;
            people.handin_teams.push(members[0]);
        }
        people.teams = (0..people.all.len()).map(|person| people.leader(person)).collect();
        people.handin_teams = people.handin_teams.iter().map(|&person| people.teams[person]).collect();
        people
    }

    fn add(&mut self, person: Person) -> usize {
        let index = self.all.len();
        let slug = text::slug(&person.name);
        let words: Vec<_> = slug.split('-').collect();
        // Canvas writes the surname first, with no space.
        let rotations = (1..words.len()).map(|start| [&words[start..], &words[..start]].concat().concat());
        let logins = person.ids.iter().flat_map(|id| [key(id), key(id.split('@').next().unwrap_or(id))]);
        for alias in rotations.map(|rotation| format!("~{rotation}")).chain(logins).chain([key(&person.name)])
        {
            self.by_alias.entry(alias).or_default().insert(index);
        }
        self.all.push(person);
        self.teams.push(index);
        index
    }

    /// The one person who goes by this name or id.
    pub fn find(&self, alias: &str) -> Option<usize> {
        let found =
            self.by_alias.get(&key(alias)).or_else(|| self.by_alias.get(&format!("~{}", key(alias))))?;
        let exact: Vec<_> =
            found.iter().filter(|&&person| found.len() == 1 || self.all[person].name == alias).collect();
        if let [only] = exact[..] { Some(*only) } else { None }
    }

    /// A name first. Ids from different systems can collide, so one counts only where the names
    /// have something in common, or one of them is anonymous.
    pub fn identify(&self, name: &str, id: Option<&str>) -> Option<usize> {
        // Course repositories are often named `assignment-login`.
        let by_login = || {
            let mut endings = name.match_indices(['-', '_']).map(|(at, _)| &name[at + 1..]);
            endings.find_map(|login| {
                self.find(login)
                    .filter(|&person| self.all[person].ids.iter().any(|id| id.eq_ignore_ascii_case(login)))
            })
        };
        let could_be = |&person: &usize| {
            let (given, listed) = (key(name), text::slug(&self.all[person].name));
            let is_anonymous = |name: &str| name.starts_with("anon") || name.starts_with("participant");
            is_anonymous(&given)
                || is_anonymous(&listed)
                || listed.split('-').any(|word| word.len() > 2 && given.contains(word))
        };
        self.find(name).or_else(|| self.find(id?).filter(could_be)).or_else(by_login)
    }

    /// For a hand-in that the roster does not know. It has no owner of its own when its team file
    /// says better who made it.
    fn add_owner(&mut self, handin: &Graded) -> Option<usize> {
        let alike: Vec<_> = handin.team.iter().filter(|member| resembles(member, &handin.name)).collect();
        let roster_knows_team =
            handin.team.iter().any(|member| self.find(member).is_some_and(|person| person < self.listed));
        if roster_knows_team || (handin.team.len() > 1 && alike.len() != 1) {
            return None;
        }
        let owner = self.add(Person {
            name: handin.name.clone(),
            ids: handin.id.iter().cloned().collect(),
            ..Person::default()
        });
        if let ([own_name], _) | (_, [own_name]) = (&alike[..], &handin.team.iter().collect::<Vec<_>>()[..]) {
            self.by_alias.entry(key(own_name)).or_insert_with(|| [owner].into());
        }
        Some(owner)
    }

    /// The owners with those whom the team file names, or a name that the roster lacks.
    fn claim(&mut self, handin: &Graded, owners: &[usize]) -> Result<BTreeSet<usize>, String> {
        let mut claim: BTreeSet<_> = owners.iter().copied().collect();
        for name in handin.team.iter().filter(|_| handin.team.len() > 1 || owners.is_empty()) {
            let among_owners = owners.iter().copied().find(|&owner| resembles(&self.all[owner].name, name));
            claim.insert(match self.find(name).or(among_owners) {
                Some(person) => person,
                None if self.listed == 0 => self.add(Person { name: name.clone(), ..Person::default() }),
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

    fn same_team(&self, one: usize, other: usize) -> bool {
        self.leader(one) == self.leader(other)
    }

    fn join(&mut self, members: &[usize]) {
        let leaders: Vec<_> = members.iter().map(|&member| self.leader(member)).collect();
        let first = leaders.iter().copied().min().unwrap_or_default();
        leaders.into_iter().for_each(|leader| self.teams[leader] = first);
    }
}
