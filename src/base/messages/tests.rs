use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use super::{Lang, Message};
use crate::finding::Cause;

fn placeholders(lang: Lang) -> BTreeMap<String, BTreeSet<String>> {
    let placeholder = regex!(r"\{(\w+)\}");
    let names = |text: &str| placeholder.captures_iter(text).map(|found| found[1].to_owned()).collect();
    lang.catalogue().into_iter().map(|(key, text)| (key, names(&text))).collect()
}

/// The `name =` arguments of the macro call whose text after the key is `rest`.
fn argument_names(rest: &str) -> BTreeSet<String> {
    let mut depth = 0;
    let mut top_level = String::new();
    for character in rest.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 => top_level.push(character),
            _ => {}
        }
    }
    regex!(r",\s*(\w+) =\s").captures_iter(&top_level).map(|found| found[1].to_owned()).collect()
}

/// Each that `enum Cause` lists.
fn causes() -> impl Iterator<Item = Cause> {
    let variants = regex!(r"pub enum Cause \{[^}]*").find(include_str!("../finding/cause.rs")).unwrap();
    let names = regex!(r"(?m)^ +(\w+),$").captures_iter(variants.as_str());
    names.map(|name| Cause::named(&regex!(r"\B[A-Z]").replace_all(&name[1], "-$0").to_lowercase()))
}

#[test]
fn both_languages_have_the_same_messages_and_placeholders() {
    assert_eq!(placeholders(Lang::En), placeholders(Lang::Pt));
}

#[test]
fn the_catalogue_holds_exactly_the_messages_that_the_code_uses() {
    let call = regex!(r#"\b(?:t|say!|words!)\(\s*(?:[\w.]+,\s*)?"([\w.-]+)""#);
    let catalogue = placeholders(Lang::En);
    let mut used = BTreeSet::new();
    for entry in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/..")) {
        let path = entry.unwrap().into_path();
        if !path.is_file() || path.ancestors().any(|folder| folder.ends_with("base/messages")) {
            continue;
        }
        let source = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        for found in call.captures_iter(&source) {
            let given = argument_names(&source[found.get(0).unwrap().end()..]);
            assert_eq!(catalogue.get(&found[1]), Some(&given), "{} in {}", &found[1], path.display());
            used.insert(found[1].to_owned());
        }
    }
    for message in causes().flat_map(|cause| [Some(cause.label()), cause.advice()]).flatten() {
        let Message::Phrase { say, .. } = message else { panic!("a cause has no label") };
        assert!(catalogue[&*say].is_empty(), "{say} is given no values");
        used.insert(say.into());
    }
    assert_eq!(used, catalogue.into_keys().collect());
}
