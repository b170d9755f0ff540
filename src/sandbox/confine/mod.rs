//! Confinement on Linux: Landlock for files, seccomp for what Landlock leaves open.

mod broker;
mod caller;
mod confinement;
mod filter;
mod forks;
mod ruleset;
mod stand_ins;

pub use confinement::{Confinement, fix_addresses, restrict_child};
pub use filter::has_seccomp;
pub use ruleset::landlock_abi;
