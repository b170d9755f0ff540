//! A file for each submission, named `SENDER.SUBMISSION.CONTENT.json` after two digests.
//!
//! A record is written once and never changed, and writing it touches no other. It counts only when the index names
//! it, so a run that is killed leaves the last run's marks whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Staging;
use super::folder::{GRADED, RECORDS};
use crate::intake::Sender;
use crate::{Batch, GradedHandin, Record, Status, evidence};
use base::{digest, files, text};

const DIGEST_LENGTH: usize = 16;

/// A batch with the name of each record in its place, and none where nothing was handed in.
pub type Index = Batch<Option<String>>;

/// Saves its evidence too, and returns the record's name. `folder` is its assignment's.
pub fn save(folder: &Path, sender: &Sender, record: &Record) -> Result<Option<String>> {
    let _lock = evidence::bring(folder, [record].into_iter())?;
    write(folder, sender, record)
}

/// How the names of all the records of one submission begin.
fn name_of_submission(sender: &Sender, record: &Record) -> String {
    let submission = digest::of_value(&(&sender.name, &sender.id, &record.files, record.time));
    format!("{}.{submission:.DIGEST_LENGTH$}", text::file_stem(&sender.name))
}

fn write(folder: &Path, sender: &Sender, record: &Record) -> Result<Option<String>> {
    if record.status == Status::Missing {
        return Ok(None);
    }
    let json = serde_json::to_vec(record)?;
    let (submission, content) = (name_of_submission(sender, record), digest::of_parts([&json]));
    let name = format!("{submission}.{content:.DIGEST_LENGTH$}.json");
    let path = folder.join(RECORDS).join(&name);
    // The name tells the content. A power cut may still have left the file short.
    if !path.metadata().is_ok_and(|file| file.len() == json.len() as u64) {
        files::write(&path, json)?;
    }
    Ok(Some(name))
}

pub fn save_all(folder: &Path, batch: &Batch) -> Result<Index> {
    let _lock = evidence::bring(folder, batch.records())?;
    let saved = batch
        .handins
        .iter()
        .map(|handin| handin.with_records(|record| write(folder, &handin.sender, record)));
    Ok(Batch { about: batch.about.clone(), handins: saved.collect::<Result<_>>()? })
}

/// For a batch whose records are saved later, from a copy that no longer knows where their evidence waits.
pub fn save_evidence(folder: &Path, batch: &Batch) -> Result<()> {
    evidence::bring(folder, batch.records()).map(drop)
}

pub fn load(folder: &Path, handin: &GradedHandin<Option<String>>) -> Result<GradedHandin> {
    handin.with_records(|name| {
        let Some(name) = name else { return Ok(Record::missing()) };
        let path = folder.join(RECORDS).join(name);
        files::read_json(&path)?
            .with_context(|| format!("{} is gone; run `class` or `term` once more", path.display()))
    })
}

pub fn load_all(folder: &Path, Batch { about, handins }: Index) -> Result<Batch> {
    Ok(Batch { about, handins: handins.iter().map(|handin| load(folder, handin)).collect::<Result<_>>()? })
}

/// Each record of `sender`, with its file, whether or not it still counts.
pub(crate) fn all_of(folder: &Path, sender: &Sender) -> Vec<(PathBuf, Record)> {
    let stem = format!("{}.", text::file_stem(&sender.name));
    let paths = files::children(&folder.join(RECORDS)).unwrap_or_default().into_iter();
    let found = paths.filter(|path| files::name_of(path).starts_with(&stem)).filter_map(|path| {
        let record: Record = files::read_json(&path).ok()??;
        files::name_of(&path).starts_with(&name_of_submission(sender, &record)).then_some((path, record))
    });
    found.collect()
}

/// The submission of `sender` that a review of `version` was of, whether or not it still counts. Where several differ
/// only in files that no one reads, it is the first.
pub fn of_version(folder: &Path, sender: &Sender, version: &str) -> Option<Record> {
    let found = all_of(folder, sender).into_iter().filter(|(_, record)| record.has_version(version));
    let saved = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    found
        .min_by_key(|(path, record)| (record.time.map(|time| time.at), saved(path)))
        .map(|(_, record)| record)
}

/// Makes these the records that count. Earlier findings on the same submissions go, and earlier submissions stay.
/// Returns whether any go, and so may leave evidence that nothing names.
pub(crate) fn switch_to(folder: &Path, index: &Index, staging: &Staging) -> Result<bool> {
    let json = serde_json::to_vec(index)?;
    if std::fs::read(folder.join(GRADED)).is_ok_and(|old| old == json) {
        return Ok(false);
    }
    staging.write(&folder.join(GRADED), json)?;
    let submission_in = |name: &str| name.rsplit('.').nth(2).map(String::from);
    let names: HashSet<_> = index.records().flatten().collect();
    // Where a server is grading, a record that the index lacks may be newer than the index.
    let settled =
        index.handins.iter().filter(|handin| !handin.received.as_ref().is_some_and(|own| own.is_waiting));
    let submissions: HashSet<_> =
        settled.flat_map(|handin| handin.records()).flatten().map(|name| submission_in(name)).collect();
    let mut has_removed = false;
    for path in files::children(&folder.join(RECORDS)).unwrap_or_default() {
        let name = files::name_of(&path);
        if !names.contains(&name) && submissions.contains(&submission_in(&name)) {
            staging.remove(&path)?;
            has_removed = true;
        }
    }
    Ok(has_removed)
}
