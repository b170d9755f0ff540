//! Which programs a rule can be held against.

use crate::course::{Check, Exercise, Rule};
use crate::program::Plan;
use base::finding::{Doubt, RuleFinding};
use base::messages::Message;

pub const UNCHECKED_RULE: &str = "unchecked-rule";

/// For a rule that is meant for this program and could not be checked. The mark is held, since it may have been broken.
pub fn unchecked(rule: &Rule, reason: Message) -> RuleFinding {
    let question = say!("rule.unchecked-ask", rule = rule.name);
    let doubt = Doubt::too_high(format!("{UNCHECKED_RULE}:{}", rule.name), question, reason.clone());
    RuleFinding { doubt: Some(Box::new(doubt)), ..RuleFinding::skipped(reason) }
}

/// `None` if the rule can be checked.
pub fn skipped(rule: &Rule, plan: &Plan, exercise: &Exercise, by_function: bool) -> Option<RuleFinding> {
    let language = &plan.language;
    if plan.is_executable() && rule.check != Check::File {
        let is_for_any_program = rule.language.is_none() && rule.check != Check::Review;
        let reason = say!("rule.no-source");
        return Some(if is_for_any_program { unchecked(rule, reason) } else { RuleFinding::skipped(reason) });
    }
    if let Some(wanted) = rule.language.as_ref().filter(|wanted| **wanted != language.id) {
        let name = exercise.languages.get(wanted).map_or(wanted, |wanted| &wanted.name);
        return Some(RuleFinding::skipped(say!("rule.other-language", language = name)));
    }
    let is_marked = |name: &String| exercise.settings.functions.iter().any(|function| function.name == *name);
    let names_marked_function = rule.within.iter().any(is_marked)
        || (rule.check == Check::Recursive && rule.names.patterns.iter().any(is_marked));
    if names_marked_function && !by_function {
        return Some(RuleFinding::skipped(say!("rule.whole-program")));
    }
    let needs_grammar = matches!(rule.check, Check::Defines | Check::Recursive) || !rule.within.is_empty();
    match rule.check {
        Check::Review | Check::File | Check::Command => None,
        Check::Valgrind | Check::Allocates => {
            language.allocators.is_empty().then(|| RuleFinding::skipped(say!("rule.not-native")))
        }
        _ if !language.is_readable() || plan.units.is_empty() => {
            Some(unchecked(rule, say!("rule.unknown-language")))
        }
        _ => (needs_grammar && !language.has_grammar())
            .then(|| unchecked(rule, say!("rule.no-grammar", language = language.name))),
    }
}
