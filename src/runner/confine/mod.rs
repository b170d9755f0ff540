//! Confinement on Linux: Landlock for files, seccomp for what Landlock leaves open.
//!
//! Compiling a seccomp filter costs as much as a short run, so the supervisor installs it once, on
//! itself, and programs inherit it. Its own calls get through by carrying a random pass in an
//! argument that no call uses. A program cannot learn the pass: `exec` clears the registers, and
//! Landlock keeps it out of the supervisor's memory.

mod broker;
mod filter;
mod ruleset;

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use libc::c_long;
use rustix::process::{self, Signal};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::Protection;
use super::tree::Tree;
use super::wire::Access;

static PASS: AtomicU64 = AtomicU64::new(0);

pub struct Confinement {
    landlock: u32,
    listener: Option<OwnedFd>,
    /// Consecutive runs are mostly of one program, so the last ruleset is kept.
    ruleset: Option<(Access, OwnedFd)>,
}

impl Confinement {
    pub fn enter(protection: &Protection) -> io::Result<Self> {
        if protection.landlock > 0 || protection.seccomp {
            // With no new privileges, even root does not get its capabilities back at `exec`.
            thread::set_no_new_privs(true)?;
            let none = CapabilitySet::empty();
            thread::set_capabilities(
                None,
                CapabilitySets { effective: none, permitted: none, inheritable: none },
            )?;
        }
        let mut listener = None;
        if protection.seccomp {
            let mut pass = [0; 8];
            File::open("/dev/urandom")?.read_exact(&mut pass)?;
            PASS.store(u64::from_ne_bytes(pass), Ordering::Relaxed);
            listener = filter::install(protection, u64::from_ne_bytes(pass))?;
        }
        Ok(Self { landlock: protection.landlock, listener, ruleset: None })
    }

    /// The ruleset to hand to [`restrict_child`].
    pub fn prepare(&mut self, access: &Access, folder: &Path) -> io::Result<Option<RawFd>> {
        if self.landlock > 0 && self.ruleset.as_ref().is_none_or(|(known, _)| known != access) {
            self.ruleset = Some((access.clone(), ruleset::create(self.landlock, access, folder)?));
        }
        Ok(self.ruleset.as_ref().map(|(_, ruleset)| ruleset.as_raw_fd()))
    }

    /// Readable when a program waits in a call that [`Self::answer`] must decide.
    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    pub fn answer(&self, folder: &Path, tree: &Tree) {
        if let Some(listener) = self.listener() {
            broker::answer(listener, folder, tree);
        }
    }
}

fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// A system call that the filter lets through.
///
/// # Safety
/// `arguments` must be valid for the call.
unsafe fn call_with_pass(number: c_long, arguments: [c_long; 4]) -> io::Result<c_long> {
    let [first, second, third, fourth] = arguments;
    // SAFETY: the caller vouches for the arguments, and these calls ignore the fifth and sixth.
    checked(unsafe {
        libc::syscall(number, first, second, third, fourth, 0 as c_long, PASS.load(Ordering::Relaxed))
    })
}

pub fn landlock_abi() -> u32 {
    const ASK_VERSION: c_long = 1;
    // SAFETY: with this flag the call reads no memory.
    let abi =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0 as c_long, 0 as c_long, ASK_VERSION) };
    u32::try_from(abi).unwrap_or(0)
}

pub fn has_seccomp() -> bool {
    filter::is_available()
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// Runs between `fork` and `exec`.
pub fn restrict_child(ruleset: Option<RawFd>) -> io::Result<()> {
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if let Some(ruleset) = ruleset {
        // SAFETY: the call takes a descriptor and flags, and no pointer.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, c_long::from(ruleset), 0 as c_long)
        })?;
    }
    Ok(())
}

/// Sends SIGKILL to a process of the run or, negated, to one of its groups.
pub fn kill(target: i32) {
    // SAFETY: `kill` takes no pointer.
    let _ = unsafe { call_with_pass(libc::SYS_kill, [target.into(), libc::SIGKILL.into(), 0, 0]) };
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let arguments = [libc::AT_FDCWD.into(), path.as_ptr() as c_long, mode as c_long, 0];
    // SAFETY: the path is a C string that outlives the call.
    unsafe { call_with_pass(libc::SYS_fchmodat, arguments) }.map(drop)
}

pub fn memory_file() -> io::Result<File> {
    let flags = (libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING) as c_long;
    // SAFETY: the name is a static C string, and the descriptor returned is new and ours alone.
    unsafe {
        let descriptor = call_with_pass(libc::SYS_memfd_create, [c"input".as_ptr() as c_long, flags, 0, 0])?;
        Ok(File::from_raw_fd(descriptor as RawFd))
    }
}
