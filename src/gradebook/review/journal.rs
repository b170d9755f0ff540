//! Saving actions. Each desk writes files that no other ever writes, so copies merge with no conflict.
//! A file gets a new name whenever it grows, so an older copy of it cannot be copied over it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::Serialize;

use super::action::{Action, Change, FORMAT, SubjectPath, Value};
use super::log::Reviews;
use base::{digest, files, text};

/// A file is written whole for each action, so past this size another is begun.
const FULL_FILE: usize = 64 << 10;
/// How many characters of its words an id starts with.
const ID_PREFIX_LENGTH: usize = 24;

pub type Changes = Vec<(SubjectPath, Option<Value>)>;

pub struct Journal {
    folder: PathBuf,
    /// The latest of each author.
    files: HashMap<String, OwnFile>,
}

#[derive(Clone)]
struct OwnFile {
    /// Its path, but for the number of actions.
    stem: PathBuf,
    actions: usize,
    text: String,
}

impl OwnFile {
    fn path(&self) -> PathBuf {
        self.stem.with_extension(format!("{}.toml", self.actions))
    }
}

#[derive(Serialize)]
struct Addition<'a> {
    action: [&'a Action; 1],
}

fn heading() -> String {
    format!("# Saved by `gabarito review`.\nformat = {FORMAT}\n")
}

fn addition(action: &Action) -> Result<String> {
    Ok(format!("\n{}", toml::to_string(&Addition { action: [action] })?))
}

/// The text of a file with these actions.
pub(crate) fn file_of(actions: &[Action]) -> Result<String> {
    [Ok(heading())].into_iter().chain(actions.iter().map(addition)).collect()
}

pub fn new_id() -> Result<String> {
    let random = getrandom::u64().map_err(|error| anyhow!("cannot get a random number: {error}"))?;
    Ok(format!("{:012x}", random >> 16))
}

/// For a new item or comment. It starts with some of `words`, for whoever reads the files. The rest comes from
/// `content`, so two reviewers who make the same one have made one.
pub fn id_for(
    reviews: &Reviews,
    subject: fn(&str) -> SubjectPath,
    words: &str,
    content: &impl Serialize,
) -> Result<String> {
    let start: String = text::slug(words).chars().take(ID_PREFIX_LENGTH).collect();
    let id = format!("{}-{}", start.trim_end_matches('-'), &digest::of_value(content)[..12]);
    Ok(if reviews.in_force(&subject(&id)).is_empty() { id } else { format!("{id}-{}", new_id()?) })
}

fn new_action(reviews: &Reviews, author: &str, changes: Changes) -> Result<Action> {
    let change = |(subject, to)| {
        let replaces = reviews.in_force(&subject).iter().map(|entry| entry.action.clone()).collect();
        Change { subject, replaces, to }
    };
    let (changes, time) = (changes.into_iter().map(change).collect(), Timestamp::now());
    Ok(Action { id: new_id()?, author: author.into(), time, undoes: None, redoes: None, changes })
}

impl Journal {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), files: HashMap::new() }
    }

    /// Each change replaces all that stands on its subject. With an action to `undo`, the changes are what of it is to
    /// stand all the same.
    pub fn save(
        &mut self,
        reviews: &mut Reviews,
        author: &str,
        changes: Changes,
        undo: Option<&str>,
    ) -> Result<()> {
        let action = Action { undoes: undo.map(String::from), ..new_action(reviews, author, changes)? };
        self.write(reviews, action)
    }

    /// `changes` are those of the `undone` action.
    pub fn redo(
        &mut self,
        reviews: &mut Reviews,
        author: &str,
        changes: Changes,
        undone: &str,
    ) -> Result<()> {
        let action = Action { redoes: Some(undone.into()), ..new_action(reviews, author, changes)? };
        self.write(reviews, action)
    }

    /// The one that was written last in this author's name.
    pub fn file_of(&self, author: &str) -> Option<PathBuf> {
        self.files.get(author).map(OwnFile::path)
    }

    fn write(&mut self, reviews: &mut Reviews, action: Action) -> Result<()> {
        // A file that git or a person has changed is theirs now.
        let goes_on = |file: &OwnFile| {
            let is_as_written = std::fs::read(file.path()).is_ok_and(|saved| saved == file.text.as_bytes());
            file.text.len() < FULL_FILE && is_as_written
        };
        let earlier = self.files.remove(&action.author).filter(goes_on);
        let mut file = earlier.clone().unwrap_or_else(|| self.new_file(&action));
        file.text += &addition(&action)?;
        file.actions += 1;
        files::write_durably(&file.path(), &file.text)?;
        if let Some(earlier) = earlier {
            // If it stays, its actions merely come twice.
            let _ = std::fs::remove_file(earlier.path());
        }
        self.files.insert(action.author.clone(), file);
        reviews.add(action);
        Ok(())
    }

    fn new_file(&self, first: &Action) -> OwnFile {
        let name =
            format!("{}-{}-{}", first.time.strftime("%Y-%m-%d"), text::file_stem(&first.author), first.id);
        OwnFile { stem: self.folder.join(name), actions: 0, text: heading() }
    }
}
