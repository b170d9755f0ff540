//! One assignment on the desk. What takes the whole class to work out is kept, so that a page costs the same
//! whatever the size of the class.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::slice;

use anyhow::Result;

use super::address::{Address, View};
use super::queue::Queue;
use super::stamp::Stamp;
use base::digest;
use gradebook::mistakes::{self, MistakeGroup};
use gradebook::results::{self, APPLIED, AssignmentFolder, GRADED, Stored};
use gradebook::review::{Changes, Journal, Reviews, SubjectPath, Value};
use gradebook::{Gradebook, Register, Roll, Row};
use syntax::similarity::Alike;

pub struct Assignment {
    pub folder: AssignmentFolder,
    pub stored: Stored,
    pub roll: Roll,
    pub reviews: Reviews,
    pub queue: Queue,
    /// Those that a person scores, for some hand-in.
    pub awaited_rules: BTreeSet<String>,
    pub groups: Vec<MistakeGroup>,
    pub alike: Alike,
    /// For each alike pair.
    pub pair_subjects: Vec<SubjectPath>,
    /// For each hand-in of the batch, its place in the queue.
    pub work_of_handin: Vec<Option<usize>>,
    /// Each is one subject, or the scores of one team.
    pub disputes: Vec<Vec<SubjectPath>>,
    journal: Journal,
    run_stamp: Stamp,
    reviews_stamp: Stamp,
}

fn run_stamp(folder: &AssignmentFolder, stored: &Stored) -> Stamp {
    Stamp::of(&[folder.path.join(GRADED), folder.path.join(APPLIED), stored.policy.marks_path.clone()])
}

impl Assignment {
    pub fn open(folder: AssignmentFolder, jobs: usize) -> Result<Self> {
        let (reviews_stamp, stored) = (Stamp::of(slice::from_ref(&folder.reviews)), Stored::load(&folder)?);
        let (run_stamp, reviews) = (run_stamp(&folder, &stored), Reviews::load(&folder.reviews)?);
        let gradebook = Gradebook::new(stored.with(&reviews), &mut Register::load(&folder.root)?)?;
        let (mut queue, alike) = (Queue::of(&gradebook.rows), results::alike_in(&folder, &gradebook, jobs)?);
        let groups = mistakes::groups(queue.works.iter().map(|work| gradebook.rows[work.row].report));
        for (index, group) in groups.iter().enumerate() {
            group.members.iter().for_each(|&member| queue.works[member].mistakes.push(index));
        }
        let mut work_of_handin = vec![None; stored.batch.handins.len()];
        for (index, work) in queue.works.iter().enumerate() {
            if let Some(handin) = gradebook.rows[work.row].handin_index {
                work_of_handin[handin] = Some(index);
            }
        }
        let reports = gradebook.rows.iter().filter_map(|row| row.report);
        let awaited = reports.flat_map(|report| report.rules_for_a_person());
        let mut assignment = Self {
            awaited_rules: awaited.map(|rule| rule.name.clone()).collect(),
            pair_subjects: alike.pairs.iter().map(|pair| gradebook.subject_of(pair)).collect(),
            roll: gradebook.roll,
            journal: Journal::new(&folder.reviews),
            disputes: Vec::new(),
            folder,
            stored,
            reviews,
            queue,
            groups,
            alike,
            work_of_handin,
            run_stamp,
            reviews_stamp,
        };
        assignment.restate_all()?;
        Ok(assignment)
    }

    pub fn catch_up(&mut self, jobs: usize) -> Result<()> {
        let reviews_stamp = Stamp::of(slice::from_ref(&self.folder.reviews));
        if run_stamp(&self.folder, &self.stored) != self.run_stamp {
            let stale = std::mem::replace(self, Self::open(self.folder.clone(), jobs)?);
            self.journal = stale.journal;
        } else if reviews_stamp != self.reviews_stamp {
            (self.reviews, self.reviews_stamp) = (Reviews::load(&self.folder.reviews)?, reviews_stamp);
            self.restate_all()?;
        }
        Ok(())
    }

    pub fn row(&self, work: usize) -> Result<Row<'_>> {
        self.roll.row(self.queue.works[work].row, self.stored.with(&self.reviews))
    }

    pub fn address(&self, view: View, of: &str) -> Address {
        Address { assignment: self.folder.name.clone(), view, of: of.into(), find: String::new() }
    }

    pub fn address_of(&self, work: usize) -> Address {
        self.address(View::Student, &self.queue.works[work].token)
    }

    /// A digest of what other desks have said of `subjects`. Each command sends back its page's, so that one from an
    /// outdated page can be refused.
    pub fn seen_of(&self, subjects: &[SubjectPath], version: &str) -> String {
        let history = subjects.iter().flat_map(|subject| self.reviews.history(subject));
        let others = history.map(|entry| &*entry.action).filter(|action| !self.journal.has_saved(action));
        digest::of_parts(others.chain([version]))
    }

    pub fn seen_of_work(&self, work: usize, row: &Row) -> String {
        self.seen_of(&self.queue.works[work].subjects(), row.digest.unwrap_or_default())
    }

    /// `only` is the one hand-in that the changes bear on, if there is only one and they settle no disagreement.
    pub fn save(&mut self, author: &str, changes: Changes, only: Option<usize>) -> Result<()> {
        let earlier = self.journal.file();
        self.journal.save(&mut self.reviews, author, changes, None)?;
        self.after_saving(earlier, only)
    }

    pub fn undo(&mut self, author: &str, action: &str) -> Result<()> {
        let (kept, earlier) = (self.made_by_and_in_use(action), self.journal.file());
        self.journal.save(&mut self.reviews, author, kept, Some(action))?;
        self.after_saving(earlier, None)
    }

    /// The items and comments that `action` made, and that others have since given to someone.
    fn made_by_and_in_use(&self, action: &str) -> Changes {
        let reviews = &self.reviews;
        let entries = || reviews.subjects().flat_map(|subject| reviews.in_force(subject));
        let is_used = |subject: &SubjectPath| {
            entries().filter(|entry| entry.action != action).any(|entry| match &entry.value {
                Some(Value::Score(score)) => score.items.iter().any(|id| SubjectPath::item(id) == *subject),
                Some(Value::Placement(placement)) => SubjectPath::comment(&placement.comment) == *subject,
                _ => false,
            })
        };
        let is_made =
            |subject: &SubjectPath| subject.person().is_none() && reviews.history(subject).len() == 1;
        let kept = reviews.subjects_of(action).filter(|subject| is_made(subject) && is_used(subject));
        kept.map(|subject| (subject.clone(), reviews.settled(subject).cloned())).collect()
    }

    fn after_saving(&mut self, earlier_file: Option<PathBuf>, only: Option<usize>) -> Result<()> {
        self.reviews_stamp.accept(&Vec::from_iter(earlier_file.into_iter().chain(self.journal.file())));
        match only {
            Some(work) => self.restate(work),
            None => self.restate_all(),
        }
    }

    fn restate(&mut self, work: usize) -> Result<()> {
        let row = self.roll.row(self.queue.works[work].row, self.stored.with(&self.reviews))?;
        self.queue.restate(work, &row, self.reviews.assessment(&row.owners).given);
        Ok(())
    }

    fn restate_all(&mut self) -> Result<()> {
        (0..self.queue.works.len()).try_for_each(|work| self.restate(work))?;
        self.queue.apply_shares(self.reviews.shares());
        let others = self.reviews.subjects().filter(|subject| subject.kind() != "score");
        let scores = self.queue.works.iter().map(|work| work.subjects());
        let all = others.map(|subject| vec![subject.clone()]).chain(scores);
        self.disputes = all.filter(|subjects| self.reviews.sides(subjects).len() > 1).collect();
        Ok(())
    }
}
