//! Carrying out the erasure that is pending. Each step can be taken twice.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::tables;
use crate::app::App;
use crate::course::{self, Edition};
use crate::folder::{self, BEFORE_UPGRADES, Folder};
use crate::submissions::store;
use crate::{backup, books, git, log, lti, staff};
use base::files;
use gradebook::erasing::Plan;
use gradebook::received::Inbox;

pub const PENDING: &str = "erasing.json";
/// Why the server's last try failed.
pub const FAILURE: &str = "erasing-failure";
const TICK: Duration = Duration::from_millis(200);
const AFTER_A_FAILURE: Duration = Duration::from_secs(5);

pub fn pending(folder: &Folder) -> Result<Option<Plan>> {
    files::read_json(&folder.own(PENDING))
}

fn remove_folder(path: &Path) -> Result<()> {
    match path.exists() {
        true => std::fs::remove_dir_all(path).with_context(|| format!("cannot remove {}", path.display())),
        false => Ok(()),
    }
}

/// The caller has the turn to write the folder, and does that next.
fn erase(folder: &Folder, plan: &Plan) -> Result<()> {
    for (person, names) in plan.accounts(&folder.out)? {
        course::erase(folder, plan, &names)?;
        plan.erase_from(&folder.out, &names)?;
        folder.db.write(|db| {
            store::follow_receipts(db, &Inbox::of(&folder.out), &person.key)?;
            lti::erased::remember(db, &person.key)?;
            tables::erase(db, person, &names)?;
            staff::close_gaps(db)
        })?;
        remove_folder(&git::repository_of(folder, &person.key))?;
    }
    remove_folder(&folder.own(BEFORE_UPGRADES))
}

fn end(folder: &Folder) -> Result<()> {
    // A writing reads for long, and students would wait with this for it to end.
    books::take_turn(folder).and_then(|_turn| folder.db.compact())?;
    rustix::fs::syncfs(std::fs::File::open(&folder.out)?)?;
    let _ = std::fs::remove_file(folder.own(FAILURE));
    std::fs::remove_file(folder.own(PENDING))?;
    log::note("erased a student");
    Ok(())
}

/// For a command, where no server runs. It does nothing if one has started meanwhile.
pub fn finish_alone(folder: &Folder) -> Result<()> {
    let (_no_backup, _no_start) = (backup::take_turn(folder)?, course::take_turn(folder)?);
    if folder::is_served(&folder.out) {
        return Ok(());
    }
    backup::remove_left_over(folder);
    let Some(plan) = pending(folder)? else { return Ok(()) };
    books::take_turn(folder).and_then(|_turn| erase(folder, &plan))?;
    let latest = folder.db.read(course::latest_number)?.context("nothing is published yet")?;
    books::write_first(folder, Edition::open(folder, latest)?, 1)?;
    end(folder)
}

/// A folder that is half erased cannot be marked. The caller has the turn to publish.
pub fn finish_at_start(folder: &Folder) -> Result<()> {
    let Some(plan) = pending(folder)? else { return Ok(()) };
    let erased = books::take_turn(folder).and_then(|_turn| erase(folder, &plan));
    erased.context("cannot finish erasing a student")
}

/// For as long as the server runs.
pub fn watch(app: &App) {
    let mut next_try = Instant::now();
    while !app.stopping.is_cancelled() {
        if app.folder.own(PENDING).exists()
            && Instant::now() >= next_try
            && let Err(error) = finish_while_serving(app)
        {
            log::trouble("erasing a student", &error);
            let _ = files::write(&app.folder.own(FAILURE), format!("{error:#}"));
            next_try = Instant::now() + AFTER_A_FAILURE;
        }
        std::thread::sleep(TICK);
    }
}

fn wait_until(app: &App, holds: impl Fn() -> bool) -> Result<()> {
    while !holds() {
        anyhow::ensure!(!app.stopping.is_cancelled(), "the server is stopping, and goes on when it starts");
        std::thread::sleep(TICK / 10);
    }
    Ok(())
}

/// Work is taken all the while, and waits to be graded.
fn finish_while_serving(app: &App) -> Result<()> {
    let folder = &app.folder;
    let (_no_backup, _no_publishing) = (backup::take_turn(folder)?, course::take_turn(folder)?);
    let Some(plan) = pending(folder)? else { return Ok(()) };
    backup::remove_left_over(folder);
    let _paused = app.queue.pause();
    wait_until(app, || !app.queue.is_any_running())?;
    let round = || {
        books::write_after(app, || {
            let _no_other_change = app.teams.one_at_a_time();
            erase(folder, &plan).inspect(|()| app.journals.forget())
        })?;
        app.teams.forget();
        app.requests.close_desk();
        anyhow::Ok(Timestamp::now())
    };
    let forgotten = round()?;
    // A request that began earlier may yet save something in their name.
    wait_until(app, || app.clock.settled() > forgotten)?;
    round()?;
    end(folder)
}
