//! Noticing whose marks have moved, without working out everyone's each time.
//!
//! Each writing of the gradebook leaves a summary. Students whose part of it changed are looked at first. The others
//! follow a few at a time, for what a summary does not show, such as a review that was begun.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use anyhow::Result;
use itertools::Itertools;

use crate::app::{App, Current};
use crate::log;
use crate::lti::courses;
use crate::lti::scores::{self, Place};
use crate::lti::wanted::{Standing, Wanted};
use crate::marks::Enrolled;

/// Of each round, before it leaves the machine to others for a tick.
const LONGEST_LOOK: Duration = Duration::from_millis(250);
const UNCHANGED_EVERY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Follower {
    seen: Weak<Current>,
    /// By a student's key: their cells in the platforms, each with the column that fills it.
    places: HashMap<String, Vec<(Place, String)>>,
    /// By key: a digest of their summary and their places, when they were last looked at.
    digests: HashMap<String, u64>,
    changed: Vec<(String, u64)>,
    unchanged: VecDeque<String>,
    swept: Option<Instant>,
}

fn digest_of(current: &Current, key: &str, places: &[(Place, String)]) -> u64 {
    let mut hasher = DefaultHasher::new();
    places.hash(&mut hasher);
    if let Some(student) = current.summary.student(key).map(|listed| &listed.term) {
        (student.final_mark.map(f64::to_bits), student.provisional).hash(&mut hasher);
        for cell in &student.marks {
            [cell.score, cell.max_score].map(|number| number.map(f64::to_bits)).hash(&mut hasher);
            (cell.provisional, cell.counts as u8, cell.status.map(|status| status as u8)).hash(&mut hasher);
        }
    }
    hasher.finish()
}

impl Follower {
    /// Returns whether some student who changed is yet to be looked at.
    pub fn follow(&mut self, app: &App, has_news: bool) -> Result<bool> {
        let current = app.current();
        if has_news || !self.seen.ptr_eq(&Arc::downgrade(&current)) {
            self.seen = Weak::new();
            self.sort_out(app, &current)?;
            self.seen = Arc::downgrade(&current);
        }
        let (began, mut found, mut settled) = (Instant::now(), Vec::new(), Vec::new());
        while began.elapsed() < LONGEST_LOOK
            && let Some((key, digest)) = self.changed.pop()
        {
            if self.look(app, &key, &mut found) {
                settled.push((key, digest));
            }
        }
        if self.swept.is_none_or(|last| last.elapsed() > UNCHANGED_EVERY)
            && let Some(key) = self.unchanged.pop_front()
        {
            self.swept = Some(Instant::now());
            if !self.look(app, &key, &mut found) {
                self.digests.remove(&key);
            }
        }
        if !found.is_empty() {
            // Each start looks at everyone again.
            let saved = app.db().write_quickly(|db| {
                found.iter().try_for_each(|(place, wanted)| scores::want(db, place, *wanted))
            });
            saved.inspect_err(|_| self.seen = Weak::new())?;
        }
        self.digests.extend(settled);
        Ok(!self.changed.is_empty())
    }

    fn sort_out(&mut self, app: &App, current: &Current) -> Result<()> {
        let (items, students) = app.db().read(|db| Ok((courses::items(db)?, scores::students(db)?)))?;
        let items = items.into_iter().filter(|item| !item.is_gone).into_group_map_by(|item| item.course);
        self.places.clear();
        for (key, course, subject) in
            students.into_iter().filter(|(key, ..)| current.students.contains_key(key))
        {
            for item in items.get(&course).into_iter().flatten() {
                let place = Place { item: item.id, subject: subject.clone() };
                self.places.entry(key.clone()).or_default().push((place, item.assignment.clone()));
            }
        }
        let digests = self.places.iter().map(|(key, places)| (key.clone(), digest_of(current, key, places)));
        self.changed = digests.filter(|(key, digest)| self.digests.get(key) != Some(digest)).collect();
        for (key, _) in &self.changed {
            self.digests.remove(key);
        }
        let waiting: HashSet<_> = self.unchanged.iter().collect();
        let others = self.digests.keys().filter(|key| !waiting.contains(key)).cloned().collect_vec();
        self.unchanged.extend(others);
        Ok(())
    }

    /// Returns whether all of theirs was found. One student's trouble must not hold up the class.
    fn look(&self, app: &App, key: &str, found: &mut Vec<(Place, Wanted)>) -> bool {
        let (Some(places), Ok(student)) = (self.places.get(key), Enrolled::new(app, key)) else {
            return false;
        };
        // As of the last writing, which has weighed the class's doubts about each deadline that had passed.
        let student = Enrolled { now: student.now.min(student.current.summary.time), ..student };
        let wanted = Standing::of(&student).and_then(|standing| {
            places.iter().map(|(_, column)| standing.wanted(column)).collect::<Result<Vec<_>>>()
        });
        let Ok(wanted) = wanted.inspect_err(|error| log::trouble("working out a mark for a platform", error))
        else {
            return false;
        };
        found.extend(
            places.iter().zip(&wanted).filter_map(|((place, _), wanted)| Some((place.clone(), (*wanted)?))),
        );
        wanted.iter().all(Option::is_some)
    }
}
