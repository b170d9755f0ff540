//! The mark for one assignment, from the versions that were handed in.

use engine::grade::{rounded, tidy};

#[derive(Debug, Clone, Copy)]
pub struct Terms {
    pub max_score: f64,
    pub cost_of_a_day: f64,
    /// The most that lateness can cost.
    pub cap: f64,
    /// Those that the student has left.
    pub slip_days: i64,
}

#[derive(Debug, Clone, Copy)]
pub struct Attempt {
    /// After review. It is below zero where penalties exceed what the cases gave.
    pub earned: f64,
    pub days_late: i64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Scored {
    pub score: f64,
    pub late_penalty: f64,
    /// Those that it uses.
    pub slip_days: i64,
}

impl Terms {
    pub fn lateness_costs(&self) -> bool {
        self.cost_of_a_day > 0.0 && self.cap > 0.0
    }

    pub fn score(&self, attempt: Attempt) -> Scored {
        let slip_days = if self.lateness_costs() { attempt.days_late.min(self.slip_days) } else { 0 };
        let charged_days = (attempt.days_late - slip_days) as f64;
        let late_penalty = tidy((charged_days * self.cost_of_a_day).min(self.cap).min(self.max_score));
        let score = rounded(attempt.earned.min(self.max_score) - late_penalty, self.max_score);
        Scored { score, late_penalty, slip_days }
    }
}

/// The attempt with the best mark. Of equals, the one that is least late, and then the first.
pub fn best(attempts: &[Attempt], terms: &Terms) -> Option<usize> {
    let better_first = |a: Attempt, b: Attempt| {
        terms.score(b).score.total_cmp(&terms.score(a).score).then(a.days_late.cmp(&b.days_late))
    };
    (0..attempts.len()).min_by(|&a, &b| better_first(attempts[a], attempts[b]))
}
