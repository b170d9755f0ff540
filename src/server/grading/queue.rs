//! Whose turn it is: students in turn, each one's newest first, and regrades behind. No student has two submissions
//! running, so nobody's endless loops fill the machine.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::sync::{Notify, broadcast};

use super::QUIET_TRIES;
use base::parallel::lock;
use gradebook::received::Receipt;

#[derive(Clone)]
pub struct Job {
    /// The submission's.
    pub id: String,
    pub sender: String,
    pub assignment: String,
    /// It waits behind all of the students' own work.
    pub is_regrade: bool,
    /// How many times a fault of ours has stopped it.
    pub faults: u32,
    /// How many workers have died under it.
    pub deaths: u32,
    /// How many of its gradings have ended with times that did not settle.
    pub timings: u32,
}

/// Which jobs the one who asks can take.
type Accepts<'a> = &'a dyn Fn(&Job) -> bool;

#[derive(Clone, Copy, Serialize)]
pub struct Place {
    /// How many are graded before it.
    pub ahead: usize,
    /// The likely wait.
    pub seconds: u64,
}

pub struct Queue {
    waiting: Mutex<Waiting>,
    has_work: Condvar,
    /// The same, for whoever lends jobs to workers.
    changed: Notify,
    finished: broadcast::Sender<Arc<str>>,
}

#[derive(Default)]
struct Waiting {
    /// The senders who have work waiting, the next first.
    turns: VecDeque<String>,
    /// By sender, the newest last.
    own: HashMap<String, Vec<Job>>,
    /// The newest last.
    regrades: Vec<Job>,
    regrade_ids: HashSet<String>,
    /// Each with the time from which it may run again.
    resting: Vec<(Instant, Job)>,
    /// The ids of those that faults keep stopping.
    failing: HashSet<String>,
    /// By the submission's id: its sender, unless it is a regrade, and when it began.
    running: HashMap<String, (Option<String>, Instant)>,
    /// A running mean.
    usual_time: Duration,
    is_paused: bool,
}

/// No job begins until it is dropped.
pub struct Pause<'q>(&'q Queue);

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        lock(&self.0.waiting).is_paused = false;
        self.0.has_work.notify_all();
    }
}

impl Job {
    pub fn of(receipt: &Receipt) -> Self {
        let Receipt { id, sender, assignment, .. } = receipt.clone();
        Self { id, sender, assignment, is_regrade: false, faults: 0, deaths: 0, timings: 0 }
    }
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            waiting: Mutex::default(),
            has_work: Condvar::new(),
            changed: Notify::new(),
            finished: broadcast::Sender::new(1024),
        }
    }
}

impl Waiting {
    fn add(&mut self, job: Job) {
        self.resting.retain(|(_, other)| other.id != job.id);
        if job.is_regrade {
            return self.regrades.extend(self.regrade_ids.insert(job.id.clone()).then_some(job));
        }
        self.regrade_ids.remove(&job.id);
        let own = self.own.entry(job.sender.clone()).or_default();
        if own.is_empty() {
            self.turns.push_back(job.sender.clone());
        }
        if own.iter().all(|other| other.id != job.id) {
            own.push(job);
        }
    }

    fn take(&mut self, accepts: Accepts) -> Option<Job> {
        if self.is_paused {
            return None;
        }
        let now = Instant::now();
        for (_, job) in self.resting.extract_if(.., |(until, _)| *until <= now).collect::<Vec<_>>() {
            self.add(job);
        }
        let job = self.take_own(accepts).or_else(|| self.take_regrade(accepts))?;
        self.running.insert(job.id.clone(), ((!job.is_regrade).then(|| job.sender.clone()), now));
        Some(job)
    }

    /// Its sender's place among the turns, and its own among that sender's jobs.
    fn next_own(&self, accepts: Accepts) -> Option<(usize, usize)> {
        let is_free =
            |sender: &String| self.running.values().all(|(other, _)| other.as_ref() != Some(sender));
        self.turns.iter().enumerate().filter(|(_, sender)| is_free(sender)).find_map(|(turn, sender)| {
            let newest = self.own[sender].iter().rposition(accepts)?;
            (!self.running.contains_key(&self.own[sender][newest].id)).then_some((turn, newest))
        })
    }

    fn take_own(&mut self, accepts: Accepts) -> Option<Job> {
        let (turn, place) = self.next_own(accepts)?;
        let sender = self.turns.remove(turn)?;
        let own = self.own.get_mut(&sender)?;
        let job = own.remove(place);
        if own.is_empty() {
            self.own.remove(&sender);
        } else {
            self.turns.push_back(sender);
        }
        Some(job)
    }

    /// One that is running now waits for that to end, since it may be under an earlier course.
    fn next_regrade(&self, accepts: Accepts) -> Option<usize> {
        self.regrades.iter().rposition(|job| !self.running.contains_key(&job.id) && accepts(job))
    }

    fn take_regrade(&mut self, accepts: Accepts) -> Option<Job> {
        loop {
            let job = self.regrades.remove(self.next_regrade(accepts)?);
            if self.regrade_ids.remove(&job.id) {
                return Some(job);
            }
        }
    }
}

impl Queue {
    pub fn add(&self, job: Job) {
        let mut waiting = lock(&self.waiting);
        waiting.failing.remove(&job.id);
        waiting.add(job);
        self.tell_of_change();
    }

    pub fn tell_of_change(&self) {
        self.has_work.notify_one();
        self.changed.notify_one();
    }

    /// Returns when there may be another job to take.
    pub async fn changed(&self) {
        self.changed.notified().await;
    }

    pub fn add_later(&self, job: Job, rest: Duration) {
        lock(&self.waiting).resting.push((Instant::now() + rest, job));
    }

    /// Ends the rest of each job that a fault has stopped.
    pub fn retry_now(&self) {
        let mut waiting = lock(&self.waiting);
        for (until, _) in waiting.resting.iter_mut().filter(|(_, job)| job.faults > 0) {
            *until = Instant::now();
        }
    }

    /// If it waits as a regrade, it now waits as its student's own work.
    pub fn hurry(&self, job: Job) {
        if lock(&self.waiting).regrade_ids.contains(&job.id) {
            self.add(job);
        }
    }

    /// `None` if there is none within `patience`. The caller owes a [`Self::finish`].
    pub fn next(&self, patience: Duration, accepts: Accepts) -> Option<Job> {
        let mut waiting = lock(&self.waiting);
        if let Some(job) = waiting.take(accepts) {
            return Some(job);
        }
        self.has_work.wait_timeout(waiting, patience).ok()?.0.take(accepts)
    }

    /// [`Self::next`], with no wait.
    pub fn take(&self, accepts: Accepts) -> Option<Job> {
        lock(&self.waiting).take(accepts)
    }

    pub fn offers(&self, accepts: Accepts) -> bool {
        let waiting = lock(&self.waiting);
        waiting.next_own(accepts).is_some() || waiting.next_regrade(accepts).is_some()
    }

    /// With a `rest`, it runs again after that long.
    pub fn finish(&self, job: Job, rest: Option<Duration>) {
        let mut waiting = lock(&self.waiting);
        if let Some((_, began)) = waiting.running.remove(&job.id) {
            let known = Some(waiting.usual_time).filter(|time| !time.is_zero()).unwrap_or(began.elapsed());
            waiting.usual_time = (known * 7 + began.elapsed()) / 8;
        }
        // The sender's next one waits behind those who came while this one ran.
        if let Some(place) = waiting.turns.iter().position(|sender| *sender == job.sender) {
            waiting.turns.remove(place);
            waiting.turns.push_back(job.sender.clone());
        }
        if rest.is_some() && job.faults > QUIET_TRIES {
            waiting.failing.insert(job.id.clone());
        } else {
            waiting.failing.remove(&job.id);
        }
        let _ = self.finished.send(job.id.as_str().into());
        waiting.resting.extend(rest.map(|rest| (Instant::now() + rest, job)));
        self.tell_of_change();
    }

    /// In place of [`Self::finish`], for one that a worker did not grade. Its sender has not had a turn.
    pub fn put_back(&self, job: Job) {
        let (mut waiting, sender) = (lock(&self.waiting), job.sender.clone());
        waiting.running.remove(&job.id);
        if !job.is_regrade {
            waiting.add(job);
            waiting.turns.retain(|other| *other != sender);
            waiting.turns.push_front(sender);
        } else if waiting.own.get(&sender).is_none_or(|own| own.iter().all(|other| other.id != job.id)) {
            waiting.add(job);
        }
        self.tell_of_change();
    }

    pub fn waiting_jobs(&self) -> Vec<Job> {
        let waiting = lock(&self.waiting);
        let regrades = waiting.regrades.iter().filter(|job| waiting.regrade_ids.contains(&job.id));
        waiting.own.values().flatten().chain(regrades).cloned().collect()
    }

    /// Hears the id of each submission whose grading ends.
    pub fn listen(&self) -> broadcast::Receiver<Arc<str>> {
        self.finished.subscribe()
    }

    pub fn is_running(&self, id: &str) -> bool {
        lock(&self.waiting).running.contains_key(id)
    }

    pub fn is_failing(&self, id: &str) -> bool {
        lock(&self.waiting).failing.contains(id)
    }

    pub fn pause(&self) -> Pause<'_> {
        lock(&self.waiting).is_paused = true;
        Pause(self)
    }

    pub fn is_any_running(&self) -> bool {
        !lock(&self.waiting).running.is_empty()
    }

    pub fn running_for(&self, id: &str) -> Duration {
        lock(&self.waiting).running.get(id).map_or(Duration::ZERO, |(_, began)| began.elapsed())
    }

    /// How many are running, or could be.
    pub fn load(&self) -> usize {
        let waiting = lock(&self.waiting);
        waiting.running.len() + waiting.turns.len() + waiting.regrade_ids.len()
    }

    /// Whether any that is no regrade is running, or could be.
    pub fn has_own_work(&self) -> bool {
        let waiting = lock(&self.waiting);
        !waiting.turns.is_empty() || waiting.running.values().any(|(sender, _)| sender.is_some())
    }

    pub fn is_idle(&self) -> bool {
        self.load() == 0
    }

    /// `None` unless it waits as a student's own work. `workers` share the queue.
    pub fn place_of(&self, id: &str, workers: usize) -> Option<Place> {
        let waiting = lock(&self.waiting);
        let rounds_before = |sender: &String| waiting.own[sender].iter().rev().position(|job| job.id == id);
        let mut turns = waiting.turns.iter().enumerate();
        let (turn, rounds) = turns.find_map(|(turn, sender)| Some((turn, rounds_before(sender)?)))?;
        let before = |(other, sender): (usize, &String)| {
            waiting.own[sender].len().min(rounds + usize::from(other < turn))
        };
        let ahead: usize = waiting.turns.iter().enumerate().map(before).sum();
        let wait = waiting.usual_time * (ahead / workers.max(1) + 1) as u32;
        Some(Place { ahead, seconds: wait.as_secs_f64().ceil() as u64 })
    }
}
