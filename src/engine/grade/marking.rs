//! A whole hand-in: each of its programs, the cases, the rules, and the report.

use std::collections::HashMap;
use std::sync::Mutex;

use super::grader::Grader;
use super::options::{Event, Options};
use super::reference::Reference;
use super::result::{CaseResult, ProgramResult, Report};
use super::rulings::Rulings;
use super::score;
use super::steps::{BuildResult, Steps};
use super::students_tests::StudentsTests;
use crate::course::{Case, Function, Suite};
use crate::handin::Handin;
use crate::judge::Test;
use crate::program::{Author, Plan};
use base::fault::{self, Fault, Result, Unusable};
use base::finding::{BuildFailure, Cause, Finding, Verdict};
use base::messages::Message;
use base::{parallel, text};
use syntax::Grammar;

/// Later cases keep their evidence only to show a mistake, so memory stays small in a huge course.
const CASES_WITH_EVIDENCE: usize = 500;

/// For each of the exercise's programs.
pub type Plans = [Result<Plan, Unusable>];

impl Grader<'_> {
    /// A student's fault means that there was nothing to grade; see [`Self::grade_or_refuse`].
    pub fn grade(&self, handin: &Handin, options: Options) -> Result<Report> {
        self.grade_plans(handin, &self.planner.plans(handin, Author::Student)?, options)
    }

    /// [`Self::grade`], where a hand-in with nothing to grade is the student's result too.
    pub fn grade_or_refuse(&self, handin: &Handin, options: Options) -> Result<Report> {
        fault::apart(self.grade(handin, options))?.or_else(|unusable| self.refuse(options.cases, unusable))
    }

    /// The report of a hand-in that gave no program.
    pub fn refuse(&self, cases: &[&Case], unusable: Unusable) -> Result<Report> {
        let programs = self.exercise.programs.iter().map(|_| Err(unusable.clone().into())).collect();
        let nothing = Handin::default();
        Marking { programs, ..Marking::new(self, &nothing, Options::new(cases, 1))? }.report(&nothing)
    }

    pub fn grade_plans(&self, handin: &Handin, plans: &Plans, options: Options) -> Result<Report> {
        let mut report = self.grade_as_planned(handin, plans, options)?;
        let names_werror = |failure: &BuildFailure| {
            failure.output.contains("-Werror") || failure.output.contains("-Wpedantic")
        };
        if report.build_failures().iter().any(|(_, failure)| names_werror(failure)) {
            let lenient: Vec<_> = plans
                .iter()
                .map(|plan| plan.as_ref().map(Plan::without_werror).map_err(Clone::clone))
                .collect();
            report.compare_with_lenient(&self.grade_as_planned(handin, &lenient, options)?);
        }
        Ok(report)
    }

    fn grade_as_planned(&self, handin: &Handin, plans: &Plans, options: Options) -> Result<Report> {
        if options.cases.is_empty() {
            return Err(Fault::course(format!("{} has no case to run", self.exercise.name)));
        }
        let mut marking = Marking::new(self, handin, options)?;
        let mut warnings = Vec::new();
        for (index, plan) in plans.iter().enumerate() {
            let built = fault::apart(self.build_program(handin, plan, index, options))?;
            let built = built.unwrap_or_else(|unusable| Err(unusable.into()));
            if let Ok((_, result)) = &built {
                marking.by_function |= result.by_function;
                if !result.warnings.is_empty() {
                    warnings.push(result.warnings.clone());
                }
            }
            marking.programs.push(built.map(|(steps, _)| steps));
        }
        let is_unusable =
            |program: &Result<_, BuildFailure>| program.as_ref().is_err_and(|failure| failure.is_unusable);
        if marking.programs.iter().all(is_unusable)
            && !marking.has_students_tests()
            && let Err(failure) = &marking.programs[0]
        {
            return Err(Unusable(failure.message.clone()).into());
        }
        let mut report = marking.report(handin)?;
        report.warnings = warnings.join("\n");
        report.main_file = plans.iter().flatten().next().map(|plan| plan.main_file.clone());
        for (result, plan) in report.programs.iter_mut().zip(plans) {
            result.main_file = plan.as_ref().ok().map(|plan| plan.main_file.clone());
        }
        report.notes.splice(0..0, notes_on_files(handin, plans));
        Ok(report)
    }

    fn build_program<'a>(
        &'a self,
        handin: &Handin,
        plan: &'a Result<Plan, Unusable>,
        index: usize,
        options: Options,
    ) -> Result<Result<(Steps<'a>, BuildResult), BuildFailure>> {
        if let Some(suite) = self.only_students_suite(index) {
            return Err(Unusable(say!("own-tests.missing", name = text::listed(&suite.table.files))).into());
        }
        let plan = plan.as_ref().map_err(Clone::clone)?;
        if options.require_sources {
            self.planner.require_sources(handin, plan, index)?;
        }
        let steps = Steps::new(self, plan, index, options)?;
        Ok(steps.build()?.map(|result| (steps, result)))
    }

    /// Where the student is to hand in tests of a program, and not the program.
    fn only_students_suite(&self, program: usize) -> Option<&Suite> {
        let mut cases = self.exercise.cases.iter().filter(|case| case.program == program).peekable();
        let suite = cases.peek()?.suite.as_deref();
        suite.filter(|_| cases.all(Case::is_of_students_tests))
    }

    /// Rules are for students' sources, so they are left out.
    pub fn grade_reference(&self, options: Options) -> Result<Report> {
        let mut report = Report { exercise: Some(self.exercise.name.clone()), ..Report::default() };
        (options.listener)(Event::Planned(options.cases.len()));
        let references: Vec<parallel::Lazy<Reference>> =
            self.exercise.programs.iter().map(|_| Default::default()).collect();
        let warnings = Mutex::new(Vec::new());
        report.cases = parallel::try_map(options.cases, options.jobs, |case| -> Result<_> {
            let build = || {
                Reference::build(self, case.program)
                    .inspect(|built| parallel::lock(&warnings).extend(built.warning.clone()))
            };
            let (reference, test) = (references[case.program].get(build)?, Test::of(case)?);
            let (finding, usage) = reference.test(self, Some(case), &test)?;
            (options.listener)(Event::Finished);
            Ok(score::placed(CaseResult::new(finding, &test.invocation, usage), self.exercise, case, None))
        })?;
        report.notes.extend(parallel::lock(&warnings).drain(..).map(Message::from));
        score::add_up(&mut report, self.exercise, false);
        Ok(report)
    }
}

fn notes_on_files(handin: &Handin, plans: &Plans) -> Vec<Message> {
    let mut used: Vec<&str> = Vec::new();
    for plan in plans.iter().flatten() {
        let sources = [plan.main_file.as_str()].into_iter().chain(plan.units.iter().map(|unit| unit.path()));
        let all = handin.files.keys().map(String::as_str).filter(|_| handin.lone.is_some());
        for path in all.chain(sources) {
            if !used.contains(&path) {
                used.push(path);
            }
        }
    }
    let listing =
        (used.len() > 1 || handin.lone.is_none()).then(|| say!("note.files", files = text::listed(used)));
    let notes = plans.iter().flatten().flat_map(|plan| plan.notes.iter().cloned());
    listing.into_iter().chain(notes).collect()
}

struct Marking<'a> {
    grader: &'a Grader<'a>,
    options: Options<'a>,
    programs: Vec<Result<Steps<'a>, BuildFailure>>,
    /// For each suite, if it is one that students write.
    students_tests: Vec<Option<StudentsTests<'a>>>,
    by_function: bool,
}

impl<'a> Marking<'a> {
    fn new(grader: &'a Grader<'a>, handin: &Handin, options: Options<'a>) -> Result<Self> {
        let suites = grader.exercise.suites.iter();
        let students_tests = suites.map(|suite| {
            suite.is_students().then(|| StudentsTests::new(grader, suite, handin, options)).transpose()
        });
        Ok(Self {
            grader,
            options,
            programs: Vec::new(),
            students_tests: students_tests.collect::<Result<_>>()?,
            by_function: false,
        })
    }

    /// They earn their points whatever becomes of the student's program.
    fn has_students_tests(&self) -> bool {
        self.students_tests.iter().flatten().any(StudentsTests::are_handed_in)
    }

    fn report(&self, handin: &Handin) -> Result<Report> {
        let exercise = self.grader.exercise;
        let mut report =
            Report { exercise: Some(exercise.name.clone()), cases: self.run_cases()?, ..Report::default() };
        let failures = || self.programs.iter().map(|program| program.as_ref().err());
        if failures().all(|failure| failure.is_some()) && !self.has_students_tests() {
            report.build_failure = failures().flatten().min_by_key(|failure| failure.is_unusable).cloned();
        }
        for (settings, failure) in exercise.programs.iter().zip(failures()) {
            let result = |name| ProgramResult { name, main_file: None, build_failure: failure.cloned() };
            report.programs.extend(settings.name.clone().map(result));
        }
        report.keep_examples_only(CASES_WITH_EVIDENCE);
        self.locate_crashes(&mut report)?;
        let rulings = Rulings {
            grader: self.grader,
            options: self.options,
            handin,
            programs: &self.programs,
            by_function: self.by_function,
        };
        let rules = exercise.settings.rules.iter().filter(|_| self.options.checks_rules);
        report.rules = rules.map(|rule| rulings.apply(rule, &report.cases)).collect::<Result<_>>()?;
        report.notes.extend(self.note_on_functions());
        score::add_up(&mut report, exercise, self.by_function);
        Ok(report)
    }

    fn run_cases(&self) -> Result<Vec<CaseResult>> {
        let (exercise, options) = (self.grader.exercise, self.options);
        let parts = self.grader.parts(self.by_function);
        let runs = parts.iter().flat_map(|part| options.cases.iter().map(move |case| (*part, *case)));
        let runs: Vec<_> = runs.enumerate().collect();
        // For each kind of mistake, the case so far that would best show it.
        let smallest = Mutex::new(HashMap::new());
        (options.listener)(Event::Planned(runs.len() + exercise.settings.rules.len()));
        parallel::try_map(&runs, options.jobs, |&(index, (function, case))| {
            let mut result = score::placed(self.run_case(case, function)?, exercise, case, function);
            (options.listener)(Event::Finished);
            let (kind, size) = (result.kind_of_mistake(), (result.hidden, result.input_bytes, index));
            let least = *parallel::lock(&smallest)
                .entry(kind)
                .and_modify(|least| *least = size.min(*least))
                .or_insert(size);
            if index >= CASES_WITH_EVIDENCE && least != size {
                result.drop_evidence();
            }
            Ok(result)
        })
    }

    fn run_case(&self, case: &Case, function: Option<&Function>) -> Result<CaseResult> {
        if let Some(tests) = case.suite.as_ref().and_then(|suite| self.students_tests[suite.index].as_ref()) {
            return tests.test(case);
        }
        match &self.programs[case.program] {
            Ok(steps) => steps.test(case, function),
            Err(failure) => {
                // A broken course is exit 2 even when the student's build is broken too.
                self.grader.test_digest(case, None)?;
                let is_shown_by_itself =
                    !self.has_students_tests() || self.grader.exercise.programs[case.program].name.is_some();
                let finding = Some(if is_shown_by_itself {
                    Finding::new(Cause::BuildFailed, failure.message.clone())
                } else {
                    failure.into()
                });
                Ok(CaseResult { finding, cost: Some(Default::default()), ..CaseResult::default() })
            }
        }
    }

    fn note_on_functions(&self) -> Option<Message> {
        let (plan, functions) =
            (self.programs[0].as_ref().ok()?.plan, &self.grader.exercise.settings.functions);
        if plan.language.grammar != Some(Grammar::Python) || functions.is_empty() {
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
                && let (Some(finding), Ok(steps)) = (&mut result.finding, &self.programs[case.program])
                && let Some(location) = steps.crash_location(case, finding)?
            {
                finding.add_sentence(say!("end.location", location = location.to_string()));
                finding.evidence().location = Some(location);
            }
        }
        Ok(())
    }
}
