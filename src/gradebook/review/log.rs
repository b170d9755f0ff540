//! Every action of an assignment, and what stands after them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;

use super::Step;
use super::action::{Action, Change, FORMAT, Score, SubjectPath, Value};
use crate::Merges;
use crate::results::migrations::format_of;
use base::files;
use engine::course::toml_file::TomlFile;

#[derive(Default)]
pub struct Reviews {
    entries: BTreeMap<SubjectPath, Vec<LogEntry>>,
    /// By author, the oldest first.
    pub(super) steps: HashMap<String, Vec<Step>>,
    /// By the id of an action that was undone: by whom, and when.
    undoings: HashMap<String, (String, Timestamp)>,
    known: HashSet<String>,
    files_read: HashSet<std::path::PathBuf>,
    /// Each subject is kept under the key that its person has after these.
    merges: Merges,
}

/// One action's word on one subject.
#[derive(Clone)]
pub struct LogEntry {
    pub action: String,
    pub author: String,
    pub time: Timestamp,
    pub value: Option<Value>,
    pub(super) replaces: Vec<String>,
}

impl LogEntry {
    pub fn ruling(&self) -> Option<&crate::Ruling> {
        if let Some(Value::Ruling(ruling)) = &self.value { Some(ruling) } else { None }
    }

    pub(super) fn score(&self) -> Option<&Score> {
        if let Some(Value::Score(score)) = &self.value { Some(score) } else { None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedFile {
    format: u32,
    #[serde(default)]
    action: Vec<Action>,
}

/// Empty if the file is gone, since one that has just grown has another name.
pub(crate) fn actions_in(path: &Path) -> Result<Vec<Action>> {
    let file = match TomlFile::read(path) {
        Err(_) if !path.exists() => return Ok(Vec::new()),
        read => read?,
    };
    let actions = match file.parse::<SavedFile>() {
        Ok(SavedFile { format: FORMAT, action }) => action,
        Err(error) if format_of(&file).ok().flatten().is_none_or(|format| format == FORMAT) => {
            return Err(error.context("cannot use a review; mend its file, or restore it"));
        }
        _ => return Err(file.error(&["format"], "a later gabarito saved these reviews; use that one")),
    };
    let has_bad_cost = |change: &Change| match &change.to {
        Some(Value::Item(item)) => !item.cost.is_finite(),
        Some(Value::Comment(comment)) => comment.cost.is_some_and(|cost| !cost.is_finite()),
        _ => false,
    };
    match actions.iter().position(|action| action.changes.iter().any(has_bad_cost)) {
        Some(index) => Err(file.error(&["action", &index.to_string()], "a `cost` must be a number")),
        None => Ok(actions),
    }
}

impl Reviews {
    /// The folder need not exist.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut reviews = Self::default();
        reviews.catch_up(folder).map(|()| reviews)
    }

    /// Reads the files that are new since the last time.
    pub fn catch_up(&mut self, folder: &Path) -> Result<()> {
        let merges =
            crate::results::term_of_reviews(folder).map(Merges::load).transpose()?.unwrap_or_default();
        if merges != self.merges {
            *self = Self { merges, ..Self::default() };
        }
        // An open desk may rename a file meanwhile, so the folder is listed until it shows nothing new.
        loop {
            let mut paths = if folder.exists() { files::children(folder)? } else { Vec::new() };
            paths.retain(|path| {
                files::extension_of(path) == "toml" && !self.files_read.contains(path) && !path.is_dir()
            });
            if paths.is_empty() {
                return Ok(());
            }
            for path in paths {
                actions_in(&path)?.into_iter().for_each(|action| self.add(action));
                self.files_read.insert(path);
            }
        }
    }

    /// A file may have been copied, so an action may come twice.
    pub(super) fn add(&mut self, Action { id, author, time, undoes, redoes, mut changes }: Action) {
        if !self.known.insert(id.clone()) {
            return;
        }
        if !self.merges.0.is_empty() {
            changes.iter_mut().for_each(|change| change.follow(&self.merges));
        }
        self.undoings.extend(undoes.clone().map(|other| (other, (author.clone(), time))));
        let subjects = changes.iter().map(|change| change.subject.clone()).collect();
        let steps = self.steps.entry(author.clone()).or_default();
        let place = steps.partition_point(|step| step.time <= time);
        steps.insert(place, Step { id: id.clone(), subjects, time, undoes, redoes });
        for Change { subject, replaces, to: value } in changes {
            let entry = LogEntry { action: id.clone(), author: author.clone(), time, value, replaces };
            self.entries.entry(subject).or_default().push(entry);
        }
    }

    /// All that was ever said of the subject.
    pub fn history(&self, subject: &SubjectPath) -> &[LogEntry] {
        self.entries.get(subject).map_or(&[], Vec::as_slice)
    }

    /// One entry for each action on these subjects that is not undone, the oldest first.
    pub(super) fn timeline(&self, subjects: &[SubjectPath]) -> Vec<&LogEntry> {
        let all = subjects.iter().flat_map(|subject| self.history(subject));
        let live = all.filter(|entry| !self.is_undone(&entry.action));
        live.unique_by(|entry| &entry.action).sorted_by_key(|entry| entry.time).collect()
    }

    /// These subjects as they stood at that time, with the items and comments that they name.
    pub(super) fn until(&self, time: Timestamp, mut subjects: Vec<SubjectPath>) -> Self {
        let mut then = Self::default();
        while let Some(subject) = subjects.pop() {
            let earlier = self.history(&subject).iter().filter(|entry| entry.time <= time).cloned();
            let earlier = earlier.collect_vec();
            for entry in &earlier {
                then.undoings
                    .extend(self.undoing(&entry.action).map(|own| (entry.action.clone(), own.clone())));
                match &entry.value {
                    Some(Value::Score(own)) => {
                        subjects.extend(own.items.iter().map(|id| SubjectPath::item(id)))
                    }
                    Some(Value::Placement(own)) => subjects.push(SubjectPath::comment(&own.comment)),
                    _ => {}
                }
            }
            then.entries.insert(subject, earlier);
        }
        then
    }

    /// How many actions it holds. It only grows.
    pub fn count(&self) -> usize {
        self.known.len()
    }

    /// Who undid the action, and when.
    pub fn undoing(&self, action: &str) -> Option<&(String, Timestamp)> {
        self.undoings.get(action)
    }

    /// What nobody has replaced or undone.
    pub fn in_force(&self, subject: &SubjectPath) -> Vec<&LogEntry> {
        let history = self.history(subject);
        let live = || history.iter().filter(|entry| !self.is_undone(&entry.action));
        let mut to_visit: Vec<_> = live().flat_map(|entry| &entry.replaces).collect();
        let mut replaced = HashSet::new();
        // Whoever replaced an action that is now undone had also left behind what that one replaced.
        while let Some(id) = to_visit.pop() {
            if replaced.insert(id) && self.is_undone(id) {
                let undone = history.iter().filter(|entry| entry.action == *id);
                to_visit.extend(undone.flat_map(|entry| &entry.replaces));
            }
        }
        live().filter(|entry| !replaced.contains(&entry.action)).collect()
    }

    /// One entry for each opinion that stands on `subjects`. More than one is a disagreement.
    pub fn sides(&self, subjects: &[SubjectPath]) -> Vec<&LogEntry> {
        let mut sides: Vec<&LogEntry> = Vec::new();
        for entry in subjects.iter().flat_map(|subject| self.in_force(subject)) {
            if !sides.iter().any(|side| Value::agree(side.value.as_ref(), entry.value.as_ref())) {
                sides.push(entry);
            }
        }
        sides.sort_by_key(|side| (&side.author, side.time));
        sides
    }

    /// `None` if it was removed, or reviewers disagree on it.
    pub fn settled(&self, subject: &SubjectPath) -> Option<&Value> {
        match self.sides(std::slice::from_ref(subject))[..] {
            [only] => only.value.as_ref(),
            _ => None,
        }
    }

    /// What all who now disagree had before them.
    pub fn last_agreed(&self, subject: &SubjectPath) -> Option<&Value> {
        let history = self.history(subject);
        let ancestors = |entry: &LogEntry| {
            let (mut found, mut to_visit) = (HashSet::new(), entry.replaces.clone());
            while let Some(id) = to_visit.pop() {
                let earlier =
                    history.iter().filter(|earlier| earlier.action == id && found.insert(id.clone()));
                to_visit.extend(earlier.flat_map(|earlier| earlier.replaces.clone()));
            }
            found
        };
        let ancestries: Vec<_> = self.in_force(subject).into_iter().map(ancestors).collect();
        let is_common =
            |entry: &&LogEntry| ancestries.iter().all(|ancestry| ancestry.contains(&entry.action));
        let common = history.iter().filter(|entry| ancestries.len() > 1 && is_common(entry));
        common.max_by_key(|entry| ancestors(entry).len())?.value.as_ref()
    }

    pub fn subjects(&self) -> impl Iterator<Item = &SubjectPath> {
        self.entries.keys()
    }

    /// Those whose path starts with `prefix`, the oldest first.
    pub fn subjects_under(&self, prefix: &SubjectPath) -> Vec<&SubjectPath> {
        let under = self.entries.range(prefix..).take_while(|(subject, _)| subject.0.starts_with(&prefix.0));
        let dated = under.map(|(subject, history)| (history.iter().map(|entry| entry.time).min(), subject));
        dated.sorted_unstable().map(|(_, subject)| subject).collect()
    }

    pub fn is_undone(&self, action: &str) -> bool {
        self.undoings.contains_key(action)
    }

    /// Whether all that is in force on the subject is just this value.
    pub fn stands(&self, subject: &SubjectPath, value: Option<&Value>) -> bool {
        let entries = self.in_force(subject);
        entries.iter().all(|entry| entry.value.as_ref() == value) && (value.is_none() || !entries.is_empty())
    }

    /// What the author of `entry` had in sight.
    pub fn replaced_by(&self, subject: &SubjectPath, entry: &LogEntry) -> Vec<&LogEntry> {
        self.history(subject).iter().filter(|earlier| entry.replaces.contains(&earlier.action)).collect()
    }

    /// The entry since which `holds` has been true of the subject, if it is true now.
    pub fn origin(&self, subject: &SubjectPath, holds: impl Fn(&Value) -> bool) -> Option<&LogEntry> {
        let fits = |entry: &&LogEntry| entry.value.as_ref().is_some_and(&holds);
        let latest = self.in_force(subject).into_iter().find(fits);
        let earlier = |entry: &&LogEntry| self.replaced_by(subject, entry).into_iter().find(fits);
        // A file that was edited by hand may go round in a circle.
        std::iter::successors(latest, earlier).take(self.history(subject).len()).last()
    }
}
