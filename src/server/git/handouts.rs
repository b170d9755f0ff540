//! Each assignment's folder as students get it, made once when the course is published.
//!
//! Each version has a store of objects to itself. A repository borrows only the stores of what its student was given,
//! so it costs little, and no id that they could guess leads to anything else.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::backend::Repository;
use super::importing::Commit;
use crate::db::{Json, Queries};
use crate::folder::Folder;
use author::kit::Part;
use base::{digest, files};
use engine::course::Exercise;
use engine::grade::Grader;
use engine::program::Machine;
use gradebook::results::{AssignmentFolder, CACHE};

pub const STORES: &str = "handouts";

/// What students are given of one assignment.
pub struct HandedOut {
    assignment: String,
    /// Each by its path, with its digest.
    files: Vec<(String, String, Part)>,
}

/// `edition` is an edition's folder.
fn file_in(edition: &Path, assignment: &str) -> PathBuf {
    edition.join(STORES).join(format!("{assignment}.json"))
}

/// The id of its tree, which is also the name of its store.
pub fn tree_of(edition: &Path, assignment: &str) -> Result<Option<String>> {
    files::read_json(&file_in(edition, assignment))
}

/// It fails if the folder would give a secret away.
pub fn prepare(
    folder: &Folder,
    edition: &Path,
    assignment: &str,
    exercise: &Exercise,
    machine: &Machine,
) -> Result<HandedOut> {
    let cache = AssignmentFolder::in_term(&folder.out, assignment).path.join(CACHE);
    let grader = Grader::new(machine, exercise)?.caching_in(&cache);
    let handout = author::kit::handout(&grader, &crate::student::named_files(exercise)?);
    let handout = handout.with_context(|| format!("{assignment}: its folder cannot be given to students"))?;
    let stores = folder.own("git").join(STORES);
    files::create_durably(&stores)?;
    let scratch = tempfile::tempdir_in(edition)?;
    let (repository, mut commit) =
        (Repository::at(scratch.path().into())?, Commit::on("main", None, assignment));
    handout.iter().for_each(|(path, (_, file))| commit.add_file(path, file));
    commit.save(&repository, None)?;
    let tree = String::from_utf8(repository.run(&["rev-parse", "main^{tree}"], b"")?)?.trim().to_owned();
    if !stores.join(&tree).exists() {
        std::fs::rename(scratch.path().join("objects"), stores.join(&tree))?;
    }
    files::write(&file_in(edition, assignment), serde_json::to_vec(&tree)?)?;
    let files = handout.into_iter().map(|(path, (part, file))| (path, digest::of_text(&file.bytes), part));
    Ok(HandedOut { assignment: assignment.into(), files: files.collect() })
}

impl HandedOut {
    /// Once its edition is published.
    pub fn save(&self, db: &Connection) -> Result<()> {
        for (path, digest, part) in &self.files {
            db.run(
                "REPLACE INTO handed_out VALUES (?, ?, ?, ?)",
                (&self.assignment, path, digest, Json(part)),
            )?;
        }
        Ok(())
    }
}
