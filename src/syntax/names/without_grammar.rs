//! With no grammar there are no scopes. A word is the library's unless the program seems to declare it somewhere.

use regex::regex;

use super::Referent;
use crate::{Mention, Unit};

pub fn referent_of<'a>(
    mut units: impl Iterator<Item = &'a Unit>,
    unit: &Unit,
    mention: &Mention,
) -> Referent {
    let (before, _) = sides_of(unit, mention);
    let qualified = regex!(r"(?:\w+(?:\.|::))*\z").find(before).map_or("", |found| found.as_str());
    let parts = qualified.split(['.', ':']).filter(|part| !part.is_empty()).chain([mention.name.as_str()]);
    let is_member = before.ends_with('.');
    let declares_it = |unit: &Unit| {
        let mut namesakes = unit.outline.mentions.iter().filter(|other| other.name == mention.name);
        namesakes.any(|other| seems_declared(sides_of(unit, other), is_member))
    };
    match units.any(declares_it) {
        true if before.ends_with(['$', '@', '%']) => Referent::OwnVariable,
        true => Referent::Unclear,
        false => Referent::Library(vec![parts.map(String::from).collect()]),
    }
}

/// The rest of its line.
fn sides_of<'a>(unit: &'a Unit, mention: &Mention) -> (&'a str, &'a str) {
    let (before, after) = unit.source.text.split_at_checked(mention.offset).unwrap_or_default();
    let after = after.get(mention.name.len()..).unwrap_or_default();
    (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default())
}

fn seems_declared((before, after): (&str, &str), as_member: bool) -> bool {
    let after_keyword = regex!(
        r"(?i)\b(?:let|let rec|var|const|local|function|func|def|sub|procedure|class|type)\s+(?:\([^()]*\)\s*)?\z|[$@%]\z"
    );
    let in_parameters = regex!(r"(?i)\b(?:function|func|def|procedure)\b[^(){}]*\([^()]*\z");
    let is_given_value = regex!(r"\A\s*(?:[-+*:]?=[^=]|<<?-\s|::\s|:\s)").is_match(after);
    let is_method = before.trim().is_empty() && regex!(r"\A\([\w\s,]*\)\s*\{").is_match(after) && as_member;
    match as_member {
        true => is_method || (before.ends_with('.') && is_given_value) || before.trim_end().ends_with("def"),
        false => after_keyword.is_match(before) || in_parameters.is_match(before) || is_given_value,
    }
}
