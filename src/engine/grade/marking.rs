//! A whole hand-in under one plan for each program: the builds, the cases, the rules, and the report.

use base::fault::{Fault, Result, Unusable};
use base::finding::{BuildFailure, Cause, Finding, Location, Verdict};
use base::messages::Message;
use base::text;
use itertools::Itertools;

use super::cases::{CASES_WITH_EVIDENCE, Question, without_a_run};
use super::exercise_doubts;
use super::grader::Grader;
use super::options::{Event, Options};
use super::result::{CaseResult, ProgramResult, Report};
use super::rule_checks::RuleChecks;
use super::score;
use super::students_tests::StudentsTests;
use crate::course::{Case, Kind, Suite};
use crate::handin::Handin;
use crate::program::{Build, Planned};
use crate::trial::{self, FindCrash, RunTest, Subject};

pub struct Marking<'a> {
    grader: &'a Grader<'a>,
    options: Options<'a>,
    handin: &'a Handin,
    plans: &'a [Planned],
    /// For each of `plans`.
    programs: Vec<Build<Subject>>,
    /// For each suite, if it is one that students write.
    students_tests: Vec<Option<StudentsTests<'a>>>,
    by_function: bool,
    warnings: Vec<String>,
}

impl<'a> Marking<'a> {
    /// Finds out which of the programs build.
    pub fn new(
        grader: &'a Grader<'a>,
        handin: &'a Handin,
        plans: &'a [Planned],
        options: Options<'a>,
    ) -> Result<Self> {
        let of_students = |suite: &'a std::sync::Arc<Suite>| {
            suite.is_students().then(|| StudentsTests::new(grader, suite, handin)).transpose()
        };
        let mut marking = Self {
            grader,
            options,
            handin,
            plans,
            programs: Vec::new(),
            students_tests: grader.exercise.suites.iter().map(of_students).collect::<Result<_>>()?,
            by_function: false,
            warnings: Vec::new(),
        };
        for index in 0..plans.len() {
            let program = match marking.build(index) {
                Err(Fault::Student(unusable)) => Build::Failed(unusable.into()),
                built => built?,
            };
            marking.programs.push(program);
        }
        Ok(marking)
    }

    fn build(&mut self, index: usize) -> Result<Build<Subject>> {
        if let Some(suite) = self.only_students_suite(index) {
            return Err(Unusable(say!("own-tests.missing", name = text::listed(&suite.table.files))).into());
        }
        let (grader, plan) = (self.grader, self.plans[index].clone()?);
        if self.options.require_sources {
            grader.planner.require_sources(self.handin, &plan, index)?;
        }
        let subject = grader.subject(plan)?;
        Ok(grader.check_build(&subject)?.map(|built| {
            self.by_function |= built.by_function;
            self.warnings.extend(Some(built.warnings).filter(|warnings| !warnings.is_empty()));
            subject
        }))
    }

    /// Where the student is to hand in tests of a program, and not the program.
    fn only_students_suite(&self, program: usize) -> Option<&'a Suite> {
        let mut cases = self.grader.exercise.cases.iter().filter(|case| case.program == program).peekable();
        let suite = cases.peek()?.suite.as_deref();
        suite.filter(|_| cases.all(Case::is_of_students_tests))
    }

    /// They earn their points whatever becomes of the student's program.
    fn has_students_tests(&self) -> bool {
        self.students_tests.iter().flatten().any(StudentsTests::are_handed_in)
    }

    /// Why, if the hand-in gives nothing at all to run.
    pub fn unusable(&self) -> Option<Unusable> {
        let is_unusable = |program: &Build<_>| program.failure().is_some_and(|failure| failure.is_unusable);
        let gives_nothing = self.programs.iter().all(is_unusable) && !self.has_students_tests();
        self.programs[0].failure().filter(|_| gives_nothing).map(|failure| Unusable(failure.message.clone()))
    }

    /// The report, with this one reason against every program.
    pub fn refusal(mut self, unusable: &Unusable) -> Result<Report> {
        self.programs.fill_with(|| Build::Failed(unusable.clone().into()));
        self.report()
    }

    pub fn report(&self) -> Result<Report> {
        let (grader, exercise) = (self.grader, self.grader.exercise);
        let rules: Vec<_> = exercise.settings.rules.iter().filter(|_| self.options.checks_rules).collect();
        (self.options.listener)(Event::Planned(rules.len()));
        let mut report = Report {
            exercise: Some(exercise.name.clone()),
            cases: grader.run_cases(self.options, self.by_function, |question| self.answer(question))?,
            main_file: self.plans.iter().flatten().next().map(|plan| plan.main_file.clone()),
            notes: notes_on_files(self.handin, self.plans),
            build_failure: self.failure_of_all().cloned(),
            warnings: self.warnings.join("\n"),
            programs: self.program_results(),
            ..Report::default()
        };
        report.notes.extend(self.note_on_functions());
        report.notes.extend(grader.notes_on_speed(self.options.cases, self.plans)?);
        report.keep_examples_only(CASES_WITH_EVIDENCE);
        self.locate_crashes(&mut report)?;
        let Self { options, handin, ref programs, by_function, .. } = *self;
        let checks = RuleChecks { grader, options, handin, programs, by_function };
        report.rules = rules.iter().map(|rule| checks.apply(rule, &report.cases)).collect::<Result<_>>()?;
        score::add_up(&mut report, exercise, self.by_function);
        report.gather_doubts();
        exercise_doubts::hold(&mut report, exercise, handin)?;
        Ok(report)
    }

    fn failure_of_all(&self) -> Option<&BuildFailure> {
        let failures: Option<Vec<_>> = self.programs.iter().map(Build::failure).collect();
        failures.filter(|_| !self.has_students_tests())?.into_iter().min_by_key(|failure| failure.is_unusable)
    }

    fn program_results(&self) -> Vec<ProgramResult> {
        let result = |index: usize| {
            Some(ProgramResult {
                name: self.grader.exercise.programs[index].name.clone()?,
                main_file: self.plans[index].as_ref().ok().map(|plan| plan.main_file.clone()),
                build_failure: self.programs[index].failure().cloned(),
            })
        };
        (0..self.programs.len()).filter_map(result).collect()
    }

    fn answer(&self, question: &Question) -> Result<Vec<CaseResult>> {
        let case = question.cases[0];
        if let Kind::StudentsTests(suite) = case.kind()
            && let Some(tests) = &self.students_tests[suite.index]
        {
            return Ok(vec![tests.try_to_catch(case)?]);
        }
        let failure = match &self.programs[case.program] {
            Build::Ready(subject) if let Some(scale) = self.grader.scale_of(case) => {
                return Ok(vec![self.grader.measure(subject, case, scale)?]);
            }
            Build::Ready(subject) => return self.grader.ask(subject, question),
            Build::Failed(failure) => failure,
        };
        // A broken course is exit 2 even when the student's build is broken too.
        self.grader.test_of(case, None)?;
        let is_shown_by_itself =
            !self.has_students_tests() || self.grader.exercise.programs[case.program].name.is_some();
        let finding = match is_shown_by_itself {
            true => Finding::new(Cause::BuildFailed, failure.message.clone()),
            false => failure.into(),
        };
        Ok(vec![without_a_run(Some(finding)); question.cases.len()])
    }

    fn note_on_functions(&self) -> Option<Message> {
        let Build::Ready(Subject { plan, .. }) = &self.programs[0] else { return None };
        let functions = &self.grader.exercise.settings.functions;
        if !trial::can_drive(&plan.language) || functions.is_empty() {
            return None;
        }
        let names: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
        Some(if self.by_function {
            say!("note.by-function")
        } else if plan.units.first().is_some_and(|main| names.iter().any(|name| main.defines(name))) {
            say!("note.whole-program")
        } else {
            say!("note.no-function", names = names.join(", "))
        })
    }

    /// Only for the case that will show each kind of crash, since a rerun costs a build.
    fn locate_crashes(&self, report: &mut Report) -> Result<()> {
        let examples = report.titles_of_examples();
        // The cases come once for each marked function.
        for (result, case) in report.cases.iter_mut().zip(self.options.cases.iter().cycle()) {
            if result.verdict() == Verdict::Crash
                && examples.contains(&result.title())
                && let (Some(finding), Build::Ready(subject)) =
                    (&mut result.finding, &self.programs[case.program])
                && let Some(location) = self.crash_location(subject, case, finding)?
            {
                finding.add_sentence(say!("end.location", location = location.to_string()));
                finding.evidence().location = Some(location);
            }
        }
        Ok(())
    }

    fn crash_location(&self, subject: &Subject, case: &Case, finding: &Finding) -> Result<Option<Location>> {
        let (grader, evidence) = (self.grader, finding.evidence.as_deref());
        if finding.cause == Cause::MissingReturn {
            return Ok(evidence.and_then(|evidence| evidence.location.clone()));
        }
        let printed = evidence.and_then(|evidence| trial::in_traceback(&subject.plan, evidence));
        let is_beyond_sanitizer = matches!(
            finding.cause,
            Cause::ExitStatus | Cause::ProcessLimit | Cause::VoidMain | Cause::WantsMoreInput
        );
        if printed.is_some() || is_beyond_sanitizer {
            return Ok(printed);
        }
        let test = grader.test_of(case, None)?;
        let task = FindCrash(RunTest::new(grader.machine, grader.start_of(case, None)?, &test));
        grader.machine.runner.for_case(case.hidden, || subject.execute(&task))
    }
}

fn notes_on_files(handin: &Handin, plans: &[Planned]) -> Vec<Message> {
    let taken_along = || handin.files.keys().map(String::as_str).filter(|_| handin.lone.is_some());
    let used = plans.iter().flatten().flat_map(|plan| taken_along().chain(plan.own_files()));
    let used: Vec<_> = used.unique().collect();
    let is_worth_listing = used.len() > 1 || (handin.lone.is_none() && !handin.files.is_empty());
    let listing = is_worth_listing.then(|| say!("note.files", files = text::listed(used)));
    let notes = plans.iter().flatten().flat_map(|plan| plan.notes.iter().cloned());
    listing.into_iter().chain(notes).collect()
}
