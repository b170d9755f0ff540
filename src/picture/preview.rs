//! Small copies for a page. They are made anew from the pixels, so no byte of a student's file reaches a browser.

use super::matching::Tolerance;
use super::pixels::{Area, Colour, Picture};

const LONGEST_SIDE: usize = 480;
/// Of each PNG. A class's page holds them for every student.
const MOST_BYTES: usize = 48 << 10;
/// Around a drawing, in pixels.
const MARGIN: usize = 20;
const WRONG: Colour = [220, 0, 40, 255];

/// As PNG files: the expected picture, the actual one if there is any, and their difference if they are of one size.
pub fn side_by_side(expected: &Picture, actual: Option<&Picture>, tolerance: Tolerance) -> Vec<Vec<u8>> {
    let Some(actual) = actual.filter(|actual| actual.size() == expected.size()) else {
        return [expected].into_iter().chain(actual).map(Picture::preview).collect();
    };
    let area = drawn_area(&[expected, actual]);
    let mut is_wrong = vec![false; expected.pixels().len()];
    tolerance.wrong_pixels(expected, actual).for_each(|(x, y)| is_wrong[y * expected.width + x] = true);
    // One wrong pixel marks its whole square, or shrinking would hide it.
    let difference = |square: Area| match square.points().any(|(x, y)| is_wrong[y * expected.width + x]) {
        true => WRONG,
        false => faded(expected.mean(square)),
    };
    vec![
        shrunk(area, &|square| expected.mean(square)),
        shrunk(area, &|square| actual.mean(square)),
        shrunk(area, &difference),
    ]
}

impl Picture {
    /// As a PNG file.
    pub fn preview(&self) -> Vec<u8> {
        shrunk(drawn_area(&[self]), &|square| self.mean(square))
    }

    fn mean(&self, area: Area) -> Colour {
        let (mut sums, (width, height)) = ([0; 4], area.size());
        for (x, y) in area.points() {
            sums.iter_mut().zip(self.at(x, y)).for_each(|(sum, level)| *sum += usize::from(level));
        }
        sums.map(|sum| (sum / (width * height)) as u8)
    }
}

/// Pictures that would have to shrink lose their empty margins first. They are of one size.
fn drawn_area(pictures: &[&Picture]) -> Area {
    let first = pictures[0];
    if first.width.max(first.height) <= LONGEST_SIDE {
        return first.whole();
    }
    let drawn = Area::around(pictures.iter().flat_map(|picture| picture.drawing()));
    drawn.map_or(first.whole(), |drawn| drawn.grown(MARGIN, first))
}

fn faded([red, green, blue, opacity]: Colour) -> Colour {
    let darkness = 3 * 255 - (usize::from(red) + usize::from(green) + usize::from(blue));
    let grey = 255 - (darkness * usize::from(opacity) / 255 / 12) as u8;
    [grey, grey, grey, u8::MAX]
}

/// Each pixel stands for a square of `area`, and the squares grow until the file is small enough.
fn shrunk(area: Area, colour_of: &dyn Fn(Area) -> Colour) -> Vec<u8> {
    let (width, height) = area.size();
    let mut side = width.max(height).div_ceil(LONGEST_SIDE);
    loop {
        let square = |x: usize, y: usize| {
            let (left, top) = (area.left + x * side, area.top + y * side);
            Area {
                left,
                top,
                right: (left + side - 1).min(area.right),
                bottom: (top + side - 1).min(area.bottom),
            }
        };
        let small =
            Picture::drawn_by(width.div_ceil(side), height.div_ceil(side), |x, y| colour_of(square(x, y)));
        let file = small.to_png();
        if file.len() <= MOST_BYTES {
            return file;
        }
        side += side.div_ceil(2);
    }
}
