//! The changes that teachers look at on the page. Each is previewed, and published, behind their requests.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::freezing::Freeze;
use super::history::{self, Signature};
use super::preview::Preview;
use super::publishing::Attempt;
use super::sources::Source;
use super::switching;
use crate::app::App;
use base::fault::catching_panics;
use base::parallel::lock;

/// Students go on handing in, so an older preview is worked out again when it is next looked at.
const FRESH_FOR: SignedDuration = SignedDuration::from_mins(5);

#[derive(Default)]
pub struct Proposals {
    stages: Mutex<HashMap<Proposal, Stage>>,
    changed: Condvar,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proposal {
    /// The edition that it would replace.
    pub base: i64,
    pub edit: Edit,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Edit {
    /// A commit.
    Pushed(String),
    Freeze(Freeze),
}

#[derive(Clone)]
pub enum Stage {
    Checking,
    Previewed(Arc<Preview>, Timestamp),
    Publishing,
}

impl Proposal {
    /// It starts on the preview, unless there is a fresh one.
    pub fn stage(&self, app: &App) -> Stage {
        let mut stages = lock(&app.proposals.stages);
        match stages.get(self) {
            Some(Stage::Previewed(_, time)) if time.duration_until(Timestamp::now()) > FRESH_FOR => {}
            Some(stage) => return stage.clone(),
            None => {}
        }
        let is_pushed = |own: &Self| matches!(own.edit, Edit::Pushed(_));
        let is_overtaken = |other: &Self| other.base < self.base || (is_pushed(other) && is_pushed(self));
        stages.retain(|other, stage| matches!(stage, Stage::Publishing) || !is_overtaken(other));
        stages.insert(self.clone(), Stage::Checking);
        self.work_behind(app, None);
        Stage::Checking
    }

    pub fn forget_preview(&self, app: &App) {
        lock(&app.proposals.stages)
            .retain(|other, stage| other != self || !matches!(stage, Stage::Previewed(..)));
    }

    /// Returns false unless a preview has found nothing against it.
    pub fn start_publishing(&self, app: &App, signature: Signature) -> bool {
        let mut stages = lock(&app.proposals.stages);
        match stages.get(self) {
            Some(Stage::Previewed(preview, _)) if preview.problems.is_empty() => {
                stages.insert(self.clone(), Stage::Publishing);
                self.work_behind(app, Some(signature));
                true
            }
            // After a double click.
            other => matches!(other, Some(Stage::Publishing)),
        }
    }

    /// Until no work on it is left, or the time is up.
    pub fn wait(&self, app: &App, longest: Duration) {
        let is_busy = |stages: &mut HashMap<Self, Stage>| {
            matches!(stages.get(self), Some(Stage::Checking | Stage::Publishing))
        };
        drop(app.proposals.changed.wait_timeout_while(lock(&app.proposals.stages), longest, is_busy));
    }

    fn work_behind(&self, app: &App, signature: Option<Signature>) {
        let (proposal, app) = (self.clone(), app.clone());
        std::thread::spawn(move || {
            let attempt = catching_panics(|| proposal.attempt(&app, signature.as_ref()));
            let preview = attempt.unwrap_or_else(|error| Preview {
                problems: vec![format!("{error:#}").into()],
                ..Preview::default()
            });
            if let Some(stage) = lock(&app.proposals.stages).get_mut(&proposal) {
                *stage = Stage::Previewed(Arc::new(preview), Timestamp::now());
            }
            app.proposals.changed.notify_all();
        });
    }

    fn attempt(&self, app: &App, signature: Option<&Signature>) -> Result<Preview> {
        let (folder, _turn) = (&app.folder, super::take_turn(&app.folder)?);
        let is_wanted = lock(&app.proposals.stages).contains_key(self);
        if !is_wanted || folder.db.read(history::latest_number)? != Some(self.base) {
            return Ok(Preview { problems: vec![say!("publish.stale")], ..Preview::default() });
        }
        let source = match &self.edit {
            Edit::Pushed(commit) => Source::Pushed(commit),
            Edit::Freeze(freeze) => Source::Freeze(freeze),
        };
        // The rest of the machine is for the students' own work.
        let jobs = (app.jobs / 2).max(1);
        Attempt { folder, runner: &app.runner, jobs, runs_students: app.jobs > 0, source, signature }
            .run(|edition| switching::put_to_use(folder, &edition, jobs))
    }
}
