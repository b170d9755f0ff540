//! Markdown, small enough for a GitHub step summary.

use super::explain::{Line, plain_text, quoted, remarks, warnings};
use super::words::{ReportView, cases_passed, conclusion, doubts, fraction, heading, not_run};
use crate::grade::Report;
use base::messages::{Lang, Message};

/// GitHub refuses a summary over 1 MiB.
pub const MOST_BYTES: usize = 1_000_000;

/// Entities, unlike backslashes, also stop links and mentions from forming.
fn escape(text: &str) -> String {
    let is_markup = |c: char| "\\`*_[]<>|&~$@!#".contains(c);
    let escaped: String =
        text.chars().map(|c| if is_markup(c) { format!("&#{};", c as u32) } else { c.into() }).collect();
    escaped.replace("://", "&#58;//")
}

/// Fenced by more backticks than the text has in a row.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest + 1).max(3));
    if text.is_empty() { String::new() } else { format!("{fence}text\n{text}{fence}\n\n") }
}

pub fn render(view: &ReportView) -> String {
    within(view, MOST_BYTES)
}

/// Whole blocks, for as long as they fit in `room` bytes.
pub fn within(view: &ReportView, room: usize) -> String {
    let lang = view.lang;
    let cut = format!("\n{}\n", words!(lang, "report.cut"));
    let mut page = String::new();
    for block in blocks(view.report, lang) {
        if page.len() + block.len() + cut.len() > room {
            return if page.is_empty() { page } else { page + &cut };
        }
        page += &block;
    }
    page + "\n"
}

fn failure_block(title: &str, message: &Message, details: &[Line], lang: Lang) -> String {
    format!("### {}\n\n→ {}\n\n{}", escape(title), escape(&message.words(lang)), code(&plain_text(details)))
}

/// The most useful first.
fn blocks(report: &Report, lang: Lang) -> Vec<String> {
    let mark = if report.passed() { "✅" } else { "❌" };
    let (conclusion, heading) = (escape(&conclusion(report, lang)), escape(&heading(report, lang)));
    let mut blocks = vec![format!("## {mark} {conclusion}\n\n{heading}\n\n")];
    blocks.extend(doubts(report, lang).iter().map(|doubt| format!("{}\n\n", escape(doubt))));
    blocks.extend(report.notes.iter().map(|note| format!("{}\n\n", escape(&note.words(lang)))));
    let (group, points) = (words!(lang, "report.group"), words!(lang, "report.points"));
    blocks.push(format!("| {group} | {points} | |\n|---|--:|---|\n"));
    blocks.extend(report.groups.iter().map(|group| {
        let passed = words!(lang, "report.cases-passed", passed = group.passed, total = group.total);
        let passed = if group.scale.is_some() { cases_passed(group, lang) } else { passed };
        format!("| {} | {} | {passed} |\n", escape(&group.name), fraction(group.score, group.max_score, lang))
    }));
    blocks.extend(report.rules.iter().map(|rule| {
        let penalty =
            if rule.penalty > 0.0 { format!("-{}", lang.number(rule.penalty)) } else { String::new() };
        let (status, message) = (rule.finding.status.label().words(lang), rule.finding.message.words(lang));
        format!("| {} | {penalty} | {status}: {} |\n", escape(&rule.name), escape(&message))
    }));
    blocks.push("\n".into());
    for (program, failure) in report.build_failures() {
        let output = if failure.output.is_empty() { Vec::new() } else { quoted(&failure.output) };
        blocks.push(failure_block(&not_run(program, lang), &failure.message, &output, lang));
    }
    for mistake in report.mistakes() {
        let message = mistake.example.message();
        blocks.push(failure_block(&mistake.title(lang), &message, &mistake.lines(lang), lang));
    }
    blocks.push(code(&plain_text(&warnings(report, lang))));
    blocks.extend(report.rules.iter().map(|rule| code(&plain_text(&remarks(&rule.finding)))));
    let (case, verdict) = (words!(lang, "report.case"), words!(lang, "report.verdict"));
    blocks.push(format!("| {case} | {verdict} |\n|---|---|\n"));
    for case in &report.cases {
        blocks.push(format!("| {} | {} |\n", escape(&case.title()), case.label().words(lang)));
    }
    blocks
}
