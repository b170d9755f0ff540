//! Reading one submission, for `grade`, `hunt` and `pack` alike.

use std::path::Path;

use anyhow::{Result, bail};

use super::shared::names_of;
use base::fault::{Fault, Unusable};
use base::messages::Message;
use base::{fault, text};
use engine::course::Exercise;
use engine::grade;
use engine::handin::{self, Handin, Scope};
use engine::program::Machine;

/// A submission, read for the exercise that it attempts.
pub struct Attempt<'a> {
    pub exercise: &'a Exercise,
    pub handin: fault::Result<Handin>,
    /// For the report, if the exercise had to be worked out.
    pub note: Option<Message>,
}

impl<'a> Attempt<'a> {
    pub fn read(machine: &Machine, exercises: &'a [Exercise], path: &Path) -> Result<Self> {
        machine.hide_submission(path);
        if let [exercise] = exercises {
            return Ok(Self { exercise, handin: handin::read(path, Scope::of(exercise)), note: None });
        }
        let handin = handin::read(path, Scope::any_exercise())?;
        let Some((exercise, reason)) = grade::detect(machine, exercises, &handin)? else {
            let (name, choices) = (text::visible(&handin.name), names_of(exercises));
            bail!(Fault::from(Unusable(say!("cli.which-exercise", name = name, choices = choices))));
        };
        let note = Some(say!("note.chosen", exercise = exercise.name, reason = reason));
        Ok(Self { exercise, handin: handin::read(path, Scope::of(exercise)), note })
    }
}
