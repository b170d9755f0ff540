//! Something to say, kept in no language until a report shows it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::catalogue::{Lang, fill_in, is_of_reports, template};

type Name = Cow<'static, str>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Message {
    /// The same in every language, such as a file's name.
    Text(String),
    /// Its parts, with nothing between them.
    Joined(Vec<Message>),
    /// A key of the catalogue, and a value for each `{name}` there.
    Phrase { say: Name, with: Vec<(Name, Message)> },
    /// Points, whose decimal mark depends on the language.
    Number { number: f64 },
    /// A teacher's own words.
    ByLanguage(BTreeMap<Lang, String>),
}

impl std::hash::Hash for Message {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        crate::digest::of_value(self).hash(state);
    }
}

impl Default for Message {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl Message {
    pub fn phrase<const N: usize>(key: &'static str, values: [(&'static str, Self); N]) -> Self {
        Self::Phrase { say: key.into(), with: values.map(|(name, value)| (name.into(), value)).into() }
    }

    /// The phrase of a key that follows from a name, if the catalogue has one.
    pub(crate) fn of_key(key: String) -> Option<Self> {
        is_of_reports(&key).then(|| Self::Phrase { say: key.into(), with: Vec::new() })
    }

    pub fn words(&self, lang: Lang) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Joined(parts) => parts.iter().map(|part| part.words(lang)).collect(),
            Self::Phrase { say, with } => {
                let value_of = |key: &str| Some(with.iter().find(|(name, _)| name == key)?.1.words(lang));
                fill_in(template(lang, say), value_of)
            }
            Self::ByLanguage(texts) => {
                texts.get(&lang).or(texts.values().next()).cloned().unwrap_or_default()
            }
            Self::Number { number } => lang.number(*number),
        }
    }

    /// This sentence, and then another.
    pub fn then(self, next: Self) -> Self {
        Self::Joined(vec![self, Self::Text(" ".into()), next])
    }
}

/// What may stand for a `{name}`. A [`Message`] stays in no language there.
pub trait Fill {
    fn fill(&self) -> Message;
}

impl Fill for Message {
    fn fill(&self) -> Message {
        self.clone()
    }
}

impl Fill for f64 {
    fn fill(&self) -> Message {
        Message::Number { number: *self }
    }
}

impl<T: Fill + ?Sized> Fill for &T {
    fn fill(&self) -> Message {
        T::fill(self)
    }
}

macro_rules! fill_as_text {
    ($($plain:ty),*) => {
        $(impl Fill for $plain {
            fn fill(&self) -> Message {
                Message::Text(self.to_string())
            }
        })*
    };
}

fill_as_text!(str, String, usize, u32, u64, i32, i64);
