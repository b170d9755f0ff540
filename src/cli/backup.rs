use std::path::PathBuf;

use anyhow::Result;

use super::output;
use base::text;

/// Save all that a server keeps in one file, while it serves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito backup --out results monday.tar.gz")]
pub struct Arguments {
    /// The server's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The file to write, outside that folder. It is replaced only once the new one is whole
    file: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let about = server::backup::back_up(&self.out, &self.file)?;
        let (file, size) = (self.file.display(), text::format_size(self.file.metadata()?.len()));
        output::print(&format!("Wrote {file} ({size}), with all up to {:.0}.\n", about.began)).map(|()| true)
    }
}
