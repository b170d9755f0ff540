//! Deciding to erase a student. The decision is a file, which goes last, so whatever stops the work it is taken up again.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::erasing::{self, FAILURE, PENDING};
use crate::course::{self, Edition};
use crate::folder::{self, Folder};
use base::files;
use base::messages::Message;
use gradebook::erasing::{Names, Part, Plan};
use gradebook::{Person, Register};

const TICK: Duration = Duration::from_millis(50);

pub struct Erasure(Plan);

impl Erasure {
    /// By a name or an id. One that was cut short is found too.
    pub fn of(folder: &Folder, student: &str) -> Result<Self> {
        if let Some(plan) = erasing::pending(folder)?
            && plan.accounts(&folder.out)?.iter().any(|(_, names)| names.is_called(student))
        {
            return Ok(Self(plan));
        }
        Self::of_person(folder, super::one_called(folder, student)?)
    }

    pub(super) fn of_person(folder: &Folder, person: Person) -> Result<Self> {
        let latest = folder.db.read(course::latest_number)?.context("nothing is published yet")?;
        Ok(Self(Plan::make(&folder.out, &Edition::open(folder, latest)?.term, person)?))
    }

    pub fn name(&self) -> &str {
        &self.0.person.name
    }

    pub fn id(&self) -> &str {
        self.0.person.shown_id.as_ref().unwrap_or(&self.0.person.key)
    }

    pub fn what_goes(&self) -> Vec<Message> {
        let theirs_alone = |part: &Part| {
            part.own_receipts.len() + if part.heirs.is_empty() { part.handins.len() } else { 0 }
        };
        let count: usize = self.0.parts.values().map(theirs_alone).sum();
        vec![
            say!("erase.account"),
            say!("erase.work", count = count),
            say!("erase.marks"),
            say!("erase.lists"),
            say!("erase.copies"),
        ]
    }

    pub fn what_stays(&self) -> Vec<Message> {
        let is_shared = |part: &Part| {
            !part.shared_receipts.is_empty() || (!part.heirs.is_empty() && !part.handins.is_empty())
        };
        let shared = self.0.parts.iter().filter(|(_, part)| is_shared(part));
        shared.map(|(name, _)| say!("erase.team-keeps", name = name)).collect()
    }

    pub fn beyond_reach() -> Vec<Message> {
        vec![say!("erase.own-files"), say!("erase.backups"), say!("erase.platform")]
    }

    pub fn obstacles(&self) -> Vec<Message> {
        self.0.obstacles.clone()
    }

    /// Whether or not the server is running. Returns the files of the folder that still name them.
    pub fn carry_out(&self, folder: &Folder) -> Result<Vec<String>> {
        let (_turn, person) = (folder.lock("erase")?, &self.0.person);
        wait_for_the_end(folder)?;
        let register = Register::load(&folder.out)?;
        if register.everyone().iter().any(|own| own.key == person.key) {
            // Teams may have changed while the teacher read what would go.
            let Self(plan) = Self::of_person(folder, person.clone())?;
            ensure!(plan.obstacles.is_empty(), "the course has changed, so nothing was erased; try again");
            files::write_durably(&folder.own(PENDING), serde_json::to_vec(&plan)?)?;
            wait_for_the_end(folder)?;
        }
        mentions(folder, &self.0.accounts(&folder.out)?)
    }
}

/// A running server does the work itself, since it must also forget what it has in memory.
fn wait_for_the_end(folder: &Folder) -> Result<()> {
    let _ = std::fs::remove_file(folder.own(FAILURE));
    while folder.own(PENDING).exists() {
        if let Ok(cause) = std::fs::read_to_string(folder.own(FAILURE)) {
            bail!("the erasure is not finished: {cause}; the server keeps trying");
        }
        if !folder::is_served(&folder.out) {
            erasing::finish_alone(folder)
                .context("the erasure is not finished; mend this, and run it again")?;
        }
        std::thread::sleep(TICK);
    }
    Ok(())
}

/// A teammate's source may name its authors, and is theirs to keep.
fn mentions(folder: &Folder, accounts: &[(&Person, Names)]) -> Result<Vec<String>> {
    let names_them = |text: &str| accounts.iter().any(|(_, names)| names.are_in(text));
    let mut found = Vec::new();
    for entry in WalkDir::new(&folder.out).sort_by_file_name().into_iter().flatten() {
        let inner = entry.path().strip_prefix(&folder.out)?.display().to_string();
        let is_packed = matches!(&*files::extension_of(&inner), "zip" | "pack" | "idx");
        let holds_them =
            || files::read(entry.path()).is_ok_and(|own| names_them(&String::from_utf8_lossy(&own)));
        if entry.file_type().is_file() && (names_them(&inner) || (!is_packed && holds_them())) {
            found.push(inner);
        }
    }
    Ok(found)
}
