//! Writing the results of one assignment.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::folder::{self, AssignmentFolder, CACHE, FEEDBACK_ZIP, GRADES, INDEX, MOVED, RESULTS};
use super::history::{self, Move, Regrade};
use super::{PageWriter, Staging, class_files, feedback_zip, moves};
use crate::review::{PairRuling, Reviews};
use crate::worksheet::Upload;
use crate::{Batch, Gradebook, Policy, QuestionView, copies};
use base::messages::Lang;
use base::{digest, files, parallel};
use syntax::similarity::{self, Alike, RankOptions};

const PAIRS_SHOWN: usize = 100;

#[derive(Clone, Copy)]
pub struct Publication<'a> {
    pub out: &'a Path,
    /// Find what would move, and write nothing but the cache.
    pub is_dry_run: bool,
    pub jobs: usize,
    /// Every file is in their language.
    pub pages: &'a dyn PageWriter,
}

pub struct Published<'a> {
    pub folder: &'a AssignmentFolder,
    pub policy: &'a Policy,
    pub gradebook: Gradebook<'a>,
    pub lang: Lang,
    pub questions: Vec<QuestionView>,
    pub alike: Alike,
    /// For each alike pair.
    pub rulings: Vec<Option<PairRuling>>,
    pub moves: Vec<Move>,
    pub has_feedback_zip: bool,
    pub has_moved_page: bool,
    pub warnings: Vec<String>,
    pub(super) upload: Option<Upload>,
}

/// The most alike pairs of an assignment. They come from its cache if the last search was among the same sources.
pub fn alike_in(folder: &AssignmentFolder, gradebook: &Gradebook, jobs: usize) -> Result<Alike> {
    let (Batch { handins, about }, teams) = (gradebook.batch, gradebook.roll.people.teams_of_handins());
    let sources: Vec<_> = handins.iter().map(|handin| digest::of_value(&handin.latest.sources)).collect();
    let key = digest::of_value(&(digest::of_grader()?, sources, &teams, &about.starter));
    let path = folder.path.join(CACHE).join("alike");
    if let Ok(Some((known_key, pairs))) = files::read_json::<(String, Alike)>(&path)
        && known_key == key
    {
        return Ok(pairs);
    }
    let options = RankOptions { top: PAIRS_SHOWN, min_score: similarity::DEFAULT_MIN_SCORE, jobs };
    let pairs = copies::alike(handins, &teams, &about.starter, &options);
    files::write(&path, serde_json::to_vec(&(key, &pairs))?).map(|()| pairs)
}

impl Publication<'_> {
    pub(super) fn of_assignment<'a>(
        self,
        folder: &'a AssignmentFolder,
        mut gradebook: Gradebook<'a>,
        policy: &'a Policy,
        reviews: &Reviews,
        has_moved_page: bool,
        staging: &Staging,
    ) -> Result<Published<'a>> {
        let (out, lang) = (&folder.path, self.pages.lang());
        let upload =
            policy.worksheet.as_ref().map(|sheet| gradebook.fill(sheet, folder, lang)).transpose()?;
        let alike = alike_in(folder, &gradebook, self.jobs)?;
        let rulings = alike.pairs.iter().map(|pair| reviews.pair(&gradebook.subject_of(pair))).collect();
        let (moves, warnings) = (Vec::new(), policy.warnings.clone());
        let mut published = Published {
            folder,
            policy,
            questions: gradebook.questions(folder, lang),
            gradebook,
            lang,
            alike,
            rulings,
            moves,
            has_feedback_zip: false,
            has_moved_page,
            warnings,
            upload,
        };
        let results = serde_json::to_vec_pretty(&published.json())?;
        published.moves = moves::since_last_run(out, &results, &folder.name, lang, &mut published.warnings);
        if policy.audience.is_split() {
            // Their mark is now in their section's folder.
            published.moves.retain(|moved| moved.why != words!(Lang::En, "moved.left"));
        }
        if self.is_dry_run {
            return Ok(published);
        }
        published.has_feedback_zip = self.write_pages(out, &published, staging)?;
        if let Some((worksheet, upload)) = policy.worksheet.as_ref().zip(published.upload.as_ref()) {
            for (name, contents) in worksheet.files(upload)? {
                match contents {
                    Some(contents) => staging.write(&out.join(name), contents)?,
                    None => staging.remove(&out.join(name))?,
                }
            }
        }
        let latest = Regrade { time: policy.show(Timestamp::now()), moves: published.moves.clone() };
        let history = history::record(out, latest, staging)?;
        if has_moved_page {
            staging.write(&out.join(MOVED), self.pages.moved_in_class(&published, &history)?)?;
        }
        staging.write(&out.join(RESULTS), results)?;
        staging.write(&out.join(GRADES), class_files::grades(&published.gradebook, lang)?)?;
        Ok(published)
    }

    /// Returns whether there is a zip of them too.
    fn write_pages(self, out: &Path, published: &Published, staging: &Staging) -> Result<bool> {
        let (pages, gradebook) = (self.pages, &published.gradebook);
        parallel::try_map(&gradebook.rows, self.jobs, |row| {
            let page = pages.feedback(&gradebook.batch.about.exercise, &row.feedback())?;
            staging.write(&out.join(&row.page), page)
        })?;
        folder::remove_pages_but(gradebook.rows.iter().map(|row| &row.page), out, staging)?;
        staging.write(&out.join(INDEX), pages.index(published)?)?;
        let zip = feedback_zip::build(gradebook, pages, self.jobs)?;
        let path = out.join(FEEDBACK_ZIP);
        match &zip {
            Some(zip) => staging.write(&path, zip)?,
            // An earlier one would upload marks that no longer stand.
            None => staging.remove(&path)?,
        }
        Ok(zip.is_some())
    }
}
