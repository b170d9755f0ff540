//! Otter's questions, in both formats of its tests, and how it shares their points.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use base::files;
use regex::regex;
use serde_json::{Value, json};
use tree_sitter::Node;

use super::assignment::{Part, Test};
use super::literal::{self, parts_of};
use crate::import::source::listing;

pub struct Question {
    pub name: String,
    /// Its `points` and `all_or_nothing`.
    pub keys: Value,
    /// Each with its `points`, `hidden` and `failure_message`.
    pub cases: Vec<(Value, Part)>,
}

pub fn files_beside(notebook: &Path) -> Vec<PathBuf> {
    let is_test = |path: &PathBuf| {
        let marks = regex!(r#"(?m)^OK_FORMAT\b|^@test_case|^test *= *\{"#);
        files::extension_of(path) == "py" && files::read_text(path).is_ok_and(|text| marks.is_match(&text))
    };
    listing(&notebook.with_file_name("tests")).filter(is_test).collect()
}

impl Question {
    /// In the OK format, whose cases are doctests.
    pub fn of_table(name: &str, table: Value) -> Result<Self> {
        let mut cases = Vec::new();
        for suite in table["suites"].as_array().context("it has no `suites`")? {
            ensure!(
                suite["type"].as_str().is_none_or(|kind| kind == "doctest"),
                "only doctests can be imported"
            );
            for case in suite["cases"].as_array().into_iter().flatten() {
                ensure!(case["locked"] != true, "its answers are locked; import the unlocked tests");
                let examples = |text: &Value| Part::of_examples(text.as_str().unwrap_or_default()).code;
                let code = [&suite["setup"], &case["code"], &suite["teardown"]].map(examples).concat();
                let mut keys = case.clone();
                ensure!(keys.is_object(), "one of its cases is no table");
                // Otter hides a case that does not say.
                keys["hidden"] = (case["hidden"] != false).into();
                cases.push((keys, Part { code, ..Part::default() }));
            }
        }
        Ok(Self { name: name.into(), keys: table, cases })
    }

    /// A file in either format.
    pub fn of_python(name: &str, text: &str) -> Result<Self> {
        let tree = literal::parse(text)?;
        let (mut keys, mut cases, mut helpers) = (json!({}), Vec::new(), Vec::new());
        let unknown = |what: &str| format!("its `{what}` is worked out as it runs; write the value itself");
        for statement in parts_of(tree.root_node()) {
            let written = &text[statement.byte_range()];
            match assigned_by(statement, text) {
                Some((key @ ("test" | "points" | "all_or_nothing"), value)) => {
                    keys[key] = literal::value_of(value, text).with_context(|| unknown(key))?;
                }
                _ if regex!(r"\A@(?:[\w.]+\.)?test_case\b").is_match(written) => cases.push(statement),
                _ if regex!(r"\A(?:from|import) otter\b").is_match(written) => {}
                _ => helpers.push(written),
            }
        }
        if keys["test"].is_object() {
            return Self::of_table(name, keys["test"].take());
        }
        let case = |decorated: Node| {
            let function =
                decorated.child_by_field_name("definition").context("a test_case is no function")?;
            let keys = keys_of_case(decorated, text).with_context(|| unknown("test_case"))?;
            Ok((keys, of_function(&with_helpers(&text[function.byte_range()], &helpers), function, text)))
        };
        Ok(Self { name: name.into(), keys, cases: cases.into_iter().map(case).collect::<Result<_>>()? })
    }

    /// What the cases do not claim is shared among those that state nothing.
    fn points(&self) -> Result<Vec<f64>> {
        let (total, count) = (&self.keys["points"], self.cases.len());
        let stated: Vec<_> = match total.as_array() {
            Some(each) if each.len() != count => bail!("it has {count} tests, but points for {}", each.len()),
            Some(each) => each.iter().map(Value::as_f64).collect(),
            None => self.cases.iter().map(|(keys, _)| keys["points"].as_f64()).collect(),
        };
        let claimed: f64 = stated.iter().flatten().sum();
        let total = total.as_f64().or(total["each"].as_f64().map(|each| each * count as f64));
        let left = total.map_or(if claimed == 0.0 { 1.0 } else { 0.0 }, |total| total - claimed);
        ensure!(left > -1e-9, "its tests have more points than it has; mend them");
        let share = left.max(0.0) / stated.iter().filter(|points| points.is_none()).count() as f64;
        Ok(stated.into_iter().map(|points| points.unwrap_or(share)).collect())
    }

    /// They run where the notebook checks the question, or else after the cell that has the tag `label`.
    pub fn into_tests(self, label: &str) -> Result<Vec<Test>> {
        let (name, points) = (&self.name, self.points().with_context(|| format!("question {}", self.name))?);
        let test = |(number, ((keys, part), points)): (usize, ((Value, Part), f64))| {
            let hint = keys["failure_message"].as_str().unwrap_or_default();
            let part = part.with("check", name).with("after", label).with("hint", hint);
            Test::new(&format!("{name} - {number}"), points, keys["hidden"] == true, part)
        };
        let mut tests: Vec<_> = (1..).zip(self.cases.into_iter().zip(points)).map(test).collect();
        if self.keys["all_or_nothing"] == true && tests.len() > 1 {
            // One test holds them all, and has the points. The public ones stay, to show what is wrong.
            let whole = Test {
                name: format!("{} - all", super::assignment::plain_name(name)),
                points: tests.iter().map(|test| test.points).sum(),
                is_hidden: tests.iter().any(|test| test.is_hidden),
                parts: tests.iter().flat_map(|test| test.parts.clone()).collect(),
            };
            tests.retain(|test| whole.is_hidden && !test.is_hidden);
            tests.iter_mut().for_each(|test| test.points = 0.0);
            tests.push(whole);
        }
        Ok(tests)
    }
}

/// `code` defines `function`, which is called with the notebook's variables.
pub fn of_function(code: &str, function: Node, text: &str) -> Part {
    let name = function.child_by_field_name("name").map_or("", |name| &text[name.byte_range()]);
    Part::of_code(code).with("call", name)
}

fn assigned_by<'t>(statement: Node<'t>, text: &'t str) -> Option<(&'t str, Node<'t>)> {
    let assignment = statement.named_child(0).filter(|inner| inner.kind() == "assignment")?;
    Some((
        &text[assignment.child_by_field_name("left")?.byte_range()],
        assignment.child_by_field_name("right")?,
    ))
}

fn keys_of_case(decorated: Node, text: &str) -> Option<Value> {
    let arguments = decorated.named_child(0)?.named_child(0)?.child_by_field_name("arguments")?;
    let mut keys = json!({});
    let in_order = ["name", "points", "hidden", "success_message", "failure_message"];
    for (argument, key) in parts_of(arguments).into_iter().zip(in_order) {
        let named = argument.child_by_field_name("name").map(|name| &text[name.byte_range()]);
        let value = if named.is_some() { argument.child_by_field_name("value")? } else { argument };
        keys[named.unwrap_or(key)] = literal::value_of(value, text)?;
    }
    Some(keys)
}

/// After the file's statements that it needs. A public test must not bring along the answers of a hidden one.
fn with_helpers(function: &str, helpers: &[&str]) -> String {
    let subjects: Vec<_> = helpers.iter().map(|helper| subject_of(helper)).collect();
    let is_defined = |name: &str| {
        helpers.iter().any(|helper| {
            regex!(r"\A(?:def |class )?(\w+) *[=(:]").captures(helper).is_some_and(|own| &own[1] == name)
        })
    };
    let mut is_needed: Vec<_> = subjects.iter().map(|name| !is_defined(name)).collect();
    loop {
        let needed = helpers.iter().zip(&is_needed).filter(|(_, is_needed)| **is_needed);
        let code: String = needed.flat_map(|(helper, _)| [*helper, "\n"]).chain([function]).collect();
        let is_named =
            |name: &str| code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        match (0..helpers.len()).find(|&index| !is_needed[index] && is_named(subjects[index])) {
            Some(index) => is_needed[index] = true,
            None => return code,
        }
    }
}

/// The name that a statement defines or changes, if it does.
fn subject_of(statement: &str) -> &str {
    let found =
        regex!(r"\A(?:def |class )?(\w+) *[=(:.\[]").captures(statement).and_then(|found| found.get(1));
    let is_a_call = regex!(r"\A(?:\w+\(|try:)").is_match(statement);
    found.filter(|_| !is_a_call).map_or("", |name| name.as_str())
}
