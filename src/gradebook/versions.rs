//! Grading those commits of a repository that could earn more than the ones already graded.

use std::collections::{HashMap, HashSet};

use crate::handin::{GradedHandin, Task};
use crate::intake::{Commit, History, Reader, Version};
use crate::schedule::{self, Deadline};
use crate::scoring::{Attempt, Terms};
use crate::{Record, Status};
use base::digest;
use base::fault::Fault;
use engine::handin::{Handin, Scope};
use engine::submission::Submission;

/// Of one hand-in. If one more could win, the mark is held.
pub const MOST_VERSIONS: usize = 40;

pub struct Search<'a, 'r> {
    task: Task<'a>,
    reader: &'a Reader<'r>,
    graded: &'a mut GradedHandin,
    history: History,
    /// Of the files on disk.
    checkout: Option<String>,
    /// The commit that was graded for each hand-in's digest.
    seen: HashMap<String, String>,
    tried: HashSet<String>,
    /// Those in the team file of each commit that was graded.
    teams: HashMap<String, Vec<String>>,
}

pub fn digest_of(handin: &Handin) -> String {
    digest::of_parts(handin.files.iter().flat_map(|(path, file)| [path.as_bytes(), &file.bytes]))
}

impl<'a, 'r> Search<'a, 'r> {
    /// `graded` has the record of the files on disk, and `checkout` is their digest. It gains the history.
    pub fn run(
        task: Task<'a>,
        reader: &'a Reader<'r>,
        graded: &'a mut GradedHandin,
        checkout: Option<String>,
    ) {
        let history = match reader.history(Scope::of(task.grader.exercise).folder) {
            Ok(history) => history,
            Err(error) => return graded.history = Some(Err(format!("{error:#}"))),
        };
        let (seen, tried, teams) = Default::default();
        let mut search =
            Self { task, reader, graded, history: history.clone(), checkout, seen, tried, teams };
        if let Some(head) = history.find(history.head.as_deref()) {
            search.grade(head);
        }
        for deadline in task.schedule.deadlines.iter().map(Some).chain([None]) {
            search.under(&history, deadline);
        }
        search.finish();
    }

    /// With no deadline it also serves a student whose time is listed.
    fn under(&mut self, history: &History, deadline: Option<&Deadline>) {
        let contenders = schedule::contenders(history, deadline);
        let most_days = contenders.last().map_or(0, |(_, days)| *days);
        for slip_days in 0..=self.task.schedule.slip_days.min(most_days) {
            let terms = schedule::terms(deadline, self.task.max_score, slip_days);
            for &(commit, days_late) in &contenders {
                if self.tried.contains(&commit.id) {
                    continue;
                }
                if self.tried.len() >= MOST_VERSIONS || !self.could_win(days_late, &contenders, &terms) {
                    break;
                }
                self.grade(commit);
            }
        }
    }

    /// Of two equal marks the less late counts, as it spends fewer slip days.
    fn could_win(&self, days_late: i64, contenders: &[(&Commit, i64)], terms: &Terms) -> bool {
        let at_best = terms.score(Attempt { earned: terms.max_score, days_late }).score;
        let beats_it = |&(rival, rivals_days): &(&Commit, i64)| {
            let is_known = rival.claimed.is_none() && self.tried.contains(&rival.id);
            let rival = is_known.then(|| self.history.find(Some(&rival.id))).flatten();
            let record = rival.and_then(|rival| self.graded.record_in(&self.history, rival));
            record.and_then(|record| record.report.as_ref()).is_some_and(|report| {
                let score = terms.score(Attempt { earned: report.score, days_late: rivals_days }).score;
                score > at_best || (score == at_best && (rivals_days <= days_late || score == 0.0))
            })
        };
        !contenders.iter().any(beats_it)
    }

    /// One that cannot be read gets no record, which holds the mark if it could have won.
    fn grade(&mut self, commit: &Commit) {
        self.tried.insert(commit.id.clone());
        let Some(known) = self.history.commits.iter_mut().find(|known| known.id == commit.id) else { return };
        let reading = match self.reader.version(commit, Scope::of(self.task.grader.exercise)) {
            Ok(Version { handin, absent_submodule }) => {
                known.absent_submodule = absent_submodule;
                Ok(handin)
            }
            Err(Fault::Student(unusable)) => Err(unusable.into()),
            Err(_) => return,
        };
        if let Ok(Some(handin)) = &reading {
            let digest = digest_of(handin);
            if let Some(twin) = self.seen.get(&digest) {
                return known.twin = Some(twin.clone());
            }
            self.seen.insert(digest.clone(), commit.id.clone());
            if self.checkout == Some(digest) {
                return self.history.latest = Some(commit.id.clone());
            }
            self.teams.insert(commit.id.clone(), handin.team());
        }
        let submission = reading.map(|handin| Some(Submission::new(handin?, commit.submitted())));
        let record = Record::grade(self.task.grader, submission, self.task.options);
        self.graded.earlier.push((known.clone(), Record { commit: Some(commit.id.clone()), ..record }));
    }

    /// With no files on disk, the latest submission is `HEAD`'s, or else the best that was found.
    fn finish(mut self) {
        let GradedHandin { latest, earlier, team, .. } = &mut *self.graded;
        let rank = |index: &usize| {
            let (commit, record) = &earlier[*index];
            (Some(&commit.id) == self.history.head.as_ref(), record.automatic_score(), commit.time)
        };
        let with_files = (0..earlier.len()).filter(|&index| earlier[index].1.status != Status::Missing);
        let best = with_files.reduce(|best, other| if rank(&other) > rank(&best) { other } else { best });
        if let Some(best) = best.filter(|_| latest.files.is_empty() && latest.status != Status::Error) {
            let (commit, record) = earlier.remove(best);
            (*latest, *team) = (record, self.teams.remove(&commit.id).unwrap_or_default());
            self.history.latest = Some(commit.id);
        }
        self.graded.history = Some(Ok(self.history));
    }
}
