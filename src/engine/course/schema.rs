//! JSON Schemas of the TOML files, made from the types that read them, so that editors can complete and check the keys.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

use super::choices::{Exit, Tool};
use super::framework::Results;
use super::layout::{CASE_FILE, COURSE_FILE, SETTINGS_FILE};
use super::settings::{CASE_ONLY_KEYS, LIMIT_KEYS, Settings, all_case_keys};
use super::units::{Amount, Deduction, Globs, InnerPath, Size, Time, Word};

/// For values that are read from text or from a number.
macro_rules! written_as {
    ($($kind:ty => $schema:tt;)+) => {$(
        impl JsonSchema for $kind {
            fn schema_name() -> Cow<'static, str> {
                stringify!($kind).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )+};
}

written_as! {
    Amount => { "type": "number", "minimum": 0 };
    Deduction => { "type": ["number", "string"], "examples": [2, "25%"] };
    Exit => { "anyOf": [{ "type": "integer", "minimum": 0, "maximum": 255 }, { "enum": ["nonzero", "any"] }] };
    Globs => { "type": "array", "items": { "type": "string" } };
    InnerPath => { "type": "string" };
    Results => { "type": "string", "examples": ["tap", "report.xml"] };
    Size => { "type": "string", "pattern": "^ *[0-9.,e]+ *([kKmMgG][iI]?)?[bB] *$", "examples": ["256MiB"] };
    Time => { "type": "string", "pattern": "^ *[0-9.,]+ *[a-zA-Z]+ *$", "examples": ["1s", "500ms"] };
    Tool => { "type": "string" };
    Word => { "type": ["string", "integer"] };
}

/// Draft 7 is what editors know best.
pub fn of<T: JsonSchema>(file: &str) -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), format!("gabarito's {file}").into());
    schema.remove("description");
    schema.to_value()
}

/// Each with its file's name.
pub fn of_course() -> [(&'static str, Value); 3] {
    let of_case = all_case_keys();
    [COURSE_FILE, SETTINGS_FILE, CASE_FILE].map(|file| {
        let mut schema = of::<Settings>(file);
        let all = schema["properties"].as_object().cloned().unwrap_or_default();
        let only = |is_kept: &dyn Fn(&str) -> bool| -> Map<_, _> {
            all.clone().into_iter().filter(|(key, _)| is_kept(key)).collect()
        };
        // These tables take some keys of a case, which `layers` reads and their own types do not list.
        for (table, others) in [("LimitTable", &[][..]), ("SuiteTable", &["env", "setup"])] {
            let table = &mut schema["definitions"][table];
            for (key, value) in only(&|key| LIMIT_KEYS.contains(&key) || others.contains(&key)) {
                table["properties"][key] = value;
            }
            table["additionalProperties"] = false.into();
        }
        let is_allowed = |key: &str| {
            if file == CASE_FILE { of_case.contains(&key) } else { !CASE_ONLY_KEYS.contains(&key) }
        };
        schema["properties"] = only(&is_allowed).into();
        (file, schema)
    })
}
