//! Beam search: finds solutions fast, and proves nothing.

use std::ops::Range;
use std::thread;

use super::board::Board;
use super::plane::Plane;
use super::rank::Ranking;

/// Different orders of moves reach the same board, so it takes several candidates to fill one place.
const CANDIDATES_PER_PLACE: usize = 4;
const MAX_THREADS: usize = 8;
/// With fewer boards to expand, starting a thread costs more than it saves.
const BOARDS_PER_THREAD: usize = 256;

pub enum Outcome {
    /// The cell of each move, in order.
    Cleared(Vec<usize>),
    Missed,
    /// The beam was never full, so a wider one would do no better.
    SawEverything,
}

/// A move in a layer: which board, and which cell of it.
#[derive(Clone, Copy)]
struct Move(u32);

impl Move {
    const CELL_BITS: u32 = 10;
    const MAX_BOARDS: usize = 1 << (32 - Self::CELL_BITS);

    fn new(board: usize, cell: usize) -> Self {
        Self((board << Self::CELL_BITS | cell) as u32)
    }

    fn board(self) -> usize {
        (self.0 >> Self::CELL_BITS) as usize
    }

    fn cell(self) -> usize {
        self.0 as usize % (1 << Self::CELL_BITS)
    }
}

/// A penalty above a [`Move`]. No two are equal, so the best ones are the same however the work is split.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(i64);

impl Candidate {
    fn new(penalty: i32, played: Move) -> Self {
        Self(i64::from(penalty) << 32 | i64::from(played.0))
    }

    fn played(self) -> Move {
        Move(self.0 as u32)
    }
}

/// The best `size` candidates offered so far, among at most as many others.
struct Shortlist {
    candidates: Vec<Candidate>,
    size: usize,
    cutoff: Candidate,
    moves_tried: u64,
}

impl Shortlist {
    fn new(size: usize) -> Self {
        Self { candidates: Vec::with_capacity(2 * size), size, cutoff: Candidate(i64::MAX), moves_tried: 0 }
    }

    #[inline(always)]
    fn offer(&mut self, candidate: Candidate) {
        if candidate < self.cutoff {
            self.candidates.push(candidate);
            if self.candidates.len() == 2 * self.size {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.candidates.len() > self.size {
            self.cutoff = *self.candidates.select_nth_unstable(self.size).1;
            self.candidates.truncate(self.size);
        }
    }

    fn absorb(&mut self, other: Self) {
        self.moves_tried += other.moves_tried;
        other.candidates.into_iter().for_each(|candidate| self.offer(candidate));
    }
}

/// The widest beam from `start` that fits in `memory_bytes`, whatever the number of threads.
pub fn widest<P: Plane, const BITS: usize>(start: &Board<P, BITS>, memory_bytes: usize) -> usize {
    let two_layers = 2 * size_of::<Board<P, BITS>>();
    let history = start.block_count() as usize / 2 * size_of::<Move>();
    let shortlists = MAX_THREADS * 2 * CANDIDATES_PER_PLACE * size_of::<Candidate>();
    let duplicate_table = 4 * size_of::<u32>();
    Move::MAX_BOARDS.min(memory_bytes / (two_layers + history + shortlists + duplicate_table))
}

/// Takes one from `positions` for each move that it tries.
pub fn search<P: Plane, const BITS: usize>(
    start: &Board<P, BITS>,
    width: usize,
    attempt: u32,
    threads: usize,
    positions: &mut u64,
) -> Outcome {
    let (mut layer, first_blocks) = (vec![*start], start.block_count());
    let mut history: Vec<Vec<Move>> = Vec::new();
    let mut outcome = Outcome::SawEverything;
    while let Some(leader) = layer.first() {
        let blocks = leader.block_count();
        if blocks == 0 {
            return Outcome::Cleared(moves_to_leader(&history));
        }
        let places = places(width, blocks, first_blocks);
        let (ranking, size) = (Ranking::new(blocks, attempt), places * CANDIDATES_PER_PLACE);
        let rank = |boards| {
            P::accelerated(
                #[inline(always)]
                || rank_moves(&layer, boards, &ranking, size),
            )
        };
        let mut shortlist = shared_among(threads, layer.len(), &rank);
        if shortlist.moves_tried > *positions {
            *positions = 0;
            return Outcome::Missed;
        }
        *positions -= shortlist.moves_tried;
        if shortlist.candidates.len() > places {
            outcome = Outcome::Missed;
        }
        shortlist.trim();
        shortlist.candidates.sort_unstable();
        let moves;
        (layer, moves) = next_layer(&layer, &shortlist.candidates, places);
        history.push(moves);
    }
    outcome
}

/// Most attempts fail in the endgame, where boards also have the fewest moves, so the beam starts narrow
/// and reaches its full width when a sixth of the blocks are left.
fn places(width: usize, blocks: u32, first_blocks: u32) -> usize {
    const SHORTEST_ENDGAME: u32 = 32;
    let endgame = u64::from(SHORTEST_ENDGAME.max(first_blocks / 6));
    (width as u64 * endgame.pow(3)).div_ceil(endgame.max(blocks.into()).pow(3)) as usize
}

fn moves_to_leader(history: &[Vec<Move>]) -> Vec<usize> {
    let mut cells = vec![0; history.len()];
    let mut board = 0;
    for (cell, moves) in cells.iter_mut().zip(history).rev() {
        (*cell, board) = (moves[board].cell(), moves[board].board());
    }
    cells
}

/// `rank` is `dyn`, so that it is compiled once for each layout, and the threads' code only once.
fn shared_among(
    threads: usize,
    boards: usize,
    rank: &(dyn Fn(Range<usize>) -> Shortlist + Sync),
) -> Shortlist {
    let threads = threads.min(boards / BOARDS_PER_THREAD).clamp(1, MAX_THREADS);
    let share = |index: usize| rank(boards * index / threads..boards * (index + 1) / threads);
    if threads == 1 {
        return share(0);
    }
    thread::scope(|scope| {
        let spawn = |index| (index, thread::Builder::new().spawn_scoped(scope, move || share(index)));
        let workers: Vec<_> = (1..threads).map(spawn).collect();
        let mut best = share(0);
        for (index, worker) in workers {
            best.absorb(match worker {
                Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                // A sandbox may refuse threads.
                Err(_) => share(index),
            });
        }
        best
    })
}

#[inline(always)]
fn rank_moves<P: Plane, const BITS: usize>(
    layer: &[Board<P, BITS>],
    boards: Range<usize>,
    ranking: &Ranking,
    size: usize,
) -> Shortlist {
    let mut shortlist = Shortlist::new(size);
    let (mut colours, mut groups) = (Vec::with_capacity(16), Vec::with_capacity(64));
    for index in boards {
        let board = &layer[index];
        colours.clear();
        let mut all_colours_penalty = 0;
        let mut unlisted = board.blocks();
        while !unlisted.is_empty() {
            let colour = board.coloured_like(unlisted.first());
            let penalty = ranking.colour(colour);
            unlisted = unlisted.without(colour);
            all_colours_penalty += penalty;
            colours.push((colour, penalty));
        }
        let links = board.links();
        let grouped = links.grouped();
        groups.clear();
        for (colour_index, (colour, _)) in colours.iter().enumerate() {
            let mut unlisted = colour.and(grouped);
            while !unlisted.is_empty() {
                let cell = unlisted.first();
                let group = links.group_at(cell);
                unlisted = unlisted.without(group);
                groups.push((group, Move::new(index, cell), colour_index));
            }
        }
        shortlist.moves_tried += groups.len() as u64;
        for &(group, played, colour_index) in &groups {
            let (colour, colour_penalty) = colours[colour_index];
            let rest = colour.without(group);
            if rest.count() == 1 {
                continue;
            }
            let next = board.without(group);
            let penalty = if next.blocks().is_empty() {
                i32::MIN
            } else {
                let other_colours = all_colours_penalty - colour_penalty;
                other_colours + ranking.colour(rest) + ranking.shape(&next) + ranking.jitter(played.0)
            };
            shortlist.offer(Candidate::new(penalty, played));
        }
    }
    shortlist
}

/// The board after one move. It goes through [`next_layer`], since one more copy of the rules is slow to compile.
pub fn play<P: Plane, const BITS: usize>(board: Board<P, BITS>, cell: usize) -> Board<P, BITS> {
    next_layer(&[board], &[Candidate::new(0, Move::new(0, cell))], 1).0[0]
}

/// The first `places` distinct boards that `candidates` lead to, and the move to each.
fn next_layer<P: Plane, const BITS: usize>(
    layer: &[Board<P, BITS>],
    candidates: &[Candidate],
    places: usize,
) -> (Vec<Board<P, BITS>>, Vec<Move>) {
    P::accelerated(
        #[inline(always)]
        || distinct_boards(layer, candidates, places),
    )
}

#[inline(always)]
fn distinct_boards<P: Plane, const BITS: usize>(
    layer: &[Board<P, BITS>],
    candidates: &[Candidate],
    places: usize,
) -> (Vec<Board<P, BITS>>, Vec<Move>) {
    const FREE: u32 = u32::MAX;
    let places = places.min(candidates.len());
    let (mut boards, mut moves) = (Vec::with_capacity(places), Vec::with_capacity(places));
    let mut table = vec![FREE; (2 * places).next_power_of_two()];
    let slot_mask = table.len() - 1;
    for candidate in candidates {
        let played = candidate.played();
        let next = layer[played.board()].after_move(played.cell());
        let mut slot = next.hash() & slot_mask;
        while table[slot] != FREE && !next.equals(&boards[table[slot] as usize]) {
            slot = (slot + 1) & slot_mask;
        }
        if table[slot] == FREE {
            table[slot] = boards.len() as u32;
            boards.push(next);
            moves.push(played);
            if boards.len() == places {
                break;
            }
        }
    }
    (boards, moves)
}
