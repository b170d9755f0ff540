//! The workers, on the staff's first page.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use super::roll::{Declined, Roll, Worker};
use crate::app::App;
use crate::workers::wire::VERSION;
use base::text;

const LONGEST_CAUSE: usize = 300;

/// For its templates. `None` with no broker. A cause may name paths and hidden cases, so it is the teacher's.
pub fn overview(app: &App, is_teacher: bool) -> Option<Value> {
    let (workers, waiting) = (app.workers.as_ref()?, app.queue.waiting_jobs());
    let roll = workers.roll();
    let show = |cause: &str| is_teacher.then(|| text::brief(cause, LONGEST_CAUSE));
    let mut unattended: BTreeMap<_, usize> = BTreeMap::new();
    for job in waiting.iter().filter(|_| app.jobs == 0) {
        if roll.trouble.is_some() || roll.fit().all(|worker| worker.has_declined(job)) {
            let decline = roll.fit().find_map(|worker| worker.decline_of(job));
            *unattended.entry((&job.assignment, decline.and_then(|own| show(&own.cause)))).or_default() += 1;
        }
    }
    let unattended = unattended
        .into_iter()
        .map(|((name, cause), count)| json!({"name": name, "cause": cause, "count": count}));
    let all = roll.workers.values().sorted_by_key(|worker| &worker.about.name);
    Some(json!({
        "is_cut_off": roll.trouble.is_some(),
        "trouble": roll.trouble.as_deref().and_then(show),
        "version": VERSION,
        "all": all.map(|worker| row_of(&roll, worker, show)).collect_vec(),
        "unattended": unattended.collect_vec(),
    }))
}

fn row_of(roll: &Roll, worker: &Worker, show: impl Fn(&str) -> Option<String>) -> Value {
    let about = &worker.about;
    let cannot = worker.declines.iter().filter_map(|(what, decline)| match what {
        Declined::Assignment(name) => Some((name, show(&decline.cause))),
        Declined::Submission(_) => None,
    });
    json!({
        "name": text::brief(&about.name, 80),
        "other_version": (!worker.is_fit()).then(|| text::brief(&about.version, 40)),
        "slots": about.slots,
        "running": roll.loans.values().filter(|loan| loan.worker == about.id).count(),
        "languages": about.languages.join(", "),
        "cannot": cannot.sorted().map(|(name, cause)| json!({"name": name, "cause": cause})).collect_vec(),
    })
}
