//! Running a program for the teacher to type to, and keeping what is typed.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::process::{Command, ExitStatus};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::LocalModes;

use sandbox::PseudoTerminal;

const END_OF_FILE: u8 = 4;
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

/// How it ended, and its input. From a pipe or a file, that is all there was.
pub fn run(mut command: Command) -> io::Result<(ExitStatus, Vec<u8>)> {
    let (stdin, mut typed) = (io::stdin(), Vec::new());
    if !stdin.is_terminal() {
        let mut copy = tempfile::tempfile()?;
        stdin.lock().read_to_end(&mut typed)?;
        copy.write_all(&typed).and_then(|()| copy.rewind())?;
        return Ok((command.stdin(copy).status()?, typed));
    }
    // C shows a prompt only before reading from a terminal, so a pipe would not do. The teacher's own already echoes.
    let PseudoTerminal { keyboard, terminal, .. } =
        PseudoTerminal::open(|modes| modes.local_modes.remove(LocalModes::ECHO))?;
    let mut keyboard = File::from(keyboard);
    let mut child = command.stdin(terminal).spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok((status, typed));
        }
        if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&POLL_INTERVAL))? > 0 {
            let mut line = [0; 4096];
            let length = rustix::io::read(&stdin, &mut line)?;
            typed.extend(&line[..length]);
            keyboard.write_all(&line[..length])?;
            if !line[..length].ends_with(b"\n") {
                keyboard.write_all(&[END_OF_FILE])?;
            }
        }
    }
}
