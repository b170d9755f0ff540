//! One hand-in of a class: its latest version, and from a repository those that stood at each deadline.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::intake::{Commit, Entry, History, Repository, Sender};
use super::version::{Version, sources_of};
use crate::fault::{Result, Unusable};
use crate::grade::{Cache, Grader, Options};
use crate::handin::{Handin, Scope, folder_around};
use crate::language::Languages;
use crate::paths;
use crate::program::Plan;

#[derive(Default, Serialize, Deserialize)]
pub struct Graded {
    /// Its place in the whole class.
    pub(super) position: usize,
    pub name: String,
    pub sender: Sender,
    pub is_typed_text: bool,
    /// The names in its team file.
    pub team: Vec<String>,
    pub latest: Version,
    /// For a repository: its history, or why that cannot be read.
    pub history: Option<Result<History, String>>,
    pub earlier: Vec<(Commit, Version)>,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub grader: &'a Grader<'a>,
    pub options: Options<'a>,
    /// The class's, and each extension.
    pub deadlines: &'a [Timestamp],
    pub histories: &'a Cache,
}

impl Graded {
    pub(super) fn grade(task: Task, entry: &Entry) -> Self {
        let (grader, scope) = (task.grader, Scope::of(task.grader.exercise));
        let reading = match &entry.repository {
            _ if entry.is_on_disk() => entry.read(scope).map(Some),
            Some(repository) => repository.read(grader.machine, "HEAD", scope),
            None => Ok(None),
        };
        let (handin, latest, ignored) = grade_reading(task, reading);
        let mut graded = Self { latest, ..Self::named(entry, handin.as_ref()) };
        if let Some(repository) = &entry.repository {
            let wrapper = handin.as_ref().map_or("", |handin| &handin.wrapper);
            let ignored: Vec<_> = ignored.iter().map(|path| paths::join(wrapper, path)).collect();
            let inside_wrapper = paths::join(wrapper, "_");
            let folder =
                scope.folder.and_then(|folder| folder_around(&inside_wrapper, folder)).unwrap_or_default();
            let history = repository.history(grader.machine, task.histories, folder, &ignored);
            graded.earlier =
                history.iter().flat_map(|history| grade_earlier(task, repository, history)).collect();
            graded.history = Some(history.map_err(|error| format!("{error:#}")));
        }
        graded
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
    ) -> Self {
        let sources = handin.map(|handin| sources_of(handin, plans, languages)).unwrap_or_default();
        Self { latest: Version { sources, ..Version::default() }, ..Self::named(entry, handin) }
    }
}

fn grade_reading(task: Task, reading: Result<Option<Handin>>) -> (Option<Handin>, Version, Vec<String>) {
    let (handin, fault) = reading.map_or_else(|fault| (None, Some(fault)), |handin| (handin, None));
    let (version, ignored) =
        Version::grade(task.grader, fault.map_or(Ok(handin.as_ref()), Err), task.options);
    (handin, version, ignored)
}

fn grade_earlier(task: Task, repository: &Repository, history: &History) -> Vec<(Commit, Version)> {
    let mut commits: Vec<_> =
        task.deadlines.iter().filter_map(|deadline| history.last_by(*deadline)).collect();
    commits.dedup();
    commits.retain(|commit| Some(*commit) != history.commits.first());
    let grade = |commit: &Commit| {
        let reading = repository.read(task.grader.machine, &commit.id, Scope::of(task.grader.exercise));
        (commit.clone(), grade_reading(task, reading).1)
    };
    commits.into_iter().map(grade).collect()
}
