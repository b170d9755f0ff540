//! The reader's language, and its phrases.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// A language's folder has a file for each subject. These are those files' text, for each language.
macro_rules! subjects {
    ($($name:literal),+) => {
        [concat!($(include_str!(concat!("en/", $name, ".toml"))),+), concat!($(include_str!(concat!("pt/", $name, ".toml"))),+)]
    };
}

static OF_REPORTS: Catalogue = Catalogue::new(subjects!(
    "class",
    "code",
    "conversation",
    "doubt",
    "autograder",
    "handin",
    "kit",
    "notebook",
    "measure",
    "output",
    "page",
    "picture",
    "platform",
    "project",
    "regrade",
    "report",
    "rule",
    "service",
    "suite",
    "term",
    "version"
));
/// Apart, so that a grading does not wait for them to be parsed.
static OF_SERVERS: Catalogue = Catalogue::new(subjects!(
    "desk",
    "evidence",
    "server/accounts",
    "server/frame",
    "server/git",
    "server/http",
    "server/lti",
    "server/privacy",
    "server/publish",
    "server/ranking",
    "server/requests",
    "server/staff",
    "server/student",
    "server/taking",
    "server/university",
    "server/workers"
));

/// Each array is by language.
struct Catalogue {
    sources: [&'static str; 2],
    parsed: [OnceLock<HashMap<String, String>>; 2],
}

impl Catalogue {
    const fn new(sources: [&'static str; 2]) -> Self {
        Self { sources, parsed: [const { OnceLock::new() }; 2] }
    }

    fn phrases(&self, lang: Lang) -> &HashMap<String, String> {
        let parse =
            || toml::from_str(self.sources[lang as usize]).expect("the catalogues are checked by a test");
        self.parsed[lang as usize].get_or_init(parse)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    En,
    #[value(alias = "pt-BR", alias = "pt_BR", alias = "pt-br")]
    Pt,
}

impl Lang {
    pub fn of_locale() -> Self {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
        if locale.is_some_and(|locale| locale.starts_with("pt")) { Self::Pt } else { Self::En }
    }

    /// With at most two decimals, as this language writes it.
    pub fn number(self, value: f64) -> String {
        let text = crate::text::decimal(value);
        if self == Self::Pt { text.replace('.', ",") } else { text }
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Pt => "pt",
        }
    }

    #[cfg(test)]
    pub(super) fn catalogue(self) -> HashMap<String, String> {
        [&OF_REPORTS, &OF_SERVERS].into_iter().flat_map(|catalogue| catalogue.phrases(self).clone()).collect()
    }
}

pub fn template(lang: Lang, key: &str) -> &str {
    let found = [&OF_REPORTS, &OF_SERVERS].into_iter().find_map(|catalogue| catalogue.phrases(lang).get(key));
    found.map_or(key, String::as_str)
}

pub fn is_of_reports(key: &str) -> bool {
    OF_REPORTS.phrases(Lang::En).contains_key(key)
}

/// Replaces each `{name}`. Values are never scanned, so a student's text stays text.
pub fn fill_in(template: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        filled += before;
        filled += &value_of(name).unwrap_or_default();
        rest = after;
    }
    filled + rest
}
