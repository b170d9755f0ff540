//! Grading every hand-in, or one shard of them, and joining shards.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Entry;
use crate::course::{Case, Check, Exercise, STARTER_FOLDER};
use crate::grade::{Event, Grader, Listener, Options, Report, SCHEMA};
use crate::language::{Language, Source};
use crate::messages::Lang;
use crate::submission::{Handin, Plan, Recipe, Unusable};
use crate::{files, parallel};

/// How much of one student's source is kept for the pages and the search for copies.
const SOURCE_BYTES_KEPT: usize = 256 << 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Graded,
    BuildFailed,
    /// Refused, or without the sources that the exercise names.
    Unusable,
    Missing,
    /// A fault of ours or of the course. There is no mark.
    Error,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Graded {
    /// Its place in the whole class.
    position: usize,
    pub name: String,
    pub id: Option<String>,
    pub flagged_late: bool,
    pub commit_time: Option<Timestamp>,
    /// The names in its team file.
    pub team: Vec<String>,
    pub status: Status,
    pub report: Option<Report>,
    pub error: Option<String>,
    pub sources: Vec<Source>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    pub fn file_name(self) -> String {
        format!("shard-{}-of-{}.json", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let shard = written.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("write K/N, with K from 1 to N, such as 2/8")
    }
}

#[derive(Serialize, Deserialize)]
pub struct Batch {
    schema: u32,
    shard: Shard,
    /// What shards must agree on, by name.
    basis: Vec<(String, String)>,
    pub lang: Lang,
    pub course: String,
    pub exercise: String,
    pub max_score: f64,
    pub starter: Vec<Source>,
    pub handins: Vec<Graded>,
}

pub struct Job<'a> {
    pub grader: &'a Grader<'a>,
    pub course: &'a str,
    pub cases: &'a [&'a Case],
    pub shard: Shard,
    pub cache: &'a Path,
    pub listener: Listener<'a>,
}

impl Graded {
    /// All that can be told of a hand-in without running it.
    pub fn ungraded(entry: &Entry, handin: Option<&Handin>, exercise: Option<&Exercise>) -> Self {
        let plan =
            handin.zip(exercise).and_then(|(handin, exercise)| Plan::choose(handin, &exercise.settings).ok());
        Self::with_plan(entry, handin, plan)
    }

    fn with_plan(entry: &Entry, handin: Option<&Handin>, plan: Option<Plan>) -> Self {
        let mut sources = match plan {
            Some(plan) => plan.units.into_iter().map(|unit| unit.source).collect(),
            None => handin.map(Handin::sources).unwrap_or_default(),
        };
        let mut room = SOURCE_BYTES_KEPT;
        for source in &mut sources {
            source.text.truncate(source.text.floor_char_boundary(room));
            source.text.shrink_to_fit();
            room -= source.text.len();
        }
        let team = handin.map(Handin::team).unwrap_or_default();
        Self {
            name: entry.name.clone(),
            id: entry.id.clone(),
            flagged_late: entry.flagged_late,
            team,
            sources,
            ..Self::default()
        }
    }
}

impl Batch {
    pub fn starter_of(exercise: &Exercise) -> Result<Vec<Source>> {
        let folder = exercise.folder.join(STARTER_FOLDER);
        Ok(if folder.is_dir() { Handin::read(&folder)?.sources() } else { Vec::new() })
    }

    pub fn grade(job: &Job, entries: &[Entry]) -> Result<Self> {
        let (grader, machine, exercise) = (job.grader, job.grader.judge.machine, job.grader.judge.exercise);
        let basis = basis(job, entries)?;
        require_tools(grader)?;
        let own_image = files::digest([files::read(&std::env::current_exe()?)?]);
        let grader_id = format!("{own_image} {:?} {:?}", Lang::current(), machine.runner.protection());
        let ours: Vec<_> =
            entries.iter().enumerate().skip(job.shard.number - 1).step_by(job.shard.count).collect();
        let options = Options {
            require_sources: true,
            cache: Some((job.cache, &grader_id)),
            ..Options::new(job.cases, (machine.jobs / ours.len().max(1)).max(1))
        };
        (job.listener)(Event::Planned(ours.len()));
        let handins = parallel::map(&ours, machine.jobs, |&(position, entry)| {
            let graded = Graded {
                position,
                commit_time: entry.commit_time(machine),
                ..grade_one(grader, entry, options)
            };
            (job.listener)(Event::Finished);
            graded
        });
        Ok(Self {
            schema: SCHEMA,
            shard: job.shard,
            basis,
            lang: Lang::current(),
            course: job.course.into(),
            exercise: exercise.name.clone(),
            max_score: grader.not_run(job.cases, Unusable(String::new()).into())?.max_score,
            starter: Self::starter_of(exercise)?,
            handins,
        })
    }

    /// Joins the shards in `paths`, which are shard files or folders that hold them at any depth.
    pub fn merge(paths: &[PathBuf]) -> Result<Self> {
        let mut shards: Vec<(PathBuf, Self)> = Vec::new();
        for path in paths {
            let is_shard = |file: &PathBuf| {
                files::name_of(file).starts_with("shard-") && files::extension_of(file) == "json"
            };
            let found = if path.is_dir() {
                files::list_tree(path)?.iter().map(|file| path.join(file)).filter(is_shard).collect()
            } else {
                vec![path.clone()]
            };
            ensure!(
                !found.is_empty(),
                "{} holds no shard-K-of-N.json; that shard is missing or did not finish",
                path.display()
            );
            for file in found {
                let shard = serde_json::from_slice(&files::read(&file)?)
                    .with_context(|| format!("{} is not a whole shard; run it again", file.display()))?;
                shards.push((file, shard));
            }
        }
        shards.sort_by_key(|(_, batch)| batch.shard.number);
        let (first_path, mut merged) = shards.remove(0);
        let mut present = vec![merged.shard.number];
        for (path, batch) in shards {
            let differs = merged.basis.iter().zip(&batch.basis).find(|(ours, theirs)| ours != theirs);
            if let Some(((what, _), _)) = differs {
                bail!(
                    "{} and {} do not match: they differ in {what}; run them again alike",
                    first_path.display(),
                    path.display()
                );
            }
            ensure!(
                !present.contains(&batch.shard.number),
                "{} repeats shard {}",
                path.display(),
                batch.shard.number
            );
            present.push(batch.shard.number);
            merged.handins.extend(batch.handins);
        }
        let count = merged.shard.count;
        let missing: Vec<_> = (1..=count)
            .filter(|number| !present.contains(number))
            .take(20)
            .map(|number| format!("{number}/{count}"))
            .collect();
        ensure!(missing.is_empty(), "missing shards: {}; run them, then merge again", missing.join(", "));
        merged.handins.sort_by_key(|handin| handin.position);
        Ok(Self { shard: Shard::WHOLE, ..merged })
    }
}

/// Reads every case on the way, so that a bad golden stops the run before it starts.
fn basis(job: &Job, entries: &[Entry]) -> Result<Vec<(String, String)>> {
    let mut course =
        vec![format!("{:?}", job.grader.judge.exercise.settings), job.grader.fingerprint()?.clone()];
    for case in job.cases {
        course.push(format!("{} {}", case.name, job.grader.case_digest(case)?));
    }
    let basis = [
        ("the number of shards", job.shard.count.to_string()),
        ("the grader's version", env!("CARGO_PKG_VERSION").into()),
        ("the language", Lang::current().code().into()),
        ("the exercise or its cases", files::digest(course)),
        (
            "the list of students",
            files::digest(entries.iter().map(|entry| format!("{} {:?}", entry.name, entry.id))),
        ),
    ];
    Ok(basis.map(|(what, value)| (what.into(), value)).into())
}

/// A rule that is skipped for the whole class would be no rule at all.
fn require_tools(grader: &Grader) -> Result<()> {
    let (machine, settings) = (grader.judge.machine, &grader.judge.exercise.settings);
    for tool in Recipe::tool_names(settings, settings.sources.first().and_then(Language::of)) {
        machine.tool(&tool)?;
    }
    for rule in settings.rules.iter().filter(|rule| rule.check == Check::Valgrind) {
        machine.tool("valgrind").with_context(|| format!("the rule `{}` cannot be checked", rule.name))?;
    }
    Ok(())
}

fn grade_one(grader: &Grader, entry: &Entry, options: Options) -> Graded {
    let (mut graded, attempt) = match entry.read() {
        Err(error) => (Graded::with_plan(entry, None, None), Err(error)),
        Ok(handin) => {
            let plan = Plan::choose(&handin, &grader.judge.exercise.settings);
            let attempt = match &plan {
                Ok(plan) => grader.grade_plan(&handin, plan, options),
                Err(unusable) => Err(unusable.clone().into()),
            };
            (Graded::with_plan(entry, Some(&handin), plan.ok()), attempt)
        }
    };
    let result = attempt.or_else(|error| {
        let unusable = error.downcast::<Unusable>()?;
        graded.status = Status::Unusable;
        grader.not_run(options.cases, unusable.into())
    });
    match result {
        Ok(mut report) => {
            if graded.status == Status::Graded && report.build_failure.is_some() {
                graded.status = Status::BuildFailed;
            }
            report.keep_examples_only(0);
            // Times vary from run to run, and a gradebook must not.
            report.cases.iter_mut().for_each(|case| case.cost = None);
            graded.report = Some(report);
        }
        Err(error) => (graded.status, graded.error) = (Status::Error, Some(format!("{error:#}"))),
    }
    graded
}
