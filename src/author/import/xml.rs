//! Reading XML, within limits.

use std::path::Path;

use anyhow::{Result, anyhow};
use roxmltree::{Document, Error, ParsingOptions};

use super::source::Source;
use super::tree::{DEEPEST, Node};

const XML_MIB: u64 = 64;
const MOST_XML_NODES: u32 = 2_000_000;

/// Its root element. A DOCTYPE is refused, since its entities can name files or grow without end.
pub fn read(source: &Source, path: &Path) -> Result<Node> {
    let text = source.read_text(path, XML_MIB)?;
    let too_much = format!("it is past the limits of {DEEPEST} levels and {MOST_XML_NODES} nodes");
    let refuse = |line: usize, cause: &str| anyhow!("{}: line {line}: {cause}", path.display());
    // A pasted export may have blank lines before its `<?xml`.
    let xml = text.trim_start();
    let first_line = 1 + text[..text.len() - xml.len()].matches('\n').count();
    let line_ends: Vec<_> = xml.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |at: usize| first_line + line_ends.partition_point(|&end| end < at);
    let options = ParsingOptions { nodes_limit: MOST_XML_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).map_err(|error| match error {
        Error::DtdDetected => {
            refuse(line_at(xml.find("<!DOCTYPE").unwrap_or(0)), "a DOCTYPE is not accepted; remove it")
        }
        Error::NodesLimitReached => refuse(first_line, &too_much),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            refuse(line_at(xml.len()), "the file ends inside an element; export the XML again")
        }
        other => refuse(first_line - 1 + other.pos().row as usize, &format!("{other}; export the XML again")),
    })?;
    node_of(document.root_element(), 1, &line_at).map_err(|line| refuse(line, &too_much))
}

/// An error is the line of an element that lies too deep.
fn node_of(element: roxmltree::Node, depth: usize, line_at: &dyn Fn(usize) -> usize) -> Result<Node, usize> {
    let line = line_at(element.range().start);
    if depth > DEEPEST {
        return Err(line);
    }
    let attributes = element.attributes().map(|attribute| {
        let (name, text) = (format!("@{}", attribute.name()), attribute.value().into());
        Ok(Node { name, line, text, children: Vec::new() })
    });
    let inner =
        element.children().filter(|child| child.is_element()).map(|child| node_of(child, depth + 1, line_at));
    Ok(Node {
        name: element.tag_name().name().into(),
        line,
        text: element.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect(),
        children: attributes.chain(inner).collect::<Result<_, _>>()?,
    })
}
