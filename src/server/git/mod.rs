//! Each student's repository, and handing in from a terminal.

pub mod backend;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::app::App;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The address of that student's repository.
pub fn clone_url(app: &App, key: &str) -> String {
    let current = app.current();
    let id = current.students.get(key).and_then(|person| person.shown_id.as_deref()).unwrap_or(key);
    app.link(&format!("/git/{}.git", utf8_percent_encode(id, ESCAPED)))
}
