//! Reading YAML, within limits.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use yaml_rust2::parser::{Event as Yaml, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::source::Source;
use super::tree::{DEEPEST, Node};

const YAML_MIB: u64 = 1;
/// Each use of an alias counts its nodes and its text again.
const MOST_YAML_NODES: usize = 100_000;

/// A list or a mapping that is still being read.
struct Open {
    node: Node,
    anchor: usize,
    is_mapping: bool,
    /// A key of the mapping that awaits its value.
    key: Option<Node>,
}

impl Open {
    fn add(&mut self, node: Node) {
        let children = &mut self.node.children;
        match self.key.take() {
            None if self.is_mapping => self.key = Some(node),
            None => children.push(node),
            Some(key) if key.text == "<<" => children.extend(node.children),
            Some(key) => {
                children.retain(|earlier| earlier.name != key.text);
                children.push(Node { name: key.text, line: key.line, ..node });
            }
        }
    }
}

/// Empty if there is no such file.
pub fn read(source: &Source, path: &Path) -> Result<Node> {
    if !path.exists() {
        return Ok(Node::default());
    }
    parse(&source.read_text(path, YAML_MIB)?, path)
}

/// Errors name `path`.
pub fn parse(text: &str, path: &Path) -> Result<Node> {
    let mut parser = Parser::new_from_str(text);
    let mut open = Vec::<Open>::new();
    let mut anchors = HashMap::<usize, Node>::new();
    let (mut nodes, shown) = (0, path.display());
    loop {
        let (event, mark) = parser.next_token().map_err(|error| {
            anyhow!("{shown}: line {}: {}; mend the YAML", error.marker().line(), error.info())
        })?;
        let line = mark.line();
        let place = format_args!("{shown}: line {line}");
        let (node, anchor) = match event {
            Yaml::SequenceStart(anchor, _) | Yaml::MappingStart(anchor, _) => {
                let is_mapping = matches!(event, Yaml::MappingStart(..));
                open.push(Open { node: Node { line, ..Node::default() }, anchor, is_mapping, key: None });
                ensure!(open.len() <= DEEPEST, "{place}: it is nested deeper than the limit of {DEEPEST}");
                continue;
            }
            Yaml::SequenceEnd | Yaml::MappingEnd => {
                open.pop().map(|done| (done.node, done.anchor)).unwrap_or_default()
            }
            Yaml::Scalar(text, style, anchor, _) => {
                let is_null = style == TScalarStyle::Plain && matches!(&*text, "~" | "null");
                (Node { line, text: if is_null { String::new() } else { text }, ..Node::default() }, anchor)
            }
            Yaml::Alias(anchor) => (anchors.get(&anchor).cloned().unwrap_or_default(), 0),
            Yaml::StreamEnd => return Ok(Node::default()),
            _ => continue,
        };
        nodes += weight(&node);
        ensure!(
            nodes <= MOST_YAML_NODES && open.len() + depth(&node) <= DEEPEST + 1,
            "{place}: with its aliases written out, it is past the limits of {MOST_YAML_NODES} values and {DEEPEST} levels"
        );
        anchors.extend((anchor > 0).then(|| (anchor, node.clone())));
        match open.last_mut() {
            Some(parent) => parent.add(node),
            None => return Ok(node),
        }
    }
}

fn weight(node: &Node) -> usize {
    1 + node.text.len() / 64 + node.children.iter().map(weight).sum::<usize>()
}

fn depth(node: &Node) -> usize {
    1 + node.children.iter().map(depth).max().unwrap_or(0)
}
