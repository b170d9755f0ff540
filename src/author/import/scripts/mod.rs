//! Reading a course's own Makefiles and testers, without running them: what they build, run and compare.
//!
//! `make` and `python` turn their files into the commands of `shell`, and `findings` tells what those commands do.

mod findings;
mod leniency;
mod make;
mod python;
mod shell;

pub use findings::{Findings, Program, Run, is_makefile};
pub use leniency::Leniency;
pub use shell::{Command, UNKNOWN, commands_of};
