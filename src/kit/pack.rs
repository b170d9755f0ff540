//! The zip that a student hands in.

use anyhow::Result;

use super::bundle::Bundle;
use crate::course::{Check, Exercise};
use crate::grade::students_test_file;
use crate::handin::{Handin, TEAM_FILE};
use crate::program::{Author, Plan, Planner};
use crate::{files, paths, rules};

const PROJECT_FILES: [&str; 4] = ["Cargo.toml", "Cargo.lock", "go.mod", "package.json"];

/// Each program's sources, the data that they name, the files that the exercise names, and the team.
/// No build product. Returns the zip, and the hand-in that it makes.
pub fn pack(handin: &Handin, exercise: &Exercise, team: &[String]) -> Result<(Bundle, Handin)> {
    let (planner, mut zip) = (Planner::new(exercise)?, Bundle::default());
    let mut packed = Handin { files: Default::default(), ..handin.clone() };
    let mut lacking = Vec::new();
    for (index, plan) in planner.plans(handin, Author::Student)?.into_iter().enumerate() {
        match plan.and_then(|plan| planner.require_sources(handin, &plan, index).map(|()| plan)) {
            Ok(plan) => {
                let needed = handin
                    .files
                    .iter()
                    .filter(|(path, _)| is_needed(path, handin, &plan, &exercise.programs[index].sources));
                packed.files.extend(needed.map(|(path, file)| (path.clone(), file.clone())));
            }
            Err(unusable) => lacking.push(unusable.0.to_string()),
        }
    }
    for suite in exercise.suites.iter().filter(|suite| suite.is_students()) {
        for name in &suite.table.files {
            match students_test_file(handin, suite, name) {
                Some(path) => drop(packed.files.insert(path.clone(), handin.files[path].clone())),
                None => lacking.push(t!("pack.absent", name = name)),
            }
        }
    }
    anyhow::ensure!(!packed.files.is_empty(), lacking.join("\n"));
    zip.warnings.extend(lacking);
    for rule in exercise.settings.rules.iter().filter(|rule| rule.check == Check::File) {
        packed
            .files
            .extend(handin.files.clone().into_iter().filter(|(path, _)| rules::is_asked_for(rule, path)));
    }
    for (path, file) in &packed.files {
        zip.files.insert(path.into(), (file.bytes.to_vec(), file.executable));
    }
    let asked = exercise.programs.iter().flat_map(|program| program.sources.iter().skip(1));
    for absent in
        asked.filter(|name| !packed.files.keys().any(|path| paths::name_of(path) == paths::name_of(name)))
    {
        zip.warnings.push(t!("pack.absent", name = absent));
    }
    if team.is_empty() {
        zip.warnings.push(t!("pack.no-team", file = TEAM_FILE));
    } else {
        zip.add(TEAM_FILE, team.join("\n") + "\n");
    }
    Ok((zip, packed))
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
