//! The grader's own lines, which its small program for each framework writes: an event, a test and a summary.

use super::reported::{Reported, Status, TestReport};

/// What a `say` line adds to.
enum Subject {
    Nothing,
    Test(usize),
    LastNote,
}

pub fn read(log: &str) -> TestReport {
    let (mut results, mut subject) = (TestReport::default(), Subject::Nothing);
    // A line that was cut short may name another test.
    for line in log.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        let Some((event, rest)) = line.split_once('\t') else { continue };
        let (name, summary) = rest.split_once('\t').unwrap_or((rest, ""));
        let status = match (event, &subject) {
            ("start", _) => Status::Started,
            ("pass", _) => Status::Passed,
            ("skip", _) => Status::Skipped,
            ("fail", _) => Status::Failed,
            ("note", _) => {
                results.notes.push(Reported { summary: summary.into(), ..Reported::default() });
                subject = Subject::LastNote;
                continue;
            }
            ("say", Subject::Test(index)) => {
                results.tests[*index].add_line(rest);
                continue;
            }
            ("say", Subject::LastNote) => {
                if let Some(note) = results.notes.last_mut() {
                    note.add_line(rest);
                }
                continue;
            }
            _ => continue,
        };
        subject = Subject::Nothing;
        if name.is_empty() {
            continue;
        }
        let index = results.index_of(name);
        let test = &mut results.tests[index];
        if status > test.status {
            (test.status, test.summary, subject) = (status, summary.into(), Subject::Test(index));
        }
    }
    results
}
