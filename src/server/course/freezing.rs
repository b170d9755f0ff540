//! Freezing and thawing, as an edit of the term's file that leaves the rest of it as the teacher wrote it.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use toml::{Table, Value};

use base::files;
use engine::course::toml_file::TomlFile;

const KEY: &str = "frozen";

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Freeze {
    /// The name of its column. `None` for the whole term.
    pub assignment: Option<String>,
    pub is_frozen: bool,
}

/// The steps to a table: none for the top of the file.
type Steps = Vec<String>;

fn offset_of(text: &str, steps: &[String]) -> Option<usize> {
    TomlFile::of_text(Path::new(""), text.into()).offset_of(&Vec::from_iter(steps.iter().map(String::as_str)))
}

/// Where that table's own value of the key is.
fn value_in(text: &str, table: &Steps) -> Option<Range<usize>> {
    let start = offset_of(text, &[&table[..], &[KEY.into()]].concat())?;
    Some(start..start + if text[start..].starts_with("true") { "true".len() } else { "false".len() })
}

fn remove_key(text: &mut String, table: &Steps) {
    let Some(Range { start: value, .. }) = value_in(text, table) else { return };
    let line_start = text[..value].rfind('\n').map_or(0, |end| end + 1);
    let range = match text[line_start..value].rfind(['{', ',']) {
        // In a table between braces.
        Some(before) => {
            let end = text[value..].find([',', '}', '\n']).map_or(text.len(), |end| value + end);
            line_start + before + 1..end + usize::from(text[end..].starts_with(','))
        }
        None => line_start..text[value..].find('\n').map_or(text.len(), |end| value + end + 1),
    };
    text.replace_range(range, "");
}

fn add_key(text: &mut String, table: &Steps, is_frozen: bool) {
    let line = format!("{KEY} = {is_frozen}");
    match offset_of(text, table) {
        Some(start) if text[start..].starts_with('{') => text.insert_str(start + 1, &format!(" {line},")),
        Some(start) => {
            let end = text[start..].find('\n').map_or(text.len(), |end| start + end);
            text.insert_str(end, &format!("\n{line}"));
        }
        None => {
            let comments = text.split_inclusive('\n').take_while(|line| line.starts_with('#'));
            text.insert_str(comments.map(str::len).sum(), &format!("{line}\n"));
        }
    }
}

/// The assignment's own table, and those of its sections.
fn tables_of(index: usize, keys: &Value) -> Vec<Steps> {
    let own = vec!["assignment".to_owned(), index.to_string()];
    let sections = keys.get("section").and_then(Value::as_table).into_iter().flat_map(Table::keys);
    let of_sections = sections.map(|name| [&own[..], &["section".into(), name.clone()]].concat());
    [own.clone()].into_iter().chain(of_sections).collect()
}

impl Freeze {
    pub fn apply(&self, term_file: &Path) -> Result<()> {
        let edited = self.edited(files::read_text(term_file)?)?;
        let has_crlf = files::read(term_file)?.windows(2).any(|pair| pair == b"\r\n");
        files::write(term_file, if has_crlf { edited.replace('\n', "\r\n") } else { edited })
    }

    fn edited(&self, mut text: String) -> Result<String> {
        let top: Table = text.parse()?;
        let all = top.get("assignment").and_then(Value::as_array).cloned().unwrap_or_default();
        let Some(name) = &self.assignment else {
            remove_key(&mut text, &Steps::new());
            for tables in all.iter().enumerate().map(|(index, keys)| tables_of(index, keys)) {
                // One that was frozen by itself stays so, with its sections, when the term is thawed.
                let stays = value_in(&text, &tables[0]).is_some_and(|value| &text[value] == "true");
                if self.is_frozen && !stays {
                    remove_key(&mut text, &tables[0]);
                }
                if self.is_frozen || !stays {
                    self.set_in_sections(&mut text, &tables[1..]);
                }
            }
            if self.is_frozen {
                add_key(&mut text, &Steps::new(), true);
            }
            return Ok(text);
        };
        let is_it =
            |keys: &Value| keys.get("name").or(keys.get("exercise")).and_then(Value::as_str) == Some(name);
        let index =
            all.iter().position(is_it).with_context(|| format!("the term has no assignment `{name}`"))?;
        let tables = tables_of(index, &all[index]);
        self.set_in_sections(&mut text, &tables[1..]);
        remove_key(&mut text, &tables[0]);
        if self.is_frozen || top.get(KEY) == Some(&Value::Boolean(true)) {
            add_key(&mut text, &tables[0], self.is_frozen);
        }
        Ok(text)
    }

    /// A section's own key is never removed, since it gives the section a folder of its own.
    fn set_in_sections(&self, text: &mut String, sections: &[Steps]) {
        for section in sections {
            if let Some(value) = value_in(text, section) {
                text.replace_range(value, &self.is_frozen.to_string());
            }
        }
    }
}
