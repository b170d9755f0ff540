//! Rules on the names that a program defines and uses.

use std::collections::{HashMap, HashSet};

use crate::course::{Check, Globs, Rule};
use crate::finding::{Location, RuleFinding, RuleStatus};
use crate::language::{Language, Mention, Outline};
use crate::messages::Message;
use crate::program::Plan;
use crate::text;

type Use<'a> = (&'a str, &'a Mention);

/// The whole program, or one function with all that it reaches.
struct Scope<'a> {
    function: Option<&'a str>,
    location: Location,
    uses: Vec<Use<'a>>,
}

/// Every kind of rule but valgrind's, over the student's own files in all of `plans`, which is not empty.
pub fn check(rule: &Rule, plans: &[&Plan]) -> RuleFinding {
    if rule.check == Check::Review {
        return RuleFinding::review(rule.text().unwrap_or_else(|| say!("rule.for-a-person")));
    }
    let mut finding = check_names(rule, plans);
    if let Some(text) = rule.text().filter(|_| finding.status == RuleStatus::Fail) {
        finding.message = finding.message.then(text);
    }
    finding
}

fn check_names(rule: &Rule, plans: &[&Plan]) -> RuleFinding {
    let (plan, language) = (plans[0], &*plans[0].language);
    let mut files = Vec::new();
    for unit in plans.iter().flat_map(|plan| &plan.units) {
        if !unit.is_readable {
            return RuleFinding::skipped(say!("rule.unreadable", file = text::visible(unit.path())));
        }
        files.push((unit.path(), &unit.outline));
    }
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
            (scopes.iter().find_map(|scope| static_only(scope, language)), say!("rule.allocates"))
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

fn static_only(scope: &Scope, language: &Language) -> Option<RuleFinding> {
    let allocates = scope.uses.iter().any(|(_, mention)| language.allocators.contains(&mention.name));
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
