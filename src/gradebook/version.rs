//! A hand-in's files at one moment, with their result.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use base::fault::{Result, Unusable, apart};
use base::{digest, files, paths, text};
use engine::grade::{Grader, Options, Report, graded_files};
use engine::handin::Handin;
use engine::program::{Author, Plan};
use syntax::{Languages, Source, Syntax};

/// How much of one student's source is kept for the pages and the search for copies.
const SOURCE_BYTES_KEPT: usize = 256 << 10;
const DOCUMENT_BYTES_KEPT: usize = 128 << 10;
const MOST_DOCUMENTS: usize = 50;
const PROSE: [&str; 7] = ["md", "markdown", "txt", "rst", "tex", "org", "adoc"];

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
    pub documents: Vec<Document>,
    /// Of the graded files.
    pub digest: Option<String>,
}

/// A handed-in file that is no source of the program, such as a report.
#[derive(Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    /// `None` where only its name is kept.
    pub text: Option<String>,
    /// `None` unless it is in a language.
    syntax: Option<Syntax>,
}

impl Version {
    /// The path and text of each file that a reviewer can read.
    pub fn files(&self) -> Vec<(&str, &str)> {
        let documents = self.documents.iter().filter_map(|file| Some((&*file.path, file.text.as_deref()?)));
        self.sources.iter().map(|source| (&*source.path, &*source.text)).chain(documents).collect()
    }

    pub fn syntax_of(&self, path: &str) -> Option<&Syntax> {
        let source = self.sources.iter().find(|source| source.path == path).map(|source| &source.syntax);
        source.or_else(|| self.documents.iter().find(|file| file.path == path)?.syntax.as_ref())
    }

    /// Whether some of the source was too long to keep.
    pub fn is_cut(&self) -> bool {
        self.sources.iter().map(|source| source.text.len() + char::MAX.len_utf8()).sum::<usize>()
            > SOURCE_BYTES_KEPT
    }

    /// `reading` is `None` where there is nothing to read. Also returns the files that the mark does not depend on.
    pub fn grade(grader: &Grader, reading: Result<Option<&Handin>>, options: Options) -> (Self, Vec<String>) {
        let (mut version, mut ignored) = (Self::default(), Vec::new());
        let Some(reading) = reading.transpose() else {
            return (Self { status: Status::Missing, ..version }, ignored);
        };
        let attempt = reading.and_then(|handin| {
            let engine::grade::Grading { report, plans } = grader.grade(handin, options)?;
            version.sources = sources_of(handin, &plans, &grader.exercise.programs[0].languages);
            let usable = usable(&plans);
            let graded = graded_files(handin, grader.exercise, &usable);
            version.documents = documents_of(handin, &version.sources, &graded, grader);
            let contents = graded.iter().flat_map(|path| [path.as_bytes(), &handin.files[*path].bytes]);
            version.digest = Some(digest::of_parts(contents));
            // With no program, any file may be the one that was meant.
            ignored.extend(
                handin.files.keys().filter(|path| !usable.is_empty() && !graded.contains(path)).cloned(),
            );
            Ok(report)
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

/// Each with the index of its program.
fn usable(plans: &[Result<Plan, Unusable>]) -> Vec<(usize, &Plan)> {
    (0..).zip(plans).filter_map(|(index, plan)| Some((index, plan.as_ref().ok()?))).collect()
}

/// A digest of the graded files, whatever folder they are in. `None` where there is no program.
pub fn graded_content(grader: &Grader, handin: &Handin) -> Result<Option<String>> {
    let plans = grader.planner.plans(handin, Author::Student)?;
    let graded = graded_files(handin, grader.exercise, &usable(&plans));
    let contents =
        graded.iter().flat_map(|path| [paths::name_of(path).as_bytes(), &handin.files[*path].bytes]);
    Ok(plans.iter().any(Result::is_ok).then(|| digest::of_parts(contents)))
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

pub fn is_prose(path: &str) -> bool {
    PROSE.contains(&&*files::extension_of(path)) || paths::name_of(path).eq_ignore_ascii_case("readme")
}

/// Graded files come first, then prose. What the course handed out is not the student's to be read.
fn documents_of(
    handin: &Handin,
    sources: &[Source],
    graded: &BTreeSet<&String>,
    grader: &Grader,
) -> Vec<Document> {
    let mut others: Vec<_> =
        handin.files.iter().filter(|(path, _)| sources.iter().all(|source| source.path != **path)).collect();
    others.sort_by_key(|(path, _)| (!graded.contains(path), !is_prose(path)));
    let (mut documents, mut room) = (Vec::new(), DOCUMENT_BYTES_KEPT);
    for (path, file) in others.into_iter().filter(|(_, file)| !file.is_machine_code()).take(MOST_DOCUMENTS) {
        let text =
            (file.bytes.len() <= room && file.is_text()).then(|| text::clean(&file.bytes).into_owned());
        if text.is_none() || !grader.planner.course_texts.contains(&digest::of_text(&file.bytes)) {
            room = room.saturating_sub(text.as_ref().map_or(0, String::len));
            let syntax = grader.exercise.languages.of_name(path).map(|language| Syntax::of(language));
            documents.push(Document { path: path.clone(), text, syntax });
        }
    }
    documents
}
