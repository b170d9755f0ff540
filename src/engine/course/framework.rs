//! A `[framework.NAME]` table: how a suite is built and run, and where its results are. The shipped ones have this form.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;
use syntax::{Language, Languages};
use toml::Table;

use super::toml_file;
use super::units::{Globs, InnerPath, Size, Time};

/// Other names by which people know the shipped ones.
const ALIASES: [(&str, &str); 5] =
    [("junit5", "junit"), ("gtest", "googletest"), ("gotest", "go"), ("catch", "catch2"), ("cmake", "ctest")];

const TABLES: &str = concat!(
    include_str!("frameworks/pytest.toml"),
    include_str!("frameworks/unittest.toml"),
    include_str!("frameworks/notebook.toml"),
    include_str!("frameworks/junit.toml"),
    include_str!("frameworks/junit4.toml"),
    include_str!("frameworks/catch2.toml"),
    include_str!("frameworks/ctest.toml"),
    include_str!("frameworks/go.toml"),
    include_str!("frameworks/testthat.toml"),
    include_str!("frameworks/dune.toml"),
    include_str!("frameworks/rackunit.toml"),
    include_str!("frameworks/googletest.toml"),
    include_str!("frameworks/jest.toml"),
    include_str!("frameworks/vitest.toml"),
    include_str!("frameworks/maven.toml"),
    include_str!("frameworks/cargo.toml"),
    include_str!("frameworks/unity.toml")
);

static SHIPPED: LazyLock<Table> = LazyLock::new(|| TABLES.parse().expect("checked by the tests of each"));

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Framework {
    /// Its name in messages.
    pub name: String,
    /// The language of the tests, if not the student's.
    pub language: Option<String>,
    /// The line that builds the tests. `{build}` is the exercise's own line.
    pub build: Option<String>,
    /// The line that runs the tests. `{tests}` is the suite's sources, and `{files}` all its files.
    pub run: String,
    /// A line that runs only the test `{test}`.
    pub run_one: Option<String>,
    /// As in a suite, or `"events"`, the default.
    pub results: Results,
    /// More environment variables.
    pub env: BTreeMap<String, String>,
    /// More paths that the run may read.
    pub reads: Vec<PathBuf>,
    /// Patterns for the student's files that are left out.
    pub ignores: Globs,
    /// Added to the time limit.
    pub start_time: Option<Time>,
    /// Added to the memory limit.
    pub start_memory: Option<Size>,
    /// Commands without which it cannot run.
    pub needs: Vec<String>,
    /// The file by which its tool builds a whole project.
    pub project: Option<String>,
    /// How to install it, for messages.
    pub install: String,
    /// For kits: each command or file that it needs, with its Debian package.
    pub packages: BTreeMap<String, String>,
    /// Files that the suite or `provided` must hold.
    pub needs_files: Vec<String>,
    /// The names and texts of files with a test that must pass.
    pub trial: BTreeMap<String, String>,
    /// A line that writes `{support}/precompiled` from `own_files`, once for all students. It needs
    /// `language`.
    pub precompile: Option<String>,
    /// The framework's files, where a course ships them. In `env`, `{own_folders}` is their folders.
    pub own_files: Globs,
    /// A regex for text to take out of every source.
    pub erases: Option<syntax::Pattern>,
    /// The suite's build files decide what is compiled, so the student's `main` stays.
    pub builds_many_programs: bool,
}

impl Framework {
    /// That of its tests, if it has one of its own.
    pub fn language_among<'l>(&self, languages: &'l Languages) -> Option<&'l Arc<Language>> {
        languages.get(self.language.as_ref()?)
    }

    pub fn owns(&self, path: &str) -> bool {
        self.own_files.matches(base::paths::name_of(path))
    }

    pub fn has_reporter_of_ours(&self) -> bool {
        self.env.values().chain([&self.run]).chain(&self.build).any(|line| line.contains("{support}"))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Results {
    /// The grader's own lines, on descriptor 3.
    #[default]
    Events,
    Tap,
    /// The `results.json` of a Gradescope autograder.
    Gradescope,
    /// The JUnit XML files that the run writes.
    Xml(FilePattern),
}

/// A path from the working folder, in which `*` stands for part of a name, and `**` for any folders.
#[derive(Debug, Clone)]
pub struct FilePattern {
    written: String,
    glob: GlobMatcher,
}

impl FilePattern {
    fn new(written: String) -> Result<Self, String> {
        let written = InnerPath::try_from(written)?.0;
        let glob = GlobBuilder::new(&written).literal_separator(true).build();
        Ok(Self { glob: glob.map_err(|error| error.to_string())?.compile_matcher(), written })
    }

    pub fn matches(&self, path: &Path) -> bool {
        path == Path::new(&self.written) || self.glob.is_match(path)
    }

    /// The deepest that holds every match.
    pub fn folder(&self) -> &str {
        base::paths::folder_of(self.written.split(['*', '?', '[', '{']).next().unwrap_or_default())
    }
}

impl PartialEq for FilePattern {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl TryFrom<String> for Results {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        match written.to_lowercase().as_str() {
            "events" => Ok(Self::Events),
            "tap" => Ok(Self::Tap),
            "gradescope" => Ok(Self::Gradescope),
            file if file.ends_with(".xml") => Ok(Self::Xml(FilePattern::new(written)?)),
            _ => Err(format!(
                "write \"tap\", \"gradescope\" or the JUnit XML files, such as \"report.xml\" or \"build/**/TEST-*.xml\", in place of `{written}`"
            )),
        }
    }
}

/// For a suite's own `run`: the files of the student's that would steer a shipped framework which it calls.
pub fn keys_for_own(run: &str) -> Table {
    let called = run.split_whitespace().find_map(|word| SHIPPED.get(word)?.get("ignores"));
    called.map(|ignores| ("ignores".to_owned(), ignores.clone())).into_iter().collect()
}

/// The shipped table of that name with the teacher's over it, or the names that there are.
pub fn table_of(name: &str, declared: Option<&Table>) -> Result<Table, Vec<String>> {
    let plain = name.to_lowercase().replace([' ', '-'], "");
    let id = ALIASES.iter().find(|(alias, _)| *alias == plain).map_or(&*plain, |(_, id)| id);
    let own = declared.and_then(|declared| declared.get(name).or(declared.get(id)));
    let tables: Vec<_> =
        [SHIPPED.get(id), own].into_iter().flatten().filter_map(toml::Value::as_table).collect();
    if tables.is_empty() {
        return Err(SHIPPED.keys().chain(declared.into_iter().flat_map(Table::keys)).cloned().collect());
    }
    let mut merged = Table::from_iter([("name".into(), name.into())]);
    tables.into_iter().for_each(|table| toml_file::merge(&mut merged, table));
    Ok(merged)
}
