//! Reading the values in a Python file, without running it.

use anyhow::{Context, Result, ensure};
use regex::{Captures, regex};
use serde_json::Value;
use syntax::{Languages, Syntax};
use tree_sitter::{Node, Tree};

use crate::import::tree::DEEPEST;

pub fn parse(text: &str) -> Result<Tree> {
    let python = Languages::shipped().get("python").context("Python is not known")?;
    let tree = Syntax::of(python).tree_of(text).context("it is nested too deeply")?;
    ensure!(!tree.root_node().has_error(), "it is not valid Python; mend it");
    Ok(tree)
}

/// Without comments.
pub fn parts_of(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// `None` for what only a run could work out.
pub fn value_of(node: Node, text: &str) -> Option<Value> {
    at_depth(node, text, 0)
}

fn at_depth(node: Node, text: &str, depth: usize) -> Option<Value> {
    let inner = |node: Node| (depth < DEEPEST).then(|| at_depth(node, text, depth + 1))?;
    let (written, parts) = (&text[node.byte_range()], parts_of(node));
    Some(match node.kind() {
        "none" => Value::Null,
        "true" | "false" => (written == "True").into(),
        "integer" | "float" => written.parse::<f64>().ok()?.into(),
        "string" => string(written)?.into(),
        "parenthesized_expression" => inner(*parts.first()?)?,
        "concatenated_string" => {
            parts.iter().map(|part| string(&text[part.byte_range()])).collect::<Option<String>>()?.into()
        }
        "list" | "tuple" => parts.into_iter().map(inner).collect::<Option<Vec<_>>>()?.into(),
        "dictionary" => {
            let pair = |pair: Node| {
                let key = inner(pair.child_by_field_name("key")?)?.as_str()?.to_owned();
                Some((key, inner(pair.child_by_field_name("value")?)?))
            };
            Value::Object(parts.into_iter().map(pair).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn string(written: &str) -> Option<String> {
    let found = regex!(r#"(?s)\A([rRuU]?)(?:"""(.*)"""|'''(.*)'''|"(.*)"|'(.*)')\z"#).captures(written)?;
    let body = found.iter().skip(2).flatten().next()?.as_str();
    if found[1].eq_ignore_ascii_case("r") {
        return Some(body.into());
    }
    let meaning = |escape: &Captures| match &escape[1] {
        "\n" => String::new(),
        "n" => "\n".into(),
        "t" => "\t".into(),
        "r" => "\r".into(),
        same @ ("\\" | "'" | "\"") => same.into(),
        code => {
            u32::from_str_radix(&code[1..], 16).ok().and_then(char::from_u32).unwrap_or('\u{fffd}').into()
        }
    };
    let escapes = regex!(r#"\\([\nntr\\'"]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})"#);
    Some(escapes.replace_all(body, meaning).into_owned())
}
