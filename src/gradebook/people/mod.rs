//! Who is in the class, who sent each hand-in, and who works with whom.

mod directory;
mod register;
mod senders;
mod students;
mod teams;

pub use register::Register;
pub use teams::{Owners, People};
