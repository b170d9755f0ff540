//! A hand-in with no work in it must fail. If it passes, something of the teacher's is being graded in its place.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;

use super::problem::{Audit, problem};
use base::{digest, fault, files, paths, text};
use engine::course::{Case, Exercise, Lint, ProgramSettings, STARTER_FOLDER};
use engine::grade::{Grader, Options, Report};
use engine::handin::{File, Handin};
use engine::program::{Author, Planner, read_teachers};
use sandbox::InputFile;

const ALLOW_EMPTY: &str = "if that is meant, allow = [\"empty-passes\"]";

/// `cases` are all of the exercise's.
pub fn check(audit: &mut Audit, grader: &Grader, cases: &[&Case]) -> Result<()> {
    let (exercise, options) = (grader.exercise, Options::new(cases, grader.machine.jobs));
    audit.points = exercise.settings.points();
    let copies = copies_of_references(exercise)?;
    for (folder, file) in given_files(exercise)? {
        if is_students_to_write(exercise, &file.name) {
            let message = "it has the name of one of `sources`, so it is graded in place of the student's; move it away";
            audit.problems.push(problem(Lint::SolutionStandsIn, &paths::join(&folder, &file.name), message));
        }
    }
    match best_without_work(grader, options) {
        Ok(report) => judge_empty(audit, &report, &copies),
        Err(fault) => audit.skipped.push(format!("an empty hand-in could not be graded: {fault}")),
    }
    let starter = exercise.files_in(STARTER_FOLDER)?;
    if starter.is_empty() {
        return Ok(());
    }
    match grade_starter(grader, starter, options) {
        Ok(report) => judge_starter(audit, &report),
        Err(fault) => audit.skipped.push(format!("the starter could not be graded: {fault}")),
    }
    Ok(())
}

/// Whether the untouched starter earns every point. False if that cannot be told here.
pub fn starter_passes(grader: &Grader) -> Result<bool> {
    let (exercise, starter) = (grader.exercise, grader.exercise.files_in(STARTER_FOLDER)?);
    let grade =
        |cases: &[_]| grade_starter(grader, starter.clone(), Options::new(cases, grader.machine.jobs));
    // Nearly every starter fails a sample, which spares the other cases.
    let fails_a_sample = || grade(&exercise.samples()).is_ok_and(|report| report.score < report.max_score);
    let passes_all = || grade(&Vec::from_iter(&exercise.cases)).is_ok_and(|report| is_full(&report));
    Ok(!starter.is_empty() && !fails_a_sample() && passes_all())
}

fn is_full(report: &Report) -> bool {
    report.score >= report.max_score && report.max_score > 0.0
}

fn judge_empty(audit: &mut Audit, report: &Report, copies: &[String]) {
    audit.empty_earns = Some(report.score);
    let mut found =
        |lint, subject: &str, message: String| audit.problems.push(problem(lint, subject, message));
    let cause = "the cases ask for nothing, or they reach a file of yours or a library's name in place of the student's";
    let mut suites = report.groups.iter().filter(|group| {
        let is_suite = report.cases.iter().any(|case| case.suite.as_ref() == Some(&group.name));
        is_suite && group.passed == group.total && group.max_score > 0.0
    });
    let mut programs = report.programs.iter().filter(|program| {
        report.cases.iter().all(|case| case.passed() || case.program.as_ref() != Some(&program.name))
    });
    if is_full(report) {
        found(Lint::EmptyPasses, "an empty hand-in", format!("it earns full marks: {cause}; {ALLOW_EMPTY}"));
    } else if let Some(part) = suites.next().map(|own| &own.name).or(programs.next().map(|own| &own.name)) {
        found(Lint::EmptyPasses, part, format!("an empty hand-in passes all of it: {cause}; {ALLOW_EMPTY}"));
    }
    for copy in copies.iter().filter(|_| report.score > 0.0) {
        let message = "it is a copy of the reference, runs can reach it, and an empty hand-in earns points; move it away";
        found(Lint::SolutionStandsIn, copy, message.into());
    }
}

fn judge_starter(audit: &mut Audit, report: &Report) {
    audit.starter_earns = Some(report.score);
    if is_full(report) {
        let message = "it earns full marks untouched; take the solution out, or if that is meant, allow = [\"starter-passes\"]";
        audit.problems.push(problem(Lint::StarterPasses, STARTER_FOLDER, message));
    }
}

/// As a student's, but that the course's own texts count as work: one added line would make them so.
fn grade(grader: &Grader, files: BTreeMap<String, File>, options: Options) -> fault::Result<Report> {
    let (handin, mut planner) = (Handin { files, ..Handin::default() }, Planner::new(grader.exercise)?);
    planner.given = Default::default();
    grader.grade_plans(&handin, &planner.plans(&handin, Author::Student)?, options)
}

/// Rules count only if the cases all pass, as where the task is to rewrite a working program.
fn grade_starter(
    grader: &Grader,
    starter: Vec<(PathBuf, Vec<u8>)>,
    options: Options,
) -> fault::Result<Report> {
    let as_file = |(path, bytes): (PathBuf, Vec<u8>)| {
        let executable = bytes.starts_with(b"#!");
        (path.to_string_lossy().into_owned(), File { bytes: bytes.into(), executable })
    };
    let files: BTreeMap<_, _> = starter.into_iter().map(as_file).collect();
    let report = grade(grader, files.clone(), Options { checks_rules: false, ..options })?;
    if is_full(&report) { grade(grader, files, options) } else { Ok(report) }
}

/// The better of two: empty files, and programs that run and answer nothing, since an empty file may not even build.
fn best_without_work(grader: &Grader, options: Options) -> fault::Result<Report> {
    let (exercise, options) = (grader.exercise, Options { checks_rules: false, ..options });
    let students_tests = exercise.suites.iter().filter(|suite| suite.is_students());
    let names = exercise.programs.iter().flat_map(|program| names_to_hand_in(exercise, program));
    let names = names.chain(students_tests.flat_map(|suite| suite.table.files.clone()));
    let empty: BTreeMap<_, _> = names.map(|name| (name, File::of_text(""))).collect();
    let mut idle = empty.clone();
    for program in &exercise.programs {
        let Some(name) = names_to_hand_in(exercise, program).into_iter().next() else { continue };
        let trial = program.languages.of_name(&name).and_then(|language| language.trial.as_ref());
        idle.extend(trial.map(|trial| (name, File::of_text(&trial.replace("ok", "to do")))));
    }
    let (empty, idle) = (grade(grader, empty, options)?, grade(grader, idle, options)?);
    Ok(if idle.score > empty.score { idle } else { empty })
}

/// Its `sources`, or else a name of the kind that the exercise takes.
fn names_to_hand_in(exercise: &Exercise, program: &ProgramSettings) -> Vec<String> {
    if !program.sources.is_empty() {
        return program.sources.clone();
    }
    let extension = program.language_of_code().and_then(|language| language.extensions.first());
    let usual = if exercise.settings.functions.is_empty() { "c" } else { "py" };
    vec![format!("work_{}.{}", program.index + 1, extension.map_or(usual, String::as_str))]
}

/// The provided files and those of the suites, each with the folder that its name starts from.
fn given_files(exercise: &Exercise) -> Result<Vec<(String, &InputFile)>> {
    let mut given = Vec::new();
    for program in &exercise.programs {
        let folder = program.provided_folder.as_ref().map(files::name_of).unwrap_or_default();
        given.extend(program.provided()?.iter().map(|file| (folder.clone(), file)));
    }
    // An autograder may well hold a solution. A mark that it could earn for someone is held.
    for suite in exercise.suites.iter().filter(|suite| !suite.is_autograder()) {
        given.extend(suite.files()?.iter().map(|file| (String::new(), file)));
    }
    given.retain(|(_, file)| file.bytes.is_some());
    Ok(given)
}

/// With several programs, one's source may rightly be provided to another.
fn is_students_to_write(exercise: &Exercise, name: &str) -> bool {
    let is_its_source = |program: &ProgramSettings| {
        program.sources.iter().any(|source| paths::name_of(source) == paths::name_of(name))
    };
    exercise.programs.iter().all(|program| is_its_source(program)) && !exercise.languages.is_header(name)
}

/// The given files that have the text of a reference's own file.
fn copies_of_references(exercise: &Exercise) -> Result<Vec<String>> {
    let mut texts = HashSet::new();
    for program in &exercise.programs {
        let path = program.reference_path();
        let Some(reference) = path.and_then(|path| read_teachers(exercise, program.index, path).ok()) else {
            continue;
        };
        let is_solution =
            |path: &&String| reference.lone.as_ref() == Some(path) || is_students_to_write(exercise, path);
        let own = reference.files.keys().filter(is_solution);
        texts.extend(own.map(|path| digest::of_text(&reference.files[path].bytes)));
    }
    let is_copy =
        |file: &InputFile| file.bytes.as_ref().is_some_and(|own| texts.contains(&digest::of_text(own)));
    let copies = given_files(exercise)?.into_iter().filter(|(_, file)| is_copy(file));
    Ok(copies.map(|(folder, file)| text::visible(paths::join(&folder, &file.name))).collect())
}
