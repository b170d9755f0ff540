use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn terms() -> impl Strategy<Value = Terms> {
    (1..200u32, 0..60u32, 0..300u32, 0..5i64).prop_map(|(max, day, cap, slip_days)| Terms {
        max_score: f64::from(max) / 2.0,
        cost_of_a_day: f64::from(day) / 3.0,
        cap: f64::from(cap) / 2.0,
        slip_days,
    })
}

fn attempts() -> impl Strategy<Value = Vec<Attempt>> {
    vec((-20.0..130.0, 0..12i64).prop_map(|(earned, days_late)| Attempt { earned, days_late }), 1..4)
}

fn parts() -> impl Strategy<Value = Vec<Part>> {
    let part = |(weight, tenths): (u32, u32)| Part {
        weight: f64::from(weight) / 2.0,
        share: f64::from(tenths) / 10.0,
    };
    vec((1..20u32, 0..=10u32).prop_map(part), 1..8)
}

fn mark(attempts: &[Attempt], terms: &Terms) -> Scored {
    terms.score(attempts[best(attempts, terms).unwrap()])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn a_mark_stays_within_its_bounds(attempts in attempts(), terms in terms()) {
        let scored = mark(&attempts, &terms);
        prop_assert!((0.0..=terms.max_score).contains(&scored.score));
        prop_assert!((0.0..=terms.cap).contains(&scored.late_penalty));
        prop_assert!((0..=terms.slip_days).contains(&scored.slip_days));
    }

    #[test]
    fn more_time_or_more_points_never_lower_a_mark(attempts in attempts(), terms in terms(), days in 0..4i64, points in 0.0..5.0) {
        let before = mark(&attempts, &terms).score;
        let mut better = attempts.clone();
        better.iter_mut().for_each(|attempt| attempt.days_late = (attempt.days_late - days).max(0));
        prop_assert!(mark(&better, &terms).score >= before);
        let with_more_slip_days = Terms { slip_days: terms.slip_days + days, ..terms };
        prop_assert!(mark(&attempts, &with_more_slip_days).score >= before);
        let mut better = attempts.clone();
        better[0].earned += points;
        prop_assert!(mark(&better, &terms).score >= before);
    }

    #[test]
    fn more_time_for_one_hand_in_leaves_no_fewer_slip_days(attempts in attempts(), terms in terms(), points in 0.0..5.0) {
        let better = Attempt { earned: attempts[0].earned + points, days_late: (attempts[0].days_late - 1).max(0) };
        prop_assert!(terms.score(better).slip_days <= terms.score(attempts[0]).slip_days);
    }

    #[test]
    fn the_order_of_attempts_never_matters(mut attempts in attempts(), terms in terms()) {
        let before = mark(&attempts, &terms);
        attempts.reverse();
        prop_assert_eq!(mark(&attempts, &terms), before);
    }

    #[test]
    fn no_other_choice_of_dropped_marks_is_better(parts in parts(), dropped in 0..9usize) {
        let (found, kept) = final_mark(&parts, dropped).unwrap();
        prop_assert_eq!(kept.len(), parts.len().saturating_sub(dropped).max(1));
        let choices = (1..1u32 << parts.len()).filter(|choice| choice.count_ones() as usize == kept.len());
        let mean = |choice: u32| {
            let chosen = || parts.iter().enumerate().filter(move |(index, _)| choice >> index & 1 == 1).map(|(_, part)| part);
            chosen().map(|part| part.weight * part.share).sum::<f64>() / chosen().map(|part| part.weight).sum::<f64>()
        };
        prop_assert!((found - 100.0 * choices.map(mean).fold(0.0, f64::max)).abs() < 0.0051);
        prop_assert!((0.0..=100.0).contains(&found));
    }

    #[test]
    fn a_better_mark_never_lowers_the_final_one(mut parts in parts(), dropped in 0..3usize) {
        let before = final_mark(&parts, dropped).unwrap().0;
        parts.reverse();
        prop_assert_eq!(final_mark(&parts, dropped).unwrap().0, before);
        parts[0].share = (parts[0].share + 0.1).min(1.0);
        prop_assert!(final_mark(&parts, dropped).unwrap().0 >= before);
    }
}

#[test]
fn no_slip_day_is_spent_where_lateness_is_free() {
    for (cost_of_a_day, cap, spent) in [(1.0, 5.0, 2), (0.0, 5.0, 0), (1.0, 0.0, 0)] {
        let terms = Terms { max_score: 10.0, cost_of_a_day, cap, slip_days: 3 };
        let scored = terms.score(Attempt { earned: 10.0, days_late: 2 });
        assert_eq!(scored, Scored { score: 10.0, late_penalty: 0.0, slip_days: spent });
    }
}

#[test]
fn a_final_mark_that_falls_halfway_is_rounded_up() {
    for hundredths in 0..9_999 {
        let share = (f64::from(hundredths) + 0.5) / 10_000.0;
        assert_eq!(
            final_mark(&[Part { weight: 3.0, share }], 0).unwrap().0,
            f64::from(hundredths + 1) / 100.0
        );
    }
}
