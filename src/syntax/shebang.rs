//! The `#!` line of a script.

use base::text;

/// The interpreter and its arguments, without `env`. Never empty.
pub fn shebang(script: &[u8]) -> Option<Vec<String>> {
    let start = text::clean(&script[..script.len().min(512)]).into_owned();
    let mut words = start.strip_prefix("#!")?.lines().next()?.split_whitespace().peekable();
    if words.next_if(|word| word.ends_with("/env")).is_some() {
        while words.next_if(|word| word.starts_with('-') || word.contains('=')).is_some() {}
    }
    Some(words.map(String::from).collect::<Vec<_>>()).filter(|words| !words.is_empty())
}
