//! The audit of one exercise, from its settings to its examples.

use std::collections::HashMap;

use anyhow::Result;

use super::problem::{Audit, Problem, problem};
use super::{cases, examples, no_work, secrets, suites};
use crate::bless::one_for_each_golden;
use crate::search::Domain;
use base::{parallel, text};
use builtin::LARGEST_SIZE;
use engine::course::{Case, CaseSettings, Course, DoubtTable, Exercise, Lint, Selection};
use engine::grade::{Event, Grader, Listener, Reference};
use engine::program::Machine;

const WIDE_TOLERANCE: f64 = 0.001;

/// A folder that some exercise's settings lead into is no orphan.
pub fn orphans(course: &Course) -> Vec<Problem> {
    let message = "it belongs to no exercise, so it is never run; name it EXERCISE-something, or give it an exercise.toml";
    let exercises = course.exercise_names.iter().filter_map(|name| course.exercise(name).ok());
    let named = exercises.flat_map(|exercise| exercise.named_paths());
    let named: Vec<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
    let is_used = |folder: &String| {
        let folder = course.root.join(folder).canonicalize();
        folder.is_ok_and(|folder| named.iter().any(|path| path.starts_with(&folder)))
    };
    let unused = course.orphans().filter(|folder| !is_used(folder));
    unused.map(|folder| problem(Lint::OrphanCase, folder, message)).collect()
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
            let grader = Grader::new(machine, &exercise)?;
            audit_cases(&mut audit, &grader, &exercise.select(selection), listener)?;
            audit.problems.retain(|problem| !exercise.settings.allow.contains(&problem.check));
        }
        Err(cause) => audit.problems.push(problem(Lint::BrokenExercise, name, cause)),
    }
    Ok(audit)
}

fn audit_cases(audit: &mut Audit, grader: &Grader, cases: &[&Case], listener: Listener) -> Result<()> {
    let exercise = grader.exercise;
    audit.cases = cases.iter().map(|case| case.name.clone()).collect();
    audit.rules = exercise.settings.rules.iter().map(|rule| rule.name.clone()).collect();
    audit.problems.extend(unused_patterns(exercise));
    audit.problems.extend(duplicates(cases));
    audit.problems.extend(secrets::given_out(exercise)?);
    audit.remarks.extend(cases.iter().copied().find_map(wide_tolerance));
    let as_remark =
        |doubt: &DoubtTable| format!("a [[doubt]] holds marks: {}", text::visible(&doubt.question));
    audit.remarks.extend(exercise.settings.doubts.iter().map(as_remark));
    listener(Event::Planned(one_for_each_golden(cases).len()));
    for program in 0..exercise.programs.len() {
        let own: Vec<_> = cases.iter().copied().filter(|case| case.program == program).collect();
        audit_program(audit, grader, program, &own, listener)?;
    }
    let blocks_grading = |problem: &Problem| {
        matches!(
            problem.check,
            Lint::BadGolden | Lint::StaleGolden | Lint::BrokenExercise | Lint::Unmeasurable
        )
    };
    if audit.problems.iter().any(blocks_grading) || cases.len() < exercise.cases.len() {
        let why = "the example programs were not run: they need every case, with a current golden";
        audit.skipped.push(why.into());
        return Ok(());
    }
    no_work::check(audit, grader, cases)?;
    for suite in exercise.suites.iter().filter(|suite| suite.is_students()) {
        suites::check_model(audit, grader, cases, suite)?;
    }
    let of_programs: Vec<_> = cases.iter().copied().filter(|case| !case.is_of_students_tests()).collect();
    if of_programs.is_empty() { Ok(()) } else { examples::grade(audit, grader, &of_programs, listener) }
}

fn audit_program(
    audit: &mut Audit,
    grader: &Grader,
    program: usize,
    cases: &[&Case],
    listener: Listener,
) -> Result<()> {
    let settings = &grader.exercise.programs[program];
    let domain = Domain::build(grader.machine, grader.exercise, program)?;
    let reference = settings.reference.as_ref().map(|_| Reference::build(grader, program)).transpose()?;
    let of = settings.name.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
    let skipped = &mut audit.skipped;
    match &reference {
        None => skipped.push(format!("there is no reference{of}, so the goldens were not compared with one")),
        Some(reference) => skipped.extend(reference.warning.clone()),
    }
    if settings.validator.is_none() && !settings.is_library {
        skipped.push(format!("there is no validator{of}, so the inputs were not checked against a domain"));
    }
    audit.problems.extend(bad_generator(&domain, &grader.exercise.defaults)?);
    let found = parallel::try_map(&one_for_each_golden(cases), grader.machine.jobs, |case| {
        let found = match &case.suite {
            Some(suite) => suites::check(grader, reference.as_ref(), case, suite),
            None => cases::check(grader, &domain, reference.as_ref(), case),
        };
        found.inspect(|_| listener(Event::Finished))
    })?;
    audit.problems.extend(found.into_iter().flatten());
    Ok(())
}

/// A misspelt `hidden` pattern would publish the cases that it was meant to hide. One that the
/// course gives to all its exercises need not match in each.
fn unused_patterns(exercise: &Exercise) -> impl Iterator<Item = Problem> {
    let settings = &exercise.settings;
    let lists = [("samples", &settings.samples), ("hidden", &settings.hidden)].into_iter();
    let lists = lists
        .chain(settings.case_limits.iter().map(|table| ("limit", &table.cases)))
        .chain(settings.rules.iter().map(|rule| ("rule", &rule.cases)));
    let own = lists.filter(|(key, _)| !exercise.is_inherited(key));
    let unused =
        own.flat_map(|(_, globs)| globs.unmatched(exercise.cases.iter().map(|case| case.name.as_str())));
    unused
        .map(|pattern| problem(Lint::UnusedPattern, pattern, "this pattern in exercise.toml matches no case"))
}

/// A remark, if the case's `tolerance` allows more than its author is likely to mean.
fn wide_tolerance(case: &Case) -> Option<String> {
    let comparison = case.settings.comparison;
    let tolerance = comparison.relative_tolerance?;
    let is_wide = comparison.mode.reads_numbers()
        && comparison.absolute_tolerance == Some(tolerance)
        && tolerance > WIDE_TOLERANCE;
    let passing = text::decimal(1000.0 * (1.0 + tolerance));
    is_wide.then(|| format!("`tolerance` is relative too, so {passing} passes for 1000; if you mean a fixed amount, write absolute_tolerance = {tolerance}"))
}

fn duplicates(cases: &[&Case]) -> Vec<Problem> {
    let mut first_with = HashMap::new();
    let as_duplicate = |case: &&Case| {
        let first =
            first_with.entry((case.program, case.invocation().ok()?.digest())).or_insert(case.name.clone());
        (*first != case.name)
            .then(|| problem(Lint::DuplicateCase, &case.name, format!("it has the same input as {first}")))
    };
    cases.iter().filter(|case| case.suite.is_none()).filter_map(as_duplicate).collect()
}

fn bad_generator(domain: &Domain, defaults: &CaseSettings) -> Result<Option<Problem>> {
    if !domain.has_generator() {
        return Ok(None);
    }
    for (seed, size) in (1..).zip([1, 2, 10, LARGEST_SIZE / 2, LARGEST_SIZE]) {
        let objection = match domain.generate(seed, size) {
            Ok(input) => match domain.objection(&input, defaults)? {
                Some(cause) => format!("for seed {seed} and size {size}, it leaves the domain: {cause}"),
                None => continue,
            },
            Err(error) => format!("{error:#}"),
        };
        return Ok(Some(problem(Lint::BadGenerator, "generator", objection)));
    }
    Ok(None)
}
