//! What is kept while a syntax tree is read into an outline, in any language.

use std::collections::HashSet;

use tree_sitter::Node;

use super::{Conventions, Definition, DefinitionKind, Mention, Outline};

pub struct Reader<'a> {
    pub conventions: &'a Conventions,
    pub path: &'a str,
    source: &'a str,
    pub outline: Outline,
    /// Where the names that definitions introduce start.
    defined_at: HashSet<usize>,
    /// Where the latest outermost definition ends.
    pub inside_until: usize,
    /// Open C++ namespaces, each with where it ends.
    pub namespaces: Vec<(usize, &'a str)>,
    /// Open quasiquotes (true) and unquotes (false), each with where it ends.
    pub quoting: Vec<(usize, bool)>,
    /// The ids of the lists of symbols that head a Racket `case` clause.
    pub case_data: HashSet<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(conventions: &'a Conventions, path: &'a str, source: &'a str) -> Self {
        Self {
            conventions,
            path,
            source,
            outline: Outline::default(),
            defined_at: HashSet::new(),
            inside_until: 0,
            namespaces: Vec::new(),
            quoting: Vec::new(),
            case_data: HashSet::new(),
        }
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn mention(&mut self, name: &str, line: usize, offset: usize) {
        if !self.defined_at.contains(&offset) {
            self.outline.mentions.push(Mention { name: name.into(), line, offset });
        }
    }

    pub fn define(&mut self, node: Node, name: Option<Node>, kind: DefinitionKind) {
        let Some(name) = name else { return };
        let outermost = node.start_byte() >= self.inside_until;
        self.inside_until = self.inside_until.max(node.end_byte());
        self.defined_at.insert(name.start_byte());
        let modifiers = self.source.get(node.start_byte()..name.start_byte()).unwrap_or_default();
        let has = |modifier| modifiers.split_whitespace().any(|word| word == modifier);
        let Conventions { public_if, private_if, class_file, runs_top_level, .. } = self.conventions;
        let is_private = public_if.as_ref().map_or_else(|| has(private_if), |public| !has(public));
        let may_start = kind == DefinitionKind::Function && (outermost || class_file.is_some());
        if self.text(name) == "main" && may_start && !runs_top_level {
            self.outline.starts = true;
            self.outline.mains.push(name.byte_range());
        }
        self.outline.definitions.push(Definition {
            name: self.text(name).into(),
            signature: self.text(name).into(),
            kind,
            line: name.start_position().row + 1,
            span: node.byte_range(),
            outermost,
            is_private,
        });
    }
}
