//! What `check` found, for a terminal.

use crate::audit::{Audit, Problem};
use base::text;
use engine::report::text::{BAD, BOLD, DIM, GOOD, UNSURE, paint};

pub fn list_problems(problems: &[Problem]) -> String {
    let line = |problem: &Problem| {
        let check = engine::report::json::name_in_json(problem.check);
        let message = problem.message.trim_end().replace('\n', "\n    │ ");
        format!("  {} {}: {message}\n", paint(BAD, check), text::visible(&problem.subject))
    };
    problems.iter().map(line).collect()
}

pub fn describe(audit: &Audit) -> String {
    let (cases, right, wrong) = (audit.cases.len(), audit.right.len(), audit.wrong.len());
    let counts =
        format!("{cases} cases, {right} right examples pass, {wrong} known-wrong programs are caught");
    let mut page = format!("{}: {counts}\n", paint(BOLD, &audit.exercise));
    for (what, earned) in [("an empty hand-in", audit.empty_earns), ("the starter", audit.starter_earns)] {
        let out_of = text::decimal(audit.points);
        page.extend(earned.map(|score| format!("  {what} earns {} / {out_of}\n", text::decimal(score))));
    }
    if !audit.wrong.is_empty() {
        page += &catches(audit);
    }
    audit.skipped.iter().for_each(|reason| page += &format!("  {} {reason}\n", paint(UNSURE, "skipped")));
    audit.remarks.iter().for_each(|remark| page += &format!("  {} {remark}\n", paint(UNSURE, "remark")));
    page + &list_problems(&audit.problems) + "\n"
}

/// A row for each case or rule, a column for each known-wrong program.
fn catches(Audit { cases, rules, wrong, .. }: &Audit) -> String {
    let catching_rules = rules.iter().filter(|rule| wrong.iter().any(|own| own.caught_by.contains(rule)));
    let mut rows: Vec<_> = cases.iter().map(|case| (case.clone(), case)).collect();
    rows.extend(catching_rules.map(|rule| (format!("rule {rule}"), rule)));
    let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let legend =
        (1..).zip(wrong).map(|(number, own)| format!("  {number:2} = {}\n", text::visible(&own.program)));
    let numbers: String = (1..=wrong.len()).map(|number| format!("{number:3}")).collect();
    let mut table = format!("{}  {:width$}{numbers}\n", String::from_iter(legend), "");
    let cell = |is_caught| if is_caught { paint(GOOD, "  x") } else { paint(DIM, "  ·") };
    for (label, name) in rows {
        let cells: String = wrong.iter().map(|own| cell(own.caught_by.contains(name))).collect();
        table += &format!("  {label:width$}{cells}\n");
    }
    table
}
