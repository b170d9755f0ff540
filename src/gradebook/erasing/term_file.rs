//! Taking a person out of a term's file, and leaving the rest of it as the teacher wrote it.

use std::ops::Range;

use regex::{Captures, regex};
use toml::de::{DeTable, DeValue};

use super::Names;

/// A name in the file. Where it is one of `extensions`, its entry goes on to its time.
struct Naming {
    name: String,
    span: Range<usize>,
    end: usize,
}

fn namings_in(key: &str, value: &DeValue) -> Vec<Naming> {
    let naming = |name: &str, span: Range<usize>, end| Naming { name: name.into(), span, end };
    match value {
        DeValue::Table(table) if key == "extensions" => {
            table.iter().map(|(name, time)| naming(name.get_ref(), name.span(), time.span().end)).collect()
        }
        DeValue::Table(table) => {
            table.iter().flat_map(|(key, own)| namings_in(key.get_ref(), own.get_ref())).collect()
        }
        DeValue::Array(all) if key == "excused" || key == "leave_out" => all
            .iter()
            .filter_map(|own| Some(naming(own.get_ref().as_str()?, own.span(), own.span().end)))
            .collect(),
        DeValue::Array(all) => all.iter().flat_map(|own| namings_in(key, own.get_ref())).collect(),
        _ => Vec::new(),
    }
}

/// With its comma, and with its line and that one's comment if it has those to itself.
fn whole_entry(text: &str, Naming { span, end, .. }: &Naming) -> Range<usize> {
    let line_start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let starts_line = !text[line_start..span.start].contains(['{', '[', ',']);
    let length_of = |pattern: &regex::Regex| pattern.find(&text[*end..]).map(|found| found.len());
    match length_of(regex!(r"^[ \t]*,?[ \t]*(?:#[^\n]*)?(?:\r?\n|$)")).filter(|_| starts_line) {
        Some(rest) => line_start..end + rest,
        None => span.start..end + length_of(regex!(r"^\s*,")).unwrap_or(0),
    }
}

impl Names {
    /// Text that is no TOML stays as it is.
    pub fn term_file_without(&self, text: &str) -> String {
        let Ok(table) = DeTable::parse(text) else { return text.into() };
        let mut namings = namings_in("", &DeValue::Table(table.into_inner()));
        namings.sort_by_key(|naming| std::cmp::Reverse(naming.span.start));
        let mut edited = text.to_owned();
        for naming in namings {
            match self.others_in(&naming.name) {
                others if others == naming.name => {}
                others if others.is_empty() => edited.replace_range(whole_entry(&edited, &naming), ""),
                others => edited.replace_range(naming.span, &toml::Value::from(others).to_string()),
            }
        }
        regex!(r#"(?m)#[^"\n]*$"#).replace_all(&edited, |comment: &Captures| self.masked(&comment[0])).into()
    }
}
