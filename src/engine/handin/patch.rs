//! A teacher's example program that is written as a patch against another program of its exercise.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::contents::{File, Handin};
use crate::course::{RIGHT_FOLDER, SETTINGS_FILE, WRONG_FOLDER};
use base::{files, paths, text};

/// Elsewhere, a file with this ending is a student's, and is only data.
pub fn is_example(path: &Path) -> bool {
    let folder = files::folder_of(path);
    matches!(files::extension_of(path).as_str(), "patch" | "diff")
        && folder.ends_with(WRONG_FOLDER)
        && files::folder_of(folder).join(SETTINGS_FILE).is_file()
}

/// The program that the patch names, as `read` gives it, with the patch applied.
pub fn apply(path: &Path, read: impl Fn(&Path) -> Result<Handin>) -> Result<Handin> {
    let exercise = files::folder_of(files::folder_of(path));
    let written = files::read_text(path)?;
    let patch = diffy::Patch::from_str(&written)
        .map_err(|error| anyhow!("{error}; it must be the output of `diff -u` for one file"))?;
    let named = patch.original().context("it has no `---` line; make it with `diff -u`")?;
    let target = place_in(exercise, named).with_context(|| {
        format!("its `---` line names {}, and the exercise has no such file", text::visible(named))
    })?;
    let is_wrong = target.starts_with(WRONG_FOLDER);
    ensure!(!is_wrong, "it must be against the reference, or a program in {RIGHT_FOLDER}/");
    let mut handin = read(&exercise.join(program_around(&target)))?;
    let target = target.to_string_lossy();
    let key = paths::endings(&target).filter(|ending| handin.files.contains_key(*ending)).last();
    let file = key.and_then(|key| handin.files.get_mut(key));
    let file = file.with_context(|| format!("{target} is no part of a program"))?;
    let changed = diffy::apply(&text::clean(&file.bytes), &patch)
        .map_err(|error| anyhow!("it no longer fits {target} ({error}); make it again with `diff -u`"))?;
    *file = File { executable: file.executable, ..File::of_text(&changed) };
    Ok(Handin { name: files::name_of(path), ..handin })
}

/// `diff` may have run in any folder, and git adds `a/`, so the longest ending that is there counts.
fn place_in(exercise: &Path, named: &str) -> Option<PathBuf> {
    let stays_inside = |place: &PathBuf| place.components().all(|part| matches!(part, Component::Normal(_)));
    let endings = paths::endings(named).map(PathBuf::from).filter(stays_inside);
    endings.filter(|place| exercise.join(place).is_file()).last()
}

/// An entry of `right/`, or of the exercise's own folder.
fn program_around(file: &Path) -> PathBuf {
    file.components().take(if file.starts_with(RIGHT_FOLDER) { 2 } else { 1 }).collect()
}
