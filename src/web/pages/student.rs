//! One student's work, shaped for the templates.

use serde::Serialize;

use super::listing::{self, Listing};
use super::points::{self, PointsLine};
use base::text;
use engine::grade::Report;
use engine::report::explain::{Line, plain_text, remarks, warnings};
use engine::report::words::{fraction, not_run};
use gradebook::review::PlacedComment;
use gradebook::{Row, Status, mistakes};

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
    /// Title, verdict, and whether it passed.
    cases: Vec<(String, String, bool)>,
    files: Vec<Listing>,
    /// Handed-in files that cannot be shown.
    pub others: String,
}

#[derive(Serialize)]
pub struct MistakeView {
    /// The same for all who made it.
    pub key: String,
    is_hidden: bool,
    title: String,
    pub message: String,
    pub lines: Vec<Line>,
}

#[derive(Serialize)]
pub struct CommentView {
    text: String,
    pub place: String,
    /// Its line, after those that lead up to it.
    pub code: Option<Listing>,
    outdated: bool,
}

pub fn status_label(status: Status) -> String {
    match status {
        Status::Graded => t!("status.graded"),
        Status::BuildFailed => t!("status.build-failed"),
        Status::Unusable => t!("status.unusable"),
        Status::Missing => t!("status.missing"),
        Status::Excused => t!("status.excused"),
        Status::Error => t!("status.error"),
    }
}

/// Its status, and whether the mark may still change.
pub fn standing(row: &Row) -> String {
    match (row.provisional, row.status) {
        (false, status) => status_label(status),
        (true, Status::Graded) => t!("status.provisional"),
        (true, status) => format!("{}, {}", status_label(status), t!("status.provisional")),
    }
}

impl CommentView {
    pub fn of(comment: &PlacedComment, row: &Row) -> Self {
        let place = comment.file.as_deref().zip(comment.line);
        let files = row.version.map(|version| version.files()).unwrap_or_default();
        let code = |(path, line): (&str, usize)| match files.iter().find(|(own, _)| *own == path) {
            Some((_, text)) if !comment.outdated => {
                let first = line.saturating_sub(LINES_AROUND_A_COMMENT).max(1);
                Listing::of(path, text, first, line + 1 - first)
            }
            _ => Listing::of_line(path, comment.code.as_deref().unwrap_or_default(), line),
        };
        Self {
            text: comment.text.lines().map(listing::escaped).collect::<Vec<_>>().join("\n"),
            place: place
                .map(|(path, line)| t!("page.place", file = text::visible(path), line = line))
                .unwrap_or_default(),
            code: place.map(code),
            outdated: comment.outdated,
        }
    }
}

impl StudentView {
    pub fn for_student(row: &Row) -> Self {
        let report = row.report.cloned().map(as_students_see_it);
        let mut view = Self::new(row, report.as_ref());
        let cases =
            report.iter().filter(|report| report.build_failure.is_none()).flat_map(|report| &report.cases);
        view.cases =
            cases.map(|case| (case.title(), case.verdict().label().to_string(), case.passed())).collect();
        view
    }

    pub fn for_teacher(row: &Row) -> Self {
        let files = row.version.iter().flat_map(|version| version.files());
        Self {
            page: Some(row.page.clone()),
            files: files.map(|(path, text)| Listing::of(path, text, 1, usize::MAX)).collect(),
            ..Self::for_reviewer(row)
        }
    }

    /// Without the files, which the desk shows in its own way.
    pub fn for_reviewer(row: &Row) -> Self {
        let mut view = Self::new(row, row.report);
        view.remarks
            .extend((!row.teammates.is_empty()).then(|| t!("page.with", names = row.teammates.join(", "))));
        view.remarks.extend(row.notes.iter().map(text::visible));
        view.remarks.extend(row.version.filter(|version| version.is_cut()).map(|_| t!("page.cut")));
        let documents = row.version.iter().flat_map(|version| &version.documents);
        view.others = text::listed(documents.filter(|file| file.text.is_none()).map(|file| &file.path));
        view
    }

    fn new(row: &Row, report: Option<&Report>) -> Self {
        let mut view = Self {
            name: row.student.clone(),
            mark: row.score.map_or("–".into(), |score| {
                fraction(score, row.max_score, base::messages::Lang::current())
            }),
            status: standing(row),
            provisional: row.provisional,
            remarks: vec![row.summary()],
            comments: row.comments.iter().map(|comment| CommentView::of(comment, row)).collect(),
            ..Self::default()
        };
        let awaited = row.awaiting.iter().map(|item| &item.name);
        view.remarks
            .extend((!row.awaiting.is_empty()).then(|| t!("page.awaits", items = text::listed(awaited))));
        let Some(report) = report else { return view };
        view.points = points::lines(row, report);
        view.remarks.extend(report.notes.iter().map(ToString::to_string));
        for (program, failure) in report.build_failures() {
            view.remarks.extend(program.map(|name| {
                format!("{}: {}", not_run(Some(name), base::messages::Lang::current()), failure.message)
            }));
            view.compiler = format!("{}\n{}", view.compiler, failure.output).trim_matches('\n').into();
        }
        if report.build_failure.is_none() {
            view.compiler += &plain_text(&warnings(report, base::messages::Lang::current()));
            view.mistakes = mistakes_in(report);
        }
        view
    }
}

/// A hidden case's name often tells its input.
fn as_students_see_it(mut report: Report) -> Report {
    report.conceal();
    let mut hidden = Vec::new();
    for case in report.cases.iter_mut().filter(|case| case.hidden) {
        let known = hidden.iter().position(|name| *name == case.name).unwrap_or(hidden.len());
        hidden.extend((known == hidden.len()).then(|| case.name.clone()));
        case.name = t!("page.hidden-case", number = known + 1);
    }
    report
}

fn mistakes_in(report: &Report) -> Vec<MistakeView> {
    let of_rules =
        report.rules.iter().filter(|rule| rule.finding.remarks.len() > 1).map(|rule| MistakeView {
            key: mistakes::of_rule(rule).key,
            is_hidden: false,
            title: rule.name.clone(),
            message: rule.finding.message.to_string(),
            lines: remarks(&rule.finding),
        });
    let of_cases = report.mistakes().into_iter().map(|mistake| MistakeView {
        key: mistakes::of_cases(&mistake).key,
        is_hidden: mistake.example.hidden,
        title: mistake.title(base::messages::Lang::current()),
        message: mistake.example.message().to_string(),
        lines: mistake.lines(base::messages::Lang::current()),
    });
    of_rules.chain(of_cases).collect()
}
