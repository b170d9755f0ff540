//! Canvas renames a file that is sent again to `util-1.h`, which no `#include` would find.

use regex::regex;

use super::{Entry, Platform};
use base::{files, paths};
use engine::handin::LARGEST_SOURCE;

/// As a whole name, so that `lab.py` is not found in `prelab.py`.
pub fn is_named_in(text: &str, name: &str) -> bool {
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_in_a_word) && !text[at + name.len()..].starts_with(is_in_a_word)
    })
}

fn before_resending(name: &str) -> String {
    let suffix = regex!(r"-(?:[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|\d{1,2})(\.\w+)?$");
    suffix.replace(name, "$1").into_owned()
}

/// `lab-1.py` is the student's own name if the exercise or another file uses it, or if it comes with a
/// `lab-2.py` and nothing asks for a `lab.py`.
pub fn restore_names(entry: &mut Entry, is_asked_for: &dyn Fn(&str) -> bool) {
    let names: Vec<_> = entry.parts.iter().map(|(name, _)| name.clone()).collect();
    let was_resent = |name: &String| before_resending(name) != *name;
    if entry.sender.platform != Some(Platform::Canvas) || !names.iter().any(was_resent) {
        return;
    }
    let small =
        entry.parts.iter().filter(|(_, path)| path.metadata().is_ok_and(|file| file.len() <= LARGEST_SOURCE));
    let texts: Vec<_> =
        small.map(|(name, path)| (name.clone(), files::read_text(path).unwrap_or_default())).collect();
    for (name, _) in &mut entry.parts {
        let is_used = |wanted: &str| {
            is_asked_for(paths::name_of(wanted))
                || texts.iter().any(|(other, text)| other != name && is_named_in(text, wanted))
        };
        let original = before_resending(name);
        let is_one_of_a_series = names.iter().filter(|other| before_resending(other) == original).count() > 1
            && !names.contains(&original)
            && !is_used(&original);
        if !is_used(name) && !is_one_of_a_series && !original.is_empty() {
            *name = original;
        }
    }
}
