//! Rules on the names that a program defines and uses.

use std::collections::{HashMap, HashSet};

use super::Finding;
use crate::course::{Check, Rule};
use crate::submission::{Location, Mention, Outline, Plan};
use crate::text;

const ALLOCATORS: [&str; 12] = [
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "aligned_alloc",
    "posix_memalign",
    "new",
    "vector",
    "make_unique",
    "Vec",
    "vec",
    "Box",
];

type Use<'a> = (&'a str, &'a Mention);

/// The whole program, or one function with all that it reaches.
struct Scope<'a> {
    function: Option<&'a str>,
    location: Location,
    uses: Vec<Use<'a>>,
}

pub fn check(rule: &Rule, plan: &Plan) -> Finding {
    let mut files = Vec::new();
    for unit in &plan.units {
        let Some(outline) = &unit.outline else {
            return Finding::skipped(t!("rule.unreadable", file = text::visible(&unit.source.path)));
        };
        files.push((unit.source.path.as_str(), outline));
    }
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
            return Finding::skipped(t!("rule.no-function", names = rule.within.join(", ")));
        }
        scopes.push(whole());
    }
    let names = rule.names.patterns.join(", ");
    let (broken, kept) = match rule.check {
        Check::Defines => (undefined(rule, plan, &files), t!("rule.defines-all", names = names)),
        Check::Uses => {
            (scopes.iter().find_map(|scope| unused(rule, scope)), t!("rule.uses-all", names = names))
        }
        Check::Allocates => (scopes.iter().find_map(static_only), t!("rule.allocates")),
        _ => (
            scopes.iter().find_map(|scope| forbidden(rule, scope, &files)),
            t!("rule.uses-none", names = names),
        ),
    };
    broken.unwrap_or(Finding::pass(kept))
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
fn lacking<'a>(rule: &Rule, present: impl Iterator<Item = &'a String>) -> Option<String> {
    let lacking = rule.names.unmatched(present.map(String::as_str));
    (!lacking.is_empty()).then(|| lacking.join(", "))
}

fn undefined(rule: &Rule, plan: &Plan, files: &[(&str, &Outline)]) -> Option<Finding> {
    let defined =
        files.iter().flat_map(|(_, outline)| &outline.definitions).map(|definition| &definition.name);
    Some(Finding::fail(t!("rule.undefined", names = lacking(rule, defined)?), plan.first_line()))
}

fn unused(rule: &Rule, scope: &Scope) -> Option<Finding> {
    let names = lacking(rule, scope.uses.iter().map(|(_, mention)| &mention.name))?;
    Some(Finding::fail(t!("rule.unused", subject = scope.subject(), names = names), scope.location.clone()))
}

fn static_only(scope: &Scope) -> Option<Finding> {
    let allocates = scope.uses.iter().any(|(_, mention)| ALLOCATORS.contains(&mention.name.as_str()));
    (!allocates)
        .then(|| Finding::fail(t!("rule.no-allocation", subject = scope.subject()), scope.location.clone()))
}

fn forbidden(rule: &Rule, scope: &Scope, files: &[(&str, &Outline)]) -> Option<Finding> {
    let used = scope.uses.iter().map(|(path, mention)| (*path, mention.line, &mention.name));
    let defined = files.iter().filter(|_| scope.function.is_none()).flat_map(|(path, outline)| {
        outline.definitions.iter().map(move |definition| (*path, definition.line, &definition.name))
    });
    let (file, line, name) = used.chain(defined).find(|(_, _, name)| rule.names.matches(name))?;
    Some(Finding::fail(
        t!("rule.forbidden", name = text::brief(name, 60)),
        Location { file: file.into(), line },
    ))
}

impl Scope<'_> {
    fn subject(&self) -> String {
        self.function.map_or_else(|| t!("rule.the-program"), |function| format!("`{function}`"))
    }
}
