//! The small slips that can be made in a source file, and what every language needs to find them in its tree.

use std::ops::Range;

use tree_sitter::Node;

use syntax::Grammar;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Boundary,
    Operator,
    Narrowing,
    Branch,
    Statement,
    Number,
    Variable,
}

pub struct Slip {
    pub kind: Kind,
    pub span: Range<usize>,
    pub new: String,
}

const BOUNDARIES: [(&str, &str); 6] =
    [("<", "<="), ("<=", "<"), (">", ">="), (">=", ">"), ("..", "..="), ("..=", "..")];

pub struct Finder<'s> {
    pub grammar: Grammar,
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
        is_rusts_test
            || text.starts_with("(module+ test")
            || ["comment", "string", "import", "include", "assert"]
                .iter()
                .any(|word| node.kind().contains(word))
    };
    let (mut found, mut to_visit) = (Vec::new(), vec![root]);
    while let Some(node) = to_visit.pop() {
        found.push(node);
        let children: Vec<_> = node.children(&mut node.walk()).filter(|child| !is_aside(child)).collect();
        to_visit.extend(children.into_iter().rev());
    }
    found
}

impl<'s> Finder<'s> {
    /// `visit` finds the slips of one node. Only those within one line are kept.
    pub fn find(grammar: Grammar, source: &'s str, visit: fn(&mut Self, Node)) -> Vec<Slip> {
        let Some(tree) = grammar.parse(source) else { return Vec::new() };
        let nodes = nodes(tree.root_node(), source);
        let mut finder =
            Self { grammar, source, slips: Vec::new(), neighbours: Vec::new(), doubles: Vec::new() };
        nodes.iter().for_each(|node| finder.note_names(*node));
        nodes.into_iter().for_each(|node| visit(&mut finder, node));
        finder.slips.retain(|slip| {
            !source[slip.span.clone()].contains('\n') && source[slip.span.clone()] != slip.new
        });
        finder.slips
    }

    pub fn text(&self, node: Node) -> &'s str {
        &self.source[node.byte_range()]
    }

    pub fn add(&mut self, kind: Kind, node: Node, new: impl Into<String>) {
        self.slips.push(Slip { kind, span: node.byte_range(), new: new.into() });
    }

    pub fn swap(&mut self, kind: Kind, node: Node, table: &[(&str, &str)]) {
        let text = self.text(node);
        table.iter().filter(|(old, _)| *old == text).for_each(|(_, new)| self.add(kind, node, *new));
    }

    pub fn swap_twins(&mut self, node: Node, twins: &[(&str, &str)]) {
        for &(one, other) in twins {
            self.swap(Kind::Operator, node, &[(one, other), (other, one)]);
        }
    }

    pub fn swap_boundary(&mut self, node: Node) {
        self.swap(Kind::Boundary, node, &BOUNDARIES);
    }

    pub fn shift_number(&mut self, node: Node) {
        let digits = self.text(node).trim_end_matches(['L', 'l', 'u', 'U']);
        let suffix = &self.text(node)[digits.len()..];
        let Some(value) = digits.parse::<i128>().ok().filter(|_| digits == "0" || !digits.starts_with('0'))
        else {
            return;
        };
        for other in [value.checked_add(1), value.checked_sub(1)].into_iter().flatten() {
            self.add(Kind::Number, node, format!("{other}{suffix}"));
        }
    }

    pub fn mix_up(&mut self, node: Node) {
        let name = self.text(node);
        let mut others: Vec<_> =
            self.neighbours.iter().filter(|(own, _)| *own == name).map(|(_, other)| *other).collect();
        others.sort_unstable();
        others.dedup();
        others.into_iter().for_each(|other| self.add(Kind::Variable, node, other));
    }

    fn note_names(&mut self, node: Node) {
        let before = node.prev_named_sibling().map_or("", |before| self.text(before));
        let is_rackets_header = self.grammar == Grammar::Racket && before.starts_with("define");
        let declares = ["parameter", "declaration", "pattern"].iter().any(|word| node.kind().contains(word));
        if !declares && !is_rackets_header {
            return;
        }
        let starts_with_function = is_rackets_header && before == "define";
        let names: Vec<_> = node
            .named_children(&mut node.walk())
            .filter_map(|child| self.name_in(child))
            .skip(starts_with_function.into())
            .collect();
        if node.child_by_field_name("type").is_some_and(|kind| self.text(kind) == "double") {
            self.doubles.extend(&names);
        }
        self.neighbours
            .extend(names.chunks_exact(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]));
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
