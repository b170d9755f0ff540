//! A hand-in's files at one moment, with their result.

use serde::{Deserialize, Serialize};

use crate::fault::{Result, Unusable, apart};
use crate::files;
use crate::grade::{Grader, Options, Report, graded_files};
use crate::handin::Handin;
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
    /// The student need not do it. There is no mark.
    Excused,
    /// A fault of ours or of the course. There is no mark.
    Error,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Version {
    pub status: Status,
    pub report: Option<Report>,
    pub error: Option<String>,
    pub sources: Vec<Source>,
    /// Of the graded files.
    pub digest: Option<String>,
}

impl Version {
    /// `reading` is `None` where there is nothing to read. Also returns the files that the mark does not depend on.
    pub fn grade(grader: &Grader, reading: Result<Option<&Handin>>, options: Options) -> (Self, Vec<String>) {
        let (mut version, mut ignored) = (Self::default(), Vec::new());
        let Some(reading) = reading.transpose() else {
            return (Self { status: Status::Missing, ..version }, ignored);
        };
        let attempt = reading.and_then(|handin| {
            let plans = grader.planner.plans(handin, Author::Student)?;
            version.sources = sources_of(handin, &plans, &grader.exercise.programs[0].languages);
            let usable: Vec<_> =
                (0..).zip(&plans).filter_map(|(index, plan)| Some((index, plan.as_ref().ok()?))).collect();
            let graded = graded_files(handin, grader.exercise, &usable);
            let contents = graded.iter().flat_map(|path| [path.as_bytes(), &handin.files[*path].bytes]);
            version.digest = Some(files::digest(contents));
            // With no program, any file may be the one that was meant.
            ignored.extend(
                handin.files.keys().filter(|path| !usable.is_empty() && !graded.contains(path)).cloned(),
            );
            grader.grade_plans(handin, &plans, options)
        });
        match apart(attempt)
            .and_then(|attempt| attempt.or_else(|unusable| grader.refuse(options.cases, unusable)))
        {
            Ok(report) => (version.with_report(report), ignored),
            Err(fault) => {
                (Self { status: Status::Error, error: Some(fault.to_string()), ..version }, ignored)
            }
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
}

/// Those of its programs, or all where it has no program.
pub fn sources_of(handin: &Handin, plans: &[Result<Plan, Unusable>], languages: &Languages) -> Vec<Source> {
    let mut sources: Vec<Source> = Vec::new();
    for unit in plans.iter().flatten().flat_map(|plan| &plan.units) {
        sources.extend((!sources.contains(&unit.source)).then(|| unit.source.clone()));
    }
    if !plans.iter().any(Result::is_ok) {
        sources = handin.sources(languages);
    }
    let mut room = SOURCE_BYTES_KEPT;
    for source in &mut sources {
        source.text.truncate(source.text.floor_char_boundary(room));
        source.text.shrink_to_fit();
        room -= source.text.len();
    }
    sources
}
