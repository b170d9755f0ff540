use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::output;
use server::Folder;
use server::accounts::Role;
use server::accounts::commands::{self, Invitation};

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
    /// Hold an assistant to this section; repeat it for several
    #[arg(long, value_name = "NAME", requires = "people")]
    section: Vec<String>,
    /// Let an assistant see every section again
    #[arg(long, requires = "people", conflicts_with = "section")]
    all_sections: bool,
    /// Have the server mail the links, and print only those of people with no address
    #[arg(long, conflicts_with = "remove")]
    mail: bool,
    /// Take them off the staff, and print no link
    #[arg(long, requires = "people", conflicts_with_all = ["role", "section", "all_sections"])]
    remove: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum StaffRole {
    Assistant,
    Teacher,
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let folder = Folder::open(&self.out)?;
        if self.remove {
            for name in commands::remove_staff(&folder, &self.people)? {
                output::note(&format!("{name} is no longer on the staff"));
            }
            return Ok(true);
        }
        let role = self.role.map(|role| match role {
            StaffRole::Assistant => Role::Assistant,
            StaffRole::Teacher => Role::Teacher,
        });
        let sections = (self.all_sections || !self.section.is_empty()).then_some(self.section);
        let invited = commands::invite(
            &folder,
            &Invitation { people: &self.people, role, sections, is_mailed: self.mail },
        )?;
        invited.notes.iter().for_each(|note| output::note(note));
        output::print(&invited.csv).map(|()| true)
    }
}
