//! The pages of signing in, of one's own account, and of the teacher's list of people.

mod invitation;
mod own;
mod people;
pub mod signing_in;

use axum::response::Response;
use minijinja::{Value, context};
use serde::Deserialize;

use crate::http::{Refusal, Route};
use base::messages::Lang;

pub const ROWS_ON_A_PAGE: usize = 50;

pub fn routes() -> Vec<Route> {
    [signing_in::routes(), invitation::routes(), own::routes(), people::routes()]
        .into_iter()
        .flatten()
        .collect()
}

/// A form's own page again, with why it was refused. `show` is given those words.
pub fn again(
    refusal: Refusal,
    lang: Lang,
    show: impl FnOnce(String) -> Result<Response, Refusal>,
) -> Result<Response, Refusal> {
    Ok(refusal.applied_to(show(refusal.message.words(lang))?))
}

/// Which part of a long list is shown, from 1.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct PageNumber(usize);

impl PageNumber {
    /// How many rows come before it, and what the `pager` of `parts.html` needs.
    pub fn among(self, rows: usize) -> (usize, Value) {
        let last = rows.div_ceil(ROWS_ON_A_PAGE).max(1);
        let number = self.0.clamp(1, last);
        ((number - 1) * ROWS_ON_A_PAGE, context! { number, last })
    }
}
