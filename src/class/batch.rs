//! Grading every hand-in, or one shard of them, and joining shards.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::copies::given_code;
use super::graded::Graded;
use super::intake::Entry;
use crate::course::{Case, Check};
use crate::fault::Unusable;
use crate::grade::{Event, Grader, Listener, Options, Proof, SCHEMA};
use crate::language::Source;
use crate::messages::{Lang, Message};
use crate::program::{Linter, required_tools};
use crate::{files, parallel};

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
    /// A program that is known to be right passed every case.
    pub is_proven: bool,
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

impl Batch {
    pub fn grade(job: &Job, entries: &[Entry]) -> Result<Self> {
        let (grader, machine, exercise) = (job.grader, job.grader.machine, job.grader.exercise);
        let basis = basis(job, entries)?;
        require_tools(grader)?;
        let own_image = files::digest([files::read(&std::env::current_exe()?)?]);
        let grader_id = files::digest_of(&(own_image, machine.runner.protection()));
        let ours: Vec<_> =
            entries.iter().enumerate().skip(job.shard.number - 1).step_by(job.shard.count).collect();
        let options = Options {
            require_sources: true,
            cache: Some((job.cache, &grader_id)),
            ..Options::new(job.cases, (machine.jobs / ours.len().max(1)).max(1))
        };
        let proof = grader.prove(Options { jobs: machine.jobs, ..options })?;
        (job.listener)(Event::Planned(ours.len()));
        let handins = parallel::map(&ours, machine.jobs, |&(position, entry)| {
            let graded = Graded {
                position,
                commit_time: entry.commit_time(machine),
                ..Graded::grade(grader, entry, options)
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
            max_score: grader.refuse(job.cases, Unusable(Message::default()))?.max_score,
            is_proven: matches!(proof, Proof::Passed),
            starter: given_code(exercise)?,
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
    let (grader, exercise) = (job.grader, job.grader.exercise);
    let mut course = vec![exercise.keys().to_string(), grader.fingerprint()];
    for program in &exercise.programs {
        let provided = program.provided()?.iter();
        course.push(files::digest(
            provided.flat_map(|file| [file.name.as_bytes(), file.bytes.as_deref().unwrap_or_default()]),
        ));
    }
    for case in job.cases {
        course.push(format!(
            "{} {} {:?} {}",
            case.name,
            case.share,
            case.settings.deduction,
            grader.test_digest(case, None)?
        ));
    }
    let basis = [
        ("the number of shards", job.shard.count.to_string()),
        ("the grader's version", env!("CARGO_PKG_VERSION").into()),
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
    let (machine, settings) = (grader.machine, &grader.exercise.settings);
    for program in &grader.exercise.programs {
        let language = program.language.as_deref();
        required_tools(language, &program.commands(language))
            .iter()
            .try_for_each(|tool| machine.tool(tool).map(drop))?;
    }
    grader.exercise.suites.iter().try_for_each(|suite| grader.try_framework(suite))?;
    for rule in &settings.rules {
        let found = match (rule.check, &rule.run) {
            (Check::Valgrind, _) => machine.tool("valgrind").map(drop),
            (_, Some(line)) => Linter::find(machine, grader.exercise, line).map(drop),
            _ => Ok(()),
        };
        found.with_context(|| format!("the rule `{}` cannot be checked", rule.name))?;
    }
    Ok(())
}
