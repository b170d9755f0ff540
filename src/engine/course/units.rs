//! Values that settings write as text: times, sizes, amounts, words and patterns.

use std::time::Duration;

use globset::{Glob, GlobBuilder, GlobSet};
use serde::Deserialize;

use super::toml_file::as_text;

/// A positive number followed by one of `units`, in the base unit.
fn quantity(written: &str, units: &[(&str, f64)], most: f64) -> Option<f64> {
    let (number, unit) = written.trim().split_at(written.trim().find(char::is_alphabetic)?);
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(number.trim().replace(',', ".").parse::<f64>().ok()? * scale)
        .filter(|&value| value > 0.0 && value <= most)
}

pub fn parse_duration(written: &str) -> Result<Duration, String> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0)];
    let problem =
        || format!("`{written}` is not a time up to 24h; write it like \"500ms\", \"2s\" or \"1min\"");
    quantity(written, &units, 86_400.0).map(Duration::from_secs_f64).ok_or_else(problem)
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Time(pub Duration);

impl TryFrom<toml::Value> for Time {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        parse_duration(&as_text(&value)).map(Self)
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Size(pub u64);

impl TryFrom<toml::Value> for Size {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        const K: f64 = 1024.0;
        let binary = [("B", 1.0), ("KiB", K), ("MiB", K * K), ("GiB", K * K * K)];
        let units = [&binary[..], &[("kB", 1e3), ("MB", 1e6), ("GB", 1e9)]].concat();
        let bytes = value.as_str().and_then(|written| quantity(written, &units, K.powi(4)));
        let problem =
            || format!("{value} is not a size up to 1024GiB; write it like \"64KiB\" or \"256MiB\"");
        bytes.map(|bytes| Self(bytes as u64)).ok_or_else(problem)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    pub patterns: Vec<String>,
    set: GlobSet,
}

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let globs = patterns.iter().map(|pattern| Glob::new(pattern)).collect::<Result<Vec<_>, _>>()?;
        Ok(Self { set: GlobSet::new(globs)?, patterns })
    }
}

impl Globs {
    pub fn matches(&self, name: &str) -> bool {
        self.set.is_match(name)
    }

    /// The patterns that match none of `names`.
    pub fn unmatched<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<&str> {
        let matched: std::collections::BTreeSet<_> = names.flat_map(|name| self.set.matches(name)).collect();
        let unmatched = (0..self.patterns.len()).filter(|index| !matched.contains(index));
        unmatched.map(|index| &*self.patterns[index]).collect()
    }

    pub fn ignoring_case(&self) -> Self {
        let globs =
            self.patterns.iter().flat_map(|pattern| GlobBuilder::new(pattern).case_insensitive(true).build());
        let set = GlobSet::new(globs).unwrap_or_else(|_| self.set.clone());
        Self { set, patterns: self.patterns.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }
}

/// A finite number that is not negative.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Amount(pub f64);

impl TryFrom<f64> for Amount {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        (0.0..=1e9).contains(&value).then_some(Self(value)).ok_or(format!("{value} must be from 0 to 1e9"))
    }
}

/// An argument, or a variable's value.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Word(pub String);

impl TryFrom<toml::Value> for Word {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::String(word) if word.contains('\0') => {
                Err("a program cannot be given a NUL; remove it".into())
            }
            toml::Value::String(_) | toml::Value::Integer(_) => Ok(Self(as_text(&value))),
            _ => Err(format!("{value} may not reach the program as it is written; put it in quotes")),
        }
    }
}

/// A relative path that stays inside the folder that it starts from.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct InnerPath(pub String);

impl TryFrom<String> for InnerPath {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let inside = base::paths::contained(&written.replace('\\', "/")).filter(|path| !path.is_empty());
        let problem = format!("`{written}` is not a path inside the folder; write it like \"data/a.txt\"");
        inside.map(Self).ok_or(problem)
    }
}

/// Points, or a part of the exercise's.
#[derive(Debug, Clone, Copy, serde::Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub enum Deduction {
    Points(f64),
    Percent(f64),
}

impl Deduction {
    pub fn out_of(self, points: f64) -> f64 {
        match self {
            Self::Points(own) => own,
            Self::Percent(percent) => points * percent / 100.0,
        }
    }
}

impl From<Deduction> for String {
    fn from(deduction: Deduction) -> Self {
        match deduction {
            Deduction::Points(points) => points.to_string(),
            Deduction::Percent(percent) => format!("{percent}%"),
        }
    }
}

impl TryFrom<toml::Value> for Deduction {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let amount = |written: &str| {
            let number: f64 = written.trim().replace(',', ".").parse().ok()?;
            Some(Amount::try_from(number).ok()?.0)
        };
        let written = as_text(&value);
        let read = match written.trim().strip_suffix('%') {
            Some(percent) => amount(percent).map(Self::Percent),
            None => amount(&written).map(Self::Points),
        };
        read.ok_or(format!("{value} is no deduction; write points, or a percentage such as \"25%\""))
    }
}
