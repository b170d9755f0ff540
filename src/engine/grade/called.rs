//! A program as its code cases and its suites call it. Each build, and each suite's run, is done when first needed.

use std::collections::HashMap;
use std::sync::Arc;

use super::code_builds::{CodeBuilder, CodeBuilds, Staged, said_by_case};
use super::grader::Grader;
use crate::course::{Case, Delivery, Exercise, Suite};
use crate::judge::{self, Test};
use crate::program::{CaseCode, Plan, Program};
use base::fault::{Fault, Result, Unusable};
use base::finding::{BuildFailure, Finding, Output};
use base::parallel::Lazy;
use sandbox::Usage;

pub struct Called {
    builder: CodeBuilder,
    /// The hidden cases are built apart, so that the run of a visible one holds nothing of theirs.
    code: [Lazy<CodeBuilds>; 2],
    /// For each suite: its build, and each of its tests' findings by name.
    suites: Vec<Lazy<Result<Arc<Staged>, Finding>>>,
    findings: Vec<Lazy<HashMap<String, Option<Finding>>>>,
}

/// What one case runs.
pub struct Callee {
    pub staged: Arc<Staged>,
    /// Tells the program which case's code to run.
    pub variables: Vec<(String, String)>,
}

impl Callee {
    pub fn program(&self) -> Program {
        let mut program = self.staged.program.clone();
        program.command.env.extend(self.variables.iter().cloned());
        program
    }
}

fn number_of(exercise: &Exercise, case: &Case) -> usize {
    exercise.cases.iter().position(|other| other.name == case.name).unwrap_or_default()
}

impl Called {
    pub fn new(exercise: &Exercise, plan: &Plan, index: usize) -> Self {
        Self {
            builder: CodeBuilder::new(plan, index),
            code: Default::default(),
            suites: exercise.suites.iter().map(|_| Lazy::default()).collect(),
            findings: exercise.suites.iter().map(|_| Lazy::default()).collect(),
        }
    }

    /// The compiler's warnings, unless the student's files fail by themselves.
    pub fn build(&self, grader: &Grader) -> Result<Result<String, BuildFailure>> {
        let cases = grader.exercise.cases.iter().filter(|case| case.program == self.builder.index);
        let cases = cases.filter(|case| !case.runs_whole_program() && !case.is_of_students_tests());
        if let Some(first) = cases.min_by_key(|case| (case.hidden, case.suite.is_some())) {
            if let Err(unusable) = self.require_language(grader, first) {
                return Ok(Err(unusable.into()));
            }
            if let Ok(Callee { staged, .. }) = self.callee(grader, first)? {
                let own = staged.lines.own_words(&staged.program.warnings);
                let is_own = |line: &&str| staged.plan.locations_in(line).next().is_some() && !first.hidden;
                return Ok(Ok(own.lines().filter(is_own).collect::<Vec<_>>().join("\n")));
            }
        }
        Ok(self.builder.alone(grader)?.as_ref().map(|_| String::new()).map_err(Clone::clone))
    }

    fn require_language(&self, grader: &Grader, case: &Case) -> Result<(), Unusable> {
        let (plan, settings) = (&self.builder.plan, &grader.exercise.programs[self.builder.index]);
        let wanted = match &case.suite {
            Some(suite) => match &suite.framework.language {
                Some(id) => settings.languages.get(id),
                None => return Ok(()),
            },
            None => settings.language_of_code(),
        };
        match wanted {
            Some(wanted) if !wanted.mixes_with(&plan.language) || plan.units.is_empty() => {
                Err(Unusable(say!("code.other-language", language = wanted.name.clone())))
            }
            None if plan.language.code.is_none() => Err(Unusable(say!("code.no-source"))),
            _ => Ok(()),
        }
    }

    /// Or why the case cannot run.
    pub fn callee(&self, grader: &Grader, case: &Case) -> Result<Result<Callee, Finding>> {
        if let Err(unusable) = self.require_language(grader, case) {
            return Ok(Err((&BuildFailure::from(unusable)).into()));
        }
        let (staged, variables) = match &case.suite {
            Some(suite) => (self.suites[suite.index].get(|| self.build_suite(grader, suite))?, Vec::new()),
            None => {
                let number = number_of(grader.exercise, case);
                let builds = self.code_builds(grader, case.hidden)?;
                // A case whose input cannot be read was left out of the builds, and this says why.
                case.invocation()?;
                let unread = || Fault::course(format!("the input of {} could not be read", case.name));
                (builds.get(&number).ok_or_else(unread)?, vec![("GABARITO_CASE".into(), number.to_string())])
            }
        };
        Ok(staged.clone().map(|staged| Callee { staged, variables }))
    }

    fn code_builds(&self, grader: &Grader, hidden: bool) -> Result<&CodeBuilds> {
        self.code[usize::from(hidden)].get(|| {
            let (exercise, builder) = (grader.exercise, &self.builder);
            let language = builder.plan.language_of_code(&exercise.programs[builder.index]);
            let code = language.code.clone().unwrap_or_default();
            let is_in_this_build = |case: &Case| {
                case.program == builder.index
                    && case.hidden == hidden
                    && case.settings.delivery == Delivery::Code
            };
            let cases = exercise.cases.iter().enumerate().filter(|(_, case)| is_in_this_build(case));
            let cases: Vec<_> = cases
                .filter_map(|(number, case)| {
                    Some(CaseCode::new(number, &case.invocation().ok()?.input, &code))
                })
                .collect();
            builder.build(grader, &cases)
        })
    }

    fn build_suite(&self, grader: &Grader, suite: &Suite) -> Result<Result<Arc<Staged>, Finding>> {
        let plan = &self.builder.plan;
        let failure = match grader.build_suite(plan, suite, suite.files()?)? {
            Ok(staged) => return Ok(Ok(Arc::new(staged))),
            Err(failure) => failure,
        };
        Ok(Err(match self.builder.alone(grader)? {
            Ok(_) if suite.framework.language.is_some() => {
                judge::misfit_in_build(plan, from_first_error(&failure.said), "")
            }
            Ok(_) => (&failure).into(),
            Err(own) => own.into(),
        }))
    }

    pub fn test(&self, grader: &Grader, case: &Case, test: &Test) -> Result<(Option<Finding>, Usage)> {
        let callee = match self.callee(grader, case)? {
            Ok(callee) => callee,
            Err(finding) => return Ok((Some(finding), Usage::default())),
        };
        let Some(suite) = &case.suite else { return run_code(grader, case, &callee, test) };
        let findings = self.findings[suite.index].get(|| {
            let runner = callee.staged.runner(grader, suite);
            let first = runner.run(&[], suite.settings.limits)?;
            if !first.has_started() {
                grader.try_framework(suite)?;
            }
            runner.judge(first, suite.tests()?)
        })?;
        Ok((findings[case.short_name(&grader.exercise.name)].clone(), Usage::default()))
    }
}

/// Warnings may come before it, and say nothing of why the build failed.
fn from_first_error(said: &str) -> &str {
    let first =
        [": error: ", "undefined reference"].iter().filter_map(|mark| said.find(mark)).min().unwrap_or(0);
    &said[said[..first].rfind('\n').map_or(0, |end| end + 1)..]
}

fn run_code(grader: &Grader, case: &Case, callee: &Callee, test: &Test) -> Result<(Option<Finding>, Usage)> {
    let (Staged { plan, lines, .. }, program) = (&*callee.staged, callee.program());
    let (mut finding, outcome) = grader.run(&program, None, test)?;
    if let Some(finding) = &mut finding {
        judge::advise(grader.machine.runner.protection(), finding, plan, &program, test, &outcome);
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        if !outcome.stderr.trim_ascii_end().is_empty() && finding.output != Some(Output::Stderr) {
            // The judge's last panel is stderr as it came.
            finding.evidence().panels.pop();
            finding.evidence().add_stderr(lines.own_words(&stderr).as_bytes());
        }
        let warnings =
            said_by_case(&program.said, lines, ": warning: ").remove(&number_of(grader.exercise, case));
        let warnings = lines.own_words(&warnings.unwrap_or_default());
        let code = String::from_utf8_lossy(&test.invocation.input);
        judge::misfit_at_run_time(finding, plan, &code, &stderr, &warnings);
    }
    Ok((finding, outcome.usage))
}
