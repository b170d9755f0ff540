//! The teams of one assignment in order, and the part of them that has names.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use itertools::Itertools;

use super::names;
use crate::db::Db;
use base::parallel::lock;
use engine::course::Measured;
use engine::grade::{GroupResult, Report, StudentReport};
use gradebook::results::Published;
use gradebook::{HiddenResults, Row};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    /// Students who may not see the results of hidden cases yet.
    BeforeHidden,
    Students,
    Staff,
}

pub struct Board {
    assignment: String,
    columns: Vec<String>,
    public_columns: Vec<String>,
    teams: Vec<Team>,
    /// Each is made when it is first wanted after a name changed.
    lists: Mutex<HashMap<Audience, Arc<List>>>,
}

struct Team {
    members: Vec<String>,
    /// Of the submission that counts, unless its mark is in doubt.
    whole: Option<Standing>,
    /// Of the latest, on the public cases, unless those are in doubt. Which one counts would tell of the hidden ones.
    public: Option<Standing>,
    /// Its own members do not see `whole` yet.
    is_withheld: bool,
}

/// From the cases and rules. Lateness and reviews are nobody else's business.
#[derive(Clone)]
pub struct Standing {
    pub score: f64,
    pub max_score: f64,
    /// For each group that is scored by speed or by quality.
    pub multiples: Vec<Option<(Measured, f64)>>,
    /// Between equal scores, the lower is ahead.
    cost: f64,
}

pub struct List {
    /// The names of the groups that have multiples.
    pub columns: Vec<String>,
    pub lines: Vec<Line>,
    /// Into `lines`, by a student's key.
    indexes: HashMap<String, usize>,
}

pub struct Line {
    /// From 1, and the same for a tie. Only staff see a line with none.
    pub place: Option<usize>,
    /// The key and the chosen name of each member who has one.
    pub names: Vec<(String, String)>,
    pub standing: Option<Standing>,
}

fn measured_groups(report: &Report) -> impl Iterator<Item = &GroupResult> {
    report.groups.iter().filter(|group| group.scale.is_some())
}

impl Standing {
    /// `None` for work that earns nothing and was not measured.
    fn of(report: &Report) -> Option<Self> {
        let multiple = |group: &GroupResult| group.multiple.filter(|_| group.passed == group.total);
        let cost = |group: &GroupResult| match group.scale.zip(multiple(group)) {
            Some((scale, multiple)) if scale.prefers_lower() => multiple,
            Some((_, multiple)) if multiple > 0.0 => multiple.recip(),
            _ => f64::INFINITY,
        };
        let with_kind = |group: &GroupResult| Some((group.scale?.by, multiple(group)?));
        let multiples = measured_groups(report).map(with_kind).collect_vec();
        (report.score > 0.0 || multiples.iter().any(Option::is_some)).then(|| Self {
            score: report.score,
            max_score: report.max_score,
            multiples,
            cost: measured_groups(report).map(cost).sum(),
        })
    }

    fn compare(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then(self.cost.total_cmp(&other.cost))
    }
}

impl Board {
    /// `None` unless some section has a ranking.
    pub fn of(Published { folder, policy, gradebook, .. }: &Published) -> Option<Self> {
        policy.with_sections().find(|rules| rules.serving.ranking)?;
        let serving = |row: &Row| &policy.of_section(row.section.as_deref()).serving;
        let blank = &gradebook.batch.about.blank;
        let has_hidden = blank.cases.iter().any(|case| case.hidden);
        let team = |rows: Vec<&Row>| {
            let latest =
                rows[0].handin_index.and_then(|index| gradebook.batch.handins[index].latest.report.as_ref());
            let waits =
                |row: &&Row| serving(row).hidden_results == HiddenResults::AfterDeadline && !row.is_due;
            // A typed mark closes a doubt, and does not say that what was measured is right.
            let was_overruled = |row: &&Row| row.overridden && row.report.is_some_and(Report::is_in_doubt);
            let is_in_doubt = rows.iter().any(|row| row.open_doubts().next().is_some() || was_overruled(row));
            let is_settled = |report: &Report, cause: &str| {
                let stands =
                    !rows[0].overridden && rows[0].report.is_some_and(|own| std::ptr::eq(own, report));
                // A student's report cuts a cause at its colon.
                stands
                    && rows[0].holds.iter().any(|hold| hold.is_settled && hold.doubt.cause.starts_with(cause))
            };
            let latest = latest.filter(|report| {
                StudentReport::public_doubts(report).iter().all(|doubt| is_settled(report, &doubt.cause))
            });
            Team {
                members: rows.iter().map(|row| row.person.clone()).collect(),
                whole: rows[0].report.filter(|_| !is_in_doubt).and_then(Standing::of),
                public: latest.and_then(|report| Standing::of(&StudentReport::of_public_cases(report))),
                is_withheld: has_hidden && rows.iter().any(waits),
            }
        };
        let rows = gradebook.rows.iter().filter(|row| serving(row).ranking);
        let by_team = rows.into_group_map_by(|row| row.handin_index.ok_or(&row.person));
        let names = |report: &Report| measured_groups(report).map(|group| group.name.clone()).collect();
        Some(Self {
            assignment: folder.name.clone(),
            columns: names(blank),
            public_columns: names(&StudentReport::of_public_cases(blank)),
            teams: by_team.into_values().map(team).collect(),
            lists: Mutex::default(),
        })
    }

    pub fn list(&self, db: &Db, audience: Audience) -> Result<Arc<List>> {
        let mut lists = lock(&self.lists);
        if let Some(list) = lists.get(&audience) {
            return Ok(list.clone());
        }
        let names = db.read(|db| names::all_in(db, &self.assignment))?;
        Ok(lists.entry(audience).or_insert(Arc::new(self.with_names(&names, audience))).clone())
    }

    pub fn forget_names(&self) {
        lock(&self.lists).clear();
    }

    fn with_names(&self, names: &HashMap<String, String>, audience: Audience) -> List {
        let line = |team: &Team| {
            let named = team.members.iter().filter_map(|key| Some((key.clone(), names.get(key)?.clone())));
            let standing = match audience {
                Audience::BeforeHidden => team.public.clone(),
                Audience::Students if team.is_withheld => None,
                Audience::Students | Audience::Staff => team.whole.clone(),
            };
            // By the chosen names, since the roster's order would tell who is who.
            Line { place: None, names: named.sorted_by(|a, b| a.1.cmp(&b.1)).collect(), standing }
        };
        let is_shown =
            |line: &Line| !line.names.is_empty() && (line.standing.is_some() || audience == Audience::Staff);
        let by_standing = |a: &Line, b: &Line| match (&a.standing, &b.standing) {
            (Some(a), Some(b)) => a.compare(b),
            (a, b) => a.is_none().cmp(&b.is_none()),
        };
        let mut lines = self.teams.iter().map(line).filter(is_shown).collect_vec();
        lines.sort_by(|a, b| by_standing(a, b).then_with(|| a.names[0].1.cmp(&b.names[0].1)));
        let mut ahead = 0;
        for tied in lines.chunk_by_mut(|a, b| by_standing(a, b).is_eq()) {
            tied.iter_mut()
                .filter(|line| line.standing.is_some())
                .for_each(|line| line.place = Some(ahead + 1));
            ahead += tied.len();
        }
        let indexes = lines.iter().enumerate();
        let indexes =
            indexes.flat_map(|(index, line)| line.names.iter().map(move |(key, _)| (key.clone(), index)));
        let columns = if audience == Audience::BeforeHidden { &self.public_columns } else { &self.columns };
        List { columns: columns.clone(), indexes: indexes.collect(), lines }
    }
}

impl List {
    pub fn line_of(&self, team: &[String]) -> Option<&Line> {
        team.iter().find_map(|key| self.indexes.get(key)).map(|&index| &self.lines[index])
    }
}
