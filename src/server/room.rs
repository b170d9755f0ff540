//! Room on the server's disk. As that fills, the server first stops taking work and then stops grading, so that its
//! database can still write. Against others who fill the disk, it holds some room in a file, and gives that up.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::fs::{FallocateFlags, fallocate, statvfs};

use crate::app::App;
use crate::http::Refusal;
use crate::limits::{LARGEST_RESERVE, SMALLEST_RESERVE};
use crate::log;
use base::files::{self, MIB};

pub const HELD: &str = "server/reserve";
const MOST_HELD: u64 = 8 * MIB;
const FEWEST_FREE_FILES: u64 = 64;
/// With less than this in the temporary folder, hardly any program could be built.
const LEAST_FOR_RUNS: u64 = MIB;
const TICK: Duration = Duration::from_millis(200);

pub struct Room {
    out: PathBuf,
    /// The bytes that no work may take.
    reserve: u64,
    is_grading_paused: AtomicBool,
}

/// What is left for ordinary users. Where the disk does not tell, writing will.
pub fn free_in(folder: &Path) -> u64 {
    match statvfs(folder) {
        Ok(disk) if disk.f_files > 0 && disk.f_favail < FEWEST_FREE_FILES => 0,
        Ok(disk) if disk.f_blocks > 0 => disk.f_bavail.saturating_mul(disk.f_frsize),
        _ => u64::MAX,
    }
}

impl Room {
    /// It comes first in a start, and makes room for that. `out` need not exist yet.
    pub fn at_start(out: &Path) -> Self {
        let disk = out.ancestors().chain([Path::new(".")]).find_map(|folder| statvfs(folder).ok());
        let size = disk.map_or(0, |disk| disk.f_blocks.saturating_mul(disk.f_frsize));
        let reserve = (size / 10).clamp(SMALLEST_RESERVE, LARGEST_RESERVE);
        let room = Self { out: out.into(), reserve, is_grading_paused: false.into() };
        if free_in(out) < room.held() {
            let _ = std::fs::remove_file(out.join(HELD));
        }
        room
    }

    fn held(&self) -> u64 {
        (self.reserve / 4).min(MOST_HELD)
    }

    /// For work of so many bytes.
    pub fn require(&self, bytes: u64) -> Result<(), Refusal> {
        if free_in(&self.out) >= self.reserve + bytes {
            return Ok(());
        }
        Err(Refusal::unavailable(say!("http.disk-full"), Duration::from_secs(60)))
    }

    /// Without it, submissions wait in the queue.
    pub fn allows_grading(&self) -> bool {
        !self.is_grading_paused.load(Ordering::Relaxed)
    }

    /// Returns what is wrong, if anything.
    fn look(&self) -> Option<String> {
        let (free, temporary) = (free_in(&self.out), std::env::temp_dir());
        let is_temporary_full = free_in(&temporary) < LEAST_FOR_RUNS;
        self.is_grading_paused.store(free < self.reserve / 2 || is_temporary_full, Ordering::Relaxed);
        let _ = self.hold_or_give_up(free);
        match free < self.reserve {
            true => Some(format!("the disk of {} is full, so no work is taken", self.out.display())),
            false => {
                is_temporary_full.then(|| format!("{} is full, so nothing is graded", temporary.display()))
            }
        }
    }

    /// Half of it is kept for the next start.
    fn hold_or_give_up(&self, free: u64) -> std::io::Result<()> {
        let (path, whole) = (self.out.join(HELD), self.held());
        let length = path.metadata().map_or(0, |file| file.len());
        let open = || File::options().create(true).write(true).truncate(false).open(&path);
        if length < whole && free > self.reserve + whole {
            fallocate(open()?, FallocateFlags::empty(), 0, whole)?;
        } else if length > whole / 2 && free < whole / 2 {
            open()?.set_len(whole / 2)?;
        }
        Ok(())
    }
}

/// For as long as the server runs.
pub fn watch(app: &App) {
    let of_runs = app.runner.temporary_folder().map(|probe| files::folder_of(probe.path()).to_owned());
    // Programs that clear old temporary files pass over a folder that is locked, or else it is made again.
    let _lock = of_runs.iter().flat_map(File::open).find(|folder| folder.try_lock_shared().is_ok());
    let mut known = None;
    while !app.stopping.is_cancelled() {
        if let Ok(folder) = &of_runs {
            let _ = DirBuilder::new().mode(0o700).create(folder);
        }
        let trouble = app.room.look();
        match &trouble {
            _ if trouble == known => {}
            Some(trouble) => log::note(format_args!("error: {trouble}; free some space")),
            None => log::note("there is room on the disk again"),
        }
        known = trouble;
        std::thread::sleep(TICK);
    }
}
