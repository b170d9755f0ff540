//! Making, shrinking and validating inputs: what the exercises have in common.

use fastrand::Rng;

use super::builtin::LARGEST_SIZE;

/// A length from 1 to `size` percent of `largest`, often at one of the ends.
pub fn pick_length(rng: &mut Rng, size: u32, largest: usize) -> usize {
    let most = (largest * size as usize).div_ceil(LARGEST_SIZE as usize).clamp(1, largest);
    match rng.u8(..8) {
        0 => 1,
        1 => most,
        _ => rng.usize(1..=most),
    }
}

/// `size` squared, on the same scale, so that most sizes give small inputs.
pub fn mostly_small(size: u32) -> u32 {
    (size * size).div_ceil(LARGEST_SIZE).max(2)
}

/// `items` without each half, then each quarter, down to each single item. None of them is empty.
pub fn with_chunks_removed<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    chunks_to_remove(items.len()).map(|chunk| [&items[..chunk.start], &items[chunk.end..]].concat())
}

pub fn chunks_to_remove(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let widths =
        std::iter::successors(Some(length / 2), |width| Some(width / 2)).take_while(|&width| width > 0);
    widths
        .flat_map(move |width| (0..length).step_by(width).map(move |start| start..length.min(start + width)))
}

/// `grid` with fewer rows, or fewer columns.
pub fn smaller_grids<T: Clone>(grid: &[Vec<T>]) -> Vec<Vec<Vec<T>>> {
    let narrower = chunks_to_remove(grid[0].len())
        .map(|chunk| grid.iter().map(|row| [&row[..chunk.start], &row[chunk.end..]].concat()).collect());
    let mut grids: Vec<Vec<Vec<T>>> = with_chunks_removed(grid).chain(narrower).collect();
    grids.sort_by_key(|grid| grid.len() * grid[0].len());
    // Each is a whole copy, and a large grid has hundreds.
    grids.truncate(64);
    grids
}

pub fn spaced<T: ToString>(row: &[T]) -> String {
    row.iter().map(T::to_string).collect::<Vec<_>>().join(" ") + "\n"
}

/// `grid` with one of its first cells that are `full` made `empty`.
pub fn with_a_cell_cleared<T: Copy + PartialEq>(grid: &[Vec<T>], full: T, empty: T) -> Vec<Vec<Vec<T>>> {
    let cells = itertools::iproduct!(0..grid.len(), 0..grid[0].len());
    let clear = |(row, column): (usize, usize)| {
        let mut cleared = grid.to_vec();
        cleared[row][column] = empty;
        cleared
    };
    cells.filter(|&(row, column)| grid[row][column] == full).take(32).map(clear).collect()
}

/// The reference forgives tabs and stray blank lines; a student's program need not.
pub fn require_plain_layout(input: &str, plain: &str) -> Result<(), String> {
    let same = input == plain || Some(input) == plain.strip_suffix('\n');
    require(same, "the layout is not the statement's: use single spaces and no stray blank lines")
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
