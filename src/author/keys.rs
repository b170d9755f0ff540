//! The keys of a TOML file that is being made, in the order in which a person would read them.

use std::fmt::{self, Display};

use toml::Value;

#[derive(Default)]
pub struct Keys(Vec<(String, Value)>);

impl Keys {
    pub fn of(key: &str, value: impl Into<Value>) -> Self {
        Self::default().with(key, value)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = match value.into() {
            Value::Float(whole) if whole.fract() == 0.0 && whole.abs() < 1e9 => Value::Integer(whole as i64),
            other => other,
        };
        match self.0.iter_mut().find(|(known, _)| known == key) {
            Some((_, old)) => *old = value,
            None => self.0.push((key.into(), value)),
        }
    }

    /// For a text or a list.
    pub fn set_unless_empty(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if value.as_str() != Some("") && !value.as_array().is_some_and(Vec::is_empty) {
            self.set(key, value);
        }
    }

    pub fn set_if_any(&mut self, key: &str, value: Option<impl Into<Value>>) {
        value.into_iter().for_each(|value| self.set(key, value));
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|(key, value)| self.set(key, value.clone()));
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(known, _)| known == key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes out of `all` the keys that `may_move` and that each of them has alike.
    pub fn take_shared(all: &mut [&mut Self], may_move: impl Fn(&str) -> bool) -> Self {
        let mut shared = all.first().map(|first| first.0.clone()).unwrap_or_default();
        shared.retain(|entry| {
            all.len() > 1 && may_move(&entry.0) && all.iter().all(|keys| keys.0.contains(entry))
        });
        all.iter_mut().for_each(|keys| keys.0.retain(|entry| !shared.contains(entry)));
        Self(shared)
    }

    /// As one entry of `[[name]]`.
    pub fn as_table(&self, name: &str) -> String {
        format!("\n[[{name}]]\n{self}")
    }
}

impl Display for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(key, value)| writeln!(formatter, "{key} = {value}"))
    }
}
