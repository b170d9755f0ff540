//! What a supervisor sets up once, and what it adds for each run.
//!
//! Compiling a seccomp filter costs as much as a short run, so the supervisor installs it once, on
//! itself, and programs inherit it.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use libc::c_long;
use rustix::process::{self, Resource, Rlimit, Signal};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::{broker, filter, forks, ruleset};
use crate::os::{self, checked};
use crate::private::TemporaryFolder;
use crate::protection::Protection;
use crate::tree::Tree;
use crate::wire::Access;

pub struct Confinement {
    landlock: u32,
    has_own_network: bool,
    pub has_filter: bool,
    pub has_fixed_addresses: bool,
    listener: Option<OwnedFd>,
    /// Consecutive runs are mostly of one program, so the last ruleset is kept. One that names a terminal serves once.
    ruleset: Option<(Option<(Access, PathBuf)>, OwnedFd)>,
}

impl Confinement {
    pub fn enter(protection: &Protection) -> io::Result<Self> {
        if protection.landlock > 0 || protection.seccomp || protection.other_user {
            // With no new privileges, even root does not get its capabilities back at `exec`.
            thread::set_no_new_privs(true)?;
        }
        let mut keeps_addresses = true;
        if (protection.landlock > 0 || protection.seccomp) && !protection.other_user {
            // Root would try to regain them at each `exec`, and that alone turns random addresses back on.
            keeps_addresses = thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_ROOT).is_ok()
                || !process::geteuid().is_root();
            let none = CapabilitySet::empty();
            thread::set_capabilities(
                None,
                CapabilitySets { effective: none, permitted: none, inheritable: none },
            )?;
        }
        let mut listener = None;
        if protection.seccomp {
            listener = filter::install(protection, os::choose_pass()?)?;
        }
        Ok(Self {
            landlock: protection.landlock,
            has_own_network: protection.is_apart || protection.is_online,
            has_filter: protection.seccomp,
            has_fixed_addresses: fix_addresses(false) && keeps_addresses,
            listener,
            ruleset: None,
        })
    }

    /// The ruleset to hand to [`restrict_child`].
    pub fn prepare(
        &mut self,
        access: &Access,
        writable: [&Path; 2],
        terminal: Option<&Path>,
    ) -> io::Result<Option<RawFd>> {
        let last = self.ruleset.as_ref().and_then(|(last, _)| last.as_ref()).filter(|_| terminal.is_none());
        let is_known = last.is_some_and(|(known, folder)| known == access && folder == writable[0]);
        if self.landlock > 0 && !is_known {
            let ruleset = ruleset::create(self.landlock, self.has_own_network, access, writable, terminal)?;
            self.ruleset = Some((terminal.is_none().then(|| (access.clone(), writable[0].into())), ruleset));
        }
        Ok(self.ruleset.as_ref().map(|(_, ruleset)| ruleset.as_raw_fd()))
    }

    /// Readable when a program waits in a call that [`Self::answer`] must decide.
    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    pub fn equip_fork(&self, files: &[(RawFd, RawFd)], limits: &[(Resource, Rlimit)]) -> io::Result<i32> {
        forks::equip(self.listener().ok_or(io::ErrorKind::Unsupported)?, files, limits)
    }

    pub fn answer(&self, folder: &Path, temporary: &TemporaryFolder, tree: &Tree) {
        if let Some(listener) = self.listener() {
            broker::answer(listener, folder, temporary, tree);
        }
    }
}

/// Runs between `fork` and `exec`.
pub fn restrict_child(ruleset: Option<RawFd>, ignores_stack_changes: bool) -> io::Result<()> {
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if ignores_stack_changes {
        filter::ignore_stack_changes()?;
    }
    if let Some(ruleset) = ruleset {
        // SAFETY: the call takes a descriptor and flags, and no pointer.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, c_long::from(ruleset), 0 as c_long)
        })?;
    }
    Ok(())
}

/// Programs that this process starts get the same addresses on every run. Some containers refuse it.
///
/// Fixed addresses leave the stack only 128 MiB to grow in. The older layout leaves it all the room that it
/// wants, but ThreadSanitizer cannot run there.
pub fn fix_addresses(with_room_for_stack: bool) -> bool {
    let layout = if with_room_for_stack { libc::ADDR_COMPAT_LAYOUT } else { 0 };
    // SAFETY: the call takes no pointer, and changes only how later programs are loaded.
    unsafe { libc::personality((libc::ADDR_NO_RANDOMIZE | layout) as libc::c_ulong) >= 0 }
}
