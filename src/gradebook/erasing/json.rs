//! Taking a person out of JSON. Only fields that are known to name people are edited, since a student may be called
//! as a status is, and an id may be any number.

use anyhow::Result;
use serde_json::Value;

use super::Names;
use crate::people::REGISTER;

const BY_KEY: [&str; 3] = ["people", "everyone", "slip_days_left"];
const KEYS: [&str; 3] = ["elsewhere", "authors", "members"];
const NAMES: [&str; 3] = ["teammates", "team", "leave_out"];
const PROSE: [&str; 7] = ["note", "notes", "remarks", "summary", "text", "why", "reason"];
/// What the staff are told of the class. The next writing tells it again.
const ALERTS: [&str; 3] = ["similar", "doubts", "warnings"];
const FINDINGS: &str = "result";

impl Names {
    /// Whether it is their row, or an entry about them.
    pub(super) fn is_about(&self, entry: &Value) -> bool {
        let text = |field: &str| entry[field].as_str().filter(|text| !text.is_empty());
        if let Some(key) = text("person").or(text("key").filter(|_| entry["ids"].is_array())) {
            return key == self.key;
        }
        let name = text("student").or(text("name").filter(|_| entry["ids"].is_array()));
        let ids = entry["ids"].as_array().into_iter().flatten().filter_map(Value::as_str).chain(text("id"));
        name.is_some_and(|name| !name.contains(" & "))
            && self.owns_row(name, &Vec::from_iter(ids.map(String::from)))
    }

    fn is_mentioned(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.are_in(text) || self.others_in(text) != *text,
            Value::Array(all) => all.iter().any(|own| self.is_mentioned(own)),
            Value::Object(fields) => fields.values().any(|own| self.is_mentioned(own)),
            _ => false,
        }
    }

    /// `field` is the name under which the value is kept.
    pub fn remove_from(&self, field: &str, value: &mut Value) {
        match value {
            _ if field == FINDINGS => {}
            Value::String(text) if PROSE.contains(&field) => *text = self.masked(text),
            Value::String(team) if field == "handin" || (field == "student" && team.contains(" & ")) => {
                *team = self.others_in(team);
            }
            Value::Array(all) => {
                all.retain(|own| match own.as_str() {
                    _ if ALERTS.contains(&field) => !self.is_mentioned(own),
                    Some(key) if KEYS.contains(&field) => key != self.key,
                    Some(name) => !(NAMES.contains(&field) && self.is_called(name)),
                    None => !self.is_about(own),
                });
                all.iter_mut().for_each(|own| self.remove_from(field, own));
            }
            Value::Object(fields) => {
                if BY_KEY.contains(&field) {
                    fields.remove(&self.key);
                }
                // It holds the bytes of the platform's whole sheet. Each writing reads that again.
                if field == "policy" {
                    fields.insert("worksheet".into(), Value::Null);
                }
                fields.iter_mut().for_each(|(name, own)| self.remove_from(name, own));
            }
            _ => {}
        }
    }

    /// A file of a results folder. `None` if it needs no change, or is no JSON.
    pub(super) fn file_without(&self, name: &str, saved: &[u8]) -> Result<Option<Vec<u8>>> {
        let Ok(before) = serde_json::from_slice::<Value>(saved) else { return Ok(None) };
        let mut after = before.clone();
        self.remove_from(if name == REGISTER { "people" } else { "" }, &mut after);
        if let Some(Value::String(term)) = after.get_mut("file") {
            *term = self.term_file_without(term);
        }
        Ok((after != before).then(|| serde_json::to_vec_pretty(&after)).transpose()?)
    }
}
