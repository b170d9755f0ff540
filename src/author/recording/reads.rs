//! Which files of a folder a program read. Only Linux can tell; elsewhere, those that its arguments name must do.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

/// Does `work`, and returns with its result the paths from `root` that were read meanwhile in any of `folders`.
#[cfg(target_os = "linux")]
pub fn during<T>(
    root: &Path,
    folders: &[&str],
    work: impl FnOnce() -> io::Result<T>,
) -> io::Result<(T, BTreeSet<String>)> {
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    let watcher = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
    let mut watched = std::collections::HashMap::new();
    for folder in folders {
        watched.insert(inotify::add_watch(&watcher, root.join(folder), WatchFlags::OPEN)?, *folder);
    }
    let result = work()?;
    let (mut buffer, mut opened) = ([std::mem::MaybeUninit::uninit(); 4096], BTreeSet::new());
    let mut events = inotify::Reader::new(&watcher, &mut buffer);
    while let Ok(event) = events.next() {
        let file = event.file_name().filter(|_| !event.events().contains(ReadFlags::ISDIR));
        if let Some((folder, name)) = watched.get(&event.wd()).zip(file) {
            opened.insert(base::paths::join(folder, &name.to_string_lossy()));
        }
    }
    Ok((result, opened))
}

#[cfg(not(target_os = "linux"))]
pub fn during<T>(
    _: &Path,
    _: &[&str],
    work: impl FnOnce() -> io::Result<T>,
) -> io::Result<(T, BTreeSet<String>)> {
    Ok((work()?, BTreeSet::new()))
}
