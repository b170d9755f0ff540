//! What publishing would change, worked out as the server would work it out.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::edition::Edition;
use super::regrading::Regraded;
use crate::class::Marking;
use crate::folder::Folder;
use base::messages::Message;
use base::text;
use gradebook::results::{FINAL, Move, moves_between};
use gradebook::term::Assignment;
use gradebook::{Person, Policy};

#[derive(Default)]
pub struct Preview {
    /// Any of these keeps it from being published.
    pub problems: Vec<Message>,
    pub remarks: Vec<Message>,
    /// The exercises that are new or changed.
    pub checked: Vec<String>,
    /// Those that differ from the published ones.
    pub files: Vec<String>,
    pub assignments: Vec<Change>,
    /// The students' names.
    pub joining: Vec<String>,
    pub leaving: Vec<String>,
    pub moved: Vec<Move>,
    /// The new edition's number, once it is published.
    pub edition: Option<i64>,
}

#[derive(Serialize)]
pub struct Change {
    pub assignment: String,
    /// Where it is of that section alone.
    pub section: Option<String>,
    pub change: Kind,
    /// For a time.
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Removed,
    Frozen,
    Thawed,
    Exercise,
    Opens,
    Deadline,
    Closes,
}

impl Change {
    fn of(assignment: &Assignment, change: Kind) -> Self {
        Self { assignment: assignment.name.clone(), section: None, change, from: None, to: None }
    }

    pub fn message(&self) -> Message {
        let name = match &self.section {
            Some(section) => say!("publish.in-section", name = self.assignment, section = section),
            None => self.assignment.clone().into(),
        };
        let [from, to] =
            [&self.from, &self.to].map(|time| time.clone().map_or(say!("publish.no-time"), Message::from));
        match self.change {
            Kind::Added => say!("publish.added", name = name),
            Kind::Removed => say!("publish.removed", name = name),
            Kind::Frozen => say!("publish.frozen", name = name),
            Kind::Thawed => say!("publish.thawed", name = name),
            Kind::Exercise => say!("publish.exercise", name = name),
            Kind::Opens => say!("publish.opens", name = name, from = from, to = to),
            Kind::Deadline => say!("publish.deadline", name = name, from = from, to = to),
            Kind::Closes => say!("publish.closes", name = name, from = from, to = to),
        }
    }
}

/// `before` is `None` for a new assignment.
fn changed_times(before: Option<&Assignment>, now: &Assignment, sections: &[&str]) -> Vec<Change> {
    type TimeOf = fn(&Policy) -> Option<Timestamp>;
    let times: [(Kind, TimeOf); 3] = [
        (Kind::Opens, |rules| rules.serving.opens),
        (Kind::Deadline, |rules| rules.deadline),
        (Kind::Closes, |rules| rules.serving.closes),
    ];
    let mut changes = Vec::new();
    for (kind, time_of) in times {
        let times_of = |section| [before, Some(now)].map(|own| time_of(own?.rules.of_section(section)));
        let apart = sections.iter().copied().map(Some).filter(|section| times_of(*section) != times_of(None));
        for section in
            [None].into_iter().chain(apart).filter(|section| !times_of(*section).iter().all_equal())
        {
            let [from, to] = times_of(section).map(|time| time.map(|time| now.rules.show(time)));
            changes.push(Change { section: section.map(String::from), from, to, ..Change::of(now, kind) });
        }
    }
    changes
}

fn only_in(these: &[Person], others: &[Person]) -> Vec<String> {
    let keys: HashSet<_> = others.iter().map(|own| &own.key).collect();
    these.iter().filter(|own| !keys.contains(&own.key)).map(|own| text::visible(&own.name)).collect()
}

impl Preview {
    /// The roster and the assignments.
    pub(super) fn compare(&mut self, old: &Edition, new: &Edition, out: &Path) -> Result<()> {
        let (before, now) = (old.students(out)?, new.students(out)?);
        (self.joining, self.leaving) = (only_in(&now, &before), only_in(&before, &now));
        let sections = now.iter().filter_map(|own| own.section.as_deref()).unique().sorted().collect_vec();
        for now in &new.term.assignments {
            let (before, digest) = (old.term.named(&now.name), new.digest_of(&now.name));
            let kind = match before {
                None => Some(Kind::Added),
                Some(before) if before.is_frozen && !now.is_frozen => Some(Kind::Thawed),
                Some(before) if !before.is_frozen && now.is_frozen => Some(Kind::Frozen),
                Some(_) => (digest != old.digest_of(&now.name)).then_some(Kind::Exercise),
            };
            self.assignments.extend(kind.map(|kind| Change::of(now, kind)));
            self.assignments.extend(changed_times(before, now, &sections));
        }
        let gone = old.term.assignments.iter().filter(|own| new.term.named(&own.name).is_none());
        self.assignments.extend(gone.map(|own| Change::of(own, Kind::Removed)));
        Ok(())
    }

    /// Marks the class under both editions at one moment, so that only what the new one moves is listed. With no `old`,
    /// the new marks are compared with those in the results folder. It fails if the server could not use the new one.
    pub(super) fn find_moves(
        &mut self,
        folder: &Folder,
        old: Option<&Edition>,
        new: &Edition,
        regraded: &Regraded,
        jobs: usize,
    ) -> Result<()> {
        // A large term's results do not fit in memory.
        let kept = tempfile::tempdir_in(super::edition::folder_of(folder, new.number))?;
        let (now, nothing) = (Timestamp::now(), Regraded::default());
        let moved_since = |name: &str, results: Vec<u8>, since_written: &[Move]| {
            let Ok(before) = std::fs::read(kept.path().join(name)) else { return Ok(since_written.to_vec()) };
            moves_between(&before, &results, name, new.lang)
        };
        let (mut moved, mut remarks) = (Vec::new(), Vec::new());
        folder.db.snapshot(|db| {
            let marking =
                |edition, regraded| Marking { folder, db, edition, regraded, now, jobs, is_dry_run: true };
            if let Some(old) = old {
                let keep = |name: &str, results| Ok(std::fs::write(kept.path().join(name), results)?);
                let before = marking(old, &nothing)
                    .run(&mut |own| keep(&own.folder.name, serde_json::to_vec(&own.json())?));
                // The new edition may be the mend of one that no longer works.
                if let Ok(before) = before {
                    keep(FINAL, serde_json::to_vec(&before.term.book)?)?;
                }
            }
            let after = marking(new, regraded).run(&mut |own| {
                moved.extend(moved_since(&own.folder.name, serde_json::to_vec(&own.json())?, &own.moves)?);
                remarks.extend_from_slice(&own.warnings);
                Ok(())
            })?;
            moved.extend(moved_since(FINAL, serde_json::to_vec(&after.term.book)?, &after.term.moves)?);
            remarks.extend(after.term.warnings);
            Ok(())
        })?;
        self.moved = moved;
        self.remarks.extend(remarks.into_iter().unique().map(Message::from));
        Ok(())
    }
}
