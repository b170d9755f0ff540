//! The boards that a student's plain backtracking can settle, and how to make them.

use fastrand::Rng;
use itertools::Itertools;

use super::board::{Rows, parse, render};
use super::replay::{Cell, Stacks};
use crate::input_parts::{pick_length, require, require_plain_layout, smaller_grids};

const GRADED_SIDE: usize = 7;
const GRADED_COLOURS: u64 = 4;
const GRADED_POSITIONS: u32 = 50_000;
/// Generated boards stay well inside the domain, so that a slow but right program is not accused.
const GENERATED_POSITIONS: u32 = 5000;

/// By rows or by columns, from each corner.
fn scan_orders(height: usize, width: usize) -> impl Iterator<Item = Vec<Cell>> {
    (0..8).map(move |order| {
        let cell = |index| {
            let (by_rows, by_columns) = ((index / width, index % width), (index % height, index / height));
            let (row, column) = if order & 1 == 0 { by_rows } else { by_columns };
            let row = if order & 2 == 0 { row } else { height - 1 - row };
            (row, if order & 4 == 0 { column } else { width - 1 - column })
        };
        (0..height * width).map(cell).collect()
    })
}

/// Whether the board can be cleared; `None` once `positions_left` runs out.
fn backtrack(board: &Stacks, order: &[Cell], positions_left: &mut u32) -> Option<bool> {
    *positions_left = positions_left.checked_sub(1)?;
    let mut tried = [[false; GRADED_SIDE]; GRADED_SIDE];
    for &(row, column) in order {
        if tried[row][column] {
            continue;
        }
        let group = board.group((row, column));
        group.iter().for_each(|&(row, column)| tried[row][column] = true);
        if group.len() > 1 && backtrack(&board.without(&group), order, positions_left)? {
            return Some(true);
        }
    }
    Some(board.is_empty())
}

/// Whether the board can be cleared, if every scan order finds out within `positions`.
fn settle(rows: &Rows, positions: u32) -> Option<bool> {
    let board = Stacks::new(rows);
    scan_orders(rows.len(), rows[0].len())
        .try_fold(false, |_, order| backtrack(&board, &order, &mut { positions }))
}

pub fn validate(input: &str) -> Result<(), String> {
    let rows = parse(input)?;
    let colours: Vec<_> = rows.concat().into_iter().sorted_unstable().dedup().collect();
    require(rows.len().max(rows[0].len()) <= GRADED_SIDE, "the board must be at most 7×7")?;
    require(colours[0] != 0, "the board must be full")?;
    require(colours.len() as u64 <= GRADED_COLOURS, "the board must have at most 4 colours")?;
    require_plain_layout(input, &render(&rows))?;
    require(settle(&rows, GRADED_POSITIONS).is_some(), "plain backtracking needs more than 50,000 positions")
}

pub fn generate(rng: &mut Rng, size: u32) -> String {
    // Most random boards have no solution, and most mistakes show only on those that have one.
    let want_solvable = rng.u8(..4) > 0;
    loop {
        let size = (size + 45).min(crate::builtin::LARGEST_SIZE);
        let (height, width) = (pick_length(rng, size, GRADED_SIDE), pick_length(rng, size, GRADED_SIDE));
        let colours = if rng.u8(..20) == 0 { 1 } else { rng.u64(2..=GRADED_COLOURS) };
        for _ in 0..20 {
            let rows: Rows =
                (0..height).map(|_| (0..width).map(|_| rng.u64(1..=colours)).collect()).collect();
            if settle(&rows, GENERATED_POSITIONS) == Some(want_solvable) {
                return render(&rows);
            }
        }
    }
}

pub fn shrink(input: &str) -> Vec<String> {
    parse(input).map_or_else(|_| Vec::new(), |rows| smaller_grids(&rows).iter().map(render).collect())
}
