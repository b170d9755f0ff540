//! `course.toml`, `exercise.toml`, `[[limit]]` and `case.toml`: each gives defaults to the next.

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use toml::{Table, Value};

use super::layout::{COURSE_FILE, SETTINGS_FILE};
use super::settings::{CASE_ONLY_KEYS, LIMIT_KEYS, SHARED_KEYS, Settings, all_case_keys};
use super::suite_table::SUITE_KEYS;
use super::toml_file::{TomlFile, from_table, merge, unknown};
use super::units::Time;
use sandbox::Limits;

/// Keys that name a file or folder, and whether an exercise can do without an inherited one.
const PATH_KEYS: [(&str, bool); 7] = [
    ("reference", true),
    ("generator", true),
    ("validator", true),
    ("provided", true),
    ("checker", false),
    ("interactor", false),
    ("driver", false),
];

/// The settings of an exercise, with the files that they came from.
pub struct Layers {
    course: Option<TomlFile>,
    exercise: TomlFile,
    own: Table,
    pub merged: Table,
}

impl Layers {
    pub fn read(root: &Path, folder: &Path) -> Result<Self> {
        let course_path = root.join(COURSE_FILE);
        let course = course_path.exists().then(|| TomlFile::read(&course_path)).transpose()?;
        let mut merged = course.as_ref().map(exercise_keys).transpose()?.unwrap_or_default();
        locate_inherited_paths(&mut merged, folder);
        let exercise = TomlFile::read(&folder.join(SETTINGS_FILE))?;
        let own = exercise_keys(&exercise)?;
        overlay(&mut merged, &own);
        Ok(Self { course, exercise, own, merged })
    }

    pub fn is_inherited(&self, key: &str) -> bool {
        !self.own.contains_key(key)
    }

    /// An error at the line that wrote the key at `path`.
    pub fn error(&self, path: &[&str], cause: impl Display) -> anyhow::Error {
        self.file_with(path).error(path, cause)
    }

    pub fn file_with(&self, path: &[&str]) -> &TomlFile {
        let is_only_there =
            |file: &&TomlFile| self.exercise.offset_of(path).is_none() && file.offset_of(path).is_some();
        self.course.as_ref().filter(is_only_there).unwrap_or(&self.exercise)
    }

    /// What the exercise gives each of its cases. A `checker` or an `interactor` is there if it judges them.
    pub fn case_defaults(&self) -> Table {
        let mut defaults = self.merged.clone();
        let kept = [&["checker", "interactor"][..], &SHARED_KEYS, &LIMIT_KEYS].concat();
        defaults.retain(|key, _| kept.contains(&key));
        defaults
    }

    /// One of an array of tables.
    pub fn entry(&self, key: &str, index: usize) -> Table {
        self.merged.get(key).and_then(|tables| tables.get(index)?.as_table()).cloned().unwrap_or_default()
    }

    pub fn limit_table(&self, index: usize) -> Table {
        let mut limits = self.entry("limit", index);
        limits.remove("cases");
        limits
    }
}

fn exercise_keys(file: &TomlFile) -> Result<Table> {
    let table: Table = file.parse()?;
    if let Some(key) = CASE_ONLY_KEYS.into_iter().find(|key| table.contains_key(*key)) {
        return Err(file.error(&[key], format!("`{key}` is of one case; move it to that case's case.toml")));
    }
    if let Some(name) = table.get("language").and_then(Value::as_str) {
        let mend = format!("`language` is a table; write [language.{name}] on a line of its own, at the end");
        return Err(file.error(&["language"], mend));
    }
    file.parse::<Settings>()?;
    check_tables_with_limits(file, &table, "limit", &["cases"])?;
    check_tables_with_limits(file, &table, "suite", &SUITE_KEYS)?;
    check_case_values(file, &table)?;
    Ok(table)
}

fn check_tables_with_limits(file: &TomlFile, table: &Table, name: &str, own_keys: &[&str]) -> Result<()> {
    let entries = table.get(name).and_then(Value::as_array).into_iter().flatten();
    let known = [own_keys, &LIMIT_KEYS].concat();
    for (index, entry) in entries.filter_map(Value::as_table).enumerate() {
        for (key, value) in entry {
            let refuse = |cause: &str| file.error(&[name, &index.to_string(), key], cause);
            if !known.contains(&key.as_str()) {
                return Err(refuse(&unknown("key", key, &known)));
            }
            if LIMIT_KEYS.contains(&key.as_str()) || SHARED_KEYS.contains(&key.as_str()) {
                let alone = Table::from_iter([(key.clone(), value.clone())]);
                from_table::<Settings>(&alone).map_err(|error| refuse(error.message()))?;
            }
        }
    }
    Ok(())
}

pub fn case_keys(file: &TomlFile) -> Result<Table> {
    let table: Table = file.parse()?;
    let known = all_case_keys();
    if let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) {
        return Err(file.error(&[key], unknown("key", key, &known)));
    }
    file.parse::<Settings>()?;
    check_case_values(file, &table)?;
    Ok(table)
}

fn check_case_values(file: &TomlFile, table: &Table) -> Result<()> {
    const MOST_WRITTEN_FILES: usize = 64;
    let text_of = |key| table.get(key).and_then(Value::as_str).unwrap_or_default();
    if table.contains_key("args") && !text_of("shell").is_empty() {
        return Err(file.error(&["args"], "`shell` stands in place of `args`; put them after {run} there"));
    }
    if text_of("setup").contains("{run}") {
        return Err(file.error(&["setup"], "`setup` runs without the program; put {run} in `shell`"));
    }
    if table.get("writes").and_then(Value::as_array).is_some_and(|names| names.len() > MOST_WRITTEN_FILES) {
        let cause = format!("the limit is {MOST_WRITTEN_FILES} files; split the case");
        return Err(file.error(&["writes"], cause));
    }
    let mut variables = table.get("env").and_then(Value::as_table).into_iter().flat_map(Table::keys);
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let Some(name) = variables.find(|name| !is_name(name)) else { return Ok(()) };
    Err(file.error(&["env", name], format!("`{name}` is no name; use letters, digits and _")))
}

/// A path in `course.toml` starts from each exercise's folder; failing that, from the course's.
fn locate_inherited_paths(table: &mut Table, folder: &Path) {
    for (key, is_optional) in PATH_KEYS {
        let Some(path) = table.get(key).and_then(Value::as_str).map(String::from) else { continue };
        let in_course = format!("../{path}");
        if path.starts_with("builtin:") || folder.join(&path).exists() {
            continue;
        } else if folder.join(&in_course).exists() {
            table.insert(key.into(), in_course.into());
        } else if is_optional {
            table.remove(key);
        }
    }
}

/// Lays `nearer` over `defaults`. A key replaces its default, and those that it would contradict.
pub fn overlay(defaults: &mut Table, nearer: &Table) {
    const REPLACES: [(&str, &[&str]); 7] = [
        ("args", &["shell"]),
        ("shell", &["args"]),
        ("compare", &["checker", "interactor"]),
        ("input", &["interactor"]),
        ("tolerance", &["absolute_tolerance", "relative_tolerance"]),
        ("absolute_tolerance", &["tolerance"]),
        ("relative_tolerance", &["tolerance"]),
    ];
    for (_, replaced) in REPLACES.iter().filter(|(key, _)| nearer.contains_key(*key)) {
        defaults.retain(|key, _| !replaced.contains(&key));
    }
    // More CPU time is no use behind a wall limit that was meant for less.
    let time = |table: &Table, key| Some(Time::try_from(table.get(key)?.clone()).ok()?.0);
    if let (Some(cpu), Some(wall)) = (time(nearer, "time_limit"), time(defaults, "wall_limit"))
        && wall < Limits::wall_for(cpu)
    {
        defaults.remove("wall_limit");
    }
    merge(defaults, nearer);
}
