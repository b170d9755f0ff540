//! The processes of one run: measuring them, killing them, reaping them.

mod family;
mod ledger;
mod process;
mod procfs;
mod ps;

pub use family::Tree;
pub use process::Process;
#[cfg(target_os = "linux")]
pub use procfs::{own_cpu, threads_of};
