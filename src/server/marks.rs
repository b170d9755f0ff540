//! One student's place in the term, as of now: what they are given, its times, and their marks.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use crate::app::{App, Current};
use crate::clock::Moment;
use crate::http::{Arrived, Refusal};
use crate::submissions::store;
use base::messages::Lang;
use engine::course::Exercise;
use gradebook::results::{Latest, LiveAssignment, OwnMark};
use gradebook::term::{Assignment, Student, TermRules};
use gradebook::{HiddenResults, Person, Policy, Window, received};

/// A student of the roster, under the term that was published when their request came.
pub struct Enrolled {
    pub app: App,
    pub current: Arc<Current>,
    pub person: Person,
    pub now: Timestamp,
    /// Work may be taken as of `now`, so the gradebook waits for this to end.
    pub _moment: Moment,
}

/// An assignment that has opened for one student.
pub struct Given<'e> {
    pub assignment: &'e Assignment,
    /// `None` where it is frozen, or has nothing to be marked by yet.
    pub live: Option<&'e LiveAssignment>,
    /// `None` where its marks are typed, or its exercise is not written yet.
    pub exercise: Option<&'e Exercise>,
    /// Of their section.
    pub rules: &'e Policy,
    /// The keys of their team, in order. They are in it.
    pub team: Vec<String>,
    pub window: Window,
    /// The results of hidden cases, and so the mark, are not yet theirs to see.
    pub hides_results: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Student,
    Staff,
}

pub struct Marks {
    pub rules: TermRules,
    /// With a cell for each column, and the final mark so far.
    pub student: Student,
    /// Of the assignments that are not frozen.
    pub own: Vec<OwnMark>,
}

impl Given<'_> {
    pub fn name(&self) -> &str {
        &self.assignment.name
    }

    /// Whether its work is handed in here, now or once.
    pub fn is_served(&self) -> bool {
        self.assignment.is_served()
    }
}

impl Enrolled {
    pub fn new(app: &App, key: &str) -> Result<Self, Refusal> {
        let current = app.current();
        let person = current.students.get(key).cloned().ok_or_else(Refusal::not_found)?;
        let moment = app.clock.hold();
        Ok(Self { app: app.clone(), current, person, now: moment.time, _moment: moment })
    }

    /// For work, whose time is that of its arrival.
    pub fn at(self, Arrived(now): Arrived) -> Self {
        Self { now, ..self }
    }

    /// In the order of their deadlines.
    pub fn all_given(&self) -> Result<Vec<Given<'_>>> {
        let theirs = self.current.edition.term.given_to(self.person.section.as_deref());
        theirs.into_iter().filter_map(|assignment| self.if_open(assignment).transpose()).collect()
    }

    /// By its name, or its column's. One that is not yet open is as if it did not exist.
    pub fn given(&self, name: &str) -> Result<Given<'_>, Refusal> {
        let term = &self.current.edition.term;
        let mut theirs = term.given_to(self.person.section.as_deref()).into_iter();
        let named = theirs.find(|own| own.name == name || term.column_of(&own.name) == name);
        self.if_open(named.or(self.of_former_section(name)?).ok_or_else(Refusal::not_found)?)?
            .ok_or_else(Refusal::not_found)
    }

    /// Work that they handed in with another section stays theirs to see.
    fn of_former_section(&self, name: &str) -> Result<Option<&Assignment>> {
        let has_work = self.app.db().read(|db| store::has_any(db, name, &self.person.key))?;
        Ok(self.current.edition.term.named(name).filter(|_| has_work))
    }

    fn if_open<'e>(&'e self, assignment: &'e Assignment) -> Result<Option<Given<'e>>> {
        let Self { app, current, person, now, .. } = self;
        let rules = assignment.rules.of_section(person.section.as_deref());
        let live = current.live.assignment(&assignment.name);
        let is_left_out = person.ids_and_name().any(|name| assignment.rules.leaves_out(name));
        if !rules.serving.has_opened(*now) || is_left_out {
            return Ok(None);
        }
        let (team, window) = match live {
            Some(live) => {
                let team = app.teams.of(current, live, &person.key)?;
                let window =
                    app.journals.read(&live.folder, |reviews| Ok(live.window(person, &team, reviews)))?;
                (team, window)
            }
            None => (vec![person.key.clone()], Window::of(&rules.serving, rules.deadline, None)),
        };
        let exercise = current.edition.exercise_of(&assignment.name);
        let has_hidden = exercise.is_some_and(|exercise| exercise.cases.iter().any(|case| case.hidden));
        let waits = rules.serving.hidden_results == HiddenResults::AfterDeadline;
        let hides_results = has_hidden && waits && window.is_before_deadline(*now);
        Ok(Some(Given { assignment, live, exercise, rules, team, window, hides_results }))
    }

    /// It costs the same whatever the size of the class.
    pub fn marks(&self, reader: Reader, lang: Lang) -> Result<Marks> {
        let Self { app, current, person, now, .. } = self;
        let mut term = current.live.of_student(&current.edition.term, person, *now, lang);
        let (mut own, is_for_student) = (Vec::new(), reader == Reader::Student);
        for live in &current.live.assignments {
            let name = &live.folder.name;
            let Some(assignment) = current.edition.term.named(name) else { continue };
            let Some(given) = self.if_open(assignment)? else { continue };
            let course = current.edition.digest_of(name).unwrap_or_default();
            let sent = app.db().read(|db| store::sent_by(db, name, &given.team, course))?;
            let mark = app.journals.read(&live.folder, |reviews| {
                let record_of = |sent: &received::Sent| app.db().read(|db| store::record(db, &sent.id));
                let handin = received::hand_in(&given.team, &sent, &live.policy, reviews, record_of)?;
                let (handin, is_withheld) =
                    (Some(handin).filter(|_| !sent.is_empty()), is_for_student && given.hides_results);
                term.add(live, Latest { handin, reviews, is_for_student, is_withheld })
            })?;
            own.extend(mark);
        }
        let (mut rules, mut student) = term.close()?;
        if is_for_student {
            let open = self.all_given()?;
            let known: Vec<_> =
                open.iter().map(|given| current.edition.term.column_of(given.name())).collect();
            student.forget_unknown(&mut rules, &known);
        }
        Ok(Marks { rules, student, own })
    }
}

impl Marks {
    pub fn of(&self, assignment: &str) -> Option<&OwnMark> {
        self.own.iter().find(|own| own.assignment == assignment)
    }
}
