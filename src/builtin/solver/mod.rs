//! Clears a Same board, or proves that nothing does. `docs/same-solver.md` has its limits and speed.
//!
//! A beam search and a proof take turns, and both drop a board on which a colour has a single block. Each beam is
//! a third wider than the last, with other noise in its ranking. The proof then gets eight times the positions
//! that the beam spent on a board of up to 64 blocks, and a sixteenth on a larger one. Once a wider beam cannot
//! help or does not fit, the proof gets the rest. Each search may use 7/16 of the memory.
//!
//! A board is a stack of bit planes, so groups and falls are shifts and masks on all columns at once. It uses AVX2
//! where the CPU has it, and else 64-bit words. The judge that replays answers shares no board logic with it.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod beam;
mod board;
mod plane;
mod proof;
mod rank;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;
use std::thread::available_parallelism;

use beam::Outcome;
use board::Board;
use plane::{Plane, Words8, Words16, Words32};
use proof::{Proof, Verdict};

/// Up to this size a proof is usually within reach, so it gets most of the positions.
const SMALL_BOARD_BLOCKS: usize = 64;

/// What a search may spend. The answer depends on `positions` and `memory_bytes`, never on `threads`.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// How many moves may be tried.
    pub positions: u64,
    pub memory_bytes: usize,
    pub threads: usize,
}

impl Default for Budget {
    fn default() -> Self {
        // Asking the system takes longer than solving a small board.
        static THREADS: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, usize::from));
        Self { positions: 40_000_000, memory_bytes: 256 << 20, threads: *THREADS }
    }
}

/// A move, and the board after it at full size, bottom row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub row: usize,
    pub col: usize,
    pub after: Vec<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Solved(Vec<Step>),
    /// Every line of play was refuted.
    Unsolvable,
    /// The budget ran out first.
    Undecided,
}

/// Solves a settled board of at most 32×32 cells. `rows[0]` is the bottom row, and 0 is an empty cell.
pub fn solve(rows: &[Vec<u8>], budget: &Budget) -> Answer {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        return solve_by_size::<avx2::Registers16, avx2::Registers32>(rows, budget);
    }
    solve_by_size::<Words16, Words32>(rows, budget)
}

/// Each arm compiles the whole search again, so rare shapes share the layout of a larger one.
fn solve_by_size<Medium: Plane, Large: Plane>(rows: &[Vec<u8>], budget: &Budget) -> Answer {
    let side = rows.len().max(rows.first().map_or(0, Vec::len));
    let colours = rows.iter().flatten().copied().max().unwrap_or(0);
    match (side, colours) {
        (_, 0) => Answer::Solved(Vec::new()),
        _ if has_a_colour_with_one_block(rows) => Answer::Unsolvable,
        (..=8, ..=7) => solve_on::<Words8, 3>(rows, budget),
        (..=16, ..=7) => solve_on::<Medium, 3>(rows, budget),
        (..=16, _) => solve_on::<Medium, 8>(rows, budget),
        (..=32, ..=15) => solve_on::<Large, 4>(rows, budget),
        (..=32, _) => solve_on::<Large, 8>(rows, budget),
        _ => panic!("a board with a side of {side} does not fit the solver's planes"),
    }
}

/// Such a board cannot be cleared: the block will never have a neighbour of its colour.
fn has_a_colour_with_one_block(rows: &[Vec<u8>]) -> bool {
    let mut counts = [0u16; 256];
    rows.iter().flatten().for_each(|&colour| counts[usize::from(colour)] += 1);
    counts[1..].contains(&1)
}

fn solve_on<P: Plane, const BITS: usize>(rows: &[Vec<u8>], budget: &Budget) -> Answer {
    let mut board = P::accelerated(
        #[inline(always)]
        || Board::<P, BITS>::from_rows(rows),
    );
    match decide(&board, budget) {
        Verdict::Cleared(moves) => {
            let play = |cell| {
                board = beam::play(board, cell);
                Step {
                    row: cell % P::SIDE,
                    col: cell / P::SIDE,
                    after: board.to_rows(rows.len(), rows[0].len()),
                }
            };
            Answer::Solved(moves.into_iter().map(play).collect())
        }
        Verdict::Unsolvable => Answer::Unsolvable,
        Verdict::OutOfPositions => Answer::Undecided,
    }
}

/// Takes turns between ever wider beams and the proof.
fn decide<P: Plane, const BITS: usize>(board: &Board<P, BITS>, budget: &Budget) -> Verdict {
    let blocks = board.block_count() as usize;
    let is_small = blocks <= SMALL_BOARD_BLOCKS;
    let threads = if is_small { 1 } else { budget.threads };
    // The last eighth is for the rest of the process and for what the allocator wastes.
    let memory_each = budget.memory_bytes / 16 * 7;
    let widest = beam::widest(board, memory_each);
    let mut proof = Proof::new(memory_each);
    let mut positions = budget.positions;
    let mut width = widest.min(blocks.div_ceil(5));
    let mut attempt = 0;
    while (1..=widest).contains(&width) && positions > 0 {
        let before = positions;
        match beam::search(board, width, attempt, threads, &mut positions) {
            Outcome::Cleared(moves) => return Verdict::Cleared(moves),
            Outcome::SawEverything => break,
            Outcome::Missed => {}
        }
        let spent = before - positions;
        let mut turn = positions.min(if is_small { spent * 8 } else { spent / 16 });
        positions -= turn;
        match proof.search(board, &mut turn) {
            Verdict::OutOfPositions => {}
            verdict => return verdict,
        }
        // A fresh attempt helps about as much as a wider one, so the beam widens slowly.
        width += width.div_ceil(3);
        attempt += 1;
    }
    proof.search(board, &mut positions)
}
