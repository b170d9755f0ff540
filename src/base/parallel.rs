//! Work spread over threads, with results in the order of the items.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

/// Applies `work` to every item on up to `jobs` threads. The first error stops new work.
pub fn try_map<T: Sync, R: Send, E: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    if jobs <= 1 || items.len() <= 1 {
        return items.iter().map(work).collect();
    }
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_index(items.len(), jobs, &|index| {
        let result = work(&items[index]);
        lock(&results[index]).insert(result).is_ok()
    });
    results.iter().filter_map(|result| lock(result).take()).collect()
}

/// Until `work` gives false. It is not generic, so that the threads' code is compiled once.
fn for_each_index(count: usize, jobs: usize, work: &(dyn Fn(usize) -> bool + Sync)) {
    let next = AtomicUsize::new(0);
    let worker = || {
        while let Some(index) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < count) {
            if !work(index) {
                next.store(count, Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs.min(count)).map(|_| scope.spawn(worker)).collect();
        for thread in threads {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}

pub fn map<T: Sync, R: Send>(items: &[T], jobs: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let Ok(results) = try_map(items, jobs, |item| Ok::<_, std::convert::Infallible>(work(item)));
    results
}

/// A panic elsewhere already ends the run, so poisoning adds nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value worked out at most once, by the first thread that asks. An error is not kept.
pub struct Lazy<T> {
    value: OnceLock<T>,
    computing: Mutex<()>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), computing: Mutex::new(()) }
    }
}

impl<T> Lazy<T> {
    pub fn known(value: T) -> Self {
        Self { value: value.into(), computing: Mutex::new(()) }
    }

    pub fn get<E>(&self, compute: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        let _computing = lock(&self.computing);
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let value = compute()?;
        Ok(self.value.get_or_init(|| value))
    }
}

/// A [`Lazy`] value for each key. Work on one key keeps no other waiting.
pub struct LazyMap<K, T>(Mutex<HashMap<K, Arc<Lazy<T>>>>);

impl<K, T> Default for LazyMap<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T: Clone> LazyMap<K, T> {
    pub fn get<E>(&self, key: K, compute: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let value = lock(&self.0).entry(key).or_default().clone();
        value.get(compute).cloned()
    }
}
