//! Blotting out a team's names and ids where they wrote them, for review with names hidden.

use std::collections::HashSet;

use regex::{Captures, regex};

use base::text;

/// Shorter words, such as "de" or "Li", are too common in code and prose.
const SHORTEST_WORD: usize = 3;
const BLOT: &str = "•••";

/// An empty one changes nothing.
#[derive(Default)]
pub struct Mask(HashSet<String>);

impl Mask {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words = HashSet::new();
        // What follows the @ of an address is everyone's.
        for slug in names.into_iter().map(|name| text::slug(name.split('@').next().unwrap_or(name))) {
            words.extend(slug.split('-').map(String::from).chain([slug.replace('-', "")]));
        }
        words.retain(|word| word.chars().count() >= SHORTEST_WORD);
        Self(words)
    }

    pub fn over(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.into();
        }
        let blot = |word: &Captures| {
            if self.0.contains(&text::slug(&word[0])) { BLOT.into() } else { word[0].to_owned() }
        };
        regex!(r"[\pL\pM\pN]+").replace_all(text, blot).into_owned()
    }

    pub fn cover(&self, text: &mut String) {
        *text = self.over(text);
    }
}
