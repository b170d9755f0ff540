//! The seccomp filter: a short deny-list, since an allow-list breaks with each new libc.
//!
//! It is assembled here because seccompiler has one action for a whole filter and cannot hand a
//! call to a supervisor.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW as ALLOW,
    SECCOMP_RET_ERRNO, c_long, sock_filter,
};

use crate::os::checked;
use crate::protection::Protection;

const AUDIT_ARCH: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(target_arch = "aarch64") {
    Some(0xc000_00b7)
} else {
    None
};

const REFUSE: u32 = SECCOMP_RET_ERRNO | libc::EPERM as u32;
/// For calls that libraries replace with an older one, which the filter can inspect.
const ABSENT: u32 = SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
const UNSUPPORTED: u32 = SECCOMP_RET_ERRNO | libc::EOPNOTSUPP as u32;

// The same on every architecture, and newer than some that `libc` lists.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;
const X32_CALLS: u32 = 0x4000_0000;

/// FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR, FS_IOC_ENABLE_VERITY, TIOCSTI, TIOCSETD, FIOSETOWN, SIOCSPGRP.
const FORBIDDEN_IOCTLS: [u32; 7] = [0x4008_6602, 0x401c_5820, 0x4080_6685, 0x5412, 0x5423, 0x8901, 0x8902];
const F_SETOWN_EX: u32 = 15;

// Offsets in `seccomp_data`.
const CALL_NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;

/// `argument & mask == value` gives `action`.
struct Test {
    argument: u32,
    mask: u32,
    value: u32,
    action: u32,
}

fn when(argument: u32, value: u32, action: u32) -> Test {
    Test { argument, mask: u32::MAX, value, action }
}

fn instruction(code: u32, k: u32, if_true: usize, if_false: usize) -> sock_filter {
    sock_filter { code: code as u16, jt: if_true as u8, jf: if_false as u8, k }
}

fn load(offset: u32) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0)
}

/// The low half of an argument in `seccomp_data`, on a little-endian machine.
fn offset_of_argument(argument: u32) -> u32 {
    16 + 8 * argument
}

fn skip_unless(value: u32, instructions: usize) -> sock_filter {
    instruction(BPF_JMP | BPF_JEQ, value, 0, instructions)
}

fn answer(action: u32) -> sock_filter {
    instruction(BPF_RET, action, 0, 0)
}

struct Filter {
    program: Vec<sock_filter>,
    pass: u64,
}

impl Filter {
    fn new(arch: u32, pass: u64) -> Self {
        let program = vec![
            load(ARCHITECTURE),
            instruction(BPF_JMP | BPF_JEQ, arch, 1, 0),
            answer(libc::SECCOMP_RET_KILL_PROCESS),
            load(CALL_NUMBER),
            instruction(BPF_JMP | BPF_JGE, X32_CALLS, 0, 1),
            answer(ABSENT),
        ];
        Self { program, pass }
    }

    fn finish(mut self) -> Vec<sock_filter> {
        self.program.push(answer(ALLOW));
        self.program
    }

    /// For each of `calls`: the supervisor's pass allows it, else the first test that holds decides, else `otherwise`.
    fn rule(&mut self, calls: &[c_long], tests: &[Test], otherwise: u32) {
        let mut body = vec![
            load(offset_of_argument(5)),
            skip_unless(self.pass as u32, 3),
            load(offset_of_argument(5) + 4),
            skip_unless((self.pass >> 32) as u32, 1),
            answer(ALLOW),
        ];
        for test in tests {
            let masked = instruction(BPF_ALU | BPF_AND, test.mask, 0, 0);
            body.extend([
                load(offset_of_argument(test.argument)),
                masked,
                skip_unless(test.value, 1),
                answer(test.action),
            ]);
        }
        body.push(answer(otherwise));
        for (index, &call) in calls.iter().enumerate() {
            let later_calls = calls.len() - 1 - index;
            let past_body = if later_calls == 0 { body.len() } else { 0 };
            self.program.push(instruction(BPF_JMP | BPF_JEQ, call as u32, later_calls, past_body));
        }
        self.program.extend(body);
    }
}

#[rustfmt::skip]
fn assemble(arch: u32, protection: &Protection, ask_supervisor: u32, pass: u64) -> Vec<sock_filter> {
    use libc::*;
    let (landlock, has_namespaces) = (protection.landlock, protection.holder.is_some());
    let mut filter = Filter::new(arch, pass);

    // Sockets. A datagram pair could send to any address. From ABI 9, Landlock keeps local ones inside the run.
    let denied = SECCOMP_RET_ERRNO | EACCES as u32;
    let mut sockets = Vec::from_iter((landlock >= 9).then(|| when(0, AF_UNIX as u32, ALLOW)));
    if protection.is_apart || protection.is_online {
        // A network, but only for TCP and UDP: other types and protocols would load the kernel's rarer modules.
        let has_bit = |argument, bit| Test { argument, mask: bit, value: bit, action: denied };
        sockets.extend([has_bit(1, 4), has_bit(2, 32), has_bit(2, 64), has_bit(2, 128), has_bit(2, 256)]);
        sockets.extend([AF_INET, AF_INET6].map(|family| when(0, family as u32, ALLOW)));
    }
    filter.rule(&[SYS_socket], &sockets, denied);
    if sockets.is_empty() {
        filter.rule(&[SYS_connect, SYS_bind], &[], denied);
    }
    let of_type = |kind: i32| Test { argument: 1, mask: 0xf, value: kind as u32, action: ALLOW };
    filter.rule(&[SYS_socketpair], &[of_type(SOCK_STREAM), of_type(SOCK_SEQPACKET)], REFUSE);

    // Ways round this filter, kernel interfaces that no exercise needs, and memory that outlives the run.
    filter.rule(&[
        SYS_io_uring_setup, SYS_clone3, SYS_openat2, SYS_memfd_secret, FCHMODAT2, FILE_SETATTR, SYS_mq_open,
        SYS_mq_unlink,
    ], &[], ABSENT);
    if !has_namespaces {
        filter.rule(&[
            SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_semget,
            SYS_semop, SYS_semtimedop, SYS_semctl,
        ], &[], ABSENT);
    }
    filter.rule(&[
        SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_keyctl, SYS_add_key, SYS_request_key, SYS_unshare,
        SYS_setns, SYS_mount, SYS_open_by_handle_at, SYS_fanotify_init, SYS_syslog, SYS_ioprio_set,
    ], &[], REFUSE);
    let new_user = CLONE_NEWUSER as u32;
    filter.rule(&[SYS_clone], &[Test { argument: 0, mask: new_user, value: new_user, action: REFUSE }], ALLOW);
    // Some of its modes take space past the limit on file size.
    filter.rule(&[SYS_fallocate], &[when(1, 0, ALLOW)], UNSUPPORTED);

    filter.rule(&[SYS_ioctl], &FORBIDDEN_IOCTLS.map(|request| when(1, request, REFUSE)), ALLOW);
    filter.rule(&[
        SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SETXATTRAT, SYS_removexattr, SYS_lremovexattr,
        SYS_fremovexattr, REMOVEXATTRAT,
    ], &[], UNSUPPORTED);
    if protection.other_user {
        // The kernel keeps one user from the files and processes of another.
        return filter.finish();
    }

    // Landlock never guards a file's mode, times or owner.
    filter.rule(&[SYS_fchmod, SYS_fchmodat, SYS_utimensat], &[], ask_supervisor);
    filter.rule(&[SYS_fchown, SYS_fchownat], &[], REFUSE);
    #[cfg(target_arch = "x86_64")]
    {
        filter.rule(&[SYS_chmod], &[], ask_supervisor);
        filter.rule(&[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat], &[], REFUSE);
    }

    // Limits and priorities of other processes.
    filter.rule(&[
        SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr,
    ], &[when(0, 0, ALLOW)], REFUSE);
    filter.rule(&[SYS_setpriority], &[when(0, 2, REFUSE), when(1, 0, ALLOW)], REFUSE);

    if landlock < 6 {
        let signals = [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
        filter.rule(&signals, &[], ask_supervisor);
        filter.rule(&[SYS_pidfd_send_signal], &[], ABSENT);
        filter.rule(&[SYS_fcntl], &[when(1, F_SETOWN as u32, REFUSE), when(1, F_SETOWN_EX, REFUSE)], ALLOW);
    }
    if landlock < 3 {
        filter.rule(&[SYS_truncate], &[], ask_supervisor);
    }
    let needs_stand_ins = !has_namespaces && landlock > 0 && ask_supervisor != REFUSE;
    let opens = |argument| {
        let having = |mask: i32, value: i32, action| Test { argument, mask: mask as u32, value: value as u32, action };
        // O_TRUNC empties a file even when it is opened without the right to write.
        let truncating = [O_RDONLY, 3].map(|mode| having(O_TRUNC | 3, O_TRUNC | mode, REFUSE));
        let temporary = [(O_TMPFILE, 0), (O_CREAT | O_EXCL, 0), (O_NOFOLLOW, O_DIRECTORY | O_PATH)]
            .map(|(set, unset)| having(set | unset, set, ask_supervisor));
        let truncating = truncating.into_iter().filter(|_| landlock < 3);
        truncating.chain(temporary.into_iter().filter(|_| needs_stand_ins)).collect::<Vec<_>>()
    };
    if landlock < 3 || needs_stand_ins {
        filter.rule(&[SYS_openat], &opens(2), ALLOW);
        #[cfg(target_arch = "x86_64")]
        filter.rule(&[SYS_open], &opens(1), ALLOW);
    }
    if needs_stand_ins {
        filter.rule(&[SYS_linkat], &[], ask_supervisor);
        filter.rule(&[SYS_unlinkat], &[when(2, 0, ask_supervisor)], ALLOW);
        #[cfg(target_arch = "x86_64")]
        filter.rule(&[SYS_link, SYS_unlink], &[], ask_supervisor);
    }
    if landlock < 1 {
        filter.rule(&[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd], &[], REFUSE);
    }
    filter.finish()
}

pub fn has_seccomp() -> bool {
    let action = libc::SECCOMP_RET_KILL_PROCESS;
    let question = c_long::from(libc::SECCOMP_GET_ACTION_AVAIL);
    // SAFETY: the call reads one `u32`, from a live local.
    AUDIT_ARCH.is_some()
        && unsafe { libc::syscall(libc::SYS_seccomp, question, 0 as c_long, &raw const action) } == 0
}

/// Filters this process and all that it starts. Returns the descriptor on which calls arrive for
/// a decision. Some containers hold the one listener allowed; those calls are then refused.
pub fn install(protection: &Protection, pass: u64) -> io::Result<Option<OwnedFd>> {
    let arch =
        AUDIT_ARCH.ok_or_else(|| io::Error::other("there is no seccomp filter for this architecture"))?;
    let set = |ask_supervisor, flags: libc::c_ulong| {
        set_filter(&assemble(arch, protection, ask_supervisor, pass), flags)
    };
    // Where the kernel has the second flag, a signal cannot restart a call that is already being answered.
    let listening = [libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0]
        .map(|more| libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | more);
    if protection.broker
        && let Some(listener) =
            listening.into_iter().find_map(|flags| set(libc::SECCOMP_RET_USER_NOTIF, flags).ok())
    {
        // SAFETY: with that flag, the result is a new descriptor that nothing else owns.
        return Ok(Some(unsafe { OwnedFd::from_raw_fd(listener as RawFd) }));
    }
    set(REFUSE, 0).map(|_| None)
}

fn set_filter(program: &[sock_filter], flags: libc::c_ulong) -> io::Result<c_long> {
    let header = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
    let operation = c_long::from(libc::SECCOMP_SET_MODE_FILTER);
    // Older kernels would otherwise slow every filtered program down with a Spectre defence.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: `header` and the program that it points to outlive the call, which only copies them.
    checked(unsafe { libc::syscall(libc::SYS_seccomp, operation, flags, &raw const header) })
}

/// One more filter for this process: a call that sets the stack's limit succeeds, and does nothing.
pub fn ignore_stack_changes() -> io::Result<()> {
    const SUCCEED: u32 = SECCOMP_RET_ERRNO;
    let stack = libc::RLIMIT_STACK as _;
    let program = [
        load(CALL_NUMBER),
        skip_unless(libc::SYS_setrlimit as u32, 2),
        load(offset_of_argument(0)),
        instruction(BPF_JMP | BPF_JEQ, stack, 7, 8),
        skip_unless(libc::SYS_prlimit64 as u32, 7),
        load(offset_of_argument(1)),
        skip_unless(stack, 5),
        // With no new limit, in either half of the pointer, it only reads.
        load(offset_of_argument(2)),
        skip_unless(0, 2),
        load(offset_of_argument(2) + 4),
        instruction(BPF_JMP | BPF_JEQ, 0, 1, 0),
        answer(SUCCEED),
        answer(ALLOW),
    ];
    set_filter(&program, 0).map(drop)
}
