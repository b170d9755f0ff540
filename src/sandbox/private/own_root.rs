//! A root folder of a supervisor's own, so that the working folder can have a name such as `/autograder`.
//!
//! It holds what the machine's root holds, and that one name more. It exists only in the supervisor's mount namespace.

use std::path::Path;
use std::{fs, io};

use rustix::mount::{
    MountFlags, MountPropagationFlags, mount, mount_bind, mount_bind_recursive, mount_change,
};

/// Makes `folder` appear at `name`, which is directly under `/`. The new root is made in `holder`.
pub fn enter(holder: &Path, folder: &Path, name: &Path) -> io::Result<()> {
    let root = holder.join("own-root");
    let inside = |path: &Path| root.join(path.file_name().unwrap_or_default());
    fs::create_dir(&root)?;
    mount("root", &root, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, c"mode=755")?;
    // The holder is among what is bound into it.
    mount_change(&root, MountPropagationFlags::UNBINDABLE)?;
    for entry in fs::read_dir("/")? {
        let path = entry?.path();
        if path == name {
            continue;
        } else if path.is_symlink() {
            std::os::unix::fs::symlink(fs::read_link(&path)?, inside(&path))?;
        } else if path.is_dir() {
            fs::create_dir(inside(&path))?;
            mount_bind_recursive(&path, inside(&path))?;
        }
    }
    fs::create_dir(inside(name))?;
    mount_bind(folder, inside(name))?;
    rustix::process::chroot(&root)?;
    std::env::set_current_dir("/")
}
