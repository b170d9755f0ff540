//! A suite whose tests reach the student's program over the network. They are built without it, so it may be in any
//! language, and shares no process or file with them.

use std::sync::Arc;

use base::fault::{Fault, Result};

use super::start::{Start, SuiteTests};
use super::subject::Subject;
use super::suite_builds;
use crate::course::Commands;
use crate::program::{Build, Plan, Renaming, Staged, Started};

pub fn start(subject: &Subject, tests: &SuiteTests) -> Result<Started> {
    let server = match subject.start(&Start::Main)? {
        Started::Ready(server) => server,
        refused => return Ok(refused),
    };
    let mut started = match tests.suite.framework.run.contains("{run}") {
        true => suite_builds::start(subject, tests)?,
        false => Started::Ready(Arc::new(tests_alone(subject, tests)?)),
    };
    if let Started::Ready(staged) = &mut started {
        let program = &mut Arc::make_mut(staged).program;
        program.served = Some(Arc::new(server.program.clone()));
        program.served_plan = Some(server.plan.clone());
    }
    Ok(started)
}

/// Their language's trial program stands where a student's would.
fn tests_alone(subject: &Subject, tests: &SuiteTests) -> Result<Staged> {
    let (setup, suite) = (&subject.setup, &tests.suite);
    let id = suite.framework.language.as_deref().unwrap_or("shell");
    let language = setup.given.settings.languages.get(id);
    let sample =
        language.map(|language| Plan::of_sample(language, Commands::default())).transpose()?.flatten();
    let sample = sample.ok_or_else(|| Fault::course(format!("give [language.{id}] a `trial` program")))?;
    let sample = sample.depending_on(setup.given.settings.project()?);
    match suite_builds::stage(setup, &sample, Renaming::new(Arc::default()), suite, &tests.files)? {
        Build::Ready(staged) => {
            let provided = setup.given.settings.provided()?.clone();
            Ok(Staged { program: staged.program.with_provided(provided), ..staged })
        }
        Build::Failed(failure) => {
            setup.try_framework(suite)?;
            let name = suite.name();
            Err(Fault::course(format!(
                "the suite `{name}` does not build without the program; mend it\n{}",
                failure.output
            )))
        }
    }
}
