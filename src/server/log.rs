//! One line on stderr for each event. Callers pass no token, password or link.

use std::fmt::Display;
use std::io::Write;

use jiff::Timestamp;

pub fn note(event: impl Display) {
    let line = base::text::visible(event.to_string());
    // A full disk or a closed pipe must not stop the server.
    let _ = writeln!(std::io::stderr(), "{:.0} {line}", Timestamp::now());
}

pub fn trouble(doing: &str, error: &anyhow::Error) {
    note(format_args!("error: {doing}: {error:#}"));
}
