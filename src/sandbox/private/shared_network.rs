//! What a supervisor does to share its network with others.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, move_into_link_name_space, unshare_unsafe};

const HOSTS: &str = "/etc/hosts";
const KEYMAPS: &str = "/var/lib/xkb";
const NOBODY: u32 = 65534;

/// Enters the network of another supervisor. Anyone but root has the right to only within its user namespace.
pub fn join(host: u32) -> io::Result<()> {
    let enter = |namespace: &File| move_into_link_name_space(namespace.as_fd(), None);
    let network = File::open(format!("/proc/{host}/ns/net"))?;
    if enter(&network).is_err() {
        enter(&File::open(format!("/proc/{host}/ns/user"))?)?;
        enter(&network)?;
    }
    Ok(())
}

/// Makes `localhost` and the machine's own name both mean 127.0.0.1 alone, so that a server and a client meet
/// whichever each of them uses. It also lets programs listen on port 80.
pub fn furnish(holder: &Path) -> io::Result<()> {
    // Before Linux 4.11 there is no such setting.
    let _ = fs::write("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
    // An X server writes there if `access` says that it may, as it does to root, and otherwise in its own /tmp.
    let _ = rustix::mount::mount("keymaps", KEYMAPS, "tmpfs", rustix::mount::MountFlags::RDONLY, None);
    if !Path::new(HOSTS).is_file() {
        return Ok(());
    }
    let (own, name) = (holder.join("hosts"), fs::read_to_string("/proc/sys/kernel/hostname")?);
    fs::write(&own, format!("127.0.0.1 localhost {}\n::1 ip6-localhost\n", name.trim()))?;
    Ok(rustix::mount::mount_bind(&own, HOSTS)?)
}

/// Some servers refuse to run as root, or as a user with no name. Only the number that programs see changes. Where
/// user namespaces are refused it stays, and such a server says what it lacks.
pub fn pass_for_nobody() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: only unsharing the table of descriptors is unsound, and that is not asked for.
    if unsafe { unshare_unsafe(UnshareFlags::NEWUSER) }.is_err() {
        return Ok(());
    }
    super::namespaces::map_ids([NOBODY, user], [NOBODY, group])
}
