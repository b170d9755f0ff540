//! Rules on the names that a program defines and uses. What counts is what a name means, not how it is spelt.

use std::borrow::Cow;

use itertools::Itertools;

use super::editor_format;
use super::mentions::{Region, Sources, Use};
use super::reach::unchecked;
use crate::course::{Check, Exercise, Globs, Rule};
use crate::program::{Machine, Plan};
use base::finding::{Doubt, RuleFinding};
use base::text;
use syntax::{DefinitionKind, Language, Referent, Unit};

/// One rule, held against one hand-in's sources.
struct SourceCheck<'a> {
    rule: &'a Rule,
    exercise: &'a Exercise,
    language: &'a Language,
    patterns: &'a Globs,
    sources: &'a Sources<'a>,
    right_programs: &'a dyn Fn() -> Vec<Plan>,
}

/// Over the student's own files in all of `plans`, which is not empty. `right_programs` are in their language.
pub fn check(
    machine: &Machine,
    exercise: &Exercise,
    rule: &Rule,
    plans: &[&Plan],
    right_programs: &dyn Fn() -> Vec<Plan>,
) -> RuleFinding {
    let (plan, language) = (plans[0], &*plans[0].language);
    let units = plans.iter().flat_map(|plan| &plan.units);
    let converted = |unit: &Unit| {
        unit.source.is_in_editor_format().then(|| editor_format::as_text(machine, unit)).flatten()
    };
    let units: Vec<_> = units.map(|unit| converted(unit).map_or(Cow::Borrowed(unit), Cow::Owned)).collect();
    if let Some(unit) = units.iter().find(|unit| !unit.is_readable) {
        return unchecked(rule, say!("rule.unreadable", file = text::visible(unit.path())));
    }
    let sources = &Sources::new(units.iter().map(Cow::as_ref));
    let patterns = if language.ignore_case { &rule.names.ignoring_case() } else { &rule.names };
    let mut regions: Vec<_> = rule.within.iter().filter_map(|name| sources.reached_from(name)).collect();
    if regions.is_empty() {
        // A missing function costs elsewhere, and one mistake should cost once.
        if !rule.within.is_empty() && rule.check != Check::Allocates {
            return RuleFinding::skipped(say!("rule.no-function", names = rule.within.join(", ")));
        }
        regions.push(sources.whole(plan.first_line()));
    }
    let check = SourceCheck { rule, exercise, language, patterns, sources, right_programs };
    let names = rule.names.patterns.join(", ");
    let in_any = |check: &dyn Fn(&Region) -> Option<RuleFinding>| {
        regions.iter().filter_map(check).min_by_key(|finding| finding.doubt.is_some())
    };
    let (broken, kept) = match rule.check {
        Check::Defines => (check.undefined(plan), say!("rule.defines-all", names = names)),
        Check::Uses => (in_any(&|region| check.unused(region)), say!("rule.uses-all", names = names)),
        Check::Allocates => (in_any(&|region| check.static_only(region)), say!("rule.allocates")),
        Check::Recursive => (check.not_recursive(plan), say!("rule.recursive", names = names)),
        _ => (in_any(&|region| check.forbidden(region)), say!("rule.uses-none", names = names)),
    };
    broken.unwrap_or(RuleFinding::pass(kept))
}

/// Each way in which a rule may name it: `gcd`, `math.gcd` or `std::sort`.
fn spellings(full_names: &[Vec<String>]) -> Vec<String> {
    let endings = full_names.iter().flat_map(|parts| (0..parts.len()).map(|first| &parts[first..]));
    endings.flat_map(|parts| [parts.join("."), parts.join("::")]).collect()
}

fn last_part(pattern: &str) -> &str {
    pattern.rsplit(['.', ':']).next().unwrap_or(pattern)
}

impl SourceCheck<'_> {
    /// It costs nothing, and a person is asked.
    fn unclear(&self, (path, mention): &Use) -> RuleFinding {
        let location = self.sources.location(path, mention.line);
        let reason =
            say!("rule.unclear", name = text::brief(&mention.name, 60), location = location.to_string());
        let question = say!("rule.unclear-ask", rule = self.rule.name);
        let doubt = Doubt::too_high(format!("unclear-rule:{}", self.rule.name), question, reason.clone());
        RuleFinding { location: Some(location), doubt: Some(Box::new(doubt)), ..RuleFinding::skipped(reason) }
    }

    /// Nothing can mean one of the rule's names unless some line spells it, if only to import it.
    fn is_spelt(&self) -> bool {
        let last_parts: Vec<_> =
            self.patterns.patterns.iter().map(|pattern| last_part(pattern).to_owned()).collect();
        let Ok(last_parts) = Globs::try_from(last_parts) else { return true };
        let last_parts = if self.language.ignore_case { last_parts.ignoring_case() } else { last_parts };
        self.sources.all_uses().any(|(_, mention)| last_parts.matches(&mention.name))
    }

    fn undefined(&self, plan: &Plan) -> Option<RuleFinding> {
        let lacking = self.patterns.unmatched(self.sources.definitions().map(|found| found.name.as_str()));
        (!lacking.is_empty())
            .then(|| RuleFinding::fail(say!("rule.undefined", names = lacking.join(", ")), plan.first_line()))
    }

    fn forbidden(&self, region: &Region) -> Option<RuleFinding> {
        if !self.is_spelt() {
            return None;
        }
        let mut unclear = None;
        for used @ (path, mention) in &region.uses {
            match self.sources.referent_of(used) {
                Referent::Library(names) | Referent::Imported(names) => {
                    let matching = spellings(&names).into_iter().filter(|name| self.patterns.matches(name));
                    if let Some(name) = matching.min_by_key(String::len) {
                        let message = say!("rule.forbidden", name = text::brief(&name, 60));
                        return Some(RuleFinding::fail(message, self.sources.location(path, mention.line)));
                    }
                }
                Referent::Unclear if self.patterns.matches(&mention.name) => unclear = unclear.or(Some(used)),
                _ => {}
            }
        }
        unclear.map(|used| self.unclear(used))
    }

    fn unused(&self, region: &Region) -> Option<RuleFinding> {
        let (mut present, mut unclear) = (Vec::new(), Vec::new());
        for used @ (_, mention) in &region.uses {
            let counts = match self.sources.referent_of(used) {
                Referent::Library(names) => {
                    present.extend(spellings(&names));
                    continue;
                }
                _ if !self.patterns.matches(&mention.name) => continue,
                Referent::Imported(_) | Referent::Declaration => continue,
                Referent::Label => Some(true),
                Referent::Unclear => self.wants_own(&mention.name, true).filter(|&wants_own| wants_own),
                own => self.wants_own(&mention.name, own == Referent::OwnDefinition),
            };
            present.extend((counts == Some(true)).then(|| mention.name.clone()));
            unclear.extend(counts.is_none().then_some(used));
        }
        let surely = || present.iter().map(String::as_str);
        let lacking =
            self.patterns.unmatched(surely().chain(unclear.iter().map(|(_, mention)| mention.name.as_str())));
        if lacking.is_empty() {
            return unclear
                .first()
                .filter(|_| !self.patterns.unmatched(surely()).is_empty())
                .map(|used| self.unclear(used));
        }
        let message = say!("rule.unused", subject = region.subject(), names = lacking.join(", "));
        Some(RuleFinding::fail(message, region.location.clone()))
    }

    /// Whether a rule that asks for `name` is kept by the program's own function, or else variable, of that name.
    /// `None` where the exercise does not show it.
    fn wants_own(&self, name: &str, is_definition: bool) -> Option<bool> {
        let settings = &self.exercise.settings;
        let is_asked_for =
            |rule: &Rule| matches!(rule.check, Check::Defines | Check::Recursive) && rule.names.matches(name);
        let is_exercises = settings.rules.iter().any(is_asked_for)
            || settings.functions.iter().any(|marked| marked.name == name);
        let is_librarys = self.language.has_in_library(name) && !is_exercises;
        if is_definition && !is_librarys {
            return Some(true);
        }
        let rights = (self.right_programs)();
        let of_right = |plan: &Plan| {
            let sources = Sources::new(&plan.units);
            let named = sources.all_uses().filter(|(_, mention)| mention.name == name);
            named.map(|used| sources.referent_of(&used)).collect::<Vec<_>>()
        };
        let in_rights: Vec<_> = rights.iter().flat_map(of_right).collect();
        let is_function = self
            .sources
            .definitions()
            .any(|found| found.name == name && found.kind == DefinitionKind::Function);
        match is_definition {
            _ if in_rights.iter().any(|referent| matches!(referent, Referent::Library(_))) => Some(false),
            true => in_rights.contains(&Referent::OwnDefinition).then_some(true),
            false if in_rights.contains(&Referent::OwnDefinition) => Some(false),
            false => Some(in_rights.contains(&Referent::OwnVariable) || !(is_librarys || is_function)),
        }
    }

    fn not_recursive(&self, plan: &Plan) -> Option<RuleFinding> {
        if let Some(missing) = self.undefined(plan) {
            return Some(missing);
        }
        // A function that is passed as a value counts as called, so that `map(f, parts)` is recursion.
        let calls_itself = |region: &Region| {
            let mut named = region.uses.iter().filter(|(_, mention)| Some(&*mention.name) == region.function);
            named.any(|used| {
                matches!(self.sources.referent_of(used), Referent::OwnDefinition | Referent::Unclear)
            })
        };
        let defined = self.sources.definitions().map(|found| found.name.as_str());
        let named = defined.filter(|name| self.patterns.matches(name)).unique();
        let mut regions = named.filter_map(|name| self.sources.reached_from(name));
        let region = regions.find(|region| !calls_itself(region))?;
        let message = say!("rule.not-recursive", subject = region.subject());
        Some(RuleFinding::fail(message, region.location))
    }

    fn static_only(&self, region: &Region) -> Option<RuleFinding> {
        let mut allocators =
            region.uses.iter().filter(|(_, mention)| self.language.allocators.contains(&mention.name));
        let allocates = allocators
            .any(|used| matches!(self.sources.referent_of(used), Referent::Library(_) | Referent::Unclear));
        let message = say!("rule.no-allocation", subject = region.subject());
        (!allocates).then(|| RuleFinding::fail(message, region.location.clone()))
    }
}
