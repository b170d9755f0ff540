//! Searching for a small input on which a program is wrong.

mod domain;
mod found;
mod search;
mod shape;

pub use domain::Domain;
pub use found::Found;
pub use search::Hunt;
pub use shape::Shape;
