//! The least of a source that must go, so that an error at some place goes with it.

use std::ops::Range;

use regex::regex;
use tree_sitter::Node;

use super::calling::Calling;
use super::{Language, Unit};

/// Opens each block that stands for what was cut.
const OPENING: &str = "{/* cut */";

#[derive(Clone)]
pub struct Cut {
    pub span: Range<usize>,
    pub kind: CutKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CutKind {
    /// Nothing takes its place. What used it is an error in its turn.
    Declaration,
    /// A run must stop when it gets there.
    Statements { may_return: bool },
}

impl Language {
    /// One block, on one line, that prints `words` on stderr and ends the program.
    pub fn stop(&self, words: &str, status: u8, may_return: bool) -> Option<String> {
        let Calling { stop, after_stop, .. } = self.calling();
        let stop = stop.as_ref()?.replace("{words}", words).replace("{status}", &status.to_string());
        Some(format!("{OPENING} {stop} {} }}", after_stop[usize::from(may_return)]))
    }
}

impl Unit {
    /// None if nothing around `offset` can go.
    pub fn cut_at(&self, offset: usize) -> Option<Cut> {
        let (text, calling) = (&self.source.text, self.language.calling());
        let tree = self.language.grammar?.parse(text)?;
        let leaf = tree.root_node().descendant_for_byte_range(offset, offset + 1)?;
        let around: Vec<_> = std::iter::successors(Some(leaf), Node::parent).collect();
        // To cut again what is already cut would mend nothing.
        let is_cut = |node: &Node| text[node.byte_range()].starts_with(OPENING);
        let outside = around.iter().rposition(is_cut).map_or(0, |inner| inner + 1);
        around[outside..].windows(2).find_map(|pair| cut_of(pair[0], pair[1], text, calling))
    }
}

fn cut_of(node: Node, parent: Node, text: &str, calling: &Calling) -> Option<Cut> {
    let is_among = |node: Node, kinds: &[String]| kinds.iter().any(|kind| kind == node.kind());
    let is_body = |up: Node| up.child_by_field_name("body") == Some(node);
    let is_statement = node.kind().ends_with("statement") || node.kind() == "block";
    let span = if is_among(node, &calling.labels) || node.kind().ends_with("label") || !node.is_named() {
        return None;
    } else if is_among(parent, &calling.blocks) && parent.child_by_field_name("value") != Some(node) {
        // What follows it cannot be reached, and may use what it declares.
        let rest = std::iter::successors(Some(node), Node::next_named_sibling);
        node.start_byte()..rest.take_while(|next| !is_among(*next, &calling.labels)).last()?.end_byte()
    } else if is_statement || (is_among(parent, &calling.values) && is_body(parent)) {
        node.byte_range()
    } else {
        let is_local = parent.kind().ends_with("statement") || parent.kind().ends_with("clause");
        let is_declaration = is_among(node, &calling.declarations) && !is_local;
        return is_declaration.then(|| Cut { span: node.byte_range(), kind: CutKind::Declaration });
    };
    let may_return = is_among(parent, &calling.values)
        || regex!(r"\b(?:return|throw|yield)\b").is_match(&text[span.clone()]);
    Some(Cut { span, kind: CutKind::Statements { may_return } })
}
