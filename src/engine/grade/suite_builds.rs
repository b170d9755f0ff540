//! Building a program with a suite's tests, once its framework is known to be there.

use super::code_builds::Staged;
use super::grader::Grader;
use crate::course::{Commands, Suite};
use crate::judge::SuiteRunner;
use crate::program::{self, Plan};
use base::fault::{Fault, Result};
use base::finding::BuildFailure;
use base::{paths, text};
use sandbox::{InputFile, Limits};

impl Staged {
    pub fn runner<'a>(&'a self, grader: &'a Grader, suite: &'a Suite) -> SuiteRunner<'a> {
        SuiteRunner { machine: grader.machine, suite, plan: &self.plan, program: &self.program }
    }
}

impl Grader<'_> {
    /// A failure is not the framework's.
    pub(super) fn build_suite(
        &self,
        plan: &Plan,
        suite: &Suite,
        tests: &[InputFile],
    ) -> Result<Result<Staged, BuildFailure>> {
        let built = self.stage(plan, suite, tests)?;
        if built.is_err() {
            self.try_framework(suite)?;
        }
        Ok(built)
    }

    fn stage(&self, plan: &Plan, suite: &Suite, tests: &[InputFile]) -> Result<Result<Staged, BuildFailure>> {
        let plan = plan.with_tests(&self.exercise.programs[suite.program], &suite.framework, tests);
        let built = program::build(self.machine, &plan).map_err(|fault| match fault {
            Fault::Machine(cause) if !suite.framework.install.is_empty() => {
                framework_fault(suite, &format!("{cause:#}"))
            }
            other => other,
        })?;
        Ok(built.map(|program| Staged { plan, program, lines: Default::default() }))
    }

    /// Before anyone is blamed for a suite that does not build or start, a trivial test must pass.
    pub fn try_framework(&self, suite: &Suite) -> Result<()> {
        self.working_frameworks[suite.index].get(|| self.run_trial(suite)).copied()
    }

    fn run_trial(&self, suite: &Suite) -> Result<()> {
        let (framework, settings) = (&suite.framework, &self.exercise.programs[suite.program]);
        let given: Vec<_> = suite.files()?.iter().chain(settings.provided()?.iter()).collect();
        let is_given = |name: &String| given.iter().any(|file| paths::name_of(&file.name) == name);
        if !framework.needs_files.iter().all(is_given) {
            return Err(framework_fault(
                suite,
                &format!("it needs {}", text::listed(&framework.needs_files)),
            ));
        }
        let Some(language) = framework.language.as_ref().and_then(|id| settings.languages.get(id)) else {
            return Ok(());
        };
        program::try_language(self.machine, language, &Commands::default())?;
        let Some(plan) =
            Plan::of_trial(language, Commands::default())?.filter(|_| !framework.trial.is_empty())
        else {
            return Ok(());
        };
        let trial = framework.trial.iter().map(|(name, text)| InputFile::plain(name, text.as_str()));
        // The framework itself may be among them, as a .jar or as headers.
        let is_no_test = |file: &&InputFile| {
            settings.languages.of_name(&file.name).is_none_or(|own| own.is_header(&file.name))
        };
        let files: Vec<_> = trial.chain(given.into_iter().filter(is_no_test).cloned()).collect();
        let staged =
            self.stage(&plan, suite, &files)?.map_err(|failure| framework_fault(suite, &failure.output))?;
        let runner = staged.runner(self, suite);
        let run = runner.run(&[], Limits::TOOL)?;
        if run.passed().is_empty() { Err(framework_fault(suite, &run.outcome.complaint())) } else { Ok(()) }
    }
}

fn framework_fault(suite: &Suite, cause: &str) -> Fault {
    let framework = &suite.framework;
    let install = if framework.install.is_empty() {
        String::new()
    } else {
        format!("\nto install it: {}", framework.install)
    };
    Fault::machine(format!(
        "{}, which the suite `{}` needs, does not work here, so no one is blamed\n{}{install}",
        framework.name,
        suite.name(),
        text::excerpt(cause.as_bytes(), 8)
    ))
}
