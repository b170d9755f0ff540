//! Which of a hand-in's files its mark depends on.

use std::collections::BTreeSet;

use super::students_tests;
use crate::course::{Check, Exercise};
use crate::handin::Handin;
use crate::program::Plan;
use crate::rules;
use base::{files, paths};

const PROJECT_FILES: [&str; 4] = ["Cargo.toml", "Cargo.lock", "go.mod", "package.json"];

/// Each program's sources, the data that they name, the student's tests, and the files that rules ask for.
/// `plans` come with the index of their program.
pub fn graded_files<'a>(
    handin: &'a Handin,
    exercise: &Exercise,
    plans: &[(usize, &Plan)],
) -> BTreeSet<&'a String> {
    let is_in_a_program = |path: &str| {
        plans.iter().any(|(index, plan)| is_needed(path, handin, plan, &exercise.programs[*index].sources))
    };
    let is_asked_for = |path: &str| {
        exercise
            .settings
            .rules
            .iter()
            .any(|rule| rule.check == Check::File && rules::is_asked_for(rule, path))
    };
    let mut graded: BTreeSet<_> =
        handin.files.keys().filter(|path| is_in_a_program(path) || is_asked_for(path)).collect();
    for suite in exercise.suites.iter().filter(|suite| suite.is_students()) {
        graded.extend(
            suite.table.files.iter().filter_map(|name| students_tests::handed_in(handin, suite, name)),
        );
    }
    graded
}

fn is_needed(path: &str, handin: &Handin, plan: &Plan, declared: &[String]) -> bool {
    let name = paths::name_of(path);
    let is_source = path == plan.main_file || plan.units.iter().any(|unit| unit.path() == path);
    let is_declared = declared.iter().any(|source| paths::before(path, source).is_some());
    // With the exercise's own commands, or in a script, any text file may be part of the program.
    let is_paperwork =
        files::extension_of(path) == "md" || (name == "Makefile" && plan.own_build().is_none());
    let may_be_used =
        (plan.has_own_commands() || plan.language.script) && handin.files[path].is_text() && !is_paperwork;
    // A program may build a name from parts, as in "data/%s.dat".
    let marks = [
        name.to_owned(),
        format!("\"{}/", paths::name_of(paths::folder_of(path))),
        format!(".{}\"", files::extension_of(path)),
    ];
    let is_mentioned =
        |mark: &String| mark.len() > 2 && plan.units.iter().any(|unit| unit.source.text.contains(mark));
    let is_data = !plan.language.has_extension(path)
        && (PROJECT_FILES.contains(&name) || marks.iter().any(is_mentioned));
    plan.keeps(path) && (is_source || is_declared || may_be_used || is_data)
}
