//! Whether a program builds at all.

use base::fault::Result;
use base::finding::BuildFailure;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::start::Start;
use super::subject::{Subject, Task};
use super::suite_builds;
use crate::program::{Author, Build, Started, is_transient};

/// It fails only if no case at all can run: a file with no `main` may still have the functions that cases call.
#[derive(Hash)]
pub struct BuildCheck {
    /// Of the first case that calls the program's functions, and whether that case is hidden.
    pub(crate) first_call: Option<(Start, bool)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Built {
    /// It defines marked functions, and is graded by them.
    pub by_function: bool,
    /// The compiler's, safe to show.
    pub warnings: String,
    /// Why only its functions can be run.
    pub failure_as_a_whole: Option<BuildFailure>,
}

impl Task for BuildCheck {
    type Answer = Build<Built>;

    fn run(&self, subject: &Subject) -> Result<Build<Built>> {
        let settings = &subject.setup.given.settings;
        if settings.is_library {
            return self.as_library(subject);
        }
        let failure = match subject.whole()? {
            Build::Ready(whole) => {
                let (by_function, warnings) =
                    (!subject.functions()?.is_empty(), whole.program.warnings.clone());
                return Ok(Build::Ready(Built { by_function, warnings, failure_as_a_whole: None }));
            }
            Build::Failed(failure) => failure.clone(),
        };
        let as_library = if settings.is_called { self.as_library(subject)?.ready() } else { None };
        Ok(match as_library {
            Some(built) => Build::Ready(Built { failure_as_a_whole: Some(failure), ..built }),
            None => Build::Failed(failure),
        })
    }

    fn may_keep(answer: &Build<Built>, author: Author) -> bool {
        may_keep_build(answer, author)
    }
}

fn may_keep_build<T>(build: &Build<T>, author: Author) -> bool {
    build.failure().is_none_or(|failure| author == Author::Student && !is_transient(failure.doubt.as_deref()))
}

impl BuildCheck {
    /// A build with the first call is needed anyway, and if it works it spares the build of the files alone.
    fn as_library(&self, subject: &Subject) -> Result<Build<Built>> {
        if let Some((start, is_hidden)) = &self.first_call {
            if let Err(unusable) = subject.require_language(start) {
                return Ok(Build::Failed(unusable.into()));
            }
            let started = subject.start(start)?;
            if let (Started::Refused(_), Start::Suite(tests)) = (&started, start)
                && suite_builds::is_built_only_whole(&subject.plan, &tests.suite)
            {
                return Ok(Build::Ready(Built::default()));
            }
            if let Started::Ready(staged) = started {
                let said = staged.lines.own_words(&staged.program.warnings);
                let is_own = |line: &&str| !is_hidden && staged.plan.locations_in(line).next().is_some();
                let warnings = said.lines().filter(is_own).join("\n");
                return Ok(Build::Ready(Built { warnings, ..Built::default() }));
            }
            // Its language has no way to build a file alone, so each case tells of its own build.
            if matches!(start, Start::Appended(_)) && subject.plan.language.code.is_none() {
                return Ok(Build::Ready(Built::default()));
            }
        }
        Ok(subject.alone()?.failure().cloned().map_or(Build::Ready(Built::default()), Build::Failed))
    }
}

/// Builds it to run from its own `main`. The answer names the marked functions that it defines, if it is graded by them.
#[derive(Hash)]
pub struct BuildWhole;

impl Task for BuildWhole {
    type Answer = Build<Vec<String>>;

    fn run(&self, subject: &Subject) -> Result<Self::Answer> {
        let names = subject.functions()?.iter().map(|(name, _)| name.clone()).collect();
        Ok(subject.whole()?.failure().cloned().map_or(Build::Ready(names), Build::Failed))
    }

    fn may_keep(answer: &Self::Answer, author: Author) -> bool {
        may_keep_build(answer, author)
    }
}
