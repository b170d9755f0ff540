//! One student's work, shaped for the templates.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Serialize;

use super::listing::{self, Listing};
use super::pictures::PictureView;
use super::points::{self, PointsLine};
use base::messages::{Lang, Message};
use base::text;
use engine::grade::{CaseResult, Report, StudentReport};
use engine::report::explain::{Line, plain_text, remarks, warnings};
use engine::report::words::{in_words, not_run};
use gradebook::{Feedback, Mark, PlacedComment, Record, Row, Status, mistakes};

const LINES_AROUND_A_COMMENT: usize = 2;

#[derive(Default, Serialize)]
pub struct StudentView {
    name: String,
    mark: String,
    status: String,
    provisional: bool,
    page: Option<String>,
    pub remarks: Vec<String>,
    pub compiler: String,
    pub points: Vec<PointsLine>,
    comments: Vec<CommentView>,
    pub mistakes: Vec<MistakeView>,
    /// Title, verdict, and its class in the style sheet.
    cases: Vec<(String, String, &'static str)>,
    files: Vec<Listing>,
    /// Handed-in files that cannot be shown.
    pub others: String,
}

#[derive(Serialize)]
pub struct MistakeView {
    /// The same for all who made it.
    pub key: String,
    is_hidden: bool,
    is_waived: bool,
    title: String,
    pub message: String,
    pub lines: Vec<Line>,
    pictures: Vec<PictureView>,
}

#[derive(Serialize)]
pub struct CommentView {
    text: String,
    pub place: String,
    /// Its line, after those that lead up to it.
    pub code: Option<Listing>,
    outdated: bool,
}

pub fn status_label(status: Status) -> Message {
    match status {
        Status::Graded => say!("status.graded"),
        Status::BuildFailed => say!("status.build-failed"),
        Status::Unusable => say!("status.unusable"),
        Status::Missing => say!("status.missing"),
        Status::Excused => say!("status.excused"),
        Status::NotEntered => say!("status.not-entered"),
        Status::Error => say!("status.error"),
    }
}

/// With whether the mark may still change.
pub fn status_in_words(mark: &Mark, lang: Lang) -> String {
    let (status, provisional) = (status_label(mark.status).words(lang), words!(lang, "status.provisional"));
    match (mark.provisional, mark.status) {
        (false, _) => status,
        (true, Status::Graded) => provisional,
        (true, _) => format!("{status}, {provisional}"),
    }
}

impl CommentView {
    /// `files` are the hand-in's, each with its path.
    pub fn of(comment: &PlacedComment, files: &[(&str, &str)], lang: Lang) -> Self {
        let place = comment.file.as_deref().zip(comment.line);
        let code = |(path, line): (&str, usize)| match files.iter().find(|(own, _)| *own == path) {
            Some((_, text)) if !comment.outdated => {
                let first = line.saturating_sub(LINES_AROUND_A_COMMENT).max(1);
                Listing::of(path, text, first, line + 1 - first)
            }
            _ => Listing::of_line(path, comment.code.as_deref().unwrap_or_default(), line),
        };
        let in_words = |(path, line): (&str, usize)| {
            let source = files.iter().find(|(own, _)| *own == path).map_or("", |(_, text)| *text);
            super::place_in_words(lang, &text::visible(path), source, line)
        };
        Self {
            text: comment.text.lines().map(listing::escaped).collect::<Vec<_>>().join("\n"),
            place: place.map(in_words).unwrap_or_default(),
            code: place.map(code),
            outdated: comment.outdated,
        }
    }
}

impl StudentView {
    pub fn for_student(Feedback { student, mark, report, files }: &Feedback, lang: Lang) -> Self {
        let report = report.as_ref().map(|report| with_hidden_cases_in_words(report, lang));
        let cases =
            report.iter().filter(|report| report.build_failure.is_none()).flat_map(|report| &report.cases);
        let line = |(index, case): (usize, &CaseResult)| match case.earns_all() {
            false if mark.ruled.waived_cases.contains(&index) => {
                (case.title(), words!(lang, "page.waived"), "waived")
            }
            earns_all if let Some(measure) = case.measure => {
                let title = format!("{}: {}", case.title(), measure.words().words(lang));
                (title, case.verdict().label().words(lang), if earns_all { "pass" } else { "review" })
            }
            passed => {
                (case.title(), case.verdict().label().words(lang), if passed { "pass" } else { "fail" })
            }
        };
        let cases = cases.enumerate().map(line).collect();
        Self { cases, ..Self::new(student, mark, report.as_deref(), files, lang) }
    }

    pub fn for_teacher(row: &Row, lang: Lang) -> Self {
        let files = row.files().into_iter().map(|(path, text)| Listing::of(path, text, 1, usize::MAX));
        Self { page: Some(row.page.clone()), files: files.collect(), ..Self::for_reviewer(row, lang) }
    }

    /// Without the files, which the desk shows in its own way.
    pub fn for_reviewer(row: &Row, lang: Lang) -> Self {
        let mut view = Self::new(&row.student, &row.mark, row.report, &row.files(), lang);
        let names = row.teammates.join(", ");
        view.remarks.extend((!names.is_empty()).then(|| words!(lang, "page.with", names = names)));
        view.remarks.extend(in_words(&row.notes, lang).iter().map(text::visible));
        view.remarks.extend(row.record.is_some_and(Record::is_cut).then(|| words!(lang, "page.cut")));
        let documents = row.record.iter().flat_map(|record| &record.documents);
        view.others = text::listed(documents.filter(|file| file.text.is_none()).map(|file| &file.path));
        view
    }

    fn new(name: &str, mark: &Mark, report: Option<&Report>, files: &[(&str, &str)], lang: Lang) -> Self {
        let mut view = Self {
            name: name.into(),
            mark: super::mark_in(lang, mark.score, Some(mark.max_score)),
            status: status_in_words(mark, lang),
            provisional: mark.provisional,
            remarks: vec![mark.summary(lang)],
            comments: mark.comments.iter().map(|comment| CommentView::of(comment, files, lang)).collect(),
            ..Self::default()
        };
        let items = text::listed(&mark.awaiting);
        view.remarks.extend((!items.is_empty()).then(|| words!(lang, "page.awaits", items = items)));
        let Some(report) = report else { return view };
        view.points = points::lines(mark, report, lang);
        view.remarks.extend(in_words(&report.notes, lang));
        for (program, failure) in report.build_failures() {
            let why = failure.message.words(lang);
            view.remarks.extend(program.map(|_| format!("{}: {why}", not_run(program, lang))));

            view.compiler = format!("{}\n{}", view.compiler, failure.output).trim_matches('\n').into();
        }
        if report.build_failure.is_none() {
            view.compiler += &plain_text(&warnings(report, lang));
            view.mistakes = mistakes_in(report, mark, lang);
        }
        view
    }
}

/// On a page they read "hidden case 1", and are numbered through all suites.
fn with_hidden_cases_in_words(shown: &StudentReport, lang: Lang) -> Cow<'_, Report> {
    let (mut report, mut numbers) = (Cow::Borrowed(&**shown), HashMap::new());
    for (index, case) in shown.cases.iter().enumerate().filter(|(_, case)| case.hidden) {
        let next = numbers.len() + 1;
        let number = *numbers.entry(&case.name).or_insert(next);
        report.to_mut().cases[index].name = words!(lang, "page.hidden-case", number = number);
    }
    report
}

fn mistakes_in(report: &Report, mark: &Mark, lang: Lang) -> Vec<MistakeView> {
    let is_waived = |case: &&CaseResult| {
        mark.ruled.waived_cases.iter().any(|&index| std::ptr::eq(*case, &report.cases[index]))
    };
    let of_rules =
        report.rules.iter().filter(|rule| rule.finding.remarks.len() > 1).map(|rule| MistakeView {
            key: mistakes::of_rule(rule).key,
            is_hidden: false,
            is_waived: mark.ruled.waived_rules.contains(&rule.name),
            title: rule.name.clone(),
            message: rule.finding.message.words(lang),
            lines: remarks(&rule.finding),
            pictures: Vec::new(),
        });
    let of_cases = report.mistakes().into_iter().map(|mistake| MistakeView {
        key: mistakes::of_cases(&mistake).key,
        is_hidden: mistake.example.hidden,
        is_waived: mistake.cases.iter().all(is_waived),
        title: mistake.title(lang),
        message: mistake.example.message().words(lang),
        lines: mistake.lines(lang),
        pictures: PictureView::all_of(mistake.example.evidence(), lang),
    });
    of_rules.chain(of_cases).collect()
}
