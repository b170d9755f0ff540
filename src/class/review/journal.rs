//! Saving actions. Each desk writes files that no other ever writes, so copies merge with no conflict.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::Serialize;

use super::action::{Action, Change, FORMAT, Subject, Value};
use super::log::Reviews;
use crate::{files, text};

/// A file is written whole for each action, so past this size another is begun.
const FULL_FILE: usize = 64 << 10;
const ID_WORDS: usize = 24;

pub type Changes = Vec<(Subject, Option<Value>)>;

pub struct Journal {
    folder: PathBuf,
    /// Its author, path and text.
    file: Option<(String, PathBuf, String)>,
    saved: HashSet<String>,
}

#[derive(Serialize)]
struct Addition<'a> {
    action: [&'a Action; 1],
}

pub fn new_id() -> Result<String> {
    let random = getrandom::u64().map_err(|error| anyhow!("cannot get a random number: {error}"))?;
    Ok(format!("{:012x}", random >> 16))
}

/// For a new item or comment. It starts with some of `words`, for whoever reads the files. The rest comes from
/// `content`, so two reviewers who make the same one have made one.
pub fn id_for(
    reviews: &Reviews,
    subject: fn(&str) -> Subject,
    words: &str,
    content: &impl Serialize,
) -> Result<String> {
    let start: String = text::slug(words).chars().take(ID_WORDS).collect();
    let id = format!("{}-{}", start.trim_end_matches('-'), &files::digest_of(content)[..12]);
    Ok(if reviews.standing(&subject(&id)).is_empty() { id } else { format!("{id}-{}", new_id()?) })
}

impl Journal {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), file: None, saved: HashSet::new() }
    }

    /// Each change replaces all that stands on its subject.
    pub fn save(&mut self, reviews: &mut Reviews, author: &str, changes: Changes) -> Result<()> {
        let changes = replacing(reviews, changes);
        self.write(reviews, Action { changes, ..blank_action(author)? })
    }

    /// `kept` is what of the action is to stand all the same.
    pub fn undo(&mut self, reviews: &mut Reviews, author: &str, action: &str, kept: Changes) -> Result<()> {
        let changes = replacing(reviews, kept);
        self.write(reviews, Action { undoes: Some(action.into()), changes, ..blank_action(author)? })
    }

    /// The one that was written last.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_ref().map(|(_, path, _)| &**path)
    }

    pub fn has_saved(&self, action: &str) -> bool {
        self.saved.contains(action)
    }

    fn write(&mut self, reviews: &mut Reviews, action: Action) -> Result<()> {
        // A file that git or a person has changed is theirs now.
        let goes_on = |(author, path, text): &(String, PathBuf, String)| {
            *author == action.author
                && text.len() < FULL_FILE
                && std::fs::read(path).is_ok_and(|saved| saved == text.as_bytes())
        };
        let (author, path, mut text) =
            self.file.take().filter(goes_on).unwrap_or_else(|| self.new_file(&action));
        text += &format!("\n{}", toml::to_string(&Addition { action: [&action] })?);
        files::write_durably(&path, &text)?;
        self.file = Some((author, path, text));
        self.saved.insert(action.id.clone());
        reviews.add(action);
        Ok(())
    }

    fn new_file(&self, first: &Action) -> (String, PathBuf, String) {
        let name = format!(
            "{}-{}-{}.toml",
            first.time.strftime("%Y-%m-%d"),
            text::file_stem(&first.author),
            first.id
        );
        (
            first.author.clone(),
            self.folder.join(name),
            format!("# Saved by `gabarito review`.\nformat = {FORMAT}\n"),
        )
    }
}

fn replacing(reviews: &Reviews, changes: Changes) -> Vec<Change> {
    let change = |(subject, to)| {
        let replaces = reviews.standing(&subject).iter().map(|entry| entry.action.clone()).collect();
        Change { subject, replaces, to }
    };
    changes.into_iter().map(change).collect()
}

fn blank_action(author: &str) -> Result<Action> {
    Ok(Action {
        id: new_id()?,
        author: author.into(),
        time: Timestamp::now(),
        undoes: None,
        changes: Vec::new(),
    })
}
