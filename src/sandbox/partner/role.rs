//! Joining a run's streams to its partner, as its request asks.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};

use super::relay::{InteractorWatch, Relay};
use super::terminal::Typist;
use crate::job::Feed;
use crate::other_user::OtherUser;
use crate::service::{Delays, Duty};
use crate::spawn::Streams;
use crate::wire::Request;

pub enum Partner {
    /// The input is a file.
    None,
    Typist(Typist),
    Interactor(Relay),
    /// This run is the interactor.
    Program(InteractorWatch),
    /// This run is a service.
    Client(Duty),
}

pub struct Connection {
    pub partner: Partner,
    pub streams: Streams,
    /// Our ends of stdout, stderr and the log.
    pub pipes: [Option<OwnedFd>; 3],
    pub delays: Option<Delays>,
}

fn pipe() -> io::Result<(Option<OwnedFd>, OwnedFd)> {
    io::pipe().map(|(reader, writer)| (Some(reader.into()), writer.into()))
}

impl Connection {
    /// `given` are the three pipes of a joined run or a service, and then the one from its own services.
    pub fn open(
        request: &Request,
        mut input: File,
        mut given: Vec<OwnedFd>,
        user: Option<OtherUser>,
    ) -> io::Result<Self> {
        let delays = given.pop_if(|_| request.has_services).map(Delays::new).transpose()?;
        let joint = <[OwnedFd; 3]>::try_from(given).ok();
        let (log_reader, log) = request.has_log.then(pipe).transpose()?.unzip();
        let (partner, stdin, (out_reader, stdout), (err_reader, stderr)) = match (request.feed, joint) {
            (Feed::Typed { most_output }, _) => {
                let mut lines = Vec::new();
                input.read_to_end(&mut lines)?;
                let (typist, terminal, screen) = Typist::open(&lines, most_output, user)?;
                let (stdin, stdout) = (terminal.try_clone()?, terminal.try_clone()?);
                (Partner::Typist(typist), stdin, (Some(screen), stdout), (None, terminal))
            }
            (Feed::Interactor, Some(joint)) => {
                let (relay, stdin) = Relay::new(joint, user)?;
                (Partner::Interactor(relay), stdin, pipe()?, pipe()?)
            }
            (Feed::Program, Some([incoming, outgoing, signals])) => {
                let watch = InteractorWatch::new(incoming.as_fd(), signals, user)?;
                (Partner::Program(watch), incoming, (None, outgoing), pipe()?)
            }
            (Feed::Whole, None) if request.readiness.is_none() => {
                (Partner::None, input.into(), pipe()?, pipe()?)
            }
            (_, joint) => {
                let missing = || io::Error::other("the run's pipes did not arrive");
                let (readiness, pipes) = request.readiness.as_ref().zip(joint).ok_or_else(missing)?;
                let (duty, terminal, screen) = Duty::open(readiness, pipes)?;
                (Partner::Client(duty), terminal.try_clone()?, (Some(screen), terminal), pipe()?)
            }
        };
        let streams = Streams { stdin, stdout, stderr, log };
        Ok(Self { partner, streams, pipes: [out_reader, err_reader, log_reader.flatten()], delays })
    }
}
