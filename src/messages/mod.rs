//! What students read, in English and Brazilian Portuguese.

use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// `t!("key", name = value)` is the catalogue's message with each `{name}` filled in.
macro_rules! t {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::messages::fill($key, &[$((stringify!($name), &$value as &dyn std::fmt::Display)),*])
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    En,
    #[value(alias = "pt-BR", alias = "pt_BR", alias = "pt-br")]
    Pt,
}

static CHOSEN: OnceLock<Lang> = OnceLock::new();

impl Lang {
    /// Fixes the language of this process. Without a choice, the locale decides.
    pub fn choose(self) {
        CHOSEN.get_or_init(|| self);
    }

    pub fn current() -> Self {
        *CHOSEN.get_or_init(|| {
            let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
                .iter()
                .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
            if locale.is_some_and(|locale| locale.starts_with("pt")) { Self::Pt } else { Self::En }
        })
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Pt => "pt",
        }
    }

    fn catalogue(self) -> HashMap<String, String> {
        let source = match self {
            Self::En => include_str!("en.toml"),
            Self::Pt => include_str!("pt.toml"),
        };
        toml::from_str(source).expect("the catalogues are checked by a test")
    }
}

/// Values are never scanned for `{name}`, so a student's text stays text.
pub fn fill(key: &str, values: &[(&str, &dyn Display)]) -> String {
    static CATALOGUE: OnceLock<HashMap<String, String>> = OnceLock::new();
    let catalogue = CATALOGUE.get_or_init(|| Lang::current().catalogue());
    let mut rest = catalogue.get(key).map_or(key, String::as_str);
    let mut message = String::new();
    while let Some((before, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        message.push_str(before);
        if let Some((_, value)) = values.iter().find(|(known, _)| *known == name) {
            let _ = write!(message, "{value}");
        }
        rest = after;
    }
    message + rest
}

/// A number with at most two decimals, written as the reader's language writes it.
pub fn number(value: f64) -> String {
    let text = crate::text::decimal(value);
    if Lang::current() == Lang::Pt { text.replace('.', ",") } else { text }
}

#[cfg(test)]
mod tests;
