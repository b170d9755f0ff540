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
/// What the telltales that a pair shares must be worth.
const NEEDED: u32 = 40;

/// A kind of fingerprint, and what one of them is worth. One unusual token makes three phrases and twelve stretches.
type Kind = (fn(&Fingerprints) -> &[u32], u32);
const KINDS: [Kind; 4] = [
    (|own| &own.words, NEEDED),
    (|own| &own.layouts, 10),
    (|own| &own.phrases, 5),
    (|own| &own.stretches, 1),
];

pub struct Evidence<'a> {
    prints: &'a [Fingerprints],
    /// For each work, whether it is alike to one of another team.
    pub is_suspect: Vec<bool>,
    /// For each of [`KINDS`], the telltales of each work.
    telltales: [Vec<Vec<Telltale>>; KINDS.len()],
}

#[derive(Clone)]
struct Telltale {
    print: u32,
    worth: u32,
}

/// For each work, a bit for each later work that is alike to it.
struct Circles(Vec<Vec<u64>>);

impl<'a> Evidence<'a> {
    pub fn new(prints: &'a [Fingerprints], likeness: &Likeness, teams: &[usize], jobs: usize) -> Self {
        let circles = Circles::new(likeness, teams.len(), jobs);
        let is_suspect = circles.suspects(teams);
        let telltales = KINDS.map(|(of, worth)| {
            let of_kind: Vec<&[u32]> = prints.iter().map(of).collect();
            circles.telltales(&of_kind, worth, &is_suspect)
        });
        Self { prints, is_suspect, telltales }
    }

    pub fn is_enough(&self, left: usize, right: usize) -> bool {
        self.is_enough_from(left, right) || self.is_enough_from(right, left)
    }

    fn is_enough_from(&self, work: usize, other: usize) -> bool {
        let mut shared = KINDS.iter().zip(&self.telltales).flat_map(|((of, _), telltales)| {
            let held = of(&self.prints[other]);
            telltales[work].iter().filter(|telltale| held.binary_search(&telltale.print).is_ok())
        });
        let mut worth = 0;
        shared.any(|telltale| {
            worth += telltale.worth;
            worth >= NEEDED
        })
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

    fn suspects(&self, teams: &[usize]) -> Vec<bool> {
        let mut is_suspect = vec![false; teams.len()];
        for left in (0..teams.len()).filter(|&left| self.0[left].iter().any(|&bits| bits != 0)) {
            for right in (left..teams.len()).filter(|&right| self.join(left, right)) {
                if teams[left] != teams[right] {
                    (is_suspect[left], is_suspect[right]) = (true, true);
                }
            }
        }
        is_suspect
    }

    /// Only a suspect's are worked out.
    fn telltales(&self, prints: &[&[u32]], worth: u32, is_suspect: &[bool]) -> Vec<Vec<Telltale>> {
        let mut telltales = vec![Vec::new(); prints.len()];
        for_each_print(prints, |print, holders| {
            if holders.len() == 1 {
                return;
            }
            // What only two hold is the least likely to be a usual way to write it.
            let worth = if holders.len() == 2 { 2 * worth } else { worth };
            let sample = || holders.iter().step_by(holders.len().div_ceil(MOST_HOLDERS));
            let allowed = sample().len() / OUTSIDER_ONE_IN;
            for work in holders.iter().map(|&work| work as usize).filter(|&work| is_suspect[work]) {
                let mut outsiders = sample().filter(|&&holder| !self.join(work, holder as usize));
                if outsiders.nth(allowed).is_none() {
                    telltales[work].push(Telltale { print, worth });
                }
            }
        });
        telltales
    }
}
