//! The small slips that can be made in a source file, and what every language needs to find them in its tree.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use serde::Deserialize;
use tree_sitter::Node;

use super::common_slips::{self, Site};
use super::racket_slips;
use syntax::Source;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlipKind {
    Boundary,
    Operator,
    Narrowing,
    Branch,
    Statement,
    Number,
    Variable,
}

pub struct Slip {
    pub kind: SlipKind,
    pub span: Range<usize>,
    pub new: String,
}

/// Each word, and what it is mistaken for.
type Swaps = Vec<(String, String)>;

/// A grammar's table in `slips.toml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Habits {
    is_lisp: bool,
    /// By kind of node, which slips it invites.
    pub sites: BTreeMap<String, Site>,
    /// False, then true.
    pub booleans: [String; 2],
    pub empty_statement: String,
    /// Brackets are no part of an `if`.
    pub has_bare_conditions: bool,
    boundaries: Swaps,
    operators: Swaps,
    /// Each is also swapped the other way.
    twins: Swaps,
    pub narrower: Swaps,
    /// A call of one of these is also made with the call left out, and this argument of it kept.
    dispensable: Vec<(String, usize)>,
    /// For a function that reads a number, what drops the number's fraction.
    pub truncated: BTreeMap<String, String>,
    /// No output shows the lack of a statement that has one of these words.
    pub invisible: Vec<String>,
    /// Where all is an expression, the calls that are statements.
    pub effects: Vec<String>,
}

pub struct Finder<'s> {
    pub habits: &'s Habits,
    pub source: &'s str,
    slips: Vec<Slip>,
    /// Names that are declared side by side, such as `rows` and `cols`, and so are easily mixed up.
    neighbours: Vec<(&'s str, &'s str)>,
    /// Names that are declared as `double`.
    pub doubles: Vec<&'s str>,
}

/// Every node but those that are no part of the program, each before its children.
fn nodes<'t>(root: Node<'t>, source: &str) -> Vec<Node<'t>> {
    let is_aside = |node: &Node| {
        let text = &source[node.byte_range()];
        let is_rusts_test =
            node.prev_sibling().is_some_and(|before| source[before.byte_range()].starts_with("#[cfg(test)]"));
        let kinds_aside = ["comment", "string", "import", "include", "assert"];
        is_rusts_test
            || text.starts_with("(module+ test")
            || kinds_aside.iter().any(|word| node.kind().contains(word))
    };
    let (mut found, mut to_visit) = (Vec::new(), vec![root]);
    while let Some(node) = to_visit.pop() {
        found.push(node);
        let children: Vec<_> = node.children(&mut node.walk()).filter(|child| !is_aside(child)).collect();
        to_visit.extend(children.into_iter().rev());
    }
    found
}

/// Only those within one line are kept. There are none in a language with no grammar.
pub fn find(Source { text: source, syntax, .. }: &Source) -> Vec<Slip> {
    let Some((tree, habits)) = syntax.parse_with::<Habits>(source, include_str!("slips.toml")) else {
        return Vec::new();
    };
    let (habits, nodes) = (&habits, nodes(tree.root_node(), source));
    let visit = if habits.is_lisp { racket_slips::visit } else { common_slips::visit };
    let mut finder =
        Finder { habits, source, slips: Vec::new(), neighbours: Vec::new(), doubles: Vec::new() };
    nodes.iter().for_each(|node| finder.note_names(*node));
    nodes.into_iter().for_each(|node| visit(&mut finder, node));
    let is_kept = |old: &str, slip: &Slip| !old.contains('\n') && old != slip.new;
    finder.slips.into_iter().filter(|slip| is_kept(&source[slip.span.clone()], slip)).collect()
}

impl<'s> Finder<'s> {
    pub fn text(&self, node: Node) -> &'s str {
        &self.source[node.byte_range()]
    }

    pub fn add(&mut self, kind: SlipKind, node: Node, new: impl Into<String>) {
        self.slips.push(Slip { kind, span: node.byte_range(), new: new.into() });
    }

    pub fn swap(&mut self, kind: SlipKind, node: Node, table: &Swaps) {
        let text = self.text(node);
        table.iter().filter(|(old, _)| old == text).for_each(|(_, new)| self.add(kind, node, new));
    }

    pub fn swap_twins(&mut self, node: Node) {
        let text = self.text(node);
        let both_ways = self.habits.twins.iter().flat_map(|(one, other)| [(one, other), (other, one)]);
        both_ways
            .filter(|(old, _)| *old == text)
            .for_each(|(_, new)| self.add(SlipKind::Operator, node, new));
    }

    pub fn swap_operator(&mut self, node: Node) {
        self.swap(SlipKind::Boundary, node, &self.habits.boundaries);
        self.swap(SlipKind::Operator, node, &self.habits.operators);
    }

    /// The argument that can stand for a whole call of `name`.
    pub fn kept_argument(&self, name: &str, arguments: &[Node]) -> Option<&'s str> {
        let (_, index) = self.habits.dispensable.iter().find(|(own, _)| own == name)?;
        Some(self.text(*arguments.get(*index)?))
    }

    pub fn shift_number(&mut self, node: Node) {
        let digits = self.text(node).trim_end_matches(['L', 'l', 'u', 'U']);
        let suffix = &self.text(node)[digits.len()..];
        let value = digits.parse::<i128>().ok().filter(|_| digits == "0" || !digits.starts_with('0'));
        let Some(value) = value else { return };
        for other in [value.checked_add(1), value.checked_sub(1)].into_iter().flatten() {
            self.add(SlipKind::Number, node, format!("{other}{suffix}"));
        }
    }

    pub fn mix_up(&mut self, node: Node) {
        let name = self.text(node);
        let others = self.neighbours.iter().filter(|(own, _)| *own == name).map(|(_, other)| *other);
        others.sorted_unstable().dedup().for_each(|other| self.add(SlipKind::Variable, node, other));
    }

    fn note_names(&mut self, node: Node) {
        let before = node.prev_named_sibling().map_or("", |before| self.text(before));
        let is_rackets_header = self.habits.is_lisp && before.starts_with("define");
        let declares = ["parameter", "declaration", "pattern"].iter().any(|word| node.kind().contains(word));
        if !declares && !is_rackets_header {
            return;
        }
        let starts_with_function = is_rackets_header && before == "define";
        let mut cursor = node.walk();
        let names = node.named_children(&mut cursor).filter_map(|child| self.name_in(child));
        let names: Vec<_> = names.skip(starts_with_function.into()).collect();
        if node.child_by_field_name("type").is_some_and(|kind| self.text(kind) == "double") {
            self.doubles.extend(&names);
        }
        self.neighbours.extend(names.into_iter().tuples().flat_map(|(a, b)| [(a, b), (b, a)]));
    }

    /// The name that a declarator or a pattern introduces.
    fn name_in(&self, mut node: Node) -> Option<&'s str> {
        const FIELDS: [&str; 3] = ["declarator", "name", "pattern"];
        while let Some(inner) = FIELDS.iter().find_map(|field| node.child_by_field_name(field)) {
            node = inner;
        }
        matches!(node.kind(), "identifier" | "symbol").then(|| self.text(node))
    }
}

#[cfg(test)]
mod tests {
    use super::Habits;
    use syntax::{Languages, Syntax};

    #[test]
    fn each_table_loads_and_names_only_kinds_that_its_grammar_has() {
        for language in Languages::shipped().iter().filter(|language| language.has_grammar()) {
            let (tree, habits) =
                Syntax::of(language).parse_with::<Habits>("", include_str!("slips.toml")).unwrap();
            assert!(habits.is_lisp || !habits.sites.is_empty(), "{}", language.id);
            habits
                .sites
                .keys()
                .for_each(|kind| assert_ne!(tree.language().id_for_node_kind(kind, true), 0, "{kind}"));
        }
    }
}
