//! The built-in references, each with its graded domain, generator and shrinker. No I/O.

mod input;
mod minecraft;
mod recorte;
mod same;
mod sokoban;

use std::io::{self, Write};

use fastrand::Rng;

pub use input::InputError;
pub use same::{Label, judge_alone as replay, label_of_folder};

/// Generators take a size from 1 to this.
pub const LARGEST_SIZE: u32 = 100;

/// What `builtin:NAME` offers to an `exercise.toml`. Inputs are clean text.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub solve: fn(&str, &mut dyn Write) -> Result<(), SolveError>,
    /// Says why an input lies outside the graded domain.
    pub validate: fn(&str) -> Result<(), String>,
    pub generate: fn(&mut Rng, u32) -> String,
    /// Simpler inputs, boldest first. They may lie outside the domain.
    pub shrink: fn(&str) -> Vec<String>,
    /// How large an input is to a person, where its length does not tell.
    pub weight: Option<fn(&str) -> u64>,
    pub check: Option<Check>,
}

/// Judges `(input, golden, output)`. An `Err` is a fault of the course.
pub type Check = fn(&str, &[u8], &[u8]) -> Result<Option<Rejection>, String>;

#[derive(Debug)]
pub struct Rejection {
    pub cause: &'static str,
    pub message: String,
    /// Titled drawings that show the mistake.
    pub drawings: Vec<(String, String)>,
}

#[derive(Debug, thiserror::Error)]
pub enum SolveError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("could not decide within the budget of {0} positions whether a solution exists")]
    Undecided(u64),
    #[error(transparent)]
    Output(#[from] io::Error),
}

pub static ALL: [&Builtin; 4] = [&minecraft::BUILTIN, &recorte::BUILTIN, &same::BUILTIN, &sokoban::BUILTIN];

pub fn find(name: &str) -> Option<&'static Builtin> {
    ALL.into_iter().find(|builtin| builtin.name == name)
}

pub fn names() -> String {
    ALL.map(|builtin| builtin.name).join(", ")
}

impl Builtin {
    pub fn answer(&self, input: &[u8]) -> Result<Vec<u8>, SolveError> {
        let mut output = Vec::new();
        (self.solve)(&crate::text::clean(input), &mut output)?;
        Ok(output)
    }
}

/// A length from 1 to `size` percent of `largest`, often at one of the ends.
fn pick_length(rng: &mut Rng, size: u32, largest: usize) -> usize {
    let most = (largest * size as usize).div_ceil(LARGEST_SIZE as usize).clamp(1, largest);
    match rng.u8(..8) {
        0 => 1,
        1 => most,
        _ => rng.usize(1..=most),
    }
}

/// `items` without each half, then each quarter, down to each single item. Never empty.
fn with_chunks_removed<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    chunks_to_remove(items.len()).map(|chunk| [&items[..chunk.start], &items[chunk.end..]].concat())
}

pub fn chunks_to_remove(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let widths =
        std::iter::successors(Some(length / 2), |width| Some(width / 2)).take_while(|&width| width > 0);
    widths
        .flat_map(move |width| (0..length).step_by(width).map(move |start| start..length.min(start + width)))
}

/// `grid` with fewer rows, or fewer columns.
fn smaller_grids<T: Clone>(grid: &[Vec<T>]) -> Vec<Vec<Vec<T>>> {
    let narrower = chunks_to_remove(grid[0].len())
        .map(|chunk| grid.iter().map(|row| [&row[..chunk.start], &row[chunk.end..]].concat()).collect());
    let mut grids: Vec<Vec<Vec<T>>> = with_chunks_removed(grid).chain(narrower).collect();
    grids.sort_by_key(|grid| grid.len() * grid[0].len());
    // Each is a whole copy, and a large grid has hundreds.
    grids.truncate(64);
    grids
}

fn spaced<T: ToString>(row: &[T]) -> String {
    row.iter().map(T::to_string).collect::<Vec<_>>().join(" ") + "\n"
}

/// The reference forgives tabs and stray blank lines; a student's program need not.
fn require_plain_layout(input: &str, plain: &str) -> Result<(), String> {
    let same = input == plain || Some(input) == plain.strip_suffix('\n');
    require(same, "the layout is not the statement's: use single spaces and no stray blank lines")
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_inputs_lie_in_the_graded_domain_and_shrink_without_panic() {
        for builtin in ALL {
            for seed in 0..300 {
                let input = (builtin.generate)(&mut Rng::with_seed(seed), 1 + seed as u32 % LARGEST_SIZE);
                assert_eq!((builtin.validate)(&input), Ok(()), "{}:\n{input}", builtin.name);
                assert!(!builtin.answer(input.as_bytes()).unwrap().is_empty());
                if seed % 10 == 3 {
                    assert!(!(builtin.shrink)(&input).contains(&input), "{}:\n{input}", builtin.name);
                }
            }
        }
    }

    #[test]
    fn a_mangled_input_is_solved_or_refused_with_a_line() {
        let mut rng = Rng::with_seed(7);
        for builtin in ALL {
            for _ in 0..2000 {
                let mut input = (builtin.generate)(&mut rng, 8).into_bytes();
                let at = rng.usize(..input.len());
                match rng.u8(..3) {
                    0 => input.truncate(at),
                    1 => input[at] = *rng.choice(b"\n -0@9\xff,\t").unwrap(),
                    _ => drop(input.remove(at)),
                }
                if let Err(error) = builtin.answer(&input) {
                    assert!(error.to_string().starts_with("line "), "{error}");
                }
            }
        }
    }
}
