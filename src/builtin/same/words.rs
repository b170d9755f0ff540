//! What Same's judge says, in each language.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base::messages::{Lang, Message, fill_in};

/// The phrase `key` of `words.toml`, with a value for each `{name}`.
pub fn words(key: &str, values: &[(&str, &dyn ToString)]) -> Message {
    static PHRASES: LazyLock<BTreeMap<String, BTreeMap<Lang, String>>> =
        LazyLock::new(|| toml::from_str(include_str!("words.toml")).expect("a fixed file"));
    let value_of = |wanted: &str| Some(values.iter().find(|(name, _)| *name == wanted)?.1.to_string());
    Message::ByLanguage(
        PHRASES[key].iter().map(|(lang, phrase)| (*lang, fill_in(phrase, value_of))).collect(),
    )
}
