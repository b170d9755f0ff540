//! The published course. Each publishing makes an [`Edition`]: a copy that nothing changes, so a half-made edit reaches
//! nobody.
//!
//! It comes from the teacher's own files, by [`publish`], or from what was pushed or frozen, by the page. Both make a
//! `publishing::Attempt`; start there.

mod checking;
mod copying;
mod edition;
mod erasing;
mod exercise_files;
mod freezing;
mod history;
mod origin;
mod page;
mod preparing;
mod preview;
mod proposals;
mod publishing;
mod pushing;
mod regrading;
mod repository;
mod safeguards;
mod sources;
mod switching;
mod undoing;

use std::fs::File;
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::folder::Folder;
use crate::http::Route;
use crate::{log, submissions};
use base::messages::Lang;
pub(crate) use checking::PASSED;
pub(crate) use edition::{ALL as PUBLISHED, Edition, remove_old};
pub(crate) use erasing::erase;
pub(crate) use exercise_files::files_of;
use gradebook::received::Inbox;
pub(crate) use history::latest_digest;
pub use history::{Publishing, Signature, history, latest_number, moved_by};
pub use origin::Origin;
use origin::OwnFiles;
pub(crate) use origin::remembered_term_file;
pub use preview::Preview;
pub(crate) use proposals::Proposals;
use publishing::Attempt;
pub(crate) use regrading::Regraded;
pub(crate) use repository::FOLDER as REPOSITORY;
use sandbox::Runner;
use sources::Source;
pub(crate) use switching::{take_up, tell_of_failure};

pub(crate) const TEMPLATES: &[(&str, &str)] = &templates!("course/" from "": "publish.html", "preview.html");
pub(crate) const STYLES: &str = include_str!("publish.css");

/// Whether the server last started with `--jobs 0`.
const RUNS_NO_STUDENT: &str = "runs-no-student";

/// What `gabarito publish` is asked.
pub struct Request<'r> {
    pub origin: Origin<'r>,
    /// `None` for a dry run.
    pub signature: Option<Signature>,
    /// It may undo what was published on the page.
    pub overwrites: bool,
    pub jobs: usize,
    /// It was given `--jobs`, and so may run students' programs even where the server does not.
    pub insists: bool,
}

pub(crate) fn routes() -> Vec<Route> {
    page::routes().into_iter().chain(pushing::routes()).collect()
}

/// One publishing runs at a time, and none while a server starts. It lasts as long as the file is open.
pub(crate) fn take_turn(folder: &Folder) -> Result<File> {
    folder.lock("publish")
}

impl Signature {
    /// Of whoever runs this process.
    pub fn of_shell(why: &str) -> Self {
        let user = ["SUDO_USER", "USER", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        Self { author: user.map_or("shell".into(), |user| format!("{user} (shell)")), why: why.trim().into() }
    }
}

/// From the teacher's own files, whether or not the server is running. `tell_of_wait` is called if another has the turn.
pub fn publish(
    folder: &Folder,
    request: Request,
    runner: Runner,
    tell_of_wait: impl FnOnce(),
) -> Result<Preview> {
    let Request { origin, signature, overwrites, jobs, insists } = request;
    let runs_students = insists || folder.db.setting(RUNS_NO_STUDENT)?.as_deref() != Some("true");
    let free_turn = folder.try_lock("publish")?;
    if free_turn.is_none() {
        tell_of_wait();
    }
    let _turn = free_turn.map_or_else(|| take_turn(folder), Ok)?;
    runner.close(&folder.out)?;
    if !switching::is_served(folder)? {
        submissions::recover(folder, &Inbox::of(&folder.out))?;
    }
    let source =
        Source::OwnFiles { files: OwnFiles::find(folder, &origin)?, bundled: origin.bundled, overwrites };
    let attempt = Attempt {
        folder,
        runner: &Arc::new(runner),
        jobs,
        runs_students,
        source,
        signature: signature.as_ref(),
    };
    attempt.run(|edition| switching::put_to_use(folder, &edition, jobs))
}

/// The edition that a server starts with. Only its first start publishes. The caller has the turn.
pub(crate) fn at_start(
    folder: &Folder,
    origin: &Origin,
    runner: &Arc<Runner>,
    jobs: usize,
) -> Result<Edition> {
    let (runs_students, jobs) = (jobs > 0, jobs.max(1));
    folder.db.set(RUNS_NO_STUDENT, &(!runs_students).to_string())?;
    let files = OwnFiles::find(folder, origin)?;
    if let Some(number) = folder.db.read(latest_number)? {
        if files.term_file.exists() {
            files.remember(folder)?;
        }
        let edition = Edition::open(folder, number)?;
        tell_of_edits(folder, &files, origin, &edition)?;
        return Ok(edition);
    }
    log::note("checking the course for its first edition, which can take some minutes");
    let (source, signature) =
        (Source::OwnFiles { files, bundled: origin.bundled, overwrites: false }, Signature::of_shell(""));
    let preview = Attempt { folder, runner, jobs, runs_students, source, signature: Some(&signature) }
        .run(|_| Ok(()))?;
    let problems = preview.problems.iter().map(|problem| problem.words(Lang::En)).join("\n");
    ensure!(problems.is_empty(), "the course cannot be published\n{problems}");
    preview.remarks.iter().for_each(|remark| log::note(format_args!("warning: {}", remark.words(Lang::En))));
    Edition::open(folder, 1)
}

fn tell_of_edits(folder: &Folder, files: &OwnFiles, origin: &Origin, edition: &Edition) -> Result<()> {
    let published = folder.db.read(history::last_from_shell)?.map(|last| last.own_files);
    let now = sources::list_own(folder, files, origin.bundled).and_then(|listing| listing.copy(None));
    let (number, file) = (edition.number, files.term_file.display());
    match now {
        Ok(now) if Some(&now) == published.as_ref() && files.lang == edition.lang => {}
        Ok(_) => log::note(format_args!(
            "warning: {file} or its course has edits that are not published, so edition {number} is served; run `gabarito publish --out {}`",
            folder.out.display()
        )),
        Err(error) => log::note(format_args!(
            "warning: edition {number} is served; your files are not published, and cannot be: {error:#}"
        )),
    }
    Ok(())
}
