//! Markdown, small enough for a GitHub step summary.

use super::explain::{Line, plain_text, quoted, remarks, warnings};
use super::words::{Graded, conclusion, fraction, heading, not_run};
use crate::grade::Report;
use base::messages::{Message, number};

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

pub fn render(graded: &Graded) -> String {
    within(graded, MOST_BYTES)
}

/// Whole blocks, for as long as they fit in `room` bytes.
pub fn within(graded: &Graded, room: usize) -> String {
    let cut = format!("\n{}\n", t!("report.cut"));
    let mut page = String::new();
    for block in blocks(graded.report) {
        if page.len() + block.len() + cut.len() > room {
            return if page.is_empty() { page } else { page + &cut };
        }
        page += &block;
    }
    page + "\n"
}

fn failure_block(title: &str, message: &Message, details: &[Line]) -> String {
    format!("### {}\n\n→ {}\n\n{}", escape(title), escape(&message.to_string()), code(&plain_text(details)))
}

/// The most useful first.
fn blocks(report: &Report) -> Vec<String> {
    let mark = if report.passed() { "✅" } else { "❌" };
    let mut blocks =
        vec![format!("## {mark} {}\n\n{}\n\n", escape(&conclusion(report)), escape(&heading(report)))];
    blocks.extend(report.notes.iter().map(|note| format!("{}\n\n", escape(&note.to_string()))));
    blocks.push(format!("| {} | {} | |\n|---|--:|---|\n", t!("report.group"), t!("report.points")));
    blocks.extend(report.groups.iter().map(|group| {
        let passed = t!("report.cases-passed", passed = group.passed, total = group.total);
        format!("| {} | {} | {passed} |\n", escape(&group.name), fraction(group.score, group.max_score))
    }));
    blocks.extend(report.rules.iter().map(|rule| {
        let penalty = if rule.penalty > 0.0 { format!("-{}", number(rule.penalty)) } else { String::new() };
        format!(
            "| {} | {penalty} | {}: {} |\n",
            escape(&rule.name),
            rule.finding.status.label(),
            escape(&rule.finding.message.to_string())
        )
    }));
    blocks.push("\n".into());
    for (program, failure) in report.build_failures() {
        let output = if failure.output.is_empty() { Vec::new() } else { quoted(&failure.output) };
        blocks.push(failure_block(&not_run(program), &failure.message, &output));
    }
    for mistake in report.mistakes() {
        blocks.push(failure_block(&mistake.title(), &mistake.example.message(), &mistake.lines()));
    }
    blocks.push(code(&plain_text(&warnings(report))));
    blocks.extend(report.rules.iter().map(|rule| code(&plain_text(&remarks(&rule.finding)))));
    blocks.push(format!("| {} | {} |\n|---|---|\n", t!("report.case"), t!("report.verdict")));
    blocks.extend(
        report
            .cases
            .iter()
            .map(|case| format!("| {} | {} |\n", escape(&case.title()), case.verdict().label())),
    );
    blocks
}
