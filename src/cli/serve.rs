use std::io::IsTerminal;
use std::net::{IpAddr, SocketAddr};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::Result;

use super::embedded::BUNDLED_COURSE;
use super::{Shared, output};
use gradebook::results::Remembered;
use server::course::Origin;
use server::{Options, Server};

/// Run a term's server, where students hand in and see their marks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito serve term.toml --out results")]
pub struct Arguments {
    /// The term's file. The first start publishes it; after that, `gabarito publish` does
    file: PathBuf,
    /// The term's results folder, which also keeps the work and the accounts
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The address and port; port 0 is any free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// The address that users type, where a proxy stands in front
    #[arg(long)]
    url: Option<String>,
    /// That proxy's IP address, if it is on another machine or in another container
    #[arg(long, value_name = "IP", requires = "url")]
    proxy: Vec<IpAddr>,
    #[command(flatten)]
    queue: super::worker::Queue,
}

/// As under systemd, or `nohup`: it goes where stderr does, and nobody is watching.
fn is_stdout_a_log() -> bool {
    let place =
        |number| std::fs::metadata(format!("/proc/self/fd/{number}")).map(|own| (own.dev(), own.ino())).ok();
    !std::io::stdout().is_terminal() && place(1) == place(2)
}

impl Arguments {
    pub fn has_workers(&self) -> bool {
        self.queue.queue.is_some()
    }

    pub fn run(self, shared: &Shared) -> Result<bool> {
        let broker = self.queue.broker()?;
        Remembered::load(&self.out)?.require_same(&self.out, None)?;
        let (term_file, cases) = (Some(self.file.as_path()), shared.cases.as_deref());
        let origin = Origin { term_file, cases, lang: shared.lang, bundled: BUNDLED_COURSE };
        let (listen, url, jobs) = (self.listen, self.url.as_deref(), shared.jobs());
        let server = Server::open(Options {
            origin,
            out: &self.out,
            listen,
            url,
            proxies: &self.proxy,
            jobs,
            broker,
        })?;
        // Whoever waits for the address may use the teacher's account at once.
        let first_link = server.first_link()?;
        output::print(&format!("{}\n", server.address()?))?;
        match first_link {
            Some(_) if is_stdout_a_log() => {
                let out = base::text::shell_word(&self.out.to_string_lossy());
                output::print(&format!(
                    "For the teacher's first link, run: gabarito invite --out {out} teacher\n"
                ))?;
            }
            Some(link) => output::print(&format!("The teacher's first link, which works once: {link}\n"))?,
            None => {}
        }
        server.run().map(|()| true)
    }
}
