//! Each assignment's folder as students get it, made once when the course is published.
//!
//! Each version has a store of objects to itself. A repository borrows only the stores of what its student was given,
//! so it costs little, and no id that they could guess leads to anything else.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::params;

use super::backend::Repository;
use super::importing::Commit;
use crate::db::{Json, Queries};
use crate::folder::Folder;
use base::{digest, files};
use engine::course::Exercise;
use engine::grade::Grader;
use engine::program::Machine;
use gradebook::results::{AssignmentFolder, CACHE};

pub const STORES: &str = "handouts";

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
) -> Result<()> {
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
    folder.db.write(|db| {
        handout.iter().try_for_each(|(path, (part, file))| {
            let values = params![assignment, path, digest::of_text(&file.bytes), Json(part)];
            db.run("REPLACE INTO handed_out VALUES (?, ?, ?, ?)", values).map(drop)
        })
    })?;
    files::write(&file_in(edition, assignment), serde_json::to_vec(&tree)?)
}
