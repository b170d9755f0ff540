//! What the policy says of each team and each person, once its names are resolved.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

use crate::people::People;
use crate::person::TimeSource;
use crate::policy::marks::{Mark, Ruling};
use crate::policy::{Mention, Policy};
use base::text;

pub struct Decisions {
    pub teams: HashMap<usize, Team>,
    pub excused: HashSet<usize>,
}

/// It may be one person.
#[derive(Default)]
pub struct Team {
    pub members: Vec<usize>,
    pub handins: Vec<usize>,
    pub extension: Option<Timestamp>,
    /// Each with the person whose it is.
    submitted: Vec<(usize, (Timestamp, TimeSource))>,
    /// The people whom each names, and its place among the policy's.
    marks: Vec<(Vec<usize>, usize)>,
}

/// A row of the marks file that bears on a student.
#[derive(Clone, Copy)]
pub struct Applied<'p> {
    pub mark: &'p Mark,
    /// Empty where the row is a teammate's.
    pub note: &'p str,
}

impl Decisions {
    pub fn new(people: &People, policy: &Policy) -> Result<Self> {
        let mut teams: HashMap<usize, Team> = HashMap::new();
        for (index, person) in people.directory.all.iter().enumerate() {
            let team = teams.entry(people.teams[index]).or_default();
            team.members.push(index);
            team.submitted.extend(person.submitted.map(|time| (index, time)));
            team.extension = team.extension.max(person.extension);
        }
        for (handin, owners) in people.owners.iter().enumerate() {
            teams.entry(owners.team).or_default().handins.push(handin);
        }
        for (Mention { name, place }, extension) in &policy.extensions {
            for person in all_named(people, name, place)? {
                let team = teams.entry(people.teams[person]).or_default();
                team.extension = team.extension.max(Some(*extension));
            }
        }
        for (place, mark) in policy.marks.iter().enumerate() {
            let with_id =
                mark.id.as_ref().and_then(|id| people.directory.find(&format!("{} ({id})", mark.student)));
            let named = with_id
                .map_or_else(|| all_named(people, &mark.student, &mark.place), |person| Ok(vec![person]))?;
            for team in named.iter().map(|&person| people.teams[person]).collect::<HashSet<_>>() {
                teams.entry(team).or_default().add_mark(&named, place, &policy.marks)?;
            }
        }
        let lines = policy.worksheet.iter().flat_map(|sheet| &sheet.lines).zip(&people.in_worksheet);
        let mut excused: HashSet<_> =
            lines.filter(|(line, _)| line.is_excused).map(|(_, &person)| person).collect();
        for Mention { name, place } in &policy.excused {
            excused.extend(all_named(people, name, place)?);
        }
        Ok(Self { teams, excused })
    }
}

fn all_named(people: &People, name: &str, place: &str) -> Result<Vec<usize>> {
    let everyone = &people.directory.all;
    let mend = || match &people.directory.all_called(name)[..] {
        [] => text::suggestion(name, everyone.iter().map(|person| person.name.as_str())),
        namesakes => {
            let labels = namesakes
                .iter()
                .map(|&person| format!("`{} ({})`", everyone[person].name, everyone[person].key));
            format!("; write one of {}", text::listed(labels))
        }
    };
    people.all_named(name).with_context(|| {
        format!("{place}: `{}` is not exactly one student of this class{}", text::visible(name), mend())
    })
}

impl Team {
    fn add_mark(&mut self, named: &[usize], place: usize, all: &[Mark]) -> Result<()> {
        let mark = &all[place];
        let is_repeated = |(others, earlier): &&(Vec<usize>, usize)| {
            let earlier = &all[*earlier];
            let both_rule = mark.ruling != Ruling::None && earlier.ruling != Ruling::None;
            both_rule
                && others == named
                && earlier.item.as_deref().map(text::slug) == mark.item.as_deref().map(text::slug)
        };
        if let Some((_, earlier)) = self.marks.iter().find(is_repeated) {
            bail!("{}: this was already scored at {}; keep one of the rows", mark.place, all[*earlier].place);
        }
        self.marks.push((named.to_vec(), place));
        Ok(())
    }

    /// The most personal first. A teammate's score holds for the team, but not their note or their waiver.
    pub fn marks_for<'p>(&self, person: usize, all: &'p [Mark]) -> Vec<Applied<'p>> {
        let mut marks: Vec<_> = self.marks.iter().map(|(named, place)| (named, &all[*place])).collect();
        marks.sort_by_key(|(named, _)| (!named.contains(&person), named.len()));
        let apply = |(named, mark): (&Vec<usize>, &'p Mark)| match named.contains(&person) {
            true => Some(Applied { mark, note: &mark.note }),
            false => matches!(mark.ruling, Ruling::Points(_)).then_some(Applied { mark, note: "" }),
        };
        marks.into_iter().filter_map(apply).collect()
    }

    /// The time of the members who sent a hand-in, else of any member. The latest counts, and the
    /// roster's over any other, as the teacher wrote it.
    pub fn time_of(&self, senders: &[usize]) -> Option<(Timestamp, TimeSource)> {
        let times =
            self.submitted.iter().map(|&(person, (time, source))| (senders.contains(&person), time, source));
        times
            .max_by_key(|&(is_sender, time, source)| (is_sender, source == TimeSource::Roster, time))
            .map(|(_, time, source)| (time, source))
    }
}
