//! All that is kept of one submission: its files, its time and its findings. It depends on no classmate.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::evidence::Kept;
use base::fault::{Fault, Result, Unusable};
use base::finding::Doubt;
use base::{digest, files, paths, text};
use engine::grade::{Grader, Grading, Options, Report, graded_files};
use engine::handin::{HandedOut, Handin};
use engine::program::{Author, Plan};
use engine::submission::{Submission, SubmissionTime};
use syntax::{Languages, Source, Syntax};

/// How much of one student's source is kept for the pages and the search for copies.
const SOURCE_BYTES_KEPT: usize = 256 << 10;
const DOCUMENT_BYTES_KEPT: usize = 128 << 10;
const MOST_DOCUMENTS: usize = 50;
const PROSE: [&str; 7] = ["md", "markdown", "txt", "rst", "tex", "org", "adoc"];
/// Besides prose, these are what a reviewer reads and no program does.
const REPORTS: [&str; 4] = ["pdf", "doc", "docx", "odt"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// Its marks are typed, and this one is not yet.
    NotEntered,
    /// A fault of ours or of the course. There is no mark.
    Error,
}

/// `None` where there is nothing to read.
type Reading = Result<Option<Submission>>;
type Graded<'a> = BTreeSet<&'a String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// The digest of each, by its path. Empty where they could not be read.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    pub time: Option<SubmissionTime>,
    pub commit: Option<String>,
    /// Its id, if the server took it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt: Option<String>,
    /// The digest on that receipt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt_digest: Option<String>,
    pub status: Status,
    pub report: Option<Report>,
    pub error: Option<String>,
    /// For an `error` that no further try will mend. Once that is settled, the submission is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Box<Doubt>>,
    pub sources: Vec<Source>,
    pub documents: Vec<Document>,
    /// Of the graded files.
    pub digest: Option<String>,
    /// `None` where an earlier release graded it. [`crate::evidence::Evidence`] reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Kept>,
    /// What [`Self::version`] has worked out.
    #[serde(skip)]
    pub(crate) version: OnceLock<String>,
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

impl Document {
    pub fn is_program(&self) -> bool {
        self.text.as_ref().is_some_and(|text| self.syntax.is_some() || text.starts_with("#!"))
    }
}

impl Record {
    pub(crate) fn missing() -> Self {
        Self { status: Status::Missing, ..Self::default() }
    }

    /// The path and text of each file that a reviewer can read.
    pub fn texts(&self) -> Vec<(&str, &str)> {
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

    /// A digest of what a reviewer reads: the graded files, and the reports. A review or a typed score holds for one.
    pub fn version(&self) -> &str {
        let is_read = |path: &str| {
            self.status == Status::Unusable
                || is_prose(path)
                || REPORTS.contains(&&*files::extension_of(path))
        };
        let reports = self.files.iter().filter(|(path, _)| is_read(path)).map(|(_, digest)| digest);
        self.version.get_or_init(|| match &self.digest {
            // A record of format 2 lists no files, so nothing is known of its reports.
            Some(digest) if self.files.is_empty() => digest.clone(),
            digest => digest::of_value(&(digest, Vec::from_iter(reports))),
        })
    }

    /// Whether a review that names `version` is of this submission. Earlier releases named the graded files alone.
    pub fn has_version(&self, version: &str) -> bool {
        version == self.version() || version == self.digest.as_deref().unwrap_or_default()
    }

    /// Of all its files. A declaration of authorship names it.
    pub fn whole_digest(&self) -> String {
        self.receipt_digest.clone().unwrap_or_else(|| digest::of_value(&(&self.files, &self.digest)))
    }

    /// From the cases and rules.
    pub fn automatic_score(&self) -> f64 {
        self.report.as_ref().map_or(0.0, |report| report.score)
    }

    /// Where `grader` has a cache, the evidence waits there until the record is saved.
    pub fn grade(grader: &Grader, reading: Reading, options: Options) -> Self {
        let Some(reading) = reading.transpose() else { return Self::missing() };
        let (mut record, mut read) = (Self::default(), None);
        let attempt = reading.and_then(|submission| {
            let submission = read.insert(submission);
            let handin = submission.handin();
            // After a fault, the teacher is still shown the files.
            let (report, plans) = match grader.grade(handin, options) {
                Ok(Grading { report, plans }) => (Ok(report), plans),
                Err(fault) => (Err(fault), grader.planner.plans(handin, Author::Student).unwrap_or_default()),
            };
            let graded = files_in(&plans, handin, grader);
            record = Self::of_files(submission, &plans, &graded, grader);
            report
        });
        let report = match attempt {
            Err(Fault::Student(unusable)) => grader.hold_unread(options.cases, unusable),
            other => other,
        };
        let handin = read.as_ref().map(Submission::handin);
        let kept = Kept::new(grader, handin, &record.files, options.cases, report.as_ref().ok());
        let kept = kept.map(|kept| record.evidence = kept);
        match report.and_then(|report| kept.map(|()| report)) {
            Ok(report) => record.with_report(report),
            Err(fault) => Self { status: Status::Error, error: Some(fault.to_string()), ..record },
        }
    }

    fn of_files(
        submission: &Submission,
        plans: &[Result<Plan, Unusable>],
        graded: &Graded,
        grader: &Grader,
    ) -> Self {
        let handin = submission.handin();
        let sources =
            sources_of(handin, plans, &grader.exercise.programs[0].languages, &[&grader.planner.given]);
        let contents = graded.iter().flat_map(|path| [path.as_bytes(), &handin.files[*path].bytes]);
        let digests = handin.files.iter().map(|(path, file)| (path.clone(), digest::of_parts([&file.bytes])));
        Self {
            files: digests.collect(),
            time: submission.time(),
            documents: documents_of(handin, &sources, graded, grader),
            sources,
            digest: Some(digest::of_parts(contents)),
            ..Self::default()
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
        report.cases.iter_mut().for_each(|case| (case.cost, case.transcript) = (None, None));
        Self { status, report: Some(report), ..self }
    }
}

/// Those that the mark depends on.
fn files_in<'a>(plans: &[Result<Plan, Unusable>], handin: &'a Handin, grader: &Grader) -> Graded<'a> {
    let usable = (0..).zip(plans).filter_map(|(program, plan)| Some((program, plan.as_ref().ok()?)));
    graded_files(handin, grader.exercise, &Vec::from_iter(usable))
}

/// Those of its programs, or all where it has no program, but none that is as the course has `given` it.
pub fn sources_of(
    handin: &Handin,
    plans: &[Result<Plan, Unusable>],
    languages: &Languages,
    given: &[&HandedOut],
) -> Vec<Source> {
    let mut sources: Vec<Source> = Vec::new();
    for unit in plans.iter().flatten().flat_map(|plan| &plan.units) {
        sources.extend((!sources.contains(&unit.source)).then(|| unit.source.clone()));
    }
    if !plans.iter().any(Result::is_ok) {
        sources = handin.sources(languages);
    }
    sources.retain(|source| {
        !handin.files.get(&source.path).is_some_and(|file| given.iter().any(|given| given.has(file)))
    });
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
fn documents_of(handin: &Handin, sources: &[Source], graded: &Graded, grader: &Grader) -> Vec<Document> {
    let mut others: Vec<_> =
        handin.files.iter().filter(|(path, _)| sources.iter().all(|source| source.path != **path)).collect();
    others.sort_by_key(|(path, _)| (!graded.contains(path), !is_prose(path)));
    let (mut documents, mut room) = (Vec::new(), DOCUMENT_BYTES_KEPT);
    for (path, file) in others.into_iter().filter(|(_, file)| !file.is_machine_code()).take(MOST_DOCUMENTS) {
        let text =
            (file.bytes.len() <= room && file.is_text()).then(|| text::clean(&file.bytes).into_owned());
        if text.is_none() || !grader.planner.given.has(file) {
            room = room.saturating_sub(text.as_ref().map_or(0, String::len));
            let syntax = grader.exercise.languages.of_name(path).map(|language| Syntax::of(language));
            documents.push(Document { path: path.clone(), text, syntax });
        }
    }
    documents
}
