//! Reading XML, within limits.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use quick_xml::events::Event as Xml;

use super::source::Source;
use super::tree::{DEEPEST, Node};

const XML_MIB: u64 = 64;
const MOST_XML_NODES: usize = 2_000_000;

/// Its root element. A DOCTYPE is refused, since its entities can name files or grow without end.
pub fn read(source: &Source, path: &Path) -> Result<Node> {
    let text = source.read_text(path, XML_MIB)?;
    let mut reader = quick_xml::Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut line, mut counted, mut nodes) = (vec![Node::default()], 1, 0, 0);
    loop {
        let event = reader.read_event();
        let here = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..here].iter().filter(|&&byte| byte == b'\n').count();
        counted = here;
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
