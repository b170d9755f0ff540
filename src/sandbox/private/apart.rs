//! Process and network namespaces: a run sees only its own processes in `/proc`, and has a loopback to itself.

use std::os::fd::AsRawFd;
use std::{fs, io};

use rustix::mount::{MountFlags, mount};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use crate::os::checked;

/// For a supervisor that has a mount namespace. It goes on as a child, the first process of the new namespaces, while
/// the process that the grader started only waits for it. After a failure it is of no further use.
pub fn set_apart(has_network: bool) -> io::Result<()> {
    let network = if has_network { UnshareFlags::empty() } else { UnshareFlags::NEWNET };
    // SAFETY: only unsharing the table of descriptors is unsound, and that is not asked for.
    unsafe { unshare_unsafe(UnshareFlags::NEWPID | network) }?;
    // SAFETY: the supervisor has one thread.
    let child = checked(unsafe { libc::fork() }.into())?;
    if let Some(child) = Pid::from_raw(child as i32) {
        let ended = process::waitpid(Some(child), WaitOptions::empty()).ok().flatten();
        std::process::exit(ended.and_then(|(_, status)| status.exit_status()).unwrap_or(2));
    }
    process::set_parent_process_death_signal(Some(Signal::TERM))?;
    // The group that it was born in has no number in here.
    process::setpgid(None, None)?;
    mount("proc", "/proc", "proc", MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC, None)?;
    // A closed connection would otherwise keep its port from the next run for a minute.
    fs::write("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0")?;
    start_loopback()
}

fn start_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeros is a valid `ifreq`, and the kernel only reads the live `request`.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request)
    };
    checked(result.into()).map(drop)
}
