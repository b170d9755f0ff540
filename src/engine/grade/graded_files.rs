//! Which of a hand-in's files count as the student's work: a change to any other makes no new version of it.

use std::collections::BTreeSet;

use base::{files, paths};

use super::students_tests;
use crate::course::{Check, Exercise};
use crate::handin::Handin;
use crate::program::Plan;
use crate::rules;

/// They tell a language's tools how to build, though no source names them.
const PROJECT_FILES: [&str; 4] = ["Cargo.toml", "Cargo.lock", "go.mod", "package.json"];

/// Each program's sources, the data that they name, the student's tests, and the files that rules ask for.
/// `plans` come with the index of their program.
pub fn graded_files<'a>(
    handin: &'a Handin,
    exercise: &Exercise,
    plans: &[(usize, &Plan)],
) -> BTreeSet<&'a String> {
    let mut graded = BTreeSet::new();
    for (program, plan) in plans {
        let declared = &exercise.programs[*program].sources;
        let is_needed = |path: &&String| {
            is_source(path, plan, declared) || is_data(path, plan) || may_be_used(path, handin, plan)
        };
        graded.extend(handin.files.keys().filter(|path| plan.keeps(path)).filter(is_needed));
    }
    for rule in exercise.settings.rules.iter().filter(|rule| rule.check == Check::File) {
        graded.extend(handin.files.keys().filter(|path| rules::is_asked_for(rule, path)));
    }
    for suite in exercise.suites.iter().filter(|suite| suite.is_students()) {
        let handed_in = |name: &String| students_tests::handed_in(handin, suite, name);
        graded.extend(suite.table.files.iter().filter_map(handed_in));
    }
    graded
}

fn is_source(path: &str, plan: &Plan, declared: &[String]) -> bool {
    plan.own_files().any(|own| own == path)
        || declared.iter().any(|source| paths::before(path, source).is_some())
}

/// A program may name it whole, or build its name from parts, as in "data/%s.dat".
fn is_data(path: &str, plan: &Plan) -> bool {
    let name = paths::name_of(path);
    let by_folder = format!("\"{}/", paths::name_of(paths::folder_of(path)));
    let by_ending = format!(".{}\"", files::extension_of(path));
    let is_mentioned =
        |mark: &str| mark.len() > 2 && plan.units.iter().any(|unit| unit.source.text.contains(mark));
    !plan.language.has_extension(path)
        && (PROJECT_FILES.contains(&name) || [name, &by_folder, &by_ending].into_iter().any(is_mentioned))
}

/// With the exercise's own commands, or in a script, any text file may be part of the program.
fn may_be_used(path: &str, handin: &Handin, plan: &Plan) -> bool {
    let is_idle_makefile = paths::name_of(path) == "Makefile" && plan.own_build().is_none();
    let is_paperwork = files::extension_of(path) == "md" || is_idle_makefile;
    (plan.has_own_commands() || plan.language.script) && handin.files[path].is_text() && !is_paperwork
}
