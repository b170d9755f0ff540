//! Gradescope's `results.json`.

use std::collections::HashMap;

use base::text;
use regex::regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MOST_TESTS: usize = 2000;
const LONGEST_NAME: usize = 160;
/// Of one output, in lines. The rest is in the transcript.
const MOST_LINES: usize = 60;

#[derive(Clone, Serialize, Deserialize)]
pub struct Scores {
    /// It stands in place of the tests' sum.
    pub score: Option<f64>,
    /// Safe to show.
    pub output: String,
    pub is_hidden: bool,
    pub tests: Vec<ScoredTest>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ScoredTest {
    /// No other has it.
    pub name: String,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub has_failed: bool,
    pub is_hidden: bool,
    /// Safe to show.
    pub output: String,
}

impl Scores {
    /// An error says why Gradescope would not take it.
    pub fn read(json: &str) -> Result<Self, String> {
        let whole: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let (score, is_hidden) = (number(&whole, "score")?, is_hidden(&whole).unwrap_or(false));
        let listed = whole["tests"].as_array().map_or(&[][..], Vec::as_slice);
        if listed.len() > MOST_TESTS {
            return Err(format!("it has more than {MOST_TESTS} tests"));
        }
        let (mut tests, mut times_named) = (Vec::new(), HashMap::new());
        for (place, test) in (1..).zip(listed) {
            let mut test = ScoredTest::read(test, place, is_hidden, &whole["test_output_format"])?;
            // With no total at the top, a test that has no score earns none of its points.
            test.has_failed |= score.is_none() && test.score.is_none() && test.max_score > Some(0.0);
            while let count @ 2.. = *times_named.entry(test.name.clone()).and_modify(|n| *n += 1).or_insert(1)
            {
                test.name = format!("{} ({count})", test.name);
            }
            tests.push(test);
        }
        if score.is_none() && tests.iter().all(|test| test.score.is_none()) {
            return Err("it has no `score`, at the top or in a test".into());
        }
        let format = whole["output_format"].as_str().unwrap_or("simple_format");
        Ok(Self { score, output: output_of(&whole, format), is_hidden, tests })
    }

    /// A test that states no `max_score` is out of what it gave the reference. The total stays as it is.
    pub fn take_maxima_from(&mut self, reference: &Self) {
        for test in self.tests.iter_mut().filter(|test| test.max_score.is_none()) {
            let same = reference.tests.iter().find(|own| own.name == test.name);
            test.max_score = same.and_then(|own| own.max_score.or(own.score)).filter(|most| *most > 0.0);
            let earned = test.score.or(self.score.is_none().then_some(0.0));
            test.has_failed |= earned.zip(test.max_score).is_some_and(|(earned, most)| earned < most);
        }
    }

    pub fn total(&self) -> f64 {
        self.score.unwrap_or_else(|| self.tests.iter().filter_map(|test| test.score).sum())
    }

    /// What its tests say that they are out of, if any does.
    pub fn stated_maximum(&self) -> Option<f64> {
        Some(self.tests.iter().filter_map(|test| test.max_score).sum()).filter(|sum: &f64| *sum > 0.0)
    }
}

impl ScoredTest {
    fn read(test: &Value, place: usize, is_hidden_by_default: bool, format: &Value) -> Result<Self, String> {
        let (score, max_score) = (number(test, "score")?, number(test, "max_score")?);
        let label =
            [&test["name"], &test["number"]].map(words).into_iter().find(|own| !own.trim().is_empty());
        let name = label.unwrap_or(place.to_string()).split_whitespace().collect::<Vec<_>>().join(" ");
        let falls_short = match (score, max_score) {
            (Some(score), Some(most)) => score < most,
            (Some(score), None) => score <= 0.0 && test["status"] != "passed",
            (None, _) => false,
        };
        Ok(Self {
            name: text::brief(name, LONGEST_NAME),
            score,
            max_score: max_score.map(|most| most.max(0.0)),
            has_failed: falls_short || test["status"] == "failed",
            is_hidden: is_hidden(test).unwrap_or(is_hidden_by_default),
            output: output_of(test, test["output_format"].as_str().or(format.as_str()).unwrap_or("text")),
        })
    }
}

/// Some autograders write their numbers in quotes.
fn number(object: &Value, key: &str) -> Result<Option<f64>, String> {
    if object[key].is_null() {
        return Ok(None);
    }
    let number = words(&object[key]).trim().parse().ok().filter(|number: &f64| number.abs() <= 1e9);
    number.map(Some).ok_or(format!("a `{key}` is no number"))
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// What is to be shown only later is hidden too.
fn is_hidden(object: &Value) -> Option<bool> {
    Some(&object["visibility"]).filter(|own| !own.is_null()).map(|own| own != "visible")
}

/// As plain text.
fn output_of(object: &Value, format: &str) -> String {
    let written = words(&object["output"]);
    let mut output = String::from_utf8_lossy(&text::without_terminal_codes(written.as_bytes())).into_owned();
    if matches!(format, "html" | "simple_format") {
        let lines = regex!(r"(?i)<br\s*/?>|</(?:p|div|li|tr|pre|h\d)>").replace_all(&output, "\n");
        let tags = regex!(
            r"(?i)</?(?:a|b|i|u|p|em|strong|span|div|pre|code|font|h\d|[uo]l|li|table|t[rdh])\b[^<>]*>"
        );
        output = tags.replace_all(&lines, "").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    }
    text::both_ends(output.replace('\t', "    ").trim_end(), MOST_LINES)
}
