//! A `[[rule]]` table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::units::{Amount, Globs};
use base::messages::{Lang, Message};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// Define each of `names`.
    Defines,
    /// Use each of `names`.
    Uses,
    /// Use none of `names`, which may be keywords, types, or such as `math.gcd`.
    Forbids,
    /// Call `malloc`, `new` or the like, in C, C++ or Rust.
    Allocates,
    /// Free all memory, and make no invalid access. The build is unoptimised, so as to hide no leak, and gets
    /// 30 times the CPU limit, plus 10 s.
    Valgrind,
    /// Satisfy a person, who can take off up to `penalty`.
    Review,
    /// Come with a file that is not empty for each of `names`.
    File,
    /// Define each of `names` so that it calls itself, perhaps through others.
    Recursive,
    /// Make `run` exit with 0.
    Command,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Its name in reports.
    pub name: String,
    /// What the program must do.
    pub check: Check,
    /// Patterns for what the rule looks for.
    #[serde(default)]
    pub names: Globs,
    /// For `uses`, `forbids` and `allocates`: functions that must each keep the rule, with what they call.
    #[serde(default)]
    pub within: Vec<String>,
    /// Programs in other languages skip the rule.
    pub language: Option<String>,
    /// For `valgrind`: the cases to run. The default is the three smallest.
    #[serde(default)]
    pub cases: Globs,
    /// For `command`: a line, with `{sources}` or `{main}`. Students see its output of the form `file:line:
    /// message`.
    pub run: Option<String>,
    /// The points that breaking it costs. The default is a fifth of the exercise's.
    pub(super) penalty: Option<Amount>,
    /// Your explanation to the student: a string, or a table with `en` and `pt`.
    text: Option<Wording>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a string, or a table such as { en = \"…\", pt = \"…\" }")]
enum Wording {
    One(String),
    ByLanguage(#[schemars(with = "BTreeMap<String, String>")] BTreeMap<Lang, String>),
}

impl Rule {
    pub fn text(&self) -> Option<Message> {
        Some(match self.text.as_ref()? {
            Wording::One(text) => Message::Text(text.clone()),
            Wording::ByLanguage(texts) => Message::ByLanguage(texts.clone()),
        })
    }

    /// A key that it lacks, or that would silently do nothing.
    pub(super) fn objection(&self) -> Option<String> {
        use Check::{Allocates, Command, Defines, File, Forbids, Recursive, Uses, Valgrind};
        let Self { check, names, within, cases, run, .. } = self;
        let takes_names = matches!(check, Defines | Uses | Forbids | File | Recursive);
        let takes_within = matches!(check, Uses | Forbids | Allocates);
        let has_line = run.as_ref().is_some_and(|line| !line.trim().is_empty());
        let is_dot_file = |name: &String| name.split('/').any(|part| part.starts_with('.'));
        let names_dot_file = *check == File && names.patterns.iter().any(is_dot_file);
        let objections = [
            (*check == Command && !has_line, "needs run = \"COMMAND {sources}\""),
            (*check != Command && run.is_some(), "has no use for `run`; remove the key"),
            (names_dot_file, "names a dot file, and those are left out of every hand-in; remove it"),
            (takes_names && names.is_empty(), "needs names = [...]"),
            (!takes_names && !names.is_empty(), "has no use for `names`; remove the key"),
            (!takes_within && !within.is_empty(), "has no use for `within`; remove the key"),
            (*check != Valgrind && !cases.is_empty(), "has no use for `cases`; remove the key"),
        ];
        let (_, objection) = objections.into_iter().find(|(applies, _)| *applies)?;
        Some(format!("the rule `{}` {objection}", self.name))
    }
}
