//! What comes of a build.

use std::sync::Arc;

use base::finding::{BuildFailure, Finding};
use sandbox::Outcome;
use serde::{Deserialize, Serialize};

use super::built::Program;
use super::code_lines::CodeLines;
use super::gaps;
use super::plan::Plan;

/// A failed build is a result like any other. It is no [`Fault`](base::fault::Fault).
#[derive(Serialize, Deserialize)]
pub enum Build<T> {
    Ready(T),
    Failed(BuildFailure),
}

/// A program, built with whatever calls it.
#[derive(Clone)]
pub struct Staged {
    pub plan: Arc<Plan>,
    pub program: Program,
    pub lines: Arc<CodeLines>,
    /// For each gap in the teacher's code, why it is there.
    pub gaps: Arc<Vec<Finding>>,
}

/// What one case runs, or why it cannot.
#[derive(Clone)]
pub enum Started {
    Ready(Arc<Staged>),
    Refused(Finding),
}

impl<T> Build<T> {
    pub fn ready(self) -> Option<T> {
        if let Self::Ready(built) = self { Some(built) } else { None }
    }

    pub fn as_ready(&self) -> Option<&T> {
        if let Self::Ready(built) = self { Some(built) } else { None }
    }

    pub fn failure(&self) -> Option<&BuildFailure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Build<U> {
        match self {
            Self::Ready(built) => Build::Ready(change(built)),
            Self::Failed(failure) => Build::Failed(failure),
        }
    }
}

impl Staged {
    /// With no case's code in it.
    pub fn plain(plan: &Arc<Plan>, program: Program) -> Arc<Self> {
        Arc::new(Self { plan: plan.clone(), program, lines: Arc::default(), gaps: Arc::default() })
    }

    pub fn new(plan: Plan, program: Program) -> Self {
        Self { plan: Arc::new(plan), program, lines: Arc::default(), gaps: Arc::default() }
    }

    /// Why a run failed, if what it printed shows that it got to a gap.
    pub fn gap_in(&self, printed: &[u8]) -> Option<Finding> {
        if self.gaps.is_empty() {
            return None;
        }
        self.gaps.get(gaps::gap_in(&String::from_utf8_lossy(printed))?).cloned()
    }

    /// The same, from either stream.
    pub fn gap_met(&self, outcome: &Outcome) -> Option<Finding> {
        self.gap_in(&outcome.stderr).or_else(|| self.gap_in(&outcome.stdout))
    }
}

impl Started {
    pub fn with_variables(mut self, variables: impl Iterator<Item = (String, String)>) -> Self {
        if let Self::Ready(staged) = &mut self {
            Arc::make_mut(staged).program.command.env.extend(variables);
        }
        self
    }
}
