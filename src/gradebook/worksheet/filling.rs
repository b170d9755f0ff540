//! Working out what must change on the platform for it to hold the final marks.

use std::collections::HashSet;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::lines::{Line, Lock, Work, Worksheet};
use super::written::{Account, Written};
use super::{canvas_upload, comment_digest, moodle_upload, stored_grade};
use crate::results::{AssignmentFolder, COMMENTS_WORKSHEET, WORKSHEET};
use crate::sheet::number_in;
use crate::{Gradebook, Platform, Row};
use base::messages::Lang;
use base::text;

/// After this long, a file may well have been uploaded, and grades typed since.
const A_WHILE: SignedDuration = SignedDuration::from_hours(1);

/// A file that the assignment's folder must hold, or with no contents, must not.
type NamedFile = (&'static str, Option<Vec<u8>>);

#[derive(Default)]
pub struct Upload {
    pub(super) changes: Vec<Change>,
    /// The records with no change for which an earlier upload may have outdated the download.
    pub(super) unknown: Vec<usize>,
    /// It may replace grades that were typed after the download.
    pub(super) is_from_old_download: bool,
    written: Written,
}

pub(super) struct Change {
    pub line: usize,
    /// Empty where Moodle is to keep its own.
    pub grade: String,
    /// The platform has that grade already.
    pub is_for_comment: bool,
    /// `None` where the teacher's must stay, or there is no such column.
    pub comment: Option<String>,
    /// When the mark moved, if another may have gone up since the download.
    pub moved: Option<Timestamp>,
}

impl Gradebook<'_> {
    /// Only final marks go in, and of those only what the platform may lack.
    pub(crate) fn fill(
        &mut self,
        worksheet: &Worksheet,
        folder: &AssignmentFolder,
        lang: Lang,
    ) -> Result<Upload> {
        let mut upload = Upload { written: Written::load(&folder.path, worksheet)?, ..Upload::default() };
        let (now, saved) = (Timestamp::now(), worksheet.saved.unwrap_or(Timestamp::MIN));
        let mut moved = Vec::new();
        for (index, person) in self.roll.people.in_worksheet.iter().enumerate() {
            let Some(row) = self.roll.row_of.get(person).map(|&row| &mut self.rows[row]) else { continue };
            let line = &worksheet.lines[index];
            let account = upload.written.account_of(line);
            let change =
                worksheet.takes(row).then(|| worksheet.change_for(index, row, account, lang, now)).flatten();
            let after_download = || account.unseen(&line.shown).filter(|&(_, since)| since > saved);
            let Some(change) = change else {
                upload.unknown.extend(account.has_outdated(&line.shown, saved).then_some(line.record));
                continue;
            };
            if change.moved.is_some() && after_download().any(|(_, since)| Some(since) < change.moved) {
                moved.push(row.label.clone());
            }
            upload.is_from_old_download |= after_download().any(|(_, since)| since + A_WHILE < now);
            upload.changes.push(change);
        }
        upload.is_from_old_download |= !moved.is_empty();
        self.tell_of(&upload, worksheet, &moved, folder);
        Ok(upload)
    }

    fn tell_of(
        &mut self,
        upload: &Upload,
        worksheet: &Worksheet,
        moved: &[String],
        folder: &AssignmentFolder,
    ) {
        let people = &self.roll.people;
        let with_line: HashSet<_> = people.in_worksheet.iter().collect();
        for (person, &row) in self.roll.row_of.iter().filter(|(person, _)| !with_line.contains(person)) {
            // Of someone who is in no list, the teacher hears already.
            if self.rows[row].handin.is_some() && !people.is_stranger(*person) {
                self.rows[row].notes.push(say!("platform.no-row", platform = worksheet.platform.name()));
            }
        }
        match worksheet.platform {
            Platform::Moodle if !moved.is_empty() => {
                self.warnings.push(say!("platform.moved-since", students = text::listed(moved)));
            }
            // A term tells it once, of its own file.
            Platform::Canvas if upload.is_from_old_download && !folder.is_in_term() => {
                self.warnings.push(say!("platform.old-export"));
            }
            _ => {}
        }
        if moodle_upload::needs_file_of_comments(worksheet, &upload.changes) {
            self.warnings.push(say!(
                "platform.comments-apart",
                comments = COMMENTS_WORKSHEET,
                grades = WORKSHEET
            ));
        }
    }
}

impl Worksheet {
    /// The row's mark is final, so a grade that was typed and differs is one that the teacher chose to replace.
    fn change_for(
        &self,
        index: usize,
        row: &mut Row,
        account: &mut Account,
        lang: Lang,
        now: Timestamp,
    ) -> Option<Change> {
        let line = &self.lines[index];
        let (shown, grade) = (&line.shown, self.grade_of(line, row));
        let stored = stored_grade(&grade);
        let is_there = account.is_sure_of(shown, &stored) && (!line.past.is_typed || shown.grade == stored);
        note(line, row, is_there, grade.is_empty() && (account.has_any_grade() || !shown.grade.is_empty()));
        if shown.lock != Lock::Open || (line.is_excused() && !row.overridden) {
            return None;
        }
        let may_comment = self.comments.is_some() && shown.comment.iter().all(|own| account.has_comment(own));
        let comment = may_comment.then(|| row.summary_with_review(lang));
        let digest = comment.as_deref().map(comment_digest);
        if (is_there || grade.is_empty()) && (digest.is_none() || digest == shown.comment) {
            return None;
        }
        let has_moved = account.unseen(shown).any(|(earlier, _)| earlier != stored);
        let since = (!is_there).then(|| account.offer(&stored, now));
        digest.into_iter().for_each(|digest| account.offer_comment(digest));
        // The download rounds, so a grade that looks the same may be the teacher's finer one.
        let is_rounded = shown.decimals < 2 && number_in(&grade).is_some();
        let is_for_comment = is_there || grade.is_empty();
        let grade = if is_there && is_rounded { String::new() } else { grade };
        Some(Change { line: index, grade, is_for_comment, comment, moved: since.filter(|_| has_moved) })
    }

    pub fn files(&self, upload: &Upload) -> Result<Vec<NamedFile>> {
        let (grades, comments) = match self.platform {
            Platform::Moodle => moodle_upload::files(self, &upload.changes)?,
            Platform::Canvas => (canvas_upload::file(self, upload)?, None),
        };
        let written = upload.written.json()?.into_bytes();
        Ok(vec![(Written::FILE, Some(written)), (COMMENTS_WORKSHEET, comments), (WORKSHEET, Some(grades))])
    }
}

/// Tells the teacher what an upload cannot do for the row.
fn note(line: &Line, row: &mut Row, is_there: bool, needs_clearing: bool) {
    if needs_clearing {
        row.notes.push(say!("platform.clear-in-moodle"));
    } else if line.shown.lock != Lock::Open && !is_there && row.overridden {
        row.notes.push(say!("platform.locked-out"));
    }
    if line.shown.work == Work::Draft && row.handin.is_some() {
        row.notes.push(say!("platform.draft"));
    }
}
