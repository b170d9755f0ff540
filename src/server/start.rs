//! Starting a server, and stopping it.

use std::fs::File;
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use crate::app::{App, Current, Shared};
use crate::course::{self, Origin};
use crate::folder::Folder;
use crate::git::backend::Backend;
use crate::http::{Listening, site};
use crate::metrics::Metrics;
use crate::pages::Templates;
use crate::room::{self, Room};
use crate::settings::Settings;
use crate::workers::{self, Broker, Workers};
use crate::{accounts, backup, books, grading, log, privacy, submissions};
use gradebook::received::Inbox;
use sandbox::{Protection, Runner, SandboxMode};

/// The processes of a server that was just killed may hold its lock and its port for a moment.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Options<'a> {
    /// The first start publishes it, and a later one only remembers it.
    pub origin: Origin<'a>,
    pub out: &'a Path,
    pub listen: SocketAddr,
    pub url: Option<&'a str>,
    pub proxies: &'a [IpAddr],
    pub jobs: usize,
    pub broker: Option<Broker>,
}

/// It has its address, and answers nothing until it is run.
pub struct Server {
    app: App,
    listening: Listening,
    _only_one: File,
}

/// Hundreds of strangers' programs run beside the marks and beside one another, so nothing less will do.
pub(crate) fn confined_runner(who: &str) -> Result<Runner> {
    let runner = Runner::new(Protection::choose(SandboxMode::Auto)?)?;
    let refusal = format!("{who} runs students' programs only in full confinement");
    if let Some(missing) = runner.protection().missing() {
        bail!("{refusal}, but {missing}; use Linux 5.13 or later");
    }
    let mend = "allow user namespaces, which a container or AppArmor may forbid";
    ensure!(
        runner.protection().hides_runs(),
        "{refusal}, but this machine gives them no namespaces, so one could watch another; {mend}"
    );
    Ok(runner)
}

/// Tries until it works, for a short while.
pub(crate) fn patiently<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match attempt() {
            Err(_) if began.elapsed() < PATIENCE => std::thread::sleep(PATIENCE / 100),
            result => return result,
        }
    }
}

impl Shared {
    /// It grades nothing, and trusts no proxy.
    fn new(folder: Folder, url: Url, runner: Arc<Runner>, current: Current) -> Result<Self> {
        Ok(Self {
            settings: Settings::default(),
            url,
            proxies: Vec::new(),
            stopping: Default::default(),
            room: Room::at_start(&folder.out),
            inbox: Inbox::of(&folder.out),
            runner,
            jobs: 0,
            queue: Default::default(),
            askers: Default::default(),
            books: Default::default(),
            clock: Default::default(),
            proposals: Default::default(),
            git: Backend::start(&folder)?,
            metrics: Metrics::new()?,
            exports: Default::default(),
            hunts: Default::default(),
            journals: crate::journals::Journals::of(&folder),
            passwords: Default::default(),
            requests: Default::default(),
            lti: Default::default(),
            workers: None,
            teams: crate::teams::Teams::new(Inbox::of(&folder.out)),
            turns: Default::default(),
            templates: Templates::new()?,
            current: Mutex::new(Arc::new(current)),
            folder,
        })
    }
}

impl App {
    /// For a command that looks at the term as the pages do, whether or not a server is running.
    pub(crate) fn for_reading(folder: Folder) -> Result<Self> {
        let url = site::parse_url(&folder.db.setting("url")?.context("nothing is published yet")?)?;
        let latest = folder.db.read(course::latest_number)?.context("nothing is published yet")?;
        let current = books::write_first(&folder, course::Edition::open(&folder, latest)?, 1)?;
        let unused = Arc::new(Runner::new(Protection::choose(SandboxMode::Auto)?)?);
        Ok(Self(Arc::new(Shared::new(folder, url, unused, current)?)))
    }
}

impl Server {
    pub fn open(Options { origin, out, listen, url, proxies, jobs, broker }: Options) -> Result<Self> {
        let url = url.map(site::parse_url).transpose()?;
        ensure!(
            listen.ip().is_loopback() || url.is_some(),
            "--listen {listen} is open to other machines, from which no password is taken over plain HTTP; \
            put an HTTPS proxy in front, and give its address with --url"
        );
        let settings = origin.term_file.map(Settings::beside).transpose()?.unwrap_or_default();
        let room = Room::at_start(out);
        let runner = Arc::new(confined_runner("the server")?);
        let folder = Folder::create(out)?;
        let remembered = course::remembered_term_file(&folder)?.filter(|_| origin.term_file.is_none());
        let settings = remembered.map_or(Ok(settings), |term_file| Settings::beside(&term_file))?;
        let _no_publishing = course::take_turn(&folder)?;
        let taken = || format!("a server already keeps {}", out.display());
        let only_one = patiently(|| folder.try_lock("serve")?.with_context(taken))?;
        crate::git::backend::require_git()?;
        let busy = || format!("cannot listen on {listen}; choose another address with --listen");
        let listener = patiently(|| TcpListener::bind(listen).with_context(busy))?;
        let url = url.map_or_else(|| site::parse_url(&format!("http://{}", listener.local_addr()?)), Ok)?;
        if url.scheme() == "http" && !site::is_local(&url) {
            log::note(format_args!("error: nobody can sign in at {url}, which is not HTTPS"));
        }
        runner.close(&folder.out)?;
        broker.iter().for_each(|broker| broker.hide_from(&runner));
        let workers = broker.map(|broker| Workers::new(broker, &folder)).transpose()?.map(Arc::new);
        backup::at_start(&folder)?;
        crate::accounts::merging::take_back_trial(&folder)?;
        privacy::finish_at_start(&folder)?;
        submissions::recover(&folder, &Inbox::of(&folder.out))?;
        let edition = course::at_start(&folder, &origin, &runner, jobs)?;
        let current = books::write_first(&folder, edition, jobs.max(1))?;
        folder.db.set("url", url.as_str())?;
        let proxies = proxies.iter().map(IpAddr::to_canonical).collect();
        let shared = Shared::new(folder, url, runner, current)?;
        let app = App(Arc::new(Shared { settings, proxies, room, jobs, workers, ..shared }));
        course::take_up(&app)?;
        crate::mail::start(&app)?;
        Ok(Self { app, listening: Listening::new(listener)?, _only_one: only_one })
    }

    /// Where it listens, which is not its `--url` if a proxy stands before it.
    pub fn address(&self) -> Result<String> {
        Ok(format!("http://{}", self.listening.address()?))
    }

    pub fn folder(&self) -> &Folder {
        &self.app.folder
    }

    /// `None` once some teacher can sign in.
    pub fn first_link(&self) -> Result<Option<String>> {
        accounts::first_link(&self.app.folder)
    }

    /// Until a signal asks it to stop. A grading that this cuts short is done after the next start.
    pub fn run(self) -> Result<()> {
        let Self { app, listening, _only_one } = self;
        let (version, edition) = (env!("CARGO_PKG_VERSION"), app.current().edition.number);
        log::note(format_args!("gabarito {version} serves edition {edition} at {}", app.link("")));
        crate::lti::resume(&app)?;
        std::thread::scope(|threads| {
            threads.spawn(|| books::keep(&app));
            threads.spawn(|| room::watch(&app));
            threads.spawn(|| privacy::watch(&app));
            threads.spawn(|| crate::hunts::work(&app));
            let workers: Vec<_> = (0..app.jobs).map(|_| threads.spawn(|| grading::work(&app))).collect();
            let lending = app.workers.iter().map(|own| threads.spawn(|| workers::keep_in_touch(&app, own)));
            let workers: Vec<_> = workers.into_iter().chain(lending).collect();
            listening.run(&app);
            app.runner.cancel.cancel();
            for worker in workers {
                let _ = worker.join();
            }
            app.books.close();
        });
        log::note("stopped");
        app.books.trouble().map_or(Ok(()), |trouble| bail!("the gradebook is not up to date: {trouble}"))
    }
}
