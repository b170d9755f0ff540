//! The reader's language, and its phrases.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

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

    pub(super) fn catalogue(self) -> HashMap<String, String> {
        // Read from the source tree, so that editing a message compiles nothing.
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("messages").join(self.code());
        let files = crate::files::read_tree(&folder).expect("the source tree is there");
        let source: String = files.iter().map(|(_, text)| String::from_utf8_lossy(text)).collect();
        toml::from_str(&source).expect("the catalogues are checked by a test")
    }
}

pub fn template(lang: Lang, key: &str) -> &str {
    static CATALOGUES: [OnceLock<HashMap<String, String>>; 2] = [const { OnceLock::new() }; 2];
    CATALOGUES[lang as usize].get_or_init(|| lang.catalogue()).get(key).map_or(key, String::as_str)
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
