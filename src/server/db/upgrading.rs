//! Bringing the database of an earlier release up to this one's.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Db, MIGRATIONS};
use crate::log;
use base::files;

impl Db {
    /// How many migrations this release has.
    pub const VERSION: usize = MIGRATIONS.len();

    /// It first copies the database into the folder `copies`, unless it is new. All of it happens, or none.
    pub fn upgrade(&self, copies: &Path) -> Result<()> {
        let from = self.version()?;
        if from > 0 {
            let copy = copies.join(format!("version-{from}.sqlite"));
            let refusal = || format!("it is not upgraded, since it cannot be copied to {}", copy.display());
            self.copy_whole(&copy).with_context(refusal)?;
            log::note(format_args!("upgrading the database; it is kept as it was in {}", copy.display()));
        }
        let migrated = self.write(|db| {
            MIGRATIONS[from..].iter().try_for_each(|migration| db.execute_batch(migration))?;
            Ok(db.pragma_update(None, "user_version", Self::VERSION as u32)?)
        });
        migrated.context("the upgrade failed and changed nothing, so the earlier gabarito can still run")
    }

    fn copy_whole(&self, copy: &Path) -> Result<()> {
        let (folder, draft) = (files::folder_of(copy), copy.with_extension("draft"));
        files::create_durably(folder)?;
        // SQLite takes an empty file, and no other that exists.
        let file = File::create(&draft)?;
        let copied = self.copy_to(&draft).and_then(|()| Ok(file.sync_all()?));
        copied.inspect_err(|_| drop(std::fs::remove_file(&draft)))?;
        std::fs::rename(&draft, copy)?;
        Ok(File::open(folder)?.sync_all()?)
    }
}
