//! A teacher's tools for making a course and checking it, one for each command. [`init`], [`import`] and [`record`]
//! make exercises and cases: each fills a `draft`, which `addition` writes, so start there. [`bless`] makes goldens, and
//! [`audit`] checks them. [`Hunt`] and [`Strengthen`] share one `search` for the inputs that the cases lack. [`kit`]
//! packs what leaves the teacher's machine.

#[macro_use]
extern crate base;

mod addition;
pub mod audit;
pub mod bless;
mod draft;
mod hunt;
mod import;
mod keys;
pub mod kit;
mod recording;
mod search;
mod statement;
mod strengthen;
mod template;

pub use hunt::{FailingInput, Hunt, Hunted};
pub use import::{Imported, import};
pub use recording::record;
pub use strengthen::{Holes, Strengthen};
pub use template::{Template, init};
