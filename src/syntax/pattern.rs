//! A regular expression in a language's table.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use regex::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

/// It is compiled when first used, since most runs need none of the shipped ones.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    text: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl JsonSchema for Pattern {
    fn schema_name() -> Cow<'static, str> {
        "Pattern".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self { text, compiled: OnceLock::new() }
    }
}

impl Pattern {
    pub fn compiled(&self) -> Result<&Regex, &regex::Error> {
        self.compiled.get_or_init(|| Regex::new(&self.text)).as_ref()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.compiled().is_ok_and(|regex| regex.is_match(text))
    }

    /// Of the first match, the first group, or all of it if there is none.
    pub(crate) fn first_in<'t>(&self, text: &'t str) -> Option<&'t str> {
        let found = self.compiled().ok()?.captures(text)?;
        Some(found.get(1).or(found.get(0))?.as_str())
    }

    /// Of each match, the first group that took part, or all of it if there is none.
    pub fn find_in<'t>(&self, text: &'t str) -> Vec<regex::Match<'t>> {
        let matches = self.compiled().into_iter().flat_map(|regex| regex.captures_iter(text));
        matches.filter_map(|found| found.iter().skip(1).flatten().next().or(found.get(0))).collect()
    }
}
