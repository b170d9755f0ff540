//! Rules on the names that a program defines and uses.

use std::borrow::Cow;

use super::editor_format;
use super::mentions::{Around, Region, Sources};
use crate::course::{Check, Globs, Rule};
use crate::program::{Machine, Plan};
use base::finding::{Location, RuleFinding};
use base::text;
use syntax::{Language, Unit};

/// Over the student's own files in all of `plans`, which is not empty.
pub fn check(machine: &Machine, rule: &Rule, plans: &[&Plan]) -> RuleFinding {
    let (plan, language) = (plans[0], &*plans[0].language);
    let units = plans.iter().flat_map(|plan| &plan.units);
    let converted = |unit: &Unit| {
        unit.source.is_in_editor_format().then(|| editor_format::as_text(machine, unit)).flatten()
    };
    let units: Vec<_> = units.map(|unit| converted(unit).map_or(Cow::Borrowed(unit), Cow::Owned)).collect();
    if let Some(unit) = units.iter().find(|unit| !unit.is_readable) {
        return RuleFinding::skipped(say!("rule.unreadable", file = text::visible(unit.path())));
    }
    let mut sources = Sources { units };
    let has_qualified_name = rule.names.patterns.iter().any(|name| name.contains(['.', ':']));
    if has_qualified_name && matches!(rule.check, Check::Uses | Check::Forbids) {
        sources.add_qualified_names();
    }
    let patterns = if language.ignore_case { &rule.names.ignoring_case() } else { &rule.names };
    let mut regions: Vec<_> = rule.within.iter().filter_map(|name| sources.reached_from(name)).collect();
    if regions.is_empty() {
        // A missing function costs elsewhere, and one mistake should cost once.
        if !rule.within.is_empty() && rule.check != Check::Allocates {
            return RuleFinding::skipped(say!("rule.no-function", names = rule.within.join(", ")));
        }
        regions.push(sources.whole(plan.first_line()));
    }
    let names = rule.names.patterns.join(", ");
    let in_any = |check: &dyn Fn(&Region) -> Option<RuleFinding>| regions.iter().find_map(check);
    let (broken, kept) = match rule.check {
        Check::Defines => (undefined(patterns, plan, &sources), say!("rule.defines-all", names = names)),
        Check::Uses => (in_any(&|region| unused(patterns, region)), say!("rule.uses-all", names = names)),
        Check::Allocates => {
            (in_any(&|region| static_only(region, language, &sources)), say!("rule.allocates"))
        }
        Check::Recursive => (not_recursive(patterns, plan, &sources), say!("rule.recursive", names = names)),
        _ => (in_any(&|region| forbidden(patterns, region, &sources)), say!("rule.uses-none", names = names)),
    };
    broken.unwrap_or(RuleFinding::pass(kept))
}

/// The rule's names, as written, that match none of `present`.
fn lacking<'a>(patterns: &Globs, present: impl Iterator<Item = &'a String>) -> Option<String> {
    let lacking = patterns.unmatched(present.map(String::as_str));
    (!lacking.is_empty()).then(|| lacking.join(", "))
}

fn undefined(patterns: &Globs, plan: &Plan, sources: &Sources) -> Option<RuleFinding> {
    let defined = sources.definitions().map(|(_, definition)| &definition.name);
    Some(RuleFinding::fail(say!("rule.undefined", names = lacking(patterns, defined)?), plan.first_line()))
}

fn unused(patterns: &Globs, region: &Region) -> Option<RuleFinding> {
    let names = lacking(patterns, region.uses.iter().map(|(_, mention)| &mention.name))?;
    let message = say!("rule.unused", subject = region.subject(), names = names);
    Some(RuleFinding::fail(message, region.location.clone()))
}

/// A name that is given a value or an index is a variable, whatever it is called.
fn is_variable(text_after: &str) -> bool {
    text_after.starts_with(['[', '=']) && !text_after.starts_with("==")
}

fn not_recursive(patterns: &Globs, plan: &Plan, sources: &Sources) -> Option<RuleFinding> {
    if let Some(missing) = undefined(patterns, plan, sources) {
        return Some(missing);
    }
    let named = sources.definitions().filter(|(_, found)| patterns.matches(&found.name));
    let mut regions = named.filter_map(|(_, found)| sources.reached_from(&found.name));
    let region = regions.find(|region| !calls_itself(region, &plan.language, sources))?;
    Some(RuleFinding::fail(say!("rule.not-recursive", subject = region.subject()), region.location.clone()))
}

/// A function that is passed as a value counts as called, so that `map(f, parts)` is recursion.
fn calls_itself(region: &Region, language: &Language, sources: &Sources) -> bool {
    let definition = region.function.and_then(|name| sources.definition_of(name));
    let is_method = definition.is_some_and(|found| !found.outermost) || language.is_c_family();
    // `math.gcd` and `Math.pow` are a library's, and `left.size()` may be the method itself.
    let is_own = |around: &Around| {
        let Some(qualifier) = around.qualifier else { return true };
        let owner = qualifier.trim_end_matches(['.', ':']);
        matches!(owner, "self" | "Self" | "this" | "crate")
            || sources.definition_of(owner).is_some()
            || (is_method && owner != "std" && !owner.starts_with(char::is_uppercase))
    };
    let named = region.uses.iter().filter(|(_, mention)| Some(&*mention.name) == region.function);
    let own: Vec<_> = named.map(|used| sources.around(used)).filter(is_own).collect();
    let is_shadowed = !language.conventions().is_lisp
        && own.iter().any(|around| is_variable(around.after))
        && !own.iter().any(|around| around.after.starts_with('('));
    !own.is_empty() && !is_shadowed
}

fn static_only(region: &Region, language: &Language, sources: &Sources) -> Option<RuleFinding> {
    let is_called = |after: &str| !is_variable(after) && !after.starts_with([';', ',', ')', '.']);
    let mut allocators = region.uses.iter().filter(|used| language.allocators.contains(&used.1.name));
    let allocates = allocators.any(|used| is_called(sources.around(used).after));
    let message = say!("rule.no-allocation", subject = region.subject());
    (!allocates).then(|| RuleFinding::fail(message, region.location.clone()))
}

fn forbidden(patterns: &Globs, region: &Region, sources: &Sources) -> Option<RuleFinding> {
    let used = region.uses.iter().map(|(path, mention)| (*path, mention.line, &mention.name));
    let definitions = sources.definitions().filter(|_| region.function.is_none());
    let defined = definitions.map(|(path, definition)| (path, definition.line, &definition.name));
    let (file, line, name) = used.chain(defined).find(|(_, _, name)| patterns.matches(name))?;
    let message = say!("rule.forbidden", name = text::brief(name, 60));
    Some(RuleFinding::fail(message, Location { file: file.into(), line }))
}
