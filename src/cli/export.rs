use std::path::PathBuf;

use anyhow::Result;

use super::{Shared, output};
use server::{Folder, privacy};

/// Save all that the server keeps about one student, as they may see it, in a zip
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito export --out results student-01 student-01.zip")]
pub struct Arguments {
    /// The server's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A name or an id
    student: String,
    /// The zip to write, outside that folder
    file: PathBuf,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        privacy::export(Folder::open(&self.out)?, &self.student, &self.file, shared.lang)?;
        output::print(&format!("Wrote {}.\n", self.file.display())).map(|()| true)
    }
}
