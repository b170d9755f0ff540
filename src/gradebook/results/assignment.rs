//! Writing the results of one assignment.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::folder::{self, CACHE, FEEDBACK_ZIP, GRADED, GRADES, HISTORY, INDEX, Place, RESULTS, WORKSHEET};
use super::history::{self, Move};
use super::pages::PageWriter;
use super::remembered::Remembered;
use super::stored::Stored;
use super::{feedback_zip, moves, worksheets};
use crate::review::{PairRuling, Reviews};
use crate::{Batch, Change, Gradebook, Inputs, Policy, Register, Setting, marks};

use base::{files, parallel};
use syntax::similarity::{self, Alike};

const PAIRS_SHOWN: usize = 100;

#[derive(Clone, Copy)]
pub struct Publication<'a> {
    pub out: &'a Path,
    /// Find what would move, and write nothing but the cache.
    pub is_dry_run: bool,
    pub jobs: usize,
    pub pages: &'a dyn PageWriter,
}

pub struct Published<'a> {
    pub gradebook: Gradebook<'a>,
    pub alike: Alike,
    /// For each alike pair.
    pub rulings: Vec<Option<PairRuling>>,
    pub moves: Vec<Move>,
    pub has_feedback_zip: bool,
    pub warnings: Vec<String>,
    /// To the worksheet.
    pub(super) changes: Vec<Change>,
}

/// The most alike pairs of an assignment, from its cache if they are there.
pub fn alike_in(place: &Place, gradebook: &Gradebook, jobs: usize) -> Result<Alike> {
    let options = similarity::Options { top: PAIRS_SHOWN, min_score: similarity::DEFAULT_MIN_SCORE, jobs };
    let Batch { handins, starter, .. } = gradebook.batch;
    crate::alike_or_cached(&place.folder.join(CACHE), handins, &gradebook.teams(), starter, &options)
}

impl Publication<'_> {
    /// For an assignment that is no part of a term.
    pub fn of_class<'a>(self, batch: &'a Batch, policy: &Policy) -> Result<Published<'a>> {
        let (place, _lock) = (Place::of_class(self.out, &batch.exercise), folder::lock(self.out));
        let (mut register, reviews) = (Register::load(self.out)?, Reviews::load(&place.reviews)?);
        let setting = Setting { as_of: policy.as_of(Timestamp::now()), ..Setting::default() };
        let inputs = Inputs { batch, policy, setting: &setting, reviews: &reviews };
        let gradebook = Gradebook::new(inputs, &mut register)?;
        if !self.is_dry_run {
            register.save(self.out)?;
            folder::prepare_for_git(self.out)?;
            files::update(&self.out.join(GRADED), serde_json::to_vec(batch)?)?;
            remember(inputs, self.out)?;
        }
        self.of_assignment(&place, gradebook, inputs)
    }

    /// Its moves also go into the history of the term, if there is one.
    pub(super) fn of_assignment<'a>(
        self,
        place: &Place,
        mut gradebook: Gradebook<'a>,
        Inputs { policy, reviews, .. }: Inputs,
    ) -> Result<Published<'a>> {
        let out = &place.folder;
        let mut written = worksheets::written_in(out)?;
        let changes =
            policy.worksheet.iter().flat_map(|worksheet| gradebook.fill(worksheet, &mut written)).collect();
        let alike = alike_in(place, &gradebook, self.jobs)?;
        let rulings: Vec<_> =
            alike.pairs.iter().map(|pair| reviews.pair(&gradebook.subject_of(pair))).collect();
        let results = serde_json::to_vec_pretty(&super::class_files::results(&gradebook, &alike, &rulings))?;
        let mut warnings = policy.warnings.clone();
        let moves = moves_to(out, &results, &place.name, &mut warnings);
        let mut published =
            Published { gradebook, alike, rulings, moves, has_feedback_zip: false, warnings, changes };
        if self.is_dry_run {
            return Ok(published);
        }
        if policy.owns_marks {
            marks::add_rows(&policy.marks_path, &published.gradebook.blanks())?;
        }
        published.has_feedback_zip = self.write_pages(out, &published)?;
        if let Some(worksheet) = &policy.worksheet {
            written.save(out)?;
            files::update(&out.join(WORKSHEET), worksheet.sheet.rewritten(&published.changes)?)?;
        }
        let now = policy.show(Timestamp::now());
        if place.root != *out {
            history::record(&place.root.join(HISTORY), &published.moves, &now)?;
        }
        history::record(&out.join(HISTORY), &published.moves, &now)?;
        files::update(&out.join(RESULTS), results)?;
        files::update(&out.join(GRADES), super::class_files::grades(&published.gradebook)?)?;
        Ok(published)
    }

    /// Returns whether there is a zip of them too.
    fn write_pages(
        self,
        out: &Path,
        Published { gradebook, alike, rulings, .. }: &Published,
    ) -> Result<bool> {
        let pages = self.pages;
        parallel::try_map(&gradebook.rows, self.jobs, |row| {
            files::update(&out.join(&row.page), pages.feedback(&gradebook.batch.exercise, row)?)
        })?;
        folder::remove_pages_but(gradebook.rows.iter().map(|row| &row.page), out)?;
        let mut index = Vec::new();
        pages.index(gradebook, alike, rulings, &mut index)?;
        files::update(&out.join(INDEX), index)?;
        let zip = feedback_zip::build(gradebook, pages, self.jobs)?;
        zip.iter().try_for_each(|zip| files::update(&out.join(FEEDBACK_ZIP), zip))?;
        Ok(zip.is_some())
    }
}

/// What a rerun and the desk need of this run.
pub(super) fn remember(Inputs { batch, policy, setting, .. }: Inputs, out: &Path) -> Result<()> {
    Remembered::save(out, &batch.course, Some(&batch.exercise), None)?;
    Stored::save_policy(policy, setting, out)
}

/// From the results that the folder holds, if any.
pub(super) fn moves_to(out: &Path, results: &[u8], name: &str, warnings: &mut Vec<String>) -> Vec<Move> {
    let path = out.join(RESULTS);
    let Ok(earlier) = std::fs::read(&path) else { return Vec::new() };
    moves::between(&earlier, results, name).unwrap_or_else(|error| {
        warnings.push(format!(
            "{} is damaged ({error}), so this run cannot tell which marks moved",
            path.display()
        ));
        Vec::new()
    })
}
