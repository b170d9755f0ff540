//! Mount and IPC namespaces, which a supervisor enters once, with no need of root.
//!
//! The run's temporary folder is mounted over each shared folder. What those really hold, such as the
//! programs themselves, moves to the same path under a *holder*, and a link leads there from its old
//! name. Landlock judges a file by where it really is, so the links grant nothing.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::mount::{
    MountFlags, MountPropagationFlags, mount, mount_bind, mount_bind_recursive, mount_change,
};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::folder::SHARED_FOLDERS;
use super::{apart, ipc, shared_network};
use crate::protection::Protection;
use crate::wire::Sharing;

const HOLDERS: [&str; 7] =
    ["/mnt", "/media", "/srv", "/opt", "/dev/mqueue", "/sys/fs/bpf", "/sys/kernel/debug"];

/// An empty folder, so that mounting over it hides nothing.
pub fn holder() -> Option<PathBuf> {
    let is_empty = |folder: &&str| {
        !Path::new(folder).is_symlink()
            && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
    };
    HOLDERS.into_iter().find(is_empty).map(PathBuf::from)
}

pub struct Namespaces {
    holder: PathBuf,
    covered: Vec<&'static Path>,
}

impl Namespaces {
    /// After a failure the process is of no further use.
    pub fn enter(holder: &Path, temporary_folder: &Path, sharing: Sharing) -> io::Result<Self> {
        if let Sharing::Guest { host } = sharing {
            shared_network::join(host)?;
        }
        unshare()?;
        mount_change("/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
        mount("holder", holder, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, c"mode=755")?;
        let is_plain_folder = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == *folder);
        let namespaces = Self {
            holder: holder.into(),
            covered: SHARED_FOLDERS.into_iter().map(Path::new).filter(is_plain_folder).collect(),
        };
        for shared in &namespaces.covered {
            fs::create_dir_all(namespaces.real_place(shared))?;
            mount_bind_recursive(*shared, namespaces.real_place(shared))?;
        }
        namespaces
            .covered
            .iter()
            .try_for_each(|shared| mount_bind(namespaces.real_place(temporary_folder), *shared))?;
        Ok(namespaces)
    }

    /// Makes `folder` appear at `name`, directly under a `/` that only this process and its children see.
    pub fn show_at(&self, folder: &Path, name: &Path) -> io::Result<()> {
        super::own_root::enter(&self.holder, folder, name)
    }

    /// Adds namespaces for processes and the network.
    pub fn set_apart(&self, sharing: Sharing, protection: &Protection) -> io::Result<()> {
        let is_guest = matches!(sharing, Sharing::Guest { .. });
        apart::set_apart(is_guest)?;
        if sharing != Sharing::None {
            shared_network::furnish(&self.holder)?;
        }
        if is_guest && !protection.other_user { shared_network::pass_for_nobody() } else { Ok(()) }
    }

    /// Where a path of the grader's is found from in here, without passing through what a program can change.
    pub fn real_place(&self, path: &Path) -> PathBuf {
        match path.strip_prefix("/") {
            Ok(from_root) if self.covered.iter().any(|shared| path.starts_with(shared)) => {
                self.holder.join(from_root)
            }
            _ => path.into(),
        }
    }

    /// The links by which `paths` can still be reached under their own names.
    pub fn links_to<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> BTreeMap<OsString, PathBuf> {
        let link = |path: &Path| {
            let shared = self.covered.iter().find(|shared| path.starts_with(shared))?;
            let name = path.strip_prefix(shared).ok()?.iter().next()?;
            Some((name.into(), self.real_place(&shared.join(name))))
        };
        paths.filter_map(link).collect()
    }

    /// The memory in System V objects, which belongs to no process.
    pub fn shared_memory(&self) -> u64 {
        ipc::memory_in_use()
    }

    pub fn remove_shared_objects(&self) -> io::Result<()> {
        ipc::remove_all()
    }
}

/// Root needs no user namespace. Anyone else gets one in which they are still themselves.
fn unshare() -> io::Result<()> {
    let (wanted, user, group) =
        (UnshareFlags::NEWNS | UnshareFlags::NEWIPC, geteuid().as_raw(), getegid().as_raw());
    // SAFETY: only unsharing the table of descriptors is unsound, and that is not asked for.
    if unsafe { unshare_unsafe(wanted) }.is_ok() {
        return Ok(());
    }
    // SAFETY: as above.
    unsafe { unshare_unsafe(wanted | UnshareFlags::NEWUSER) }?;
    map_ids([user, user], [group, group])
}

/// For a new user namespace. Each pair is an id inside it, and the one outside.
pub(super) fn map_ids(user: [u32; 2], group: [u32; 2]) -> io::Result<()> {
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{} {} 1", user[0], user[1]))?;
    fs::write("/proc/self/gid_map", format!("{} {} 1", group[0], group[1]))
}
