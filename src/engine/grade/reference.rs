//! A program's reference, as a source of right answers. It is planned, built and run as a student's is.

use std::path::Path;
use std::sync::{Arc, Mutex};

use base::digest::Digested;
use base::fault::{Fault, Result};
use base::messages::{Lang, Message};
use base::parallel::{self, Lazy};
use sandbox::{End, Outcome, Usage};

use super::autograder::Autograding;
use super::cases::Question;
use super::grader::Grader;
use super::options::Options;
use super::result::{CaseResult, Report};
use super::{score, teachers};
use crate::course::{Case, Golden, Invocation, SETTINGS_FILE, Suite, Tool};
use crate::judge::{self, Judge, Test};
use crate::program::{self, Build, Plan, Staged, Started};
use crate::trial::{Built, Ran, RunForOutput, RunTest, Start, Subject, Survey, SurveySuite};

pub struct Reference {
    pub(super) subject: Subject,
    /// For the teacher: how it was built, if not as a student's program is.
    pub warning: Option<String>,
}

impl Reference {
    pub fn build(grader: &Grader, program: usize) -> Result<Self> {
        let (exercise, settings) = (grader.exercise, &grader.exercise.programs[program]);
        match &settings.reference {
            None => {
                let of = settings.name.as_ref().map(|name| format!(" for `{name}`")).unwrap_or_default();
                let path = exercise.folder.join(SETTINGS_FILE).display().to_string();
                Err(Fault::course(format!("{path} names no reference{of}; add reference = \"FILE\"")))
            }
            Some(Tool::Builtin(builtin)) => {
                Ok(Self { subject: grader.subject(Plan::of_builtin(builtin.name, program))?, warning: None })
            }
            Some(Tool::Program(path)) => {
                let plan = teachers::plan_at(&grader.planner, exercise, path, program)?;
                let built = Self::build_from(grader, plan, path);
                built.map_err(|fault| program::cannot_build(exercise, path, fault))
            }
        }
    }

    fn build_from(grader: &Grader, plan: Plan, path: &Path) -> Result<Self> {
        let failure_of = |subject: &Subject| match grader.check_build(subject)? {
            Build::Ready(Built { failure_as_a_whole, .. }) => Ok(failure_as_a_whole),
            Build::Failed(failure) => Ok::<_, Fault>(Some(failure)),
        };
        let subject = grader.subject(plan)?;
        let Some(failure) = failure_of(&subject)? else { return Ok(Self { subject, warning: None }) };
        // `build = "make"` may count on a Makefile that each student writes, and that a lone reference lacks.
        let (plan, settings) = (&subject.plan, &grader.exercise.programs[subject.plan.program]);
        let may_go_without =
            settings.provided_folder.is_none() && !settings.is_library && plan.language.is_listed();
        if let Some(line) = plan.own_build().filter(|_| may_go_without) {
            let usual = grader.subject(plan.with_usual_commands()?)?;
            if failure_of(&usual)?.is_none() {
                let (path, language) = (path.display(), &plan.language.name);
                let warning = format!(
                    "`{line}` does not build the reference {path}, so it was built and run as any {language} program is"
                );
                return Ok(Self { subject: usual, warning: Some(warning) });
            }
        }
        Err(Fault::course(failure))
    }

    /// For a teacher to type to.
    pub fn whole(&self) -> Result<Arc<Staged>> {
        match self.subject.start(&Start::Main)? {
            Started::Ready(staged) => Ok(staged),
            Started::Refused(finding) => Err(finding.in_reference()),
        }
    }

    fn require_functions(&self, case: &Case) -> Result<()> {
        if self.subject.plan.is_builtin() && !case.runs_whole_program() {
            let cause = "a built-in reference has no functions to call; name a file as `reference`";
            return Err(Fault::course(cause));
        }
        Ok(())
    }

    /// Whether it passes, as a student's program would be judged.
    pub fn passes(&self, grader: &Grader, case: &Case) -> Result<bool> {
        Ok(self.ask(grader, &Question { cases: &[case], function: None })?.iter().all(CaseResult::passed))
    }

    fn ask(&self, grader: &Grader, question: &Question) -> Result<Vec<CaseResult>> {
        self.require_functions(question.cases[0])?;
        grader.ask(&self.subject, question).map_err(Fault::of_teacher)
    }

    /// For a test of the whole program that has no golden to be compared with.
    pub fn require_pass(&self, grader: &Grader, test: Test) -> Result<Usage> {
        let test = Digested::new(test);
        let judged = self.subject.execute(&RunTest::new(grader.machine, Start::Main, &test));
        let judged = judged.map_err(Fault::of_teacher)?;
        judged.finding.map_or(Ok(judged.usage), |finding| Err(finding.in_reference()))
    }

    /// `case` is any test of the suite.
    pub fn survey(&self, grader: &Grader, case: &Case, suite: &Suite) -> Result<Survey> {
        self.require_functions(case)?;
        if suite.is_autograder() {
            Autograding::new(grader, case, &grader.exercise.suites[suite.index]).of_reference()?;
            return Ok(Survey {
                passed: suite.tests()?.into(),
                others: Vec::new(),
                points: Default::default(),
            });
        }
        self.subject.execute(&SurveySuite(grader.suite_tests(&grader.exercise.suites[suite.index])?))
    }

    /// Its outputs, and only if it ended as the case expects. With no `case`, those of the whole program.
    pub fn answer(
        &self,
        grader: &Grader,
        case: Option<&Case>,
        invocation: &Invocation,
    ) -> Result<(Vec<Golden>, Outcome)> {
        let start_of = |case| self.require_functions(case).and_then(|()| grader.start_of(case, None));
        let task = RunForOutput::new(grader.machine, case.map_or(Ok(Start::Main), start_of)?, invocation);
        let outcome = match self.subject.execute(&task).map_err(Fault::of_teacher)? {
            Ran::Ended(outcome) => outcome,
            Ran::Refused(finding) => return Err(finding.in_reference()),
        };
        if let Some(mut finding) =
            judge::service_failure(&invocation.settings, &outcome, &self.subject.plan.language)
        {
            outcome.services.iter().for_each(|service| finding.evidence().add_stderr(&service.stderr));
            return Err(finding.in_reference());
        }
        require_expected_ending(invocation, &outcome)?;
        let given = Judge::outputs_of(invocation, &outcome).map_err(|finding| finding.in_reference())?;
        let outputs = invocation.settings.outputs().into_iter().zip(given);
        let answers = outputs.map(|(output, bytes)| Golden { output, bytes: bytes.into() }).collect();
        let answers = judge::with_pictures_as_png(&invocation.settings, answers);
        Ok((answers.map_err(|fault| fault.context("the reference failed"))?, outcome))
    }
}

fn require_expected_ending(invocation: &Invocation, outcome: &Outcome) -> Result<()> {
    let (settings, exit) = (&invocation.settings, invocation.settings.exit);
    let cause = match outcome.end {
        End::Exited(status) if exit.accepts(status) => {
            let unread = settings.is_conversation().then(|| judge::unread_input(&invocation.input, outcome));
            let Some(unread) = unread.flatten() else { return Ok(()) };
            let unread = unread.message.words(Lang::En);
            format!("the reference failed, so the `input` may have lines too many: {unread}")
        }
        End::Exited(_) if exit != Default::default() => {
            format!("the case has exit = {exit}, but the reference ended with {}", outcome.complaint())
        }
        _ => format!("the reference failed: {}", outcome.complaint()),
    };
    Err(Fault::course(cause))
}

impl Grader<'_> {
    /// Rules are for students' sources, so they are left out.
    pub fn grade_reference(&self, options: Options) -> Result<Report> {
        let references: Vec<_> = self.exercise.programs.iter().map(|_| Lazy::default()).collect();
        let warnings = Mutex::new(Vec::new());
        let cases = self.run_cases(options, false, |question| {
            let program = question.cases[0].program;
            let note = |built: &Reference| parallel::lock(&warnings).extend(built.warning.clone());
            references[program].get(|| Reference::build(self, program).inspect(note))?.ask(self, question)
        })?;
        let notes = parallel::lock(&warnings).drain(..).map(Message::from).collect();
        let mut report =
            Report { exercise: Some(self.exercise.name.clone()), cases, notes, ..Report::default() };
        score::add_up(&mut report, self.exercise, false);
        Ok(report)
    }
}
