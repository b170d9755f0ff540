//! The pages that a results folder holds. How they look is the `web` crate's to say.

use anyhow::Result;

use super::Regrade;
use super::assignment::Published;
use crate::Feedback;
use crate::term::{Student, TermBook, TermRules};
use base::messages::Lang;

/// In every page, so that the grader can tell its own files from the teacher's.
pub const GENERATOR: &str = "<meta name=\"generator\" content=\"gabarito\">";

/// A page for a student is given nothing that the student may not see.
pub trait PageWriter: Sync {
    fn lang(&self) -> Lang;

    fn feedback(&self, exercise: &str, feedback: &Feedback) -> Result<String>;

    fn feedback_as_text(&self, exercise: &str, feedback: &Feedback) -> Result<String>;

    fn students_term(&self, rules: &TermRules, student: &Student) -> Result<String>;

    fn index(&self, published: &Published) -> Result<String>;

    fn term(&self, book: &TermBook, has_moved_page: bool) -> Result<String>;

    fn moved_in_class(&self, published: &Published, history: &[Regrade]) -> Result<String>;

    fn moved_in_term(&self, book: &TermBook, history: &[Regrade]) -> Result<String>;
}
