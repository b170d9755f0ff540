//! One bit per cell of a square board: a column per lane, the bottom row in each lane's lowest bit.

/// A set of cells. A cell's number is `column * SIDE + row`.
///
/// Everything built on these methods is `#[inline(always)]`, because only code that is inlined into
/// [`Plane::accelerated`] gets the vector instructions.
pub trait Plane: Copy + Send + Sync {
    const SIDE: usize;
    const EMPTY: Self;
    const BOTTOM_ROW: Self;

    /// Runs `work`, compiled for the instructions that this plane uses. It is never inlined, so it is compiled once.
    fn accelerated<R>(work: impl FnOnce() -> R) -> R;

    fn everywhere(present: bool) -> Self;
    fn only(cell: usize) -> Self;
    fn columns_before(column: usize) -> Self;
    fn words(&self) -> &[u64];

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn without(self, other: Self) -> Self;

    fn up(self) -> Self;
    fn down(self) -> Self;
    fn left(self) -> Self;
    fn right(self) -> Self;

    /// In each column, the cells under its lowest one; all of a column that has none.
    fn under_lowest(self) -> Self;

    fn is_empty(self) -> bool;
    fn count(self) -> u32;
    /// Bit `i` is set where column `i` has a cell.
    fn columns(self) -> u32;
    /// The lowest-numbered cell of a plane that is not empty.
    fn first(self) -> usize;

    #[inline(always)]
    fn contains(&self, cell: usize) -> bool {
        self.words()[cell / 64] >> (cell % 64) & 1 == 1
    }

    /// The sum of each plane's count times its weight, for up to four planes.
    #[inline(always)]
    fn weigh<const TERMS: usize>(terms: [(Self, i8); TERMS]) -> i32 {
        terms.iter().map(|&(plane, weight)| plane.count() as i32 * i32::from(weight)).sum()
    }

    #[inline(always)]
    fn count_in_column(&self, column: usize) -> u32 {
        let bottom = column % Self::SIDE * Self::SIDE;
        (self.words()[bottom / 64] >> (bottom % 64) & ((1 << Self::SIDE) - 1)).count_ones()
    }

    /// `self` inside `region`, and `other` outside it.
    #[inline(always)]
    fn inside_or(self, region: Self, other: Self) -> Self {
        self.and(region).or(other.without(region))
    }
}

/// The portable plane: `64 / SIDE` columns in each of `N` words.
///
/// Forcing these methods inline would multiply the compile time.
#[derive(Clone, Copy)]
pub struct Words<const SIDE: usize, const N: usize>([u64; N]);

pub type Words8 = Words<8, 1>;
pub type Words16 = Words<16, 4>;
pub type Words32 = Words<32, 16>;

impl<const SIDE: usize, const N: usize> Words<SIDE, N> {
    const BOTTOMS: u64 = u64::MAX / ((1 << SIDE) - 1);
    const TOPS: u64 = Self::BOTTOMS << (SIDE - 1);

    #[inline]
    fn by_index(word: impl Fn(usize) -> u64) -> Self {
        let mut words = [0; N];
        for (index, slot) in words.iter_mut().enumerate() {
            *slot = word(index);
        }
        Self(words)
    }
}

impl<const SIDE: usize, const N: usize> Plane for Words<SIDE, N> {
    const SIDE: usize = SIDE;
    const EMPTY: Self = Self([0; N]);
    const BOTTOM_ROW: Self = Self([Self::BOTTOMS; N]);

    #[inline(never)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline]
    fn everywhere(present: bool) -> Self {
        Self([u64::from(present).wrapping_neg(); N])
    }

    #[inline]
    fn only(cell: usize) -> Self {
        Self::by_index(|i| u64::from(i == cell / 64) << (cell % 64))
    }

    #[inline]
    fn columns_before(column: usize) -> Self {
        Self::by_index(|i| match (column * SIDE).saturating_sub(i * 64) {
            bits @ ..64 => (1 << bits) - 1,
            _ => u64::MAX,
        })
    }

    #[inline]
    fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        Self::by_index(|i| self.0[i] & other.0[i])
    }

    #[inline]
    fn or(self, other: Self) -> Self {
        Self::by_index(|i| self.0[i] | other.0[i])
    }

    #[inline]
    fn xor(self, other: Self) -> Self {
        Self::by_index(|i| self.0[i] ^ other.0[i])
    }

    #[inline]
    fn without(self, other: Self) -> Self {
        Self::by_index(|i| self.0[i] & !other.0[i])
    }

    #[inline]
    fn up(self) -> Self {
        Self::by_index(|i| self.0[i] << 1 & !Self::BOTTOMS)
    }

    #[inline]
    fn down(self) -> Self {
        Self::by_index(|i| self.0[i] >> 1 & !Self::TOPS)
    }

    #[inline]
    fn left(self) -> Self {
        Self::by_index(|i| self.0[i] >> SIDE | if i + 1 < N { self.0[i + 1] << (64 - SIDE) } else { 0 })
    }

    #[inline]
    fn right(self) -> Self {
        Self::by_index(|i| self.0[i] << SIDE | if i > 0 { self.0[i - 1] >> (64 - SIDE) } else { 0 })
    }

    #[inline]
    fn under_lowest(self) -> Self {
        // Setting each lane's top bit keeps the borrow out of the next lane.
        Self::by_index(|i| (((self.0[i] | Self::TOPS) - Self::BOTTOMS) ^ Self::TOPS) & !self.0[i])
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline]
    fn columns(self) -> u32 {
        let lanes = 64 / SIDE;
        // Multiplying by this lines up the top bits of the lanes at the top of the word.
        let gather = (0..lanes).fold(0u64, |gather, lane| gather | 1 << (lane * (SIDE - 1)));
        self.0.iter().rfold(0, |columns, word| {
            let tops = (((word | Self::TOPS) - Self::BOTTOMS) | word) & Self::TOPS;
            columns << lanes | (tops.wrapping_mul(gather) >> (64 - lanes)) as u32
        })
    }

    #[inline]
    fn first(self) -> usize {
        let index = self.0.iter().position(|&word| word != 0).unwrap_or(0);
        index * 64 + self.0[index].trailing_zeros() as usize
    }
}
