//! A `[[rule]]` table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::units::{Amount, Globs};
use base::messages::{Lang, Message};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Defines,
    Uses,
    Forbids,
    Allocates,
    Valgrind,
    Review,
    File,
    Recursive,
    Command,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    pub check: Check,
    #[serde(default)]
    pub names: Globs,
    /// Functions that must each keep the rule, by themselves or through what they call.
    #[serde(default)]
    pub within: Vec<String>,
    pub language: Option<String>,
    /// For valgrind.
    #[serde(default)]
    pub cases: Globs,
    /// For a command.
    pub run: Option<String>,
    pub(super) penalty: Option<Amount>,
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
