//! What there is to grade in each assignment of a term, for `term` and for the server's `publish` alike.

use std::path::Path;

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::{Assignment, Term, Work};
use crate::received::Inbox;
use crate::results::{AssignmentFolder, CACHE, require_no_other_handins};
use crate::{Intake, Policy, is_there};
use engine::course::Course;
use engine::program::Machine;

pub struct Gathering<'a> {
    pub term: &'a Term,
    pub course: &'a Course,
    pub machine: &'a Machine,
    pub out: &'a Path,
    pub now: Timestamp,
}

pub enum Gathered {
    /// It is not due, and nobody has begun.
    Nothing,
    /// The server takes all of its work.
    Served,
    Handins(Intake),
}

impl Gathering<'_> {
    /// What it cannot be graded without. That is no error before it is due.
    pub fn lack_of(&self, assignment: &Assignment) -> Result<Option<anyhow::Error>> {
        let Work::Graded { exercise, handins } = &assignment.work else { return Ok(None) };
        if !self.course.exercise_names.contains(exercise) {
            // This fails, with the names that the course does have.
            let unwritten = self.course.exercise(exercise).err();
            return Ok(unwritten.map(|error| error.context(self.term.place(assignment, "exercise"))));
        }
        let (place, name) = (|| self.term.place(assignment, "handins"), &assignment.name);
        Ok(match handins {
            Some(handins) if !is_there(handins)? => Some(anyhow!(
                "{}: `{name}` is due, but there is nothing in {}; put its hand-ins there, or give it a later `deadline`",
                place(),
                handins.display()
            )),
            None if !self.term.is_published() && !Inbox::of(self.out).exists() => Some(anyhow!(
                "{}: `{name}` is due and has no `handins`, and no server has taken work into {}; name its `handins`, or run `gabarito serve`",
                place(),
                self.out.display()
            )),
            _ => None,
        })
    }

    /// For one that lacks nothing. `course_folder` is the teacher's, which may lie among the hand-ins.
    pub fn gather(&self, assignment: &Assignment, policy: &Policy, course_folder: &Path) -> Result<Gathered> {
        let folder = AssignmentFolder::in_term(self.out, &assignment.name);
        let Some(handins) = assignment.handins() else {
            return require_no_other_handins(self.term, assignment, &folder).map(|()| Gathered::Served);
        };
        let intake = Intake::read(self.machine, &self.course.languages, handins, &[self.out, course_folder])?;
        let has_begun = policy.is_due(self.now) || intake.has_work(self.machine, &self.out.join(CACHE))?;
        Ok(if has_begun { Gathered::Handins(intake) } else { Gathered::Nothing })
    }
}
