//! Grading every hand-in of an assignment, or one shard of them.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::handin::{GradedHandin, Task};
use super::intake::{Entry, GitCache};
use super::{Record, Schedule, Shard, given_code};
use base::fault::Unusable;
use base::messages::{Lang, Message};
use base::{digest, parallel};
use engine::course::{Case, Check};
use engine::grade::{Event, Grader, Listener, Options, Proof, Report};
use engine::program::{Linter, X_SERVER, package_of, required_tools};
use syntax::Source;

/// `R` is a record, or the name under which one is stored.
#[derive(Serialize)]
pub struct Batch<R = Record> {
    #[serde(flatten)]
    pub about: About,
    pub handins: Vec<GradedHandin<R>>,
}

/// What holds for all the hand-ins of a batch.
#[derive(Clone, Serialize, Deserialize)]
pub struct About {
    pub(super) shard: Shard,
    /// What shards must agree on, by name.
    pub(super) basis: Vec<(String, String)>,
    pub lang: Lang,
    pub course: String,
    pub exercise: String,
    /// The report of no hand-in, which has every case and rule.
    pub blank: Report,
    /// A program that is known to be right passed every case.
    pub is_proven: bool,
    pub starter: Vec<Source>,
}

pub struct BatchJob<'a> {
    pub grader: &'a Grader<'a>,
    pub course: &'a str,
    pub cases: &'a [&'a Case],
    pub lang: Lang,
    pub shard: Shard,
    /// It decides which commits of a repository are graded.
    pub schedule: &'a Schedule,
    pub cache: &'a Path,
    pub listener: Listener<'a>,
}

impl<R> Batch<R> {
    pub(crate) fn records(&self) -> impl Iterator<Item = &R> {
        self.handins.iter().flat_map(|handin| handin.records())
    }
}

impl<R: serde::de::DeserializeOwned> Batch<R> {
    /// In two passes, since `flatten` would have the reading of a whole report compiled twice.
    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Listed<R> {
            handins: Vec<GradedHandin<R>>,
        }
        let Listed { handins } = serde_json::from_slice(json)?;
        Ok(Self { handins, about: serde_json::from_slice(json)? })
    }
}

impl Batch {
    /// For an assignment whose marks are typed. `course` is as a graded one would name it.
    pub fn of_no_handins(name: &str, points: f64, course: &str, lang: Lang) -> Self {
        let about = About {
            shard: Shard::WHOLE,
            basis: Vec::new(),
            lang,
            course: course.into(),
            exercise: name.into(),
            blank: Report { max_score: points, ..Report::default() },
            is_proven: true,
            starter: Vec::new(),
        };
        Self { about, handins: Vec::new() }
    }

    pub fn grade(job: &BatchJob, entries: &[Entry]) -> Result<Self> {
        let (grader, machine, exercise) = (job.grader, job.grader.machine, job.grader.exercise);
        let basis = basis(job, entries)?;
        require_tools(grader)?;
        let ours: Vec<_> = job.shard.part_of(entries).collect();
        let jobs_for_each = (machine.jobs / ours.len().max(1)).max(1);
        let options = Options { require_sources: true, ..Options::new(job.cases, jobs_for_each) };
        let proof = grader.prove(Options { jobs: machine.jobs, ..options })?;
        let blank = grader.refuse(job.cases, Unusable(Message::default()))?;
        let git_cache = &GitCache::open(job.cache)?;
        let task = Task { grader, options, max_score: blank.max_score, schedule: job.schedule, git_cache };
        (job.listener)(Event::Planned(ours.len()));
        let handins = parallel::map(&ours, machine.jobs, |entry| {
            let graded = GradedHandin::grade(task, entry);
            (job.listener)(Event::Finished);
            graded
        });
        let about = About {
            shard: job.shard,
            basis,
            lang: job.lang,
            course: job.course.into(),
            exercise: exercise.name.clone(),
            blank,
            is_proven: matches!(proof, Proof::Passed),
            starter: given_code(exercise)?,
        };
        Ok(Self { about, handins })
    }

    /// A program that most hand-ins hold unchanged and none runs is the course's, and no reviewer need read it. This
    /// depends on classmates, so it is done only to a batch whose records are saved.
    pub(crate) fn hide_shared_documents(&mut self) {
        let held = self.handins.iter().flat_map(|handin| handin.latest.files.values().unique());
        let mut shared = held.cloned().counts();
        shared.retain(|_, holders| *holders >= 2 && 2 * *holders > self.handins.len());
        for handin in &mut self.handins {
            for Record { files, documents, .. } in handin.records_mut() {
                let is_shared = |path: &String| files.get(path).is_some_and(|own| shared.contains_key(own));
                documents.retain(|file| !file.is_program() || !is_shared(&file.path));
            }
        }
    }
}

/// Reads every case on the way, so that a bad golden stops the run before it starts.
fn basis(job: &BatchJob, entries: &[Entry]) -> Result<Vec<(String, String)>> {
    let students = entries.iter().map(|entry| format!("{} {:?}", entry.name, entry.sender.id));
    let basis = [
        ("the grader's version", env!("CARGO_PKG_VERSION").into()),
        ("the exercise or its cases", job.grader.digest_of(job.cases)?),
        ("the list of students", digest::of_parts(students)),
    ];
    Ok(basis.map(|(what, value)| (what.into(), value)).into())
}

/// A rule that is skipped for the whole class would be no rule at all.
pub fn require_tools(grader: &Grader) -> Result<()> {
    let (machine, settings) = (grader.machine, &grader.exercise.settings);
    let mut prepared = Vec::new();
    for program in &grader.exercise.programs {
        if let Some(project) = program.project()? {
            // The compiler may be among what it installs.
            prepared.push(machine.prepare(&project)?);
            continue;
        }
        let language = program.language.as_deref();
        let tools = required_tools(language, &program.commands(language));
        tools.iter().try_for_each(|tool| machine.tool(tool).map(drop))?;
    }
    if grader.exercise.cases.iter().any(|case| case.settings.pictures.display) {
        machine.tool(X_SERVER)?;
        machine.runner.protection().require_own_network()?;
    }
    if grader.exercise.cases.iter().any(|case| case.settings.network.is_some()) {
        machine.runner.protection().require_own_network()?;
    }
    let services = grader.exercise.cases.iter().flat_map(|case| case.settings.services());
    let called = services.flat_map(|service| base::shell::programs(service.tools_line()));
    let called = called.filter(|tool| prepared.iter().all(|own| own.tool(tool).is_none()));
    let mut known = called.filter(|tool| package_of(tool, &grader.exercise.languages).is_some());
    known.try_for_each(|tool| machine.tool(&tool).map(drop))?;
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
