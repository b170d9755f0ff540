//! Writing the results of one assignment.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::folder::{self, CACHE, FEEDBACK_ZIP, GRADED, GRADES, HISTORY, INDEX, RESULTS, WORKSHEET};
use super::history::{self, Move};
use super::remembered::Remembered;
use super::{feedback_zip, moves, worksheets};
use crate::class::{self, Batch, Change, Gradebook, Policy, Register, Setting, marks};
use crate::report::html::Pages;
use crate::similarity::{self, Pair};
use crate::{files, parallel, report};

const PAIRS_SHOWN: usize = 100;

#[derive(Clone, Copy)]
pub struct Publication<'a> {
    pub out: &'a Path,
    /// Find what would move, and write nothing but the cache.
    pub is_dry_run: bool,
    pub jobs: usize,
}

pub struct Published<'a> {
    pub gradebook: Gradebook<'a>,
    pub pairs: Vec<Pair>,
    pub moves: Vec<Move>,
    pub has_feedback_zip: bool,
    pub warnings: Vec<String>,
    /// To the worksheet.
    pub(super) changes: Vec<Change>,
}

impl Publication<'_> {
    /// For an assignment that is no part of a term.
    pub fn of_class<'a>(self, batch: &'a Batch, policy: &Policy) -> Result<Published<'a>> {
        let mut register = Register::load(self.out)?;
        let gradebook = Gradebook::new(batch, policy, &mut register, Setting::outside_a_term())?;
        if !self.is_dry_run {
            register.save(self.out)?;
            files::update(&self.out.join(GRADED), serde_json::to_vec(batch)?)?;
        }
        self.of_assignment(gradebook, policy, &batch.exercise, None)
    }

    /// Its moves also go into the history of the term's folder, if there is one.
    pub(super) fn of_assignment<'a>(
        self,
        mut gradebook: Gradebook<'a>,
        policy: &Policy,
        name: &str,
        term: Option<&Path>,
    ) -> Result<Published<'a>> {
        let (out, batch) = (self.out, gradebook.batch);
        let mut written = worksheets::written_in(out)?;
        let changes =
            policy.worksheet.iter().flat_map(|worksheet| gradebook.fill(worksheet, &mut written)).collect();
        let options = similarity::Options {
            top: PAIRS_SHOWN,
            min_score: similarity::DEFAULT_MIN_SCORE,
            jobs: self.jobs,
        };
        let pairs = class::alike_or_cached(
            &out.join(CACHE),
            &batch.handins,
            &gradebook.teams(),
            &batch.starter,
            &options,
        )?;
        let results = serde_json::to_vec_pretty(&report::class::results(&gradebook, &pairs))?;
        let mut warnings = policy.warnings.clone();
        let moves = self.moves_to(&results, name, &mut warnings);
        let mut published = Published { gradebook, pairs, moves, has_feedback_zip: false, warnings, changes };
        if self.is_dry_run {
            return Ok(published);
        }
        Remembered::save(out, &batch.course, Some(&batch.exercise), None)?;
        if policy.owns_marks {
            marks::add_rows(&policy.marks_path, &published.gradebook.blanks())?;
        }
        published.has_feedback_zip = self.write_pages(&published)?;
        if let Some(worksheet) = &policy.worksheet {
            written.save(out)?;
            files::update(&out.join(WORKSHEET), worksheet.sheet.rewritten(&published.changes)?)?;
        }
        let now = Timestamp::now().to_zoned_datetime(policy.zone());
        for folder in term.into_iter().chain([out]) {
            history::record(&folder.join(HISTORY), &published.moves, &now)?;
        }
        files::update(&out.join(RESULTS), results)?;
        files::update(&out.join(GRADES), report::class::grades(&published.gradebook)?)?;
        Ok(published)
    }

    /// From the results that the folder holds, if any.
    pub(super) fn moves_to(self, results: &[u8], name: &str, warnings: &mut Vec<String>) -> Vec<Move> {
        let path = self.out.join(RESULTS);
        let Ok(earlier) = std::fs::read(&path) else { return Vec::new() };
        moves::between(&earlier, results, name).unwrap_or_else(|error| {
            warnings.push(format!(
                "{} is damaged ({error}), so this run cannot tell which marks moved",
                path.display()
            ));
            Vec::new()
        })
    }

    /// Returns whether there is a zip of them too.
    fn write_pages(self, Published { gradebook, pairs, .. }: &Published) -> Result<bool> {
        let pages = Pages::new()?;
        parallel::try_map(&gradebook.rows, self.jobs, |row| {
            files::update(&self.out.join(&row.page), pages.feedback(gradebook, row)?)
        })?;
        folder::remove_pages_but(gradebook.rows.iter().map(|row| &row.page), self.out)?;
        let mut index = Vec::new();
        pages.index(gradebook, pairs, &mut index)?;
        files::update(&self.out.join(INDEX), index)?;
        let zip = feedback_zip::build(gradebook, &pages, self.jobs)?;
        zip.iter().try_for_each(|zip| files::update(&self.out.join(FEEDBACK_ZIP), zip))?;
        Ok(zip.is_some())
    }
}
