//! The hand-ins in one folder.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use super::download::is_never_a_student;
use super::names::{Platform, sender_of};
use super::{Entry, Repository, canvas_names, lone_student};
use base::{digest, encoding, files, text};
use syntax::Languages;

const LONGEST_NAME: usize = 120;
/// The teacher, trying the course as a student.
const CANVAS_TEST_STUDENT: &str = "studenttest";
/// Loose files of these kinds are the teacher's paperwork, not a hand-in.
const PAPERWORK: [&str; 8] = ["csv", "toml", "md", "html", "xlsx", "ods", "db", "ini"];

/// What `folder` holds that may be a student's, each with its name.
pub fn candidates(folder: &Path, excluded: &[PathBuf]) -> Result<Vec<(String, PathBuf)>> {
    let named =
        |path: PathBuf| (encoding::decode_name(path.file_name().unwrap_or_default().as_bytes()), path);
    let is_excluded = |path: &Path| {
        path.canonicalize().is_ok_and(|real| excluded.iter().any(|other| other.starts_with(&real)))
    };
    let listed = files::children(folder)?.into_iter().map(named);
    Ok(listed.filter(|(name, path)| !is_never_a_student(name) && !is_excluded(path)).collect())
}

pub fn shown_name(name: &str) -> String {
    let (whole, shown) = (text::visible(name.trim()), text::brief(name.trim(), LONGEST_NAME));
    // Two names that part only after the cut are still two students.
    if shown == whole { shown } else { format!("{shown} ({})", &digest::of_parts([whole])[..6]) }
}

pub fn list(folder: &Path, excluded: &[PathBuf]) -> Result<Vec<Entry>> {
    let mut listed = candidates(folder, excluded)?;
    let in_canvas =
        canvas_names::read(listed.iter().filter(|(_, path)| !path.is_dir()).map(|(name, _)| &**name));
    // A later attachment replaces an earlier.
    listed.sort_by_key(|(name, _)| in_canvas.get(name).and_then(|name| name.attachment));
    let mut by_sender: BTreeMap<(String, Option<String>), Entry> = BTreeMap::new();
    for (file_name, path) in listed {
        let (mut sender, own_name) = sender_of(&file_name, path.is_dir(), in_canvas.get(&file_name));
        let is_paperwork =
            sender.platform.is_none() && !path.is_dir() && PAPERWORK.contains(&&*files::extension_of(&path));
        if is_paperwork || (sender.platform == Some(Platform::Canvas) && sender.name == CANVAS_TEST_STUDENT) {
            continue;
        }
        sender.name = shown_name(&sender.name);
        let new = || Entry { name: sender.name.clone(), sender: sender.clone(), ..Entry::default() };
        let entry = by_sender.entry((sender.name.clone(), sender.id.clone())).or_insert_with(new);
        entry.sender.flagged_late |= sender.flagged_late;
        entry.repository = entry.repository.take().or_else(|| Repository::at(&path, ""));
        if !Repository::is_bare(&path) {
            entry.parts.push((own_name, path));
        }
    }
    let is_loose_header = |entry: &Entry| {
        let is_header =
            |(name, path): &(String, PathBuf)| Languages::shipped().is_header(name) && path.is_file();
        entry.sender.id.is_none() && entry.repository.is_none() && entry.parts.iter().all(is_header)
    };
    let mut entries: Vec<_> = by_sender.into_values().filter(|entry| !is_loose_header(entry)).collect();
    tell_namesakes_apart(&mut entries);
    Ok(entries)
}

fn tell_namesakes_apart(entries: &mut [Entry]) {
    let counts = entries.iter().counts_by(|entry| entry.name.clone());
    for entry in entries {
        if let Some(id) = entry.sender.id.as_ref().filter(|_| counts[&entry.name] > 1) {
            entry.name = format!("{} ({id})", entry.name);
        }
    }
}

/// The class inside a single folder that only wraps it.
pub fn wrapped_class(
    entries: &[Entry],
    from_archive: bool,
    excluded: &[PathBuf],
    languages: &Languages,
) -> Option<Vec<Entry>> {
    let [only] = entries else { return None };
    let [(_, folder)] = &only.parts[..] else { return None };
    let inner =
        list(folder, excluded).ok().filter(|_| only.sender.id.is_none() && !folder.join(".git").exists())?;
    let is_loose_source = |entry: &Entry| {
        entry.sender.id.is_none()
            && entry.parts.iter().any(|(name, _)| Languages::shipped().of_name(name).is_some())
    };
    let is_class = inner.iter().any(|entry| entry.sender.id.is_some())
        || (!lone_student::are_parts_of_a_project(&inner, languages)
            && (from_archive || !inner.iter().any(is_loose_source)));
    is_class.then_some(inner)
}
