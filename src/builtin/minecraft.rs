//! Mining a procedural world.

use std::io::Write;

use fastrand::Rng;

use super::builtin::{Builtin, SolveError};
use super::input::{InputError, integer, numbered_lines, refuse};
use super::input_parts::{mostly_small, pick_length, require, require_plain_layout};
use base::text;

pub static BUILTIN: Builtin = Builtin {
    name: "minecraft",
    solve,
    converse: None,
    validate,
    generate,
    shrink,
    weight: Some(columns),
    check: None,
};

const HEIGHTS: usize = 256;
const KINDS: usize = 33;
/// A column depends only on x + z, modulo this.
const PERIOD: usize = HEIGHTS * KINDS;

const GRADED_SIDE: u64 = 256;
const GRADED_COLUMNS: u64 = 32_768;
const GRADED_SEED: i128 = 1_000_000;
/// Above this many columns, adding an arbitrary time block by block can differ from multiplying.
const COLUMNS_WITH_ANY_TIME: u64 = 1024;

#[derive(Debug, Clone, Copy, PartialEq)]
struct World {
    width: u64,
    depth: u64,
    seed: i128,
    seconds_per_block: f64,
}

/// Blocks mined, then diamonds, gold and iron.
type Haul = [u64; 4];

fn parse(input: &str) -> Result<World, InputError> {
    let mut words = numbered_lines(input)?
        .flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)));
    let mut last_line = 1;
    let mut next = |what: &str| match words.next().inspect(|(line, _)| last_line = *line) {
        Some(found) => Ok(found),
        None => {
            refuse(last_line, format!("the input ends before {what}; it needs `m n`, the seed and the time"))
        }
    };
    let mut whole = |what: &str, range| next(what).and_then(|(line, word)| integer(line, word, what, range));
    let width = whole("the width m", 1..=1_000_000)? as u64;
    let depth = whole("the depth n", 1..=1_000_000)? as u64;
    let seed = whole("the seed", i64::MIN.into()..=u64::MAX.into())?;
    let (line, word) = next("the time per block")?;
    let time = word.replace(',', ".").parse().ok();
    let Some(seconds_per_block) = time.filter(|time| (0.0..=1e100).contains(time)) else {
        let word = text::brief(word, 30);
        return refuse(line, format!("the time per block must be a number from 0 to 1e100, not `{word}`"));
    };
    match words.next() {
        Some((line, word)) => refuse(line, format!("unexpected `{}` after the time", text::brief(word, 30))),
        None => Ok(World { width, depth, seed, seconds_per_block }),
    }
}

impl World {
    /// How many columns have x + z ≡ `diagonal` modulo [`PERIOD`].
    fn columns_on(&self, diagonal: u64) -> u64 {
        // Pairs of non-negative x, z with x ≥ from_x, z ≥ from_z and x + z = d number
        // d + 1 - (from_x + from_z): summed over the residue class, an arithmetic series.
        let period = PERIOD as u64;
        let pairs_from = |corner: u64| {
            let first = diagonal + corner.saturating_sub(diagonal).div_ceil(period) * period;
            let terms = (self.width + self.depth).saturating_sub(first).div_ceil(period);
            terms * (first + 1 - corner) + period * terms * terms.saturating_sub(1) / 2
        };
        pairs_from(0) - pairs_from(self.width) - pairs_from(self.depth)
    }

    fn mine(&self) -> Haul {
        let seed = self.seed.rem_euclid(PERIOD as i128) as usize;
        // below[k] counts the blocks with x + y + z < k along one line.
        let mut below = vec![Haul::default()];
        for sum in 0..KINDS + HEIGHTS {
            let kind = (seed * (202 + sum) + sum) % KINDS;
            let found = [kind <= 20, kind == 0, (1..=2).contains(&kind), (3..=5).contains(&kind)];
            below.push(std::array::from_fn(|ore| below[sum][ore] + u64::from(found[ore])));
        }
        let mut haul = Haul::default();
        for diagonal in 0..PERIOD.min((self.width + self.depth - 1) as usize) {
            let height = (seed * (202 + diagonal) + 12345 + diagonal) % HEIGHTS;
            let (bottom, top) = (below[diagonal % KINDS], below[diagonal % KINDS + height + 1]);
            let columns = self.columns_on(diagonal as u64);
            for ore in 0..haul.len() {
                haul[ore] += columns * (top[ore] - bottom[ore]);
            }
        }
        haul
    }

    fn to_input(self) -> String {
        format!("{} {}\n{}\n{}\n", self.width, self.depth, self.seed, self.seconds_per_block)
    }
}

fn solve(input: &str, output: &mut dyn Write) -> Result<(), SolveError> {
    let world = parse(input)?;
    let [blocks, diamonds, gold, iron] = world.mine();
    let seconds = blocks as f64 * world.seconds_per_block.abs();
    writeln!(output, "Total de Blocos: {blocks}\nTempo total: {seconds:.2}s")?;
    Ok(writeln!(output, "Diamantes: {diamonds}\nOuros: {gold}\nFerros: {iron}")?)
}

fn validate(input: &str) -> Result<(), String> {
    let World { width, depth, seed, seconds_per_block: time } = parse(input)?;
    let written_time = input.split_whitespace().last().unwrap_or_default();
    let (units, decimals) = written_time.split_once('.').unwrap_or((written_time, ""));
    require_plain_layout(input, &format!("{width} {depth}\n{seed}\n{written_time}\n"))?;
    require(width.max(depth) <= GRADED_SIDE, "m and n must be at most 256")?;
    require(width * depth <= GRADED_COLUMNS, "m·n must be at most 32,768")?;
    require((0..=GRADED_SEED).contains(&seed), "the seed must be from 0 to 1,000,000")?;
    require((0.01..=99.99).contains(&time), "the time must be from 0.01 to 99.99")?;
    let digits = units.bytes().chain(decimals.bytes()).all(|byte| byte.is_ascii_digit());
    require(digits && decimals.len() <= 2, "the time must have a decimal point and at most two decimals")?;
    let adds_up_exactly = width * depth <= COLUMNS_WITH_ANY_TIME || (time * 4.0).fract() == 0.0;
    require(adds_up_exactly, "the time must be a multiple of 0.25 where m·n is over 1,024")
}

fn generate(rng: &mut Rng, size: u32) -> String {
    // Only in a small world is any time allowed.
    let size = mostly_small(size);
    let width = pick_length(rng, size, GRADED_SIDE as usize) as u64;
    let depth = (pick_length(rng, size, GRADED_SIDE as usize) as u64).min(GRADED_COLUMNS / width);
    let seed = match rng.u8(..8) {
        0 => rng.i128(0..=2),
        1 => GRADED_SEED - rng.i128(0..=2),
        _ => rng.i128(0..=GRADED_SEED),
    };
    let hundredths = match rng.u8(..10) {
        _ if width * depth > COLUMNS_WITH_ANY_TIME => 25 * rng.u32(1..400),
        0 => 1,
        1 => 9999,
        _ => rng.u32(1..=9999),
    };
    World { width, depth, seed, seconds_per_block: f64::from(hundredths) / 100.0 }.to_input()
}

fn columns(input: &str) -> u64 {
    parse(input).map_or(u64::MAX, |world| world.width * world.depth)
}

fn shrink(input: &str) -> Vec<String> {
    let Ok(world) = parse(input) else { return Vec::new() };
    let shorter = |side: u64| [1, side / 2, side * 3 / 4, side - 1].into_iter().filter(|&side| side > 0);
    let mut worlds: Vec<_> = shorter(world.width).map(|width| World { width, ..world }).collect();
    worlds.extend(shorter(world.depth).map(|depth| World { depth, ..world }));
    worlds.sort_by_key(|smaller| smaller.width * smaller.depth);
    let seeds = [0, 1, world.seed % PERIOD as i128, world.seed / 10];
    worlds.extend(seeds.into_iter().filter(|&seed| seed < world.seed).map(|seed| World { seed, ..world }));
    worlds.push(World { seconds_per_block: 1.0, ..world });
    worlds.into_iter().filter(|smaller| *smaller != world).map(World::to_input).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mine_block_by_block(world: World) -> Haul {
        let mut haul = Haul::default();
        for x in 0..i128::from(world.width) {
            for z in 0..i128::from(world.depth) {
                for y in 0..=(world.seed * (202 + x + z) + 12345 + x + z).rem_euclid(256) {
                    let kind = (world.seed * (202 + x + y + z) + x + y + z).rem_euclid(33);
                    haul[0] += u64::from(kind <= 20);
                    match kind {
                        0 => haul[1] += 1,
                        1..=2 => haul[2] += 1,
                        3..=5 => haul[3] += 1,
                        _ => {}
                    }
                }
            }
        }
        haul
    }

    #[test]
    fn the_closed_form_agrees_with_the_statement() {
        let mut rng = Rng::with_seed(3);
        let mut shapes: Vec<_> = (0..60).map(|_| (rng.u64(1..20), rng.u64(1..20))).collect();
        shapes.extend([(8448, 1), (2, 8449), (17_000, 2)]);
        for (width, depth) in shapes {
            let world = World { width, depth, seed: rng.i64(..).into(), seconds_per_block: 1.0 };
            assert_eq!(world.mine(), mine_block_by_block(world), "{world:?}");
        }
    }

    #[test]
    fn every_column_of_a_huge_world_is_on_its_diagonal() {
        let world = World { width: 1_000_000, depth: 999_983, seed: 0, seconds_per_block: 1.0 };
        let mut expected = vec![0; PERIOD];
        let diagonals = world.width + world.depth - 1;
        for sum in 0..diagonals {
            expected[sum as usize % PERIOD] += (sum + 1).min(world.depth).min(diagonals - sum);
        }
        let counted: Vec<_> = (0..PERIOD as u64).map(|diagonal| world.columns_on(diagonal)).collect();
        assert_eq!(counted, expected);
    }
}
