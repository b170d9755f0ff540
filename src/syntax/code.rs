//! A `[language.NAME.code]` table: how a case's code runs with a program's definitions in scope.

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::Pattern;

/// `docs/languages.md` describes each key.
#[derive(Debug, Clone, Default, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Code {
    /// The first with which the student's file builds is used. With none, `run` reads the code from `input`.
    pub templates: Vec<String>,
    pub case: String,
    /// Imports that any case may count on. One that clashes with the student's own names is left out.
    pub prelude: Vec<String>,
    /// The name of a new main file. Without one, the filled template replaces the student's.
    pub file: Option<String>,
    /// Lines of a case that cannot stand inside a function.
    pub imports: Option<Pattern>,
    pub build: Option<String>,
    pub run: Option<String>,
    pub start_seconds: u16,
    pub missing: Option<Pattern>,
    pub mismatch: Option<Pattern>,
}

impl Code {
    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        [&self.imports, &self.missing, &self.mismatch].into_iter().flatten()
    }
}
