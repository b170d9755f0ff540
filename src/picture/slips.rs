//! One change that would make a wrong picture right.

use super::matching::{Tolerance, are_as_heavy};
use super::pixels::{Area, Colour, Picture};

/// Colours that are no further off than this were most likely rounded another way.
const SLIGHTLY: u8 = 8;
/// How many pixels a thick line may reach past a thin one. In a small picture it is fewer.
const WIDEST_MARGIN: usize = 8;

#[derive(Clone, Copy)]
pub enum Slip {
    UpsideDown,
    Mirrored,
    HalfTurn,
    QuarterTurn,
    /// Rows and columns have changed places.
    Transposed,
    RedAndBlueSwapped,
    ChannelsSwapped,
    Negative,
    /// By so many pixels to the right, and down.
    Moved(isize, isize),
    /// No channel is off by more than this.
    Shades(u8),
    ThickLines,
    ThinLines,
}

/// The pixel that belongs at a place, given that place and the last column and row of the picture that has it.
type Undoing = fn(usize, usize, usize, usize) -> (usize, usize);

const IN_PLACE: [(Slip, Undoing); 3] = [
    (Slip::UpsideDown, |x, y, _, bottom| (x, bottom - y)),
    (Slip::Mirrored, |x, y, right, _| (right - x, y)),
    (Slip::HalfTurn, |x, y, right, bottom| (right - x, bottom - y)),
];
const ON_ITS_SIDE: [(Slip, Undoing); 3] = [
    (Slip::QuarterTurn, |x, y, right, _| (right - y, x)),
    (Slip::QuarterTurn, |x, y, _, bottom| (y, bottom - x)),
    (Slip::Transposed, |x, y, _, _| (y, x)),
];
type Recolouring = fn(Colour) -> Colour;

const RECOLOURED: [(Slip, Recolouring); 6] = [
    (Slip::RedAndBlueSwapped, |[r, g, b, a]| [b, g, r, a]),
    (Slip::ChannelsSwapped, |[r, g, b, a]| [g, r, b, a]),
    (Slip::ChannelsSwapped, |[r, g, b, a]| [r, b, g, a]),
    (Slip::ChannelsSwapped, |[r, g, b, a]| [g, b, r, a]),
    (Slip::ChannelsSwapped, |[r, g, b, a]| [b, r, g, a]),
    (Slip::Negative, |[r, g, b, a]| [!r, !g, !b, a]),
];

/// For an `actual` that `tolerance` does not accept.
pub fn find_slip(expected: &Picture, actual: &Picture, tolerance: Tolerance) -> Option<Slip> {
    let (width, height) = expected.size();
    let is_right = |colour_at: &dyn Fn(usize, usize) -> Colour| {
        tolerance.accepts(expected, &Picture::drawn_by(width, height, colour_at))
    };
    let turned = |ways: [(Slip, Undoing); 3]| {
        let undoes = |(_, undo): &(Slip, Undoing)| {
            is_right(&|x, y| {
                let (x, y) = undo(x, y, actual.width - 1, actual.height - 1);
                actual.at(x, y)
            })
        };
        ways.into_iter().find(undoes).map(|(slip, _)| slip)
    };
    let on_its_side = || if actual.size() == (height, width) { turned(ON_ITS_SIDE) } else { None };
    if expected.size() != actual.size() {
        return on_its_side();
    }
    let recoloured = || RECOLOURED.into_iter().find(|(_, undo)| is_right(&|x, y| undo(actual.at(x, y))));
    let moved = || {
        let (wanted, got) = (Area::around(expected.drawing())?, Area::around(actual.drawing())?);
        let (right, down) =
            (got.left as isize - wanted.left as isize, got.top as isize - wanted.top as isize);
        let background = actual.background();
        let moved_back = |x: usize, y: usize| match (x.checked_add_signed(right), y.checked_add_signed(down))
        {
            (Some(x), Some(y)) if x < width && y < height => actual.at(x, y),
            _ => background,
        };
        is_right(&moved_back).then_some(Slip::Moved(right, down))
    };
    shades(expected, actual)
        .or_else(|| turned(IN_PLACE))
        .or_else(on_its_side)
        .or_else(|| recoloured().map(|(slip, _)| slip))
        .or_else(moved)
        .or_else(|| is_thickened(expected, actual).then_some(Slip::ThickLines))
        .or_else(|| is_thickened(actual, expected).then_some(Slip::ThinLines))
}

/// Whether `thick` has the lines of `thin`, and much more, all of it along them.
fn is_thickened(thin: &Picture, thick: &Picture) -> bool {
    let lies_along = |picture: &Picture, other: &Picture, margin: usize| {
        picture.drawing().all(|(x, y)| {
            let around = Area { left: x, top: y, right: x, bottom: y }.grown(margin, other);
            around.points().any(|(column, row)| other.at(column, row) == picture.at(x, y))
        })
    };
    thin.background() == thick.background()
        && thin.drawing().count() < thick.drawing().count()
        && !are_as_heavy(thin, thick)
        && lies_along(thin, thick, 1)
        && lies_along(thick, thin, WIDEST_MARGIN.min(thin.width.min(thin.height) / 50))
}

fn shades(expected: &Picture, actual: &Picture) -> Option<Slip> {
    let samples = expected.pixels().as_flattened().iter().zip(actual.pixels().as_flattened());
    samples
        .map(|(wanted, got)| wanted.abs_diff(*got))
        .max()
        .filter(|most| *most <= SLIGHTLY)
        .map(Slip::Shades)
}
