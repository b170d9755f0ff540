//! Putting the latest edition to use. A running server does that itself, and says how it went through the database.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

use super::edition::Edition;
use super::repository::CourseRepository;
use crate::app::App;
use crate::folder::Folder;
use crate::{books, class, grading};

/// The number of the edition that the server answers from.
const IN_USE: &str = "edition";
/// The number of one that it could not take up, a space, and why.
const FAILURE: &str = "edition-failure";
const PATIENCE: Duration = Duration::from_secs(300);

/// The caller has the turn to publish, so no server is starting.
pub fn is_served(folder: &Folder) -> Result<bool> {
    Ok(folder.try_lock("serve")?.is_none())
}

/// Returns once the results folder, and the server if one runs, follow it.
pub fn put_to_use(folder: &Folder, edition: &Edition, jobs: usize) -> Result<()> {
    let (number, began) = (edition.number.to_string(), Instant::now());
    while folder.db.setting(IN_USE)?.as_ref() != Some(&number) {
        if !is_served(folder)? {
            let _writing = books::take_turn(folder)?;
            return class::write(folder, edition, Timestamp::now(), jobs, &mut |_| Ok(())).map(drop);
        }
        if let Some(cause) =
            folder.db.setting(FAILURE)?.unwrap_or_default().strip_prefix(&format!("{number} "))
        {
            bail!("{cause}; the server keeps trying");
        }
        ensure!(began.elapsed() < PATIENCE, "the server does not answer; restart it");
        std::thread::sleep(Duration::from_millis(25));
    }
    Ok(())
}

/// What follows from an edition's coming into use, and from each start.
pub fn take_up(app: &App) -> Result<()> {
    let edition = app.current().edition.clone();
    edition.hide_from(&app.runner)?;
    for assignment in edition.term.assignments.iter().filter(|own| own.is_served()) {
        app.inbox.create(&assignment.name)?;
    }
    grading::queue_all_without_result(app)?;
    CourseRepository::open(&app.folder)?.follow()?;
    app.db().set(IN_USE, &edition.number.to_string())
}

pub fn tell_of_failure(folder: &Folder, number: i64, cause: &str) {
    // The cause may be that nothing can be written.
    let _ = folder.db.set(FAILURE, &format!("{number} {cause}"));
}
