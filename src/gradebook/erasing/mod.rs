//! Taking one person out of a term's results folder, so that no other mark moves.
//!
//! A [`Plan`] is made first, while the folder still tells who worked with whom. What is theirs alone goes. What counts
//! for their team passes to the teammates, their heirs. Each step can be taken twice, so a plan that was cut short is
//! carried out again from its start.

mod journal;
mod json;
mod names;
mod plan;
mod term_file;
mod work;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::received::Inbox;
use crate::results::{self, AssignmentFolder, CACHE, FEEDBACK_ZIP, GRADED, INDEX, MOVED, RESULTS};
use crate::worksheet::Written;
use crate::{Merge, Merges};
use base::files;
pub use names::{ERASED, Names};
pub use plan::{Part, Plan, texts_handed_in};

fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
    match removed {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Hidden ones too. The folder need not exist.
fn all_in(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// What a kill left half written.
fn remove_drafts(folder: &Path) -> Result<()> {
    let is_draft = |path: &&PathBuf| files::name_of(path).starts_with(".tmp") && path.is_file();
    let is_stale = |path: &&PathBuf| {
        let age =
            path.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age.as_secs() >= 60)
    };
    all_in(folder).iter().filter(is_draft).filter(is_stale).try_for_each(|path| remove(path))
}

impl Plan {
    /// The caller keeps graders away, and writes the folder afterwards.
    pub fn erase_from(&self, out: &Path, names: &Names) -> Result<()> {
        let _lock = results::lock(out)?;
        let (mut own_merges, mut other_merges) = (Merges::default(), Merges::load(out)?);
        let is_theirs = |merge: &mut Merge| self.merged.iter().any(|own| own.key == merge.from);
        own_merges.0.extend(other_merges.0.extract_if(.., is_theirs));
        remove(&out.join(CACHE))?;
        for (name, part) in &self.parts {
            let folder = AssignmentFolder::in_term(out, name);
            journal::erase(&folder.reviews, part, names, &own_merges)?;
            work::erase_receipts(&Inbox::of(out), name, part, names)?;
            work::erase_records(&folder, part, names)?;
            remove(&folder.path.join(CACHE))?;
            for place in [&folder.reviews, &out.join(crate::received::FOLDER).join(name)] {
                remove_drafts(place)?;
            }
            erase_offers(&folder.path, part)?;
            erase_results(&folder.path, names)?;
        }
        if !own_merges.0.is_empty() {
            other_merges.save(out)?;
        }
        erase_results(out, names)
    }

    /// For a batch that is kept outside the results folder, as JSON.
    pub fn batch_without(&self, assignment: &str, json: &[u8], names: &Names) -> Result<Vec<u8>> {
        let mut batch: crate::Batch = crate::Batch::from_json(json)?;
        if let Some(part) = self.parts.get(assignment) {
            batch.handins.retain_mut(|handin| work::pass_on(handin, part, names));
        }
        Ok(serde_json::to_vec(&batch)?)
    }
}

/// The grades that a worksheet offered to the platform.
fn erase_offers(folder: &Path, part: &Part) -> Result<()> {
    let path = folder.join(Written::FILE);
    let mut written: serde_json::Value = files::read_json(&path)?.unwrap_or_default();
    let students = written.get_mut("students").and_then(|own| own.as_object_mut());
    match students.zip(part.number.as_ref()).and_then(|(all, number)| all.remove(number)) {
        Some(_) => files::write_durably(&path, serde_json::to_vec(&written)?),
        None => Ok(()),
    }
}

/// Nothing writes a frozen folder again, so its files are edited where they stand.
fn erase_results(folder: &Path, names: &Names) -> Result<()> {
    erase_pages(folder, names)?;
    for path in all_in(folder).iter().filter(|path| path.is_file() && files::name_of(path) != GRADED) {
        let edited = match &*files::extension_of(path) {
            "csv" => names.sheet_without(&files::read(path)?)?,
            "json" => names.file_without(&files::name_of(path), &std::fs::read(path)?)?,
            _ => None,
        };
        edited.map_or(Ok(()), |edited| files::write_durably(path, edited))?;
    }
    remove_drafts(folder)
}

/// Their own page goes, and so do those of the whole class, which the next writing makes again.
fn erase_pages(folder: &Path, names: &Names) -> Result<()> {
    let results: serde_json::Value = files::read_json(&folder.join(RESULTS))?.unwrap_or_default();
    let rows = results["students"].as_array().into_iter().flatten();
    let own_page = rows.filter(|row| names.is_about(row)).map(|row| row["page"].as_str()).next();
    let Some(own_page) = own_page else { return Ok(()) };
    for page in all_in(&folder.join("feedback")) {
        if own_page.is_some_and(|own| page == folder.join(own)) {
            remove(&page)?;
        } else if let Ok(html) = std::fs::read_to_string(&page) {
            files::update(&page, names.masked(&html))?;
        }
    }
    [INDEX, MOVED, FEEDBACK_ZIP].iter().try_for_each(|name| remove(&folder.join(name)))
}
