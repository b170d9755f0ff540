//! Each team's members, hand-ins and written rulings, once the names in the teacher's files are resolved.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};

use crate::people::People;
use crate::policy::Policy;
use crate::ruling::{Decision, NamedRuling, Ruling};
use base::text;
use engine::submission::{SubmissionTime, TimeSource};

/// It may be one person.
#[derive(Default)]
pub struct Team {
    pub members: Vec<usize>,
    pub handins: Vec<usize>,
    /// Each with the person whose it is.
    times: Vec<(usize, SubmissionTime)>,
    /// Each with the people whom it names.
    rulings: Vec<(Vec<usize>, Ruling)>,
}

/// By the number that its members share.
pub fn gather(people: &People, policy: &Policy) -> Result<HashMap<usize, Team>> {
    let mut teams: HashMap<usize, Team> = HashMap::new();
    for (index, person) in people.directory.all.iter().enumerate() {
        let team = teams.entry(people.team_of(index)).or_default();
        team.members.push(index);
        team.times.extend(person.submitted.map(|time| (index, time)));
        let extension =
            person.extension.map(|until| Ruling::by("the list of the class", Decision::Extension(until)));
        team.rulings.extend(extension.map(|ruling| (vec![index], ruling)));
    }
    for (handin, team) in people.teams_of_handins().into_iter().enumerate() {
        teams.entry(team).or_default().handins.push(handin);
    }
    let lines = policy.worksheet.iter().flat_map(|sheet| &sheet.lines).zip(&people.in_worksheet);
    for (_, &person) in lines.filter(|(line, _)| line.is_excused()) {
        let team = teams.entry(people.team_of(person)).or_default();
        team.add(&[person], &Ruling::by("the worksheet", Decision::Excuse))?;
    }
    for NamedRuling { student, id, ruling } in policy.rulings.iter().chain(&policy.marks) {
        let named = match id {
            Some(id) => named_with_id(people, student, id, &ruling.author)?,
            None => all_named(people, student, &ruling.author)?,
        };
        for team in named.iter().map(|&person| people.team_of(person)).collect::<HashSet<_>>() {
            teams.entry(team).or_default().add(&named, ruling)?;
        }
    }
    Ok(teams)
}

/// A sheet may spell a name in its own way. One whose rows have slipped gives a name another's id.
fn named_with_id(people: &People, name: &str, id: &str, place: &str) -> Result<Vec<usize>> {
    let directory = &people.directory;
    let Some(bearer) = directory.find(&format!("{name} ({id})")).or(directory.find(id)) else {
        return all_named(people, name, place);
    };
    let named = people.all_named(name);
    if named
        .as_ref()
        .map_or_else(|| directory.all[bearer].could_be_called(name), |named| named.contains(&bearer))
    {
        return Ok(named.unwrap_or(vec![bearer]));
    }
    let [name, id, bearer] = [name, id, &directory.all[bearer].name].map(text::visible);
    bail!("{place}: the id `{id}` is that of {bearer}, and not of `{name}`; mend the name or the id")
}

fn all_named(people: &People, name: &str, place: &str) -> Result<Vec<usize>> {
    let everyone = &people.directory.all;
    let label = |&person: &usize| format!("`{} ({})`", everyone[person].name, everyone[person].key);
    let mend = || match &people.directory.all_called(name)[..] {
        [] => text::suggestion(name, everyone.iter().map(|person| person.name.as_str())),
        namesakes => format!("; write one of {}", text::listed(namesakes.iter().map(label))),
    };
    people.all_named(name).with_context(|| {
        format!("{place}: `{}` is not exactly one student of this class{}", text::visible(name), mend())
    })
}

/// The item that it scores or waives.
fn scored(ruling: &Ruling) -> Option<String> {
    ruling.item().or(ruling.whole_mark().map(|_| "mark")).map(text::slug)
}

/// Two rows name the same person, and neither is the more personal: one that names only some of the other's people.
fn are_rivals(one: &[usize], other: &[usize]) -> bool {
    let is_within = |some: &[usize], all: &[usize]| some.iter().all(|person| all.contains(person));
    one.iter().any(|person| other.contains(person)) && is_within(one, other) == is_within(other, one)
}

impl Team {
    fn add(&mut self, named: &[usize], ruling: &Ruling) -> Result<()> {
        let is_repeated = |(others, earlier): &&(Vec<usize>, Ruling)| {
            let contradicts = earlier.decision != ruling.decision && are_rivals(others, named);
            (others == named || contradicts) && scored(ruling).is_some() && scored(earlier) == scored(ruling)
        };
        if let Some((_, earlier)) = self.rulings.iter().find(is_repeated) {
            bail!("{}: this was already scored at {}; keep one of the rows", ruling.author, earlier.author);
        }
        self.rulings.push((named.to_vec(), ruling.clone()));
        Ok(())
    }

    /// The most personal first. A teammate's score or extension holds for the team, but not their note or their waiver.
    pub fn rulings_for(&self, person: usize) -> Vec<Ruling> {
        let mut rulings: Vec<_> = self.rulings.iter().collect();
        rulings.sort_by_key(|(named, _)| (!named.contains(&person), named.len()));
        let applied = |(named, ruling): &(Vec<usize>, Ruling)| match ruling.decision {
            _ if named.contains(&person) => Some(ruling.clone()),
            Decision::Score { .. } | Decision::Mark(_) if self.is_scored_otherwise(ruling) => None,
            Decision::Score { .. } | Decision::Mark(_) | Decision::Extension(_) => {
                Some(Ruling { note: String::new(), ..ruling.clone() })
            }
            _ => None,
        };
        rulings.into_iter().filter_map(applied).collect()
    }

    /// Where teammates' scores differ, none is more the team's than another.
    fn is_scored_otherwise(&self, ruling: &Ruling) -> bool {
        let mut others =
            self.rulings.iter().map(|(_, other)| other).filter(|other| scored(other) == scored(ruling));
        others.any(|other| match (&other.decision, &ruling.decision) {
            (Decision::Score { points, .. }, Decision::Score { points: own, .. })
            | (Decision::Mark(points), Decision::Mark(own)) => points != own,
            _ => false,
        })
    }

    /// Those that name this person.
    pub fn own_rulings(&self, person: usize) -> Vec<Ruling> {
        let own = self.rulings.iter().filter(|(named, _)| named.contains(&person));
        own.map(|(_, ruling)| ruling.clone()).collect()
    }

    /// The scores that name this person alone, and that a teammate has for want of their own.
    pub fn scores_lent_by(&self, person: usize) -> Vec<Ruling> {
        let is_lent = |row: &Ruling| {
            let lacks_it =
                |&member: &usize| self.own_rulings(member).iter().all(|own| scored(own) != scored(row));
            matches!(row.decision, Decision::Score { .. } | Decision::Mark(_))
                && self.members.iter().any(lacks_it)
        };
        let own = self.rulings.iter().filter(|(named, row)| *named == [person] && is_lent(row));
        own.map(|(_, row)| row.clone()).collect()
    }

    /// Those whom an extension names.
    pub fn extended(&self) -> impl Iterator<Item = usize> {
        let extensions = self.rulings.iter().filter(|(_, ruling)| ruling.extension().is_some());
        extensions.flat_map(|(named, _)| named.iter().copied())
    }

    /// The time of the members who sent a hand-in, else of any member. The latest counts, and the
    /// roster's over any other, as the teacher wrote it.
    pub fn time_of(&self, senders: &[usize]) -> Option<SubmissionTime> {
        let rank = |(person, time): &&(usize, SubmissionTime)| {
            (senders.contains(person), time.source == TimeSource::Roster, time.at)
        };
        self.times.iter().max_by_key(rank).map(|(_, time)| *time)
    }
}
