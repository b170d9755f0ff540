//! Runtimes that a supervisor keeps started, so that a run need not start one.
//!
//! A warm process waits for requests on descriptor 3, and ends each reply on stdout with a zero byte. Its first reply
//! says that it is ready. A reply that starts with `0` means success. There are two kinds:
//!
//! - One that **forks** is sent a single byte, and never learns what is run. It forks twice, so that the run is the
//!   supervisor's child, and replies. The run starts a session, closes descriptor 3 and calls `fchmod(-1, 0)`. In that
//!   call it is given its streams, its limits, [`RULESET`] and [`ORDER`]. It enters the ruleset before it reads the order.
//! - A compiler that does not fork is sent the order's length on a line, and the order. The rest of its reply is
//!   what it said. It must run none of what it compiles.
//!
//! An order is words that each end in a zero byte: the working folder, the variables, an empty word, and the command.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::job::Usage;
use super::scratch;
use super::signals::told_to_stop;
use super::spawn::{self, Streams};
use super::state::State;
use super::wire::{Failure, Request};

const ORDER: RawFd = 100;
const RULESET: RawFd = 101;
/// A Racket holds 100 MiB, and a compiler for Java twice that.
const MOST_KEPT: usize = 4;
/// After this, the plain way is taken.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct WarmProcesses {
    /// By the request that started each, the one used last at the end. One that failed is not started again.
    kept: Vec<(Vec<u8>, Option<WarmProcess>)>,
}

struct WarmProcess {
    pid: i32,
    requests: PipeWriter,
    replies: PipeReader,
    /// What it took to get ready, which a plain start would have taken too.
    start: Usage,
}

/// The first process of a run that was forked.
pub struct Forked {
    pub pid: i32,
    /// What the run is charged for the start that it was spared.
    pub start: Usage,
}

impl State {
    /// Starts the process that `start` asks for, unless it was tried before. Says whether there is one to use next.
    pub fn warm_up(&mut self, start: &mut Request) -> bool {
        let Ok(key) = postcard::to_extend(&*start, Vec::new()) else { return false };
        let entry = match self.warm.kept.iter().position(|(known, _)| *known == key) {
            Some(index) => self.warm.kept.remove(index),
            None => (key, self.start_warm(start).ok()),
        };
        if self.warm.kept.len() == MOST_KEPT {
            let (_, oldest) = self.warm.kept.remove(0);
            oldest.into_iter().for_each(|oldest| self.tree.end_spared(oldest.pid));
        }
        self.warm.kept.push_mut(entry).1.is_some()
    }

    /// It has a folder of its own, since a run's holds a student's files. It may use all the grader's folders, as
    /// each of its runs is given one of them.
    fn start_warm(&mut self, start: &mut Request) -> Result<WarmProcess, Failure> {
        let folder = self.place.prepare(start)?;
        let writable = [&*self.place.root, &self.place.temporary.path];
        let ruleset = self.confinement.prepare(&start.access, writable, None)?;
        let ((incoming, requests), (replies, outgoing)) = (io::pipe()?, io::pipe()?);
        let streams = Streams {
            stdin: scratch::input_file(|_| Ok(()))?.into(),
            stdout: outgoing.try_clone()?.into(),
            stderr: outgoing.into(),
            log: Some(incoming.into()),
        };
        let pid = spawn::start(start, &folder, &self.place, streams, ruleset, self.confinement.has_filter)?;
        let mut process = WarmProcess { pid, requests, replies, start: Usage::default() };
        let ready = self.tree.spare(pid).and_then(|()| self.reply_of(&mut process, Some(&folder)));
        match ready.ok().filter(|reply| reply == b"0").and_then(|_| self.tree.usage_of_spared(pid)) {
            Some(start) => Ok(WarmProcess { start, ..process }),
            None => {
                self.tree.end_spared(pid);
                Err(Failure::Start("the warm process".into()))
            }
        }
    }

    /// With the process that [`Self::warm_up`] found. After any trouble, that is not used again.
    fn with_warm<T>(&mut self, work: impl FnOnce(&mut Self, &mut WarmProcess) -> io::Result<T>) -> Option<T> {
        let mut process = self.warm.kept.last_mut()?.1.take()?;
        let result = work(self, &mut process).ok();
        match result {
            Some(_) => self.warm.kept.last_mut()?.1 = Some(process),
            None => self.tree.end_spared(process.pid),
        }
        result
    }

    pub fn fork_warm(
        &mut self,
        request: &Request,
        folder: &Path,
        streams: &Streams,
        ruleset: Option<RawFd>,
    ) -> Option<Forked> {
        let (ruleset, limits) = (ruleset?, spawn::resource_limits(&request.limits).ok()?);
        let order = order_of(request, folder, &self.place.temporary.path);
        let order = scratch::input_file(|file| file.write_all(&order).and_then(|()| file.rewind())).ok()?;
        let own = [&streams.stdin, &streams.stdout, &streams.stderr].into_iter().chain(&streams.log);
        let mut files: Vec<_> = own.map(AsRawFd::as_raw_fd).zip(0..).collect();
        files.extend([(order.as_raw_fd(), ORDER), (ruleset, RULESET)]);
        self.with_warm(|state, process| {
            process.requests.write_all(b"\n")?;
            // Until then the run is not our child, and could not be ended with the rest.
            if state.reply_of(process, None)? != b"0" {
                return Err(io::ErrorKind::InvalidData.into());
            }
            state.wait_for([state.confinement.listener()], Instant::now() + PATIENCE)?;
            let pid = state.confinement.equip_fork(&files, &limits)?;
            Ok(Forked { pid, start: process.start })
        })
    }

    /// Whether the build succeeded, and what the compiler said.
    pub fn build_warm(&mut self, request: &Request, folder: &Path) -> Option<(bool, Vec<u8>)> {
        let order = order_of(request, folder, &self.place.temporary.path);
        self.with_warm(|state, process| {
            process.requests.write_all(&[format!("{}\n", order.len()).as_bytes(), &order].concat())?;
            let reply = state.reply_of(process, Some(folder))?;
            let (status, said) = reply.split_first().ok_or(io::ErrorKind::InvalidData)?;
            Ok((*status == b'0', said.into()))
        })
    }

    /// With a `folder`, its calls on the supervisor are answered meanwhile.
    fn reply_of(&self, process: &mut WarmProcess, folder: Option<&Path>) -> io::Result<Vec<u8>> {
        let (mut reply, deadline) = (Vec::new(), Instant::now() + PATIENCE);
        while reply.pop_if(|last| *last == 0).is_none() {
            let listener = self.confinement.listener().filter(|_| folder.is_some());
            let [has_replied, has_called] =
                self.wait_for([Some(process.replies.as_fd()), listener], deadline)?;
            if let Some(folder) = folder.filter(|_| has_called) {
                self.confinement.answer(folder, &self.place.temporary, &self.tree);
            }
            if has_replied {
                let mut chunk = [0; 4096];
                match process.replies.read(&mut chunk)? {
                    0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                    length => reply.extend(&chunk[..length]),
                }
            }
        }
        Ok(reply)
    }

    /// Which of `sources` can be read. It fails at the deadline, or once the grader has gone.
    fn wait_for<const N: usize>(
        &self,
        sources: [Option<BorrowedFd>; N],
        deadline: Instant,
    ) -> io::Result<[bool; N]> {
        let grader = self.requests.get_ref().as_fd();
        let all = [&grader].into_iter().chain(sources.iter().flatten());
        let mut polled: Vec<_> = all.map(|source| PollFd::new(source, PollFlags::IN)).collect();
        let ready = rustix::io::retry_on_intr(|| {
            let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now()));
            poll(&mut polled, Some(&left.unwrap_or_default()))
        })?;
        let mut events = polled.iter().map(|polled| !polled.revents().is_empty());
        if ready == 0 || events.next() == Some(true) || told_to_stop() || Instant::now() > deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(sources.map(|source| source.is_some() && events.next() == Some(true)))
    }
}

fn order_of(request: &Request, folder: &Path, temporary: &Path) -> Vec<u8> {
    let start: PathBuf = folder.join(&request.subfolder).components().collect();
    let variables = spawn::environment(request, folder, temporary).into_iter();
    let variables = variables.map(|(name, value)| [name, value].join("=".as_ref()));
    let words =
        [start.into()].into_iter().chain(variables).chain([OsString::new()]).chain(request.argv.clone());
    words.flat_map(|word| word.into_vec().into_iter().chain([0])).collect()
}
