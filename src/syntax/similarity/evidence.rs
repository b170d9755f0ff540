//! Whether two alike works share anything that the rest of the class did not write too.
//!
//! A work's *circle* is itself and the works that are alike to it. A fingerprint is *telltale* when nearly all its
//! holders are in that circle. What the task forces is held outside the circle too. What a ring of copies shares is
//! not, however large the ring.

use super::fingerprints::Fingerprints;
use super::index::for_each_print;
use super::likeness::Likeness;
use super::pairs::DEFAULT_MIN_SCORE;
use base::parallel;

/// One holder in this many may be outside the circle, as a copy under heavy disguise is.
const OUTSIDER_ONE_IN: usize = 5;
/// A fingerprint with more holders is judged by a sample of them, or a large ring would take quadratic time.
const MOST_HOLDERS: usize = 64;
/// One unusual token makes this many phrases,
const LEAST_NEEDED: usize = 3;
/// and this many phrases and stretches together.
const MOST_NEEDED: usize = 15;

/// A kind of fingerprint, and what one of them counts for.
type Kind = (fn(&Fingerprints) -> &[u32], usize);
const KINDS: [Kind; 3] = [(|own| &own.phrases, 1), (|own| &own.stretches, 1), (|own| &own.lines, 3)];

pub struct Evidence<'a> {
    prints: &'a [Fingerprints],
    /// For each of [`KINDS`], the telltale fingerprints of each work.
    telltales: [Vec<Vec<u32>>; KINDS.len()],
    needed: usize,
}

/// For each work, a bit for each later work that is alike to it.
struct Circles(Vec<Vec<u64>>);

impl<'a> Evidence<'a> {
    pub fn new(prints: &'a [Fingerprints], likeness: &Likeness, teams: &[usize], jobs: usize) -> Self {
        let circles = Circles::new(likeness, teams.len(), jobs);
        let is_alike_to_another_team = |work: usize| {
            (0..teams.len()).any(|other| teams[other] != teams[work] && circles.join(work, other))
        };
        let is_suspect: Vec<bool> = (0..teams.len()).map(is_alike_to_another_team).collect();
        let telltales = KINDS.map(|(of, _)| {
            let of_kind: Vec<&[u32]> = prints.iter().map(of).collect();
            circles.telltales(&of_kind, &is_suspect)
        });
        // The more of its classmates resemble someone, the likelier it is that a pair does so by chance.
        let other_suspects = is_suspect.iter().filter(|&&is| is).count().saturating_sub(2);
        Self { prints, telltales, needed: other_suspects.clamp(LEAST_NEEDED, MOST_NEEDED) }
    }

    pub fn is_enough(&self, left: usize, right: usize) -> bool {
        self.is_enough_from(left, right) || self.is_enough_from(right, left)
    }

    fn is_enough_from(&self, work: usize, other: usize) -> bool {
        let worth_of_kind = |((of, worth), telltales): (&Kind, &Vec<Vec<u32>>)| {
            let held = of(&self.prints[other]);
            let shared = telltales[work].iter().filter(|print| held.binary_search(print).is_ok());
            worth * shared.take(self.needed).count()
        };
        KINDS.iter().zip(&self.telltales).map(worth_of_kind).sum::<usize>() >= self.needed
    }
}

impl Circles {
    fn new(likeness: &Likeness, works: usize, jobs: usize) -> Self {
        Self(parallel::map(&Vec::from_iter(0..works), jobs, |&left| {
            let mut bits = vec![0; works.div_ceil(64)];
            for (right, _) in likeness.with_later(left).filter(|&(_, score)| score >= DEFAULT_MIN_SCORE) {
                bits[right / 64] |= 1 << (right % 64);
            }
            bits
        }))
    }

    fn join(&self, work: usize, other: usize) -> bool {
        let (left, right) = (work.min(other), work.max(other));
        left == right || self.0[left][right / 64] & (1 << (right % 64)) != 0
    }

    /// Only a suspect's are worked out.
    fn telltales(&self, prints: &[&[u32]], is_suspect: &[bool]) -> Vec<Vec<u32>> {
        let mut telltales = vec![Vec::new(); prints.len()];
        for_each_print(prints, |print, holders| {
            let sample = || holders.iter().step_by(holders.len().div_ceil(MOST_HOLDERS));
            let allowed = sample().len() / OUTSIDER_ONE_IN;
            for work in holders.iter().map(|&work| work as usize).filter(|&work| is_suspect[work]) {
                let mut outsiders = sample().filter(|&&holder| !self.join(work, holder as usize));
                if holders.len() > 1 && outsiders.nth(allowed).is_none() {
                    telltales[work].push(print);
                }
            }
        });
        telltales
    }
}
