//! A `[[suite]]`: unit tests that a framework runs. Each test is a case, and the suite is their group.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;
use toml::Table;

use super::autograder::{self, AUTOGRADER_SCRIPT};
use super::case_settings::CaseSettings;
use super::framework::{self, Framework, Results};
use super::input_files;
use super::layers::{self, Layers};
use super::layout::{cases_flag, pending_file, tests_file};
use super::network::Network;
use super::settings::{LIMIT_KEYS, Settings};
use super::suite_table::{SuiteTable, Writer};
use super::test_points::{ReportedPoints, read_list_line};
use super::toml_file::{from_table, unknown};
use super::units::Time;
use base::fault::{self, Blame, Fault};
use base::parallel::Lazy;
use base::{files, golden, paths, shell, text};
use sandbox::InputFile;

/// A teacher's own `run` often compiles first.
const OWN_START_TIME: Duration = Duration::from_secs(10);

pub struct Suite {
    /// Among the exercise's suites.
    pub index: usize,
    pub table: SuiteTable,
    pub framework: Framework,
    /// An index into the exercise's programs.
    pub program: usize,
    /// Each run has the time of one test, and that for the framework to start.
    pub settings: Arc<CaseSettings>,
    /// The tests that count, from its golden. `Err` says what is wrong with that.
    tests: Result<Vec<String>, String>,
    /// From its golden too.
    pub reported_points: ReportedPoints,
    /// Why its `points` do not fit that list. That stops a grading, but not `bless`, which may be the mend.
    wrong_points: Option<String>,
    /// The file and line of `points`.
    place_of_points: String,
    /// The exercise's.
    folder: PathBuf,
    /// All of its keys and its framework's.
    keys: String,
    files: Lazy<Vec<InputFile>>,
}

impl Suite {
    pub(super) fn load(index: usize, settings: &Settings, layers: &Layers, folder: &Path) -> Result<Self> {
        let table = settings.suites[index].clone();
        let refuse = |key: &str, cause: String| layers.error(&["suite", &index.to_string(), key], cause);
        let is_plain = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
        if !table.name.starts_with(char::is_alphanumeric) || !table.name.chars().all(is_plain) {
            return Err(refuse("name", "a [[suite]] needs a `name` of letters, digits, - and _".into()));
        }
        let (framework, framework_keys) =
            framework_of(&table, layers).map_err(|(key, cause)| refuse(key, cause))?;
        let programs: Vec<_> = settings.programs.iter().map(|program| program.name.as_str()).collect();
        let program = match &table.program {
            Some(name) => {
                programs.iter().position(|known| known == name).ok_or(unknown("program", name, &programs))
            }
            None if programs.len() > 1 => {
                Err("the exercise has several programs; name one with `program`".into())
            }
            None => Ok(0),
        };
        if table.files.is_empty() && (table.framework.is_some() || table.written_by == Writer::Student) {
            return Err(refuse("name", "the suite needs `files`, the files that hold its tests".into()));
        }
        if table.written_by == Writer::Teacher && !table.wrong.is_empty() {
            return Err(refuse("wrong", "`wrong` needs written_by = \"student\"".into()));
        }
        let mut reported_points = ReportedPoints::new();
        let (is_autograder, own_keys) =
            (framework.results == Results::Gradescope, layers.entry("suite", index));
        if let Some((key, cause)) = autograder::objection(&own_keys, is_autograder) {
            return Err(refuse(key, cause));
        }
        let (tests, own_keys) = match is_autograder {
            true => (Ok(vec![autograder::ALL_TESTS.into()]), autograder::with_limits(&own_keys)),
            false => (read_tests(&folder.join(tests_file(&table.name)), &mut reported_points), own_keys),
        };
        let points = tests.as_ref().map(|tests| table.points.of(&table.name, tests, &reported_points));
        let points_key = ["suite", &index.to_string(), "points"];
        let wrong_points = points.ok().and_then(Result::err);
        let program = program.map_err(|cause| refuse("program", cause))?;
        let mut of_runs =
            settings_of(&table.name, tests.as_deref().unwrap_or_default(), &own_keys, settings, layers)?;
        of_runs.allow_to_start(framework.start_time.map_or(Duration::ZERO, |time| time.0));
        of_runs.limits.memory += framework.start_memory.map_or(0, |size| size.0);
        Ok(Self {
            index,
            program,
            settings: Arc::new(of_runs),
            keys: format!("{own_keys}{framework_keys}"),
            folder: folder.into(),
            files: Lazy::default(),
            place_of_points: layers.file_with(&points_key).place(&points_key),
            wrong_points,
            reported_points,
            table,
            framework,
            tests,
        })
    }

    /// With the exercise's services, and without the files of its cases' client.
    pub(super) fn in_network_of(mut self, defaults: &CaseSettings) -> Self {
        let for_suite = |network| Network { client_files: Arc::default(), ..network };
        Arc::make_mut(&mut self.settings).network = defaults.network.clone().map(for_suite);
        self
    }

    pub fn name(&self) -> &str {
        &self.table.name
    }

    pub fn is_students(&self) -> bool {
        self.table.written_by == Writer::Student
    }

    pub fn case_name(&self, test: &str) -> String {
        format!("{}/{test}", self.name())
    }

    pub fn golden_path(&self) -> PathBuf {
        self.folder.join(tests_file(self.name()))
    }

    /// What its golden lists, if that can be read.
    pub fn listed(&self) -> &[String] {
        self.tests.as_deref().unwrap_or_default()
    }

    /// What each of `tests` is worth, beside the others.
    pub fn points_of(&self, tests: &[String], reported: &ReportedPoints) -> fault::Result<Vec<f64>> {
        self.table.points.of(self.name(), tests, reported).map_err(|cause| self.fault_in_points(&cause))
    }

    fn fault_in_points(&self, cause: &str) -> Fault {
        Fault::course(format!("{}: {cause}", self.place_of_points))
    }

    pub fn tests(&self) -> fault::Result<&[String]> {
        if let Some(cause) = &self.wrong_points {
            return Err(self.fault_in_points(cause));
        }
        let path = self.golden_path();
        self.tests.as_deref().map_err(|problem| {
            Fault::course(format!("the list of tests {} {problem}\n{}", path.display(), self.how_to_mend()))
        })
    }

    pub fn how_to_mend(&self) -> String {
        let (exercise, course) = (files::name_of(&self.folder), cases_flag(files::folder_of(&self.folder)));
        let (own, exercise) = (text::own_command(), text::shell_word(&exercise));
        format!("to mend it, run `{own} bless --accept --exercise {exercise}{course}`")
    }

    /// From the exercise's folder: its `files`, and the scripts that its own lines name. Of a suite that students
    /// write, only the scripts.
    pub fn paths(&self) -> Vec<String> {
        let (table, is_there) = (&self.table, |path: &String| self.folder.join(path).is_file());
        let lines = [&table.build, &table.run, &table.run_one].into_iter().flatten();
        let named =
            lines.flat_map(|line| shell::commands(line)).flatten().filter_map(|word| paths::contained(&word));
        let scripts = named.filter(is_there).filter(|script| !table.files.contains(script)).unique();
        table.files.iter().filter(|_| !self.is_students()).cloned().chain(scripts).collect()
    }

    /// Those at [`Self::paths`].
    pub fn files(&self) -> fault::Result<&[InputFile]> {
        let read = || self.paths().iter().map(|path| self.read(path)).flatten_ok().collect::<Result<_>>();
        let cannot_read = || format!("cannot read the files of the suite `{}`", self.name());
        Ok(self.files.get(|| read().with_context(cannot_read).blame_course())?)
    }

    /// Where one of its paths lies in a run. It stays as it is, unless it leads outside the exercise.
    pub fn place_of(path: &str) -> String {
        paths::contained(path).unwrap_or_else(|| files::name_of(path))
    }

    fn read(&self, path: &str) -> Result<Vec<InputFile>> {
        input_files::read_as(&self.folder.join(path), &Self::place_of(path))
    }
}

/// Its `keys` stand for the tables that were read from them. A trial hashes its files by itself, and no run sees points.
impl Hash for Suite {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            index,
            program,
            settings,
            tests,
            keys,
            table: _,
            framework: _,
            folder: _,
            files: _,
            reported_points: _,
            wrong_points: _,
            place_of_points: _,
        } = self;
        (index, program, settings, tests, keys).hash(state);
    }
}

/// The framework, and its keys as text. An error comes with the key of the suite that is to blame.
fn framework_of(table: &SuiteTable, layers: &Layers) -> Result<(Framework, String), (&'static str, String)> {
    let declared = layers.merged.get("framework").and_then(toml::Value::as_table);
    let keys = match &table.framework {
        Some(name) => framework::table_of(name, declared).map_err(|known| {
            let cause = unknown("framework", name, &known.iter().map(String::as_str).collect_vec());
            ("framework", format!("{cause}; for any other, set `run` and `results`"))
        })?,
        None => match table.run.as_ref().filter(|_| table.results.is_some()) {
            Some(run) => framework::keys_for_own(run),
            None if table.results == Some(Results::Gradescope) => {
                Table::from_iter([("run".into(), format!("./{AUTOGRADER_SCRIPT}").into())])
            }
            None => {
                return Err(("name", "the suite needs a `framework`, or both `run` and `results`".into()));
            }
        },
    };
    let mut framework: Framework = from_table(&keys).map_err(|error| ("framework", error.to_string()))?;
    if table.framework.is_none() && table.results != Some(Results::Gradescope) {
        framework.start_time = Some(Time(OWN_START_TIME));
    }
    if let Some(own) = &table.build {
        let wrapper = framework.build.filter(|line| line.contains("{build}"));
        framework.build = Some(wrapper.map_or(own.clone(), |line| line.replace("{build}", own)));
    }
    framework.run = table.run.clone().unwrap_or(framework.run);
    framework.run_one = table.run_one.clone().or(framework.run_one);
    framework.results = table.results.clone().unwrap_or(framework.results);
    if framework.run.is_empty() {
        return Err(("framework", "the framework has no `run`; give it one".into()));
    }
    if framework.run_one.as_ref().is_some_and(|line| !line.contains("{test}")) {
        return Err(("run_one", "`run_one` must name the test to run; put {test} in it".into()));
    }
    Ok((framework, keys.to_string()))
}

/// The exercise's limits and variables, then each `[[limit]]` that matches one of its tests, then its own.
fn settings_of(
    name: &str,
    tests: &[String],
    own: &Table,
    settings: &Settings,
    layers: &Layers,
) -> Result<CaseSettings> {
    let only = |mut table: Table, others: &[&str]| {
        table.retain(|key, _| LIMIT_KEYS.contains(&key) || others.contains(&key));
        table
    };
    let mut keys = only(layers.case_defaults(), &["env"]);
    // The exercise's output limit is meant for a program's answer, and not for a framework's report.
    keys.remove("output_limit");
    let names = || tests.iter().map(String::as_str).chain(["*"]).map(|test| format!("{name}/{test}"));
    for (index, limits) in settings.case_limits.iter().enumerate() {
        if names().any(|name| limits.cases.matches(&name)) {
            layers::overlay(&mut keys, &layers.limit_table(index));
        }
    }
    layers::overlay(&mut keys, &only(own.clone(), &["env", "setup"]));
    Ok(from_table::<Settings>(&keys)?.into())
}

fn read_tests(path: &Path, points: &mut ReportedPoints) -> Result<Vec<String>, String> {
    let bytes = match files::read(path).map(|file| golden::decode(&file)) {
        Ok(decoded) => decoded.map_err(|damage| format!("is damaged: {damage}"))?,
        Err(_) if pending_file(path).exists() => return Err("still awaits review".into()),
        Err(_) => return Err("is missing".into()),
    };
    let listed = String::from_utf8_lossy(&bytes);
    let lines = listed.lines().filter(|line| !line.is_empty()).map(read_list_line);
    points.extend(lines.clone().filter_map(|(test, points)| Some((test.to_owned(), points?))));
    let tests: Vec<_> = lines.map(|(test, _)| test.to_owned()).collect();
    if let Some(name) = tests.iter().duplicates().next() {
        return Err(format!("names `{}` twice", text::visible(name)));
    }
    if tests.is_empty() { Err("is empty".into()) } else { Ok(tests) }
}
