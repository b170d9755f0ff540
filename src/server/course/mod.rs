//! The published course. Each publishing makes an [`Edition`]: a copy that nothing changes, so a half-made edit reaches
//! nobody.

mod edition;
mod history;
mod preparing;

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::app::App;
use crate::folder::Folder;
pub(crate) use edition::Edition;
pub use history::{Publishing, history, latest_number, moved_by};
pub use preparing::Origin;
use sandbox::Runner;

/// Returns the new edition's number, once it is in use.
pub fn publish(folder: &Folder, bundled: &[(&str, &[u8])], runner: &Arc<Runner>, jobs: usize) -> Result<i64> {
    let _only_one = folder.try_lock("publish")?.context("another `gabarito publish` is running")?;
    let old = Edition::open(folder, folder.db.read(latest_number)?.unwrap_or_default())?;
    let cases = Some(std::path::Path::new(&old.course_label)).filter(|path| path.is_absolute());
    let (origin, number) =
        (Origin { term_file: old.term.path(), cases, bundled, lang: old.lang }, old.number + 1);
    let edition = preparing::prepare(folder, number, &origin, runner, jobs)?;
    folder.db.write(|db| history::add(db, number, "", "", &[]))?;
    while folder.db.setting("edition")? != Some(number.to_string()) {
        if let Some(_stopped) = folder.try_lock("serve")? {
            return crate::books::write(folder, Arc::new(edition), jobs).map(|_| number);
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    Ok(number)
}

pub(crate) fn publish_first(
    folder: &Folder,
    origin: &Origin,
    runner: &Arc<Runner>,
    jobs: usize,
) -> Result<Edition> {
    let edition = preparing::prepare(folder, 1, origin, runner, jobs)?;
    folder.db.write(|db| history::add(db, 1, "", "", &[]))?;
    Ok(edition)
}

/// What follows from an edition's coming into use, and from each start.
pub(crate) fn take_up(app: &App) -> Result<()> {
    let edition = app.current().edition.clone();
    edition.hide_from(&app.runner)?;
    for assignment in edition.term.assignments.iter().filter(|own| own.is_served()) {
        app.inbox.create(&assignment.name)?;
    }
    crate::grading::queue_all_without_result(app)?;
    app.db().set("edition", &edition.number.to_string())
}
