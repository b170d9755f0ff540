//! A case from a live run of the reference.

mod keyboard;
mod reads;
mod replay;
mod stage;

pub use replay::record;
