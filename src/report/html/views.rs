//! One student and one pair of students, shaped for the templates.

use serde::Serialize;

use crate::class::{Graded, Row, Status};
use crate::finding::RuleStatus;
use crate::grade::Report;
use crate::language::Source;
use crate::messages::number;
use crate::report::explain::{Line, plain_text, remarks, warnings};
use crate::report::words::{cases_passed, fraction, not_run};
use crate::similarity::{Pair, Span};
use crate::text;

const PASSAGES_SHOWN: usize = 6;
const PASSAGE_LINES: usize = 80;

#[derive(Default, Serialize)]
pub struct StudentView {
    name: String,
    mark: String,
    status: String,
    page: Option<String>,
    remarks: Vec<String>,
    compiler: String,
    /// Name, points and a remark.
    groups: Vec<[String; 3]>,
    rules: Vec<RuleView>,
    mistakes: Vec<MistakeView>,
    /// Title, verdict, and whether it passed.
    cases: Vec<(String, String, bool)>,
    sources: Vec<Listing>,
}

#[derive(Serialize)]
struct RuleView {
    name: String,
    status: RuleStatus,
    label: String,
    penalty: String,
    message: String,
}

#[derive(Serialize)]
struct MistakeView {
    title: String,
    message: String,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Listing {
    title: String,
    numbers: String,
    code: String,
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

impl Listing {
    fn of(source: &Source, first_line: usize, count: usize) -> Self {
        let lines = source.text.lines().skip(first_line.saturating_sub(1)).take(count);
        let code: Vec<_> = lines.map(|line| text::brief(line.replace('\t', "    "), 400)).collect();
        let numbers: Vec<_> =
            (first_line..first_line + code.len()).map(|number| number.to_string()).collect();
        Self { title: text::visible(&source.path), numbers: numbers.join("\n"), code: code.join("\n") }
    }
}

impl StudentView {
    pub fn for_student(row: &Row) -> Self {
        let mut report = row.report.cloned();
        report.iter_mut().for_each(Report::conceal);
        let mut view = Self::new(row, report.as_ref());
        let cases =
            report.iter().filter(|report| report.build_failure.is_none()).flat_map(|report| &report.cases);
        view.cases =
            cases.map(|case| (case.title(), case.verdict().label().to_string(), case.passed())).collect();
        view
    }

    pub fn for_teacher(row: &Row) -> Self {
        let mut view = Self::new(row, row.report);
        view.page = Some(row.page.clone());
        view.remarks
            .extend((!row.teammates.is_empty()).then(|| t!("page.with", names = row.teammates.join(", "))));
        view.remarks.extend(row.notes.iter().map(text::visible));
        view.sources = row.sources.iter().map(|source| Listing::of(source, 1, usize::MAX)).collect();
        view
    }

    fn new(row: &Row, report: Option<&Report>) -> Self {
        let mut view = Self {
            name: row.student.clone(),
            mark: row.score.map_or("–".into(), |score| fraction(score, row.max_score)),
            status: standing(row),
            remarks: vec![row.summary()],
            ..Self::default()
        };
        let awaited = row.awaiting.iter().map(|item| &item.name);
        view.remarks
            .extend((!row.awaiting.is_empty()).then(|| t!("page.awaits", items = text::listed(awaited))));
        let Some(report) = report else { return view };
        view.remarks.extend(report.notes.iter().map(ToString::to_string));
        for (program, failure) in report.build_failures() {
            view.remarks.extend(program.map(|name| format!("{}: {}", not_run(Some(name)), failure.message)));
            view.compiler = format!("{}\n{}", view.compiler, failure.output).trim_matches('\n').into();
        }
        if report.build_failure.is_some() {
            return view;
        }
        view.compiler += &plain_text(&warnings(report));
        for group in &report.groups {
            let passed = cases_passed(group);
            view.groups.push([group.name.clone(), fraction(group.score, group.max_score), passed]);
        }
        for rule in &report.rules {
            let (status, message) = (rule.finding.status, rule.finding.message.to_string());
            let penalty =
                if rule.penalty > 0.0 { format!("-{}", number(rule.penalty)) } else { String::new() };
            view.rules.push(RuleView {
                name: rule.name.clone(),
                status,
                label: status.label().to_string(),
                penalty,
                message,
            });
        }
        for rule in report.rules.iter().filter(|rule| rule.finding.remarks.len() > 1) {
            view.mistakes.push(MistakeView {
                title: rule.name.clone(),
                message: rule.finding.message.to_string(),
                lines: remarks(&rule.finding),
            });
        }
        for mistake in report.mistakes() {
            view.mistakes.push(MistakeView {
                title: mistake.title(),
                message: mistake.example.message().to_string(),
                lines: mistake.lines(),
            });
        }
        view
    }
}

#[derive(Serialize)]
pub struct PairView {
    left: String,
    right: String,
    score: String,
    passages: Vec<[Option<Listing>; 2]>,
}

impl PairView {
    pub fn all(pairs: &[Pair], handins: &[Graded]) -> Vec<Self> {
        let listing = |handin: &Graded, span: &Span| {
            let source = handin.latest.sources.iter().find(|source| source.path == span.file)?;
            Some(Listing::of(
                source,
                span.first_line,
                (span.last_line + 1 - span.first_line).min(PASSAGE_LINES),
            ))
        };
        let view = |pair: &Pair| {
            let (left, right) = (&handins[pair.left], &handins[pair.right]);
            let passages = pair.passages.iter().take(PASSAGES_SHOWN);
            Self {
                left: left.name.clone(),
                right: right.name.clone(),
                score: format!("{:.2}", pair.score),
                passages: passages
                    .map(|passage| [listing(left, &passage.left), listing(right, &passage.right)])
                    .collect(),
            }
        };
        pairs.iter().map(view).collect()
    }
}
