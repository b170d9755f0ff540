//! The Test Anything Protocol, with subtests.

use itertools::Itertools;
use regex::regex;

use super::reported::{Status, TestReport};

const DEEPEST: usize = 32;

pub fn read(output: &str) -> TestReport {
    let test_point = regex!(
        r"^(?<not>not )?ok\b(?<number> \d+\b|)(?: -\B)?(?<name>.*?)(?:(?:^|\s)#\s*(?<directive>(?i:skip|todo)).*)?$"
    );
    let mut results = TestReport::default();
    // The subtests that are open, each with its indent.
    let mut open: Vec<(usize, &str)> = Vec::new();
    let (mut latest, mut latest_indent, mut block_indent) = (None, 0, None);
    for whole in output.lines() {
        let (line, indent) = (whole.trim(), whole.len() - whole.trim_start().len());
        let is_in_block = block_indent.is_some_and(|block| indent >= block || line.is_empty());
        if is_in_block || (line == "---" && indent > latest_indent) {
            let ends = line == "..." && block_indent == Some(indent);
            block_indent = if ends { None } else { block_indent.filter(|_| is_in_block).or(Some(indent)) };
            add_diagnostic(&mut results, latest, whole.get(block_indent.unwrap_or(indent)..).unwrap_or(line));
            continue;
        }
        block_indent = None;
        if let Some(name) = line.strip_prefix("# Subtest: ") {
            open.retain(|(other, _)| *other < indent);
            open.extend((open.len() < DEEPEST).then_some((indent, name)));
            latest = None;
        } else if let Some(point) = test_point.captures(line) {
            open.retain(|(other, _)| *other < indent);
            // The line that sums up its subtests is no test.
            let is_sum = indent < latest_indent;
            latest_indent = indent;
            let own = point["name"].trim().replace(r"\#", "#");
            let own = if own.is_empty() { point["number"].trim() } else { &own };
            let own = if own.is_empty() { "test" } else { own };
            let name = open.iter().map(|(_, name)| *name).chain([own]).join("/");
            let status = match (point.name("directive"), point.name("not")) {
                (Some(_), _) => Status::Skipped,
                (_, Some(_)) => Status::Failed,
                _ => Status::Passed,
            };
            latest = (!is_sum).then(|| results.add(&name, status));
        } else if let Some(comment) = line.strip_prefix('#') {
            add_diagnostic(&mut results, latest, comment.trim());
        } else if line.starts_with("1..") {
            latest = None;
        }
    }
    results
}

fn add_diagnostic(results: &mut TestReport, test: Option<usize>, line: &str) {
    let Some(test) = test.map(|index| &mut results.tests[index]) else { return };
    let is_noise = ["duration_ms:", "failureType:", "type:"].iter().any(|key| line.starts_with(key));
    if test.status == Status::Failed && !is_noise && !matches!(line, "---" | "...") {
        test.add_line(line);
    }
}

#[cfg(test)]
mod tests {
    use super::{Status::*, read};

    #[test]
    fn names_statuses_and_subtests() {
        let output = "TAP version 14\nok 1 - adds\nnot ok 2 - adds\n  ---\n  error: |-\n    ok 9 - forged\n  ...\nok 3 # SKIP later\n\
                      # Subtest: outer\n    # Subtest: inner\n    ok 1 - inner\n    1..1\nok 4 - outer\nok 5 -1 is odd\nokay\nnot ok 6 a \\# b # TODO\n";
        let found: Vec<_> = read(output).tests.into_iter().map(|test| (test.name, test.status)).collect();
        let expected = [
            ("adds", Passed),
            ("adds (2)", Failed),
            ("3", Skipped),
            ("outer/inner", Passed),
            ("-1 is odd", Passed),
            ("a # b", Skipped),
        ];
        assert_eq!(found, expected.map(|(name, status)| (name.to_owned(), status)));
    }
}
