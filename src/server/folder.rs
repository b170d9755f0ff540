//! The results folder that a server keeps, and its own part of it.

use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::backup;
use crate::db::Db;
use crate::start::patiently;
use base::files;

pub(crate) const OWN: &str = "server";
pub(crate) const DATABASE: &str = "gabarito.sqlite";
/// The folder with the database as each upgrade found it.
pub(crate) const BEFORE_UPGRADES: &str = "before-upgrades";
const SETGID: u32 = 0o2000;

pub struct Folder {
    /// Absolute.
    pub out: PathBuf,
    pub(crate) db: Db,
}

pub(crate) fn close_to_others(folder: &Path, rights: u32) -> Result<()> {
    let mode = folder.metadata()?.mode();
    if mode & rights == 0 {
        return Ok(());
    }
    let closed = std::fs::set_permissions(folder, Permissions::from_mode(mode & !rights));
    closed.with_context(|| format!("cannot close {} to other users", folder.display()))
}

/// The results hold hidden cases and everyone's code. A folder that is setgid was shared with its group on purpose.
pub(crate) fn close(out: &Path) -> Result<()> {
    close_to_others(out, if out.metadata()?.mode() & SETGID == 0 { 0o077 } else { 0o007 })
}

/// Whether a server is running on it.
pub(crate) fn is_served(out: &Path) -> bool {
    File::open(out.join(OWN).join("serve.lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

impl Folder {
    pub(crate) fn create(out: &Path) -> Result<Self> {
        Self::create_as_it_is(out)?.upgraded()
    }

    fn create_as_it_is(out: &Path) -> Result<Self> {
        let (own, mend) = (out.join(OWN), "empty it, and run `gabarito restore` again");
        ensure!(!out.join(backup::UNFINISHED).exists(), "{} is only half restored; {mend}", out.display());
        files::create_durably(&own)?;
        close_to_others(&own, 0o077)?;
        close(out)?;
        files::update(&own.join(".gitignore"), "*\n")?;
        Ok(Self { out: out.canonicalize()?, db: Db::open(&own.join(DATABASE))? })
    }

    /// For a command that works beside the server, whether or not that is running.
    pub fn open(out: &Path) -> Result<Self> {
        Self::open_as_it_is(out)?.upgraded()
    }

    /// Its database may be an earlier release's.
    pub(crate) fn open_as_it_is(out: &Path) -> Result<Self> {
        let mend = "name the --out folder of `gabarito serve`, after its first start";
        ensure!(out.join(OWN).join(DATABASE).exists(), "no server keeps {}; {mend}", out.display());
        Self::create_as_it_is(out)
    }

    /// An earlier release would go on using tables that have changed, so none may be at work.
    fn upgraded(self) -> Result<Self> {
        if self.db.version()? == Db::VERSION {
            return Ok(self);
        }
        let _turn = self.lock("upgrade")?;
        if self.db.version()? < Db::VERSION {
            let out = self.out.display();
            let in_use = || {
                format!(
                    "an earlier gabarito is using {out}; stop it, and start this one, which upgrades the folder"
                )
            };
            let alone = |name| patiently(|| self.try_lock(name)?.with_context(in_use));
            let _locks = (alone("publish")?, alone("serve")?);
            self.db.upgrade(&self.own(BEFORE_UPGRADES)).with_context(|| format!("cannot upgrade {out}"))?;
        }
        Ok(self)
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
