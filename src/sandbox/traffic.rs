//! All that passes to and from a run: its output, its partner's input, and its calls on the supervisor.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::job::End;
use super::partner::Partner;
use super::service::Duty;
use super::signals::told_to_stop;
use super::state::State;
use super::wire::{self, Reply};

/// How long an interactor has to finish with the last words of a program that ended badly.
const LONGEST_WAIT_FOR_INTERACTOR: Duration = Duration::from_secs(2);

pub struct Traffic<'a> {
    pub state: &'a mut State,
    pub folder: &'a Path,
    partner: Partner,
    /// Stdout, stderr and the log, until each is closed.
    pipes: [Option<OwnedFd>; 3],
    printed: [u64; 3],
    /// How much the interactor has said.
    heard: u64,
    most_output: u64,
}

impl<'a> Traffic<'a> {
    pub fn new(
        state: &'a mut State,
        folder: &'a Path,
        partner: Partner,
        pipes: [Option<OwnedFd>; 3],
        most_output: u64,
    ) -> Self {
        Self { state, folder, partner, pipes, printed: [0; 3], heard: 0, most_output }
    }

    pub fn is_service(&self) -> bool {
        matches!(self.partner, Partner::Client(_))
    }

    pub fn duty(&mut self) -> Option<&mut Duty> {
        if let Partner::Client(duty) = &mut self.partner { Some(duty) } else { None }
    }

    pub fn is_open(&self) -> bool {
        self.pipes.iter().any(Option::is_some)
    }

    pub fn printed_in_all(&self) -> u64 {
        self.printed.iter().sum()
    }

    pub fn is_over_limit(&self) -> bool {
        self.printed.iter().any(|&printed| printed > self.most_output)
    }

    /// Waits for something to happen, and types a line if it is due. `cpu` is what the run has used.
    pub fn step(&mut self, patience: Duration, cpu: Duration) -> io::Result<Option<End>> {
        let pause = if let Partner::Typist(typist) = &self.partner { typist.pause } else { patience };
        let had_output = self.pump(patience.min(pause))?;
        let Partner::Typist(typist) = &mut self.partner else { return Ok(None) };
        if typist.is_asked_without_end(self.printed[0]) {
            return Ok(Some(End::KeptAsking));
        }
        if had_output {
            typist.saw_output();
        } else if typist.should_type(&self.state.tree, cpu)
            // The prompt may still have been on its way.
            && !self.pump(Duration::ZERO)?
            && let Partner::Typist(typist) = &mut self.partner
        {
            let line = typist.type_next();
            wire::send(&mut self.state.replies, &Reply::Given(line.len()), &line)?;
        }
        Ok(None)
    }

    /// Takes any output that is waiting, and says whether there was some.
    pub fn takes_output(&mut self) -> io::Result<bool> {
        self.pump(Duration::ZERO)
    }

    /// At each tick: whether it is the partner that keeps the run waiting.
    pub fn is_kept_waiting(&mut self) -> bool {
        match &mut self.partner {
            Partner::None | Partner::Client(_) => false,
            Partner::Typist(typist) => typist.is_hesitating(),
            Partner::Interactor(relay) => {
                relay.look(&self.state.tree, self.pipes[0].as_ref().map(AsFd::as_fd))
            }
            Partner::Program(watch) => watch.look(&self.state.tree),
        }
    }

    pub fn is_deadlocked(&self, is_out_of_time: bool) -> bool {
        matches!(&self.partner, Partner::Interactor(relay) if relay.is_deadlocked(&self.state.tree, is_out_of_time))
    }

    /// After the run's last process: takes what is left of its output, and sees the interactor out.
    pub fn finish(&mut self, ended_well: bool) -> io::Result<()> {
        while self.is_open() && !self.is_over_limit() && self.pump(Duration::ZERO)? {}
        self.pipes = Default::default();
        if let Partner::Client(duty) = &self.partner {
            return wire::send(&mut self.state.replies, &Reply::Listened(duty.listening.clone()), &[]);
        }
        let (ended_at, mut has_hung_up) = (Instant::now(), false);
        while let Partner::Interactor(relay) = &mut self.partner {
            relay.forget_program();
            if relay.interactor_has_ended() {
                return if has_hung_up {
                    Ok(())
                } else {
                    wire::send(&mut self.state.replies, &Reply::OutlivedInteractor, &[])
                };
            }
            // Whether a wrong answer or the crash after it counts must not depend on who is quicker.
            let has_had_its_say =
                ended_well || relay.interactor_waits() || ended_at.elapsed() > LONGEST_WAIT_FOR_INTERACTOR;
            if relay.has_delivered_all() && has_had_its_say {
                relay.hang_up();
                has_hung_up = true;
            }
            self.pump(Duration::from_millis(100))?;
        }
        Ok(())
    }

    /// Handles whatever happens within `patience`, and says whether that was output.
    fn pump(&mut self, patience: Duration) -> io::Result<bool> {
        let state = &mut *self.state;
        let sources = [
            self.pipes[0].as_ref().map(AsFd::as_fd),
            self.pipes[1].as_ref().map(AsFd::as_fd),
            self.pipes[2].as_ref().map(AsFd::as_fd),
            Some(state.wake_ups.as_fd()),
            state.confinement.listener(),
            Some(state.requests.get_ref().as_fd()),
            if let Partner::Client(duty) = &self.partner { duty.dismissal() } else { None },
        ];
        let of_relay =
            if let Partner::Interactor(relay) = &self.partner { relay.sources() } else { Vec::new() };
        let own = sources.iter().flatten().map(|source| PollFd::new(source, PollFlags::IN));
        let mut polled: Vec<_> =
            own.chain(of_relay.iter().map(|(pipe, flags)| PollFd::new(pipe, *flags))).collect();
        match poll(&mut polled, Some(&Timespec::try_from(patience).map_err(io::Error::other)?)) {
            Err(rustix::io::Errno::INTR) => return Ok(true),
            other => other?,
        };
        let mut events = polled.iter().map(|polled| !polled.revents().is_empty());
        let [stdout, stderr, log, woken, asked, grader_gone, dismissed] =
            sources.map(|source| source.is_some() && events.next() == Some(true));
        let relayed = events.any(|happened| happened);
        if grader_gone || told_to_stop() {
            return Err(io::Error::other("the run was interrupted"));
        }
        if woken {
            let _ = state.wake_ups.read(&mut [0; 1024]);
            state.tree.reap();
        }
        if asked {
            state.confinement.answer(self.folder, &state.place.temporary, &state.tree);
        }
        for stream in [stdout.then_some(0), stderr.then_some(1), log.then_some(2)].into_iter().flatten() {
            self.forward(stream)?;
        }
        if let Some(duty) = self.duty().filter(|_| dismissed) {
            duty.dismiss();
        }
        if relayed {
            self.relay()?;
        }
        Ok(stdout || stderr || log)
    }

    fn forward(&mut self, stream: usize) -> io::Result<()> {
        let Some(pipe) = &self.pipes[stream] else { return Ok(()) };
        // Left untouched until filled: every page that the supervisor dirties makes its forks dearer.
        let mut chunk = [std::mem::MaybeUninit::uninit(); 64 << 10];
        let bytes = match rustix::io::read(pipe, &mut chunk) {
            // A program can empty its terminal, or hang it up.
            Err(rustix::io::Errno::AGAIN) => return Ok(()),
            Err(rustix::io::Errno::IO) => &[][..],
            read => read?.0,
        };
        if bytes.is_empty() {
            self.pipes[stream] = None;
            return Ok(());
        }
        let kept = within(bytes, &mut self.printed[stream], self.most_output);
        match &mut self.partner {
            Partner::Interactor(relay) if stream == 0 => relay.pass_on(kept),
            Partner::Client(duty) => duty.saw_output(kept),
            _ => {}
        }
        let reply = [Reply::Stdout, Reply::Stderr, Reply::Log][stream](kept.len());
        wire::send(&mut self.state.replies, &reply, kept)
    }

    fn relay(&mut self) -> io::Result<()> {
        let Partner::Interactor(relay) = &mut self.partner else { return Ok(()) };
        match within(&relay.pump(), &mut self.heard, self.most_output) {
            [] => Ok(()),
            said => wire::send(&mut self.state.replies, &Reply::Given(said.len()), said),
        }
    }
}

/// Adds `bytes` to `count`, and returns those of them that come before the limit.
fn within<'b>(bytes: &'b [u8], count: &mut u64, limit: u64) -> &'b [u8] {
    let room = limit.saturating_sub(*count);
    *count += bytes.len() as u64;
    &bytes[..room.min(bytes.len() as u64) as usize]
}
