//! The files inside the binary, each with its path. `build.rs` lists them.

pub static BUNDLED_COURSE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/course.rs"));

pub static EXAMPLE_COURSE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));
