//! What every other crate stands on, and none of it knows a course: reading text however it was saved, writing files
//! whole, digests, and the format of goldens. Start at [`fault`], which says whose fault an error is, and at
//! [`messages`], which keeps what is said apart from the language it is said in.

#[macro_use]
pub mod messages;

pub mod digest;
pub mod encoding;
pub mod fault;
pub mod files;
pub mod finding;
pub mod golden;
pub mod notebook;
pub mod parallel;
pub mod paths;
pub mod shell;
pub mod text;
