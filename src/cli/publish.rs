use std::path::PathBuf;

use anyhow::Result;

use super::embedded::BUNDLED_COURSE;
use super::{Shared, output};
use sandbox::{Protection, Runner, SandboxMode};
use server::{Folder, course};

/// Check the course, list the marks that would move, and switch the server to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito publish --out results --dry-run")]
pub struct Arguments {
    /// The server's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let runner = Runner::new(Protection::choose(SandboxMode::Require)?)?;
        let number =
            course::publish(&Folder::open(&self.out)?, BUNDLED_COURSE, &runner.into(), shared.jobs())?;
        output::print(&format!("Published edition {number}.\n")).map(|()| true)
    }
}
