//! Asking Linux whether a run is blocked on its input: /proc shows the call that each thread is in.

use std::fs::{self, File, Metadata};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::sync::LazyLock;
use std::time::Duration;

use crate::other_user::OtherUser;
use crate::tree::{Process, own_cpu, threads_of};

/// Of one `poll` or `select`. No run may have more open.
const MOST_DESCRIPTORS: u64 = 1024;
const DEV_TTY: u64 = libc::makedev(5, 0);

/// Yama can forbid a parent to look at its children, and some sandboxes have no such file.
pub fn can_be_told() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let yama = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
        fs::read("/proc/self/syscall").is_ok() && !matches!(yama.trim(), "2" | "3")
    });
    *ANSWER
}

/// For how long some thread is ready to wait for `input`, and whether any other is at work.
pub fn look(members: &[Process], input: &Metadata, user: Option<OtherUser>) -> (Option<Duration>, bool) {
    let _as_its_user = user.map(AsUser::enter);
    let cpu = || members.iter().map(|process| own_cpu(process.pid)).sum::<Duration>();
    let (before, mut patience, mut is_busy) = (cpu(), None, false);
    for process in members {
        let threads: Vec<_> = threads_of(process.pid).collect();
        for thread in threads {
            let folder = format!("/proc/{}/task/{thread}", process.pid);
            let call = fs::read_to_string(format!("{folder}/syscall")).unwrap_or_default();
            is_busy |= call.starts_with("running");
            patience = patience.max(Thread { folder, input }.patience_in(&call));
        }
    }
    // Threads are looked at in turn, so one may have woken another that was already seen asleep.
    (patience, is_busy || cpu() != before)
}

/// Root in a container may look only at the processes of the user whose files it is acting for.
struct AsUser;

impl AsUser {
    fn enter(user: OtherUser) -> Self {
        act_for(user.id, user.id);
        Self
    }
}

impl Drop for AsUser {
    fn drop(&mut self) {
        act_for(rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    }
}

fn act_for(user: u32, group: u32) {
    // SAFETY: the calls take no pointer, and the supervisor has one thread.
    unsafe {
        libc::setfsgid(group);
        libc::setfsuid(user);
    }
}

struct Thread<'a> {
    folder: String,
    input: &'a Metadata,
}

impl Thread<'_> {
    /// `call` is a number and its arguments. `None` unless it waits for the input.
    fn patience_in(&self, call: &str) -> Option<Duration> {
        let mut words = call.split_whitespace();
        let number: libc::c_long = words.next()?.parse().ok()?;
        let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
        let [first, second, third, fourth, fifth] =
            [argument()?, argument()?, argument()?, argument()?, argument()?];
        let (descriptors, patience) = match number {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => (vec![first], Duration::MAX),
            libc::SYS_sendfile => (vec![second], Duration::MAX),
            libc::SYS_ppoll => (self.polled(first, second)?, self.time_at(third)?),
            libc::SYS_pselect6 => (self.selected(first, second)?, self.time_at(fifth)?),
            libc::SYS_epoll_pwait => (vec![first], milliseconds(fourth)),
            libc::SYS_epoll_pwait2 => (vec![first], self.time_at(fourth)?),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => (self.polled(first, second)?, milliseconds(third)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => (self.selected(first, second)?, self.time_at(fifth)?),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => (vec![first], milliseconds(fourth)),
            _ => return None,
        };
        let leads_to_input = |&descriptor: &u64| {
            self.is_input(descriptor)
                || self.watched_by(descriptor).into_iter().any(|inner| self.is_input(inner))
        };
        descriptors.iter().any(leads_to_input).then_some(patience)
    }

    fn is_input(&self, descriptor: u64) -> bool {
        fs::metadata(format!("{}/fd/{}", self.folder, descriptor as u32)).is_ok_and(|file| {
            let is_own_terminal = file.rdev() == DEV_TTY && self.input.file_type().is_char_device();
            (file.dev(), file.ino()) == (self.input.dev(), self.input.ino()) || is_own_terminal
        })
    }

    /// What an epoll descriptor waits to read. Its lines are `tfd: 0 events: 19 …`.
    fn watched_by(&self, descriptor: u64) -> Vec<u64> {
        let listing =
            fs::read_to_string(format!("{}/fdinfo/{}", self.folder, descriptor as u32)).unwrap_or_default();
        let for_reading = |line: &str| {
            let words: Vec<_> = line.strip_prefix("tfd:")?.split_whitespace().collect();
            let events = u32::from_str_radix(words.get(2)?, 16).ok()?;
            words[0].parse().ok().filter(|_| events & libc::EPOLLIN as u32 != 0)
        };
        listing.lines().filter_map(for_reading).collect()
    }

    fn memory(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        File::open(format!("{}/mem", self.folder)).ok()?.read_exact_at(&mut bytes, address).ok()?;
        Some(bytes)
    }

    /// Each `pollfd` is a descriptor of four bytes, and the wanted events in the next two.
    fn polled(&self, address: u64, count: u64) -> Option<Vec<u64>> {
        let entries = self.memory(address, 8 * count.min(MOST_DESCRIPTORS))?;
        let for_reading = |&[a, b, c, d, low, high, ..]: &[u8; 8]| {
            (i16::from_ne_bytes([low, high]) & libc::POLLIN != 0)
                .then(|| u32::from_ne_bytes([a, b, c, d]).into())
        };
        Some(entries.as_chunks().0.iter().filter_map(for_reading).collect())
    }

    fn selected(&self, count: u64, address: u64) -> Option<Vec<u64>> {
        let count = u64::from(count as u32).min(MOST_DESCRIPTORS);
        let bits = self.memory(address, count.div_ceil(8))?;
        Some(
            (0..count)
                .filter(|descriptor| bits[*descriptor as usize / 8] >> (descriptor % 8) & 1 == 1)
                .collect(),
        )
    }

    /// The whole seconds of a `timespec` or a `timeval`. With none, a call waits for ever.
    fn time_at(&self, address: u64) -> Option<Duration> {
        if address == 0 {
            return Some(Duration::MAX);
        }
        Some(Duration::from_secs(u64::from_ne_bytes(self.memory(address, 8)?.try_into().ok()?)))
    }
}

/// A negative number is for ever.
fn milliseconds(argument: u64) -> Duration {
    u64::try_from(argument as i32).map_or(Duration::MAX, Duration::from_millis)
}
