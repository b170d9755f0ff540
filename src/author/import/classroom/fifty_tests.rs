//! One test of Classroom 50's, and the case that passes the same programs.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::reading::Step;
use crate::draft::NewCase;
use crate::import::patterns::{self, Dialect};
use crate::import::source::Source;

const USUAL_SECONDS: u16 = 10;
const FIXTURE_MIB: u64 = 64;

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// By its stdout alone.
    Io,
    /// By its exit status alone.
    #[default]
    Run,
    /// By the share of pytest's tests that pass.
    Python,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct FiftyTest {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub setup: String,
    pub run: String,
    input: String,
    pub input_file: String,
    expected: String,
    pub expected_file: String,
    comparison: String,
    timeout: u16,
    exit_code: u8,
    pub points: u32,
    pub failure_details: Option<String>,
}

impl FiftyTest {
    pub fn read(test: &Value) -> Result<Self> {
        ensure!(test["type"].is_string() && test["run"].is_string(), "it needs a `type` and a `run`");
        let test = Self::deserialize(test).map_err(|error| anyhow!("{error}; mend it"))?;
        ensure!(test.points <= 1000, "it may have up to 1000 `points`");
        Ok(test)
    }

    pub fn seconds(&self) -> u32 {
        if self.timeout == 0 { USUAL_SECONDS } else { self.timeout }.into()
    }

    pub fn as_step(&self) -> Step {
        Step {
            setup: self.setup.clone(),
            run: self.run.clone(),
            input: self.input.clone(),
            ..Step::default()
        }
    }
}

/// With no shell line yet. `bundle` holds the files that it names.
pub fn case_of(test: &FiftyTest, source: &Source, bundle: &Path) -> Result<NewCase> {
    let mut case = NewCase::default();
    case.keys.set("description", test.name.as_str());
    if test.kind == Kind::Run {
        case.keys.set("stdout", false);
        case.keys.set("exit", test.exit_code);
        return Ok(case);
    }
    let text_of = |inline: &String, file: &String| match file.as_str() {
        "" => Ok(inline.clone()),
        name => source.read_text(&bundle.join(name), FIXTURE_MIB),
    };
    let (input, expected) =
        (text_of(&test.input, &test.input_file)?, text_of(&test.expected, &test.expected_file)?);
    // Only `exact` overlooks the space at the ends, but where there is none, that comes to the same.
    let is_trimmed =
        test.comparison == "exact" || (test.comparison == "included" && expected.trim() == expected);
    let (compare, golden) = match test.comparison.as_str() {
        "exact" => ("bytes", expected.trim().into()),
        "included" => ("contains", expected),
        "regex" => {
            let pattern = patterns::rewrite(&expected, Dialect::Python, false);
            ("regex", pattern.map_err(|cause| anyhow!("its pattern has no equal here: {cause}; rewrite it"))?)
        }
        _ => bail!("its `comparison` must be included, exact or regex"),
    };
    let NewCase { input, goldens, .. } =
        NewCase::new(input, if golden.is_empty() { golden } else { golden + "\n" });
    case.keys.set("compare", compare);
    case.keys.set("like", if is_trimmed { "classroom" } else { "gabarito" });
    case.keys.set("exit", "any");
    case.keys.set_if_any("raw_input", input.contains(&b'\r').then_some(true));
    Ok(NewCase { input, goldens, ..case })
}
