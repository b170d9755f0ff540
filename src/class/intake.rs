//! Whose files are whose, in a plain folder or in a Moodle or Canvas download.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use regex::Regex;
use tempfile::TempDir;

use super::download::{self, is_never_a_student};
use crate::fault::{self, Unusable};
use crate::handin::{self, Handin, Scope, archive};
use crate::language::Languages;
use crate::program::Machine;
use crate::runner::{Job, Limits};
use crate::{encoding, files, text};

const LONGEST_NAME: usize = 120;
/// Loose files of these kinds are the teacher's paperwork, not a hand-in.
const PAPERWORK: [&str; 8] = ["csv", "toml", "md", "html", "xlsx", "ods", "db", "ini"];

#[derive(Default)]
pub struct Entry {
    pub name: String,
    /// Moodle's participant or group id, or Canvas's user id.
    pub id: Option<String>,
    /// Canvas says that a file is late, but not by how much.
    pub flagged_late: bool,
    /// Each file or folder, with the name that its student gave it.
    parts: Vec<(String, PathBuf)>,
    refusal: Option<Unusable>,
}

pub struct Intake {
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
    _unpacked: Option<TempDir>,
}

impl Intake {
    /// `not_students` are folders that may lie among the hand-ins: the course and the output.
    pub fn read(machine: &Machine, path: &Path, not_students: &[&Path]) -> Result<Self> {
        ensure!(path.exists(), "cannot find {}", path.display());
        machine.hide_submission(path);
        let unpacked = (!path.is_dir()).then(|| machine.runner.temporary_folder()).transpose()?;
        let problems = unpacked
            .as_ref()
            .map(|into| download::unpack(path, into.path()))
            .transpose()?
            .unwrap_or_default();
        let excluded: Vec<_> = not_students.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let mut entries = list(unpacked.as_ref().map_or(path, TempDir::path), &excluded)?;
        while let Some(inner) = wrapped_class(&entries, unpacked.is_some(), &excluded) {
            entries = inner;
        }
        if entries.is_empty() {
            bail!(
                "{} holds no submission; it should have a file, folder or archive for each student",
                path.display()
            );
        }
        let mut warnings = Vec::new();
        for (place, problem) in problems {
            match entries.iter_mut().find(|entry| entry.parts.iter().any(|(_, part)| place.starts_with(part)))
            {
                Some(entry) => entry.refusal = Some(problem),
                None => warnings.push(format!(
                    "left out an entry of the download that belongs to no student: {}",
                    problem.0
                )),
            }
        }
        Ok(Self { entries, warnings, _unpacked: unpacked })
    }
}

/// The class inside a single folder that only wraps it.
fn wrapped_class(entries: &[Entry], from_archive: bool, excluded: &[PathBuf]) -> Option<Vec<Entry>> {
    let [Entry { id: None, parts, .. }] = entries else { return None };
    let [(_, folder)] = &parts[..] else { return None };
    let inner = list(folder, excluded).ok().filter(|_| !folder.join(".git").exists())?;
    let is_loose_source = |entry: &Entry| {
        entry.id.is_none() && entry.parts.iter().any(|(name, _)| Languages::shipped().of_name(name).is_some())
    };
    let is_class = inner.iter().any(|entry| entry.id.is_some())
        || (inner.len() > 1 && (from_archive || !inner.iter().any(is_loose_source)));
    is_class.then_some(inner)
}

fn list(folder: &Path, excluded: &[PathBuf]) -> Result<Vec<Entry>> {
    let mut by_student: BTreeMap<(String, Option<String>), Entry> = BTreeMap::new();
    let named =
        |path: PathBuf| (encoding::decode_name(path.file_name().unwrap_or_default().as_bytes()), path);
    let mut listed: Vec<_> = files::children(folder)?.into_iter().map(named).collect();
    // Canvas numbers its attachments: a later one replaces an earlier, and no two share a number.
    // `lab_1_2026_ana.c` beside `lab_1_2026_bia.c` only looks like Canvas.
    listed.sort_by_cached_key(|(name, _)| attachment_of(name));
    let mut attachments: Vec<_> = listed.iter().filter_map(|(name, _)| attachment_of(name)).collect();
    let count = attachments.len();
    attachments.dedup();
    let may_be_canvas = attachments.len() == count;
    for (file_name, path) in listed {
        if is_never_a_student(&file_name)
            || path.canonicalize().is_ok_and(|real| excluded.iter().any(|other| other.starts_with(&real)))
        {
            continue;
        }
        let (mut owner, own_name) = owner_of(&file_name, path.is_dir(), may_be_canvas);
        if owner.id.is_none() && !path.is_dir() && PAPERWORK.contains(&&*files::extension_of(&path)) {
            continue;
        }
        let (whole, shown) = (text::visible(owner.name.trim()), text::brief(owner.name.trim(), LONGEST_NAME));
        // Two names that part only after the cut are still two students.
        owner.name =
            if shown == whole { shown } else { format!("{shown} ({})", &files::digest([whole])[..6]) };
        let flagged_late = owner.flagged_late;
        let entry = by_student.entry((owner.name.clone(), owner.id.clone())).or_insert(owner);
        entry.flagged_late |= flagged_late;
        entry.parts.push((own_name, path));
    }
    let mut entries: Vec<_> = by_student.into_values().collect();
    entries.retain(|entry| {
        entry.id.is_some()
            || !entry.parts.iter().all(|(name, path)| Languages::shipped().is_header(name) && path.is_file())
    });
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    entries.iter().for_each(|entry| *namesakes.entry(entry.name.clone()).or_default() += 1);
    for entry in entries.iter_mut().filter(|entry| namesakes[&entry.name] > 1) {
        entry.name = entry.id.as_ref().map_or(entry.name.clone(), |id| format!("{} ({id})", entry.name));
    }
    Ok(entries)
}

static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"(?s)^(?<name>.+?)_(?<id>\d+)_assignsubmission_[a-z]+(?:_(?<file>.*))?$",
        r"(?s)^(?<late>LATE_)?(?<name>anon_(?<id>[[:alnum:]]+))_(?<attachment>\d+)_(?<file>.+)$",
        r"(?s)^(?<name>.+?)(?<late>_LATE|_late)?_(?<id>\d+)_(?<attachment>\d+)_(?<file>.+)$",
        r"-\d{1,2}(\.\w+)$",
    ]
    .map(|pattern| Regex::new(pattern).expect("a fixed pattern"))
});

fn as_canvas(file_name: &str) -> Option<regex::Captures<'_>> {
    let [_, anonymous, canvas, _] = &*PATTERNS;
    anonymous.captures(file_name).or_else(|| canvas.captures(file_name))
}

/// Its number, and whose it is.
fn attachment_of(file_name: &str) -> Option<(u64, String)> {
    let found = as_canvas(file_name)?;
    Some((found["attachment"].parse().ok()?, found["name"].into()))
}

/// The student that a name in the download stands for, and what they called the file.
fn owner_of(file_name: &str, is_folder: bool, may_be_canvas: bool) -> (Entry, String) {
    let [moodle, .., resubmitted] = &*PATTERNS;
    let (found, is_canvas) = match moodle.captures(file_name) {
        Some(found) => (Some(found), false),
        None => (as_canvas(file_name).filter(|_| may_be_canvas && !is_folder), true),
    };
    let Some(found) = found else {
        let stem = archive::stem(file_name).map_or_else(|| files::stem_of(file_name), String::from);
        return (
            Entry { name: if is_folder { file_name.into() } else { stem }, ..Entry::default() },
            file_name.into(),
        );
    };
    let own_name = found
        .name("file")
        .map(|file| file.as_str())
        .filter(|name| !matches!(*name, "" | "." | ".."))
        .unwrap_or("submission");
    // Canvas renames a file that is sent again to `name-1.h`, which no `#include` would find.
    let own_name = if is_canvas { resubmitted.replace(own_name, "$1") } else { own_name.into() };
    let owner = Entry {
        name: found["name"].into(),
        id: Some(found["id"].into()),
        flagged_late: found.name("late").is_some(),
        ..Entry::default()
    };
    (owner, own_name.into_owned())
}

impl Entry {
    pub fn read(&self, scope: Scope) -> fault::Result<Handin> {
        if let Some(refusal) = &self.refusal {
            return Err(refusal.clone().into());
        }
        let present = self.parts.iter().filter(|(_, path)| path.is_dir() || path.is_file());
        let parts: Vec<_> = present.map(|(name, path)| (name.as_str(), path.as_path())).collect();
        handin::gather(&self.name, &parts, scope)
    }

    /// When the last commit of a git clone says that it was made. A repository's own settings can
    /// make git run programs, so git is confined like them.
    pub fn commit_time(&self, machine: &Machine) -> Option<Timestamp> {
        let repository = self
            .parts
            .iter()
            .map(|(_, path)| path.join(".git"))
            .find(|git| git.is_dir() && !git.is_symlink())?;
        let repository = repository.canonicalize().ok()?;
        let mut command = machine.tool("git").ok()?.command();
        command.readable.push(repository.clone());
        command.env.push(("GIT_CONFIG_NOSYSTEM".into(), "1".into()));
        let command = command.with_args(["--git-dir"]).with_args([repository]).with_args([
            "log",
            "-1",
            "--no-show-signature",
            "--format=%ct",
        ]);
        let outcome = machine.runner.run(&Job::new(&command, Limits::PROGRAM)).ok()?;
        Timestamp::from_second(str::from_utf8(&outcome.stdout).ok()?.trim().parse().ok()?).ok()
    }
}
