//! Telling the platforms' files apart.

use std::path::Path;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::lines::Worksheet;
use super::{canvas, moodle};
use crate::roster;
use crate::sheet::Sheet;

/// With no `zone`, no time is read.
pub fn read(path: &Path, zone: Option<&TimeZone>, wanted: canvas::Wanted) -> Result<Worksheet> {
    let sheet = Sheet::read(path, &["identifier", "identificador", "section"])?;
    if roster::is_canvas(&sheet) { canvas::read(sheet, wanted) } else { moodle::read(sheet, zone) }
}
