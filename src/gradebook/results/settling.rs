//! Settling a doubt from the output folder alone. The ruling goes into the journal of reviews, with its author.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::folder::AssignmentFolder;
use super::stored::{Stored, assignments_in, root_of};
use crate::doubts::{Hold, QuestionView};
use crate::review::{Changes, Journal, Reviews, Value};
use crate::{Gradebook, Register};
use base::messages::Lang;
use base::text;

pub struct Settlement<'a> {
    pub cause: &'a str,
    /// Empty for all whom it touches.
    pub students: &'a [String],
    pub author: &'a str,
    /// Holds the marks again.
    pub reopens: bool,
}

/// Those of a term, or the one that `folder` is.
fn assignments_at(folder: &Path) -> Result<Vec<AssignmentFolder>> {
    let root = root_of(folder)?;
    let (mut all, real) = (assignments_in(&root)?, folder.canonicalize()?);
    if root != folder {
        all.retain(|assignment| assignment.path == real);
        all.iter_mut().for_each(|assignment| assignment.path = folder.into());
    }
    Ok(all)
}

pub fn open_questions(folder: &Path, lang: Lang) -> Result<Vec<QuestionView>> {
    let mut questions = Vec::new();
    for assignment in assignments_at(folder)? {
        let (stored, reviews) = (Stored::load(&assignment)?, Reviews::load(&assignment.reviews)?);
        let gradebook = Gradebook::new(stored.with(&reviews), &mut Register::load(&assignment.root)?)?;
        questions.extend(gradebook.questions(&assignment, lang));
    }
    Ok(questions)
}

impl Settlement<'_> {
    /// Returns how many marks it is about. The results are not written anew.
    pub fn save(&self, folder: &Path) -> Result<usize> {
        let (mut count, mut causes) = (0, BTreeSet::new());
        // Nothing is saved until every assignment has taken it.
        let mut unsaved = Vec::new();
        for assignment in assignments_at(folder)? {
            let (stored, reviews) = (Stored::load(&assignment)?, Reviews::load(&assignment.reviews)?);
            let gradebook = Gradebook::new(stored.with(&reviews), &mut Register::load(&assignment.root)?)?;
            let mut holds = self.holds_in(&gradebook)?;
            causes.extend(holds.iter().map(|hold| text::visible(&hold.doubt.cause)));
            holds.retain(|hold| text::visible(&hold.doubt.cause) == self.cause);
            if !holds.is_empty() {
                count += holds.len();
                unsaved.push((assignment.reviews, self.changes_to(&holds)?, reviews));
            }
        }
        let state = if self.reopens { "settled" } else { "open" };
        let whose = if self.students.is_empty() { "" } else { " of those students" };
        let others = match causes.is_empty() {
            true => format!("no doubt{whose} is {state}"),
            false => format!("those that are {state}: {}", text::listed(causes)),
        };
        ensure!(count > 0, "there is no {state} doubt `{}`{whose}; {others}", text::visible(self.cause));
        for (folder, changes, mut reviews) in unsaved {
            Journal::new(&folder).save(&mut reviews, self.author, changes, None)?;
        }
        Ok(count)
    }

    /// Those of any cause that it could change.
    fn holds_in<'b>(&self, gradebook: &'b Gradebook) -> Result<Vec<&'b Hold>> {
        let named = |name: &String| {
            let stranger = || format!("`{}` is not exactly one student of this class", text::visible(name));
            gradebook.roll.rows_of_team(name).with_context(stranger)
        };
        let rows: Vec<usize> = match self.students {
            [] => (0..gradebook.rows.len()).collect(),
            names => names.iter().map(named).flatten_ok().try_collect()?,
        };
        let holds = rows.into_iter().unique().flat_map(|row| &gradebook.rows[row].holds);
        Ok(holds.filter(|hold| hold.is_settled == self.reopens).collect())
    }

    fn changes_to(&self, holds: &[&Hold]) -> Result<Changes> {
        let is_for_all = self.students.is_empty();
        ensure!(
            is_for_all || !self.reopens || holds.iter().all(|hold| hold.shared.is_empty()),
            "`{}` is a doubt of the whole class, so reopen it with no student's name",
            text::visible(self.cause)
        );
        let shared = holds.iter().filter(|_| is_for_all).flat_map(|hold| &hold.shared);
        let subjects: BTreeSet<_> = holds.iter().map(|hold| &hold.own).chain(shared).collect();
        let value = (!self.reopens).then(|| Value::Settled(self.cause.into()));
        Ok(subjects.into_iter().map(|subject| (subject.clone(), value.clone())).collect())
    }
}
