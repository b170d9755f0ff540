//! Files that must be handed in.

use crate::course::Rule;
use crate::handin::Handin;
use base::finding::RuleFinding;
use base::paths::endings;
use base::text;

pub fn is_asked_for(rule: &Rule, path: &str) -> bool {
    let names = rule.names.ignoring_case();
    endings(path).any(|ending| names.matches(ending))
}

pub fn check(rule: &Rule, handin: &Handin) -> RuleFinding {
    let names = rule.names.ignoring_case();
    let filled = handin
        .files
        .iter()
        .filter(|(_, file)| !file.is_text() || !text::clean(&file.bytes).trim().is_empty());
    let absent = names.unmatched(handin.files.keys().flat_map(|path| endings(path)));
    let empty = names.unmatched(filled.flat_map(|(path, _)| endings(path)));
    match (absent.is_empty(), empty.is_empty()) {
        (_, true) => RuleFinding::pass(say!("rule.has-files", names = names.patterns.join(", "))),
        (true, _) => RuleFinding::fail_as_a_whole(say!("rule.empty-file", names = empty.join(", "))),
        (false, _) if handin.lone.is_some() => RuleFinding::fail_as_a_whole(
            say!("rule.no-file", names = absent.join(", ")).then(say!("rule.lone-file")),
        ),
        (false, _) => RuleFinding::fail_as_a_whole(say!("rule.no-file", names = absent.join(", "))),
    }
}
