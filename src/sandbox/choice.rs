//! Finding out what confinement this machine offers.

use anyhow::{Context, Result, bail};

use super::protection::{Protection, SandboxMode};
use super::{confine, private};

impl Protection {
    pub fn choose(mode: SandboxMode) -> Result<Self> {
        // These variables can only take protection away.
        let ceiling = |name: &str| match std::env::var(name) {
            Ok(level) => level.parse().with_context(|| format!("{name} must be a whole number")),
            Err(_) => Ok(u32::MAX),
        };
        let portable = !std::path::Path::new("/proc/self/stat").exists();
        if mode == SandboxMode::Off {
            return Ok(Self { portable: portable || ceiling("GABARITO_PROCFS")? == 0, ..Self::default() });
        }
        let seccomp = if confine::has_seccomp() { ceiling("GABARITO_SECCOMP")? } else { 0 };
        let (landlock, namespaces) =
            (confine::landlock_abi().min(ceiling("GABARITO_LANDLOCK_ABI")?), ceiling("GABARITO_NAMESPACES")?);
        let holder = private::holder().filter(|_| namespaces > 0 && !portable);
        // The runner tries the namespaces, `other_user` and `fixed_addresses`, and drops what the machine refuses.
        let protection = Self {
            landlock,
            seccomp: seccomp > 0,
            broker: seccomp > 1,
            portable,
            is_apart: holder.is_some() && namespaces > 1,
            is_online: false,
            holder,
            other_user: landlock == 0 && rustix::process::geteuid().is_root(),
            fixed_addresses: true,
        };
        if let (SandboxMode::Require, Some(missing)) = (mode, protection.missing()) {
            bail!("confinement is required, but {missing}; use Linux 5.13 or later, or pass --sandbox auto");
        }
        Ok(protection)
    }
}
