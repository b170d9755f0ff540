//! Who is in the class, who sent each hand-in, and who works with whom. Start at [`People::gather`]. A person is
//! known here by their place in the directory.

mod claims;
mod directory;
mod matching;
mod merges;
mod register;
mod senders;
mod students;
mod team_files;
mod teams;

pub use claims::{Claim, Grounds};
pub use directory::Directory;
pub use matching::{Owners, People};
pub use merges::{Merge, Merges};
pub use register::{FILE as REGISTER, Register};
