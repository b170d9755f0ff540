//! YAML and XML as one kind of tree, whose nodes know their lines. Both are read within limits.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use quick_xml::events::Event as Xml;
use yaml_rust2::parser::{Event as Yaml, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::source::Source;

const YAML_MIB: u64 = 1;
const XML_MIB: u64 = 64;
const DEEPEST: usize = 32;
/// Each use of an alias counts its nodes and its text again.
const MOST_YAML_NODES: usize = 100_000;
const MOST_XML_NODES: usize = 2_000_000;

static NOTHING: Node = Node { name: String::new(), line: 0, text: String::new(), children: Vec::new() };

/// An XML attribute is a child named `@NAME`, and an item of a YAML list is one with no name.
#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub line: usize,
    pub text: String,
    pub children: Vec<Node>,
}

/// An empty node where there is no such child.
impl std::ops::Index<&str> for Node {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        self.children.iter().find(|child| child.name == name).unwrap_or(&NOTHING)
    }
}

impl Node {
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.children.is_empty()
    }

    pub fn number(&self) -> Option<f64> {
        self.text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
    }

    /// The items of a list, or the words of a text.
    pub fn words(&self) -> Vec<String> {
        self.text
            .split_whitespace()
            .map(String::from)
            .chain(self.children.iter().map(|item| item.text.clone()))
            .collect()
    }

    fn weight(&self) -> usize {
        1 + self.text.len() / 64 + self.children.iter().map(Self::weight).sum::<usize>()
    }

    fn depth(&self) -> usize {
        1 + self.children.iter().map(Self::depth).max().unwrap_or(0)
    }
}

/// A list or a mapping that is still being read.
struct Open {
    node: Node,
    anchor: usize,
    /// In a mapping: its key that awaits a value, if one does.
    key: Option<Option<Node>>,
}

/// Empty if there is no such file.
pub fn read_yaml(source: &Source, path: &Path) -> Result<Node> {
    if !path.exists() {
        return Ok(Node::default());
    }
    let text = source.read_text(path, YAML_MIB)?;
    let (mut parser, mut open, mut anchors) =
        (Parser::new_from_str(&text), Vec::<Open>::new(), HashMap::<usize, Node>::new());
    let mut nodes = 0;
    loop {
        let (event, mark) = parser.next_token().map_err(|error| {
            anyhow!("{}: line {}: {}; mend the YAML", path.display(), error.marker().line(), error.info())
        })?;
        let line = mark.line();
        let (mut node, anchor) = match event {
            Yaml::SequenceStart(anchor, _) | Yaml::MappingStart(anchor, _) => {
                let key = matches!(event, Yaml::MappingStart(..)).then_some(None);
                open.push(Open { node: Node { line, ..Node::default() }, anchor, key });
                ensure!(
                    open.len() <= DEEPEST,
                    "{}: line {line}: it is nested deeper than the limit of {DEEPEST}",
                    path.display()
                );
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
        nodes += node.weight();
        ensure!(
            nodes <= MOST_YAML_NODES && open.len() + node.depth() <= DEEPEST + 1,
            "{}: line {line}: with its aliases written out, it is past the limits of {MOST_YAML_NODES} values and {DEEPEST} levels",
            path.display()
        );
        anchors.extend((anchor > 0).then(|| (anchor, node.clone())));
        let Some(Open { node: parent, key, .. }) = open.last_mut() else { return Ok(node) };
        match key.as_mut().map(Option::take) {
            Some(None) => *key = Some(Some(node)),
            Some(Some(name)) if name.text == "<<" => parent.children.extend(node.children),
            Some(Some(name)) => {
                (node.name, node.line) = (name.text, name.line);
                parent.children.retain(|earlier| earlier.name != node.name);
                parent.children.push(node);
            }
            None => parent.children.push(node),
        }
    }
}

/// Its root element. A DOCTYPE is refused, since its entities can name files or grow without end.
pub fn read_xml(source: &Source, path: &Path) -> Result<Node> {
    let text = source.read_text(path, XML_MIB)?;
    let mut reader = quick_xml::Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut line, mut counted, mut nodes) = (vec![Node::default()], 1, 0, 0);
    loop {
        let event = reader.read_event();
        let here = (reader.buffer_position() as usize).clamp(counted, text.len());
        (line, counted) =
            (line + text.as_bytes()[counted..here].iter().filter(|&&byte| byte == b'\n').count(), here);
        let refuse = |cause: &dyn std::fmt::Display| anyhow!("{}: line {line}: {cause}", path.display());
        let unescaped = |raw: &[u8]| {
            quick_xml::escape::unescape(&String::from_utf8_lossy(raw))
                .map(String::from)
                .map_err(|error| refuse(&error))
        };
        let last = open.len() - 1;
        match event.map_err(|error| refuse(&format!("{error}; export the XML again")))? {
            Xml::Start(element) => {
                let mut node = Node {
                    name: String::from_utf8_lossy(element.name().as_ref()).into(),
                    line,
                    ..Node::default()
                };
                for attribute in element.attributes().with_checks(false).flatten() {
                    let name = format!("@{}", String::from_utf8_lossy(attribute.key.as_ref()));
                    node.children.push(Node {
                        name,
                        line,
                        text: unescaped(&attribute.value)?,
                        children: Vec::new(),
                    });
                }
                nodes += 1 + node.children.len();
                if last >= DEEPEST || nodes > MOST_XML_NODES {
                    return Err(refuse(&format!(
                        "it is past the limits of {DEEPEST} levels and {MOST_XML_NODES} elements"
                    )));
                }
                open.push(node);
            }
            Xml::End(_) if last > 0 => {
                let done = open.remove(last);
                open[last - 1].children.push(done);
            }
            Xml::Text(part) => open[last].text += &String::from_utf8_lossy(&part),
            Xml::CData(part) => open[last].text += &String::from_utf8_lossy(&part),
            Xml::GeneralRef(name) => open[last].text += &unescaped(&[b"&", &name[..], b";"].concat())?,
            Xml::DocType(_) => return Err(refuse(&"a DOCTYPE is not accepted; remove it")),
            Xml::Eof if last > 0 => {
                bail!(refuse(&format!("the file ends inside <{}>; export the XML again", open[last].name)))
            }
            Xml::Eof => return Ok(open.remove(0).children.pop().unwrap_or_default()),
            _ => {}
        }
    }
}
