//! Who has a row in one assignment, so that any one row can be worked out by itself.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::classmates::Classmates;
use super::marking::{Marking, TeamHandin};
use super::row::{Row, label_namesakes};
use super::teams::{self, Team};
use super::{Matter, Seen, Standing, awaited, standing};
use crate::doubts::Hold;
use crate::doubts::shared::{self, SharedDoubt};
use crate::people::{Owners, People, Register};
use crate::person::Person;
use crate::review::Reviews;
use crate::{Batch, GradedHandin, Policy, Ruling};
use base::finding::Doubt;
use base::text;

pub struct Roll {
    pub(crate) people: People,
    teams: HashMap<usize, Team>,
    rows: Vec<Enrolled>,
    /// The row of each person who has one.
    pub(crate) row_of: HashMap<usize, usize>,
    /// Likewise, by their key.
    row_of_key: HashMap<String, usize>,
    /// By their key, the place in the directory of anyone, with a row or not.
    person_of_key: HashMap<String, usize>,
    /// The line in the worksheet, likewise.
    line_of: HashMap<usize, usize>,
    shared_doubts: Vec<SharedDoubt>,
    unclaimed: Option<Doubt>,
    classmates: Classmates,
}

#[derive(Clone)]
struct Enrolled {
    person: usize,
    label: String,
    page: String,
}

/// What the marks depend on, beyond the assignment itself.
#[derive(Default, Serialize, Deserialize)]
pub struct Setting {
    /// Deadlines before it have passed.
    pub as_of: Timestamp,
    /// The students of the whole term, by key. Each has a row.
    pub everyone: BTreeMap<String, Person>,
    /// By key.
    pub slip_days_left: BTreeMap<String, i64>,
    /// The keys of those who handed in this work to another section's folder.
    #[serde(default)]
    pub elsewhere: BTreeSet<String>,
    /// It has a file of its own.
    #[serde(skip)]
    pub seen: Seen,
}

/// All that marks are worked out from.
#[derive(Clone, Copy)]
pub struct Inputs<'a, 'p> {
    pub batch: &'a Batch,
    pub policy: &'p Policy,
    pub setting: &'p Setting,
    pub reviews: &'p Reviews,
}

/// What one row is worked out from, beyond the class.
pub struct Own<'a> {
    /// Those of the team, each with its place in the batch if it is as it was there.
    pub handins: Vec<(Option<usize>, &'a GradedHandin)>,
    pub max_score: f64,
    pub as_of: Timestamp,
    pub slip_days_left: i64,
}

impl Roll {
    pub(crate) fn new(inputs: Inputs, register: &mut Register) -> Result<Self> {
        let Inputs { batch, policy, setting, .. } = inputs;
        let mut people = People::gather(&batch.handins, policy, register);
        people.add_absent(&setting.everyone);
        let (teams, mut students) = (teams::gather(&people, policy)?, people.students(policy));
        let with_work = people.teams_with_work(&batch.handins);
        students.retain(|&person| {
            let has_handin = with_work.contains(&people.team_of(person));
            let Person { key, section, .. } = &people.directory.all[person];
            // Work that is marked elsewhere is not missing here.
            policy.audience.includes(section.as_deref(), has_handin)
                && (has_handin || !setting.elsewhere.contains(key))
        });
        let marked: HashSet<_> =
            students.iter().flat_map(|&person| &teams[&people.team_of(person)].handins).collect();
        let shared_doubts = shared::find(&batch.handins, &|handin| marked.contains(&handin));
        let everyone = students.iter().map(|&index| &people.directory.all[index]);
        let names: Vec<_> = everyone.map(|person| (text::visible(&person.name), &*person.key)).collect();
        let labels = label_namesakes(&names.iter().map(|(name, key)| (&**name, *key)).collect::<Vec<_>>());
        let row_of = students.iter().enumerate().map(|(row, &person)| (person, row)).collect();
        let key_of = |person: usize| people.directory.all[person].key.clone();
        let row_of_key = students.iter().enumerate().map(|(row, &person)| (key_of(person), row)).collect();
        let person_of_key = (0..people.directory.all.len()).map(|person| (key_of(person), person)).collect();
        let enrolled = |(person, (label, page))| Enrolled { person, label, page };
        let rows = students.into_iter().zip(labels).map(enrolled).collect();
        let classmates = Classmates::of(&batch.handins, &people);
        let line_of = people.in_worksheet.iter().enumerate().map(|(line, &person)| (person, line)).collect();
        let roll = Self {
            rows,
            classmates,
            people,
            teams,
            row_of,
            row_of_key,
            person_of_key,
            line_of,
            shared_doubts,
            unclaimed: None,
        };
        Ok(Self { unclaimed: roll.doubt_of_unclaimed(batch).or(doubt_of_none_received(inputs)), ..roll })
    }

    /// A hand-in under a name that nobody knows may be that of someone who seems to have none.
    fn doubt_of_unclaimed(&self, batch: &Batch) -> Option<Doubt> {
        let has_row = |team| self.team_of(team).members.iter().any(|member| self.row_of.contains_key(member));
        let all = self.people.owners.iter().zip(&batch.handins);
        let unclaimed =
            all.filter(|(owners, handin)| owners.is_in_doubt && has_row(owners.member) && handin.has_work());
        let names = Some(text::listed(unclaimed.map(|(_, handin)| &handin.name)))
            .filter(|names| !names.is_empty())?;
        Some(Doubt::too_low(
            "unclaimed",
            say!("doubt.unclaimed", handins = names),
            say!("doubt.unclaimed-reason"),
        ))
    }

    pub(crate) fn place_of(&self, key: &str) -> Option<usize> {
        self.row_of_key.get(key).copied()
    }

    /// By their places in the batch.
    pub(crate) fn handins_of(&self, place: usize) -> &[usize] {
        &self.team_of(self.rows[place].person).handins
    }

    /// Those of the journal and of the teacher's files that are about a person, and not about their files. `team` holds
    /// keys.
    pub(crate) fn written_rulings(&self, key: &str, team: &[String], reviews: &Reviews) -> Vec<Ruling> {
        let teammates = team.iter().map(String::as_str).filter(|other| *other != key).collect_vec();
        let person = self.place_of(key).map(|place| self.rows[place].person);
        let mut in_files = person.map(|person| self.team_of(person).rulings_for(person)).unwrap_or_default();
        let mut in_journal = reviews.personal_rulings(key, &teammates);
        in_journal.retain(|ruling| Matter::of(ruling).is_none());
        in_files.retain(|ruling| Matter::of(ruling) != Some(Matter::Deadline));
        let on_mark = self.said(key, Matter::Mark, reviews);
        if on_mark.journal_stands() {
            in_files.retain(|ruling| Matter::of(ruling).is_none());
            in_journal.extend(on_mark.in_journal);
        }
        [in_journal, self.extensions(key, team, reviews), in_files].concat()
    }

    /// Each that stands for a member of the team. A teammate's reason is not this person's to read.
    fn extensions(&self, key: &str, team: &[String], reviews: &Reviews) -> Vec<Ruling> {
        let members =
            self.place_of(key).into_iter().flat_map(|place| &self.team_of(self.rows[place].person).members);
        let keys = members.map(|&member| &self.people.directory.all[member].key).chain(team);
        let mut extensions = Vec::new();
        for member in keys.map(String::as_str).chain([key]).unique() {
            for ruling in self.said(member, Matter::Deadline, reviews).standing() {
                let note = if member == key { ruling.note.clone() } else { String::new() };
                extensions.push(Ruling { note, ..ruling.clone() });
            }
        }
        extensions
    }

    pub(crate) fn extended_in_files(&self) -> impl Iterator<Item = &str> {
        self.teams.values().flat_map(Team::extended).map(|person| &*self.people.directory.all[person].key)
    }

    pub(crate) fn said(&self, key: &str, matter: Matter, reviews: &Reviews) -> Standing {
        let person = self.person_of_key.get(key);
        let in_files = person.map(|&person| self.team_of(person).own_rulings(person));
        Standing::new(key, matter, in_files.unwrap_or_default(), reviews)
    }

    /// Those of whoever goes by `name`, and of their teammates.
    pub(crate) fn rows_of_team(&self, name: &str) -> Option<Vec<usize>> {
        let members =
            self.people.all_named(name)?.into_iter().flat_map(|person| &self.team_of(person).members);
        Some(members.filter_map(|member| self.row_of.get(member).copied()).collect())
    }

    pub(super) fn rows<'a>(&self, inputs: Inputs<'a, '_>) -> Result<Vec<Row<'a>>> {
        (0..self.rows.len()).map(|place| self.row(place, inputs)).collect()
    }

    /// What the reviews of a hand-in are stored under: its sender's key, or its group's name. So they stay with the
    /// work when teams change.
    pub fn owner_of(&self, handin: usize, batch: &Batch) -> String {
        self.owners_of(Some(handin), &batch.handins[handin]).swap_remove(0)
    }

    /// Never empty. What the server took is each of its authors' own, so a review stays with one who leaves the team.
    pub fn owners_of(&self, index: Option<usize>, handin: &GradedHandin) -> Vec<String> {
        if let Some(received) = &handin.received {
            return received.authors.clone();
        }
        let owners = index.map(|index| &self.people.owners[index]).filter(|owners| !owners.is_from_group);
        let senders = owners.into_iter().flat_map(|owners| &owners.senders);
        let sender = senders.map(|&person| &self.people.directory.all[person].key).min();
        vec![sender.map_or_else(|| format!("group-{}", text::file_stem(&handin.sender.name)), String::clone)]
    }

    /// [`Self::owners_of`] each hand-in that has files, in order.
    fn owners_in(&self, handins: &[(Option<usize>, &GradedHandin)]) -> Vec<String> {
        let has_files = |handin: &GradedHandin| {
            handin.records().enumerate().any(|(place, own)| place > 0 || own.report.is_some())
        };
        let with_files = handins.iter().filter(|(_, handin)| has_files(handin));
        with_files
            .flat_map(|(index, handin)| self.owners_of(*index, handin))
            .sorted_unstable()
            .dedup()
            .collect()
    }

    /// Every name and id of the row's team.
    pub fn names_in_team(&self, place: usize) -> Vec<&str> {
        let team = self.team_of(self.rows[place].person);
        let members = team.members.iter().map(|&member| &self.people.directory.all[member]);
        let names = members.flat_map(|person| person.ids.iter().chain(&person.former).chain([&person.name]));
        names.map(String::as_str).collect()
    }

    pub fn row<'a>(&self, place: usize, inputs: Inputs<'a, '_>) -> Result<Row<'a>> {
        let Inputs { batch, policy, setting, reviews } = inputs;
        let key = &self.people.directory.all[self.rows[place].person].key;
        let own = Own {
            handins: self
                .handins_of(place)
                .iter()
                .map(|&index| (Some(index), &batch.handins[index]))
                .collect(),
            max_score: batch.about.blank.max_score,
            as_of: setting.as_of,
            slip_days_left: setting.slip_days_left.get(key).copied().unwrap_or(0),
        };
        self.row_with(place, &own, policy, setting, reviews, |team| reviews.rulings(team))
    }

    fn team_handin<'a>(
        &self,
        team: &Team,
        index: Option<usize>,
        graded: &'a GradedHandin,
    ) -> TeamHandin<'a, '_> {
        let Some(place) = index else {
            return TeamHandin { index, graded, listed_time: None, notes: &[], doubts: Vec::new() };
        };
        let Owners { senders, notes, .. } = &self.people.owners[place];
        let doubts = self.shared_doubts.iter().filter(|doubt| doubt.handins.contains(&place)).collect();
        TeamHandin { index, graded, listed_time: team.time_of(senders), notes, doubts }
    }

    /// `review_of` gives what the desk says of the work of these owners.
    pub(crate) fn row_with<'a>(
        &self,
        place: usize,
        own: &Own<'a>,
        whole_policy: &Policy,
        setting: &Setting,
        reviews: &Reviews,
        review_of: impl Fn(&[String]) -> Vec<Ruling>,
    ) -> Result<Row<'a>> {
        let Enrolled { person: index, label, page } = self.rows[place].clone();
        let (people, team) = (&self.people, self.team_of(index));
        let (person, owners) = (&people.directory.all[index], self.owners_in(&own.handins));
        let authors =
            own.handins.iter().flat_map(|(_, handin)| &handin.received).flat_map(|own| &own.authors);
        let members = team.members.iter().map(|&member| &people.directory.all[member].key);
        let keys = members.chain(authors).unique().cloned().collect_vec();
        let policy = whole_policy.of_section(person.section.as_deref());
        let mut marking = Marking {
            person: &person.key,
            unclaimed: self.unclaimed.as_ref(),
            classmates: &self.classmates,
            handins: own
                .handins
                .iter()
                .map(|(index, graded)| self.team_handin(team, *index, graded))
                .collect(),
            rulings: [
                self.written_rulings(&person.key, &keys, reviews),
                review_of(&owners),
                reviews.settlements(&person.key),
            ]
            .concat(),
            policy,
            max_score: own.max_score,
            slip_days_left: own.slip_days_left,
            as_of: own.as_of,
            may_have_sent_one: people.indistinct.contains(&index),
        };
        let records = marking.handins.iter().flat_map(|handin| handin.graded.records());
        let reports: Vec<_> = records.filter_map(|record| record.report.as_ref()).collect();
        setting.seen.name_versions(marking.person, &mut marking.rulings);
        let lost_items = setting.seen.drop_lost_items(&mut marking.rulings, &reports);
        let unnamed = if whole_policy.is_typed { marking.typed_row()? } else { marking.row()? };
        let teammates = team.members.iter().filter(|&&other| other != index);
        let mut row = Row {
            student: text::visible(&person.name),
            id: person.shown_id.as_ref().map(text::visible),
            person: person.key.clone(),
            teammates: teammates.map(|&other| text::visible(&people.directory.all[other].name)).collect(),
            label,
            page,
            owners,
            section: person.section.as_ref().map(text::visible),
            ..unnamed
        };
        row.notes.extend(lost_items);
        let matters = [Matter::Deadline, Matter::Mark].into_iter();
        row.notes.extend(matters.filter_map(|matter| self.said(&person.key, matter, reviews).note()));
        row.mark
            .remarks
            .extend(marking.rulings.iter().filter_map(|ruling| standing::remark_on(ruling, policy)));
        setting.seen.apply(&mut row, &marking.rulings, whole_policy.audience.is_split())?;
        if setting.elsewhere.contains(&person.key) && row.score.is_some() && !row.overridden {
            let doubt =
                Doubt::too_low("two-sections", say!("doubt.two-sections"), say!("doubt.two-sections-reason"));
            row.holds.push(Hold::new(&doubt, &person.key, row.record).under(&marking.rulings));
        }
        let is_reopened = whole_policy.is_served && reviews.reopening(&row.owners).is_some();
        awaited::apply(&mut row, policy, &marking.rulings, is_reopened);
        if let Some((worksheet, &line)) = whole_policy.worksheet.as_ref().zip(self.line_of.get(&index)) {
            worksheet.hold(line, &mut row, &marking.rulings);
        }
        if people.is_stranger(index) && row.handin.is_some() {
            row.notes.push(say!("class.not-in-roster"));
        }
        Ok(row)
    }

    pub(crate) fn team_of(&self, person: usize) -> &Team {
        &self.teams[&self.people.team_of(person)]
    }
}

/// Work that was due before the server came, or went another way, must not become a zero for the whole class.
fn doubt_of_none_received(Inputs { batch, policy, setting, .. }: Inputs) -> Option<Doubt> {
    let has_work = |handin: &GradedHandin| {
        handin.has_work() || handin.received.iter().any(|received| received.is_waiting)
    };
    let is_past = policy.is_served && !policy.deadlines().is_empty() && policy.is_due(setting.as_of);
    (is_past && !batch.handins.iter().any(has_work)).then(|| {
        Doubt::too_low("none-received", say!("doubt.none-received"), say!("doubt.none-received-reason"))
    })
}
