//! The smallest rectangle of a 0/1 matrix that holds every 1.

use std::io::Write;

use fastrand::Rng;

use super::builtin::{Builtin, SolveError};
use super::input::{InputError, integer, numbered_lines, refuse};
use super::input_parts::{
    mostly_small, pick_length, require, require_plain_layout, smaller_grids, with_a_cell_cleared,
};
use base::text;

pub static BUILTIN: Builtin =
    Builtin { name: "recorte", solve, converse: None, validate, generate, shrink, weight: None, check: None };

const LARGEST_SIDE: i128 = 5000;
const GRADED_SIDE: usize = 200;

type Matrix = Vec<Vec<bool>>;

fn parse(input: &str) -> Result<Matrix, InputError> {
    let mut lines = numbered_lines(input)?;
    let (first, header) = lines.next().unwrap_or_default();
    let [rows, columns] = header.split_whitespace().take(3).collect::<Vec<_>>()[..] else {
        return refuse(first, "the first line must hold two numbers, `rows cols`");
    };
    let rows = integer(first, rows, "the number of rows", 1..=LARGEST_SIDE)? as usize;
    let columns = integer(first, columns, "the number of columns", 1..=LARGEST_SIDE)? as usize;
    let mut matrix = Matrix::with_capacity(rows);
    for (number, line) in lines {
        if matrix.len() == rows {
            return refuse(number, format!("there are more rows than the {rows} announced"));
        }
        let cell = |word| match word {
            "0" => Ok(false),
            "1" => Ok(true),
            _ => refuse(number, format!("a value must be 0 or 1, not `{}`", text::brief(word, 30))),
        };
        let row = line.split_whitespace().map(cell).collect::<Result<Vec<_>, _>>()?;
        if row.len() != columns {
            return refuse(number, format!("the row has {} values, not the {columns} announced", row.len()));
        }
        matrix.push(row);
    }
    if matrix.len() < rows {
        return refuse(first + matrix.len(), format!("the input ends after {} of {rows} rows", matrix.len()));
    }
    if !matrix.iter().any(|row| row.contains(&true)) {
        return refuse(first + rows, "the matrix has no 1; it needs at least one");
    }
    Ok(matrix)
}

fn crop(matrix: &Matrix) -> impl Iterator<Item = &[bool]> {
    let top = matrix.iter().position(|row| row.contains(&true)).unwrap_or(0);
    let bottom = matrix.iter().rposition(|row| row.contains(&true)).unwrap_or(0);
    let left = matrix.iter().filter_map(|row| row.iter().position(|&one| one)).min().unwrap_or(0);
    let right = matrix.iter().filter_map(|row| row.iter().rposition(|&one| one)).max().unwrap_or(0);
    matrix[top..=bottom].iter().map(move |row| &row[left..=right])
}

fn render_row(row: &[bool]) -> String {
    let mut line: String = row.iter().map(|&one| if one { "1 " } else { "0 " }).collect();
    line.pop();
    line + "\n"
}

fn to_input(matrix: &Matrix) -> String {
    let rows: String = matrix.iter().map(|row| render_row(row)).collect();
    format!("{} {}\n{rows}", matrix.len(), matrix[0].len())
}

fn solve(input: &str, output: &mut dyn Write) -> Result<(), SolveError> {
    Ok(crop(&parse(input)?).try_for_each(|row| output.write_all(render_row(row).as_bytes()))?)
}

fn validate(input: &str) -> Result<(), String> {
    let matrix = parse(input)?;
    require(matrix.len().max(matrix[0].len()) <= GRADED_SIDE, "the matrix must be at most 200×200")?;
    require_plain_layout(input, &to_input(&matrix))
}

fn generate(rng: &mut Rng, size: u32) -> String {
    let size = mostly_small(size);
    let (rows, columns) = (pick_length(rng, size, GRADED_SIDE), pick_length(rng, size, GRADED_SIDE));
    let mut matrix = vec![vec![false; columns]; rows];
    let ones = match rng.u8(..4) {
        0 => 1,
        1 => rng.usize(1..=rows * columns),
        _ => rng.usize(2..=5),
    };
    let mut place = |side: usize| match rng.u8(..8) {
        0 => 0,
        1 => side - 1,
        _ => rng.usize(..side),
    };
    for _ in 0..ones {
        matrix[place(rows)][place(columns)] = true;
    }
    to_input(&matrix)
}

fn shrink(input: &str) -> Vec<String> {
    let Ok(matrix) = parse(input) else { return Vec::new() };
    smaller_grids(&matrix).iter().chain(&with_a_cell_cleared(&matrix, true, false)).map(to_input).collect()
}
