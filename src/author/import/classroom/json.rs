//! The older form: `autograding.json`.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::reading::Step;
use crate::draft::Draft;
use crate::import::source::Source;
use engine::course::Holds;

pub const JSON_MIB: u64 = 16;

pub fn parse(text: &str, path: &Path) -> Result<Value> {
    serde_json::from_str(text)
        .map_err(|error| anyhow!("{}: line {}: {error}; mend the JSON", path.display(), error.line()))
}

pub fn read(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<Step>> {
    const KEYS: [&str; 8] = ["name", "setup", "run", "input", "output", "comparison", "timeout", "points"];
    let text = source.read_text(path, JSON_MIB)?;
    let whole = parse(&text, path)?;
    let no_tests = || format!("{}: line 1: it should hold a list named \"tests\"", path.display());
    let tests = whole["tests"].as_array().with_context(no_tests)?;
    let mut run_lines = text.match_indices("\"run\"").map(|(at, _)| text[..at].matches('\n').count() + 1);
    let mut steps = Vec::new();
    for test in tests {
        let line = test.get("run").and_then(|_| run_lines.next()).unwrap_or(1);
        let text_of = |key: &str| match &test[key] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let number_of =
            |key| text_of(key).trim().parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite());
        let keys = test.as_object().into_iter().flat_map(|test| test.keys());
        for key in keys.filter(|key| !KEYS.contains(&key.as_str())) {
            let remark = format!("`{key}` is no key of Classroom's, so it is left out");
            if !draft.has_noted(&remark) {
                draft.note_at(path, line, remark);
            }
        }
        for key in ["points", "timeout"] {
            if number_of(key).is_none() && !matches!(text_of(key).trim(), "" | "0") {
                draft.doubt(
                    path,
                    line,
                    Holds::All,
                    format!("`{key}` is no positive number, so it is left out"),
                );
            }
        }
        if text_of("run").trim().is_empty() {
            let what = format!("the test `{}` is left out, since it has nothing to run", text_of("name"));
            draft.doubt(path, line, Holds::All, what);
            continue;
        }
        let texts = ["name", "setup", "run", "input", "output", "comparison"].map(text_of);
        let (minutes, points) = (number_of("timeout").unwrap_or(1.0), number_of("points").unwrap_or(0.0));
        steps.push(Step::test(line, texts, minutes, points));
    }
    Ok(steps)
}
