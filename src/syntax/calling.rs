//! What it takes to build a student's code with the teacher's that calls it. The values are in `shipped/callers.toml`.

use std::sync::OnceLock;

use serde::Deserialize;

use super::grammar::{GRAMMARS, table_of};
use super::{Language, Pattern};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Calling {
    /// The library's functions that students also write, for an exercise or by chance.
    library: String,
    /// More of them, which the compiler chooses between the student's and its own by their types.
    overloaded: String,
    /// A package in one of these is never the student's or the teacher's.
    library_packages: Vec<String>,
    /// Matches a file that uses a test framework.
    pub test_frameworks: Option<Pattern>,
    /// Matches a file that may read or print before it is called.
    pub acts_on_load: Option<Pattern>,

    /// Kinds of node: those that hold a row of statements, and those in such a row that another path may enter.
    pub(crate) blocks: Vec<String>,
    pub(crate) labels: Vec<String>,
    /// Those whose body must give a value.
    pub(crate) values: Vec<String>,
    /// Those that can be left out, outside a function.
    pub(crate) declarations: Vec<String>,
    /// Statements that print `{words}` on stderr, and end the program with `{status}`.
    pub(crate) stop: Option<String>,
    /// What the compiler wants after them: where the code goes on, and where it must not.
    pub(crate) after_stop: [String; 2],
}

impl Calling {
    /// Whether its language has a table at all.
    pub fn is_described(&self) -> bool {
        !self.library.is_empty()
    }

    pub fn is_in_library(&self, name: &str) -> bool {
        self.library.split_whitespace().any(|known| known == name)
    }

    pub fn is_overloaded(&self, name: &str) -> bool {
        self.overloaded.split_whitespace().any(|known| known == name)
    }

    pub fn is_library_package(&self, package: &str) -> bool {
        let holds_it = |outer: &String| {
            package.strip_prefix(outer.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.library_packages.iter().any(holds_it)
    }
}

impl Language {
    pub fn calling(&self) -> &'static Calling {
        static READ: [OnceLock<Calling>; GRAMMARS + 1] = [const { OnceLock::new() }; GRAMMARS + 1];
        READ[self.grammar.map_or(GRAMMARS, |grammar| grammar as usize)]
            .get_or_init(|| table_of(self.grammar, include_str!("shipped/callers.toml")))
    }
}
