//! The runner: hands each job to an idle supervisor, and tries again what the machine spoiled.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use anyhow::{Context, Result, anyhow, bail};
use tempfile::TempDir;

use super::cancel::Cancel;
use super::client::{Client, Trouble};
use super::job::{End, Feed, Job, Outcome, RunError};
use super::other_user::{ClosedFolder, OtherUser, is_reachable_by_others};
use super::protection::Protection;
use super::service::Network;
use super::shortage::Shortage;
use super::turns::{Turn, Turns};
use super::wire::{Greeting, Sharing};
use super::{os, scratch, shortage};
use base::parallel::lock;

pub struct Runner {
    protection: Protection,
    /// Paths that no program may read, wherever they are installed.
    secrets: Mutex<Vec<PathBuf>>,
    /// Those of them that are the course's own.
    of_course: Arc<Mutex<Vec<PathBuf>>>,
    /// Those that are kept from another user.
    closed: Arc<Mutex<Vec<ClosedFolder>>>,
    idle: Mutex<Vec<Client>>,
    idle_networks: Mutex<Vec<Network>>,
    /// Closing a supervisor removes `root`, so even one that failed stays open until the end.
    failed: Mutex<Vec<Client>>,
    /// Runs share it; a retry takes it whole.
    machine: Arc<RwLock<()>>,
    turns: Arc<Turns>,
    root: PathBuf,
    pub cancel: Cancel,
    /// Its folder holds `root`, so it must last as long.
    _outer: Option<Arc<Runner>>,
}

impl Runner {
    pub fn new(protection: Protection) -> Result<Self> {
        let chosen = std::env::temp_dir();
        let is_closed = protection.other_user && chosen.is_dir() && !is_reachable_by_others(&chosen);
        let place = if is_closed { "/tmp".into() } else { chosen };
        let root = tempfile::Builder::new().prefix("gabarito-").tempdir_in(place);
        let root = root.context("cannot make a temporary folder; check TMPDIR")?.keep().canonicalize()?;
        let other_user = protection.other_user && OtherUser::is_possible(&root);
        // Another user may pass through it, and cannot list the random names in it.
        os::set_mode(&root, if other_user { 0o711 } else { 0o700 })?;
        let mut runner = Self {
            protection: Protection { other_user, ..protection },
            of_course: Arc::default(),
            closed: Arc::default(),
            secrets: Mutex::default(),
            idle: Mutex::default(),
            idle_networks: Mutex::default(),
            failed: Mutex::default(),
            machine: Arc::default(),
            turns: Arc::default(),
            root,
            cancel: Cancel::default(),
            _outer: None,
        };
        runner.hide_usual_secrets();
        // It is asked for unless the sandbox is off, when there is nothing to try.
        if runner.protection.fixed_addresses {
            runner.try_protections()?;
        }
        Ok(runner)
    }

    /// For one job of a process that lives long. It keeps the same secrets and takes turns with the others, but its
    /// supervisors and its files end with it, and so does all that they learned.
    pub fn within(outer: &Arc<Self>, cancel: Cancel) -> Result<Self> {
        let mut inner = outer.inner(cancel)?;
        inner._outer = Some(outer.clone());
        Ok(inner)
    }

    /// For fetching what a teacher listed. Its programs have the machine's network and may be let read `settings`,
    /// and are otherwise confined alike. They hold up no other run.
    pub fn online(&self, settings: &[PathBuf]) -> Result<Self> {
        let mut inner = self.inner(self.cancel.clone())?;
        (inner.protection.is_online, inner.protection.is_apart) = (true, false);
        (inner.machine, inner.turns) = Default::default();
        let settings: Vec<_> = settings.iter().filter_map(|path| path.canonicalize().ok()).collect();
        lock(&inner.secrets).retain(|path| !settings.contains(path));
        Ok(inner)
    }

    /// Like this one, with supervisors and a folder of its own.
    fn inner(&self, cancel: Cancel) -> Result<Self> {
        let root = self.temporary_folder()?.keep();
        os::set_mode(&root, if self.protection.other_user { 0o711 } else { 0o700 })?;
        Ok(Self {
            protection: self.protection.clone(),
            secrets: Mutex::new(lock(&self.secrets).clone()),
            of_course: self.of_course.clone(),
            closed: self.closed.clone(),
            idle: Mutex::default(),
            idle_networks: Mutex::default(),
            failed: Mutex::default(),
            machine: self.machine.clone(),
            turns: self.turns.clone(),
            root,
            cancel,
            _outer: None,
        })
    }

    fn hide_usual_secrets(&self) {
        // Every copy of the grader holds the references.
        let copies = which::which_all("gabarito").into_iter().flatten().chain(std::env::current_exe());
        let usual =
            ["/usr/bin/gabarito", "/usr/local/bin/gabarito", "/usr/src", "/usr/local/src"].map(PathBuf::from);
        // Only a home inside a runtime's folder needs hiding, and a system account's may be /usr/sbin itself.
        let home = std::env::home_dir()
            .filter(|home| home.components().count() > 3 || home.starts_with("/usr/home"));
        copies.chain(usual).chain(home).for_each(|path| self.hide(&path));
        self.hide(&self.root);
    }

    /// Starts the first supervisor, and keeps of the protection what it could set up.
    fn try_protections(&mut self) -> Result<()> {
        loop {
            let (supervisor, greeting) = self.start_supervisor(Sharing::None, None)?;
            match greeting {
                Greeting::Ready { fixed_addresses } => {
                    self.protection.fixed_addresses = fixed_addresses;
                    lock(&self.idle).push(supervisor);
                    return Ok(());
                }
                Greeting::NoNamespaces => (self.protection.holder, self.protection.is_apart) = (None, false),
                Greeting::NotApart => self.protection.is_apart = false,
            }
            supervisor.wait();
        }
    }

    /// [`Self::hide`], for a folder that is the course's own. Where programs run as another user, it
    /// is closed to other users until the grader ends.
    pub fn close(&self, folder: &Path) -> Result<()> {
        self.hide(folder);
        let Ok(path) = folder.canonicalize() else { return Ok(()) };
        if !self.is_courses(&path) {
            lock(&self.of_course).push(path.clone());
        }
        if !self.protection.other_user {
            return Ok(());
        }
        let mut closed = lock(&self.closed);
        if !self.root.starts_with(&path) && !closed.iter().any(|known| known.path == path) {
            let mend = "make it unreadable to other users (chmod o-rx)";
            let cause = || format!("cannot keep programs out of {}; {mend}", folder.display());
            closed.push(ClosedFolder::new(path).with_context(cause)?);
        }
        Ok(())
    }

    /// The other name by which a program may know a path of the grader's.
    pub fn real_place(&self, path: &str) -> Option<String> {
        self.protection.holder.as_ref().map(|holder| format!("{}{path}", holder.display()))
    }

    pub fn protection(&self) -> &Protection {
        &self.protection
    }

    /// Keeps programs from reading `path`, even if it lies inside a folder that they may read.
    pub fn hide(&self, path: &Path) {
        let mut secrets = lock(&self.secrets);
        if let Ok(path) = path.canonicalize()
            && !secrets.contains(&path)
        {
            secrets.push(path);
        }
    }

    /// Whether `path` lies in a folder that was given to [`Self::close`].
    pub fn is_courses(&self, path: &Path) -> bool {
        lock(&self.of_course).iter().any(|folder| path.starts_with(folder))
    }

    /// Does the `work` of one case. Where runs can see each other, all that this thread runs for a hidden case runs
    /// beside nothing but other hidden cases.
    pub fn for_case<T>(&self, is_hidden: bool, work: impl FnOnce() -> T) -> T {
        if is_hidden && !self.protection.hides_runs() { self.turns.as_hidden(work) } else { work() }
    }

    fn wait_for_turn(&self) -> Option<Turn<'_>> {
        (!self.protection.hides_runs()).then(|| self.turns.wait())
    }

    /// A folder that goes away when dropped, or when the grader is killed.
    pub fn temporary_folder(&self) -> Result<TempDir> {
        let folder = tempfile::Builder::new().prefix("w").rand_bytes(10).tempdir_in(&self.root);
        folder.context("cannot make a temporary folder")
    }

    pub fn run(&self, job: &Job) -> Result<Outcome, RunError> {
        self.with_retry(|| Ok([self.dispatch(job, Vec::new())?])).map(|[outcome]| outcome)
    }

    /// Runs both at once, each reading what the other prints.
    pub fn run_joined(&self, program: &Job, interactor: &Job) -> Result<[Outcome; 2], RunError> {
        let (program, interactor) =
            (Job { feed: Feed::Interactor, ..*program }, Job { feed: Feed::Program, ..*interactor });
        self.with_retry(|| {
            let pipe = || std::io::pipe().context("cannot make a pipe");
            let (questions, answers, signals) = (pipe()?, pipe()?, pipe()?);
            let of_program: [OwnedFd; 3] = [answers.0.into(), questions.1.into(), signals.0.into()];
            let of_interactor: [OwnedFd; 3] = [questions.0.into(), answers.1.into(), signals.1.into()];
            std::thread::scope(|scope| {
                let other = scope.spawn(|| self.dispatch(&interactor, of_interactor.into()));
                let own = self.dispatch(&program, of_program.into());
                let other = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                Ok([own?, other])
            })
        })
    }

    /// A run that ends by the wall clock, or that the machine may have been short of something for, is tried
    /// again with no other run beside it. One that only slept needs no quiet, so its second try holds up nobody.
    fn with_retry<const N: usize>(
        &self,
        attempt: impl Fn() -> Result<[Outcome; N], RunError>,
    ) -> Result<[Outcome; N], RunError> {
        let _turn = self.wait_for_turn();
        let shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let mut outcomes = attempt()?;
        let only_slept = |outcomes: &[Outcome]| matches!(outcomes, [only] if only.only_slept && only.services.is_empty() && only.shortage.is_none());
        // The whole machine may have been paused.
        if only_slept(&outcomes) {
            outcomes = attempt()?;
            if only_slept(&outcomes) {
                return Ok(outcomes);
            }
        }
        drop(shared);
        let may_be_spoiled = |outcome: &Outcome| {
            outcome.shortage.is_some()
                || matches!(outcome.end, End::WallLimit | End::Starved | End::Signalled(libc::SIGKILL))
        };
        if !outcomes.iter().flat_map(Outcome::with_services).any(may_be_spoiled) {
            return Ok(outcomes);
        }
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        let outcomes = attempt()?;
        if outcomes.iter().flat_map(Outcome::with_services).any(|outcome| outcome.end == End::Starved) {
            let busy = "this machine is too busy to time a program fairly; try again when it is less loaded";
            return Err(anyhow!(busy).into());
        }
        Ok(outcomes)
    }

    /// For runs that decide no verdict.
    pub fn run_once(&self, job: &Job) -> Result<Outcome, RunError> {
        let _turn = self.wait_for_turn();
        let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        self.dispatch(job, Vec::new())
    }

    fn dispatch(&self, job: &Job, pipes: Vec<OwnedFd>) -> Result<Outcome, RunError> {
        let closed = lock(&self.closed).iter().try_for_each(ClosedFolder::keep_closed);
        closed.context("cannot keep programs out of the course")?;
        let secrets = lock(&self.secrets).clone();
        let is_shared = job.needs_network || !job.services.is_empty();
        let run = if is_shared { Self::run_in_network } else { Self::run_alone };
        match run(self, job, pipes, &secrets) {
            Ok(outcome) => self.with_shortage(job, outcome),
            Err(Trouble::OfJob(error)) => Err(error),
            Err(Trouble::OfSupervisor(error)) => {
                Err(error.context("the process that supervises programs failed").into())
            }
        }
    }

    fn run_alone(&self, job: &Job, pipes: Vec<OwnedFd>, secrets: &[PathBuf]) -> Result<Outcome, Trouble> {
        let idle = take_last(&self.idle, |idle| idle.scratch_at == job.folder_at);
        let mut supervisor = idle
            .map_or_else(|| self.start_another_supervisor(Sharing::None, job.folder_at), Ok)
            .map_err(of_job)?;
        // By now the supervisor is watched, so a later cancel reaches it.
        let ready = self.cancel.require_not_cancelled().map_err(of_job);
        let result = ready.and_then(|()| supervisor.run(job, pipes, secrets));
        let is_broken = matches!(result, Err(Trouble::OfSupervisor(_)));
        lock(if is_broken { &self.failed } else { &self.idle }).push(supervisor);
        result
    }

    fn run_in_network(
        &self,
        job: &Job,
        pipes: Vec<OwnedFd>,
        secrets: &[PathBuf],
    ) -> Result<Outcome, Trouble> {
        self.protection.require_own_network().map_err(of_job)?;
        let new = || {
            self.start_another_supervisor(Sharing::Host, job.folder_at)
                .map(|host| Network { host, guests: Vec::new() })
        };
        let idle = take_last(&self.idle_networks, |idle| idle.host.scratch_at == job.folder_at);
        let mut network = idle.map_or_else(new, Ok).map_err(of_job)?;
        let guest = Sharing::Guest { host: network.host.process_id() };
        let ready = (network.guests.len()..job.services.len())
            .try_for_each(|_| self.start_another_supervisor(guest, None).map(|new| network.guests.push(new)))
            .and_then(|()| self.cancel.require_not_cancelled());
        let result = ready.map_err(of_job).and_then(|()| network.run(job, pipes, secrets));
        match result {
            Err(Trouble::OfSupervisor(_)) => lock(&self.failed).extend(network.into_supervisors()),
            _ => lock(&self.idle_networks).push(network),
        }
        result
    }

    /// A compiler removes its files when it fails, so the disk may look less than full by then.
    fn with_shortage(&self, job: &Job, mut outcome: Outcome) -> Result<Outcome, RunError> {
        let services = job.services.iter().zip(std::mem::take(&mut outcome.services));
        outcome.services =
            services.map(|(job, own)| self.with_shortage(job, own)).collect::<Result<_, _>>()?;
        match shortage::behind(&outcome, &job.limits, &self.root) {
            Some(Shortage::Disk) if scratch::free_space(&self.root) < job.limits.disk => {
                Err(anyhow!(scratch::FULL).into())
            }
            shortage => Ok(Outcome { shortage, ..outcome }),
        }
    }

    fn start_another_supervisor(&self, sharing: Sharing, scratch_at: Option<&'static str>) -> Result<Client> {
        scratch_at.map_or(Ok(()), |path| self.protection.require_own_root(path))?;
        let (supervisor, greeting) = self.start_supervisor(sharing, scratch_at)?;
        if !matches!(greeting, Greeting::Ready { .. }) {
            supervisor.wait();
            bail!("this machine has run out of namespaces; try fewer --jobs");
        }
        Ok(supervisor)
    }

    fn start_supervisor(
        &self,
        sharing: Sharing,
        scratch_at: Option<&'static str>,
    ) -> Result<(Client, Greeting)> {
        self.cancel.require_not_cancelled()?;
        let (scratch, temporary) = (self.temporary_folder()?.keep(), self.temporary_folder()?.keep());
        let (supervisor, greeting) =
            Client::start(&self.protection, &self.root, scratch, temporary, sharing, scratch_at)?;
        self.cancel.watch(&supervisor.requests);
        Ok((supervisor, greeting))
    }
}

fn take_last<T>(idle: &Mutex<Vec<T>>, fits: impl Fn(&T) -> bool) -> Option<T> {
    let mut idle = lock(idle);
    idle.iter().rposition(fits).map(|index| idle.remove(index))
}

fn of_job(error: anyhow::Error) -> Trouble {
    Trouble::OfJob(error.into())
}

impl Drop for Runner {
    fn drop(&mut self) {
        let mut clients: Vec<_> = lock(&self.idle).drain(..).chain(lock(&self.failed).drain(..)).collect();
        clients.extend(lock(&self.idle_networks).drain(..).flat_map(Network::into_supervisors));
        scratch::remove(&self.root);
        clients.iter_mut().for_each(Client::hang_up);
        clients.into_iter().for_each(Client::wait);
    }
}
