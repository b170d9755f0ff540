//! Exhaustive depth-first search: the only source of "unsolvable".

use super::board::{Board, Links};
use super::plane::Plane;

pub enum Verdict {
    /// The cell of each move, in order.
    Cleared(Vec<usize>),
    Unsolvable,
    OutOfPositions,
}

/// Remembers whole boards that were searched to the end in vain, so that a later call goes on where
/// the last one stopped. Forgetting one costs time and nothing else.
pub struct Proof<P, const BITS: usize> {
    /// Pairs of slots, the larger board first. A free slot holds the empty board, which is never dead.
    dead: Vec<[Board<P, BITS>; 2]>,
    insertions: usize,
    max_pairs: usize,
}

struct Frame<P, const BITS: usize> {
    board: Board<P, BITS>,
    links: Links<P>,
    untried: P,
    last_move: usize,
}

impl<P: Plane, const BITS: usize> Frame<P, BITS> {
    #[inline(always)]
    fn new(board: Board<P, BITS>) -> Self {
        let links = board.links();
        Self { board, links, untried: links.grouped(), last_move: 0 }
    }
}

impl<P: Plane, const BITS: usize> Proof<P, BITS> {
    const FIRST_PAIRS: usize = 64;
    const GROWTH: usize = 4;

    pub fn new(memory_bytes: usize) -> Self {
        // While the table grows, the old one is still there.
        let pairs = memory_bytes / size_of::<[Board<P, BITS>; 2]>() / (Self::GROWTH + 1) * Self::GROWTH;
        let mut first_pairs = pairs.clamp(1, u32::MAX as usize);
        let mut growth = 1;
        while first_pairs > Self::FIRST_PAIRS {
            first_pairs /= Self::GROWTH;
            growth *= Self::GROWTH;
        }
        Self { dead: vec![[Board::EMPTY; 2]; first_pairs], insertions: 0, max_pairs: first_pairs * growth }
    }

    /// Takes one from `positions` for each move that it tries.
    pub fn search(&mut self, start: &Board<P, BITS>, positions: &mut u64) -> Verdict {
        P::accelerated(
            #[inline(always)]
            || self.backtrack(start, positions),
        )
    }

    #[inline(always)]
    fn backtrack(&mut self, start: &Board<P, BITS>, positions: &mut u64) -> Verdict {
        let mut path = vec![Frame::new(*start)];
        while let Some(frame) = path.last_mut() {
            if frame.untried.is_empty() {
                self.remember(&frame.board);
                path.pop();
                continue;
            }
            if *positions == 0 {
                return Verdict::OutOfPositions;
            }
            *positions -= 1;
            frame.last_move = frame.untried.first();
            let group = frame.links.group_at(frame.last_move);
            frame.untried = frame.untried.without(group);
            if frame.board.coloured_like(frame.last_move).without(group).count() == 1 {
                continue;
            }
            let next = frame.board.without(group);
            if next.blocks().is_empty() {
                return Verdict::Cleared(path.iter().map(|frame| frame.last_move).collect());
            }
            let [larger, newer] = &self.dead[self.pair_of(&next)];
            if !larger.equals(&next) && !newer.equals(&next) {
                path.push(Frame::new(next));
            }
        }
        Verdict::Unsolvable
    }

    #[inline(always)]
    fn pair_of(&self, board: &Board<P, BITS>) -> usize {
        ((board.hash() as u64 * self.dead.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn remember(&mut self, board: &Board<P, BITS>) {
        self.insertions += 1;
        if self.insertions > self.dead.len() && self.dead.len() < self.max_pairs {
            let larger_table = vec![[Board::EMPTY; 2]; self.dead.len() * Self::GROWTH];
            for old in std::mem::replace(&mut self.dead, larger_table).as_flattened() {
                if !old.blocks().is_empty() {
                    self.store(old);
                }
            }
        }
        self.store(board);
    }

    /// A larger board took longer to refute, so it keeps its slot.
    #[inline(always)]
    fn store(&mut self, board: &Board<P, BITS>) {
        let pair = self.pair_of(board);
        let [larger, newer] = &mut self.dead[pair];
        *newer = *board;
        if newer.blocks().count() >= larger.blocks().count() {
            std::mem::swap(larger, newer);
        }
    }
}
