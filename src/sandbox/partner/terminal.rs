//! A pseudo-terminal, and someone at it who types a line each time that the program waits.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::termios::{self, InputModes, OutputModes, Winsize};

use super::input::{Input, MOST_PROCESSES_SEEN, Wait};
use super::waiting;
use crate::other_user::OtherUser;
use crate::pseudo_terminal::PseudoTerminal;
use crate::tree::Tree;
use base::text;

const ENTER: u8 = b'\r';
const END_OF_FILE: u8 = 4;
/// A right program may meet the end of the input a few times. One that goes on would go on for ever.
const MOST_ENDS: usize = 32;

/// The kernel is asked at once after any output, and then less and less often.
const SOONEST_LOOK: Duration = Duration::from_micros(20);
const LATEST_LOOK: Duration = Duration::from_millis(2);
/// A program that only perhaps waits is typed to once it has been silent this long, or has worked this much.
const LONGEST_SILENCE: Duration = Duration::from_millis(1100);
const LONGEST_WORK: Duration = Duration::from_millis(150);

pub struct Typist {
    pub path: PathBuf,
    keyboard: OwnedFd,
    input: Input,
    lines: VecDeque<Vec<u8>>,
    ends_given: usize,
    /// After the end of the input, more than this in all means that the program is asking without end.
    most_output: u64,
    pub pause: Duration,
    /// The time, and the CPU that the run had used, when it was first seen perhaps to wait.
    unsure_since: Option<(Instant, Duration)>,
}

impl Typist {
    /// Also returns the program's end of the terminal, and the end from which its screen is read.
    pub fn open(
        lines: &[u8],
        most_output: u64,
        user: Option<OtherUser>,
    ) -> io::Result<(Self, OwnedFd, OwnedFd)> {
        if !waiting::can_be_told() {
            return Err(io::Error::other(
                "input = \"terminal\" needs Linux to show what a program waits for (/proc/PID/syscall); \
                 grade where it does, with kernel.yama.ptrace_scope at 0 or 1",
            ));
        }
        let PseudoTerminal { keyboard, terminal, path } = PseudoTerminal::open(|modes| {
            modes.output_modes.remove(OutputModes::OPOST);
            modes.input_modes.remove(InputModes::IXON);
        })?;
        rustix::io::ioctl_fionbio(&keyboard, true)?;
        termios::tcsetwinsize(&terminal, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
        let screen = keyboard.try_clone()?;
        let typist = Self {
            path,
            keyboard,
            input: Input::new(terminal.as_fd(), user)?,
            lines: text::lines(lines).map(|line| text::without_newline(line).into()).collect(),
            ends_given: 0,
            most_output,
            pause: SOONEST_LOOK,
            unsure_since: None,
        };
        Ok((typist, terminal, screen))
    }

    pub fn saw_output(&mut self) {
        (self.pause, self.unsure_since) = (SOONEST_LOOK, None);
    }

    /// Whether it is we who keep the program waiting.
    pub fn is_hesitating(&self) -> bool {
        self.unsure_since.is_some_and(|(since, _)| since.elapsed() < LONGEST_SILENCE)
    }

    pub fn is_asked_without_end(&self, printed: u64) -> bool {
        self.ends_given > MOST_ENDS || (self.ends_given > 0 && printed > self.most_output)
    }

    pub fn should_type(&mut self, tree: &Tree, cpu: Duration) -> bool {
        self.pause = (self.pause * 2).min(LATEST_LOOK);
        match self.input.wait_of(tree) {
            Wait::No => false,
            Wait::Yes => true,
            Wait::Perhaps => {
                let (since, cpu_then) = *self.unsure_since.get_or_insert((Instant::now(), cpu));
                let has_slept = since.elapsed() >= LONGEST_SILENCE
                    && !tree.has_runnable_thread(&tree.members(MOST_PROCESSES_SEEN));
                has_slept || cpu - cpu_then >= LONGEST_WORK
            }
        }
    }

    /// Returns the line with its newline, or nothing for the end of the input.
    pub fn type_next(&mut self) -> Vec<u8> {
        self.saw_output();
        let line = self.lines.pop_front();
        self.ends_given += usize::from(line.is_none());
        let keys = line.as_ref().map_or(vec![END_OF_FILE], |line| [&line[..], &[ENTER]].concat());
        // Only the program can have made its terminal refuse them.
        let _ = rustix::io::write(&self.keyboard, &keys);
        line.map_or(Vec::new(), |line| [&line[..], b"\n"].concat())
    }
}
