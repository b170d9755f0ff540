//! What the server refuses. `docs/operating.md` states each.

use std::time::Duration;

use base::files::MIB;

/// Of one submission, as it is sent.
pub const LARGEST_UPLOAD: u64 = 32 * MIB;
pub const MOST_FILES: usize = 2000;
/// Of any request that is no submission.
pub const LARGEST_FORM: u64 = MIB;
/// Of an exam's marks.
pub const LARGEST_SHEET: u64 = 4 * MIB;
pub const MOST_SHEET_ROWS: usize = 20_000;
/// In characters: a ruling's reason, or a note on a mistake.
pub const LONGEST_REASON: usize = 1000;
/// Of all that one student has sent in the term, as it is stored.
pub const DISK_FOR_EACH_STUDENT: u64 = 512 * MIB;
/// For one team and assignment, whatever its `attempts`.
pub const MOST_SUBMISSIONS_A_MINUTE: usize = 60;
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub const MOST_CONNECTIONS: usize = 2048;
pub const LARGEST_HEADERS: usize = 64 << 10;
/// An idle connection is closed after this long too.
pub const TIME_FOR_HEADERS: Duration = Duration::from_secs(20);
/// Within a request's body.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// In bytes a second, after a start of [`LONGEST_SILENCE`].
pub const SLOWEST_UPLOAD: u64 = 2 << 10;
/// Past this, a body waits on the disk and then takes its turn in memory.
pub const LARGE_UPLOAD: u64 = 256 << 10;
/// Of one sender.
pub const LARGE_UPLOADS_AT_ONCE: usize = 8;
pub const MEMORY_FOR_UPLOADS: u64 = 128 * MIB;
/// For the requests that are under way at a signal.
pub const LONGEST_STOP: Duration = Duration::from_secs(20);
/// A tenth of the disk, within these, is kept free of work.
pub const SMALLEST_RESERVE: u64 = MIB;
pub const LARGEST_RESERVE: u64 = 256 * MIB;

/// How many requests one sender may make.
#[derive(Clone, Copy)]
pub struct Share {
    pub at_once: usize,
    pub in_a_row: u32,
    /// After those.
    pub each_second: u32,
}

pub const OF_AN_ACCOUNT: Share = Share { at_once: 128, in_a_row: 2000, each_second: 50 };
/// For all who are not signed in there. A whole class may be.
pub const OF_AN_ADDRESS: Share = Share { at_once: 512, in_a_row: 4000, each_second: 50 };

/// Of the term's file, the course and all that they name.
pub const LARGEST_COURSE: u64 = 512 * MIB;
pub const MOST_COURSE_FILES: usize = 100_000;
/// Past this, the course's repository takes no push.
pub const DISK_FOR_THE_COURSE: u64 = 2048 * MIB;

/// Of one push as it is sent, and of any one file in it.
pub const LARGEST_PUSH: u64 = 64 * MIB;
pub const LARGEST_UNPACKED_PUSH: u64 = 256 * MIB;
/// Commits, folders and versions of files.
pub const MOST_PUSHED_OBJECTS: usize = 50_000;
/// For the mark. After that, a push prints a link.
pub const LONGEST_WAIT_OF_PUSH: Duration = Duration::from_secs(45);
/// Branches and tags, in one repository.
pub const MOST_REFS: usize = 100;
/// Of pushes, and as many of fetches. The others wait their turn.
pub const GIT_REQUESTS_AT_ONCE: usize = 32;
pub const GIT_REQUESTS_OF_ONE_PERSON: usize = 8;
/// For each of git's processes.
pub const LONGEST_GIT: Duration = Duration::from_secs(300);
pub const LONGEST_GIT_CPU: Duration = Duration::from_secs(30);
pub const GIT_MEMORY: u64 = 1024 * MIB;

/// Of their own data, by one student.
pub const EXPORTS_AN_HOUR: u32 = 5;

/// In characters: of a question, an appeal, a reply, or a presentation's note.
pub const LONGEST_MESSAGE: usize = 4000;
/// Of where a student is called to.
pub const LONGEST_PLACE: usize = 200;
/// Appeals and answers to comments, for one student and assignment.
pub const MOST_MESSAGES: usize = 10;
/// For one team and assignment, with those that it withdrew.
pub const MOST_REVIEW_REQUESTS: usize = 20;
/// After this, a claim or a call returns to its queue.
pub const LONGEST_IDLE_CLAIM: jiff::SignedDuration = jiff::SignedDuration::from_mins(30);
