use std::path::PathBuf;

use anyhow::Result;

use super::output;
use base::text;

/// Make a server's folder from a backup
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito restore monday.tar.gz --out results")]
pub struct Arguments {
    /// What `gabarito backup` wrote
    file: PathBuf,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let began = server::backup::restore(&self.file, &self.out)?.began;
        let out = text::shell_word(&self.out.to_string_lossy());
        output::print(&format!(
            "Restored the server as it was at {began:.0}.\n\
            Work handed in since then must be handed in again. Revoke again any token, and erase again any student, \
            that you did since then.\n\
            Put back your server.toml, if you have one, and run: gabarito serve term.toml --out {out}\n"
        ))?;
        Ok(true)
    }
}
