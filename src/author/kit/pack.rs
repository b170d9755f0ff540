//! The zip that a student hands in.

use anyhow::Result;

use super::bundle::Bundle;
use base::messages::Lang;
use base::{paths, text};
use engine::grade::{Grader, Options, graded_files, students_test_file};
use engine::handin::{Handin, TEAM_FILE};

/// The graded files and the team, with no build product. Returns the zip, and the hand-in that it makes.
/// With no `team`, it is the one that the hand-in names.
pub fn pack(mut handin: Handin, grader: &Grader, team: &[String], lang: Lang) -> Result<(Bundle, Handin)> {
    // An earlier zip must not stand in for a file that has since been deleted.
    handin.files.retain(|name, _| !name.contains(".zip/"));
    let given: Vec<_> =
        team.iter().map(|name| text::visible(name.trim())).filter(|name| !name.is_empty()).collect();
    let (handin, team) = (&handin, if given.is_empty() { handin.team() } else { given });
    let (exercise, planner, mut zip) = (grader.exercise, &grader.planner, Bundle::default());
    let plans = grader.plans(handin, Options::new(&exercise.samples(), grader.machine.jobs))?;
    let (mut usable, mut lacking, mut has_tests) = (Vec::new(), Vec::new(), false);
    for (index, plan) in plans.iter().enumerate() {
        let plan = plan.as_ref().map_err(Clone::clone);
        match plan.and_then(|plan| planner.require_sources(handin, plan, index).map(|()| plan)) {
            Ok(plan) => usable.push((index, plan)),
            Err(unusable) => lacking.push(unusable.0.words(lang)),
        }
    }
    for suite in exercise.suites.iter().filter(|suite| suite.is_students()) {
        for name in &suite.table.files {
            match students_test_file(handin, suite, name) {
                Some(_) => has_tests = true,
                None => lacking.push(words!(lang, "pack.absent", name = name)),
            }
        }
    }
    anyhow::ensure!(has_tests || !usable.is_empty(), lacking.join("\n"));
    zip.warnings.extend(lacking);
    let (graded, mut packed) = (graded_files(handin, exercise, &usable), handin.clone());
    packed.files.retain(|path, _| graded.contains(path));
    zip.files.extend(packed.files.iter().map(|(path, file)| (path.into(), file.clone())));
    let asked = exercise.programs.iter().flat_map(|program| program.sources.iter().skip(1));
    let is_packed = |name: &str| packed.files.keys().any(|path| paths::name_of(path) == paths::name_of(name));
    zip.warnings
        .extend(asked.filter(|name| !is_packed(name)).map(|name| words!(lang, "pack.absent", name = name)));
    if team.is_empty() {
        zip.warnings.push(words!(lang, "pack.no-team", file = TEAM_FILE));
    } else {
        zip.add(TEAM_FILE, team.join("\n") + "\n");
    }
    Ok((zip, packed))
}
