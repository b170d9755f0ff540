//! Is the course sound?

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::bless;
use crate::course::{Case, Course, Exercise, Lint, RIGHT_FOLDER, Selection, WRONG_FOLDER};
use crate::exercises::LARGEST_SIZE;
use crate::grade::{Event, Grader, Listener, Options, Reference, Report};
use crate::hunt::Domain;
use crate::judge::Judge;
use crate::rules::Status;
use crate::submission::{Handin, Machine, is_clutter, is_header};
use crate::{files, parallel, text};

#[derive(Serialize)]
pub struct Problem {
    pub check: Lint,
    pub subject: String,
    pub message: String,
}

/// A known-wrong program, and the cases and rules that it fails.
#[derive(Serialize)]
pub struct Catch {
    pub program: String,
    pub caught_by: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Audit {
    pub exercise: String,
    pub cases: Vec<String>,
    pub rules: Vec<String>,
    /// The right examples that pass.
    pub right: Vec<String>,
    pub wrong: Vec<Catch>,
    pub problems: Vec<Problem>,
    /// What could not be checked.
    pub skipped: Vec<String>,
}

fn problem(check: Lint, subject: &str, message: impl Into<String>) -> Problem {
    Problem { check, subject: subject.into(), message: message.into() }
}

pub fn orphans(course: &Course) -> Vec<Problem> {
    let message = "it belongs to no exercise, so it is never run; name it EXERCISE-something, or give it an exercise.toml";
    course.orphans().map(|folder| problem(Lint::OrphanCase, folder, message)).collect()
}

pub fn audit(
    machine: &Machine,
    course: &Course,
    name: &str,
    selection: &Selection,
    listener: Listener,
) -> Result<Audit> {
    let mut audit = Audit { exercise: name.into(), ..Audit::default() };
    let exercise = match course.exercise(name) {
        Ok(exercise) if exercise.cases.is_empty() => Err(format!("it has no case; add {name}-1/input")),
        other => other.map_err(|error| format!("{error:#}")),
    };
    match exercise {
        Ok(exercise) => {
            audit.run(&Grader::new(machine, &exercise)?, &exercise.select(selection), listener)?;
            audit.problems.retain(|problem| !exercise.settings.allow.contains(&problem.check));
        }
        Err(cause) => audit.problems.push(problem(Lint::BrokenExercise, name, cause)),
    }
    Ok(audit)
}

impl Audit {
    fn run(&mut self, grader: &Grader, cases: &[&Case], listener: Listener) -> Result<()> {
        let (judge, machine, exercise) = (&grader.judge, grader.judge.machine, grader.judge.exercise);
        self.cases = cases.iter().map(|case| case.name.clone()).collect();
        self.rules = exercise.settings.rules.iter().map(|rule| rule.name.clone()).collect();
        let domain = Domain::build(machine, exercise)?;
        let reference = exercise.settings.reference.as_ref().map(|_| Reference::build(judge)).transpose()?;
        if reference.is_none() {
            self.skipped.push("there is no reference, so the goldens were not compared with one".into());
        }
        if exercise.settings.validator.is_none() {
            self.skipped
                .push("there is no validator, so the inputs were not checked against a domain".into());
        }
        self.problems.extend(
            unused_patterns(exercise).chain(duplicates(exercise, cases)).chain(bad_generator(&domain)?),
        );
        listener(Event::Planned(cases.len()));
        let found = parallel::try_map(cases, machine.jobs, |case| {
            check_case(judge, &domain, reference.as_ref(), case).inspect(|_| listener(Event::Finished))
        })?;
        self.problems.extend(found.into_iter().flatten());
        let blocks_grading = |problem: &Problem| {
            matches!(problem.check, Lint::BadGolden | Lint::StaleGolden | Lint::BrokenExercise)
        };
        if self.problems.iter().any(blocks_grading) || cases.len() < exercise.cases.len() {
            self.skipped.push(
                "the example programs were not run: they need every case, with a current golden".into(),
            );
            return Ok(());
        }
        self.grade_examples(grader, cases, listener)
    }

    fn grade_examples(&mut self, grader: &Grader, cases: &[&Case], listener: Listener) -> Result<()> {
        let mut examples = Vec::new();
        for folder in [RIGHT_FOLDER, WRONG_FOLDER] {
            let is_program =
                |name: &str| !is_header(name) && !is_clutter(name) && files::extension_of(name) != "md";
            let paths = grader
                .judge
                .exercise
                .listed_in(folder)?
                .into_iter()
                .filter(|path| is_program(&files::name_of(path)));
            examples.extend(paths.map(|path| (folder, path)));
        }
        listener(Event::Planned(examples.len()));
        let reports = parallel::try_map(&examples, grader.judge.machine.jobs, |(_, path)| {
            grader
                .grade_or_refuse(&Handin::read(path)?, Options::new(cases, 1))
                .inspect(|_| listener(Event::Finished))
        })?;
        for ((folder, path), report) in examples.iter().zip(reports) {
            let program = files::name_of(path);
            let subject = format!("{folder}/{program}");
            let lint = if *folder == RIGHT_FOLDER { Lint::RightFails } else { Lint::WrongPasses };
            let failed = failed_by(&report);
            let unchecked = report.rules.iter().find(|rule| rule.finding.status == Status::Skipped);
            match (&report.build_failure, *folder == RIGHT_FOLDER, failed.is_empty()) {
                (Some(failure), ..) => self.problems.push(problem(
                    lint,
                    &subject,
                    format!("{}\n{}", failure.message, failure.output),
                )),
                (None, true, true) => self.right.push(program),
                (None, true, false) => self.problems.push(problem(
                    lint,
                    &subject,
                    format!("it should pass, but fails {}", failed.join(", ")),
                )),
                (None, false, true) => {
                    let hint = unchecked.map_or("`gabarito hunt --save` can add one".into(), |rule| {
                        format!("{}: {}", rule.name, rule.finding.message)
                    });
                    self.problems.push(problem(
                        lint,
                        &subject,
                        format!("no case or rule catches it; {hint}"),
                    ));
                }
                (None, false, false) => self.wrong.push(Catch { program, caught_by: failed }),
            }
        }
        Ok(())
    }
}

fn failed_by(report: &Report) -> Vec<String> {
    let cases = report.cases.iter().filter(|case| !case.passed()).map(|case| &case.name);
    let rules = report.rules.iter().filter(|rule| rule.finding.status == Status::Fail).map(|rule| &rule.name);
    cases.chain(rules).cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// A misspelt `hidden` pattern would publish the cases that it was meant to hide.
fn unused_patterns(exercise: &Exercise) -> impl Iterator<Item = Problem> {
    let settings = &exercise.settings;
    let lists = [&settings.samples, &settings.hidden].into_iter();
    let lists = lists
        .chain(settings.case_limits.iter().map(|table| &table.cases))
        .chain(settings.rules.iter().map(|rule| &rule.cases));
    let unused =
        lists.flat_map(|globs| globs.unmatched(exercise.cases.iter().map(|case| case.name.as_str())));
    unused
        .map(|pattern| problem(Lint::UnusedPattern, pattern, "this pattern in exercise.toml matches no case"))
}

fn duplicates(exercise: &Exercise, cases: &[&Case]) -> Vec<Problem> {
    let mut first_with = HashMap::new();
    let is_duplicate = |case: &&Case| {
        let first =
            first_with.entry(files::digest([exercise.input(case).ok()?])).or_insert(case.name.clone());
        (*first != case.name)
            .then(|| problem(Lint::DuplicateCase, &case.name, format!("it has the same input as {first}")))
    };
    cases.iter().filter_map(is_duplicate).collect()
}

fn bad_generator(domain: &Domain) -> Result<Option<Problem>> {
    for (seed, size) in
        (1..).zip([1, 2, 10, LARGEST_SIZE / 2, LARGEST_SIZE]).filter(|_| domain.has_generator())
    {
        let objection = match domain.generate(seed, size) {
            Ok(input) => domain
                .objection(&input)?
                .map(|cause| format!("for seed {seed} and size {size}, it leaves the domain: {cause}")),
            Err(error) => Some(format!("{error:#}")),
        };
        if let Some(objection) = objection {
            return Ok(Some(problem(Lint::BadGenerator, "generator", objection)));
        }
    }
    Ok(None)
}

fn check_case(
    judge: &Judge,
    domain: &Domain,
    reference: Option<&Reference>,
    case: &Case,
) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    let mut report = |lint, message: String| problems.push(problem(lint, &case.name, message));
    let input = match judge.exercise.input(case) {
        Ok(input) => input,
        Err(error) => return Ok(vec![problem(Lint::BrokenExercise, &case.name, format!("{error:#}"))]),
    };
    if let Some(objection) = domain.objection(&input)? {
        report(Lint::OutsideDomain, format!("the input is outside the graded domain: {objection}"));
    }
    let golden =
        judge.exercise.golden(case).map_err(|error| report(Lint::BadGolden, format!("{error:#}"))).ok();
    if golden.as_ref().is_some_and(|golden| golden.is_empty()) {
        report(Lint::EmptyGolden, "the golden is empty, so a program that does nothing passes; if that is meant, allow = [\"empty-golden\"]".into());
    }
    if golden.as_ref().is_some_and(|golden| text::lines(golden).any(|line| line.ends_with(b"\r\n"))) {
        report(
            Lint::CrlfGolden,
            "the golden has CRLF line ends; if that is meant, allow = [\"crlf-golden\"]".into(),
        );
    }
    let Some(reference) = reference else { return Ok(problems) };
    let run = || judge.run(&reference.program.command, &input, case.limits);
    let (first, second, limits) = (run()?, run()?, case.limits);
    if let Some(failed) = [&first, &second].into_iter().find(|outcome| !outcome.succeeded()) {
        report(Lint::ReferenceFails, format!("the reference fails: {}", failed.complaint()));
    } else if first.stdout != second.stdout {
        report(Lint::ReferenceVaries, "the reference prints something else on a second run".into());
    } else if let Some(golden) = golden
        && !bless::is_current(judge, &input, &first.stdout, &golden)?
    {
        report(
            Lint::StaleGolden,
            format!("the golden is not what the reference prints; {}", judge.exercise.how_to_mend(case)),
        );
    }
    let shares = [
        ("time", first.usage.cpu.min(second.usage.cpu).as_secs_f64() / limits.cpu.as_secs_f64()),
        ("memory", first.usage.memory as f64 / limits.memory as f64),
        ("output", first.stdout.len() as f64 / limits.output as f64),
    ];
    for (limit, share) in shares.into_iter().filter(|(_, share)| *share > 0.5 && first.succeeded()) {
        report(
            Lint::NearLimit,
            format!(
                "the reference uses {:.0}% of the {limit} limit; keep it under half by raising {limit}_limit",
                share * 100.0
            ),
        );
    }
    Ok(problems)
}
