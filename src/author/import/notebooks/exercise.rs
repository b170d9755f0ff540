//! Making an exercise of one or more notebooks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base::{files, golden, paths, text};
use engine::course::{Holds, STARTER_FOLDER, tests_file};
use itertools::Itertools;
use sandbox::InputFile;
use serde_json::json;

use super::assignment::{self, Assignment, GIVEN, Part, Test, as_file};
use super::finding::{Tool, notebooks_in, tool_of};
use super::{nbgrader, otter_master, otter_released};
use crate::draft::Draft;
use crate::import::source::{Source, folder_name};
use crate::keys::Keys;

const TIME_LIMIT: &str = "30s";

/// `path` is a notebook, or the folder of one of nbgrader's assignments.
pub fn import(source: &Source, path: &Path) -> Result<Draft> {
    let is_graded = |path: &PathBuf| tool_of(path) == Some(Tool::Nbgrader);
    let (label, notebooks) = match path.is_dir() {
        true => (folder_name(path), notebooks_in(path).filter(is_graded).collect()),
        false => (files::stem_of(path), vec![path.to_owned()]),
    };
    let mut draft = source.draft(&label)?;
    let mut all: Vec<_> =
        notebooks.iter().map(|path| read(source, path, &mut draft)).collect::<Result<_>>()?;
    let has_public = |own: &Assignment| own.tests.iter().any(|test| !test.is_hidden && test.name != GIVEN);
    if all.iter().any(|own| !has_public(own) && !own.by_hand.is_empty()) {
        draft.choose(Keys::of("allow", vec!["empty-passes"]), "a suite holds only what a person marks");
    }
    all.iter_mut().for_each(add_reviewed);
    let points = sum(all.iter().flat_map(|own| &own.tests));
    ensure!(points > 0.0, "{} has no test that is worth any points", path.display());
    draft.keys.set("points", points);
    let limits = Keys::of("time_limit", TIME_LIMIT).with("memory_limit", "2GiB");
    draft.choose(limits, "for the whole notebook, which states no limit");
    draft.doubt(path, 0, Holds::Timeout, format!("the time limit of {TIME_LIMIT} is a guess; set your own"));
    for assignment in &all {
        let program = (all.len() > 1).then(|| text::slug(&files::stem_of(&assignment.path)));
        add_data(source, assignment, &mut draft)?;
        add_notebooks(assignment, program.as_deref(), &mut draft);
        for is_hidden in [false, true] {
            add_suite(assignment, program.as_deref(), is_hidden, &mut draft)?;
        }
        add_rules(assignment, program.as_deref(), &mut draft);
    }
    Ok(draft)
}

fn read(source: &Source, path: &Path, draft: &mut Draft) -> Result<Assignment> {
    let notebook = assignment::read(source, path)?;
    let no_tests = || {
        format!(
            "{} has no tests of Otter's or nbgrader's, in its cells, its metadata or tests/",
            path.display()
        )
    };
    match tool_of(path).with_context(no_tests)? {
        Tool::OtterMaster => otter_master::read(path, &notebook),
        Tool::OtterReleased => otter_released::read(source, path, &notebook, draft),
        Tool::Nbgrader => nbgrader::read(path, &notebook, draft),
    }
}

/// Thirds add up to whole points again.
fn sum<'a>(tests: impl IntoIterator<Item = &'a Test>) -> f64 {
    (tests.into_iter().map(|test| test.points).sum::<f64>() * 1e9).round() / 1e9 + 0.0
}

/// A reviewer takes points off. So those of a question that a person marks are given first, and its rule holds the mark.
fn add_reviewed(assignment: &mut Assignment) {
    assignment.by_hand.retain(|(_, points)| *points > 0.0);
    for (name, points) in &assignment.by_hand {
        let part = Part::of_code("pass  # These points stand until the review takes some off.");
        assignment.tests.push(Test::new(&format!("{name} - for a person to mark"), *points, false, part));
    }
}

fn within(program: Option<&str>, name: &str) -> String {
    program.map_or(name.into(), |program| format!("{program}-{name}"))
}

fn add_rules(assignment: &Assignment, program: Option<&str>, draft: &mut Draft) {
    for (name, points) in &assignment.by_hand {
        let rule = Keys::of("name", within(program, name)).with("check", "review").with("penalty", *points);
        draft.text += &rule.as_table("rule");
    }
}

fn add_notebooks(assignment: &Assignment, program: Option<&str>, draft: &mut Draft) {
    let name = assignment.file_name();
    let mut keys =
        program.map_or_else(Keys::default, |program| Keys::of("name", program)).with("sources", vec![&*name]);
    if !assignment.starter.is_empty() {
        let starter = as_file(&assignment.starter, assignment.starters_metadata.clone());
        draft.add_file(InputFile::plain(&paths::join(STARTER_FOLDER, &name), starter));
    }
    if !assignment.reference.is_empty() {
        let reference = within(program, "reference.ipynb");
        draft.add_file(InputFile::plain(&reference, as_file(&assignment.reference, json!({}))));
        keys.set("reference", reference);
    }
    match program {
        Some(_) => draft.text += &keys.as_table("program"),
        None => draft.keys.extend(&keys),
    }
}

fn add_suite(
    assignment: &Assignment,
    program: Option<&str>,
    is_hidden: bool,
    draft: &mut Draft,
) -> Result<()> {
    let sections = assignment.tests.iter().filter(|test| test.is_hidden == is_hidden);
    let tests: Vec<_> = sections.clone().filter(|test| test.name != GIVEN).collect();
    if let Some(name) = tests.iter().map(|test| &test.name).duplicates().next() {
        anyhow::bail!("{}: two tests are called `{name}`; rename one", assignment.path.display());
    }
    if tests.is_empty() {
        return Ok(());
    }
    draft.suites_tests += tests.len();
    let name = within(program, if is_hidden { "hidden" } else { "public" });
    let file = format!("test_{}.py", name.replace('-', "_"));
    let listed: String = tests.iter().map(|test| format!("{}\n", test.name)).collect();
    draft.add_file(InputFile::plain(&file, sections.map(Test::as_sections).collect::<String>()));
    draft.add_file(InputFile::plain(&tests_file(&name), golden::encode(listed.as_bytes())));

    let secrets = assignment.secret_data.iter().filter(|_| is_hidden).cloned();
    let files: Vec<_> = [file].into_iter().chain(secrets).collect();
    let weight = sum(tests.iter().copied());
    let mut keys = Keys::of("name", name).with("framework", "notebook").with("files", files);
    keys.set_if_any("program", program);
    keys.set_if_any("hidden", is_hidden.then_some(true));
    draft.text += &keys.with("weight", weight).as_table("suite");
    let points = tests.iter().map(|test| format!("{} = {}\n", toml::Value::from(&*test.name), test.points));
    if weight > 0.0 {
        draft.text += &format!("\n[suite.points]\n{}", points.collect::<String>());
    }
    Ok(())
}

/// Students get the files that the tool is told to give them, and those that their own notebook or tests name.
fn add_data(source: &Source, assignment: &Assignment, draft: &mut Draft) -> Result<()> {
    let folder = files::folder_of(&assignment.path);
    let cells = if assignment.starter.is_empty() { &assignment.reference } else { &assignment.starter };
    let public = assignment.tests.iter().filter(|test| !test.is_hidden).map(Test::as_sections);
    let shown: String =
        cells.iter().map(|cell| base::notebook::joined(&cell["source"]) + "\n").chain(public).collect();
    let imports =
        regex::regex!(r"(?m)^[ \t#>]*(?:import (\w+)|from (\w+)[\w.]* import)").captures_iter(&shown);
    let imported: Vec<_> =
        imports.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str())).collect();
    let is_nbgraders = cells.iter().any(|cell| cell["metadata"]["nbgrader"].is_object());
    let is_among = |list: &[String], path: &str| {
        list.iter()
            .filter_map(|own| paths::contained(own))
            .any(|own| own == path || paths::is_inside(path, &own))
    };
    for path in source.list(folder, draft)? {
        let top = path.split('/').next().unwrap_or_default();
        let module = files::stem_of(top);
        let is_imported = imported.contains(&&*module) && module != files::stem_of(&assignment.path);
        let is_named = is_imported || shown.contains(&path) || shown.contains(&format!("{top}/"));
        let is_tools = ["tests", "dist", "autograder", "student"].contains(&top)
            || path.contains(".ipynb")
            || top.starts_with('.');
        // nbgrader releases all that lies beside a notebook.
        let is_given = is_among(&assignment.data, &path) || (!is_tools && (is_named || is_nbgraders));
        if is_among(&assignment.secret_data, &path) && !is_among(&assignment.data, &path) {
            draft.add_file(source.file(&folder.join(&path), &path)?);
        } else if is_given {
            draft.add_file(source.file(&folder.join(&path), &paths::join("provided", &path))?);
        }
    }
    for path in assignment.data.iter().chain(&assignment.secret_data) {
        if paths::contained(path).is_none_or(|inside| !folder.join(inside).exists()) {
            let what = format!("its file {path} is not in its folder; put that in provided/");
            draft.doubt(&assignment.path, 0, Holds::Failure, what);
        }
    }
    Ok(())
}
