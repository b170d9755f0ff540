//! Where runs can see each other, those of hidden cases and all the others take turns on the machine.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use base::parallel::lock;

/// A side keeps the machine this long after its last run. Workers then change sides together, and stay in parallel.
const LINGERING: Duration = Duration::from_millis(3);
/// After this wait, the other side starts no more runs.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Turns {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The threads that are at work on a hidden case.
    hidden_workers: Vec<ThreadId>,
    is_hiddens_turn: bool,
    is_claimed_by_other_side: bool,
    running: usize,
    last_end: Option<(Instant, ThreadId)>,
}

/// A run's right to be on the machine.
pub struct Turn<'a>(&'a Turns);

impl Turns {
    pub fn as_hidden<T>(&self, work: impl FnOnce() -> T) -> T {
        let worker = thread::current().id();
        lock(&self.state).hidden_workers.push(worker);
        let result = work();
        let workers = &mut lock(&self.state).hidden_workers;
        if let Some(index) = workers.iter().position(|known| *known == worker) {
            workers.swap_remove(index);
        }
        result
    }

    pub fn wait(&self) -> Turn<'_> {
        let (worker, since, mut state) = (thread::current().id(), Instant::now(), lock(&self.state));
        let is_hidden = state.hidden_workers.contains(&worker);
        loop {
            if state.is_hiddens_turn != is_hidden {
                state.is_claimed_by_other_side |= since.elapsed() > PATIENCE;
                let lingers =
                    state.last_end.is_some_and(|(end, by)| by != worker && end.elapsed() < LINGERING);
                if state.running == 0 && (state.is_claimed_by_other_side || !lingers) {
                    (state.is_hiddens_turn, state.is_claimed_by_other_side) = (is_hidden, false);
                    self.changed.notify_all();
                }
            }
            if state.is_hiddens_turn == is_hidden && !state.is_claimed_by_other_side {
                state.running += 1;
                return Turn(self);
            }
            state = self.changed.wait_timeout(state, LINGERING).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.running -= 1;
        state.last_end = Some((Instant::now(), thread::current().id()));
    }
}
