//! Noticing that a review is finished, wherever that was done.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::letters;
use crate::app::App;
use crate::marks::{Enrolled, Reader};
use base::messages::Lang;
use gradebook::ReviewState;
use gradebook::review::{Reviews, SubjectPath};

pub struct Watch {
    /// Earlier reviews are no news.
    since: Timestamp,
    /// How many actions each assignment's journal had at the last look.
    seen: HashMap<String, usize>,
}

pub enum Readiness {
    Ready,
    /// The student's pages do not show it yet.
    Withheld,
    Unfinished,
}

impl Watch {
    pub fn since(since: Timestamp) -> Self {
        Self { since, seen: HashMap::new() }
    }

    /// Each owner's key, with the version that was read.
    fn finished_in(&self, reviews: &Reviews) -> Vec<(String, String)> {
        let finished = |key: &str| {
            let finish =
                reviews.last_finish(&[key.into()]).filter(|finish| finish.entry.time >= self.since)?;
            Some((key.to_owned(), finish.version.to_owned()))
        };
        let scores = reviews.subjects_under(&SubjectPath::score(""));
        scores.into_iter().filter_map(SubjectPath::person).filter_map(finished).collect()
    }

    pub fn look(&mut self, app: &App) -> Result<()> {
        let current = app.current();
        for live in &current.live.assignments {
            let name = &live.folder.name;
            let news = app.journals.read(&live.folder, |reviews| {
                let is_new = self.seen.get(name) != Some(&reviews.count());
                Ok(is_new.then(|| (reviews.count(), self.finished_in(reviews))))
            })?;
            let Some((count, finished)) = news else { continue };
            let mut readers = Vec::new();
            for (key, version) in &finished {
                let team = app.teams.of(&current, live, key)?;
                readers.extend(team.into_iter().map(|member| (member, version)));
            }
            app.db().write_quickly(|db| {
                readers.iter().try_for_each(|(key, version)| letters::review(db, key, name, version))
            })?;
            self.seen.insert(name.clone(), count);
        }
        Ok(())
    }
}

/// As the student would find it now.
pub fn readiness(app: &App, key: &str, assignment: &str) -> Result<Readiness> {
    let Ok(student) = Enrolled::new(app, key) else { return Ok(Readiness::Unfinished) };
    Ok(match student.marks(Reader::Student, Lang::En)?.of(assignment) {
        Some(own) if own.is_withheld => Readiness::Withheld,
        Some(own) if matches!(own.review_state, ReviewState::Done) => Readiness::Ready,
        _ => Readiness::Unfinished,
    })
}
