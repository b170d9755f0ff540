//! Starting a server, and stopping it.

use std::fs::File;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use url::Url;

use crate::app::{App, Shared};
use crate::course::{self, Edition, Origin};
use crate::folder::Folder;
use crate::pages::Templates;
use crate::{accounts, books, grading, http, submissions};
use gradebook::received::Inbox;
use sandbox::Runner;

pub struct Options<'a> {
    /// What the first start publishes.
    pub origin: Origin<'a>,
    pub out: &'a Path,
    pub listen: SocketAddr,
    pub url: Option<&'a str>,
    pub jobs: usize,
    pub runner: Runner,
}

/// It has its address, and answers nothing until it is run.
pub struct Server {
    app: App,
    listener: TcpListener,
    _only_one: File,
}

impl Server {
    pub fn open(Options { origin, out, listen, url, jobs, runner }: Options) -> Result<Self> {
        let folder = Folder::create(out)?;
        let only_one =
            folder.try_lock("serve")?.with_context(|| format!("a server already keeps {}", out.display()))?;
        let busy = || format!("cannot listen on {listen}; choose another address with --listen");
        let listener = TcpListener::bind(listen).with_context(busy)?;
        let url = url.map_or(format!("http://{}", listener.local_addr()?), String::from);
        let url =
            Url::parse(&url).context("--url must be a whole address, such as https://grades.example.edu")?;
        let git = crate::git::backend::Backend::start(&folder)?;
        let runner = Arc::new(runner);
        runner.close(&folder.out)?;
        let edition = match folder.db.read(course::latest_number)? {
            Some(number) => Edition::open(&folder, number)?,
            None => course::publish_first(&folder, &origin, &runner, jobs.max(1))?,
        };
        let inbox = Inbox::of(&folder.out);
        submissions::recover(&folder, &inbox)?;
        let current = books::write(&folder, Arc::new(edition), jobs.max(1))?;
        folder.db.set("url", url.as_str())?;
        let app = App(Arc::new(Shared {
            folder,
            url,
            inbox,
            runner,
            jobs,
            queue: Default::default(),
            books: Default::default(),
            git,
            hunts: Default::default(),
            journals: Default::default(),
            teams: Default::default(),
            turns: Default::default(),
            templates: Templates::new()?,
            current: Mutex::new(Arc::new(current)),
        }));
        course::take_up(&app)?;
        Ok(Self { app, listener, _only_one: only_one })
    }

    /// Where it listens, which is not its `--url` if a proxy stands before it.
    pub fn address(&self) -> Result<String> {
        Ok(format!("http://{}", self.listener.local_addr()?))
    }

    pub fn folder(&self) -> &Folder {
        &self.app.folder
    }

    /// `None` once some teacher can sign in.
    pub fn first_link(&self) -> Result<Option<String>> {
        accounts::first_link(&self.app.folder)
    }

    /// Until a signal asks it to stop.
    pub fn run(self) -> Result<()> {
        let app = self.app.clone();
        std::thread::spawn(move || books::keep(&app));
        let app = self.app.clone();
        std::thread::spawn(move || crate::hunts::work(&app));
        for _ in 0..self.app.jobs {
            let app = self.app.clone();
            std::thread::spawn(move || grading::work(&app));
        }
        http::listen(&self.app, self.listener)?;
        self.app.books.catch_up();
        Ok(())
    }
}
