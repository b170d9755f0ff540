//! One note to all who make a mistake, now or later.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Row};

use crate::app::App;
use crate::db::{Json, Queries, Read, Time};
use base::messages::Message;
use engine::grade::{Mistake, Report};
use gradebook::received::Receipt;
use gradebook::{mistakes, plain};

pub struct Note {
    pub id: String,
    pub mistake: String,
    pub public_mistake: Option<String>,
    pub title: Message,
    pub account: String,
    pub author: String,
    /// `None` where it is for the whole class.
    pub sections: Option<Vec<String>>,
    pub written: Timestamp,
    pub text: String,
}

impl Note {
    fn read(row: &Row) -> Read<Self> {
        Ok(Self {
            id: row.get("id")?,
            mistake: row.get("mistake")?,
            public_mistake: row.get("public_mistake")?,
            title: row.get::<_, Json<_>>("title")?.0,
            account: row.get("account")?,
            author: row.get("author")?,
            sections: row.get::<_, Option<Json<_>>>("sections")?.map(|Json(sections)| sections),
            written: row.get::<_, Time>("written")?.0,
            text: row.get("text")?,
        })
    }

    pub fn reaches(&self, section: Option<&str>) -> bool {
        let is_theirs = |own: &String| section.is_some_and(|section| plain(own) == plain(section));
        self.sections.as_ref().is_none_or(|all| all.iter().any(is_theirs))
    }
}

pub fn all_in(db: &Connection, assignment: &str) -> Result<Vec<Note>> {
    db.all("SELECT * FROM notes WHERE assignment = ? ORDER BY written", [assignment], Note::read)
}

/// By the key of each of the report's mistakes: its key had no hidden case been run, if it would have one.
pub fn public_keys(report: &Report) -> HashMap<String, Option<String>> {
    let as_it_is = |made: mistakes::Made| (made.key.clone(), Some(made.key));
    let mut keys: HashMap<_, _> = mistakes::of(report).into_iter().map(as_it_is).collect();
    for whole in report.mistakes() {
        let cases = whole.cases.iter().copied().filter(|case| !case.hidden).collect();
        let public = (!whole.example.hidden).then_some(Mistake { example: whole.example, cases });
        keys.insert(mistakes::of_cases(&whole).key, public.map(|public| mistakes::of_cases(&public).key));
    }
    keys
}

/// Each after its author's name. While results are hidden, which notes come depends on the public cases alone.
pub fn for_submission(
    app: &App,
    receipt: &Receipt,
    report: &Report,
    hides_results: bool,
) -> Result<Vec<String>> {
    let notes = app.db().read(|db| all_in(db, &receipt.assignment))?;
    if notes.is_empty() {
        return Ok(Vec::new());
    }
    let (made, current) = (public_keys(report), app.current());
    let is_made = |note: &Note| match hides_results {
        true => note.public_mistake.is_some() && made.values().any(|public| *public == note.public_mistake),
        false => made.contains_key(&note.mistake),
    };
    let section_of = |key: &String| current.students.get(key).and_then(|person| person.section.as_deref());
    let is_theirs = |note: &Note| receipt.authors.iter().any(|key| note.reaches(section_of(key)));
    let shown = notes.into_iter().filter(|note| is_made(note) && is_theirs(note));
    Ok(shown.map(|note| format!("{}: {}", note.author, note.text)).collect())
}
