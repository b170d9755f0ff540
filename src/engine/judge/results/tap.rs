//! The Test Anything Protocol, with subtests.

use std::ops::Range;

use itertools::Itertools;
use regex::{Captures, regex};

use super::reported::{Reported, Status, TestReport};

const DEEPEST: usize = 32;
const SUMMARY_LINES: usize = 3;

#[derive(Default)]
struct Reader<'a> {
    results: TestReport,
    /// The subtests that are open, each with its indent.
    open: Vec<(usize, &'a str)>,
    /// Of each test in `results`.
    indents: Vec<usize>,
    /// The indent of the latest test point.
    indent: usize,
    /// The number of the latest one that has no indent.
    number: usize,
    /// The point that diagnostics are about.
    latest: Option<Point>,
}

struct Point {
    said: Reported,
    /// Its own place in the results, or those of its subtests.
    tests: Range<usize>,
    has_subtests: bool,
    /// Node tells so that a test failed by itself, and not only through a subtest.
    failed_itself: bool,
}

pub fn read(output: &str) -> TestReport {
    let (mut reader, mut block_indent) = (Reader::default(), None);
    for whole in output.lines() {
        let (line, indent) = (whole.trim(), whole.len() - whole.trim_start().len());
        let is_in_block = block_indent.is_some_and(|block| indent >= block || line.is_empty());
        if is_in_block || (line == "---" && indent > reader.indent) {
            let ends = line == "..." && block_indent == Some(indent);
            block_indent = if ends { None } else { block_indent.filter(|_| is_in_block).or(Some(indent)) };
            reader.add_diagnostic(whole.get(block_indent.unwrap_or(indent)..).unwrap_or(line));
        } else {
            block_indent = None;
            reader.take(line, indent);
        }
    }
    reader.close_point();
    reader.results
}

/// A comment, such as the time taken, differs from one run to the next.
pub fn without_comment(name: &str) -> &str {
    regex!(r"(?:^|\s)#(?:\s|time=)").find(name).map_or(name, |comment| name[..comment.start()].trim_end())
}

fn test_point(line: &str) -> Option<Captures<'_>> {
    regex!(r"^(?<not>not )?ok\b(?<number> \d+\b|)(?: -\B)?(?<name>.*?)(?:(?:^|\s)#\s*(?<directive>(?i:skip|todo)).*)?$")
        .captures(line)
}

impl<'a> Reader<'a> {
    fn take(&mut self, line: &'a str, indent: usize) {
        if let Some(name) = line.strip_prefix("# Subtest: ") {
            self.close_point();
            self.open.retain(|(other, _)| *other < indent);
            self.open.extend((self.open.len() < DEEPEST).then_some((indent, name)));
        } else if let Some(point) = test_point(line) {
            self.add_point(&point, indent);
        } else if let Some(comment) = line.strip_prefix('#') {
            self.add_diagnostic(comment.trim());
        } else if line.starts_with("1..") {
            self.close_point();
        } else if let Some(point) = self.after_stray_print(line) {
            self.add_point(&point, 0);
        }
    }

    /// The program may have printed something with no end of line, just before the result that is due.
    fn after_stray_print<'l>(&self, line: &'l str) -> Option<Captures<'l>> {
        let mut results = regex!(r"(?:not )?ok (\d+)(?: - |$)").captures_iter(line);
        let due = results.find(|found| found[1].parse() == Ok(self.number + 1))?;
        test_point(&line[due.get(0)?.start()..])
    }

    fn add_point(&mut self, point: &Captures, indent: usize) {
        self.close_point();
        self.open.retain(|(other, _)| *other < indent);
        let status = match (point.name("directive"), point.name("not")) {
            (Some(_), _) => Status::Skipped,
            (_, Some(_)) => Status::Failed,
            _ => Status::Passed,
        };
        // The line that follows its subtests is no test of its own.
        let has_subtests = indent < self.indent;
        let tests = if has_subtests {
            let count = self.indents.iter().rev().take_while(|inner| **inner > indent).count();
            let tests = self.indents.len() - count..self.indents.len();
            // They are now closed, and no later test at this depth may take them for its own.
            self.indents[tests.clone()].fill(indent);
            tests
        } else {
            let index = self.results.add(&self.name_of(point, without_comment(&point["name"])), status);
            self.results.also_name(index, self.name_of(point, &point["name"]));
            self.indents.resize(self.results.tests.len(), indent);
            index..index + 1
        };
        self.indent = indent;
        self.number = point["number"].trim().parse().ok().filter(|_| indent == 0).unwrap_or(self.number);
        let said = Reported { status, ..Reported::default() };
        self.latest = Some(Point { said, tests, has_subtests, failed_itself: false });
    }

    fn name_of(&self, point: &Captures, written: &str) -> String {
        let own = written.trim().replace(r"\#", "#");
        let own = [&own, point["number"].trim()].into_iter().find(|name| !name.is_empty()).unwrap_or("test");
        self.open.iter().map(|(_, name)| *name).chain([own]).join("/")
    }

    fn add_diagnostic(&mut self, line: &str) {
        let Some(point) = self.latest.as_mut().filter(|point| point.said.status == Status::Failed) else {
            return;
        };
        point.failed_itself |= line.starts_with("failureType:") && !line.contains("subtestsFailed");
        let is_noise = ["duration_ms:", "failureType:", "type:"].iter().any(|key| line.starts_with(key));
        if !is_noise && !matches!(line, "---" | "...") {
            point.said.add_line(line);
        }
    }

    /// A test that fails where none of its subtests explains it fails them all, since only they are cases.
    fn close_point(&mut self) {
        let Some(Point { said, tests, has_subtests, failed_itself }) = self.latest.take() else { return };
        let tests = &mut self.results.tests[tests];
        let is_explained =
            has_subtests && !failed_itself && tests.iter().any(|test| test.status == Status::Failed);
        if said.status != Status::Failed || is_explained {
            return;
        }
        for test in tests.iter_mut().filter(|test| !has_subtests || test.status == Status::Passed) {
            (test.status, test.summary) = (Status::Failed, summary_of(&said.details));
            test.details.clone_from(&said.details);
        }
    }
}

/// The `message` of a YAML block, or its `error`.
fn summary_of(details: &str) -> String {
    let value_of = |key: &str| {
        let mut lines = details.lines().skip_while(|line| !line.starts_with(key));
        let value = lines.next()?[key.len()..].trim();
        if value.is_empty() || value.starts_with(['|', '>']) {
            let block = lines.take_while(|line| line.is_empty() || line.starts_with(' ')).map(str::trim);
            return Some(block.filter(|line| !line.is_empty()).take(SUMMARY_LINES).join(" "));
        }
        let quoted = |mark| value.strip_prefix(mark)?.strip_suffix(mark);
        let unquoted = quoted('\'')
            .map(|text: &str| text.replace("''", "'"))
            .or(quoted('"').map(|text| text.replace("\\\"", "\"")));
        Some(unquoted.unwrap_or(value.into()))
    };
    value_of("message:").or_else(|| value_of("error:")).unwrap_or_default()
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

    #[test]
    fn a_comment_is_no_part_of_a_name_and_a_print_hides_no_result() {
        let results = read("ok 1 - adds # time=3ms\n7not ok 2 - case #2 # 4ms\nlook 9 - no test\n");
        let found: Vec<_> = results.tests.iter().map(|test| (test.name.as_str(), test.status)).collect();
        assert_eq!(found, [("adds", Passed), ("case #2", Failed)]);
        assert!(results.get("adds # time=3ms").is_some());
    }

    #[test]
    fn a_tests_own_failure_is_that_of_its_subtests() {
        let statuses = |second: &str, kind: &str| {
            let subtests = format!("# Subtest: all\n    ok 1 - a\n    {second} 2 - b\n    1..2\n");
            let results =
                read(&format!("{subtests}not ok 1 - all\n  ---\n  {kind}\n  message: 'it''s 3'\n  ...\n"));
            (results.tests[0].status, results.tests[0].summary.clone())
        };
        assert_eq!(statuses("ok", "severity: fail"), (Failed, "it's 3".into()));
        assert_eq!(statuses("not ok", "failureType: 'testCodeFailure'").0, Failed);
        assert_eq!(statuses("not ok", "failureType: 'subtestsFailed'").0, Passed);
        assert_eq!(statuses("not ok", "severity: fail").0, Passed);
    }
}
