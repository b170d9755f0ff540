//! The supervisor process: takes requests until the grader is gone, then removes all traces.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::ExitCode;

use super::confine::Confinement;
use super::job::{End, Feed, Usage};
use super::partner::Connection;
use super::place::Place;
use super::signals::{self, told_to_stop};
use super::state::State;
use super::tree::Tree;
use super::watch::Watch;
use super::wire::{self, Failure, Greeting, Reply, Request, SUPERVISOR_NAME, Setup};
use super::{scratch, spawn};

/// With less free space than this, a failed write may be the machine's doing.
const LEAST_FREE_SPACE: u64 = 256 << 10;

pub fn supervise_if_asked() -> Option<ExitCode> {
    if std::env::args_os().next()? != SUPERVISOR_NAME {
        return None;
    }
    Some(match supervise() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "{SUPERVISOR_NAME}: {error}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    })
}

fn supervise() -> io::Result<()> {
    spawn::drop_inheritance()?;
    let mut requests = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let Some(setup) = wire::receive::<Setup>(&mut requests)? else { return Ok(()) };
    let mut replies = BufWriter::new(File::from(io::stdout().as_fd().try_clone_to_owned()?));
    let place = match Place::enter(&setup) {
        // The grader tries again with less.
        Err(_) if setup.protection.holder.is_some() => return greet(&mut replies, Greeting::NoNamespaces),
        place => place?,
    };
    if setup.protection.is_apart && place.set_apart(&setup).is_err() {
        return greet(&mut replies, Greeting::NotApart);
    }
    let mut state = State {
        requests,
        replies,
        wake_ups: signals::listen()?,
        tree: Tree::new(setup.protection.portable)?,
        confinement: Confinement::enter(&setup.protection)?,
        place,
        warm: Default::default(),
    };
    let ready = Greeting::Ready { fixed_addresses: state.confinement.has_fixed_addresses };
    let served = greet(&mut state.replies, ready).and_then(|()| state.serve());
    // The grader may still be using the shared folder if it is we who were told to stop.
    let grader_is_gone = served.as_ref().err().is_none_or(|error| error.kind() == io::ErrorKind::BrokenPipe);
    let place = &state.place;
    scratch::remove(if grader_is_gone && !told_to_stop() { &place.root } else { &place.scratch });
    served
}

fn greet(replies: &mut impl Write, greeting: Greeting) -> io::Result<()> {
    wire::send(replies, &greeting, &[]).and_then(|()| replies.flush())
}

impl State {
    fn serve(&mut self) -> io::Result<()> {
        while let Some(mut request) = wire::receive::<Request>(&mut self.requests)? {
            let stdin = self.receive_stdin(request.stdin_length)?;
            let result = self.run(&mut request, stdin);
            wire::send(&mut self.replies, &Reply::Done(result), &[])?;
            self.replies.flush()?;
            if told_to_stop() {
                break;
            }
        }
        Ok(())
    }

    /// A file and not a pipe, so that a program that never reads it blocks no one.
    fn receive_stdin(&mut self, length: u64) -> io::Result<File> {
        let mut input = (&mut self.requests).take(length);
        scratch::input_file(|file| {
            let mut chunk = [0; 8192];
            while let filled @ 1.. = input.read(&mut chunk)? {
                file.write_all(&chunk[..filled])?;
            }
            file.rewind()
        })
    }

    fn ask_for_pipes(&mut self) -> io::Result<Vec<OwnedFd>> {
        wire::send(&mut self.replies, &Reply::WantsPipes, &[])?;
        self.replies.flush()?;
        wire::receive_pipes(self.requests.get_ref())
    }

    fn run(&mut self, request: &mut Request, stdin: File) -> Result<(End, Usage), Failure> {
        let is_joined = matches!(request.feed, Feed::Interactor | Feed::Program);
        let has_pipes = is_joined || request.has_services || request.readiness.is_some();
        let pipes = if has_pipes { self.ask_for_pipes()? } else { Vec::new() };
        request.warm =
            request.warm.take().and_then(|mut warm| self.warm_up(&mut warm.request).then_some(warm));
        let folder = self.place.prepare(request)?;
        if request.warm.take_if(|warm| !warm.forks).is_some()
            && let Some((has_succeeded, said)) = self.build_warm(request, &folder)
        {
            wire::send(&mut self.replies, &Reply::Stderr(said.len()), &said)?;
            self.place.tidy(&folder, request)?;
            return Ok((End::Exited(i32::from(!has_succeeded)), Usage::default()));
        }
        let connection =
            Connection::open(request, stdin, pipes, self.place.user.filter(|_| !request.is_trusted))?;
        let watched = Watch::start(self, request, &folder, connection).and_then(|watch| Ok(watch.finish()?));
        let is_full = scratch::free_space(&folder) < LEAST_FREE_SPACE;
        let is_over_limit = self.place.tidy(&folder, request)? > request.limits.disk;
        match watched? {
            (End::Exited(_) | End::Signalled(_), usage) if is_over_limit => Ok((End::DiskLimit, usage)),
            _ if is_full && !is_over_limit => Err(Failure::Supervision(scratch::FULL.into())),
            ending => Ok(ending),
        }
    }
}
