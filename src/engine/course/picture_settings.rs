//! The keys of a case that draws: which outputs are pictures, and how near they must be.

use std::time::Duration;

use picture::Tolerance;
use serde::Serialize;

use super::case_settings::{CaseSettings, Comparison};
use super::choices::Compare;
use super::layout::SCREEN_FILE;
use super::settings::Settings;
use super::units::{InnerPath, Size, Time};
use base::files::MIB;
use base::finding::Output;

/// Rounding each of a few terms another way gives this much.
const COLOUR_TOLERANCE: u8 = 2;
/// A line that is drawn from its other end, or after other turns, falls on a pixel beside. In a file, a pixel's place is
/// the student's own arithmetic, so nothing is allowed there.
const SHIFT_ON_SCREEN: u8 = 1;
/// The work of a comparison grows with its square.
const MOST_SHIFT: u8 = 8;
/// As text, a picture of 1,024 × 768 is already past the usual limit.
const OUTPUT_LIMIT: u64 = 64 * MIB;
/// A toolkit takes a second or so to start.
const TIME_WITH_DISPLAY: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, Serialize)]
pub struct PictureSettings {
    pub display: bool,
    colour: u8,
    shift: Option<u8>,
    share: f64,
}

impl PictureSettings {
    pub(super) fn of(keys: &Settings) -> Self {
        let share = keys.tolerance.filter(|_| !keys.compare.reads_numbers());
        Self {
            display: keys.display,
            colour: keys.colour_tolerance.unwrap_or(COLOUR_TOLERANCE),
            shift: keys.shift_tolerance,
            share: share.map_or(0.0, |share| share.0),
        }
    }
}

pub(super) fn with_implied_keys(mut keys: Settings) -> Settings {
    if keys.compare == Compare::Image {
        keys.output_limit.get_or_insert(Size(OUTPUT_LIMIT));
    }
    if keys.display {
        keys.time_limit.get_or_insert(Time(TIME_WITH_DISPLAY));
        if keys.writes.iter().all(|name| name.0 != SCREEN_FILE) {
            keys.writes.push(InnerPath(SCREEN_FILE.into()));
        }
    }
    keys
}

/// A key that cannot hold, and why.
pub(super) fn clash(case: &CaseSettings) -> Option<(&'static str, String)> {
    let PictureSettings { display, shift, share, .. } = case.pictures;
    let has_other_picture = case
        .alternatives
        .iter()
        .any(|other| other.comparison.mode == Compare::Image && other.output.is_some());
    let (key, cause) = match shift {
        _ if has_other_picture => {
            ("alternative", "an alternative's `output` is text; give it another `compare`")
        }
        _ if !case.has_pictures() => return None,
        _ if share >= 1.0 => (
            "tolerance",
            "for a picture, `tolerance` is the share of its drawn pixels that may be wrong; write a number under 1, \
             or `colour_tolerance` for levels out of 255",
        ),
        Some(shift) if shift > MOST_SHIFT => {
            return Some((
                "shift_tolerance",
                format!("the limit is {MOST_SHIFT} pixels; write a smaller number"),
            ));
        }
        _ if display && case.uses_interactor => {
            ("display", "the interactor alone judges this case; remove `display`")
        }
        _ => return None,
    };
    Some((key, cause.into()))
}

impl Comparison {
    /// For an output that is no picture.
    pub fn of_text(self) -> Self {
        if self.mode == Compare::Image { Self { mode: Compare::Bytes, ..self } } else { self }
    }
}

impl CaseSettings {
    pub fn has_pictures(&self) -> bool {
        self.comparison.mode == Compare::Image || self.pictures.display
    }

    pub fn is_screen(&self, output: &Output) -> bool {
        self.pictures.display && matches!(output, Output::File(name) if name == SCREEN_FILE)
    }

    /// Whether it is compared by pixels, if its golden is a picture.
    pub fn may_be_picture(&self, output: &Output) -> bool {
        let is_checked = self.uses_checker && *output == Output::Stdout;
        (self.comparison.mode == Compare::Image && !is_checked) || self.is_screen(output)
    }

    pub(crate) fn tolerance_of_picture(&self, output: &Output) -> Tolerance {
        let PictureSettings { colour, shift, share, .. } = self.pictures;
        let usual_shift = if self.is_screen(output) { SHIFT_ON_SCREEN } else { 0 };
        Tolerance { colour, shift: shift.unwrap_or(usual_shift).into(), share }
    }
}
