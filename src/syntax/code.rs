//! A `[language.NAME.code]` table: how a case's code runs with a program's definitions in scope.

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::Pattern;

#[derive(Debug, Clone, Default, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Code {
    /// Texts that replace the main file; the first that builds is used. They take `{cases}`, `{imports}`, the
    /// file's name `{main}`, and its text `{source}`. That text is also `{head}`, up to where imports go,
    /// then `{body}`, and `{tail}` from its class's closing brace. With none, `run` reads the code from
    /// `input`.
    pub templates: Vec<String>,
    /// The text around each case's `{code}`. It must run only when `GABARITO_CASE` is its `{number}`.
    pub case: String,
    /// Imports that any case may count on.
    pub prelude: Vec<String>,
    /// Write the template to a new main file of this name, and keep the student's.
    pub file: Option<String>,
    /// A regex for a case's lines that must move to `{imports}`.
    pub imports: Option<Pattern>,
    /// The line that builds the template, in place of the language's.
    pub build: Option<String>,
    /// The line that runs it, in place of the language's.
    pub run: Option<String>,
    /// Seconds to add to the time limit.
    pub start_seconds: u16,
    /// A regex for the error about an undefined name, which its group captures.
    pub missing: Option<Pattern>,
    /// A regex for the error about a call that does not fit its declaration.
    pub mismatch: Option<Pattern>,
}

impl Code {
    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        [&self.imports, &self.missing, &self.mismatch].into_iter().flatten()
    }
}
