//! Values that settings write as text: times, sizes and patterns.

use std::time::Duration;

use globset::{Glob, GlobSet};
use serde::Deserialize;

use crate::text;

/// A positive number followed by one of `units`, in the base unit.
fn quantity(written: &str, units: &[(&str, f64)], most: f64) -> Option<f64> {
    let (number, unit) = written.trim().split_at(written.trim().find(char::is_alphabetic)?);
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(number.trim().replace(',', ".").parse::<f64>().ok()? * scale)
        .filter(|&value| value > 0.0 && value <= most)
}

pub fn parse_duration(written: &str) -> Result<Duration, String> {
    quantity(written, &[("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0)], 86_400.0)
        .map(Duration::from_secs_f64)
        .ok_or_else(|| {
            format!("`{written}` is not a time up to 24h; write it like \"500ms\", \"2s\" or \"1min\"")
        })
}

pub fn format_duration(duration: Duration) -> String {
    format!("{} s", duration.as_secs_f64())
}

pub fn format_size(bytes: u64) -> String {
    let (scale, unit) =
        [(1 << 20, "MiB"), (1 << 10, "KiB")].into_iter().find(|unit| bytes >= unit.0).unwrap_or((1, "B"));
    format!("{} {unit}", text::decimal(bytes as f64 / scale as f64))
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Time(pub Duration);

impl TryFrom<toml::Value> for Time {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        parse_duration(&super::toml_file::as_text(&value)).map(Self)
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Size(pub u64);

impl TryFrom<toml::Value> for Size {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        const K: f64 = 1024.0;
        let units = [
            ("B", 1.0),
            ("KiB", K),
            ("MiB", K * K),
            ("GiB", K * K * K),
            ("kB", 1e3),
            ("MB", 1e6),
            ("GB", 1e9),
        ];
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
    set: Unprinted,
}

/// Settings are fingerprinted by their `Debug` text, and a compiled set's is not stable.
#[derive(Clone, Default)]
struct Unprinted(GlobSet);

impl std::fmt::Debug for Unprinted {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        Ok(())
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let globs = patterns.iter().map(|pattern| Glob::new(pattern)).collect::<Result<Vec<_>, _>>()?;
        Ok(Self { set: Unprinted(GlobSet::new(globs)?), patterns })
    }
}

impl Globs {
    pub fn matches(&self, name: &str) -> bool {
        self.set.0.is_match(name)
    }

    /// The patterns that match none of `names`.
    pub fn unmatched<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<&str> {
        let matched: std::collections::BTreeSet<_> =
            names.flat_map(|name| self.set.0.matches(name)).collect();
        (0..self.patterns.len())
            .filter(|index| !matched.contains(index))
            .map(|index| &*self.patterns[index])
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }
}
