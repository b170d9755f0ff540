//! How near a work's classmates are to it. The nearer they all are, the nearer a pair must be to stand out.
//!
//! A work's *reach* is the distance within which nearly all its classmates lie.

/// A ring of copies must be a larger share of the class than this to pass for it.
const WITHIN_REACH: f64 = 0.9;
/// A work that is nearer than this to its whole class holds code that all were given, or had to write.
pub const LEAST_REACH: f64 = 0.2;
/// At this reach, distances are taken as they are.
const USUAL_REACH: f64 = 0.32;
/// However varied a class, a pair must still have most of its code in common.
const MOST_REACH: f64 = 0.4;
/// Fewer classmates tell nothing of what is usual.
const FEWEST_CLASSMATES: usize = 4;

#[derive(Clone, Copy)]
pub struct Spread {
    /// Code that the whole class holds shrinks every distance in one ratio: this one, at most 1.
    shrinking: f64,
    /// Below 1 where the task leaves few ways to write it, and above where it leaves many.
    variety: f64,
}

impl Spread {
    /// From a work's distances to its classmates.
    pub fn new(mut distances: Vec<f64>) -> Self {
        let classmates = distances.len();
        if classmates < FEWEST_CLASSMATES {
            return Self { shrinking: 1.0, variety: 1.0 };
        }
        let place = (WITHIN_REACH * (classmates - 1) as f64).round() as usize;
        let reach = *distances.select_nth_unstable_by(place, f64::total_cmp).1;
        // The smallest class may be just the teacher's suspects, so what they all hold is not taken as given.
        let shrinking = if classmates == FEWEST_CLASSMATES { 1.0 } else { (reach / LEAST_REACH).min(1.0) };
        Self { shrinking, variety: (reach.clamp(LEAST_REACH, MOST_REACH) / USUAL_REACH).sqrt() }
    }

    /// What to divide the distance between two works by.
    pub fn scale_with(self, other: Self) -> f64 {
        self.shrinking.min(other.shrinking) * self.variety.midpoint(other.variety)
    }
}
