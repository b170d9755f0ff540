//! The `exercise.toml` that students get.

use toml::{Table, Value};

use engine::course::{Case, Exercise, Globs};

const PRIVATE_KEYS: [&str; 4] = ["reference", "generator", "validator", "validator_args"];

/// The settings without the teacher's programs, and with each pattern replaced by the visible
/// cases that it matches: a pattern can name a hidden case.
pub fn public_settings(exercise: &Exercise, visible: &[&Case]) -> Table {
    let mut table = exercise.keys().clone();
    let settings = &exercise.settings;
    let names = |matches: &dyn Fn(&Case) -> bool| -> Vec<Value> {
        visible.iter().filter(|case| matches(case)).map(|case| globset::escape(&case.name).into()).collect()
    };
    let matching = |globs: &Globs| names(&|case| globs.matches(&case.name));
    table.retain(|key, _| !PRIVATE_KEYS.contains(&key) && !["hidden", "allow", "doubt"].contains(&key));
    table.insert("samples".into(), matching(&settings.samples).into());
    let groups: Vec<_> =
        (0..settings.groups.len()).map(|index| names(&|case| case.group == Some(index))).collect();
    let any_weight_left =
        settings.groups.iter().zip(&groups).any(|(group, cases)| group.weight() > 0.0 && !cases.is_empty());
    // A checker's measure means nothing outside its group.
    let keeps_groups = any_weight_left || visible.iter().any(|case| case.settings.is_measured);
    if let Some(Value::Array(suites)) = table.get_mut("suite") {
        let is_visible = |index: usize| visible.iter().any(|case| case.is_in_suite(index));
        let numbered = std::mem::take(suites).into_iter().enumerate();
        *suites = numbered.filter(|(index, _)| is_visible(*index)).map(|(_, suite)| suite).collect();
    }
    drop_unused_frameworks(&mut table);
    let lists = [
        ("group", if keeps_groups { groups } else { Vec::new() }),
        ("limit", settings.case_limits.iter().map(|limits| matching(&limits.cases)).collect()),
        ("rule", settings.rules.iter().map(|rule| matching(&rule.cases)).collect()),
        ("program", (0..exercise.programs.len()).map(|index| names(&|case| case.program == index)).collect()),
        ("function", vec![Vec::new(); settings.functions.len()]),
    ];
    for (key, cases) in lists {
        let Some(Value::Array(entries)) = table.remove(key) else { continue };
        let public = entries.into_iter().zip(cases).filter_map(|(mut entry, cases)| {
            let fields = entry.as_table_mut()?;
            fields.retain(|field, _| !PRIVATE_KEYS.contains(&field) && !["right", "cases"].contains(&field));
            if fields.get("scoring").and_then(Value::as_str) == Some("speed") {
                fields.insert("untimed".into(), true.into());
            }
            if key == "group" && !any_weight_left {
                fields.remove("weight");
            }
            let needs_cases = matches!(key, "group" | "limit" | "program");
            if !cases.is_empty() {
                fields.insert("cases".into(), cases.into());
            } else if needs_cases {
                return None;
            }
            Some(entry)
        });
        table.insert(key.into(), public.collect::<Vec<_>>().into());
    }
    table
}

/// The commands of a framework that only hidden suites use may name their tests.
fn drop_unused_frameworks(table: &mut Table) {
    let suites = table.get("suite").and_then(Value::as_array).into_iter().flatten();
    let used: Vec<_> =
        suites.filter_map(|suite| Some(suite.get("framework")?.as_str()?.to_owned())).collect();
    if let Some(Value::Table(frameworks)) = table.get_mut("framework") {
        frameworks.retain(|name, _| used.iter().any(|own| own == name));
    }
}
