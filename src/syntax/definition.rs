//! A `[language.NAME]` table. The shipped languages have this same form.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::grammar::{self, Grammar};
use super::lexer::Lexer;
use super::shortcut::Shortcut;
use super::{Code, Conventions, Parses, Pattern};
use base::files;

#[derive(Debug, Clone, Default, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Language {
    /// The table's name; empty for what no table describes.
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub(crate) parses: Parses,
    /// Its name in reports.
    pub name: String,
    /// The endings of source files. A new language needs this and `run`.
    pub extensions: Vec<String>,
    /// The endings of files that are only included.
    pub headers: Vec<String>,
    /// The names in a `#!` line that mean this language.
    interpreters: Vec<String>,
    /// Its files may have a `#!` line.
    pub script: bool,

    /// Each tool with its Debian package, which kits install.
    pub tools: BTreeMap<String, String>,
    /// Other tools that its tools call, such as a linker.
    pub needs: Vec<String>,
    /// More paths that programs may read. A relative one starts above the tool's `bin`.
    pub reads: Vec<PathBuf>,
    /// Environment variables for the build and the run.
    pub env: BTreeMap<String, String>,
    /// More environment variables, under a suite with its own `run`.
    pub test_env: BTreeMap<String, String>,
    /// The line that builds a program.
    pub build: Option<String>,
    /// Lines that replace `build`, for particular sources.
    other_builds: Vec<OtherBuild>,
    /// Builds to try in turn when `build` fails.
    pub fallbacks: Vec<Fallback>,
    /// Quicker ways to the same build or run. `[]` turns them off.
    pub shortcuts: Vec<Shortcut>,
    /// A build with AddressSanitizer, to find the line of a crash.
    pub debug_build: Option<String>,
    /// The line that starts a program.
    pub run: Option<String>,
    /// Lines that replace `run`, for particular main files.
    other_runs: Vec<OtherRun>,
    /// Names such as `__file__`. A program that uses one starts from the working folder.
    pub own_place: Vec<String>,
    /// What reports show in place of `run`.
    pub run_by_hand: Option<String>,
    /// The same, for a case that has `builtin:postgresql`.
    pub run_by_hand_on_postgresql: Option<String>,
    /// A program that prints `ok`, which shows that the language works.
    pub trial: Option<String>,
    /// The endings of the provided files in `{libraries}`.
    pub libraries: Vec<String>,
    /// The endings of files to drop before the build.
    pub leftovers: Vec<String>,
    /// Every source beside the main file is part of the program.
    pub whole_folder: bool,
    /// A file's ending keeps its capitals.
    pub(crate) keeps_endings: bool,
    /// What the runtime prints when its heap is full.
    pub out_of_memory: Option<String>,
    /// A regex for what the runtime prints on reading past the input.
    pub end_of_input: Option<Pattern>,
    /// A traceback ends at the error, as Python's does.
    pub innermost_last: bool,
    /// How cases that are code are run.
    pub code: Option<Code>,

    /// The grammar that reads the source.
    pub(crate) grammar: Option<Grammar>,
    /// The names that satisfy `allocates`. Without them, that rule and `valgrind` are skipped.
    pub allocators: Vec<String>,
    /// A regex for a file that is a program, and not only a module.
    pub starts: Option<Pattern>,
    /// A regex for an import, whose first group is the module.
    pub imports: Option<Pattern>,
    /// An import of `Util` may mean `util.ml`.
    pub(crate) capitalised_modules: bool,
    /// A regex that tells the language where the ending does not.
    looks_like: Option<Pattern>,
    /// The marks of comments, as in `["#", "/* */"]`. Without them, rules that read the source are skipped.
    comments: Option<Vec<String>>,
    /// The marks around strings, if not `"` and `'`.
    quotes: Option<Vec<String>>,
    /// The language's own words, with spaces between them, for `similar`.
    keywords: String,
    /// `SELECT` and `select` are one word.
    pub ignore_case: bool,
}

/// A build to try when the one before it fails.
#[derive(Debug, Clone, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fallback {
    /// The line to try.
    pub build: String,
    /// It applies only below a file of this name, and runs beside that file.
    pub project: Option<String>,
}

/// In place of `build`, for a program with `when` in its source.
#[derive(Debug, Clone, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OtherBuild {
    /// A regex for any source.
    when: Pattern,
    /// The line for a program that matches.
    build: String,
}

/// In place of `run`, for a main file with `when` in it.
#[derive(Debug, Clone, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OtherRun {
    /// A regex for the main file.
    when: Pattern,
    /// The line for a program that matches.
    run: String,
}

impl Language {
    /// For an executable, and for text that only the exercise's commands or a `#!` line can run.
    pub fn unlisted(name: &str, run: Option<&str>) -> Self {
        Self { name: name.into(), run: run.map(String::from), ..Self::default() }
    }

    /// Its `#!` line says what runs it, and without one the shell does.
    pub fn unlisted_script(name: &str) -> Self {
        Self { script: true, ..Self::unlisted(name, Some("sh {main}")) }
    }

    pub fn build_for<'t>(&self, texts: impl Iterator<Item = &'t str> + Clone) -> Option<&String> {
        let other = self.other_builds.iter().find(|other| texts.clone().any(|text| other.when.is_in(text)));
        other.map(|other| &other.build).or(self.build.as_ref())
    }

    /// What starts a program whose main file holds `text`.
    pub fn run_for(&self, text: &str) -> &str {
        let other = self.other_runs.iter().find(|other| other.when.is_in(text));
        other.map(|other| &other.run).or(self.run.as_ref()).map_or("", String::as_str)
    }

    /// The patterns that its tables hold.
    pub fn inner_patterns(&self) -> impl Iterator<Item = &Pattern> {
        let builds = self.other_builds.iter().map(|other| &other.when);
        let runs = self.other_runs.iter().map(|other| &other.when);
        builds
            .chain(runs)
            .chain(&self.looks_like)
            .chain(self.shortcuts.iter().flat_map(Shortcut::patterns))
            .chain(self.code.iter().flat_map(Code::patterns))
    }

    /// For a text whose name does not tell its language.
    pub fn looks_like_its_own(&self, text: &str) -> bool {
        self.looks_like.as_ref().is_some_and(|pattern| pattern.is_in(text))
    }

    pub fn is_listed(&self) -> bool {
        !self.id.is_empty()
    }

    pub fn has_extension(&self, path: &str) -> bool {
        self.extensions.contains(&files::extension_of(path)) || self.is_header(path)
    }

    /// Whether a program in it may come as a Jupyter notebook.
    pub fn has_notebooks(&self) -> bool {
        self.extensions.iter().any(|extension| extension == "ipynb")
    }

    pub fn is_header(&self, path: &str) -> bool {
        self.headers.contains(&files::extension_of(path))
    }

    /// `python3.12` is `python3`, and `lua5.4` is `lua`.
    pub fn is_run_by(&self, interpreter: &str) -> bool {
        let is_version = |rest: &str| rest.is_empty() || rest.contains('.') && !rest.starts_with('2');
        let name = files::name_of(interpreter);
        let versions = self.interpreters.iter().filter_map(|known| name.strip_prefix(known.as_str()));
        versions.filter(|rest| !rest.contains(char::is_alphabetic)).any(is_version)
    }

    /// Whether its functions and calls can be found, and not only its words.
    pub fn has_grammar(&self) -> bool {
        self.grammar.is_some()
    }

    pub fn conventions(&self) -> &'static Conventions {
        grammar::conventions_of(self.grammar)
    }

    pub fn is_c_family(&self) -> bool {
        self.conventions().is_c_family
    }

    /// Whether files of the two can make one program.
    pub fn mixes_with(&self, other: &Self) -> bool {
        self.id == other.id || (self.is_c_family() && other.is_c_family())
    }

    /// Without its comment syntax, a word in a comment could break a rule.
    pub fn is_readable(&self) -> bool {
        self.has_grammar() || self.comments.is_some()
    }

    pub(crate) fn lexer(&self) -> Lexer {
        Lexer {
            comments: self.comments.clone().unwrap_or_default(),
            quotes: self.quotes.clone().unwrap_or_else(|| vec!["\"".into(), "'".into()]),
            keywords: self.keywords.split_whitespace().map(String::from).collect(),
            ignore_case: self.ignore_case,
        }
    }
}
