//! Holds the solver against plain code that shares nothing with it.

use std::collections::HashSet;

use fastrand::Rng;

use super::*;

type Rows = Vec<Vec<u8>>;
/// The blocks of each column from the bottom up, with no empty cells or columns.
type Stacks = Vec<Vec<u8>>;

fn stacks_of(rows: &Rows) -> Stacks {
    settle((0..rows[0].len()).map(|col| rows.iter().map(|row| row[col]).collect()).collect())
}

fn rows_of(stacks: &Stacks, height: usize, width: usize) -> Rows {
    (0..height).map(|row| (0..width).map(|col| colour_at(stacks, row, col)).collect()).collect()
}

fn colour_at(stacks: &Stacks, row: usize, col: usize) -> u8 {
    stacks.get(col).and_then(|stack| stack.get(row)).copied().unwrap_or(0)
}

fn settle(mut stacks: Stacks) -> Stacks {
    stacks.iter_mut().for_each(|stack| stack.retain(|&colour| colour != 0));
    stacks.retain(|stack| !stack.is_empty());
    stacks
}

/// `None` for an illegal move.
fn play(stacks: &Stacks, row: usize, col: usize) -> Option<Stacks> {
    let colour = colour_at(stacks, row, col);
    let (mut stacks, mut pending, mut removed) = (stacks.clone(), vec![(row, col)], 0);
    while let Some((row, col)) = pending.pop() {
        if colour != 0 && colour_at(&stacks, row, col) == colour {
            stacks[col][row] = 0;
            removed += 1;
            pending.extend([
                (row + 1, col),
                (row, col + 1),
                (row.wrapping_sub(1), col),
                (row, col.wrapping_sub(1)),
            ]);
        }
    }
    (removed >= 2).then(|| settle(stacks))
}

fn backtrack(stacks: &Stacks, seen: &mut HashSet<Stacks>) -> bool {
    let mut cells =
        stacks.iter().enumerate().flat_map(|(col, stack)| (0..stack.len()).map(move |row| (row, col)));
    stacks.is_empty()
        || seen.insert(stacks.clone())
            && cells.any(|(row, col)| play(stacks, row, col).is_some_and(|next| backtrack(&next, seen)))
}

fn is_solvable(rows: &Rows) -> bool {
    backtrack(&stacks_of(rows), &mut HashSet::new())
}

#[track_caller]
fn assert_clears(rows: &Rows, answer: &Answer) {
    let Answer::Solved(steps) = answer else { panic!("{answer:?} for {rows:?}") };
    let mut stacks = stacks_of(rows);
    for step in steps {
        stacks = play(&stacks, step.row, step.col).unwrap_or_else(|| panic!("an illegal move on {rows:?}"));
        assert_eq!(step.after, rows_of(&stacks, rows.len(), rows[0].len()), "from {rows:?}");
    }
    assert!(stacks.is_empty(), "blocks are left of {rows:?}");
}

#[track_caller]
fn assert_right(rows: &Rows, answer: &Answer) {
    if is_solvable(rows) {
        assert_clears(rows, answer);
    } else {
        assert_eq!(*answer, Answer::Unsolvable, "{rows:?}");
    }
}

fn random_board(rng: &mut Rng, height: usize, width: usize, colours: u8) -> Rows {
    (0..height).map(|_| (0..width).map(|_| rng.u8(1..=colours)).collect()).collect()
}

/// One in four has empty cells.
fn small_board(rng: &mut Rng, max_cells: u8) -> Rows {
    let long_side = rng.u8(2..=8);
    let mut sides = [long_side, rng.u8(1..=(max_cells / long_side).min(8))].map(usize::from);
    rng.shuffle(&mut sides);
    let ([height, width], colours) = (sides, rng.u8(2..=4));
    let mut rows = random_board(rng, height, width, colours);
    if rng.u8(..4) == 0 {
        rows.iter_mut().flatten().filter(|_| rng.u8(..5) == 0).for_each(|cell| *cell = 0);
    }
    rows_of(&stacks_of(&rows), height, width)
}

/// Solvable, because each column is built by wedging in pairs. `height` must be even.
fn nested_pairs(rng: &mut Rng, height: usize, width: usize, colours: u8) -> Rows {
    let mut stacks = vec![Vec::new(); width];
    for (col, stack) in stacks.iter_mut().enumerate() {
        while stack.len() < height {
            // Neighbouring columns get colours of different parity, so that no group joins them.
            let colour = rng.u8(..colours / 2) * 2 + 1 + col as u8 % 2;
            let row = usize::from(rng.u8(..=stack.len() as u8));
            stack.splice(row..row, [colour; 2]);
        }
    }
    rows_of(&stacks, height, width)
}

fn budget(positions: u64, threads: usize) -> Budget {
    Budget { positions, threads, ..Budget::default() }
}

fn solve_portably(rows: &Rows, budget: &Budget) -> Answer {
    solve_by_size::<Words16, Words32>(rows, budget)
}

#[test]
fn an_empty_board_needs_no_moves() {
    assert_eq!(solve(&[vec![0, 0], vec![0, 0]], &budget(0, 1)), Answer::Solved(Vec::new()));
}

#[test]
fn a_colour_with_one_block_is_refuted_without_search() {
    let mut rows = random_board(&mut Rng::with_seed(1), 32, 32, 3);
    rows[31][31] = 4;
    assert_eq!(solve(&rows, &budget(0, 1)), Answer::Unsolvable);
}

#[test]
fn agrees_with_plain_backtracking_on_small_boards() {
    let mut rng = Rng::with_seed(2);
    let mut solved = 0;
    for _ in 0..5000 {
        let rows = small_board(&mut rng, 25);
        let answer = solve(&rows, &Budget::default());
        assert_right(&rows, &answer);
        solved += usize::from(answer != Answer::Unsolvable);
    }
    assert!((1000..4000).contains(&solved), "the sample is lopsided: {solved} solved");
}

#[test]
fn every_plane_size_and_colour_depth_agrees_with_plain_backtracking() {
    let mut rng = Rng::with_seed(3);
    for side in [8, 9, 16, 17, 32] {
        for colour_step in [1, 3, 63] {
            for _ in 0..60 {
                let mut rows = rows_of(&stacks_of(&small_board(&mut rng, 24)), side, side);
                rows.iter_mut().flatten().for_each(|colour| *colour *= colour_step);
                let answer = solve(&rows, &Budget::default());
                assert_right(&rows, &answer);
                assert_eq!(solve_portably(&rows, &Budget::default()), answer);
            }
        }
    }
}

#[test]
fn groups_do_not_wrap_around_the_edges() {
    for side in [8, 16, 32] {
        let checkered: Rows =
            (0..side).map(|row| (0..side).map(|col| (row + col) % 2 + 1).collect()).collect();
        assert_eq!(solve(&checkered, &budget(0, 1)), Answer::Unsolvable);
        assert_eq!(solve_portably(&checkered, &budget(0, 1)), Answer::Unsolvable);
    }
}

#[test]
fn clears_large_boards_alike_on_the_vector_and_portable_paths() {
    let mut rng = Rng::with_seed(4);
    let shapes =
        [(15, 15, 5), (15, 15, 5), (15, 15, 5), (16, 16, 4), (8, 8, 3), (6, 32, 3), (32, 6, 3), (20, 20, 4)];
    let mut boards =
        shapes.map(|(height, width, colours)| random_board(&mut rng, height, width, colours)).to_vec();
    boards.extend([nested_pairs(&mut rng, 30, 30, 15), nested_pairs(&mut rng, 8, 32, 255)]);
    boards.push(vec![vec![1; 32]; 32]);
    for rows in boards {
        let answer = solve(&rows, &budget(2_000_000, 1));
        assert_clears(&rows, &answer);
        assert_eq!(solve_portably(&rows, &budget(2_000_000, 1)), answer);
    }
}

#[test]
fn a_wide_beam_finds_the_same_moves_at_the_same_cost_on_any_number_of_threads() {
    let board = Board::<Words16, 3>::from_rows(&random_board(&mut Rng::with_seed(5), 11, 11, 4));
    let search = |threads| {
        let mut positions = u64::MAX;
        let Outcome::Cleared(moves) = beam::search(&board, 2500, 0, threads, &mut positions) else {
            panic!("the beam missed")
        };
        (moves, positions)
    };
    let alone = search(1);
    for threads in [0, 2, 3, 64] {
        assert_eq!(search(threads), alone);
    }
}

#[test]
fn gives_up_at_the_same_position_on_every_path_and_thread_count() {
    let rows = random_board(&mut Rng::with_seed(1), 12, 12, 6);
    let (mut too_few, mut enough) = (0, 1 << 19);
    let solution = solve(&rows, &budget(enough, 1));
    assert_clears(&rows, &solution);
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        match solve(&rows, &budget(middle, 1)) {
            Answer::Undecided => too_few = middle,
            _ => enough = middle,
        }
    }
    assert!(enough > 100_000, "the board is too easy to start a thread: {enough} positions");
    for (positions, answer) in [(too_few, Answer::Undecided), (enough, solution)] {
        assert_eq!(solve(&rows, &budget(positions, 4)), answer);
        assert_eq!(solve_portably(&rows, &budget(positions, 2)), answer);
    }
}

#[test]
fn a_starved_search_is_undecided_or_right() {
    let mut rng = Rng::with_seed(6);
    let mut undecided = 0;
    for _ in 0..2000 {
        let rows = small_board(&mut rng, 25);
        let (positions, memory_bytes) = (rng.u64(..100), rng.u16(..4000).into());
        match solve(&rows, &Budget { positions, memory_bytes, threads: 1 }) {
            Answer::Undecided => undecided += 1,
            answer => assert_right(&rows, &answer),
        }
    }
    assert!(undecided > 100, "the budgets are too generous: {undecided} undecided");
}

#[test]
fn the_proof_is_right_with_no_memory_to_spare() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..1000 {
        let rows = small_board(&mut rng, 20);
        assert_right(&rows, &solve(&rows, &Budget { memory_bytes: 0, ..Budget::default() }));
    }
}

#[test]
fn a_large_solvable_board_is_undecided_without_positions_or_memory() {
    let rows = random_board(&mut Rng::with_seed(4), 15, 15, 5);
    assert_clears(&rows, &solve(&rows, &Budget::default()));
    assert_eq!(solve(&rows, &budget(100, 1)), Answer::Undecided);
    assert_eq!(solve(&rows, &Budget { memory_bytes: 0, ..budget(100_000, 1) }), Answer::Undecided);
}
