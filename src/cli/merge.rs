use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::assignment::Destination;
use super::{Shared, class, summary};
use gradebook::merging::{self, TermShard};
use gradebook::results::{AssignmentFolder, Remembered};
use gradebook::term::{Assignment, Term, Work};
use gradebook::{Policy, PolicyFiles};

/// Join the shards of `class --shard` or `term --shard` into the results of the whole
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito merge shards/ --out results --roster roster.csv")]
pub struct Arguments {
    /// Shard files, or folders that hold them
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// For a term's shards: its file [default: the one that they were made from]
    #[arg(long, value_name = "FILE")]
    term: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyFiles,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let by_assignment = merging::find_shards(&self.shards)?;
        match by_assignment.get("") {
            Some(files)
                if by_assignment.len() == 1 && self.term.is_none() && !TermShard::is_at(&files[0]) =>
            {
                self.merge_class(shared, files)
            }
            _ => self.merge_term(shared, &by_assignment),
        }
    }

    fn merge_class(&self, shared: &Shared, files: &[PathBuf]) -> Result<bool> {
        let (batch, out) = (merging::merge(files)?, &self.destination.out);
        let lang = shared.lang.unwrap_or(batch.about.lang);
        Remembered::load(out)?.require_same(out, Some(&batch.about.exercise))?;
        let mut policy_files = self.policy.or_remembered(out)?;
        for shard_folder in self.shards.iter().filter(|path| path.is_dir()) {
            policy_files = policy_files.or_remembered(shard_folder)?;
        }
        let policy = Policy::load(&policy_files, &batch.about.exercise, out)?;
        if !self.destination.dry_run {
            policy_files.remember(out)?;
        }
        class::publish(shared, batch, policy, &self.destination, lang)
    }

    fn merge_term(&self, shared: &Shared, by_assignment: &BTreeMap<String, Vec<PathBuf>>) -> Result<bool> {
        ensure!(
            self.policy == PolicyFiles::default(),
            "these are a term's shards, and the term's file holds its policy; leave out the policy flags"
        );
        let (out, now) = (&self.destination.out, Timestamp::now());
        Remembered::load(out)?.require_same(out, None)?;
        let finished =
            by_assignment.get("").context("no shard of the term has finished; run them, then merge again");
        let manifest = TermShard::agreed_by(finished?)?;
        let file: &Path = self.term.as_ref().unwrap_or(&manifest.term);
        ensure!(file.exists(), "cannot find the term's file {}; name it with --term", file.display());
        let term = Term::load(file)?;
        if term.is_frozen() {
            return summary::of_frozen(shared, &term, &self.destination);
        }
        let lang = shared.lang.unwrap_or(manifest.lang);
        let pages = web::pages::Pages::new(lang)?;
        let mut publisher = self.destination.publisher(shared, &pages, Some(&term), now)?;
        let is_graded = |own: &&Assignment| !own.is_frozen && matches!(own.work, Work::Graded { .. });
        for assignment in term.assignments.iter().filter(is_graded) {
            let (name, is_due) = (&assignment.name, assignment.rules.is_due(now));
            let Some(files) = by_assignment.get(name).filter(|_| manifest.assignments.contains(name)) else {
                ensure!(!is_due, "no shard has graded `{name}`, which is due; run them again");
                continue;
            };
            let batch = merging::merge(files).with_context(|| name.clone())?;
            let is_its_own = batch.about.exercise == assignment.exercise();
            ensure!(is_its_own, "the shards of `{name}` are of another exercise; run them again");
            publisher.add(AssignmentFolder::in_term(out, name), batch, term.policy(assignment, out)?)?;
        }
        publisher.add_typed(&term, &manifest.course)?;
        summary::publish(shared, publisher, &self.destination, lang)
    }
}
