//! Whose fault it is that something could not be graded.

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::messages::{Lang, Message};

/// A hand-in that gives nothing to run, worded for its student.
#[derive(Debug, Clone)]
pub struct Unusable(pub Message);

/// Only `Student` may become a zero. Nothing converts into this by accident: code that meets another
/// kind of error must say whom it [blames](Blame).
#[derive(Debug)]
pub enum Fault {
    Student(Unusable),
    Course(anyhow::Error),
    Machine(anyhow::Error),
}

pub type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn course(cause: impl Display) -> Self {
        Self::Course(anyhow::anyhow!("{cause}"))
    }

    pub fn machine(cause: impl Display) -> Self {
        Self::Machine(anyhow::anyhow!("{cause}"))
    }

    /// Says what was being done. What a student reads stays as it is.
    pub fn context(self, doing: impl Display) -> Self {
        match self {
            Self::Student(_) => self,
            Self::Course(error) => Self::Course(error.context(doing.to_string())),
            Self::Machine(error) => Self::Machine(error.context(doing.to_string())),
        }
    }

    /// For a program of the teacher's: what would be a student's fault is the course's.
    pub fn of_teacher(self) -> Self {
        match self {
            Self::Student(Unusable(cause)) => Self::course(cause.words(Lang::En)),
            other => other,
        }
    }
}

impl From<Unusable> for Fault {
    fn from(unusable: Unusable) -> Self {
        Self::Student(unusable)
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Student(Unusable(cause)) => formatter.write_str(&cause.words(Lang::En)),
            Self::Course(error) | Self::Machine(error) => write!(formatter, "{error:#}"),
        }
    }
}

impl std::error::Error for Fault {}

/// What a panic becomes.
pub fn bug() -> anyhow::Error {
    anyhow::anyhow!("this is a bug in gabarito; please report it")
}

/// A panic in `work` is an error like any other, so that its thread goes on.
pub fn catching_panics<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(bug()))
}

pub trait Blame<T> {
    fn blame_course(self) -> Result<T>;
    fn blame_machine(self) -> Result<T>;
}

impl<T, E: Into<anyhow::Error>> Blame<T> for Result<T, E> {
    fn blame_course(self) -> Result<T> {
        self.map_err(|error| Fault::Course(error.into()))
    }

    fn blame_machine(self) -> Result<T> {
        self.map_err(|error| Fault::Machine(error.into()))
    }
}
