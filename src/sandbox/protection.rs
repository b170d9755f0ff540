//! The confinement that is asked for, and that which is in force.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum SandboxMode {
    /// Use what the kernel has, and say what is missing
    Auto,
    /// Refuse to run without full confinement
    Require,
    /// Keep the limits, drop the confinement
    Off,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, Hash)]
pub struct Protection {
    /// The Landlock ABI in use; 0 for none.
    pub landlock: u32,
    pub seccomp: bool,
    /// Whether seccomp may hand a call to the supervisor, or can only refuse it.
    pub broker: bool,
    /// Runs have their own `/tmp`, `/dev/shm` and System V objects, and the real `/tmp` lies under this folder.
    pub holder: Option<std::path::PathBuf>,
    /// Runs also have their own `/proc`, and a network of their own with only localhost in it.
    pub is_apart: bool,
    /// Programs have the machine's network. That is never for a student's.
    pub is_online: bool,
    /// Programs run as another user, for want of Landlock.
    pub other_user: bool,
    pub fixed_addresses: bool,
    /// Watch programs as on a Unix without /proc.
    pub portable: bool,
}

impl Protection {
    /// What programs can do here that they could not on a kernel with everything.
    pub fn missing(&self) -> Option<&'static str> {
        match (self.landlock > 0, self.seccomp) {
            (true, true) => None,
            (false, true) if self.other_user => Some(
                "Landlock is missing, so programs run as another user, who is kept out of the course and can reach whatever any user can",
            ),
            (false, true) => {
                Some("Landlock is missing, so programs can read and write your files, goldens included")
            }
            (true, false) => {
                Some("seccomp is missing, so programs may reach the network and other processes")
            }
            (false, false) => Some(
                "Landlock and seccomp are missing, so programs can reach your files, processes and network",
            ),
        }
    }

    /// For a run that is to find its folder at `path`.
    pub fn require_own_root(&self, path: &str) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.holder.is_some(),
            "a run at {path} needs Linux namespaces, and there are none here; \
             grade without `--sandbox off`, where `gabarito doctor` shows `private System V objects` as ok"
        );
        Ok(())
    }

    /// Whether a run can learn nothing of one that is beside it, nor find what an earlier one left.
    pub fn hides_runs(&self) -> bool {
        self.is_apart && self.missing().is_none()
    }

    /// Whether a warm process can be kept, out of the reach of the runs that it starts.
    pub fn allows_warm_starts(&self) -> bool {
        self.hides_runs() && self.broker && !self.portable
    }

    /// For work that must have a network of its own.
    pub fn require_own_network(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.is_apart,
            "this exercise needs a private network for each run, and runs have none here, so no one is blamed\n\
             that takes Linux namespaces: leave out `--sandbox off`, and grade where `unshare -Urn true` works \
             (in Docker, add --privileged; on Ubuntu, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`)"
        );
        Ok(())
    }

    /// Each thing that is protected, and what protects it here.
    pub fn guards(&self) -> [(&'static str, Option<&'static str>); 10] {
        let (seccomp, other_user) =
            (self.seccomp.then_some("seccomp"), self.other_user.then_some("another user"));
        let landlock_from = |abi| (self.landlock >= abi).then_some("Landlock");
        let namespaces = self.holder.as_ref().map(|_| "namespaces");
        let stand_ins = (self.broker && self.landlock > 0)
            .then_some("the supervisor, for tmpfile, mkstemp, sem_open and shm_open only");
        [
            ("reading and writing files", landlock_from(1).or(other_user)),
            ("truncating files", landlock_from(3).or(landlock_from(1).and(seccomp)).or(other_user)),
            ("file modes, owners and times", other_user.or(seccomp)),
            ("network and other sockets", seccomp),
            ("signals to other processes", landlock_from(6).or(other_user).or(seccomp)),
            ("a private /tmp and /dev/shm", namespaces.or(stand_ins)),
            ("private System V objects", namespaces),
            ("a private /proc", self.is_apart.then_some("namespaces")),
            ("a private localhost", self.is_apart.then_some("namespaces")),
            ("the same addresses each run", self.fixed_addresses.then_some("personality")),
        ]
    }
}
