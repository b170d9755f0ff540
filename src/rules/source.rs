//! Rules on the names that a program defines and uses.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::editor_format;
use crate::course::{Check, Globs, Rule};
use crate::finding::{Location, RuleFinding};
use crate::language::{Grammar, Language, Mention, Outline, Unit};
use crate::messages::Message;
use crate::program::{Machine, Plan};
use crate::text;

type Use<'a> = (&'a str, &'a Mention);

/// The whole program, or one function with all that it reaches.
struct Scope<'a> {
    function: Option<&'a str>,
    location: Location,
    uses: Vec<Use<'a>>,
}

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
    let has_dotted_name = matches!(rule.check, Check::Uses | Check::Forbids)
        && rule.names.patterns.iter().any(|name| name.contains(['.', ':']));
    let units: Vec<_> = units
        .into_iter()
        .map(|unit| if has_dotted_name { Cow::Owned(with_qualified_names(&unit)) } else { unit })
        .collect();
    let files: Vec<_> = units.iter().map(|unit| (unit.path(), &unit.outline)).collect();
    let around = |(path, mention): &Use| {
        let text = units.iter().find(|unit| unit.path() == *path).map_or("", |unit| &unit.source.text);
        let after = text.get(mention.offset + mention.name.len()..).unwrap_or_default().trim_start();
        Around { qualifier: qualifier_of(text, mention), after }
    };
    let patterns = if language.ignore_case { &rule.names.ignoring_case() } else { &rule.names };
    let whole = || Scope {
        function: None,
        location: plan.first_line(),
        uses: files
            .iter()
            .flat_map(|(path, outline)| outline.mentions.iter().map(move |mention| (*path, mention)))
            .collect(),
    };
    let mut scopes: Vec<_> = rule.within.iter().filter_map(|name| reached_from(name, &files)).collect();
    if scopes.is_empty() {
        // A missing function costs elsewhere, and one mistake should cost once.
        if !rule.within.is_empty() && rule.check != Check::Allocates {
            return RuleFinding::skipped(say!("rule.no-function", names = rule.within.join(", ")));
        }
        scopes.push(whole());
    }
    let names = rule.names.patterns.join(", ");
    let (broken, kept) = match rule.check {
        Check::Defines => (undefined(patterns, plan, &files), say!("rule.defines-all", names = names)),
        Check::Uses => {
            (scopes.iter().find_map(|scope| unused(patterns, scope)), say!("rule.uses-all", names = names))
        }
        Check::Allocates => {
            (scopes.iter().find_map(|scope| static_only(scope, language, &around)), say!("rule.allocates"))
        }
        Check::Recursive => {
            (not_recursive(patterns, plan, &files, &around), say!("rule.recursive", names = names))
        }
        _ => (
            scopes.iter().find_map(|scope| forbidden(patterns, scope, &files)),
            say!("rule.uses-none", names = names),
        ),
    };
    broken.unwrap_or(RuleFinding::pass(kept))
}

fn reached_from<'a>(function: &'a str, files: &[(&'a str, &'a Outline)]) -> Option<Scope<'a>> {
    let mut bodies: HashMap<&str, Vec<_>> = HashMap::new();
    for (path, outline) in files {
        for definition in &outline.definitions {
            bodies.entry(&definition.name).or_default().push((
                *path,
                definition.line,
                outline.mentions_within(&definition.span),
            ));
        }
    }
    let &(file, line, _) = bodies.get(function)?.first()?;
    let (mut uses, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![function]);
    while let Some(name) = pending.pop() {
        for (path, _, mentions) in bodies.remove(name).unwrap_or_default() {
            for mention in mentions.iter().filter(|mention| seen.insert((path, mention.offset))) {
                uses.push((path, mention));
                pending.push(&mention.name);
            }
        }
    }
    Some(Scope { function: Some(function), location: Location { file: file.into(), line }, uses })
}

/// The rule's names, as written, that match none of `present`.
fn lacking<'a>(patterns: &Globs, present: impl Iterator<Item = &'a String>) -> Option<String> {
    let lacking = patterns.unmatched(present.map(String::as_str));
    (!lacking.is_empty()).then(|| lacking.join(", "))
}

fn undefined(patterns: &Globs, plan: &Plan, files: &[(&str, &Outline)]) -> Option<RuleFinding> {
    let defined =
        files.iter().flat_map(|(_, outline)| &outline.definitions).map(|definition| &definition.name);
    Some(RuleFinding::fail(say!("rule.undefined", names = lacking(patterns, defined)?), plan.first_line()))
}

fn unused(patterns: &Globs, scope: &Scope) -> Option<RuleFinding> {
    let names = lacking(patterns, scope.uses.iter().map(|(_, mention)| &mention.name))?;
    Some(RuleFinding::fail(
        say!("rule.unused", subject = scope.subject(), names = names),
        scope.location.clone(),
    ))
}

/// What stands on each side of a mention.
struct Around<'a> {
    qualifier: Option<&'a str>,
    after: &'a str,
}

type AroundOf<'a> = &'a dyn Fn(&Use) -> Around<'a>;

/// The `math.` of `math.gcd`, or the `std::` of `std::sort`.
fn qualifier_of<'a>(text: &'a str, mention: &Mention) -> Option<&'a str> {
    let before = text.get(..mention.offset)?;
    let owner = before.strip_suffix('.').or(before.strip_suffix("::"))?;
    Some(&before[owner.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..])
}

/// So that a rule may name `math.gcd` as well as `gcd`.
fn with_qualified_names(unit: &Unit) -> Unit {
    let qualified = unit.outline.mentions.iter().filter_map(|mention| {
        let name = format!("{}{}", qualifier_of(&unit.source.text, mention)?, mention.name);
        Some(Mention { name, line: mention.line, offset: mention.offset - 1 })
    });
    let mut unit = Unit {
        outline: Outline {
            mentions: qualified.chain(unit.outline.mentions.clone()).collect(),
            ..unit.outline.clone()
        },
        ..unit.clone()
    };
    unit.outline.mentions.sort_by_key(|mention| mention.offset);
    unit
}

/// A name that is given a value or an index is a variable, whatever it is called.
fn is_variable(text_after: &str) -> bool {
    text_after.starts_with(['[', '=']) && !text_after.starts_with("==")
}

/// A function that is passed as a value counts as called, so that `map(f, parts)` is recursion.
fn not_recursive(
    patterns: &Globs,
    plan: &Plan,
    files: &[(&str, &Outline)],
    around: AroundOf,
) -> Option<RuleFinding> {
    if let Some(missing) = undefined(patterns, plan, files) {
        return Some(missing);
    }
    let definitions = files.iter().flat_map(|(_, outline)| &outline.definitions);
    let mut scopes = definitions
        .filter(|found| patterns.matches(&found.name))
        .filter_map(|found| reached_from(&found.name, files));
    let is_racket = plan.language.grammar == Some(Grammar::Racket);
    let definition_of = |name: &str| {
        files.iter().flat_map(|(_, outline)| &outline.definitions).find(|found| found.name == name)
    };
    let scope = scopes.find(|scope| {
        let is_method = scope.function.and_then(definition_of).is_some_and(|found| !found.outermost)
            || plan.language.is_c_family();
        // `math.gcd` and `Math.pow` are a library's, and `left.size()` may be the method itself.
        let is_own = |around: &Around| match around
            .qualifier
            .map(|qualifier| qualifier.trim_end_matches(['.', ':']))
        {
            None | Some("self" | "Self" | "this" | "crate") => true,
            Some(owner) => {
                definition_of(owner).is_some()
                    || (is_method && owner != "std" && !owner.starts_with(char::is_uppercase))
            }
        };
        let named = scope.uses.iter().filter(|(_, mention)| Some(&*mention.name) == scope.function);
        let own: Vec<_> = named.map(around).filter(is_own).map(|around| around.after).collect();
        let is_shadowed = !is_racket
            && own.iter().any(|after| is_variable(after))
            && !own.iter().any(|after| after.starts_with('('));
        own.is_empty() || is_shadowed
    })?;
    Some(RuleFinding::fail(say!("rule.not-recursive", subject = scope.subject()), scope.location.clone()))
}

fn static_only(scope: &Scope, language: &Language, around: AroundOf) -> Option<RuleFinding> {
    let is_called = |after: &str| !is_variable(after) && !after.starts_with([';', ',', ')', '.']);
    let allocates = scope
        .uses
        .iter()
        .any(|used| language.allocators.contains(&used.1.name) && is_called(around(used).after));
    (!allocates).then(|| {
        RuleFinding::fail(say!("rule.no-allocation", subject = scope.subject()), scope.location.clone())
    })
}

fn forbidden(patterns: &Globs, scope: &Scope, files: &[(&str, &Outline)]) -> Option<RuleFinding> {
    let used = scope.uses.iter().map(|(path, mention)| (*path, mention.line, &mention.name));
    let defined = files.iter().filter(|_| scope.function.is_none()).flat_map(|(path, outline)| {
        outline.definitions.iter().map(move |definition| (*path, definition.line, &definition.name))
    });
    let (file, line, name) = used.chain(defined).find(|(_, _, name)| patterns.matches(name))?;
    Some(RuleFinding::fail(
        say!("rule.forbidden", name = text::brief(name, 60)),
        Location { file: file.into(), line },
    ))
}

impl Scope<'_> {
    fn subject(&self) -> Message {
        self.function.map_or_else(|| say!("rule.the-program"), |function| format!("`{function}`").into())
    }
}
