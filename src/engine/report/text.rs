//! The report for a terminal.

use anstyle::{AnsiColor, Style};

use super::explain::{Line, Tone, quoted, remarks, warnings};
use super::words::{ReportView, cases_passed, conclusion, doubts, fraction, heading, not_run};
use crate::grade::{CaseResult, Report};
use base::finding::RuleStatus;
use base::messages::Lang;
use base::text;

const MISTAKES_SHOWN: usize = 8;
/// Longer names push their own line's columns, and no one else's.
const WIDEST_NAME: usize = 52;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const UNSURE: Style = AnsiColor::Yellow.on_default();
pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn paint_lines(lines: &[Line]) -> String {
    let style = |tone| match tone {
        Tone::Plain => Style::new(),
        Tone::Label => DIM,
        Tone::Expected => GOOD,
        Tone::Actual => BAD,
    };
    lines.iter().map(|line| format!("  {}\n", paint(style(line.tone), &line.text))).collect()
}

/// The arrow keeps a message that starts with a student's file name from starting the line.
pub fn sentence(message: impl std::fmt::Display) -> String {
    format!("  → {message}\n")
}

fn widest(texts: impl Iterator<Item = String>) -> usize {
    texts.map(|text| text.chars().count()).max().unwrap_or(0).min(WIDEST_NAME)
}

pub fn render(view: &ReportView) -> String {
    let ReportView { report, lang, .. } = *view;
    let mut page = format!("{}\n", paint(BOLD, heading(report, lang)));
    report.notes.iter().for_each(|note| page += &format!("{}\n", note.words(lang)));
    page += "\n";
    for (program, failure) in report.build_failures() {
        page += &format!("{}\n", paint(BAD.bold(), not_run(program, lang)));
        page += &sentence(failure.message.words(lang));
        if !failure.output.is_empty() {
            page += &paint_lines(&quoted(&failure.output));
        }
        page += if report.build_failure.is_none() { "\n" } else { "" };
    }
    if report.build_failure.is_none() {
        page += &case_lines(report, lang);
        page += &mistakes(view);
        let warnings = paint_lines(&warnings(report, lang));
        page += &if warnings.is_empty() { warnings } else { format!("\n{warnings}") };
        page += &rules(report, lang);
    }
    if let Some(score) = report.score_without_werror {
        page += &format!("\n{}\n", words!(lang, "class.without-werror", score = lang.number(score)));
    }
    page += &format!("\n{}", groups(report, lang));
    doubts(report, lang).iter().for_each(|doubt| page += &format!("{}\n", paint(UNSURE, doubt)));
    let style = match () {
        () if report.is_in_doubt() => UNSURE,
        () if report.passed() => GOOD,
        () => BAD,
    };
    page + &paint(style.bold(), conclusion(report, lang)) + "\n"
}

fn case_lines(report: &Report, lang: Lang) -> String {
    let verdict_width = widest(report.cases.iter().map(|case| case.verdict().label().words(lang)));
    let name_width = widest(report.cases.iter().map(CaseResult::title));
    let line = |case: &CaseResult| {
        let verdict = format!("{:verdict_width$}", case.verdict().label().words(lang));
        let style = match () {
            () if case.earns_all() => GOOD,
            () if case.passed() => UNSURE,
            () => BAD,
        };
        let verdict = paint(style, verdict);
        let cost = case.cost.filter(|cost| cost.memory_kib > 0 && case.passed());
        let cost = cost
            .map(|cost| format!("{:6.0} ms {:6.1} MiB", cost.cpu_ms.ceil(), cost.memory_kib as f64 / 1024.0));
        let earned = case.finding.as_ref().filter(|finding| finding.credit > 0.0);
        let remark = (case.measure.map(|measure| measure.words().words(lang)))
            .or(cost)
            .or(earned.map(|finding| finding.label().words(lang)))
            .or(case.cause().map(ToString::to_string))
            .unwrap_or_default();
        format!("  {verdict}  {:name_width$}  {}\n", case.title(), paint(DIM, remark))
    };
    report.cases.iter().map(line).collect()
}

fn mistakes(view: &ReportView) -> String {
    let (mistakes, lang) = (view.report.mistakes(), view.lang);
    let mut page = String::new();
    for mistake in mistakes.iter().take(MISTAKES_SHOWN) {
        page += &format!("\n{}\n", paint(BAD.bold(), mistake.title(lang)));
        page += &sentence(mistake.example.message().words(lang));
        page += &paint_lines(&mistake.lines(lang));
        let commands =
            if mistake.example.evidence().is_some() { (view.reproduce)(mistake.example) } else { Vec::new() };
        if !commands.is_empty() {
            page += &format!("  {}\n", paint(DIM, words!(lang, "report.reproduce")));
            commands.iter().for_each(|command| page += &format!("    $ {}\n", text::visible(command)));
        }
    }
    if mistakes.len() > MISTAKES_SHOWN {
        page +=
            &format!("\n{}\n", words!(lang, "report.more-mistakes", count = mistakes.len() - MISTAKES_SHOWN));
    }
    page
}

fn rules(report: &Report, lang: Lang) -> String {
    if report.rules.is_empty() {
        return String::new();
    }
    let status_width = widest(report.rules.iter().map(|rule| rule.finding.status.label().words(lang)));
    let name_width = widest(report.rules.iter().map(|rule| rule.name.clone()));
    let mut page = format!("\n{}\n", paint(BOLD, words!(lang, "report.rules")));
    for rule in &report.rules {
        let style = match rule.finding.status {
            RuleStatus::Pass => GOOD,
            RuleStatus::Fail => BAD,
            RuleStatus::Skipped | RuleStatus::Review => UNSURE,
        };
        let status = paint(style, format!("{:status_width$}", rule.finding.status.label().words(lang)));
        page += &format!("  {status}  {:name_width$}  {}\n", rule.name, rule.finding.message.words(lang));
        page += &paint_lines(&remarks(&rule.finding));
    }
    page
}

fn groups(report: &Report, lang: Lang) -> String {
    let of_groups = report
        .groups
        .iter()
        .map(|group| (&group.name, fraction(group.score, group.max_score, lang), cases_passed(group, lang)));
    let of_rules = report.broken_rules().map(|rule| {
        (&rule.name, format!("-{}", lang.number(rule.penalty)), words!(lang, "report.broken-rule"))
    });
    let rows: Vec<_> = of_groups.chain(of_rules).collect();
    let width = widest(rows.iter().map(|(name, ..)| name.to_string()));
    let mut page = format!("{}\n", paint(BOLD, words!(lang, "report.points")));
    for (name, points, remark) in rows {
        page += &format!("  {name:width$}  {points:>11}  {}\n", paint(DIM, remark));
    }
    page + "\n"
}
