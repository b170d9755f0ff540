//! A program's reference, as a source of right answers. It is planned, built and run as a student's is.

use std::path::Path;

use super::grader::Grader;
use crate::course::{Delivery, Golden, Invocation, SETTINGS_FILE, Tool};
use crate::fault::{Fault, Result};
use crate::judge::{self, Judge, Test};
use crate::program::{self, Author, Planner, Program, Run};
use crate::runner::{End, Outcome};

pub struct Reference {
    pub program: Program,
    /// For the teacher: how it was built, if not as a student's program is.
    pub warning: Option<String>,
}

impl Reference {
    pub fn build(grader: &Grader, index: usize) -> Result<Self> {
        let (exercise, settings) = (grader.exercise, &grader.exercise.programs[index]);
        match &settings.reference {
            None => {
                let of = settings.name.as_ref().map(|name| format!(" for `{name}`")).unwrap_or_default();
                let path = exercise.folder.join(SETTINGS_FILE);
                Err(Fault::course(format!(
                    "{} names no reference{of}; add reference = \"FILE\"",
                    path.display()
                )))
            }
            Some(Tool::Builtin(builtin)) => {
                Ok(Self { program: Program::own(["solve", builtin.name])?, warning: None })
            }
            Some(Tool::Program(path)) => Self::build_from(grader, index, path).map_err(|fault| {
                fault.of_teacher().context(format!("cannot build {}", exercise.folder.join(path).display()))
            }),
        }
    }

    fn build_from(grader: &Grader, index: usize, path: &Path) -> Result<Self> {
        let (machine, settings) = (grader.machine, &grader.exercise.programs[index]);
        let handin = program::read_teachers(grader.exercise, index, path)?;
        let plan = grader.planner.plan(&handin, index, Author::Teacher)?;
        let failure = match program::build(machine, &plan)? {
            Ok(program) => return Ok(Self { program, warning: None }),
            Err(failure) => failure,
        };
        program::try_language_of(machine, &plan)?;
        // `build = "make"` may count on a Makefile that each student writes, and that a lone reference lacks.
        if let Some(line) =
            plan.own_build().filter(|_| settings.provided_folder.is_none() && plan.language.is_listed())
            && let Ok(program) =
                program::build(machine, &Planner::plain(&handin, &settings.languages, Author::Teacher)?)?
        {
            let (path, language) = (path.display(), &plan.language.name);
            let warning = format!(
                "`{line}` does not build the reference {path}, so it was built and run as any {language} program is"
            );
            return Ok(Self { program, warning: Some(warning) });
        }
        Err(Fault::course(failure))
    }

    /// For a case that has no golden to be compared with.
    pub fn require_pass(&self, grader: &Grader, test: &Test) -> Result<()> {
        let (finding, _) = grader.run(&self.program, None, test).map_err(Fault::of_teacher)?;
        finding.map_or(Ok(()), |finding| {
            Err(Fault::course(format!("the reference failed: {}", finding.message)))
        })
    }

    /// Its outputs, and only if it ended as the case expects.
    pub fn answer(&self, grader: &Grader, invocation: &Invocation) -> Result<(Vec<Golden>, Outcome)> {
        let outcome =
            Run::new(&self.program, invocation).outcome(grader.machine).map_err(Fault::of_teacher)?;
        let settings = &invocation.settings;
        match outcome.end {
            End::Exited(status) if settings.exit.accepts(status) => {}
            End::Exited(_) if settings.exit != Default::default() => {
                return Err(Fault::course(format!(
                    "the case has exit = {}, but the reference ended with {}",
                    settings.exit,
                    outcome.complaint()
                )));
            }
            _ => return Err(Fault::course(format!("the reference failed: {}", outcome.complaint()))),
        }
        if let Some(unread) = judge::unread_input(&invocation.input, &outcome)
            .filter(|_| settings.delivery == Delivery::Terminal)
        {
            return Err(Fault::course(format!(
                "the reference failed, so the `input` may have lines too many: {}",
                unread.message
            )));
        }
        let given = Judge::outputs_of(invocation, &outcome)
            .map_err(|finding| Fault::course(format!("the reference failed: {}", finding.message)))?;
        let goldens = settings
            .outputs()
            .into_iter()
            .zip(given)
            .map(|(output, bytes)| Golden { output, bytes: bytes.into() });
        Ok((goldens.collect(), outcome))
    }
}
