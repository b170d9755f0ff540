//! Opening a pseudo-terminal.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions, Termios};

pub struct PseudoTerminal {
    /// What is written here is typed, and the screen is read from it.
    pub keyboard: OwnedFd,
    /// The program's end, and its name.
    pub terminal: OwnedFd,
    pub path: PathBuf,
}

impl PseudoTerminal {
    pub fn open(set_modes: impl FnOnce(&mut Termios)) -> io::Result<Self> {
        let keyboard = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC)?;
        pty::grantpt(&keyboard).and_then(|()| pty::unlockpt(&keyboard))?;
        let path = PathBuf::from(OsStr::from_bytes(pty::ptsname(&keyboard, Vec::new())?.as_bytes()));
        let terminal =
            rustix::fs::open(&path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        let mut modes = termios::tcgetattr(&terminal)?;
        set_modes(&mut modes);
        termios::tcsetattr(&terminal, OptionalActions::Now, &modes)?;
        Ok(Self { keyboard, terminal, path })
    }
}
