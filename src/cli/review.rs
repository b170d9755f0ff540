use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tempfile::NamedTempFile;

use super::{Shared, output};
use base::text;
use gradebook::results::{self, CACHE, GRADES};
use web::desk::{self, Desk};

/// The desk for students' code: read, comment on and score a class's or a term's hand-ins, in the browser
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito review results --as Ana
Goldens are not reviewed here, but by `make review` or `gabarito bless`.")]
pub struct Arguments {
    /// The --out folder of `class` or `term`, or a copy of it
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    reviewer: Reviewer,
    /// The port, on this machine's loopback address [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

#[derive(clap::Args)]
pub struct Reviewer {
    /// The name that your decisions are saved under [default: your login]
    #[arg(long = "as", value_name = "NAME")]
    author: Option<String>,
}

impl Reviewer {
    pub fn name(&self) -> String {
        let login = || std::env::var("USER").or(std::env::var("LOGNAME")).ok();
        let given = self.author.clone().or_else(login).filter(|name| !name.trim().is_empty());
        text::brief(given.as_deref().unwrap_or("reviewer").trim(), 60)
    }
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let root = results::root_of(&self.folder)?;
        let desk = Desk::open(&root, shared.jobs())?;
        desk.require_handins()?;
        let (desk, closing) = (Arc::new(desk), desk::listen_for_closing()?);
        let address = desk::serve(desk.clone(), self.reviewer.name(), shared.lang, self.port.unwrap_or(0))?;
        output::print(&format!("{address}\n"))?;
        output::note(
            "The desk is at that address, which lets in whoever has it. Every action is saved at once; Ctrl-C closes it.",
        );
        // The file lasts for as long as the desk is open.
        let _redirect = (!self.no_open).then(|| {
            open_browser(&address, &root)
                .inspect_err(|_| output::warn("cannot open a browser; open the address yourself"))
        });
        desk::keep_results_fresh(&desk, &closing, |trouble| {
            output::warn(&format!("the gradebook is not up to date: {trouble}"))
        })?;
        output::note(&format!("Closed. The gradebook is up to date: {}", root.join(GRADES).display()));
        Ok(true)
    }
}

/// Other users can read a command's arguments, so the browser gets a private file that leads to the address. A
/// browser from a snap cannot read /tmp.
fn open_browser(address: &str, root: &Path) -> Result<NamedTempFile> {
    let folder = root.canonicalize()?.join(CACHE);
    std::fs::create_dir_all(&folder)?;
    let mut redirect = tempfile::Builder::new().suffix(".html").tempfile_in(folder)?;
    write!(
        redirect,
        "<meta http-equiv=\"refresh\" content=\"0; url={address}\"><a href=\"{address}\">gabarito review</a>"
    )?;
    open::that_detached(redirect.path())?;
    Ok(redirect)
}
