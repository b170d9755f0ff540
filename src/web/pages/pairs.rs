//! Alike pairs, shaped for their template.

use serde::Serialize;

use super::listing::Listing;
use gradebook::Graded;
use gradebook::review::PairRuling;
use syntax::similarity::{Alike, Pair, Span};

#[derive(Serialize)]
pub struct PairsView {
    total: usize,
    shown: Vec<PairView>,
}

#[derive(Serialize)]
pub struct PairView {
    pub left: String,
    pub right: String,
    score: String,
    ruling: Option<PairRuling>,
    pub passages: Vec<[Option<Listing>; 2]>,
}

impl PairsView {
    /// `rulings` are a reviewer's, for as many of the pairs as there are.
    pub fn of(alike: &Alike, rulings: &[Option<PairRuling>], handins: &[Graded]) -> Self {
        let view = |(index, pair)| PairView::of(pair, rulings.get(index).copied().flatten(), handins);
        Self { total: alike.total, shown: (0usize..).zip(&alike.pairs).map(view).collect() }
    }
}

impl PairView {
    pub fn of(pair: &Pair, ruling: Option<PairRuling>, handins: &[Graded]) -> Self {
        let listing = |handin: &Graded, span: &Span| {
            let source = handin.latest.sources.iter().find(|source| source.path == span.file)?;
            Some(Listing::of(
                &source.path,
                &source.text,
                span.first_line,
                span.last_line + 1 - span.first_line,
            ))
        };
        let (left, right) = (&handins[pair.left], &handins[pair.right]);
        let passages = pair
            .passages
            .iter()
            .map(|passage| [listing(left, &passage.left), listing(right, &passage.right)]);
        Self {
            left: left.name.clone(),
            right: right.name.clone(),
            score: format!("{:.2}", pair.score),
            ruling,
            passages: passages.collect(),
        }
    }
}
