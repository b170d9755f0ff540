//! The commands that a Python file starts, as lines of shell.

use itertools::Itertools;
use regex::{Captures, regex};
use tree_sitter::Node;

use super::script::{Call, Script, line_of, parts};
use crate::import::scripts::shell::{Command, Shell, UNKNOWN};

const STARTERS: [&str; 9] =
    ["system", "popen", "run", "call", "Popen", "check_call", "check_output", "getoutput", "getstatusoutput"];
/// A function that starts commands is read once for each of its first callers.
const TURNS: usize = 8;
const MOST_CALLS: usize = 64;

pub fn starts_a_command(script: &Script, call: &Call) -> bool {
    let is_of_library = match call.receiver {
        Some(receiver) => matches!(script.source(receiver), "os" | "subprocess" | "sp" | "sub"),
        None => !script.text.contains(&format!("def {}(", call.name)),
    };
    STARTERS.contains(&call.name) && is_of_library
}

pub fn all(script: &Script) -> Vec<Command> {
    let mut shell = Shell::default();
    for call in script.calls().filter(|call| starts_a_command(script, call)).take(MOST_CALLS) {
        let in_turn = |turn| {
            script.begin(turn);
            shell_line(script, &call)
        };
        (0..TURNS).filter_map(in_turn).unique().for_each(|line| shell.read(&line, line_of(call.node)));
    }
    shell.commands
}

fn shell_line(script: &Script, call: &Call) -> Option<String> {
    let mut line = text_of(script, call.arguments.first().copied().or(call.keyword("args"))?);
    let is =
        |keyword, ending| call.keyword(keyword).is_some_and(|value| script.source(value).ends_with(ending));
    if call.keyword("stdin").or(call.keyword("input")).is_some() {
        line += &format!(" < {UNKNOWN}.in");
    }
    if let Some(file) = call.keyword("stdout").filter(|_| !is("stdout", "PIPE")) {
        line += &format!(" > {}", text_of(script, file));
    }
    if is("stderr", "STDOUT") || call.name.starts_with("get") {
        line += " 2>&1";
    }
    let holder = call.node.parent()?;
    let looks_at_status = match holder.child_by_field_name("left") {
        _ if matches!(call.name, "system" | "call") => holder.kind() != "expression_statement",
        Some(name) => script.text.contains(&format!("{}.returncode", script.source(name))),
        None => holder.kind() == "return_statement" && script.text.contains("returncode"),
    };
    if looks_at_status || is("check", "True") || call.name.starts_with("check_") {
        line += " && echo";
    }
    Some(line)
}

/// The text that an expression stands for, as far as it can be told. A list is its items, with spaces between.
pub fn text_of<'t>(script: &Script<'t>, node: Node<'t>) -> String {
    script.step().and_then(|()| known_text(script, node)).unwrap_or(UNKNOWN.into())
}

fn known_text<'t>(script: &Script<'t>, node: Node<'t>) -> Option<String> {
    let texts = |nodes: Vec<Node<'t>>| nodes.into_iter().map(|part| text_of(script, part));
    let field = |name| node.child_by_field_name(name);
    Some(match node.kind() {
        "string_start" | "string_end" => String::new(),
        "string_content" | "integer" | "float" => script.source(node).replace("\\\"", "\""),
        "string" | "concatenated_string" | "parenthesized_expression" => texts(parts(node)).collect(),
        "interpolation" | "list_splat" | "conditional_expression" => text_of(script, node.named_child(0)?),
        "list" | "tuple" => texts(parts(node)).join(" "),
        "attribute" if script.source(node) == "sys.executable" => "python3".into(),
        "identifier" | "attribute" => {
            let binding = script.value_of(node)?;
            let list = script.value_of(binding.value).map_or(binding.value, |named| named.value);
            let is_item_of_list = binding.is_item && matches!(list.kind(), "list" | "tuple");
            text_of(script, if is_item_of_list { script.this_turns(&parts(list))? } else { binding.value })
        }
        "binary_operator" => {
            let (left, right) = (text_of(script, field("left")?), field("right")?);
            match script.source(field("operator")?) {
                "%" if right.kind() == "tuple" => filled(&left, texts(parts(right))),
                "%" => filled(&left, texts(vec![right])),
                "/" => format!("{left}/{}", text_of(script, right)),
                "+" if right.kind() == "list" || field("left")?.kind() == "list" => {
                    format!("{left} {}", text_of(script, right))
                }
                "+" => left + &text_of(script, right),
                _ => return None,
            }
        }
        _ => return text_of_call(script, &script.call(node)?),
    })
}

fn text_of_call<'t>(script: &Script<'t>, call: &Call<'t>) -> Option<String> {
    let mut arguments = call.arguments.iter().map(|argument| text_of(script, *argument));
    let receiver = || call.receiver.map(|receiver| text_of(script, receiver));
    let is_of = |module| call.receiver.is_some_and(|receiver| script.source(receiver).ends_with(module));
    match call.name {
        "format" => Some(filled(&receiver()?, arguments)),
        "join" if is_of("path") => Some(arguments.join("/")),
        "split" if !is_of("shlex") && call.arguments.is_empty() => receiver(),
        "strip" | "resolve" | "absolute" => receiver(),
        "replace" => {
            Some(receiver()?.replace(&arguments.next().filter(|old| !old.is_empty())?, &arguments.next()?))
        }
        "with_suffix" => Some(format!("{UNKNOWN}{}", arguments.next()?)),
        "split" if is_of("shlex") => arguments.next(),
        "join" | "str" | "Path" | "open" | "abspath" | "quote" | "sorted" | "glob" | "rglob" => {
            arguments.next()
        }
        _ => Some(text_of(script, *script.results_of(call).first()?)),
    }
}

/// `template`, with a value in each of its `%s` and `{}`.
fn filled(template: &str, values: impl Iterator<Item = String>) -> String {
    let (values, mut next): (Vec<_>, _) = (values.collect(), 0..);
    let value = |found: &Captures| {
        let place = found.get(1).and_then(|place| place.as_str().parse().ok()).or_else(|| next.next());
        place.and_then(|place| values.get(place).cloned()).unwrap_or(UNKNOWN.into())
    };
    regex!(r"%\d*[sd]|\{(\d+)?[^{}]*\}").replace_all(template, value).into()
}
