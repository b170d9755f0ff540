//! System V shared memory, semaphores and message queues. Only for a supervisor in its own IPC namespace.

use std::io;

use libc::c_long;

const SHM_INFO: c_long = 14;
const SEM_INFO: c_long = 19;
const MSG_INFO: c_long = 12;
/// About what the kernel keeps for one semaphore, and for one message beyond its text.
const OVERHEAD: u64 = 64;

/// The kernel's `shm_info`, `seminfo` and `msginfo`, each as words of 32 bits.
fn totals() -> [[u32; 16]; 3] {
    #[repr(align(8))]
    struct Words([u32; 16]);
    let [mut segments, mut semaphores, mut queues] = [(); 3].map(|()| Words([0; 16]));
    // SAFETY: each call writes at most 48 bytes, to a live and aligned buffer of 64.
    unsafe {
        libc::syscall(libc::SYS_shmctl, 0 as c_long, SHM_INFO, segments.0.as_mut_ptr());
        libc::syscall(libc::SYS_semctl, 0 as c_long, 0 as c_long, SEM_INFO, semaphores.0.as_mut_ptr());
        libc::syscall(libc::SYS_msgctl, 0 as c_long, MSG_INFO, queues.0.as_mut_ptr());
    }
    [segments.0, semaphores.0, queues.0]
}

pub fn memory_in_use() -> u64 {
    let [segments, semaphores, queues] = totals().map(|words| words.map(u64::from));
    let (resident_pages, semaphore_count, message_count, message_bytes) =
        (segments[4], semaphores[9], queues[1], queues[6]);
    resident_pages * rustix::param::page_size() as u64
        + (semaphore_count + message_count) * OVERHEAD
        + message_bytes
}

pub fn remove_all() -> io::Result<()> {
    let [segments, semaphores, queues] = totals();
    let kinds = [
        ("shm", libc::SYS_shmctl, segments[0]),
        ("sem", libc::SYS_semctl, semaphores[7]),
        ("msg", libc::SYS_msgctl, queues[0]),
    ];
    for (kind, control, _) in kinds.into_iter().filter(|(.., count)| *count > 0) {
        let listing = std::fs::read_to_string(format!("/proc/sysvipc/{kind}"))?;
        for id in listing.lines().filter_map(|line| line.split_whitespace().nth(1)?.parse::<c_long>().ok()) {
            // SAFETY: `IPC_RMID` is 0, so these arguments say "remove" to all three calls, and none is a pointer.
            unsafe { libc::syscall(control, id, 0 as c_long, 0 as c_long, 0 as c_long) };
        }
    }
    Ok(())
}
