//! Keeping the gradebook, the worksheet and the students' pages in step with the reviews.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use super::Desk;
use base::parallel::lock;
use gradebook::results;

const TICK: Duration = Duration::from_millis(200);
/// A large term takes seconds to write, and should leave the machine to its reviewer most of the time.
const REST_FOR_EACH_SECOND: u32 = 4;

/// The flag is set when a signal asks the desk to close. A second signal ends it at once.
pub fn listen_for_closing() -> Result<Arc<AtomicBool>> {
    let told_to_close = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        flag::register_conditional_default(signal, told_to_close.clone())?;
        flag::register(signal, told_to_close.clone())?;
    }
    Ok(told_to_close)
}

/// `complain` hears of each failure but the last, which is returned.
pub fn keep_results_fresh(desk: &Desk, told_to_close: &AtomicBool, complain: impl Fn(&str)) -> Result<()> {
    let pages = desk.pages(desk.lang_of_results());
    let refresh = || results::refresh(&desk.root, desk.jobs, pages);
    let (mut written, mut rest_until) = (None, Instant::now());
    while !told_to_close.load(Ordering::Relaxed) {
        let stamp = Some(desk.stamp_of_reviews());
        if stamp != written && Instant::now() >= rest_until {
            let started = Instant::now();
            let trouble = refresh().err().map(|error| format!("{error:#}"));
            trouble.iter().for_each(|trouble| complain(trouble));
            *lock(&desk.trouble) = trouble;
            (written, rest_until) = (stamp, Instant::now() + started.elapsed() * REST_FOR_EACH_SECOND);
        }
        std::thread::sleep(TICK);
    }
    // Held to the end, so that no action comes after the last writing.
    let _no_commands = desk.commands.write();
    let is_fresh = lock(&desk.trouble).is_none() && written == Some(desk.stamp_of_reviews());
    if is_fresh { Ok(()) } else { refresh() }
}
