use std::path::PathBuf;

use anyhow::Result;

use super::output;
use server::{Folder, accounts};

/// Print a personal token of someone on the server, for scripts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito token --out results student-01")]
pub struct Arguments {
    /// The server's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A name or an id
    person: String,
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let token = accounts::commands::new_token(&Folder::open(&self.out)?, &self.person)?;
        output::print(&format!("{token}\n")).map(|()| true)
    }
}
