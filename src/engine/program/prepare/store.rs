//! Where prepared folders are kept between gradings. Any number of graders may share it, and any may be killed.
//!
//! Each key has a folder, with a lock, an attempt's folder, and a file that names the attempt once it is whole. What
//! is installed remembers its path, so an attempt is never moved.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Context;

use crate::program::Machine;
use base::fault::{Blame, Result};
use base::files;

const LOCK: &str = "lock";
const READY: &str = "ready";
const KEPT_UNUSED: Duration = Duration::from_secs(200 * 24 * 3600);

fn location(machine: &Machine) -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    // Another user has no way into root's home.
    let usual = || match std::env::home_dir() {
        Some(home) if !machine.runner.protection().other_user => home.join(".cache"),
        _ => "/var/cache".into(),
    };
    let of_user = || variable("XDG_CACHE_HOME").unwrap_or_else(usual).join("gabarito");
    // The first two are a service's, under systemd.
    let own = variable("CACHE_DIRECTORY").or_else(|| variable("STATE_DIRECTORY"));
    own.unwrap_or_else(of_user).join("prepared")
}

/// The folder that is kept under `key`. If there is none, `fill` is given an empty one.
pub fn find_or_fill(machine: &Machine, key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let store = location(machine);
    let entry = store.join(key);
    if let Some(folder) = whole_attempt(&entry) {
        return Ok(folder);
    }
    let mend = || {
        let store = store.display();
        format!("cannot keep what `prepare` installs in {store}; point XDG_CACHE_HOME at a folder of yours")
    };
    let _lock = wait_for_lock(machine, &entry).with_context(mend).blame_machine()?;
    if let Some(folder) = whole_attempt(&entry) {
        return Ok(folder);
    }
    remove_attempts(&entry);
    remove_unused(&store);
    // Under a new name, since the programs of a killed grader may take a moment to stop writing.
    let attempt = tempfile::Builder::new().prefix("at-").tempdir_in(&entry);
    let attempt = attempt.with_context(mend).blame_machine()?;
    fill(attempt.path())?;
    let folder = attempt.keep();
    files::write_durably(&entry.join(READY), files::name_of(&folder)).blame_machine()?;
    Ok(folder)
}

fn whole_attempt(entry: &Path) -> Option<PathBuf> {
    let ready = entry.join(READY);
    let folder = entry.join(fs::read_to_string(&ready).ok()?);
    let _ = File::open(ready).and_then(|file| file.set_modified(SystemTime::now()));
    folder.join(super::installing::PROJECT_FOLDER).is_dir().then_some(folder)
}

/// The system lets go of it when its holder ends, however that is.
fn wait_for_lock(machine: &Machine, entry: &Path) -> anyhow::Result<File> {
    fs::create_dir_all(entry)?;
    let lock = File::create(entry.join(LOCK))?;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => machine.require_not_cancelled()?,
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// What cannot be removed only takes space.
fn remove_attempts(entry: &Path) {
    let _ = fs::remove_file(entry.join(READY));
    for attempt in files::children(entry).unwrap_or_default().iter().filter(|path| path.is_dir()) {
        let _ = fs::remove_dir_all(attempt);
    }
}

fn remove_unused(store: &Path) {
    let age_of = |entry: &Path| entry.join(READY).metadata().ok()?.modified().ok()?.elapsed().ok();
    for entry in files::children(store).unwrap_or_default() {
        if age_of(&entry).is_some_and(|age| age > KEPT_UNUSED)
            && let Ok(lock) = File::create(entry.join(LOCK))
            && lock.try_lock().is_ok()
        {
            remove_attempts(&entry);
        }
    }
}
