//! Alike pairs, shaped for their template.

use serde::Serialize;

use super::listing::Listing;
use gradebook::GradedHandin;
use gradebook::review::PairRuling;
use syntax::similarity::{Pair, Passage, Span};

#[derive(Serialize)]
pub struct PairView {
    pub left: String,
    pub right: String,
    score: String,
    ruling: Option<PairRuling>,
    pub passages: Vec<[Option<Listing>; 2]>,
}

impl PairView {
    /// `name` tells whose a hand-in is, by its place among `handins`.
    pub fn of(
        pair: &Pair,
        ruling: Option<PairRuling>,
        handins: &[GradedHandin],
        name: impl Fn(usize) -> String,
    ) -> Self {
        let listing = |handin: &GradedHandin, span: &Span| {
            let source = handin.latest.sources.iter().find(|source| source.path == span.file)?;
            let count = span.last_line + 1 - span.first_line;
            Some(Listing::of(&source.path, &source.text, span.first_line, count))
        };
        let (left, right) = (&handins[pair.left], &handins[pair.right]);
        let sides = |passage: &Passage| [listing(left, &passage.left), listing(right, &passage.right)];
        let (score, passages) = (format!("{:.2}", pair.score), pair.passages.iter().map(sides).collect());
        Self { left: name(pair.left), right: name(pair.right), score, ruling, passages }
    }
}
