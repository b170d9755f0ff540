//! Confinement on Linux: Landlock for files, seccomp for what Landlock leaves open.

mod broker;
mod confinement;
mod filter;
mod ruleset;

pub use confinement::{Confinement, restrict_child};
pub use filter::has_seccomp;
pub use ruleset::landlock_abi;
