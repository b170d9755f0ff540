//! Files that must be handed in.

use crate::course::Rule;
use crate::handin::{File, Handin};
use base::finding::RuleFinding;
use base::paths::endings;
use base::text;

pub fn is_asked_for(rule: &Rule, path: &str) -> bool {
    let names = rule.names.ignoring_case();
    endings(path).any(|ending| names.matches(ending))
}

pub fn check(rule: &Rule, handin: &Handin) -> RuleFinding {
    let names = rule.names.ignoring_case();
    let is_blank = |file: &File| file.is_text() && text::clean(&file.bytes).trim().is_empty();
    let filled = handin.files.iter().filter(|(_, file)| !is_blank(file));
    let absent = names.unmatched(handin.files.keys().flat_map(|path| endings(path)));
    let empty = names.unmatched(filled.flat_map(|(path, _)| endings(path)));
    let no_file = say!("rule.no-file", names = absent.join(", "));
    RuleFinding::fail_as_a_whole(match (absent.is_empty(), empty.is_empty()) {
        (_, true) => return RuleFinding::pass(say!("rule.has-files", names = names.patterns.join(", "))),
        (true, _) => say!("rule.empty-file", names = empty.join(", ")),
        (false, _) if handin.lone.is_some() => no_file.then(say!("rule.lone-file")),
        (false, _) => no_file,
    })
}
