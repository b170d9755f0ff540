use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::output;
use server::Folder;
use server::accounts::{self, Role};

/// Print one-time links by which people set a password on the server, as CSV
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gabarito invite --out results > links.csv\n  \
    gabarito invite --out results assistant-1 --role assistant --section A")]
pub struct Arguments {
    /// The server's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Names or ids [default: each student who cannot sign in yet]. For someone who has a password, the link resets it
    #[arg(value_name = "PERSON")]
    people: Vec<String>,
    /// Add them to the staff, or change their role in it
    #[arg(long, requires = "people")]
    role: Option<StaffRole>,
}

#[derive(Clone, Copy, ValueEnum)]
enum StaffRole {
    Assistant,
    Teacher,
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let role = self.role.map(|role| match role {
            StaffRole::Assistant => Role::Assistant,
            StaffRole::Teacher => Role::Teacher,
        });
        let links = accounts::invite_all(&Folder::open(&self.out)?, &self.people, role)?;
        output::print(&links).map(|()| true)
    }
}
