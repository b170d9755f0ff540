//! Beam search: finds solutions fast, and proves nothing.

use super::board::Board;
use super::plane::Plane;

pub fn search<P: Plane, const BITS: usize>(
    start: &Board<P, BITS>,
    width: usize,
    positions: &mut u64,
) -> Option<Vec<usize>> {
    let mut layer = vec![*start];
    let mut history: Vec<Vec<(usize, usize)>> = Vec::new();
    while !layer.is_empty() {
        let mut candidates = Vec::new();
        for (parent, board) in layer.iter().enumerate() {
            let links = board.links();
            let mut untried = links.grouped();
            while !untried.is_empty() {
                *positions = positions.checked_sub(1)?;
                let cell = untried.first();
                let group = links.group_at(cell);
                untried = untried.without(group);
                let next = board.without(group);
                if next.blocks().is_empty() {
                    let (mut moves, mut index) = (vec![cell], parent);
                    for moves_made in history.iter().rev() {
                        moves.push(moves_made[index].1);
                        index = moves_made[index].0;
                    }
                    moves.reverse();
                    return Some(moves);
                }
                candidates.push((
                    next.blocks().without(next.links().grouped()).count(),
                    next.hash(),
                    parent,
                    cell,
                ));
            }
        }
        candidates.sort_unstable();
        candidates.dedup_by_key(|candidate| candidate.1);
        let moves_made;
        (layer, moves_made) = candidates
            .iter()
            .map(|&(_, _, parent, cell)| (layer[parent].after_move(cell), (parent, cell)))
            .filter(|(board, _)| !board.has_a_colour_with_one_block())
            .take(width)
            .unzip();
        history.push(moves_made);
    }
    None
}
