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
const MOST_REACH: f64 = 0.5;
/// Fewer classmates tell nothing of what is usual.
const FEWEST_CLASSMATES: usize = 4;

/// What to divide a work's distances by, given those to its classmates.
pub fn scale(mut distances: Vec<f64>) -> f64 {
    let classmates = distances.len();
    if classmates < FEWEST_CLASSMATES {
        return 1.0;
    }
    let place = (WITHIN_REACH * (classmates - 1) as f64).round() as usize;
    let reach = *distances.select_nth_unstable_by(place, f64::total_cmp).1;
    let variety = (reach.clamp(LEAST_REACH, MOST_REACH) / USUAL_REACH).sqrt();
    // The smallest class may be just the teacher's suspects, so what they all hold is not taken as given.
    let may_hold_given_code = classmates > FEWEST_CLASSMATES;
    // Such code shrinks every distance in one ratio, which this undoes.
    if may_hold_given_code { variety * (reach / LEAST_REACH).min(1.0) } else { variety }
}
