//! Naming the function that a case or a test calls, and that the program lacks or declares otherwise.

use super::verdict::CODE_LINES;
use crate::program::{Plan, as_written};
use base::finding::{Cause, Doubt, Finding, Location, Panel};
use base::text;
use itertools::Itertools;
use regex::regex;
use syntax::{Code, Definition, DefinitionKind, Pattern, Unit};

const MOST_NAMED: usize = 5;
const COMPILER_LINES: usize = 20;

/// The student's file builds alone, and the compiler `said` this once `caller` was added.
pub fn misfit_in_build(plan: &Plan, said: &str, caller: &str) -> Finding {
    let said = &as_written(said);
    let absent = plan.language.code.as_ref().map(|code| absent_in(plan, code, said)).unwrap_or_default();
    // A name of the library's has come to mean two things.
    let ambiguous = regex!(
        r"reference to (?:\W\w+\W is ambiguous|\w+ is ambiguous\n(?:.*\n){2}\s*both (?:class|interface) java)"
    );
    let mut finding = ambiguous
        .is_match(said)
        .then(|| unnamed_misfit(true))
        .or_else(|| missing(plan, &absent))
        .or_else(|| out_of_reach(plan, said))
        .or_else(|| declared_otherwise(plan, said))
        .or_else(|| declared_otherwise(plan, caller))
        .unwrap_or_else(|| unexplained(plan, &format!("{said}{caller}")));
    let evidence = finding.evidence();
    evidence.input = text::excerpt(caller.as_bytes(), CODE_LINES);
    let text = text::excerpt(said.as_bytes(), COMPILER_LINES);
    evidence.panels.push(Panel { title: say!("panel.compiler"), text });
    finding
}

/// It is the student's mistake if it is about anything that they define.
fn unexplained(plan: &Plan, said: &str) -> Finding {
    let is_about_own =
        definitions(plan).any(|(_, found)| found.name != "main" && has_word(said, &found.name));
    let is_empty = definitions(plan).all(|(_, found)| found.name == "main");
    unnamed_misfit(!is_about_own && !is_empty)
}

fn unnamed_misfit(is_in_doubt: bool) -> Finding {
    let doubt = is_in_doubt.then(|| doubt_of_misfit().into());
    Finding { doubt, ..Finding::new(Cause::WrongDeclaration, say!("code.misfit")) }
}

/// The student's files build by themselves, and nothing shows that it is their mistake that the tests do not.
pub fn doubt_of_misfit() -> Doubt {
    Doubt::too_low("does-not-build-with-tests", say!("code.unbuilt-question"), say!("code.unbuilt"))
}

/// For a case that failed. `warnings` are the compiler's on its code.
pub fn misfit_at_run_time(finding: &mut Finding, plan: &Plan, caller: &str, stderr: &str, warnings: &str) {
    let Some(code) = &plan.language.code else { return };
    let mut absent = absent_in(plan, code, stderr);
    absent.retain(|name| has_word(caller, name));
    let named = |pattern: &Pattern| {
        let raised =
            pattern.find_in(stderr).into_iter().map(|name| name.as_str()).find(|name| has_word(caller, name));
        raised.or(pattern.is_in(warnings).then_some(warnings))
    };
    let otherwise = || declared_otherwise(plan, code.mismatch.as_ref().and_then(named)?);
    let Some(mut misfit) = missing(plan, &absent).or_else(otherwise) else { return };
    let evidence = finding.evidence();
    evidence.location = misfit.evidence().location.take();
    if !warnings.is_empty() {
        evidence.add_panel(say!("panel.compiler"), warnings.as_bytes());
    }
    // With only a warning, the code did run.
    let verdict = if warnings.is_empty() { misfit.verdict } else { finding.verdict };
    *finding = Finding { verdict, evidence: finding.evidence.take(), ..misfit };
}

/// The compiler cannot find a name that the student does define.
fn out_of_reach(plan: &Plan, said: &str) -> Option<Finding> {
    let name = plan.language.code.as_ref()?.missing.as_ref()?.find_in(said).first()?.as_str();
    let message = say!("code.out-of-reach", name = text::brief(name, 60));
    Some(Finding::new(Cause::WrongDeclaration, message).with_symptom(name))
}

fn definitions(plan: &Plan) -> impl Iterator<Item = (&Unit, &Definition)> {
    plan.units.iter().flat_map(|unit| unit.outline.definitions.iter().map(move |found| (unit, found)))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part))
}

/// The names that `said` cannot find, and that the student does not define.
fn absent_in<'t>(plan: &Plan, code: &Code, said: &'t str) -> Vec<&'t str> {
    let names = code.missing.iter().flat_map(|pattern| pattern.find_in(said)).map(|name| name.as_str());
    let is_absent = |name: &&str| !definitions(plan).any(|(_, found)| found.name == *name);
    names.unique().filter(is_absent).take(MOST_NAMED).collect()
}

pub(super) fn missing(plan: &Plan, names: &[&str]) -> Option<Finding> {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let wanted = plain(names.first()?);
    let is_near = |(_, found): &(&Unit, &Definition)| {
        let is_of_its_kind = found.kind == DefinitionKind::Type || !names[0].starts_with(char::is_uppercase);
        is_of_its_kind && strsim::osa_distance(&plain(&found.name), &wanted) <= wanted.len() / 4
    };
    let listed = names.iter().map(|name| text::brief(name, 60)).join("`, `");
    let mut finding = Finding::new(Cause::MissingFunction, say!("code.missing", names = listed.clone()));
    if let Some((_, near)) = definitions(plan).find(is_near) {
        finding.add_sentence(say!("code.near-name", name = text::brief(&near.name, 60)));
    }
    Some(finding.with_symptom(listed))
}

/// Of the student's functions, the one that `text` names first.
fn declared_otherwise(plan: &Plan, text: &str) -> Option<Finding> {
    let is_named = |(_, found): &(&Unit, &Definition)| {
        found.kind == DefinitionKind::Function && found.name != "main" && has_word(text, &found.name)
    };
    let (unit, function) =
        definitions(plan).filter(is_named).min_by_key(|(_, found)| text.find(&found.name))?;
    let line = unit.source.text.lines().nth(function.line - 1)?;
    let declaration = text::brief(line.split('{').next().unwrap_or(line).trim().replace('\t', " "), 100);
    let location = Location::new(unit.path(), &unit.source.text, function.line);
    let (name, place) = (text::brief(&function.name, 60), location.to_string());
    let message = say!("code.declared-otherwise", name = name, declaration = declaration, location = place);
    let mut finding = Finding::new(Cause::WrongDeclaration, message).with_symptom(&function.name);
    finding.evidence().location = Some(location);
    Some(finding)
}
