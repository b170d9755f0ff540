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

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Protection {
    /// The Landlock ABI in use; 0 for none.
    pub landlock: u32,
    pub seccomp: bool,
    /// Whether seccomp may hand a call to the supervisor, or can only refuse it.
    pub broker: bool,
    /// Watch programs as on a Unix without /proc.
    pub portable: bool,
}

impl Protection {
    /// What programs can do here that they could not on a kernel with everything.
    pub fn missing(&self) -> Option<&'static str> {
        match (self.landlock > 0, self.seccomp) {
            (true, true) => None,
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

    /// Each thing that is protected, and what protects it here.
    pub fn guards(&self) -> [(&'static str, Option<&'static str>); 5] {
        let seccomp = self.seccomp.then_some("seccomp");
        let landlock_from = |abi| (self.landlock >= abi).then_some("Landlock");
        [
            ("reading and writing files", landlock_from(1)),
            ("truncating files", landlock_from(3).or(landlock_from(1).and(seccomp))),
            ("file modes, owners and times", seccomp),
            ("network and other sockets", seccomp),
            ("signals to other processes", landlock_from(6).or(seccomp)),
        ]
    }
}
