//! One student's term, shaped for its template.

use serde::Serialize;

use base::messages::number;
use engine::report::words::fraction;
use gradebook::term::{Cell, Counts, Habit, Student, TermBook};

#[derive(Serialize)]
pub struct StudentsTerm<'a> {
    name: &'a str,
    mark: String,
    status: String,
    remarks: Vec<String>,
    lines: Vec<Line<'a>>,
    habits: &'a [Habit],
}

#[derive(Serialize)]
struct Line<'a> {
    name: &'a str,
    summary: &'a str,
    mark: String,
    provisional: bool,
    weight: String,
    adds: String,
}

/// Why a mark adds nothing to the final one.
pub fn exclusion(counts: Counts) -> Option<String> {
    match counts {
        Counts::Yes => None,
        Counts::Dropped => Some(t!("term.dropped")),
        Counts::Excused => Some(t!("status.excused")),
        Counts::NotDue => Some(t!("term.not-due")),
        Counts::NoWeight => Some(t!("term.no-weight")),
    }
}

impl<'a> StudentsTerm<'a> {
    pub fn of(book: &TermBook, student: &'a Student) -> Self {
        let mut remarks = vec![t!("term.how")];
        remarks.extend((book.drop_lowest > 0).then(|| t!("term.drops", count = book.drop_lowest)));
        remarks.extend(
            (book.slip_days > 0)
                .then(|| t!("term.slip-days-used", used = student.slip_days, all = book.slip_days)),
        );
        remarks.extend(student.provisional.then(|| t!("term.may-change")));
        let line = |cell: &'a Cell| Line {
            name: &cell.assignment,
            summary: &cell.summary,
            mark: cell.score.zip(cell.max_score).map_or("–".into(), |(score, max_score)| {
                fraction(score, max_score, base::messages::Lang::current())
            }),
            provisional: cell.provisional,
            weight: number(cell.weight),
            adds: exclusion(cell.counts).or(cell.adds.map(number)).unwrap_or("–".into()),
        };
        Self {
            name: &student.student,
            mark: student
                .final_mark
                .map_or("–".into(), |mark| fraction(mark, 100.0, base::messages::Lang::current())),
            status: if student.provisional { t!("status.provisional") } else { String::new() },
            remarks,
            lines: student.marks.iter().map(line).collect(),
            habits: &student.recurring,
        }
    }
}
