//! A term between two writings of its folder. One student's marks are worked out afresh from their own submissions, at
//! a cost that does not grow with the class. Only the doubts that a class shares are as old as the last writing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::AssignmentFolder;
use super::records::{self, Index};
use crate::marks::{Matter, Own, Setting, Standing};
use crate::policy::Window;
use crate::review::{Reviews, SubjectPath, Topic};
use crate::term::{Cell, Student, Term, TermBook, TermRules};
use crate::{
    Awaited, Feedback, GradedHandin, Mark, Pending, Person, Policy, Record, ReviewState, Roll, Status,
};
use base::messages::Lang;
use engine::grade::StudentReport;

#[derive(Default)]
pub struct LiveTerm {
    /// In the order in which slip days are used.
    pub assignments: Vec<LiveAssignment>,
    /// By key: all who have a row.
    pub everyone: BTreeMap<String, Person>,
    /// By a frozen assignment's name, and a student's key.
    pub(super) frozen: HashMap<String, HashMap<String, Student>>,
    /// The folders in which someone has a mark.
    pub(super) begun: HashSet<String>,
}

pub struct LiveAssignment {
    pub folder: AssignmentFolder,
    pub policy: Policy,
    /// As of the last writing.
    pub pending: Vec<Pending>,
    pub(super) setting: Setting,
    pub(super) roll: Roll,
    pub(super) index: Index,
}

/// What is known of one student now, in one assignment.
pub struct Latest<'r> {
    /// Their team's, of what the server took.
    pub handin: Option<GradedHandin>,
    pub reviews: &'r Reviews,
    /// Leave out a review that is not finished.
    pub is_for_student: bool,
    /// The mark would tell of hidden cases too soon, so it is left out of every sum.
    pub is_withheld: bool,
}

pub struct OwnMark {
    pub assignment: String,
    pub mark: Mark,
    pub review_state: ReviewState,
    /// Of the submission that counts.
    pub record: Option<Record>,
    pub is_withheld: bool,
}

/// Gathers one student's marks, in the term's order.
pub struct OwnTerm<'t> {
    live: &'t LiveTerm,
    term: &'t Term,
    person: &'t Person,
    book: TermBook,
    now: Timestamp,
    lang: Lang,
}

impl OwnMark {
    /// Even the `real` mark's status would tell which submission counts.
    fn withheld(assignment: &str, real: &Mark) -> Self {
        let (max_score, outcome) = (real.max_score, say!("class.withheld"));
        let is_theirs_to_do = |what: &Awaited| matches!(what, Awaited::Presentation | Awaited::Declaration);
        let awaits = real.awaits.iter().copied().filter(is_theirs_to_do).collect();
        let mark = Mark { max_score, outcome, awaits, provisional: true, ..Mark::default() };
        let review_state = ReviewState::Waiting;
        Self { assignment: assignment.into(), mark, review_state, record: None, is_withheld: true }
    }

    pub fn feedback<'m>(&'m self, student: &'m str) -> Feedback<'m> {
        let report = self.record.as_ref().and_then(|record| record.report.as_ref()).map(StudentReport::of);
        let files = self.record.as_ref().map(Record::texts).unwrap_or_default();
        Feedback { student, mark: &self.mark, report, files }
    }
}

impl LiveAssignment {
    pub fn max_score(&self) -> f64 {
        self.index.about.blank.max_score
    }

    /// The rules of that student's section.
    pub fn rules_for(&self, person: &Person) -> &Policy {
        self.policy.of_section(person.section.as_deref())
    }

    /// `team` are the keys of those with whom they hand in now.
    pub fn window(&self, person: &Person, team: &[String], reviews: &Reviews) -> Window {
        let rulings = self.roll.written_rulings(&person.key, team, reviews);
        let (rules, extension) =
            (self.rules_for(person), rulings.iter().filter_map(|own| own.extension()).max());
        Window::of(&rules.serving, rules.deadline, extension)
    }

    /// [`Self::window`], with no teammate's extension.
    pub fn own_window(&self, person: &Person, reviews: &Reviews) -> Window {
        let (rules, said) = (self.rules_for(person), self.roll.said(&person.key, Matter::Deadline, reviews));
        let extension = said.standing().iter().filter_map(|own| own.extension()).max();
        Window::of(&rules.serving, rules.deadline, extension)
    }

    /// Whether the results folder has this as that student's hand-in, with the same findings.
    pub fn has_written(&self, person: &str, handin: &GradedHandin) -> bool {
        let Some(now) = &handin.received else { return true };
        let theirs = self.roll.place_of(person).into_iter().flat_map(|place| self.roll.handins_of(place));
        let mut written = theirs.filter_map(|&index| self.index.handins[index].received.as_ref());
        written.any(|then| {
            then.order == now.order && then.authors == now.authors && (now.is_waiting || !then.is_waiting)
        })
    }

    /// `person` is a key.
    pub fn said(&self, person: &str, matter: Matter, reviews: &Reviews) -> Standing {
        self.roll.said(person, matter, reviews)
    }

    /// The keys of those whom the files or the journal have ever given an extension, in order.
    pub fn extended<'a>(&'a self, reviews: &'a Reviews) -> BTreeSet<&'a str> {
        let rulings = reviews.subjects().filter(|subject| subject.kind() == "ruling");
        let extensions = rulings.filter(|subject| subject.id() == Topic::Extension.name());
        extensions.flat_map(SubjectPath::people).chain(self.roll.extended_in_files()).collect()
    }

    /// The one student of this assignment who goes by this name or id, or by `Name (id)`.
    pub fn find(&self, alias: &str) -> Option<&Person> {
        let directory = &self.roll.people.directory;
        Some(&directory.all[directory.find(alias)?]).filter(|person| self.has(&person.key))
    }

    /// Whether they are marked here.
    pub fn has(&self, person: &str) -> bool {
        self.roll.place_of(person).is_some()
    }
}

impl LiveTerm {
    pub fn assignment(&self, name: &str) -> Option<&LiveAssignment> {
        self.assignments.iter().find(|own| own.folder.name == name)
    }

    pub fn of_student<'t>(
        &'t self,
        term: &'t Term,
        person: &'t Person,
        now: Timestamp,
        lang: Lang,
    ) -> OwnTerm<'t> {
        let mut book = TermBook::of_one(term, person, now);
        book.met.extend(self.assignments.iter().map(|own| own.folder.name.clone()));
        for assignment in term.assignments.iter().filter(|own| own.is_frozen) {
            let frozen = self.frozen.get(&assignment.name).and_then(|all| all.get(&person.key));
            book.add_frozen(assignment, frozen.map(std::slice::from_ref).unwrap_or_default());
        }
        OwnTerm { live: self, term, person, book, now, lang }
    }
}

impl OwnTerm<'_> {
    /// `None` if the student is not marked there. Each assignment is added once, in the order of the live term's.
    pub fn add(&mut self, live: &LiveAssignment, latest: Latest) -> Result<Option<OwnMark>> {
        let (name, key) = (&live.folder.name, &self.person.key);
        let (Some(assignment), Some(place)) = (self.term.named(name), live.roll.place_of(key)) else {
            return Ok(None);
        };
        let mut handins = Vec::new();
        let mut former = None;
        for &index in live.roll.handins_of(place) {
            match &live.index.handins[index] {
                stored if stored.received.is_some() => former = Some(index),
                stored => handins.push((Some(index), records::load(&live.folder.path, stored)?)),
            }
        }
        // The class's doubts were about the submission that was the latest then.
        let is_unchanged = |index: &usize, now: &GradedHandin| {
            let then = live.index.handins[*index].received.as_ref();
            then.map(|then| &then.order) == now.received.as_ref().map(|now| &now.order)
        };
        handins.extend(latest.handin.map(|now| (former.filter(|index| is_unchanged(index, &now)), now)));
        let own = Own {
            handins: handins.iter().map(|(index, handin)| (*index, handin)).collect(),
            max_score: live.max_score(),
            as_of: self.now,
            slip_days_left: self.book.slip_days_left(assignment, self.person),
        };
        let (LiveAssignment { roll, policy, setting, .. }, reviews) = (live, latest.reviews);
        let row = match latest.is_for_student {
            true => roll.row_for_student(place, &own, policy, setting, reviews)?,
            false => roll.row_with(place, &own, policy, setting, reviews, |team| reviews.rulings(team))?,
        };
        let is_withheld = latest.is_withheld && !matches!(row.status, Status::Missing | Status::Excused);
        if is_withheld {
            self.book.put(key, assignment, Cell::withheld(live.max_score(), self.lang));
            return Ok(Some(OwnMark::withheld(name, &row.mark)));
        }
        self.book.add_row(assignment, &row, self.lang);
        let (mark, review_state) = (row.mark.clone(), row.review_state);
        let place_of = |kept: &Record| {
            handins.iter().flat_map(|(_, handin)| handin.records()).position(|own| std::ptr::eq(own, kept))
        };
        let counted = row.record.and_then(place_of);
        let mut all = handins.into_iter().flat_map(|(_, handin)| handin.into_records());
        let record = counted.and_then(|place| all.nth(place));
        Ok(Some(OwnMark { assignment: name.clone(), mark, review_state, record, is_withheld }))
    }

    /// With the final mark so far.
    pub fn close(mut self) -> Result<(TermRules, Student)> {
        self.book.close_given(self.term, self.now, &self.live.begun)?;
        Ok((self.book.rules, self.book.students.pop().unwrap_or_default()))
    }
}
