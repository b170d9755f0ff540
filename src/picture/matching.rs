//! Whether a picture is near enough to the expected one.

use super::pixels::{Area, Colour, Picture};

/// The default allows nothing.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    /// How far off each channel of a pixel may be, out of 255.
    pub colour: u8,
    /// How many pixels away from its place a colour may lie.
    pub shift: usize,
    /// How many pixels may be wrong even so, as a share of those that are drawn on the expected picture's background.
    /// As a share of all, it would let a blank page pass for a thin line.
    pub share: f64,
}

impl Tolerance {
    pub fn accepts(self, expected: &Picture, actual: &Picture) -> bool {
        expected.size() == actual.size()
            && (expected == actual || {
                let allowed = (self.share * expected.drawing().count() as f64) as usize;
                self.wrong_pixels(expected, actual).nth(allowed).is_none()
            })
    }

    /// Their places, row by row. The pictures are of one size.
    pub fn wrong_pixels(self, expected: &Picture, actual: &Picture) -> impl Iterator<Item = (usize, usize)> {
        let shift = if self.shift > 0 && are_as_heavy(expected, actual) { self.shift } else { 0 };
        let is_near =
            move |a: Colour, b: Colour| (0..4).all(|channel| a[channel].abs_diff(b[channel]) <= self.colour);
        let is_found_in = move |picture: &Picture, colour: Colour, x: usize, y: usize| {
            let around = Area { left: x, top: y, right: x, bottom: y }.grown(shift, picture);
            around.points().any(|(x, y)| is_near(picture.at(x, y), colour))
        };
        // Both ways, so that neither a missing line nor an extra one hides beside the background.
        expected.whole().points().filter(move |&(x, y)| {
            let (wanted, got) = (expected.at(x, y), actual.at(x, y));
            !(is_near(wanted, got) || (is_found_in(actual, wanted, x, y) && is_found_in(expected, got, x, y)))
        })
    }
}

/// A line that is twice as thick, or dotted, also lies within a pixel of the right one, and is no shift of it.
pub(crate) fn are_as_heavy(expected: &Picture, actual: &Picture) -> bool {
    let (wanted, got) = (expected.drawing().count(), actual.drawing().count());
    2 * wanted.max(got) <= 3 * wanted.min(got)
}
