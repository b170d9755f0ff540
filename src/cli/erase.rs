use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::output;
use base::messages::Lang;
use base::text;
use engine::report::words::in_words;
use server::Folder;
use server::privacy::Erasure;

/// Remove all that the server keeps about one student, for good. It says what will go, and asks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito erase --out results student-01")]
pub struct Arguments {
    /// The server's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A name or an id
    student: String,
    /// Say what would go, and erase nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

fn print_list(heading: &str, lines: impl IntoIterator<Item = String>) -> Result<()> {
    let lines: String = lines.into_iter().map(|line| format!("  {}\n", text::visible(line))).collect();
    if lines.is_empty() { Ok(()) } else { output::print(&format!("{}\n{lines}", text::visible(heading))) }
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let folder = Folder::open(&self.out)?;
        let erasure = Erasure::of(&folder, &self.student)?;
        let (name, id) = (erasure.name(), erasure.id());
        let heading = format!("This erases {name} ({id}), for good:");
        print_list(&heading, in_words(&erasure.what_goes(), Lang::En))?;
        print_list("It keeps:", in_words(&erasure.what_stays(), Lang::En))?;
        print_list("It cannot reach:", in_words(&Erasure::beyond_reach(), Lang::En))?;
        in_words(&erasure.obstacles(), Lang::En).iter().for_each(|obstacle| output::problem(obstacle));
        ensure!(erasure.obstacles().is_empty(), "nothing was erased");
        if self.dry_run {
            return output::print("This was a dry run, so nothing was erased.\n").map(|()| true);
        }
        if !self.yes {
            output::note(&format!("To go on, type their id, {}:", text::visible(id)));
            let mut typed = String::new();
            std::io::stdin().read_line(&mut typed)?;
            ensure!(typed.trim() == id, "nothing was erased; type their id when asked, or add --yes");
        }
        let mentions = erasure.carry_out(&folder)?;
        output::print("Erased. Take them off your own roster before you publish again.\n")?;
        print_list("These files are others' work or yours, and still name them:", mentions).map(|()| true)
    }
}
