//! A teacher's tools for making a course and checking it. `init`, `import` and `record` each fill a [`draft`], which
//! [`addition`] writes; start there. [`bless`] makes goldens and [`audit`] checks them, [`hunt`] and [`strengthen`]
//! search for the inputs that the cases lack, and [`kit`] packs what leaves the teacher's machine.

#[macro_use]
extern crate base;

pub mod addition;
pub mod audit;
pub mod bless;
pub mod draft;
mod hunt;
pub mod import;
pub mod keys;
pub mod kit;
pub mod recording;
mod search;
mod strengthen;
pub mod template;

pub use hunt::{Hunt, Hunted};
pub use strengthen::{Holes, Strengthen};
