//! One hand-in of a class, with its result.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::intake::Entry;
use crate::fault::{Fault, Result, Unusable, apart};
use crate::grade::{Grader, Options, Report};
use crate::handin::{Handin, Scope};
use crate::language::{Languages, Source};
use crate::program::{Author, Plan};

/// How much of one student's source is kept for the pages and the search for copies.
const SOURCE_BYTES_KEPT: usize = 256 << 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Graded,
    BuildFailed,
    /// Refused, or without the sources that the exercise names.
    Unusable,
    Missing,
    /// A fault of ours or of the course. There is no mark.
    Error,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Graded {
    /// Its place in the whole class.
    pub(super) position: usize,
    pub name: String,
    pub id: Option<String>,
    pub flagged_late: bool,
    pub commit_time: Option<Timestamp>,
    /// The names in its team file.
    pub team: Vec<String>,
    pub status: Status,
    pub report: Option<Report>,
    pub error: Option<String>,
    pub sources: Vec<Source>,
}

impl Graded {
    pub(super) fn grade(grader: &Grader, entry: &Entry, options: Options) -> Self {
        let scope = Scope::of(grader.exercise);
        let mut graded = Self::ungraded(entry, None, &[], scope.languages);
        let attempt = entry.read(scope).and_then(|handin| {
            let plans = grader.planner.plans(&handin, Author::Student)?;
            graded = Self::ungraded(entry, Some(&handin), &plans, scope.languages);
            grader.grade_plans(&handin, &plans, options)
        });
        match apart(attempt)
            .and_then(|attempt| attempt.or_else(|unusable| grader.refuse(options.cases, unusable)))
        {
            Ok(report) => graded.with_report(report),
            Err(fault) => graded.with_error(&fault),
        }
    }

    fn with_report(self, mut report: Report) -> Self {
        let status = match &report.build_failure {
            Some(failure) if failure.is_unusable => Status::Unusable,
            Some(_) => Status::BuildFailed,
            None => Status::Graded,
        };
        report.keep_examples_only(0);
        // Times vary from run to run, and a gradebook must not.
        report.cases.iter_mut().for_each(|case| case.cost = None);
        Self { status, report: Some(report), ..self }
    }

    fn with_error(self, fault: &Fault) -> Self {
        Self { status: Status::Error, error: Some(fault.to_string()), ..self }
    }

    /// All that can be told of a hand-in without running it.
    pub fn ungraded(
        entry: &Entry,
        handin: Option<&Handin>,
        plans: &[Result<Plan, Unusable>],
        languages: &Languages,
    ) -> Self {
        let mut sources: Vec<Source> = Vec::new();
        for unit in plans.iter().flatten().flat_map(|plan| &plan.units) {
            sources.extend((!sources.contains(&unit.source)).then(|| unit.source.clone()));
        }
        if !plans.iter().any(Result::is_ok) {
            sources = handin.map(|handin| handin.sources(languages)).unwrap_or_default();
        }
        let mut room = SOURCE_BYTES_KEPT;
        for source in &mut sources {
            source.text.truncate(source.text.floor_char_boundary(room));
            source.text.shrink_to_fit();
            room -= source.text.len();
        }
        let team = handin.map(Handin::team).unwrap_or_default();
        Self {
            name: entry.name.clone(),
            id: entry.id.clone(),
            flagged_late: entry.flagged_late,
            team,
            sources,
            ..Self::default()
        }
    }
}
