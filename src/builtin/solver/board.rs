//! The rules of Same on bit planes.

use super::plane::Plane;

/// Plane `i` holds bit `i` of each cell's colour; colour 0 is an empty cell.
#[derive(Clone, Copy)]
pub struct Board<P, const BITS: usize>([P; BITS]);

impl<P: Plane, const BITS: usize> Board<P, BITS> {
    pub const EMPTY: Self = Self([P::EMPTY; BITS]);

    #[inline(always)]
    pub fn from_rows(rows: &[Vec<u8>]) -> Self {
        let mut board = Self::EMPTY;
        for (row, colours) in rows.iter().enumerate() {
            for (column, colour) in colours.iter().enumerate() {
                for (bit, plane) in board.0.iter_mut().enumerate() {
                    if colour >> bit & 1 == 1 {
                        *plane = plane.or(P::only(column * P::SIDE + row));
                    }
                }
            }
        }
        board
    }

    pub fn to_rows(self, height: usize, width: usize) -> Vec<Vec<u8>> {
        let colour = |cell| self.0.iter().rfold(0, |high, plane| high << 1 | u8::from(plane.contains(cell)));
        (0..height).map(|row| (0..width).map(|column| colour(column * P::SIDE + row)).collect()).collect()
    }

    #[inline(always)]
    pub fn blocks(&self) -> P {
        let mut blocks = P::EMPTY;
        for plane in self.0 {
            blocks = blocks.or(plane);
        }
        blocks
    }

    /// For outside the inner loops.
    pub fn block_count(&self) -> u32 {
        P::accelerated(
            #[inline(always)]
            || self.blocks().count(),
        )
    }

    #[inline(always)]
    pub fn equals(&self, other: &Self) -> bool {
        let mut differences = P::EMPTY;
        for bit in 0..BITS {
            differences = differences.or(self.0[bit].xor(other.0[bit]));
        }
        differences.is_empty()
    }

    /// Picks a table slot; never stands in for `equals`.
    #[inline(always)]
    pub fn hash(&self) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        // A key for each word, so that no multiplication waits for another.
        let (mut hash, mut key) = (0, GOLDEN_RATIO);
        for plane in &self.0 {
            for &word in plane.words() {
                let product = u128::from(word ^ GOLDEN_RATIO) * u128::from(key);
                hash ^= product as u64 ^ (product >> 64) as u64;
                key = key.wrapping_mul(GOLDEN_RATIO);
            }
        }
        (hash.wrapping_mul(GOLDEN_RATIO) >> 32) as usize
    }

    /// The blocks that have the colour of the block at `cell`.
    #[inline(always)]
    pub fn coloured_like(&self, cell: usize) -> P {
        let mut alike = self.blocks();
        for plane in &self.0 {
            alike = alike.without(plane.xor(P::everywhere(plane.contains(cell))));
        }
        alike
    }

    #[inline(always)]
    pub fn links(&self) -> Links<P> {
        let blocks = self.blocks();
        let mut links = Links { up: blocks, right: blocks };
        for plane in self.0 {
            links.up = links.up.without(plane.xor(plane.down()));
            links.right = links.right.without(plane.xor(plane.left()));
        }
        links
    }

    /// The blocks that share their colour with a diagonal neighbour.
    #[inline(always)]
    pub fn diagonally_matched(&self) -> P {
        let (mut rising, mut falling) = (self.blocks(), self.blocks());
        for plane in self.0 {
            rising = rising.without(plane.xor(plane.left().down()));
            falling = falling.without(plane.xor(plane.left().up()));
        }
        rising.or(falling).or(rising.up().or(falling.down()).right())
    }

    /// The board once `group` is gone, blocks have fallen and empty columns have closed.
    #[inline(always)]
    pub fn without(mut self, group: P) -> Self {
        // Each pass closes the lowest hole of every column at once.
        let mut holes = group;
        loop {
            let resting = holes.under_lowest();
            for plane in &mut self.0 {
                *plane = plane.inside_or(resting, plane.down());
            }
            holes = holes.down().without(resting);
            if holes.is_empty() {
                break;
            }
        }
        loop {
            let bottom = self.blocks().and(P::BOTTOM_ROW);
            let gaps = bottom.left().without(bottom);
            if gaps.is_empty() {
                return self;
            }
            let resting = P::columns_before(gaps.first() / P::SIDE);
            for plane in &mut self.0 {
                *plane = plane.inside_or(resting, plane.left());
            }
        }
    }

    #[inline(always)]
    pub fn after_move(&self, cell: usize) -> Self {
        self.without(self.links().group_at(cell))
    }
}

/// The blocks whose neighbour above, or to the right, has the same colour.
#[derive(Clone, Copy)]
pub struct Links<P> {
    pub up: P,
    pub right: P,
}

impl<P: Plane> Links<P> {
    /// The blocks that belong to a group.
    #[inline(always)]
    pub fn grouped(&self) -> P {
        self.up.or(self.up.up()).or(self.right).or(self.right.right())
    }

    #[inline(always)]
    pub fn group_at(&self, cell: usize) -> P {
        let mut group = self.spread(P::only(cell));
        loop {
            let grown = self.spread(group);
            if grown.without(group).is_empty() {
                return group;
            }
            group = grown;
        }
    }

    #[inline(always)]
    fn spread(&self, cells: P) -> P {
        let cells = cells.or(cells.and(self.up).up()).or(cells.down().and(self.up));
        cells.or(cells.and(self.right).right()).or(cells.left().and(self.right))
    }
}
