//! How far each student has come in one assignment, and the mistakes that they share.

use std::collections::HashMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;

use super::{Listed, Question};
use crate::db::{Queries, Time};
use crate::staff::notes;
use gradebook::mistakes::{self, Made, MistakeGroup};
use gradebook::results::Published;
use gradebook::{Awaited, Row, Status};

/// So many submissions in a row that do not raise the score make a student stuck.
const FRUITLESS_TRIES: usize = 2;

#[derive(Default)]
pub struct Progress {
    pub max_score: Option<f64>,
    pub entries: Vec<Entry>,
    /// The largest first. Members are places among the entries.
    pub mistakes: Vec<SharedMistake>,
    pub questions: Vec<Question>,
    /// For each of the summary's sections.
    pub tallies: Vec<Tally>,
    places: HashMap<String, usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Stuck,
    #[default]
    NotBegun,
    Working,
    Done,
    Excused,
}

/// One student's.
#[derive(Default)]
pub struct Entry {
    pub key: String,
    /// Their place in the summary.
    pub student: usize,
    pub stage: Stage,
    pub score: Option<f64>,
    pub is_unmarked: bool,
    pub awaits: Vec<Awaited>,
    /// Teammates share it.
    pub handin: Option<usize>,
    /// What the reviews of their work are stored under.
    pub owners: Vec<String>,
    pub submissions: usize,
    pub last_sent: Option<Timestamp>,
    /// The receipt of the latest that is graded.
    pub latest: Option<String>,
}

pub struct SharedMistake {
    pub made: Made,
    pub public_key: Option<String>,
    pub members: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Tally {
    stages: [usize; Stage::ALL.len()],
    /// Of those who have a mark for some work.
    marked: usize,
    sum: f64,
    pub unmarked: usize,
    pub reviews: usize,
    pub presentations: usize,
}

/// The time and the score of each of one student's submissions, the oldest first.
type Tries = Vec<(Timestamp, Option<f64>)>;

impl Stage {
    pub const ALL: [Self; 5] = [Self::Stuck, Self::NotBegun, Self::Working, Self::Done, Self::Excused];

    fn of(row: &Row, tries: &Tries, is_typed: bool) -> Self {
        let scores = tries.iter().filter_map(|(_, score)| *score).collect_vec();
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        let since_the_best = scores.iter().skip_while(|score| **score < best).skip(1).count();
        match () {
            () if row.status == Status::Excused => Self::Excused,
            () if row.overridden || (is_typed && row.score.is_some()) => Self::Done,
            () if row.automatic_score.is_some_and(|score| score >= row.max_score) => Self::Done,
            () if tries.is_empty() && matches!(row.status, Status::Missing | Status::NotEntered) => {
                Self::NotBegun
            }
            () if since_the_best >= FRUITLESS_TRIES => Self::Stuck,
            () => Self::Working,
        }
    }
}

fn tries_in(db: &Connection, assignment: &str) -> Result<HashMap<String, Tries>> {
    let sql = "SELECT person, received, outcome ->> 'score' FROM authors JOIN submissions ON id = submission
        WHERE authors.assignment = ? ORDER BY received";
    let all = db.all(sql, [assignment], |row| {
        let (person, Time(time), score) = row.try_into()?;
        Ok((person, (time, score)))
    })?;
    Ok(all.into_iter().into_group_map())
}

impl Progress {
    pub(super) fn of(
        db: &Connection,
        Published { folder, policy, gradebook, .. }: &Published,
    ) -> Result<Self> {
        let (mut tries, rows) = (tries_in(db, &folder.name)?, &gradebook.rows);
        let latest = |row: &Row| row.handin_index.map(|index| &gradebook.batch.handins[index].latest);
        let entry = |row: &Row| {
            let tries = tries.remove(&row.person).unwrap_or_default();
            Entry {
                key: row.person.clone(),
                student: 0,
                stage: Stage::of(row, &tries, policy.is_typed),
                score: row.score.filter(|_| row.is_due || row.overridden || row.status != Status::Missing),
                is_unmarked: row.is_unmarked(),
                awaits: row.awaits.clone(),
                handin: row.handin_index,
                owners: row.owners.clone(),
                submissions: tries.len(),
                last_sent: tries.last().map(|(time, _)| *time),
                latest: latest(row).and_then(|record| record.receipt.clone()),
            }
        };
        let entries = rows.iter().map(entry).collect();
        let report_of = |row: &Row| latest(row).and_then(|record| record.report.as_ref());
        let shared = |MistakeGroup { mistake: made, members }| {
            let keys = report_of(&rows[members[0]]).map(notes::public_keys);
            SharedMistake { public_key: keys.and_then(|mut keys| keys.remove(&made.key)?), made, members }
        };
        Ok(Self {
            max_score: Some(gradebook.batch.about.blank.max_score),
            entries,
            mistakes: mistakes::groups(rows.iter().map(report_of)).into_iter().map(shared).collect(),
            questions: Question::all_in(rows),
            ..Self::default()
        })
    }

    /// Only its marks are known.
    pub(super) fn of_frozen(name: &str, students: &[Listed]) -> Self {
        let (mut progress, folder) = (Self::default(), format!("{name}/"));
        for Listed { term, .. } in students {
            let is_here = |page: &String| page.starts_with(&folder);
            let Some(cell) = term.marks.iter().find(|cell| cell.page.as_ref().is_some_and(is_here)) else {
                continue;
            };
            let stage = match cell.status {
                Some(Status::Excused) => Stage::Excused,
                Some(Status::Missing | Status::NotEntered) => Stage::NotBegun,
                _ => Stage::Done,
            };
            progress.max_score = cell.max_score;
            progress.entries.push(Entry {
                key: term.person.clone(),
                stage,
                score: cell.score,
                ..Entry::default()
            });
        }
        progress
    }

    /// Once the term's `students` are known, each at the place that their key has in `places`.
    pub(super) fn count(
        &mut self,
        places: &HashMap<String, usize>,
        students: &[Listed],
        sections: usize,
    ) -> Result<()> {
        self.tallies = vec![Tally::default(); sections];
        for (place, entry) in self.entries.iter_mut().enumerate() {
            entry.student = *places.get(&entry.key).context("a row is of nobody in the term")?;
            self.tallies[students[entry.student].section].add(entry);
            self.places.insert(entry.key.clone(), place);
        }
        Ok(())
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.places.get(key).map(|&place| &self.entries[place])
    }
}

impl Tally {
    fn add(&mut self, entry: &Entry) {
        self.stages[entry.stage as usize] += 1;
        if let Some(score) = entry.score.filter(|_| entry.stage != Stage::NotBegun) {
            (self.marked, self.sum) = (self.marked + 1, self.sum + score);
        }
        self.unmarked += usize::from(entry.is_unmarked);
        self.reviews += usize::from(entry.awaits.contains(&Awaited::Review));
        self.presentations += usize::from(entry.awaits.contains(&Awaited::Presentation));
    }

    pub fn plus(self, other: &Self) -> Self {
        Self {
            stages: std::array::from_fn(|stage| self.stages[stage] + other.stages[stage]),
            marked: self.marked + other.marked,
            sum: self.sum + other.sum,
            unmarked: self.unmarked + other.unmarked,
            reviews: self.reviews + other.reviews,
            presentations: self.presentations + other.presentations,
        }
    }

    pub fn at(&self, stage: Stage) -> usize {
        self.stages[stage as usize]
    }

    /// All but the excused.
    pub fn expected(&self) -> usize {
        self.stages.iter().sum::<usize>() - self.at(Stage::Excused)
    }

    pub fn begun(&self) -> usize {
        self.expected() - self.at(Stage::NotBegun)
    }

    /// Of those who have begun, to one decimal.
    pub fn mean(&self) -> Option<f64> {
        (self.marked > 0).then(|| (10.0 * self.sum / self.marked as f64).round() / 10.0)
    }
}
