//! Results → text, one file for each format. Nothing here decides a verdict or a mark.

pub mod explain;
mod format;
mod github;
mod gradescope;
pub mod json;
mod junit;
mod markdown;
pub mod text;
pub mod words;

pub use explain::{diff_of_goldens, explain};
pub use format::Format;
pub use github::{append_summary, under_actions};
pub use json::{EvidenceJson, json, name_in_json};
pub use words::ReportView;
