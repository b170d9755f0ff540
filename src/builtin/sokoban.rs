//! A player who pushes boxes, drawn after every move.

use std::io::{self, BufRead, Write};

use fastrand::Rng;

use super::builtin::{Builtin, SolveError};
use super::input::{InputError, refuse};
use super::input_parts::{pick_length, require, smaller_grids, with_a_cell_cleared, with_chunks_removed};
use base::text;

pub static BUILTIN: Builtin = Builtin {
    name: "sokoban",
    solve,
    converse: Some(converse),
    validate,
    generate,
    shrink,
    weight: None,
    check: None,
};

const WALL: u8 = b'#';
const BOX: u8 = b'$';
const PLAYER: u8 = b'@';
const FLOOR: u8 = b' ';
const CELLS: &str = "#$@ ";
/// Down, up, right and left, by their initials in Portuguese.
const MOVES: [char; 4] = ['b', 'c', 'd', 'e'];

const LARGEST_SIDE: usize = 99;
const GRADED_SIDE: usize = 30;
const GRADED_MOVES: usize = 200;

type Position = (usize, usize);
type Cells = Vec<Vec<u8>>;

struct Map {
    cells: Cells,
    player: Position,
}

fn parse(input: &str) -> Result<(Map, &str), InputError> {
    let is_blank = |line: &str| line.trim().is_empty();
    let mut lines = (1..).zip(input.lines()).skip_while(|(_, line)| is_blank(line)).peekable();
    let mut cells = Vec::new();
    let mut player = None;
    let mut last_line = 1;
    // An empty line ends the map. A line of spaces is a row of floor, unless no other row follows it.
    while let Some((number, line)) = lines.next_if(|(_, line)| !line.is_empty()) {
        let row_follows = lines.peek().is_some_and(|(_, next)| next.chars().all(|cell| CELLS.contains(cell)));
        if is_blank(line) && !row_follows {
            let map = finish_map(cells, player, last_line)?;
            return Ok((map, parse_moves(lines)?));
        }
        let row = parse_row(number, line.trim_end_matches('\t'))?;
        for column in (0..row.len()).filter(|&column| row[column] == PLAYER) {
            if player.replace((cells.len(), column)).is_some() {
                return refuse(number, "a second player (@); the map must have exactly one");
            }
        }
        if cells.len() == LARGEST_SIDE {
            return refuse(number, format!("the map has more than {LARGEST_SIDE} rows"));
        }
        cells.push(row);
        last_line = number;
    }
    let map = finish_map(cells, player, last_line)?;
    if lines.next().is_none() {
        return refuse(last_line, "the input ends after the map; add a blank line and the line of moves");
    }
    Ok((map, parse_moves(lines)?))
}

fn parse_row(number: usize, line: &str) -> Result<Vec<u8>, InputError> {
    match line.chars().find(|cell| !CELLS.contains(*cell)) {
        Some('\t') => refuse(number, "a tab in the map could be any number of cells; use spaces"),
        Some(other) => {
            let other = text::visible(other.to_string());
            let mend = "a blank line must end the map";
            refuse(number, format!("`{other}` is not a cell (#, $, @ or space); {mend}"))
        }
        None if line.len() > LARGEST_SIDE => {
            refuse(number, format!("the row has more than {LARGEST_SIDE} cells"))
        }
        None => Ok(line.into()),
    }
}

fn finish_map(mut cells: Cells, player: Option<Position>, last_line: usize) -> Result<Map, InputError> {
    let Some(width) = cells.iter().map(Vec::len).max() else { return refuse(1, "the input is empty") };
    let Some(player) = player else { return refuse(last_line, "the map has no player (@)") };
    cells.iter_mut().for_each(|row| row.resize(width, FLOOR));
    Ok(Map { cells, player })
}

fn parse_moves<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<&'a str, InputError> {
    let mut filled = lines.filter(|(_, line)| !line.trim().is_empty());
    let moves = filled.next().map_or("", |(_, line)| line.trim_end_matches('\t'));
    match filled.next() {
        Some((number, _)) => refuse(number, "text after the line of moves; all moves go on one line"),
        None => Ok(moves),
    }
}

impl Map {
    fn neighbour(&self, (row, column): Position, direction: char) -> Option<(Position, u8)> {
        let (row, column) = match direction {
            'b' => (row + 1, column),
            'c' => (row.checked_sub(1)?, column),
            'd' => (row, column + 1),
            'e' => (row, column.checked_sub(1)?),
            _ => return None,
        };
        Some(((row, column), *self.cells.get(row)?.get(column)?))
    }

    /// Whether a box was pushed, or `None` for an invalid move.
    fn step(&mut self, direction: char) -> Option<bool> {
        let (target, cell) = self.neighbour(self.player, direction).filter(|(_, cell)| *cell != WALL)?;
        if cell == BOX {
            let (beyond, _) = self.neighbour(target, direction).filter(|(_, cell)| *cell == FLOOR)?;
            self.cells[beyond.0][beyond.1] = BOX;
        }
        self.cells[self.player.0][self.player.1] = FLOOR;
        self.cells[target.0][target.1] = PLAYER;
        self.player = target;
        Some(cell == BOX)
    }

    fn draw(&self, output: &mut dyn Write) -> io::Result<()> {
        let width = self.cells[0].len();
        let header: String = (0..width).map(|column| format!("{column:4}")).collect();
        let rule = format!("   {}+\n", "+---".repeat(width));
        write!(output, "  {header}\n{rule}")?;
        for (number, row) in self.cells.iter().enumerate() {
            write!(output, "{number:2} ")?;
            let boxed: Vec<_> = row.iter().map(|&cell| [b'|', b' ', cell, b' ']).collect();
            output.write_all(boxed.as_flattened())?;
            write!(output, "|\n{rule}")?;
        }
        Ok(())
    }

    fn player_is_enclosed(&self) -> bool {
        let mut reached = std::collections::HashSet::from([self.player]);
        let mut pending = vec![self.player];
        while let Some(position) = pending.pop() {
            for direction in MOVES {
                let Some((next, cell)) = self.neighbour(position, direction) else { return false };
                if cell != WALL && reached.insert(next) {
                    pending.push(next);
                }
            }
        }
        true
    }
}

fn solve(input: &str, output: &mut dyn Write) -> Result<(), SolveError> {
    let (map, moves) = parse(input)?;
    ask_for_moves(&map, output)?;
    play(map, moves, output)
}

fn converse(keyboard: &mut dyn BufRead, output: &mut dyn Write) -> Result<(), SolveError> {
    let mut typed = String::new();
    while !typed.trim_start_matches('\n').ends_with("\n\n") && keyboard.read_line(&mut typed)? > 0 {}
    ask_for_moves(&parse(&typed)?.0, output)?;
    output.flush()?;
    keyboard.read_line(&mut typed)?;
    let (map, moves) = parse(&typed)?;
    play(map, moves, output)
}

fn ask_for_moves(map: &Map, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "Configuração inicial:")?;
    map.draw(output)?;
    write!(output, "Posição inicial: {}, {}\n\nDigite seus movimentos: ", map.player.0, map.player.1)
}

fn play(mut map: Map, moves: &str, output: &mut dyn Write) -> Result<(), SolveError> {
    let mut valid_moves = String::new();
    for direction in moves.chars() {
        let Some(pushed) = map.step(direction) else {
            write!(output, ">>>> Movimento {direction} inválido\n\n")?;
            continue;
        };
        write!(output, "\n>>>> Movimento {direction} válido\n\n")?;
        map.draw(output)?;
        if pushed {
            writeln!(output, "O jogador moveu uma caixa")?;
        }
        write!(output, "O jogador está na posição: {}, {}\n\n", map.player.0, map.player.1)?;
        valid_moves.push(if pushed { direction.to_ascii_uppercase() } else { direction });
    }
    Ok(write!(output, "Os movimentos válidos foram: \n{valid_moves}\n")?)
}

fn validate(input: &str) -> Result<(), String> {
    let (map, moves) = parse(input)?;
    require(map.cells.len().max(map.cells[0].len()) <= GRADED_SIDE, "the map must be at most 30×30")?;
    require(map.player_is_enclosed(), "the player must be enclosed by walls")?;
    require(moves.len() <= GRADED_MOVES, "there must be at most 200 moves")?;
    require(moves.chars().all(|direction| MOVES.contains(&direction)), "moves must be b, c, d or e")?;
    let rows: Vec<_> = input.lines().take(map.cells.len()).collect();
    let are_plain = rows.iter().all(|row| !row.trim().is_empty() && !row.contains('\t'));
    require(are_plain, "a row is blank or has a tab")?;
    let plain = format!("{}\n\n{moves}\n", rows.join("\n"));
    require(input == plain, "the map must be followed by one blank line and one whole line of moves")
}

fn to_input(cells: &[Vec<u8>], moves: &[char]) -> String {
    let rows: String =
        cells.iter().map(|row| format!("{}\n", String::from_utf8_lossy(row).trim_end())).collect();
    format!("{rows}\n{}\n", String::from_iter(moves))
}

fn generate(rng: &mut Rng, size: u32) -> String {
    let mut inner_side = || pick_length(rng, size.max(12), GRADED_SIDE - 2);
    let (rows, columns) = (inner_side() + 2, inner_side() + 2);
    let (walls, boxes) = (rng.f32() * 0.2, rng.f32() * 0.5);
    let mut cells = vec![vec![WALL; columns]; rows];
    for cell in cells[1..rows - 1].iter_mut().flat_map(|row| &mut row[1..columns - 1]) {
        *cell = match rng.f32() {
            roll if roll < walls => WALL,
            roll if roll < walls + boxes => BOX,
            _ => FLOOR,
        };
    }
    cells[rng.usize(1..rows - 1)][rng.usize(1..columns - 1)] = PLAYER;
    // No one can reach a corner, and open corners make rows indented or short.
    for (row, column) in [(0, 0), (0, columns - 1), (rows - 1, 0), (rows - 1, columns - 1)] {
        if rng.u8(..3) == 0 {
            cells[row][column] = FLOOR;
        }
    }
    let count = if rng.u8(..12) == 0 { 0 } else { pick_length(rng, size.max(5), GRADED_MOVES) };
    let mut direction = MOVES[rng.usize(..4)];
    // Runs of one direction are what push a box into something.
    let next_move = |_| {
        if rng.bool() {
            direction = MOVES[rng.usize(..4)];
        }
        direction
    };
    to_input(&cells, &Vec::from_iter((0..count).map(next_move)))
}

fn shrink(input: &str) -> Vec<String> {
    let Ok((mut map, moves)) = parse(input) else { return Vec::new() };
    let moves: Vec<char> = moves.chars().collect();
    let cells = map.cells.clone();
    let mut inputs = Vec::new();
    // Playing the first moves into the map keeps what happens later, where dropping them would not.
    for (played, &direction) in (1..).zip(&moves) {
        map.step(direction);
        if usize::is_power_of_two(played) || played + 1 == moves.len() {
            inputs.insert(0, to_input(&map.cells, &moves[played..]));
        }
    }
    inputs.extend(with_chunks_removed(&moves).take(32).map(|fewer| to_input(&cells, &fewer)));
    inputs.extend(smaller_grids(&cells).iter().map(|smaller| to_input(smaller, &moves)));
    inputs.extend(with_a_cell_cleared(&cells, BOX, FLOOR).iter().map(|fewer| to_input(fewer, &moves)));
    inputs
}
