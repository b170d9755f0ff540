//! Running the course from the browser.

pub mod notes;
