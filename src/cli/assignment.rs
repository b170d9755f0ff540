//! Grading the hand-ins of one assignment, for `class` and `term` alike.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use web::pages::Pages;

use super::output::{self, Progress};
use super::shared::{Shared, cases_of};
use author::audit;
use base::messages::Lang;
use engine::course::{Course, Exercise};
use engine::grade::Grader;
use engine::program::Machine;
use gradebook::evidence::Store;
use gradebook::results::{AssignmentFolder, CACHE, Publication, Publisher, RECORDS};
use gradebook::term::Term;
use gradebook::{Batch, BatchJob, Intake, Policy, Schedule, Shard};
use syntax::Parses;

#[derive(clap::Args)]
pub struct Destination {
    /// Where the results go; a rerun there does only what is new, and lists the marks that moved
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// List the marks that would move, and write none
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(clap::Args)]
pub struct Effort {
    /// Grade the Kth of N parts of the class, for `gabarito merge`
    #[arg(long, value_name = "K/N", conflicts_with = "dry_run")]
    pub shard: Option<Shard>,
    /// Run everything again, whatever an earlier run found
    #[arg(long)]
    no_cache: bool,
}

pub struct Grading<'a> {
    pub shared: &'a Shared,
    pub machine: &'a Machine,
    pub course: &'a Course,
    pub effort: &'a Effort,
    pub lang: Lang,
}

impl Destination {
    pub fn publisher<'a>(
        &'a self,
        shared: &Shared,
        pages: &'a Pages,
        term: Option<&'a Term>,
        now: Timestamp,
    ) -> Result<Publisher<'a>> {
        let publication =
            Publication { out: &self.out, is_dry_run: self.dry_run, jobs: shared.jobs(), pages };
        Publisher::new(publication, term, now)
    }
}

impl Effort {
    /// It comes before any exercise is loaded or any hand-in is listed.
    pub fn keep_parses(&self, course: &mut Course, out: &Path) -> Result<()> {
        let cache = out.join(CACHE);
        self.forget(&cache.join(Parses::FOLDER))?;
        course.languages.keep_parses_in(&Parses::within(&cache)?);
        Ok(())
    }

    /// Only under `--no-cache`.
    fn forget(&self, cache: &Path) -> Result<()> {
        if self.no_cache && cache.exists() {
            std::fs::remove_dir_all(cache).with_context(|| format!("cannot remove {}", cache.display()))?;
        }
        Ok(())
    }
}

impl Grading<'_> {
    /// Makes the output folder, and keeps programs out of it and out of the hand-ins.
    pub fn prepare(&self, intake: Option<&Intake>, out: &Path) -> Result<()> {
        if let Some(intake) = intake {
            output::warn_all(&intake.warnings);
            let is_the_class_folder = |ours: &Path| {
                ours.canonicalize()
                    .is_ok_and(|ours| intake.place.canonicalize().is_ok_and(|path| path == ours))
            };
            ensure!(!is_the_class_folder(out), "--out must not be the folder of submissions itself");
            ensure!(
                ![RECORDS, Store::FOLDER].iter().any(|name| is_the_class_folder(&out.join(name))),
                "{} is where the results keep their records or evidence; give another --out",
                intake.place.display()
            );
            self.machine.runner.close(&intake.place)?;
        }
        std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        self.machine.runner.close(out)?;
        self.effort.forget(&out.join(CACHE))
    }

    /// `in_term` is where a server may have taken more, and under which rules.
    pub fn grade(
        &self,
        exercise: &Exercise,
        mut intake: Option<&mut Intake>,
        schedule: &Schedule,
        out: &Path,
        in_term: Option<(&AssignmentFolder, &Policy)>,
    ) -> Result<Batch> {
        intake.iter_mut().try_for_each(|intake| intake.fit_to(Some(exercise)))?;
        output::warn_all(audit::require_secrets_kept(exercise)?);
        let grader = Grader::new(self.machine, exercise)?.caching_in(&out.join(CACHE));
        let cases = cases_of(exercise, &self.shared.selection(false)?)?;
        let batch = Progress::bar().during(|listener| {
            let job = BatchJob {
                grader: &grader,
                course: &self.course.label,
                cases: &cases,
                lang: self.lang,
                shard: self.effort.shard.unwrap_or(Shard::WHOLE),
                schedule,
                cache: &out.join(CACHE),
                listener,
            };
            let mut batch = Batch::grade(&job, intake.as_ref().map_or(&[], |intake| &intake.entries))?;
            in_term
                .map_or(Ok(()), |(folder, policy)| batch.add_received(&job, folder, policy))
                .map(|()| batch)
        })?;
        if !batch.about.is_proven {
            let risk = "nothing has shown that it can be passed on this machine";
            let name = &exercise.name;
            output::warn(&format!("the exercise {name} has no reference and no right/ program, so {risk}"));
        }
        Ok(batch)
    }
}
