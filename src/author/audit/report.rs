//! What `check` found, for a terminal.

use crate::audit::{Audit, Problem};
use base::text;
use engine::report::text::{BAD, BOLD, DIM, GOOD, UNSURE, paint};

pub fn list_problems(problems: &[Problem]) -> String {
    let line = |problem: &Problem| {
        let check = engine::report::json::name_in_json(problem.check);
        format!(
            "  {} {}: {}\n",
            paint(BAD, check),
            text::visible(&problem.subject),
            problem.message.trim_end().replace('\n', "\n    │ ")
        )
    };
    problems.iter().map(line).collect()
}

pub fn describe(audit: &Audit) -> String {
    let counts = format!(
        "{} cases, {} right examples pass, {} known-wrong programs are caught",
        audit.cases.len(),
        audit.right.len(),
        audit.wrong.len()
    );
    let mut page = format!("{}: {counts}\n", paint(BOLD, &audit.exercise));
    if !audit.wrong.is_empty() {
        page += &catches(audit);
    }
    audit.skipped.iter().for_each(|reason| page += &format!("  {} {reason}\n", paint(UNSURE, "skipped")));
    audit.remarks.iter().for_each(|remark| page += &format!("  {} {remark}\n", paint(UNSURE, "remark")));
    page + &list_problems(&audit.problems) + "\n"
}

/// A row for each case or rule, a column for each known-wrong program.
fn catches(audit: &Audit) -> String {
    let catching_rules =
        audit.rules.iter().filter(|rule| audit.wrong.iter().any(|wrong| wrong.caught_by.contains(rule)));
    let rows: Vec<_> = audit
        .cases
        .iter()
        .map(|case| (case.clone(), case))
        .chain(catching_rules.map(|rule| (format!("rule {rule}"), rule)))
        .collect();
    let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let mut table: String = (1..)
        .zip(&audit.wrong)
        .map(|(number, wrong)| format!("  {number:2} = {}\n", text::visible(&wrong.program)))
        .collect();
    table += &format!(
        "  {:width$}{}\n",
        "",
        (1..=audit.wrong.len()).map(|number| format!("{number:3}")).collect::<String>()
    );
    for (label, name) in rows {
        let cells = audit
            .wrong
            .iter()
            .map(|wrong| if wrong.caught_by.contains(name) { paint(GOOD, "  x") } else { paint(DIM, "  ·") });
        table += &format!("  {label:width$}{}\n", cells.collect::<String>());
    }
    table
}
