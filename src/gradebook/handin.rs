//! What one sender handed in: their latest submission, and from a repository those that stood at each deadline.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::intake::{Commit, Entry, History, Repository, Sender};
use super::record::{Record, graded_content, sources_of};
use base::fault::{Result, Unusable};
use base::{digest, paths};
use engine::grade::{Grader, Options};
use engine::handin::{HandedOut, Handin, Scope, folder_around};
use engine::program::Plan;
use engine::submission::{Submission, SubmissionTime};
use engine::trial::Cache;
use syntax::Languages;

/// `R` is a record, or the name under which one is stored.
#[derive(Default, Serialize, Deserialize)]
pub struct GradedHandin<R = Record> {
    pub name: String,
    pub sender: Sender,
    pub is_typed_text: bool,
    /// The names in its team file.
    pub team: Vec<String>,
    pub latest: R,
    /// For a repository: its history, or why that cannot be read.
    pub history: Option<Result<History, String>>,
    pub earlier: Vec<(Commit, R)>,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub grader: &'a Grader<'a>,
    pub options: Options<'a>,
    /// The class's, and each extension.
    pub deadlines: &'a [Timestamp],
    pub histories: &'a Cache,
}

impl<R> GradedHandin<R> {
    pub(crate) fn records(&self) -> impl Iterator<Item = &R> {
        [&self.latest].into_iter().chain(self.earlier.iter().map(|(_, record)| record))
    }

    pub(crate) fn with_records<S>(
        &self,
        convert: impl Fn(&R) -> anyhow::Result<S>,
    ) -> anyhow::Result<GradedHandin<S>> {
        let earlier = self.earlier.iter().map(|(commit, record)| Ok((commit.clone(), convert(record)?)));
        Ok(GradedHandin {
            name: self.name.clone(),
            sender: self.sender.clone(),
            is_typed_text: self.is_typed_text,
            team: self.team.clone(),
            latest: convert(&self.latest)?,
            history: self.history.clone(),
            earlier: earlier.collect::<anyhow::Result<_>>()?,
        })
    }
}

impl GradedHandin {
    pub(super) fn grade(task: Task, entry: &Entry) -> Self {
        let (grader, scope) = (task.grader, Scope::of(task.grader.exercise));
        let reading = match &entry.repository {
            _ if entry.is_on_disk() => entry.read(scope).map(Some),
            Some(repository) => repository.read(grader.machine, "HEAD", scope),
            None => Ok(None),
        };
        let handin = reading.as_ref().ok().and_then(Option::as_ref);
        let (named, wrapper) = (Self::named(entry, handin), handin.map(|handin| handin.wrapper.clone()));
        let (latest, ignored) = grade_reading(task, reading, None);
        let mut graded = Self { latest, ..named };
        if let Some(repository) = &entry.repository {
            let wrapper = wrapper.as_deref().unwrap_or_default();
            let counted: Vec<_> = graded.latest.files.keys().filter(|path| !ignored.contains(path)).collect();
            let ignored: Vec<_> = ignored.iter().map(|path| paths::join(wrapper, path)).collect();
            let inside_wrapper = paths::join(wrapper, "_");
            let folder =
                scope.folder.and_then(|folder| folder_around(&inside_wrapper, folder)).unwrap_or_default();
            let mut history = repository.log(grader.machine, task.histories, folder, &ignored);
            history.iter_mut().for_each(|history| drop_idle_commits(task, repository, history, &counted));
            graded.earlier =
                history.iter().flat_map(|history| grade_earlier(task, repository, history)).collect();
            graded.history = Some(history.map_err(|error| format!("{error:#}")));
        }
        graded
    }

    /// Gives the latest submission its time. One that a roster or a worksheet has `listed` beats a commit's.
    pub(crate) fn date(&mut self, listed: Option<SubmissionTime>) {
        let commit = self.history.iter().flatten().find_map(|history| history.commits.first());
        self.latest.time = listed.or(commit.map(Commit::submitted));
        self.latest.commit = commit.map(|commit| commit.id.clone());
    }

    fn named(entry: &Entry, handin: Option<&Handin>) -> Self {
        Self {
            name: entry.name.clone(),
            sender: entry.sender.clone(),
            is_typed_text: entry.is_typed_text(),
            team: handin.map(Handin::team).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// All that can be told of a hand-in without running it.
    pub fn ungraded(
        entry: &Entry,
        handin: Option<&Handin>,
        plans: &[Result<Plan, Unusable>],
        languages: &Languages,
        given: &[&HandedOut],
    ) -> Self {
        let sources = handin.map(|handin| sources_of(handin, plans, languages, given)).unwrap_or_default();
        Self { latest: Record { sources, ..Record::default() }, ..Self::named(entry, handin) }
    }
}

/// Also returns the files that the mark does not depend on.
fn grade_reading(
    task: Task,
    reading: Result<Option<Handin>>,
    time: Option<SubmissionTime>,
) -> (Record, Vec<String>) {
    let submission = reading.map(|handin| Some(Submission::new(handin?, time)));
    Record::grade(task.grader, submission, task.options)
}

/// Git cannot be told to ignore a file that is no longer there. So late commits are dropped for as long as the one
/// before each has the same graded files.
fn drop_idle_commits(task: Task, repository: &Repository, history: &mut History, counted: &[&String]) {
    const MOST_COMPARED: usize = 200;
    let Some(&deadline) = task.deadlines.first() else { return };
    let settings = task.grader.exercise.keys().to_string();
    let content = |commit: &Commit| {
        let key = || Ok(digest::of_value(&(&commit.id, repository.inside(), &settings, counted)));
        let read = || {
            let handin = repository.read(task.grader.machine, &commit.id, Scope::of(task.grader.exercise))?;
            handin.map_or(Ok(None), |handin| graded_content(task.grader, &handin, counted))
        };
        task.histories.get_or(key, read).ok().flatten()
    };
    let is_idle = |pair: &&[Commit]| {
        pair[0].time > deadline && content(&pair[0]).is_some_and(|later| Some(later) == content(&pair[1]))
    };
    let idle = history.commits.windows(2).take(MOST_COMPARED).take_while(is_idle).count();
    history.commits.drain(..idle);
}

fn grade_earlier(task: Task, repository: &Repository, history: &History) -> Vec<(Commit, Record)> {
    let commits = task.deadlines.iter().filter_map(|deadline| history.last_by(*deadline)).dedup();
    let grade = |commit: &Commit| {
        let reading = repository.read(task.grader.machine, &commit.id, Scope::of(task.grader.exercise));
        let (record, _) = grade_reading(task, reading, Some(commit.submitted()));
        (commit.clone(), Record { commit: Some(commit.id.clone()), ..record })
    };
    commits.filter(|commit| Some(*commit) != history.commits.first()).map(grade).collect()
}
