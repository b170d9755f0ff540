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
