use std::path::PathBuf;

use anyhow::Result;

use super::class;
use super::shared::Shared;
use crate::class::{Batch, Policy, PolicyFiles};

/// Join the shards of `class --shard` into the results of the whole class
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito merge shards/ --out results --roster roster.csv")]
pub struct Arguments {
    /// Shard files, or folders that hold them
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    /// Where the results go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    policy: PolicyFiles,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let batch = Batch::merge(&self.shards)?;
        // --lang, if given, is already chosen.
        batch.lang.choose();
        let mut policy_files = self.policy.or_remembered(&self.out)?;
        for shard_folder in self.shards.iter().filter(|path| path.is_dir()) {
            policy_files = policy_files.or_remembered(shard_folder)?;
        }
        let policy = Policy::load(&policy_files, &self.out)?;
        policy_files.remember(&self.out)?;
        class::publish(shared, &batch, &policy, &self.out)
    }
}
