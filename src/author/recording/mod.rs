//! A case from a live run of the reference.

mod keyboard;
mod reads;
mod saving;
mod stage;

pub use saving::record;
