//! The Landlock ruleset: read the runtimes and one's own files, write one folder.

use std::fs;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, Scope,
};
use libc::c_long;

use crate::wire::Access;

/// /proc is for valgrind, sanitizers and the JVM. Where it is the machine's, Landlock still shuts the `environ`, `mem`,
/// `fd` and `root` of processes outside the run.
const RUNTIMES: [&str; 15] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
    "/proc",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
    "/etc/ssl/openssl.cnf",
    "/dev/random",
    "/dev/urandom",
];

/// The starts of the names in /etc that runtimes read. All of /etc would give root /etc/shadow.
const SETTINGS: [&str; 18] = [
    "ld.so.",
    "ld-musl",
    "locale",
    "localtime",
    "timezone",
    "nsswitch.conf",
    "os-release",
    "java",
    "python",
    "matplotlibrc",
    "racket",
    "perl",
    "ruby",
    "crypto-policies",
    "mime.types",
    "protocols",
    "services",
    "terminfo",
];
const NAMES: [&str; 3] = ["/etc/passwd", "/etc/group", "/etc/hosts"];
const SINKS: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

fn system_paths() -> &'static [PathBuf] {
    static PATHS: OnceLock<Vec<PathBuf>> = OnceLock::new();
    PATHS.get_or_init(|| {
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten().filter(|entry| {
            SETTINGS.iter().any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
        });
        let listed = RUNTIMES.iter().chain(&NAMES).map(PathBuf::from);
        listed.chain(settings.map(|entry| entry.path())).filter_map(|path| path.canonicalize().ok()).collect()
    })
}

struct Rules<'a> {
    ruleset: RulesetCreated,
    abi: ABI,
    secrets: Vec<&'a Path>,
}

impl Rules<'_> {
    fn allow(&mut self, path: &Path, rights: BitFlags<AccessFs>) -> io::Result<()> {
        // A path that cannot be opened grants nothing, which is the safe side.
        let Ok(handle) = PathFd::new(path) else { return Ok(()) };
        let rights = if path.is_dir() { rights } else { rights & AccessFs::from_file(self.abi) };
        (&mut self.ruleset).add_rule(PathBeneath::new(handle, rights)).map(drop).map_err(io::Error::other)
    }

    /// Landlock cannot subtract, so a folder that holds a secret is granted child by child.
    fn allow_reading(&mut self, path: &Path) -> io::Result<()> {
        let inside: Vec<_> = self.secrets.iter().filter(|secret| secret.starts_with(path)).collect();
        if inside.is_empty() {
            return self.allow(path, AccessFs::from_read(self.abi));
        }
        if inside.contains(&&path) {
            return Ok(());
        }
        // The right to list reaches all folders below, so it would reveal a secret folder's names.
        if inside.iter().all(|secret| secret.is_file()) {
            self.allow(path, AccessFs::ReadDir.into())?;
        }
        let children = fs::read_dir(path).into_iter().flatten().flatten();
        children
            .filter(|child| child.file_type().is_ok_and(|kind| !kind.is_symlink()))
            .try_for_each(|child| self.allow_reading(&child.path()))
    }
}

pub fn landlock_abi() -> u32 {
    const ASK_VERSION: c_long = 1;
    // SAFETY: with this flag the call reads no memory.
    let abi =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0 as c_long, 0 as c_long, ASK_VERSION) };
    u32::try_from(abi).unwrap_or(0)
}

pub fn create(
    level: u32,
    has_own_network: bool,
    access: &Access,
    writable: [&Path; 2],
    terminal: Option<&Path>,
) -> io::Result<OwnedFd> {
    let abi = ABI::from(level as i32);
    let empty = || {
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
        if abi >= ABI::V4 && !has_own_network {
            ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
        }
        if abi >= ABI::V6 {
            ruleset = ruleset.scope(Scope::from_all(abi))?;
        }
        ruleset.create()
    };
    let secrets = access.secrets.iter().map(Path::new).collect();
    let mut rules = Rules { ruleset: empty().map_err(io::Error::other)?, abi, secrets };
    let own: Vec<_> = access.readable.iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
    system_paths().iter().chain(&own).try_for_each(|path| rules.allow_reading(path))?;
    SINKS.iter().try_for_each(|sink| rules.allow(Path::new(sink), AccessFs::from_all(abi)))?;
    // /dev/tty is each process's own terminal, and no other.
    for device in terminal.into_iter().flat_map(|terminal| [terminal, Path::new("/dev/tty")]) {
        rules.allow(device, AccessFs::from_all(abi))?;
    }
    let all_but_devices = AccessFs::from_all(abi) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    writable.into_iter().try_for_each(|folder| rules.allow(folder, all_but_devices))?;
    Option::from(rules.ruleset).ok_or_else(|| io::Error::other("the kernel made no Landlock ruleset"))
}
