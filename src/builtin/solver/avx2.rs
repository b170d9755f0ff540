//! Planes in AVX2 registers: one register holds 16×16 cells, and four hold 32×32.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::plane::Plane;

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt")
}

/// Code must not use this type unless [`is_available`] holds.
#[derive(Clone, Copy)]
pub struct Registers<const SIDE: usize, const N: usize>([__m256i; N]);

pub type Registers16 = Registers<16, 1>;
pub type Registers32 = Registers<32, 4>;

macro_rules! avx2 {
    ($intrinsics:expr) => {
        // SAFETY: the solver picks `Registers` only after `is_available`, and these touch no memory.
        unsafe { $intrinsics }
    };
}

/// Builds a plane register by register. A closure would be compiled without AVX2, and a loop in each of
/// thousands of inlined calls is slow to compile.
macro_rules! each_register {
    ($index:ident => $register:expr) => {{
        let mut plane = Self::EMPTY;
        each_register!(@set plane, $index => $register; 0 1 2 3);
        plane
    }};
    (@set $plane:ident, $index:ident => $register:expr; $($number:literal)*) => {$(
        if const { $number < N } {
            let $index: usize = const { $number % N };
            $plane.0[$index] = avx2!($register);
        }
    )*};
}

const fn repeated(word: u64) -> __m256i {
    // SAFETY: both types are 32 bytes of plain data.
    unsafe { transmute([word; 4]) }
}

impl<const SIDE: usize, const N: usize> Registers<SIDE, N> {
    const NARROW: bool = SIDE == 16;

    /// The column number of each lane of a register.
    #[inline(always)]
    fn column_numbers(register: usize) -> __m256i {
        avx2!(if Self::NARROW {
            _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
        } else {
            _mm256_add_epi32(
                _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                _mm256_set1_epi32(register as i32 * 8),
            )
        })
    }
}

impl<const SIDE: usize, const N: usize> Plane for Registers<SIDE, N> {
    const SIDE: usize = SIDE;
    const EMPTY: Self = Self([repeated(0); N]);
    const BOTTOM_ROW: Self = Self([repeated(u64::MAX / ((1 << SIDE) - 1)); N]);

    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        assert!(is_available());
        // SAFETY: the CPU has the three features, as just checked.
        unsafe { with_avx2(work) }
    }

    #[inline(always)]
    fn everywhere(present: bool) -> Self {
        Self([avx2!(_mm256_set1_epi32(-i32::from(present))); N])
    }

    #[inline(always)]
    fn only(cell: usize) -> Self {
        // A shift by a count outside 0..32 gives zero, so only one lane keeps its bit.
        each_register!(i => {
            let lane_starts = _mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224);
            let counts = _mm256_sub_epi32(_mm256_set1_epi32(cell as i32 - 256 * i as i32), lane_starts);
            _mm256_sllv_epi32(_mm256_set1_epi32(1), counts)
        })
    }

    #[inline(always)]
    fn columns_before(column: usize) -> Self {
        each_register!(i => if Self::NARROW {
            _mm256_cmpgt_epi16(_mm256_set1_epi16(column as i16), Self::column_numbers(i))
        } else {
            _mm256_cmpgt_epi32(_mm256_set1_epi32(column as i32), Self::column_numbers(i))
        })
    }

    #[inline(always)]
    fn words(&self) -> &[u64] {
        // SAFETY: a register is four words of plain data, and is aligned more strictly than they are.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), 4 * N) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        each_register!(i => _mm256_and_si256(self.0[i], other.0[i]))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        each_register!(i => _mm256_or_si256(self.0[i], other.0[i]))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        each_register!(i => _mm256_xor_si256(self.0[i], other.0[i]))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        each_register!(i => _mm256_andnot_si256(other.0[i], self.0[i]))
    }

    #[inline(always)]
    fn up(self) -> Self {
        each_register!(i => if Self::NARROW {
            _mm256_slli_epi16::<1>(self.0[i])
        } else {
            _mm256_slli_epi32::<1>(self.0[i])
        })
    }

    #[inline(always)]
    fn down(self) -> Self {
        each_register!(i => if Self::NARROW {
            _mm256_srli_epi16::<1>(self.0[i])
        } else {
            _mm256_srli_epi32::<1>(self.0[i])
        })
    }

    #[inline(always)]
    fn left(self) -> Self {
        each_register!(i => {
            let next = if i + 1 < N { self.0[i + 1] } else { _mm256_setzero_si256() };
            let next_halves = _mm256_permute2x128_si256::<0x21>(self.0[i], next);
            if Self::NARROW {
                _mm256_alignr_epi8::<2>(next_halves, self.0[i])
            } else {
                _mm256_alignr_epi8::<4>(next_halves, self.0[i])
            }
        })
    }

    #[inline(always)]
    fn right(self) -> Self {
        each_register!(i => {
            let previous = if i > 0 { self.0[i - 1] } else { _mm256_setzero_si256() };
            let previous_halves = _mm256_permute2x128_si256::<0x21>(previous, self.0[i]);
            if Self::NARROW {
                _mm256_alignr_epi8::<14>(self.0[i], previous_halves)
            } else {
                _mm256_alignr_epi8::<12>(self.0[i], previous_halves)
            }
        })
    }

    #[inline(always)]
    fn under_lowest(self) -> Self {
        let less_one = each_register!(i => if Self::NARROW {
            _mm256_sub_epi16(self.0[i], Self::BOTTOM_ROW.0[i])
        } else {
            _mm256_sub_epi32(self.0[i], Self::BOTTOM_ROW.0[i])
        });
        less_one.without(self)
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        let mut any = self.0[0];
        for i in 1..N {
            any = avx2!(_mm256_or_si256(any, self.0[i]));
        }
        avx2!(_mm256_testz_si256(any, any)) == 1
    }

    #[inline(always)]
    fn count(self) -> u32 {
        let mut count = 0;
        for word in self.words() {
            count += word.count_ones();
        }
        count
    }

    #[inline(always)]
    fn weigh<const TERMS: usize>(terms: [(Self, i8); TERMS]) -> i32 {
        // Each 16-bit sum takes 16 cells from every register of every term.
        const { assert!(TERMS * N * 16 * 128 <= 1 << 15) };
        avx2!({
            let bits_in_nibble =
                _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
            let nibble = _mm256_set1_epi8(0xf);
            let mut sums = _mm256_setzero_si256();
            for (plane, weight) in terms {
                for cells in plane.0 {
                    let low = _mm256_and_si256(cells, nibble);
                    let high = _mm256_and_si256(_mm256_srli_epi16::<4>(cells), nibble);
                    let bits_in_byte = _mm256_add_epi8(
                        _mm256_shuffle_epi8(bits_in_nibble, low),
                        _mm256_shuffle_epi8(bits_in_nibble, high),
                    );
                    sums =
                        _mm256_add_epi16(sums, _mm256_maddubs_epi16(bits_in_byte, _mm256_set1_epi8(weight)));
                }
            }
            let eight = _mm256_madd_epi16(sums, _mm256_set1_epi16(1));
            let four = _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256::<1>(eight));
            let two = _mm_add_epi32(four, _mm_srli_si128::<8>(four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_srli_si128::<4>(two)))
        })
    }

    #[inline(always)]
    fn columns(self) -> u32 {
        let mut empty_columns = 0;
        for i in 0..N {
            empty_columns |= avx2!(if Self::NARROW {
                let empty = _mm256_cmpeq_epi16(self.0[i], _mm256_setzero_si256());
                let (low, high) = (_mm256_castsi256_si128(empty), _mm256_extracti128_si256::<1>(empty));
                _mm_movemask_epi8(_mm_packs_epi16(low, high)) | !0xffff
            } else {
                let empty = _mm256_cmpeq_epi32(self.0[i], _mm256_setzero_si256());
                _mm256_movemask_ps(_mm256_castsi256_ps(empty)) << (8 * i)
            });
        }
        !empty_columns as u32
    }

    #[inline(always)]
    fn first(self) -> usize {
        let mut empty_words = 0;
        for i in 0..N {
            let empty = avx2!(_mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0[i], _mm256_setzero_si256())));
            empty_words |= avx2!(_mm256_movemask_pd(empty)) << (4 * i);
        }
        let index = empty_words.trailing_ones() as usize % (4 * N);
        index * 64 + self.words()[index].trailing_zeros() as usize
    }
}
