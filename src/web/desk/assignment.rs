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
use gradebook::review::{Journal, Reviews, SubjectPath};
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
    marks_stamp: Stamp,
    reviews_stamp: Stamp,
}

/// Those that change when a run gives the assignment other records or rules.
pub fn run_files(folder: &AssignmentFolder) -> [PathBuf; 2] {
    [folder.path.join(GRADED), folder.path.join(APPLIED)]
}

impl Assignment {
    /// Each stamp is taken before its files are read, so that no change slips between the two.
    pub fn open(folder: AssignmentFolder, jobs: usize) -> Result<Self> {
        let (run_stamp, mut stored) = (Stamp::of(&run_files(&folder)), Stored::load(&folder)?);
        let marks_stamp = Stamp::of(slice::from_ref(&stored.policy.marks_path));
        if stored.policy.marks_path.exists() {
            stored.policy.read_marks()?;
        }
        let reviews_stamp = Stamp::of(slice::from_ref(&folder.reviews));
        let reviews = Reviews::load(&folder.reviews)?;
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
            marks_stamp,
            reviews_stamp,
        };
        assignment.restate_all()?;
        Ok(assignment)
    }

    /// It goes on writing the files that its `stale` reading began.
    pub fn after(mut self, stale: Option<Self>) -> Self {
        if let Some(stale) = stale {
            self.journal = stale.journal;
        }
        self
    }

    pub fn is_of_the_last_run(&self) -> bool {
        Stamp::of(&run_files(&self.folder)) == self.run_stamp
            && Stamp::of(slice::from_ref(&self.stored.policy.marks_path)) == self.marks_stamp
    }

    pub fn catch_up_with_reviews(&mut self) -> Result<()> {
        let stamp = Stamp::of(slice::from_ref(&self.folder.reviews));
        if stamp != self.reviews_stamp {
            self.reviews = Reviews::load(&self.folder.reviews)?;
            self.restate_all()?;
            self.reviews_stamp = stamp;
        }
        Ok(())
    }

    pub fn row(&self, work: usize) -> Result<Row<'_>> {
        self.roll.row(self.queue.works[work].row, self.stored.with(&self.reviews))
    }

    pub fn address(&self, view: View, of: &str) -> Address {
        Address { assignment: self.folder.name.clone(), view, of: of.into(), ..Address::default() }
    }

    pub fn address_of(&self, work: usize) -> Address {
        self.address(View::Student, &self.queue.works[work].token)
    }

    /// A digest of what stands on `subjects`. Each command sends back its page's, to say what it replaces.
    pub fn seen_of(&self, subjects: &[SubjectPath]) -> String {
        let entries = subjects.iter().flat_map(|subject| self.reviews.in_force(subject));
        digest::of_parts(BTreeSet::from_iter(entries.map(|entry| &entry.action)))
    }

    /// Of the files, the score, and the comments that move it.
    pub fn seen_of_work(&self, work: usize, row: &Row) -> String {
        let mut subjects = self.queue.works[work].subjects();
        let with_points = row.comments.iter().filter(|comment| comment.cost.is_some());
        subjects.extend(with_points.map(|comment| comment.subject.clone()));
        digest::of_parts([&self.seen_of(&subjects), row.digest.unwrap_or_default()])
    }

    /// `action` is saved in the author's name. `only` is the one hand-in that it bears on, if there is only one and it
    /// settles no disagreement.
    pub fn write(
        &mut self,
        author: &str,
        only: Option<usize>,
        action: impl FnOnce(&mut Journal, &mut Reviews) -> Result<()>,
    ) -> Result<()> {
        let earlier = self.journal.file_of(author);
        action(&mut self.journal, &mut self.reviews)?;
        self.reviews_stamp.accept(&Vec::from_iter(earlier.into_iter().chain(self.journal.file_of(author))));
        match only.filter(|&work| self.queue.shares_no_owner(work)) {
            Some(work) => self.restate(work),
            None => self.restate_all(),
        }
    }

    fn restate(&mut self, work: usize) -> Result<()> {
        let row = self.roll.row(self.queue.works[work].row, self.stored.with(&self.reviews))?;
        self.queue.restate(work, &row, &self.reviews);
        Ok(())
    }

    fn restate_all(&mut self) -> Result<()> {
        (0..self.queue.works.len()).try_for_each(|work| self.restate(work))?;
        self.queue.apply_shares(self.reviews.shares());
        // Of two rulings the later stands, so they are never in dispute.
        let others = self.reviews.subjects().filter(|subject| !matches!(subject.kind(), "score" | "ruling"));
        let scores = self.queue.works.iter().map(|work| work.subjects());
        let all = others.map(|subject| vec![subject.clone()]).chain(scores);
        self.disputes = all.filter(|subjects| self.reviews.sides(subjects).len() > 1).collect();
        Ok(())
    }
}
