//! What one sender handed in: their latest submission, and from a repository the others that may count.

use serde::{Deserialize, Serialize};

use super::intake::{Commit, Entry, GitCache, History, Sender};
use super::received::Received;
use super::record::{Record, Status, sources_of};
use super::schedule::Schedule;
use super::versions::{self, Search};
use base::fault::{Result, Unusable};
use base::text;
use engine::grade::{Grader, Options};
use engine::handin::{HandedOut, Handin, Scope};
use engine::program::Plan;
use engine::submission::{Submission, SubmissionTime};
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
    /// The other commits that were graded, on any branch.
    pub earlier: Vec<(Commit, R)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elsewhere: Option<Elsewhere>,
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    pub received: Option<Received<R>>,
}

/// Where the work was found, since its own place had none.
#[derive(Clone, Serialize, Deserialize)]
pub struct Elsewhere {
    pub path: String,
    /// It bears the assignment's name, and the student has no other program that does.
    pub is_likely: bool,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub grader: &'a Grader<'a>,
    pub options: Options<'a>,
    pub max_score: f64,
    pub schedule: &'a Schedule,
    pub git_cache: &'a GitCache,
}

impl<R> GradedHandin<R> {
    pub(crate) fn records(&self) -> impl Iterator<Item = &R> {
        let others = self.received.iter().flat_map(|received| &received.others);
        [&self.latest].into_iter().chain(self.earlier.iter().map(|(_, record)| record)).chain(others)
    }

    pub(crate) fn records_mut(&mut self) -> impl Iterator<Item = &mut R> {
        let others = self.received.iter_mut().flat_map(|received| &mut received.others);
        [&mut self.latest].into_iter().chain(self.earlier.iter_mut().map(|(_, record)| record)).chain(others)
    }

    /// In the order of [`Self::records`].
    pub(crate) fn into_records(self) -> impl Iterator<Item = R> {
        let others = self.received.into_iter().flat_map(|received| received.others);
        [self.latest].into_iter().chain(self.earlier.into_iter().map(|(_, record)| record)).chain(others)
    }

    pub(crate) fn with_records<S>(
        &self,
        convert: impl Fn(&R) -> anyhow::Result<S>,
    ) -> anyhow::Result<GradedHandin<S>> {
        let earlier = self.earlier.iter().map(|(commit, record)| Ok((commit.clone(), convert(record)?)));
        let received = self.received.as_ref().map(
            |Received { authors, others, order, is_waiting, changed_after_review }| {
                let others = others.iter().map(&convert).collect::<anyhow::Result<_>>()?;
                anyhow::Ok(Received {
                    authors: authors.clone(),
                    others,
                    order: order.clone(),
                    is_waiting: *is_waiting,
                    changed_after_review: *changed_after_review,
                })
            },
        );
        Ok(GradedHandin {
            received: received.transpose()?,
            name: self.name.clone(),
            sender: self.sender.clone(),
            is_typed_text: self.is_typed_text,
            team: self.team.clone(),
            latest: convert(&self.latest)?,
            history: self.history.clone(),
            elsewhere: self.elsewhere.clone(),
            earlier: earlier.collect::<anyhow::Result<_>>()?,
        })
    }
}

impl GradedHandin {
    pub(super) fn grade(task: Task, entry: &Entry) -> Self {
        let in_place = Self::grade_place(task, entry);
        // A record keeps no source that is as the course gave it.
        let is_attempt = |record: &Record| !record.sources.is_empty();
        let is_work = |record: &Record| record.error.is_some() || record.automatic_score() > 0.0;
        if in_place.records().any(is_work) {
            return in_place;
        }
        let has_attempt = in_place.records().any(is_attempt);
        let mut best = in_place;
        for (place, entry) in entry.other_places(task.grader.machine, task.git_cache, task.grader.exercise) {
            if best.best_score() >= task.max_score {
                break;
            }
            let found = Self::grade_place(task, &entry);
            let is_likely = place.bears_the_name && !has_attempt;
            let is_all_there_is = is_likely && best.elsewhere.is_none() && found.has_work();
            let gain = found.best_score() - best.best_score();
            if gain > 0.0 || (gain == 0.0 && is_all_there_is) {
                let path = text::brief(if place.path.is_empty() { "." } else { &place.path }, 80);
                best = Self { elsewhere: Some(Elsewhere { path, is_likely }), ..found };
            }
        }
        best
    }

    fn grade_place(task: Task, entry: &Entry) -> Self {
        let reading = entry.is_on_disk().then(|| entry.read(Scope::of(task.grader.exercise))).transpose();
        let handin = reading.as_ref().ok().and_then(Option::as_ref);
        let named = Self::named(entry, handin);
        let checkout = handin.filter(|_| entry.repository.is_some()).map(versions::digest_of);
        let submission = reading.map(|handin| Some(Submission::new(handin?, None)));
        let mut graded = Self { latest: Record::grade(task.grader, submission, task.options), ..named };
        if let Some(repository) = &entry.repository {
            Search::run(task, &repository.reader(task.grader.machine, task.git_cache), &mut graded, checkout);
        }
        graded
    }

    pub(crate) fn has_work(&self) -> bool {
        self.latest.status != Status::Missing
    }

    /// Of any of its submissions, before review and lateness.
    pub(crate) fn best_score(&self) -> f64 {
        self.records().map(Record::automatic_score).fold(0.0, f64::max)
    }

    /// `None` where that commit of its `history` was not graded.
    pub(crate) fn record_in(&self, history: &History, commit: &Commit) -> Option<&Record> {
        let id = commit.twin.as_ref().unwrap_or(&commit.id);
        let earlier = || self.earlier.iter().find(|(graded, _)| graded.id == *id).map(|(_, record)| record);
        if history.latest.as_ref() == Some(id) { Some(&self.latest) } else { earlier() }
    }

    /// Gives the latest submission its time. One that a roster or a worksheet has `listed` beats a commit's.
    pub(crate) fn date(&mut self, listed: Option<SubmissionTime>) {
        if self.received.is_some() {
            return;
        }
        let commit =
            self.history.iter().flatten().find_map(|history| history.find(history.latest.as_deref()));
        self.latest.time = listed.or(commit.and_then(Commit::submitted));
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
