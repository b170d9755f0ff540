//! Which programs a rule can be held against.

use crate::course::{Check, Exercise, Rule};
use crate::program::Plan;
use base::messages::Message;

pub fn reason_to_skip(rule: &Rule, plan: &Plan, exercise: &Exercise, by_function: bool) -> Option<Message> {
    let language = &plan.language;
    if plan.is_executable() && rule.check != Check::File {
        return Some(say!("rule.no-source"));
    }
    if let Some(wanted) = rule.language.as_ref().filter(|wanted| **wanted != language.id) {
        let name = exercise.languages.get(wanted).map_or(wanted, |wanted| &wanted.name);
        return Some(say!("rule.other-language", language = name));
    }
    let is_marked = |name: &String| exercise.settings.functions.iter().any(|function| function.name == *name);
    let names_marked_function = rule.within.iter().any(is_marked)
        || (rule.check == Check::Recursive && rule.names.patterns.iter().any(is_marked));
    if names_marked_function && !by_function {
        return Some(say!("rule.whole-program"));
    }
    let needs_grammar = matches!(rule.check, Check::Defines | Check::Recursive) || !rule.within.is_empty();
    match rule.check {
        Check::Review | Check::File | Check::Command => None,
        Check::Valgrind | Check::Allocates => language.allocators.is_empty().then(|| say!("rule.not-native")),
        _ if !language.is_readable() || plan.units.is_empty() => Some(say!("rule.unknown-language")),
        _ => (needs_grammar && !language.has_grammar())
            .then(|| say!("rule.no-grammar", language = language.name)),
    }
}
