//! What an oracle or a rule concludes. A finding is stored as it is, and only a report puts it into words.

mod cause;
mod difference;
mod doubt;
mod evidence;
mod of_rule;
mod of_test;

pub use cause::{Cause, Verdict};
pub use difference::Difference;
pub use doubt::{Doubt, Risk};
pub use evidence::{Evidence, Location, Output, Panel, Preview};
pub use of_rule::{Remark, RuleFinding, RuleStatus};
pub use of_test::{BuildFailure, Finding};
