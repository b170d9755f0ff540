//! The folder `received/`: for each assignment, `ID.zip` and `ID.json` for each submission, and `teams.json`.
//!
//! A submission exists from the moment that its receipt is on the disk, and only erasing a student changes either file.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::Merges;
use base::fault::{self, Blame};
use base::files;
use engine::course::Exercise;
use engine::handin::{self, Handin, Scope};
use engine::submission::{Submission, SubmissionTime, TimeSource};

pub const FOLDER: &str = "received";
pub(crate) const TEAMS: &str = "teams";

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    /// The name of its folder of results.
    pub assignment: String,
    /// The key of whoever sent it.
    pub sender: String,
    /// The keys of the sender's team at that time.
    pub authors: Vec<String>,
    pub received: Timestamp,
    pub way: Way,
    pub commit: Option<String>,
    /// The same for the same files, however they were packed.
    pub digest: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Push,
    Page,
    Api,
}

/// As it was sent. An archive stays packed.
pub struct SentFile {
    pub path: String,
    pub kind: FileKind,
    /// For a link, its target.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Plain,
    Executable,
    Link,
}

#[derive(Clone)]
pub struct Inbox {
    folder: PathBuf,
}

/// No two may have one path.
pub fn pack(sent: &[SentFile]) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for SentFile { path, kind, bytes } in sent {
        if *kind == FileKind::Link {
            zip.add_symlink(path, String::from_utf8_lossy(bytes), options)?;
            continue;
        }
        let mode = if *kind == FileKind::Executable { 0o755 } else { 0o644 };
        zip.start_file(path, options.compression_level(Some(1)).unix_permissions(mode))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// What [`pack`] made, as the exercise reads it.
pub fn unpack(packed: &[u8], exercise: &Exercise) -> fault::Result<Handin> {
    let handin = handin::unpack(&format!("{}.zip", exercise.name), packed, Scope::of(exercise))?;
    Ok(Handin { name: exercise.name.clone(), ..handin })
}

/// The zip is ours, so damage to it must not pass for the student's.
fn require_whole(packed: &[u8]) -> Result<()> {
    let mut zip = ZipArchive::new(Cursor::new(packed))?;
    for index in 0..zip.len() {
        std::io::copy(zip.by_index(index)?.by_ref(), &mut std::io::sink())?;
    }
    Ok(())
}

impl Receipt {
    /// With the keys that its people have now.
    pub fn after(self, merges: &Merges) -> Self {
        Self { sender: merges.current(&self.sender).into(), authors: merges.team(&self.authors), ..self }
    }

    pub fn time(&self) -> SubmissionTime {
        SubmissionTime { at: self.received, source: TimeSource::Server }
    }
}

impl Inbox {
    /// `out` is the term's results folder.
    pub fn of(out: &Path) -> Self {
        Self { folder: out.join(FOLDER) }
    }

    /// Whether a server has ever run on these results.
    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn create(&self, assignment: &str) -> Result<()> {
        files::create_durably(&self.folder.join(assignment))
    }

    fn merges(&self) -> Result<Merges> {
        Merges::load(files::folder_of(&self.folder))
    }

    fn path(&self, assignment: &str, stem: &str, extension: &str) -> PathBuf {
        self.folder.join(assignment).join(format!("{stem}.{extension}"))
    }

    /// It is all on the disk when this returns, and after an error none of it is.
    pub fn save(&self, receipt: &Receipt, packed: &[u8]) -> Result<()> {
        let save = || {
            files::write_durably(&self.zip_of(receipt), packed)?;
            self.save_receipt(receipt)
        };
        save().inspect_err(|_| self.remove(receipt))
    }

    pub(crate) fn save_receipt(&self, receipt: &Receipt) -> Result<()> {
        let path = self.path(&receipt.assignment, &receipt.id, "json");
        files::write_durably(&path, serde_json::to_string_pretty(receipt)? + "\n")
    }

    /// Its files, and then its receipt, which alone tells whose they are.
    pub(crate) fn files_of(&self, receipt: &Receipt) -> [PathBuf; 2] {
        ["zip", "json"].map(|extension| self.path(&receipt.assignment, &receipt.id, extension))
    }

    /// For one of which nobody has been told.
    pub fn remove(&self, receipt: &Receipt) {
        for path in self.files_of(receipt).iter().rev() {
            let _ = std::fs::remove_file(path);
        }
    }

    /// Those that have a folder here.
    pub fn assignments(&self) -> Vec<String> {
        files::children(&self.folder).unwrap_or_default().iter().map(files::name_of).collect()
    }

    pub fn ids(&self, assignment: &str) -> Result<Vec<String>> {
        let folder = self.folder.join(assignment);
        let all = if folder.exists() { files::children(&folder)? } else { Vec::new() };
        let receipts = all.iter().filter(|path| files::extension_of(path) == "json");
        Ok(receipts.map(files::stem_of).filter(|id| id != TEAMS).collect())
    }

    pub fn has(&self, assignment: &str, id: &str) -> bool {
        self.path(assignment, id, "json").exists()
    }

    pub fn receipt(&self, assignment: &str, id: &str) -> Result<Receipt> {
        let path = self.path(assignment, id, "json");
        let receipt = files::read_json(&path)?.with_context(|| format!("{} is gone", path.display()))?;
        // The folder may have been renamed with its assignment.
        Ok(Receipt { assignment: assignment.into(), ..receipt }.after(&self.merges()?))
    }

    pub fn zip_of(&self, receipt: &Receipt) -> PathBuf {
        self.path(&receipt.assignment, &receipt.id, "zip")
    }

    /// As it is stored.
    pub fn size_of(&self, receipt: &Receipt) -> u64 {
        self.zip_of(receipt).metadata().map_or(0, |about| about.len())
    }

    /// A zip of the files as they were sent.
    pub fn packed(&self, receipt: &Receipt) -> Result<Vec<u8>> {
        let path = self.zip_of(receipt);
        let packed = files::read(&path)?;
        require_whole(&packed).with_context(|| format!("{} is damaged; restore it", path.display()))?;
        Ok(packed)
    }

    /// The path and size of each file that was sent.
    pub fn listing(&self, receipt: &Receipt) -> Result<Vec<(String, u64)>> {
        let mut zip = self.open(receipt)?;
        let all = 0..zip.len();
        let entry = |index| {
            let file = zip.by_index_raw(index)?;
            Ok((file.name()?.into_owned(), file.size()))
        };
        all.map(entry).collect()
    }

    /// `None` if no file was sent with that path.
    pub fn sent_file(&self, receipt: &Receipt, path: &str) -> Result<Option<Vec<u8>>> {
        let mut zip = self.open(receipt)?;
        let Some(index) = zip.index_for_name(path) else { return Ok(None) };
        Ok(Some(files::read_stream(zip.by_index(index)?, 0)?))
    }

    fn open(&self, receipt: &Receipt) -> Result<ZipArchive<BufReader<File>>> {
        let path = self.zip_of(receipt);
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(ZipArchive::new(BufReader::new(file))?)
    }

    pub fn submission(&self, receipt: &Receipt, exercise: &Exercise) -> fault::Result<Submission> {
        let handin = unpack(&self.packed(receipt).blame_machine()?, exercise)?;
        Ok(Submission::new(handin, Some(receipt.time())))
    }

    /// The teams that students formed, each by its members' keys.
    pub fn teams(&self, assignment: &str) -> Result<Vec<Vec<String>>> {
        let saved: Vec<Vec<String>> =
            files::read_json(&self.path(assignment, TEAMS, "json"))?.unwrap_or_default();
        let merges = self.merges()?;
        Ok(saved.iter().map(|team| merges.team(team)).filter(|team| team.len() > 1).collect())
    }

    pub fn save_teams(&self, assignment: &str, teams: &[Vec<String>]) -> Result<()> {
        files::write_durably(&self.path(assignment, TEAMS, "json"), serde_json::to_string(teams)? + "\n")
    }
}
