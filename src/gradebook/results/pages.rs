//! The pages that a results folder holds. How they look is the `web` crate's to say.

use std::io::Write;

use anyhow::Result;
use syntax::similarity::Alike;

use crate::review::PairRuling;
use crate::term::{Student, TermBook};
use crate::{Gradebook, Row};

/// In every page, so that the grader can tell its own files from the teacher's.
pub const GENERATOR: &str = "<meta name=\"generator\" content=\"gabarito\">";

pub trait PageWriter: Sync {
    /// It shows no hidden case's content and names no other student.
    fn feedback(&self, exercise: &str, row: &Row) -> Result<String>;

    fn feedback_as_text(&self, exercise: &str, row: &Row) -> Result<String>;

    /// Students are written one at a time, so that memory does not grow with the class.
    fn index(
        &self,
        gradebook: &Gradebook,
        alike: &Alike,
        rulings: &[Option<PairRuling>],
        file: &mut dyn Write,
    ) -> Result<()>;

    fn term(&self, book: &TermBook) -> Result<String>;

    /// It names no other student, and links to nothing.
    fn students_term(&self, book: &TermBook, student: &Student) -> Result<String>;
}
