//! Graded hand-ins + policy → a mark for each person.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::batch::Batch;
use super::graded::{Graded, Status};
use super::marks::Mark;
use super::people::People;
use super::policy::Policy;
use super::roster::TimeSource;
use super::{clock, doubts};
use crate::finding::{Cause, RuleStatus};
use crate::grade::{Report, RuleResult, rounded, tidy};
use crate::messages::number;
use crate::text;

pub struct Gradebook<'a> {
    pub batch: &'a Batch,
    pub rows: Vec<Row<'a>>,
    /// For each hand-in of the batch.
    pub teams: Vec<usize>,
    /// Failures that are likely the course's fault.
    pub doubts: Vec<String>,
    /// The teacher's Moodle worksheet, filled in.
    pub worksheet: Option<Vec<u8>>,
}

#[derive(Clone, Default, Serialize)]
pub struct Row<'a> {
    pub student: String,
    pub id: Option<String>,
    /// `None` only when the status is `error`.
    pub score: Option<f64>,
    pub max_score: f64,
    pub status: Status,
    /// From the cases and rules, before review and lateness.
    pub automatic_score: Option<f64>,
    pub review_penalty: f64,
    pub late_penalty: f64,
    pub days_late: i64,
    pub submitted: Option<String>,
    pub time_source: Option<TimeSource>,
    pub overridden: bool,
    pub teammates: Vec<String>,
    /// The name of the file or folder that was graded.
    pub handin: Option<&'a str>,
    /// Items that a person is yet to score. They cost nothing until then.
    #[serde(skip)]
    pub awaiting: Vec<&'a RuleResult>,
    /// How the mark came about, for the student.
    pub remarks: Vec<String>,
    /// For the teacher alone: they may name others.
    pub notes: Vec<String>,
    /// The feedback page, from the output folder.
    pub page: String,
    #[serde(skip)]
    pub report: Option<&'a Report>,
    #[serde(skip)]
    pub handin_index: Option<usize>,
}

/// What the policy says of one team, which may be one person.
#[derive(Default)]
struct Team<'p> {
    members: Vec<usize>,
    handins: Vec<usize>,
    /// Each with the person whose it is.
    submitted: Vec<(usize, (Timestamp, TimeSource))>,
    extension: Option<Timestamp>,
    /// Each with the person whom it names.
    marks: Vec<(usize, &'p Mark)>,
}

impl<'a> Gradebook<'a> {
    pub fn new(batch: &'a Batch, policy: &Policy) -> Result<Self> {
        policy.require_small_teams()?;
        let people = People::gather(&batch.handins, policy);
        let worksheet_rows = policy.worksheet.iter().flat_map(|worksheet| &worksheet.people);
        let in_worksheet: Vec<_> = worksheet_rows
            .filter_map(|(record, entry)| {
                Some((
                    *record,
                    people.identify(&entry.name, entry.ids.first().map(String::as_str))?,
                    entry.submitted,
                ))
            })
            .collect();
        let mut teams = gather_teams(&people, policy)?;
        for &(_, person, submitted) in &in_worksheet {
            teams
                .entry(people.teams[person])
                .or_default()
                .submitted
                .extend(submitted.map(|time| (person, time)));
        }
        let mut rows = Vec::new();
        for person in 0..people.all.len() {
            rows.push(row_of(person, &teams[&people.teams[person]], &people, batch, policy)?);
        }
        let by_record: HashMap<_, _> =
            in_worksheet.iter().map(|&(record, person, _)| (record, &rows[person])).collect();
        let mark_of = |record| by_record.get(&record).and_then(|row| Some((row.score?, row.summary())));
        let worksheet = policy
            .worksheet
            .as_ref()
            .map(|worksheet| worksheet.filled(batch.max_score, mark_of))
            .transpose()?;
        // Someone whom only a refused team file names is not known to be in the class.
        let is_known =
            |person: usize| person < people.listed || !teams[&people.teams[person]].handins.is_empty();
        let mut rows: Vec<_> = rows
            .into_iter()
            .enumerate()
            .filter(|(person, _)| is_known(*person))
            .map(|(_, row)| row)
            .collect();
        rows.sort_by_cached_key(|row| (text::slug(&row.student), row.student.clone()));
        name_pages(&mut rows);
        Ok(Self { batch, rows, teams: people.handin_teams, doubts: doubts::find(&batch.handins), worksheet })
    }
}

impl Team<'_> {
    /// The time of the members who sent a hand-in, else of any member. The latest counts, and the
    /// roster's over any other, as the teacher wrote it.
    fn time_of(&self, senders: &[usize]) -> Option<(Timestamp, TimeSource)> {
        let times =
            self.submitted.iter().map(|&(person, (time, source))| (senders.contains(&person), time, source));
        times
            .max_by_key(|&(is_sender, time, source)| (is_sender, source == TimeSource::Roster, time))
            .map(|(_, time, source)| (time, source))
    }
}

fn gather_teams<'p>(people: &People, policy: &'p Policy) -> Result<HashMap<usize, Team<'p>>> {
    let mut teams: HashMap<usize, Team> = HashMap::new();
    for (index, person) in people.all.iter().enumerate() {
        let team = teams.entry(people.teams[index]).or_default();
        team.members.push(index);
        team.submitted.extend(person.submitted.map(|time| (index, time)));
        team.extension = team.extension.max(person.extension);
    }
    people
        .handin_teams
        .iter()
        .enumerate()
        .for_each(|(handin, &team)| teams.entry(team).or_default().handins.push(handin));
    let find = |name: &str, place: &str| {
        let nearest = || text::suggestion(name, people.all.iter().map(|person| person.name.as_str()));
        people.find(name).with_context(|| {
            format!(
                "{place}: `{}` is not exactly one student of this class{}",
                text::visible(name),
                nearest()
            )
        })
    };
    for (name, extension, place) in &policy.extensions {
        let team = teams.entry(people.teams[find(name, place)?]).or_default();
        team.extension = team.extension.max(Some(*extension));
    }
    for mark in &policy.marks {
        let person = find(&mark.student, &mark.place)?;
        let team = teams.entry(people.teams[person]).or_default();
        if let Some((_, earlier)) =
            team.marks.iter().find(|(named, earlier)| *named == person && earlier.item == mark.item)
        {
            bail!("{}: this was already scored at {}; keep one of the rows", mark.place, earlier.place);
        }
        team.marks.push((person, mark));
    }
    Ok(teams)
}

fn row_of<'a>(
    person: usize,
    team: &Team,
    people: &People,
    batch: &'a Batch,
    policy: &Policy,
) -> Result<Row<'a>> {
    let nothing = Row {
        student: text::visible(&people.all[person].name),
        id: people.all[person].ids.first().map(text::visible),
        max_score: batch.max_score,
        status: Status::Missing,
        score: Some(0.0),
        teammates: team
            .members
            .iter()
            .filter(|&&other| other != person)
            .map(|&other| text::visible(&people.all[other].name))
            .collect(),
        ..Row::default()
    };
    // A mark for one member holds for the team, unless another has a row of their own.
    let mut marks = team.marks.clone();
    marks.sort_by_key(|(named, _)| *named != person);
    let marks: Vec<_> = marks.into_iter().map(|(_, mark)| mark).collect();
    let mut attempts = Vec::new();
    for &index in &team.handins {
        let handin = &batch.handins[index];
        let mut row = Row {
            handin: Some(&handin.name),
            handin_index: Some(index),
            status: handin.status,
            report: handin.report.as_ref(),
            ..nothing.clone()
        };
        row.notes.extend(handin.error.iter().chain(&people.notes[index]).cloned());
        let lenient = row.report.and_then(|report| report.score_without_werror);
        row.notes.extend(
            lenient.map(|score| t!("class.without-werror", score = number(rounded(score, batch.max_score)))),
        );
        let mut causes = row.report.iter().flat_map(|report| &report.cases).filter_map(|case| case.cause());
        if causes.any(|cause| *cause == Cause::NotOffered) {
            row.notes.push(t!("class.not-offered"));
        }
        row.review(&marks)?;
        row.time(handin, team, &people.senders[index], policy);
        row.automatic_score = row.report.map(|report| rounded(report.score, batch.max_score));
        row.score = row.report.map(|report| {
            rounded(report.score_before_floor() - row.review_penalty - row.late_penalty, batch.max_score)
        });
        attempts.push(row);
    }
    // One that could not be graded might have been the best, so it leaves the team without a mark.
    let best = attempts
        .into_iter()
        .rev()
        .max_by(|a, b| a.score.unwrap_or(f64::INFINITY).total_cmp(&b.score.unwrap_or(f64::INFINITY)));
    let mut row = best.unwrap_or(nothing);
    if team.handins.len() > 1 {
        row.notes.push(t!("class.several-handins", count = team.handins.len()));
    }
    if people.listed > 0 && person >= people.listed {
        row.notes.push(t!("class.not-in-roster"));
    }
    if let Some(mark) = marks.iter().find(|mark| mark.item.is_none()) {
        ensure!(
            (0.0..=batch.max_score).contains(&mark.score),
            "{}: the mark must be from 0 to {}",
            mark.place,
            batch.max_score
        );
        (row.score, row.overridden) = (Some(mark.score), true);
        row.awaiting.clear();
        row.remarks.push(
            format!("{} {}", t!("class.overridden", score = number(mark.score)), mark.note).trim_end().into(),
        );
    }
    Ok(row)
}

impl Row<'_> {
    fn review(&mut self, marks: &[&Mark]) -> Result<()> {
        let Some(report) = self.report else { return Ok(()) };
        let names_rule = |mark: &Mark, rule: &RuleResult| {
            mark.item.as_ref().is_some_and(|item| text::slug(item) == text::slug(&rule.name))
        };
        if let Some(stray) = marks
            .iter()
            .find(|mark| mark.item.is_some() && !report.rules.iter().any(|rule| names_rule(mark, rule)))
        {
            let known: Vec<_> = report.rules.iter().map(|rule| rule.name.as_str()).chain(["mark"]).collect();
            bail!(
                "{}: there is no item `{}`; the items are {}",
                stray.place,
                text::visible(stray.item.as_deref().unwrap_or_default()),
                known.join(", ")
            );
        }
        for rule in &report.rules {
            let Some(mark) = marks.iter().find(|mark| names_rule(mark, rule)) else {
                let needs_a_person = matches!(rule.finding.status, RuleStatus::Review | RuleStatus::Skipped);
                self.awaiting.extend((needs_a_person && self.status == Status::Graded).then_some(rule));
                continue;
            };
            ensure!(
                (0.0..=rule.max_penalty + 0.005).contains(&mark.score),
                "{}: `{}` is scored from 0 to {}",
                mark.place,
                rule.name,
                rule.max_penalty
            );
            // The reviewer's word replaces the automatic one, which the score already counts.
            self.review_penalty =
                tidy(self.review_penalty + (rule.max_penalty - mark.score).max(0.0) - rule.penalty);
            let scored = t!(
                "class.reviewed",
                item = rule.name,
                score = number(mark.score),
                max = number(rule.max_penalty)
            );
            self.remarks.push(format!("{scored} {}", mark.note).trim_end().into());
        }
        Ok(())
    }

    fn time(&mut self, handin: &Graded, team: &Team, senders: &[usize], policy: &Policy) {
        let submitted =
            team.time_of(senders).or(handin.commit_time.map(|time| (time, TimeSource::GitCommit)));
        (self.submitted, self.time_source) =
            submitted.map(|(time, source)| (policy.show(time), source)).unzip();
        // The deadline may have been put off since the extension was given.
        let Some(deadline) = policy.deadline.map(|deadline| team.extension.unwrap_or(deadline).max(deadline))
        else {
            return;
        };
        match submitted {
            Some((time, source)) => {
                self.days_late =
                    clock::days_late(time, deadline, policy.zone.as_ref().unwrap_or(&TimeZone::UTC));
                let source = match source {
                    TimeSource::Roster => t!("class.from-roster"),
                    TimeSource::MoodleWorksheet => t!("class.from-worksheet"),
                    TimeSource::GitCommit => t!("class.from-commit"),
                };
                self.remarks.push(t!(
                    "class.submitted",
                    time = policy.show(time),
                    source = source,
                    deadline = policy.show(deadline)
                ));
            }
            None if handin.flagged_late && team.extension.is_none() => {
                self.days_late = 1;
                self.remarks.push(t!("class.flagged-late"));
            }
            None => self.remarks.push(t!("class.no-time")),
        }
        if self.days_late > 0 {
            self.late_penalty = tidy(
                (self.days_late as f64 * policy.late_penalty.out_of(self.max_score)).min(self.max_score),
            );
            self.remarks.push(t!("class.late", days = self.days_late, points = number(self.late_penalty)));
        }
    }

    /// One line for the student. It holds nothing of a case's content.
    pub fn summary(&self) -> String {
        let outcome = match (self.status, self.report) {
            (Status::Missing, _) => t!("class.missing"),
            (_, Some(Report { build_failure: Some(failure), .. })) => failure.message.to_string(),
            (_, Some(report)) => {
                let passed = report.cases.iter().filter(|case| case.passed()).count();
                let broken = report.rules.iter().filter(|rule| rule.finding.status == RuleStatus::Fail);
                let broken = broken.map(|rule| format!(" {}", t!("class.broken-rule", name = rule.name)));
                t!("class.passed", passed = passed, total = report.cases.len()) + &broken.collect::<String>()
            }
            (_, None) => t!("class.error"),
        };
        [outcome].iter().chain(&self.remarks).map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

fn name_pages(rows: &mut [Row]) {
    let mut taken = HashSet::new();
    for row in rows {
        let stem = Some(text::slug(&row.student).chars().take(50).collect::<String>())
            .filter(|stem| !stem.is_empty());
        let stem = stem.unwrap_or_else(|| "student".into());
        let numbered = (2..).map(|copy| format!("{stem}-{copy}"));
        let free = [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default();
        row.page = format!("feedback/{free}.html");
    }
}
