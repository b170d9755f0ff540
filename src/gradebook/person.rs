//! Someone in the class, and how names and ids are compared.

use std::collections::BTreeSet;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::intake::Platform;
use base::text;
use engine::submission::SubmissionTime;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Person {
    /// Stands for them in every assignment and every run. The register gives it.
    pub key: String,
    pub name: String,
    /// As on GitHub. Such a name gives way to anyone's id.
    pub chose_own_name: bool,
    /// Whatever else a hand-in may be named by all term: ids, logins, addresses.
    pub ids: Vec<String>,
    /// Names and ids that an earlier run knew them by.
    pub former: Vec<String>,
    /// Their number in the platform's download.
    pub number: Option<(Platform, String)>,
    /// The id that a gradebook shows.
    pub shown_id: Option<String>,
    /// They have a row even with no hand-in.
    pub is_expected: bool,
    pub section: Option<String>,
    pub team: Option<String>,
    /// It is a team only if a hand-in bears its name, as it may be a whole section.
    pub group: Option<String>,
    pub submitted: Option<SubmissionTime>,
    pub extension: Option<Timestamp>,
    /// They had two accounts, so another list may have a row for each.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_merged: bool,
}

pub fn tidy_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A spreadsheet saves the id 1001 as `1001.0` or `1001,00`.
pub fn tidy_id(id: &str) -> &str {
    match id.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if is_number(whole) => whole,
        _ => id,
    }
}

/// Case, accents, spaces and punctuation do not tell two names apart, nor leading zeros two numbers.
pub fn plain(name: &str) -> String {
    match text::slug(tidy_id(name)).replace('-', "") {
        letters if letters.is_empty() => name.trim_start_matches('\'').into(),
        digits if is_number(&digits) => format!("{:0>1}", digits.trim_start_matches('0')),
        letters => letters,
    }
}

/// Whether all the words of one name are in the other.
pub fn resembles(one: &str, other: &str) -> bool {
    let words = |name| text::slug(name).split('-').map(String::from).collect::<BTreeSet<_>>();
    words(one).is_subset(&words(other)) || words(other).is_subset(&words(one))
}

/// As one person's name before and after it is mended, or after their surname changes.
fn are_alike(one: &str, other: &str) -> bool {
    let first_word = |name| text::slug(name).split('-').next().map(String::from);
    let are_numbered = one.contains(char::is_numeric) && other.contains(char::is_numeric);
    let sorted = |name| plain(name).chars().sorted().collect::<String>();
    // Canvas's `limaana` is `Ana Lima` too.
    let is_reordered = !are_numbered && sorted(one) == sorted(other);
    plain(one) == plain(other)
        || resembles(one, other)
        || text::is_slip_of(one, other)
        || is_reordered
        || (!are_numbered && first_word(one) == first_word(other))
}

/// Its words with no space, starting from each in turn. Canvas writes `Ana Lima` as `limaana`.
pub fn rotations(slug: &str) -> Vec<String> {
    let words: Vec<_> = slug.split('-').collect();
    (0..words.len()).map(|start| [&words[start..], &words[..start]].concat().concat()).collect()
}

/// Classroom calls a student's second repository `lab1-ana-1`, and a browser their second file `ana (1)`.
pub fn without_copy_mark(name: &str) -> Option<&str> {
    let marked = regex::regex!(r"(?i)^(.+?)(?:[-_][1-9]| ?\([1-9]\)|[-_ ]+(?:copy|c[oó]pia)(?: [1-9])?)$");
    Some(marked.captures(name)?.get(1)?.as_str())
}

/// `stem`, else `stem-2`, `stem-3` and so on.
pub fn first_free(stem: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|copy| format!("{stem}-{copy}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default()
}

impl Person {
    pub fn ids_and_name(&self) -> impl Iterator<Item = &String> {
        self.ids.iter().chain([&self.name])
    }

    /// Numbers from different systems can collide, so one counts only where the names have something in
    /// common, or one of them is anonymous.
    pub fn could_be_called(&self, name: &str) -> bool {
        let (given, own) = (plain(name), text::slug(&self.name));
        let is_anonymous = |name: &str| name.starts_with("anon") || name.starts_with("participant");
        is_anonymous(&given)
            || is_anonymous(&own)
            || given.ends_with(&plain(&self.name))
            || own.split('-').any(|word| word.len() > 2 && given.contains(word))
    }

    /// Whether this row of a roster is beyond doubt whoever an earlier one gave this `name` and these `ids`. A name
    /// alone may be a namesake's, and an id alone may have been given anew.
    pub fn is_surely(&self, name: &str, ids: &[String]) -> bool {
        // A short one that is not the first, such as `n/a`, may only fill a cell.
        let is_telling = |(place, id): &(usize, &String)| *place == 0 || plain(id).len() > 3;
        let shared = ids.iter().enumerate().filter(is_telling).filter(|(_, id)| self.has_id(id));
        let is_named_alike = are_alike(&self.name, name) || self.has_id(name);
        match shared.map(|(place, _)| place).collect::<Vec<_>>()[..] {
            [] => ids.is_empty() && is_named_alike,
            [0] => is_named_alike,
            [_] => plain(&self.name) == plain(name),
            _ => true,
        }
    }

    pub fn has_id(&self, id: &str) -> bool {
        let number = self.number.iter().map(|(_, number)| number);
        self.ids.iter().chain(number).chain([&self.key]).any(|own| plain(own) == plain(id))
    }
}
