//! From a backup to a folder that can be served. All is unpacked aside and checked before any of it takes its place.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use flate2::bufread::MultiGzDecoder;
use tar::{Archive, Entry, EntryType};

use super::{ABOUT, About};
use crate::app::App;
use crate::db::Queries;
use crate::folder::{self, Folder, OWN};
use crate::{course, log, room};
use base::{files, text};

/// While it is in a folder, that is no server's.
pub const UNFINISHED: &str = ".tmp-restoring";
/// The time of the backup, from its restoring until the next start.
const RESTORED: &str = "restored";
/// The address of the server that was backed up.
const ORIGINAL: &str = "restored-from";
const EVER_RESTORED: &str = "was-restored";
const LARGEST_ABOUT: u64 = 1 << 16;
const DAMAGED: &str = "it is damaged or cut short; use another copy";

pub fn restore(file: &Path, out: &Path) -> Result<About> {
    let was_there = out.exists();
    let restored = restore_into(file, out);
    if restored.is_err() && !was_there {
        let _ = fs::remove_dir(out);
    }
    restored.with_context(|| format!("cannot restore {}", file.display()))
}

fn restore_into(file: &Path, out: &Path) -> Result<About> {
    let packed = File::open(file)?;
    files::create_durably(out)?;
    let (lock, aside) = (File::open(out)?, out.join(UNFINISHED));
    require_empty(out)?;
    ensure!(lock.try_lock().is_ok(), "another command is writing {}", out.display());
    if aside.exists() {
        fs::remove_dir_all(&aside)?;
    }
    fs::create_dir(&aside).with_context(|| format!("cannot write in {}", out.display()))?;
    let prepare = || {
        folder::close_to_others(&aside, 0o077)?;
        let about = unpack(packed, &aside)?;
        check(&aside, &about)?;
        rustix::fs::syncfs(&lock)?;
        folder::close(out).map(|()| about)
    };
    let about = prepare().inspect_err(|_| drop(fs::remove_dir_all(&aside)))?;
    for entry in fs::read_dir(&aside)?.collect::<std::io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), out.join(entry.file_name()))?;
    }
    fs::remove_dir(&aside)?;
    Ok(lock.sync_all().map(|()| about)?)
}

/// A new disk has a `lost+found`.
fn require_empty(out: &Path) -> Result<()> {
    ensure!(!folder::is_served(out), "a server keeps {}; restore into a new folder", out.display());
    for entry in fs::read_dir(out)? {
        let name = entry?.file_name();
        let is_harmless = name == UNFINISHED || name == "lost+found";
        ensure!(is_harmless, "{} is not empty; move it away, or name a new folder", out.display());
    }
    Ok(())
}

fn unpack(packed: File, top: &Path) -> Result<About> {
    let mut archive = Archive::new(MultiGzDecoder::new(BufReader::new(packed)));
    let mut entries = archive.entries()?;
    let first = entries.next().and_then(Result::ok).filter(|first| *first.path_bytes() == *ABOUT.as_bytes());
    let about = read_about(first.context("it is no backup of gabarito's, or its start is damaged")?)?;
    let needed = text::format_size(about.bytes);
    ensure!(about.bytes < room::free_in(top), "it needs {needed}, and the disk has less");
    let mut left = about.bytes;
    for entry in entries {
        let mut entry = entry.context(DAMAGED)?;
        left = left.checked_sub(entry.size()).context(DAMAGED)?;
        unpack_one(&mut entry, top)?;
    }
    // The checksum comes last.
    std::io::copy(&mut archive.into_inner(), &mut std::io::sink()).context(DAMAGED)?;
    ensure!(left == 0, DAMAGED);
    Ok(about)
}

fn read_about(entry: impl Read) -> Result<About> {
    let json: serde_json::Value = serde_json::from_reader(entry.take(LARGEST_ABOUT)).context(DAMAGED)?;
    let later = "a later gabarito made it; restore it with that one";
    ensure!(json["format"].as_u64() <= Some(super::FORMAT.into()), later);
    let about: About = serde_json::from_value(json).context(DAMAGED)?;
    ensure!(about.database <= crate::db::Db::VERSION, later);
    Ok(about)
}

/// It makes no link and replaces nothing, so no path leads out of `top`.
fn unpack_one(entry: &mut Entry<impl Read>, top: &Path) -> Result<()> {
    let (inner, header) = (entry.path().context(DAMAGED)?.into_owned(), entry.header());
    let name = text::brief(entry.path_bytes(), 200);
    let is_inside = inner.components().all(|part| matches!(part, Component::Normal(_)));
    let foreign = || format!("it holds `{name}`, which no backup of gabarito's would");
    ensure!(is_inside && !inner.starts_with(UNFINISHED), foreign());
    let (path, failure) = (top.join(&inner), || format!("cannot write `{name}`"));
    match header.entry_type() {
        EntryType::Directory => return fs::create_dir_all(&path).with_context(failure),
        EntryType::Regular => fs::create_dir_all(files::folder_of(&path)).with_context(failure)?,
        _ => bail!(foreign()),
    }
    let mode = if files::has_run_bit(header.mode().context(DAMAGED)?) { 0o777 } else { 0o666 };
    let time =
        UNIX_EPOCH.checked_add(Duration::from_secs(header.mtime().context(DAMAGED)?)).context(DAMAGED)?;
    let mut file =
        File::options().write(true).create_new(true).mode(mode).open(path).with_context(failure)?;
    match std::io::copy(entry, &mut file) {
        Err(error) if error.raw_os_error().is_some() => Err(error).with_context(failure),
        copied => copied.context(DAMAGED).and_then(|_| Ok(file.set_modified(time)?)),
    }
}

fn check(top: &Path, about: &About) -> Result<()> {
    let folder = Folder::open_as_it_is(top).context(DAMAGED)?;
    let verdict = folder.db.read(|db| db.one("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)));
    ensure!(verdict.context(DAMAGED)?.as_deref() == Some("ok"), DAMAGED);
    let latest = folder.db.read(course::latest_number)?.context(DAMAGED)?;
    ensure!(top.join(OWN).join(course::PUBLISHED).join(latest.to_string()).is_dir(), DAMAGED);
    folder.db.set(RESTORED, &about.began.to_string())
}

/// The first start after a restore cannot know what the server went on to do after its backup.
pub fn at_start(folder: &Folder) -> Result<()> {
    let Some(time) = folder.db.setting(RESTORED)? else { return Ok(()) };
    let former = folder.db.setting("url")?.unwrap_or_default();
    folder.db.write(|db| {
        // Any of these may have been ended or used since.
        db.run("DELETE FROM credentials WHERE kind = 'session'", [])?;
        db.run("DELETE FROM lti_tickets", [])?;
        // Under the same id it would take results that are meant for the server that was backed up.
        db.run("DELETE FROM settings WHERE name = ?", [crate::workers::ID_SETTING])?;
        // Those about a review were sent a moment later. An invitation that was has lost its link, and goes again.
        db.run("UPDATE letters SET due = NULL WHERE assignment IS NOT NULL AND trouble IS NULL", [])?;
        // A platform may have been sent other marks since, even where there was none.
        db.run("UPDATE lti_scores SET is_unsure = 1, due = 0", [])?;
        db.run("INSERT OR IGNORE INTO settings VALUES (?, ?)", [ORIGINAL, &former])?;
        db.run("REPLACE INTO settings VALUES (?, 'true')", [EVER_RESTORED])?;
        db.run("DELETE FROM settings WHERE name = ?", [RESTORED])
    })?;
    log::note(format_args!("restored from the backup of {time}; all that came after it is lost"));
    Ok(())
}

/// At another address it may be only a trial, whose old marks must not replace the real server's on a platform.
pub fn may_be_a_trial(app: &App) -> Result<bool> {
    Ok(app.db().setting(ORIGINAL)?.is_some_and(|original| original != app.url.as_str()))
}

/// On a teacher's word.
pub fn end_trial(app: &App) -> Result<()> {
    app.db().write(|db| db.run("DELETE FROM settings WHERE name = ?", [ORIGINAL]).map(drop))
}

pub fn was_restored(db: &rusqlite::Connection) -> Result<bool> {
    Ok(db.one("SELECT 1 FROM settings WHERE name = ?", [EVER_RESTORED], |_| Ok(()))?.is_some())
}
