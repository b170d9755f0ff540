//! What a test framework reported, in any of its formats.

mod events;
mod gradescope;
mod junit_xml;
mod reported;
mod tap;

pub use events::read as read_events;
pub use gradescope::{ScoredTest, Scores};
pub use junit_xml::read as read_junit_xml;
pub use reported::{Reported, Status, TestReport};
pub use tap::{read as read_tap, without_comment};
