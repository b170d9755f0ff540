//! TOML files that teachers write by hand.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

use crate::{files, text};

/// A string's text, or any other value as it was written.
pub fn as_text(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Errors name the file and line, and for a misspelt key or value, the nearest known one.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let source = files::read_text(path)?;
    toml::from_str(&source).map_err(|error| {
        let before = source.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        let number = before.matches('\n').count();
        let line = source.lines().nth(number).unwrap_or_default();
        let quoted: Vec<_> = error.message().split('`').skip(1).step_by(2).collect();
        let cause = match quoted.split_first() {
            Some((word, known)) if error.message().starts_with("unknown") => {
                let what = if error.message().starts_with("unknown field") { "key" } else { "value" };
                match text::suggestion(word, known.iter().copied()) {
                    none if none.is_empty() => {
                        format!("unknown {what} `{word}`; expected one of {}", known.join(", "))
                    }
                    nearest => format!("unknown {what} `{word}`{nearest}"),
                }
            }
            _ if line.contains(['“', '”', '‘', '’']) => {
                "curly quotes are not TOML; use straight ones (\")".into()
            }
            _ => error.message().trim().into(),
        };
        anyhow!("{}: line {}: {cause}\n  {}", path.display(), number + 1, text::brief(line, 100))
    })
}
