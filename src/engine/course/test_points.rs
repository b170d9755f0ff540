//! What each test of a suite is worth, beside the others.

use std::collections::BTreeMap;

use base::text;
use globset::{Glob, GlobMatcher};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::units::Amount;

/// The points that a framework itself gave the reference's tests, by their names.
pub type ReportedPoints = BTreeMap<String, f64>;

/// A suite's `points`: patterns for its tests, each with what such a test is worth.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct TestPoints(BTreeMap<String, Amount>);

struct Pattern<'a> {
    written: &'a str,
    /// A test's own name need not be a well-formed pattern.
    glob: Option<GlobMatcher>,
    points: f64,
}

impl Pattern<'_> {
    /// If it matches, how closely: the test's own name is closest, and then the pattern that spells out more of it.
    fn closeness(&self, suite: &str, test: &str) -> Option<usize> {
        let names = [test, &format!("{suite}/{test}")];
        if names.contains(&self.written) {
            return Some(usize::MAX);
        }
        let glob = self.glob.as_ref()?;
        names.iter().any(|name| glob.is_match(name)).then(|| self.written.replace('*', "").len())
    }
}

impl TestPoints {
    /// For each of `tests`. One that no pattern matches has what its framework gave it, or else 1.
    pub fn of(&self, suite: &str, tests: &[String], reported: &ReportedPoints) -> Result<Vec<f64>, String> {
        let patterns = self.0.iter().map(|(written, points)| Pattern {
            written,
            glob: Glob::new(written).ok().map(|glob| glob.compile_matcher()),
            points: points.0,
        });
        let patterns: Vec<_> = patterns.collect();
        let is_idle = |pattern: &&Pattern| tests.iter().all(|test| pattern.closeness(suite, test).is_none());
        if let Some(Pattern { written, .. }) = patterns.iter().find(is_idle) {
            let (written, tests) = (text::visible(written), text::listed(tests));
            return Err(format!(
                "\"{written}\" in `points` matches no test that counts; mend it, or bless the suite if the test is new\n\
                 the tests are: {tests}"
            ));
        }
        let points_of = |test: &String| {
            let matching = patterns.iter().filter_map(|own| Some((own.closeness(suite, test)?, own)));
            let closest = matching.max_set_by_key(|(closeness, _)| *closeness);
            let Some((_, first)) = closest.first() else {
                return Ok(reported.get(test).copied().unwrap_or(1.0));
            };
            match closest.iter().find(|(_, other)| other.points != first.points) {
                None => Ok(first.points),
                Some((_, other)) => Err(text::visible(format!(
                    "\"{}\" and \"{}\" in `points` both match {test}; add that test by its whole name",
                    first.written, other.written
                ))),
            }
        };
        tests.iter().map(points_of).collect()
    }
}

/// A line of a suite's list of tests. Points follow a tab, which no name holds.
pub fn list_line(test: &str, reported: &ReportedPoints) -> String {
    reported.get(test).map_or(format!("{test}\n"), |points| format!("{test}\t{points}\n"))
}

pub(super) fn read_list_line(line: &str) -> (&str, Option<f64>) {
    let points = |written: &str| Some(Amount::try_from(written.parse::<f64>().ok()?).ok()?.0);
    let with_points = line.rsplit_once('\t').and_then(|(test, written)| Some((test, Some(points(written)?))));
    with_points.unwrap_or((line, None))
}
