//! What a run has to itself though its name is shared: `/tmp`, `/dev/shm`, System V objects, `/proc` and localhost.

#[cfg(target_os = "linux")]
mod apart;
mod folder;
#[cfg(target_os = "linux")]
mod ipc;
#[cfg_attr(not(target_os = "linux"), path = "no_namespaces.rs")]
mod namespaces;
#[cfg(target_os = "linux")]
mod own_root;
#[cfg(target_os = "linux")]
mod shared_network;

pub use folder::{SHARED_FOLDERS, TemporaryFolder};
pub use namespaces::{Namespaces, holder};
