use anyhow::Result;

use super::{Shared, output};
use base::{files, text};

/// Run the reference here, and save the run as a case
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gabarito record double-large\n  gabarito record wcat-two-files -- a.txt b.txt"
)]
pub struct Arguments {
    /// The new case; the exercise's name may be left off where there is only one, or with --exercise
    name: String,
    /// The reference's arguments
    #[arg(last = true)]
    args: Vec<String>,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (machine, course) = shared.open()?;
        course.require_writable()?;
        let (folder, warnings) =
            author::record(&machine, &course, shared.exercise.as_ref(), &self.name, &self.args)?;
        output::warn_all(warnings);
        let saved = files::list_tree(&folder)?;
        let names = text::listed(saved.iter().map(|path| path.to_string_lossy().into_owned()));
        output::print(&format!("\nSaved {}/: {names}\n", folder.display()))?;
        Ok(true)
    }
}
