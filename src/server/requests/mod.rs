//! What a student asks of a person: a review, an appeal, a presentation, and their declaration.

use anyhow::Result;
use minijinja::{Value, context};

use crate::marks::{Enrolled, Given};
use base::messages::Lang;
use gradebook::results::OwnMark;

pub const TEMPLATES: [(&str, &str); 1] = templates!("requests/" from "": "part.html");

/// For "requests/part.html", which makes its own cards.
pub fn part(_: &Enrolled, given: &Given, _: Option<&OwnMark>, _: Lang) -> Result<Value> {
    Ok(context! { name => given.name() })
}
