//! Sums the weight of the fingerprints that each two works share.
//!
//! A rare fingerprint has a list of its holders. A common one would make those lists quadratic to
//! walk, so it is a bit in a row for each work, and 64 of them are compared at once.

/// Weights are small integers, so that sums are exact and one word's bits can have one weight.
pub const FULL_WEIGHT: u32 = 16;
/// A fingerprint is common when more than one work in this many holds it.
const COMMON_ONE_IN: usize = 32;
/// Fingerprints are gathered by their top bits, one slice at a time, to bound the memory used.
const SLICE_BITS: u32 = 4;
const END_OF_LIST: u32 = u32::MAX;

pub struct Index {
    /// The weight of all the fingerprints of each work.
    pub totals: Vec<u32>,
    /// For each rare fingerprint, its holders in rising order, `END_OF_LIST` and its weight.
    holders: Vec<u32>,
    /// For each work, the places in `holders` just after its own entries.
    later_holders: Vec<Vec<u32>>,
    columns: Vec<BitColumn>,
}

/// Up to 64 common fingerprints of one weight.
struct BitColumn {
    weight: u32,
    bits_used: u32,
    word_of_work: Vec<u64>,
}

impl Index {
    /// `prints` holds the sorted fingerprints of each work. `weight` is given the number of a fingerprint's holders.
    pub fn new(prints: &[&[u32]], weight: impl Fn(usize) -> u32) -> Self {
        let mut index = Self {
            totals: vec![0; prints.len()],
            holders: Vec::new(),
            later_holders: vec![Vec::new(); prints.len()],
            columns: Vec::new(),
        };
        for_each_print(prints, |_, holders| index.add(holders, weight(holders.len())));
        index
    }

    fn add(&mut self, holders: &[u32], weight: u32) {
        if weight == 0 {
            return;
        }
        for &work in holders {
            self.totals[work as usize] += weight;
        }
        if holders.len() > (self.totals.len() / COMMON_ONE_IN).max(2) {
            self.add_common(holders, weight);
        } else if holders.len() > 1 {
            for &work in holders {
                self.holders.push(work);
                self.later_holders[work as usize].push(self.holders.len() as u32);
            }
            self.holders.extend([END_OF_LIST, weight]);
        }
    }

    fn add_common(&mut self, holders: &[u32], weight: u32) {
        let latest = self.columns.iter().rposition(|column| column.weight == weight);
        let open = latest.filter(|&column| self.columns[column].bits_used < u64::BITS).unwrap_or_else(|| {
            self.columns.push(BitColumn { weight, bits_used: 0, word_of_work: vec![0; self.totals.len()] });
            self.columns.len() - 1
        });
        let column = &mut self.columns[open];
        for &work in holders {
            column.word_of_work[work as usize] |= 1 << column.bits_used;
        }
        column.bits_used += 1;
    }

    /// The weight that `work` shares with each work after it, in their order.
    pub fn shared_with_later(&self, work: usize) -> Vec<u32> {
        let next = work + 1;
        let mut shared = vec![0; self.totals.len() - next];
        for &start in &self.later_holders[work] {
            let list = &self.holders[start as usize..];
            let length = list.iter().take_while(|&&holder| holder != END_OF_LIST).count();
            for &holder in &list[..length] {
                shared[holder as usize - next] += list[length + 1];
            }
        }
        for column in &self.columns {
            let own = column.word_of_work[work];
            if own != 0 {
                for (sum, other) in shared.iter_mut().zip(&column.word_of_work[next..]) {
                    *sum += (own & other).count_ones() * column.weight;
                }
            }
        }
        shared
    }
}

/// Visits each fingerprint with its holders, both in rising order. `prints` holds the sorted fingerprints of each work.
pub fn for_each_print(prints: &[&[u32]], mut visit: impl FnMut(u32, &[u32])) {
    let mut unread = prints.to_vec();
    let mut entries = Vec::new();
    let mut holders = Vec::new();
    for slice in 0..1 << SLICE_BITS {
        entries.clear();
        for (work, rest) in (0u32..).zip(&mut unread) {
            let count = rest.partition_point(|print| print >> (u32::BITS - SLICE_BITS) == slice);
            entries.extend(rest[..count].iter().map(|&print| (print, work)));
            *rest = &rest[count..];
        }
        entries.sort_by_key(|&(print, _)| print);
        for same_print in entries.chunk_by(|a, b| a.0 == b.0) {
            holders.clear();
            holders.extend(same_print.iter().map(|&(_, work)| work));
            visit(same_print[0].0, &holders);
        }
    }
}
