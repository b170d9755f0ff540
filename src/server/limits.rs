//! What the server refuses. `docs/server.md` states each.

use std::time::Duration;

use base::files::MIB;

/// Of one submission, as it is sent.
pub const LARGEST_UPLOAD: u64 = 32 * MIB;
pub const MOST_FILES: usize = 2000;
/// Of any request that is no submission.
pub const LARGEST_FORM: u64 = MIB;
/// Of all that one student has sent in the term, as it is stored.
pub const DISK_FOR_EACH_STUDENT: u64 = 512 * MIB;
/// For one team and assignment, whatever its `attempts`.
pub const MOST_SUBMISSIONS_A_MINUTE: usize = 60;
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);
pub const MOST_CONNECTIONS: usize = 1024;

/// Of one push as it is sent, and of any one file in it.
pub const LARGEST_PUSH: u64 = 64 * MIB;
pub const LARGEST_UNPACKED_PUSH: u64 = 256 * MIB;
/// Commits, folders and versions of files.
pub const MOST_PUSHED_OBJECTS: usize = 50_000;
/// Branches and tags, in one repository.
pub const MOST_REFS: usize = 100;
/// Of pushes, and as many of fetches. The others wait their turn.
pub const GIT_REQUESTS_AT_ONCE: usize = 32;
pub const GIT_REQUESTS_OF_ONE_PERSON: usize = 8;
/// For each of git's processes.
pub const LONGEST_GIT: Duration = Duration::from_secs(300);
pub const LONGEST_GIT_CPU: Duration = Duration::from_secs(30);
pub const GIT_MEMORY: u64 = 1024 * MIB;
