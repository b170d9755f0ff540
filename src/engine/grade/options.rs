//! What is asked of one grading, and how it tells its progress.

use crate::course::Case;

#[derive(Clone, Copy)]
pub enum Event {
    /// This many more pieces of work are coming.
    Planned(usize),
    Finished,
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub cases: &'a [&'a Case],
    pub jobs: usize,
    /// Refuse a program that is not in the language of the exercise's `sources`.
    pub require_sources: bool,
    pub checks_rules: bool,
    pub listener: Listener<'a>,
}

impl<'a> Options<'a> {
    pub fn new(cases: &'a [&'a Case], jobs: usize) -> Self {
        Self { cases, jobs, require_sources: false, checks_rules: true, listener: &|_| () }
    }
}
