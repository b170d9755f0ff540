//! A board, as its file gives it.

use crate::input::{InputError, integer, numbered_lines, refuse};
use crate::input_parts::spaced;

pub const NO_SOLUTION: &str = "sem-solucao";
pub const LARGEST_SIDE: usize = 32;

/// Colours as the file gives them, bottom row first; 0 is empty.
pub type Rows = Vec<Vec<u64>>;

pub fn parse(input: &str) -> Result<Rows, InputError> {
    let mut rows = Rows::new();
    let mut colours = std::collections::BTreeSet::from([0]);
    let mut last_line = 1;
    for (number, line) in numbered_lines(input)? {
        let colour = |word| Ok(integer(number, word, "a colour", 0..=u64::MAX.into())? as u64);
        let row =
            line.split_whitespace().take(LARGEST_SIDE + 1).map(colour).collect::<Result<Vec<_>, _>>()?;
        if row.len() > LARGEST_SIDE || rows.len() == LARGEST_SIDE {
            return refuse(number, format!("the board is larger than {LARGEST_SIDE}×{LARGEST_SIDE}"));
        }
        if let Some(above) = rows.last() {
            if above.len() != row.len() {
                let cause = format!("the row has {} cells, the one above {}", row.len(), above.len());
                return refuse(number, cause);
            }
            if above.iter().zip(&row).any(|(&upper, &lower)| upper != 0 && lower == 0) {
                return refuse(number, "a block floats above an empty cell; the board must be settled");
            }
        }
        colours.extend(&row);
        if colours.len() > 256 {
            return refuse(number, "the board has more than 255 colours");
        }
        rows.push(row);
        last_line = number;
    }
    rows.reverse();
    if rows[0].windows(2).any(|pair| pair[0] == 0 && pair[1] != 0) {
        return refuse(last_line, "an empty column lies left of a block; the board must be settled");
    }
    if rows[0][0] == 0 {
        return refuse(last_line, "the board has no block");
    }
    Ok(rows)
}

pub fn render(rows: &Rows) -> String {
    rows.iter().rev().map(|row| spaced(row)).collect()
}
