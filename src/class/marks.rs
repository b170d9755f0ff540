//! The file in which a reviewer scores by-eye items or overrides a mark. The grader only ever reads it.

use std::path::Path;

use anyhow::Result;

use super::roster;
use super::sheet::{Header, Sheet};
use crate::text;

const ITEM: Header = &["item", "rule", "regra"];
const SCORE: Header = &["score", "mark", "points", "nota", "pontos"];
const NOTE: Header = &["note", "comment", "observacao", "comentario"];
/// As an item, these mean the whole mark; so does an empty one.
const WHOLE_MARK: Header = &["mark", "total", "final", "override", "nota"];

pub struct Mark {
    pub student: String,
    /// A rule's name; `None` overrides the whole mark.
    pub item: Option<String>,
    pub score: f64,
    pub note: String,
    /// The file and line.
    pub place: String,
}

/// A row with no score is still to be reviewed.
pub fn read(path: &Path) -> Result<Vec<Mark>> {
    let sheet = Sheet::read(path, roster::NAME)?;
    sheet.require(SCORE)?;
    let mut marks = Vec::new();
    for row in sheet.rows() {
        let Some(score) = row.number(SCORE)? else { continue };
        marks.push(Mark {
            student: row
                .get(roster::NAME)
                .ok_or_else(|| row.error("the row has a score but no student"))?
                .into(),
            item: row.get(ITEM).filter(|item| !WHOLE_MARK.contains(&&*text::slug(item))).map(String::from),
            score,
            note: row
                .get(NOTE)
                .map(|note| text::visible(note.split_whitespace().collect::<Vec<_>>().join(" ")))
                .unwrap_or_default(),
            place: row.place(),
        });
    }
    Ok(marks)
}
