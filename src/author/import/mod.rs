//! Tests of other tools → exercises. Their text is untrusted: none of it is run, and no path in it is followed outside.

mod classroom;
mod coderunner;
mod discovery;
mod gradescope;
mod kattis;
mod labelled;
mod notebooks;
mod ostep;
mod pairs;
mod patterns;
mod report;
mod scripts;
mod source;
mod tree;
mod vpl;
mod xml;
mod yaml;

pub use discovery::import;
pub use report::Imported;
