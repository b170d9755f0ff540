//! How fast or how good a right answer was, and what that earns.

use serde::{Deserialize, Serialize};

use super::result::{CaseResult, GroupResult, tidy};
use crate::course::{Measured, Scale};
use base::messages::Message;

/// Rounding a far larger measure would give infinity, which a stored report cannot hold.
const LARGEST: f64 = 1e200;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub by: Measured,
    pub multiple: f64,
    /// From 0 to 1.
    pub credit: f64,
    /// The program's, and the one that it is a multiple of: milliseconds, or the checker's measures. A hidden case
    /// shows none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<[f64; 2]>,
}

impl Measure {
    pub(super) fn new(scale: Scale, own: f64, target: f64) -> Self {
        // More digits of a time would be noise.
        let round = |value: f64| match scale.by {
            Measured::Speed => (value * 100.0).round() / 100.0,
            Measured::Quality => tidy(value.clamp(-LARGEST, LARGEST)),
        };
        let multiple = round(own / target);
        let values = Some([own, target].map(round));
        Self { by: scale.by, multiple, credit: round(scale.credit(multiple)), values }
    }

    pub fn words(&self) -> Message {
        let multiple = of_what(self.by, self.multiple);
        let result = match (self.by, self.values) {
            (_, None) => multiple,
            (Measured::Speed, Some([own, target])) => {
                say!("measure.times", multiple = multiple, own = own.round(), target = target.round())
            }
            (Measured::Quality, Some([own, target])) => {
                say!("measure.values", multiple = multiple, own = own, target = target)
            }
        };
        // Rounding never shows all of the points.
        say!("measure.earns", result = result, percent = (self.credit * 1e4 + 1e-6).floor() / 100.0)
    }
}

impl Measured {
    /// Such as `1.5×` or `104.2%`.
    pub fn multiple(self, multiple: f64) -> Message {
        match self {
            Self::Speed => say!("measure.times-as-long", multiple = multiple),
            Self::Quality => say!("measure.percent", percent = multiple * 100.0),
        }
    }
}

fn of_what(by: Measured, multiple: f64) -> Message {
    match by {
        Measured::Speed => say!("measure.of-reference", multiple = by.multiple(multiple)),
        Measured::Quality => say!("measure.of-target", multiple = by.multiple(multiple)),
    }
}

/// Over the cases that were measured, by their weights.
pub(super) fn mean_multiple(cases: &[&CaseResult]) -> Option<f64> {
    let measured = || cases.iter().filter_map(|case| Some((case.weight, case.measure?.multiple)));
    let weights: f64 = measured().map(|(weight, _)| weight).sum();
    (weights > 0.0)
        .then(|| tidy(measured().map(|(weight, multiple)| weight * multiple).sum::<f64>() / weights))
}

impl GroupResult {
    /// Its multiple and its scale, if any of its cases was measured.
    pub fn measure_in_words(&self) -> Option<Message> {
        let (Scale { by, full_at, zero_at }, multiple) = self.scale.zip(self.multiple)?;
        let [full, zero] = [full_at, zero_at].map(|end| by.multiple(end));
        Some(say!("measure.scale", multiple = of_what(by, multiple), full = full, zero = zero))
    }
}
