//! A worksheet of either platform, once read.

use std::path::Path;

use anyhow::Result;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{canvas, moodle};
use crate::person::Person;
use crate::sheet::Sheet;
use crate::{Platform, roster};

#[derive(Serialize, Deserialize)]
pub struct Worksheet {
    pub platform: Platform,
    pub sheet: Sheet,
    pub lines: Vec<Line>,
    /// `None` where Canvas's gradebook has no column for the assignment.
    pub grades: Option<usize>,
    pub comments: Option<usize>,
    pub(super) uses_decimal_comma: bool,
}

impl Worksheet {
    /// With no `zone`, no time is read.
    pub fn read(path: &Path, zone: Option<&TimeZone>, wanted: canvas::Wanted) -> Result<Self> {
        let sheet = Sheet::read(path, "identifier identificador section")?;
        if roster::is_canvas(&sheet) { canvas::read(sheet, wanted) } else { moodle::read(sheet, zone) }
    }
}

/// One student's.
#[derive(Serialize, Deserialize)]
pub struct Line {
    pub person: Person,
    pub is_excused: bool,
    /// The student uploaded files, and did not press Submit.
    pub is_draft: bool,
    pub record: usize,
    pub(super) range: Range,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Range {
    /// Up to this many, or up to the exercise's own.
    Points(Option<f64>),
    /// Its steps, the lowest first.
    Scale(Vec<String>),
}
