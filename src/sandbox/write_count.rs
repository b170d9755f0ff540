//! How many times a run wrote one file. The kernel tells, but takes two closings with nothing between for one.

use std::io;
use std::path::Path;

#[cfg(target_os = "linux")]
pub struct WriteCount {
    events: std::os::fd::OwnedFd,
    name: std::ffi::OsString,
}

#[cfg(target_os = "linux")]
impl WriteCount {
    /// The file's folder must be there.
    pub fn start(file: &Path) -> io::Result<Self> {
        use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let counted = WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO | WatchFlags::DELETE;
        // Equal events that follow each other become one, so those that come between them are asked for too.
        let between = WatchFlags::MODIFY | WatchFlags::MOVED_FROM;
        let of_folder = WatchFlags::MOVE_SELF | WatchFlags::DELETE_SELF;
        inotify::add_watch(&events, base::files::folder_of(file), counted | between | of_folder)?;
        Ok(Self { events, name: file.file_name().unwrap_or_default().into() })
    }

    /// Replacing or removing the file, or its folder, counts as writing it. After a flood of events the kernel drops the
    /// rest, and the count is the highest there is.
    pub fn finish(self) -> u32 {
        use rustix::fs::inotify::{ReadFlags, Reader};

        let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
        let (mut reader, mut count) = (Reader::new(&self.events, &mut buffer), 0);
        while let Ok(event) = reader.next() {
            if event.events().contains(ReadFlags::QUEUE_OVERFLOW) {
                return u32::MAX;
            }
            let is_its_own =
                event.file_name().is_none_or(|name| name.to_bytes() == self.name.as_encoded_bytes());
            let is_between = event.events().intersects(ReadFlags::MODIFY | ReadFlags::MOVED_FROM);
            count += u32::from(is_its_own && !is_between);
        }
        count
    }
}

#[cfg(not(target_os = "linux"))]
pub enum WriteCount {}

#[cfg(not(target_os = "linux"))]
impl WriteCount {
    pub fn start(_: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn finish(self) -> u32 {
        match self {}
    }
}
