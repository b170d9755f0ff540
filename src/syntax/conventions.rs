//! What holds for every language that one grammar reads. The values are in `shipped/grammars.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Pattern;
use super::similarity::TokenClass;
use super::tree_outline::Meaning;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Conventions {
    /// Its tree has only lists, and a call is no different from any other use of a name.
    pub is_lisp: bool,
    /// An import is an `#include`: it pastes in a file from any folder, as Windows might spell it.
    pub is_c_family: bool,
    /// C++: it reads C's headers, overloads its functions, and runs on past a missing `return`.
    pub extends_c: bool,
    /// Words that show a header to be C++, and not C.
    pub cpp_words: Vec<String>,
    /// The endings of the file that may define what a header of the same name declares.
    pub implementations: Vec<String>,
    pub joined_by: Joining,
    /// An import may also start from a folder above the file, or from one of `library_folders` there.
    pub imports_from_above: bool,
    pub library_folders: Vec<String>,
    /// A file's dotted name follows its path, as in Python.
    pub folders_are_packages: bool,
    /// Its files often start other programs, as scripts do.
    pub starts_programs: bool,
    /// The grader can call its functions one by one, for an exercise that marks them so.
    pub has_function_driver: bool,

    /// Where `{class}` must be defined. Its `main` is a method.
    pub(crate) class_file: Option<String>,
    /// Where the module `{name}` of the file `{parent}` may be.
    pub(crate) module_files: Vec<String>,
    /// It needs no `main`: a file starts by doing more than defining things.
    pub runs_top_level: bool,
    /// In place of `{main}`, so that it runs only when nothing else starts the program.
    pub(crate) idle_main: Option<String>,
    /// In place of `{main}`, so that it does not run at all.
    pub(crate) hidden_main: Option<String>,
    /// A pattern for what runs code only when its file is the one started, and what to write so that it never does.
    pub(crate) main_guard: Option<(Pattern, String)>,
    /// Patterns for what ends the program, each with what to write so that it ends with `{status}`.
    pub(crate) exits: Vec<(Pattern, String)>,
    /// The modifier that offers a definition to other files, or else the one that keeps it from them.
    pub(crate) public_if: Option<String>,
    pub(crate) private_if: String,
    /// By kind of node, what it adds to an outline.
    pub(crate) outline: BTreeMap<String, Meaning>,

    /// By kind of node, how the search for copies reads it.
    pub(crate) tokens: BTreeMap<String, TokenClass>,
    /// Statements that no `;` or brace sets apart: the endings of their kinds, and whole kinds at the top level.
    pub(crate) statements: Vec<String>,
    pub(crate) top_statements: Vec<String>,
    /// Words that a copier can add or drop, and that come with every new function.
    pub(crate) modifiers: Vec<String>,
}

/// What brings into a program the files that no import names.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Joining {
    #[default]
    Nothing,
    Linker,
    ClassNames,
    Companion {
        main: String,
        library: String,
    },
}

impl Conventions {
    pub fn file_of_class(&self, class: &str) -> Option<String> {
        Some(self.class_file.as_ref()?.replace("{class}", class))
    }
}
