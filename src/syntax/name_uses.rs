//! Each place where a text spells a name, so that the name can be changed.

use std::ops::Range;

use regex::regex;

use super::c_outline::declared_name;
use super::grammar::{Grammar, walk};
use super::{Language, Unit};

pub struct NameUse<'a> {
    pub name: &'a str,
    pub span: Range<usize>,
    /// What leads to it, as `java.util` in `java.util.List`, or `std` in `std::max`. It is empty after a call.
    pub qualifier: Option<&'a str>,
    /// It ends one of Java's `import` statements.
    pub is_imported: bool,
}

impl Language {
    /// In order, without the fields of C's structs. `text` may be only a few statements.
    pub fn names_in<'t>(&self, text: &'t str) -> Vec<NameUse<'t>> {
        let spans =
            self.grammar.and_then(|grammar| self.parses.get("names", (grammar, text), spans_of_names));
        let has_arrows = self.is_c_family();
        let name_at = |span: Range<usize>| {
            let qualifier = qualifier_ending(&text[..span.start], has_arrows);
            let before = qualifier
                .map(|qualifier| text[..span.start].trim_end_matches('.').trim_end_matches(qualifier));
            let is_imported = before.is_some_and(|before| before.trim_end().ends_with("import"));
            NameUse { name: &text[span.clone()], qualifier, is_imported, span }
        };
        spans.into_iter().flatten().map(name_at).collect()
    }
}

fn spans_of_names((grammar, text): (Grammar, &str)) -> Option<Vec<Range<usize>>> {
    let in_macro = regex!(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b([A-Za-z_]\w*)"#);
    let mut spans = Vec::new();
    walk(&grammar.parse(text)?, |node| {
        match node.kind() {
            "preproc_arg" => {
                let (start, pieces) = (node.start_byte(), in_macro.captures_iter(&text[node.byte_range()]));
                let words = pieces.filter_map(|piece| piece.get(1));
                spans.extend(words.map(|word| start + word.start()..start + word.end()));
            }
            "identifier" | "type_identifier" | "namespace_identifier" | "primitive_type" => {
                spans.push(node.byte_range());
            }
            _ => {}
        }
        true
    });
    Some(spans)
}

fn qualifier_ending(before: &str, has_arrows: bool) -> Option<&str> {
    let before = before.trim_end_matches([' ', '\t']);
    let marks = [".", "::"].into_iter().chain(has_arrows.then_some("->"));
    let before = marks.filter_map(|mark| before.strip_suffix(mark)).next()?;
    let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || "_.".contains(c)).len();
    Some(&before[start..])
}

impl Unit {
    /// What C declares for a whole file and its outline leaves out: any variable or prototype, and an enum's constants.
    pub fn declared_names(&self) -> Vec<&str> {
        let (text, Language { grammar, parses, .. }) = (&*self.source.text, &*self.language);
        let spans = grammar.and_then(|grammar| parses.get("declared", (grammar, text), spans_of_declared));
        spans.into_iter().flatten().map(|span| &text[span]).collect()
    }
}

fn spans_of_declared((grammar, text): (Grammar, &str)) -> Option<Vec<Range<usize>>> {
    let mut names = Vec::new();
    walk(&grammar.parse(text)?, |node| {
        let is_at_top =
            || node.parent().is_some_and(|up| up.parent().is_none() || up.kind() == "preproc_ifdef");
        match node.kind() {
            "enumerator" => names.extend(node.child_by_field_name("name").map(|name| name.byte_range())),
            "declaration" if is_at_top() => {
                let mut cursor = node.walk();
                let declarators = node.children_by_field_name("declarator", &mut cursor);
                names.extend(declarators.filter_map(declared_name).map(|name| name.byte_range()));
            }
            _ => {}
        }
        true
    });
    Some(names)
}
