//! The grader's own lines, which its small program for each framework writes: an event, a test and a summary.

use super::reported::{Reported, Status, TestReport};

/// The name of a test that a reporter adds, and that must fail.
const PLANTED: &str = "(must fail)";

/// What a `say` line adds to.
enum Topic {
    Nothing,
    Test(usize),
    LastNote,
}

pub fn read(log: &str) -> TestReport {
    let (mut results, mut topic) = (TestReport::default(), Topic::Nothing);
    // A line that was cut short may name another test.
    for line in log.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        let Some((event, rest)) = line.split_once('\t') else { continue };
        let (name, summary) = rest.split_once('\t').unwrap_or((rest, ""));
        let status = match (event, &topic) {
            ("start", _) => Status::Started,
            ("pass", _) => Status::Passed,
            ("skip", _) => Status::Skipped,
            ("fail" | "missing", _) => Status::Failed,
            ("ready", _) => {
                results.is_ready = true;
                continue;
            }
            ("note", _) => {
                results.notes.push(Reported { summary: summary.into(), ..Reported::default() });
                topic = Topic::LastNote;
                continue;
            }
            ("say", Topic::Test(index)) => {
                results.tests[*index].add_line(rest);
                continue;
            }
            ("say", Topic::LastNote) => {
                if let Some(note) = results.notes.last_mut() {
                    note.add_line(rest);
                }
                continue;
            }
            _ => continue,
        };
        topic = Topic::Nothing;
        results.planted_passed |= name == PLANTED && status == Status::Passed;
        if name.is_empty() || name == PLANTED {
            continue;
        }
        let index = results.index_of(name);
        let test = &mut results.tests[index];
        if event == "missing" {
            test.missing.get_or_insert(summary.into());
        }
        if status > test.status {
            (test.status, test.summary, topic) = (status, summary.into(), Topic::Test(index));
        }
    }
    results
}
