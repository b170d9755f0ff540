//! The doubts that a worksheet casts on a mark.

use super::lines::{Line, Lock, Work, Worksheet};
use super::stored_grade;
use crate::doubts::Hold;
use crate::review::SubjectPath;
use crate::ruling::Ruling;
use crate::{Row, Status};
use base::finding::Doubt;
use base::text;

const TYPED: &str = "typed-grade";

impl Worksheet {
    /// Holds the mark of the student on one line. A mark that may yet change is not compared with the platform's.
    pub(crate) fn hold(&self, line: usize, row: &mut Row, settlements: &[Ruling]) {
        let line = &self.lines[line];
        let hold = |doubt: Option<Doubt>, row: &mut Row| {
            let Some(doubt) = doubt else { return };
            // Another grade, or another hand-in, is a new question.
            let version = match &*doubt.cause {
                TYPED => format!("{} {}", line.shown.grade, text::slug(&line.shown.graded)),
                _ => text::slug(&line.shown.submitted),
            };
            let own = SubjectPath::own_doubt(&row.person, &doubt.cause, &version);
            let hold = Hold { own, ..Hold::new(&doubt, &row.person, None) }.under(settlements);
            if !hold.is_settled {
                row.mark.provisional = true;
                // A typed grade is a teacher's word already, so the student is not told to wait for one.
                let held = say!("doubt.held", reason = doubt.reason);
                row.mark.remarks.push(if doubt.cause == TYPED { doubt.reason } else { held });
            }
            row.holds.push(hold);
        };
        if !row.overridden && row.score.is_some() {
            hold(doubt_of_work(line, row), row);
        }
        if self.takes(row) {
            hold(self.doubt_of_grade(line, row), row);
        }
    }

    fn doubt_of_grade(&self, line: &Line, row: &Row) -> Option<Doubt> {
        let (shown, ours) = (&line.shown, stored_grade(&self.grade_of(line, row)));
        let may_differ = match shown.lock {
            Lock::Open => false,
            // An override in Moodle's gradebook does not show in the worksheet.
            Lock::Own => true,
            Lock::WholeClass => !shown.fits(&ours),
        };
        if may_differ && !row.overridden && row.score.is_some() {
            let (question, reason) = (say!("platform.locked"), say!("platform.locked-reason"));
            return Some(Doubt::too_low("locked-grade", question, reason));
        }
        // A mark that the teacher set is their later word, unless they then typed over it.
        let is_overruled = row.overridden && line.past.typed_over.as_ref() != Some(&ours);
        if !line.past.is_typed || shown.grade == ours || is_overruled || shown.lock != Lock::Open {
            return None;
        }
        let (grade, platform) = (self.sheet.row(line.record).filled(self.grades)?, self.platform.name());
        let reason = say!("platform.typed-reason", grade = text::brief(grade, 40), platform = platform);
        let is_excused_there = line.is_excused() && !row.overridden;
        (!is_excused_there)
            .then(|| Doubt::too_low(TYPED, say!("platform.typed", platform = platform), reason))
    }
}

/// A download may lack files: it may be of one group, or older than the worksheet, or cut short.
fn doubt_of_work(line: &Line, row: &Row) -> Option<Doubt> {
    let reason = match line.shown.work {
        _ if row.status != Status::Missing => return None,
        Work::Sent | Work::Draft => say!("platform.absent-reason"),
        Work::Unknown if line.past.has_points => say!("platform.gone-reason"),
        Work::Unknown | Work::Nothing => return None,
    };
    Some(Doubt::too_low("not-downloaded", say!("platform.absent"), reason))
}
