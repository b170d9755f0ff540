//! The results folder that a server keeps, and its own part of it.

use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::db::Db;
use base::files;

const OWN: &str = "server";
const DATABASE: &str = "gabarito.sqlite";
const SETGID: u32 = 0o2000;

pub struct Folder {
    /// Absolute.
    pub out: PathBuf,
    pub(crate) db: Db,
}

fn close_to_others(folder: &Path, rights: u32) -> Result<()> {
    let mode = folder.metadata()?.mode();
    if mode & rights == 0 {
        return Ok(());
    }
    let closed = std::fs::set_permissions(folder, Permissions::from_mode(mode & !rights));
    closed.with_context(|| format!("cannot close {} to other users", folder.display()))
}

impl Folder {
    pub(crate) fn create(out: &Path) -> Result<Self> {
        let own = out.join(OWN);
        files::create_durably(&own)?;
        close_to_others(&own, 0o077)?;
        // The results hold hidden cases and everyone's code. A folder that is setgid was shared with its group on purpose.
        close_to_others(out, if out.metadata()?.mode() & SETGID == 0 { 0o077 } else { 0o007 })?;
        files::update(&own.join(".gitignore"), "*\n")?;
        Ok(Self { out: out.canonicalize()?, db: Db::open(&own.join(DATABASE))? })
    }

    /// For a command that works beside the server, whether or not that is running.
    pub fn open(out: &Path) -> Result<Self> {
        let mend = "name the --out folder of `gabarito serve`, after its first start";
        ensure!(out.join(OWN).join(DATABASE).exists(), "no server keeps {}; {mend}", out.display());
        Self::create(out)
    }

    /// A path in the part that holds the database and the secrets.
    pub(crate) fn own(&self, name: &str) -> PathBuf {
        self.out.join(OWN).join(name)
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.own(&format!("{name}.lock"));
        File::create(&path).with_context(|| format!("cannot write {}", path.display()))
    }

    /// `None` if another has it. It lasts as long as the file is open.
    pub(crate) fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let file = self.lock_file(name)?;
        Ok(file.try_lock().is_ok().then_some(file))
    }

    /// [`Self::try_lock`], which waits for the other.
    pub(crate) fn lock(&self, name: &str) -> Result<File> {
        let file = self.lock_file(name)?;
        Ok(file.lock().map(|()| file)?)
    }
}
