//! How hard a board looks to clear. Only integers, so that every CPU ranks alike.

use super::board::Board;
use super::plane::Plane;

/// What a penalty is paid for.
#[derive(Clone, Copy)]
enum Feature {
    /// A block outside every group. The next three are paid on top of this.
    Isolated,
    IsolatedOnBottomRow,
    IsolatedInOuterColumn,
    IsolatedDiagonallyToo,
    /// Two neighbours of a colour in a column: no fall can part them.
    VerticalLink,
    /// Two neighbours of a colour in a row: a fall on one side parts them.
    HorizontalLink,
    Column,
    Block,
    /// The square root of a colour's count, which favours wiping out a rare colour.
    RootOfColourCount,
    /// A column that holds the colour.
    ColourColumn,
    /// A run of neighbouring columns that hold the colour.
    ColourSpan,
    /// A block with no other of its colour in its column.
    AloneInColumn,
    /// The same, with none in the columns on either side.
    Stranded,
}

/// Each feature's penalty on an empty board and in the opening, fitted on seeded random boards.
const PENALTIES: [(Feature, i8, i8); 13] = [
    (Feature::Isolated, 32, 32),
    (Feature::IsolatedOnBottomRow, 33, 22),
    (Feature::IsolatedInOuterColumn, 24, 45),
    (Feature::IsolatedDiagonallyToo, 12, 13),
    (Feature::VerticalLink, 0, -9),
    (Feature::HorizontalLink, 17, 27),
    (Feature::Column, 61, 32),
    (Feature::Block, -8, -4),
    (Feature::RootOfColourCount, 52, -56),
    (Feature::ColourColumn, 10, 2),
    (Feature::ColourSpan, -32, 30),
    (Feature::AloneInColumn, 14, 27),
    (Feature::Stranded, 22, 80),
];
/// A board with this many blocks or more is in the opening.
const OPENING_BLOCKS: i32 = 225;

const ROOT_SCALE: i32 = 32;
static SCALED_ROOTS: [u16; 32 * 32 + 1] = {
    let mut roots = [0; 32 * 32 + 1];
    let mut count = 0;
    while count < roots.len() {
        roots[count] = (count as i32 * ROOT_SCALE * ROOT_SCALE).isqrt() as u16;
        count += 1;
    }
    roots
};

/// The penalties for one layer of the beam. A board's total is its `shape` plus each `colour`.
pub struct Ranking {
    penalties: [i8; PENALTIES.len()],
    salt: u32,
}

impl Ranking {
    pub fn new(blocks: u32, attempt: u32) -> Self {
        let blocks = OPENING_BLOCKS.min(blocks as i32);
        let mut penalties = [0; PENALTIES.len()];
        for (feature, ending, opening) in PENALTIES {
            let blend = i32::from(opening) * blocks + i32::from(ending) * (OPENING_BLOCKS - blocks);
            penalties[feature as usize] = (blend / OPENING_BLOCKS) as i8;
        }
        Self { penalties, salt: attempt.wrapping_mul(0x85eb_ca6b) }
    }

    #[inline(always)]
    fn penalty(&self, feature: Feature, count: u32) -> i32 {
        i32::from(self.penalties[feature as usize]) * count as i32
    }

    /// For a board that is not empty.
    #[inline(always)]
    pub fn shape<P: Plane, const BITS: usize>(&self, board: &Board<P, BITS>) -> i32 {
        let (blocks, links) = (board.blocks(), board.links());
        let isolated = blocks.without(links.grouped());
        let columns = blocks.columns().count_ones();
        let outermost = isolated.count_in_column(0) + isolated.count_in_column(columns as usize - 1);
        let term = |cells, feature| (cells, self.penalties[feature as usize]);
        P::weigh([
            term(isolated, Feature::Isolated),
            term(isolated.without(board.diagonally_matched()), Feature::IsolatedDiagonallyToo),
            term(links.up, Feature::VerticalLink),
            term(links.right, Feature::HorizontalLink),
        ]) + self.penalty(Feature::IsolatedOnBottomRow, isolated.and(P::BOTTOM_ROW).columns().count_ones())
            + self.penalty(Feature::IsolatedInOuterColumn, outermost)
            + self.penalty(Feature::Column, columns)
    }

    /// For all the blocks of one colour. Falling does not change it, so a move alters one colour's only;
    /// the effect of a closed column shows a move later.
    #[inline(always)]
    pub fn colour<P: Plane>(&self, blocks: P) -> i32 {
        let (count, columns) = (blocks.count(), blocks.columns());
        let above_lowest = blocks.without(blocks.under_lowest().up().or(P::BOTTOM_ROW));
        let alone = columns & !above_lowest.columns();
        self.penalty(Feature::Block, count)
            + self.penalty(Feature::RootOfColourCount, SCALED_ROOTS[count as usize].into()) / ROOT_SCALE
            + self.penalty(Feature::ColourColumn, columns.count_ones())
            + self.penalty(Feature::ColourSpan, (columns & !(columns << 1)).count_ones())
            + self.penalty(Feature::AloneInColumn, alone.count_ones())
            + self.penalty(Feature::Stranded, (alone & !(columns << 1) & !(columns >> 1)).count_ones())
    }

    /// Up to two isolated blocks' worth of noise, so that an attempt does not repeat the last one's mistake.
    #[inline(always)]
    pub fn jitter(&self, move_number: u32) -> i32 {
        ((move_number ^ self.salt).wrapping_mul(0x9e37_79b9) >> 26) as i32
    }
}
