//! What a Python tester does to an output on its way from a file or a program to an `==`.

use regex::regex;
use tree_sitter::Node;

use super::commands::{starts_a_command, text_of};
use super::script::{Call, Script, line_of, parts};
use crate::import::scripts::leniency::Leniency;
use engine::course::Spaces;

const COMPARERS: [&str; 9] = [
    "unified_diff",
    "context_diff",
    "ndiff",
    "compare",
    "assertEqual",
    "assertListEqual",
    "assertMultiLineEqual",
    "isclose",
    "assertAlmostEqual",
];
const MOST_COMPARISONS: usize = 500;

/// An expression that stands for an output, or for its parts.
#[derive(Clone, Copy, Default)]
struct Output {
    overlooks: Leniency,
    is_in_lines: bool,
}

impl Output {
    fn and(self, more: Leniency) -> Self {
        Self { overlooks: self.overlooks.and(more), ..self }
    }

    /// `of_line` where it is in lines, and else `of_whole`.
    fn and_either(self, of_line: Spaces, of_whole: Leniency) -> Self {
        self.and(if self.is_in_lines { Leniency::of(of_line) } else { of_whole })
    }

    fn in_lines(self) -> Self {
        Self { is_in_lines: true, ..self }
    }
}

pub fn all(script: &Script) -> Vec<(usize, Leniency)> {
    let mut found = Vec::new();
    let pairs = script.nodes.iter().filter_map(|node| Some((*node, sides_of(script, *node)?)));
    for (node, [left, right]) in pairs.take(MOST_COMPARISONS) {
        let output = |side| {
            script.begin(0);
            output_of(script, side)
        };
        if let Some((left, right)) = output(left).zip(output(right)) {
            found.push((line_of(node), left.overlooks.and(right.overlooks).and(tolerance_at(script, node))));
        }
    }
    let of_files = script.calls().filter(|call| call.name == "cmp" && script.text.contains("filecmp"));
    found.extend(of_files.map(|call| (line_of(call.node), Leniency::default())));
    // It tidies something, by a way that could not be followed.
    let tidies = regex!(r"\.(?:r?strip|split)\(\)").is_match(script.text);
    if tidies && found.iter().all(|(_, leniency)| *leniency == Leniency::default()) {
        found.iter_mut().for_each(|(_, leniency)| *leniency = Leniency::unsure());
    }
    found
}

/// Of `a == b`, of a call that compares, or of the difference in `abs(a - b)`.
fn sides_of<'t>(script: &Script<'t>, node: Node<'t>) -> Option<[Node<'t>; 2]> {
    let sides = match script.call(node) {
        Some(call) if COMPARERS.contains(&call.name) => call.arguments,
        Some(call) if matches!(call.name, "abs" | "fabs") => parts(*call.arguments.first()?),
        _ if node.kind() == "comparison_operator" => parts(node),
        _ => return None,
    };
    sides.first_chunk().copied()
}

fn tolerance_at<'t>(script: &Script<'t>, node: Node<'t>) -> Leniency {
    let number = |node| text_of(script, node).parse().ok();
    let (absolute_tolerance, relative_tolerance) = match script.call(node) {
        Some(call) if call.name == "isclose" => {
            (call.keyword("abs_tol").and_then(number), call.keyword("rel_tol").map_or(Some(1e-9), number))
        }
        Some(call) if matches!(call.name, "abs" | "fabs") => {
            let bound = node.parent().filter(|above| above.kind() == "comparison_operator");
            (bound.and_then(|bound| number(*parts(bound).last()?)), None)
        }
        // `in`, `<` and the like.
        None if !regex!(r"[=!]=").is_match(script.source(node)) => (None, None),
        Some(call) if call.name == "assertAlmostEqual" => (None, None),
        _ => return Leniency::default(),
    };
    let is_unsure = absolute_tolerance.or(relative_tolerance).is_none();
    Leniency { absolute_tolerance, relative_tolerance, is_unsure, ..Leniency::default() }
}

fn output_of<'t>(script: &Script<'t>, node: Node<'t>) -> Option<Output> {
    script.step()?;
    let field = |name| node.child_by_field_name(name);
    match node.kind() {
        "attribute" if script.source(field("attribute")?) == "stdout" => Some(Output::default()),
        "identifier" | "attribute" => {
            let binding = script.value_of(node)?;
            let output = output_of(script, binding.value)?.and(of_skipping(script, binding.value));
            Some(if binding.is_item { output.in_lines() } else { output })
        }
        "subscript" => {
            let is_cut = field("subscript")?.kind() == "slice";
            let output = output_of(script, field("value")?)?;
            Some(if is_cut { output.and(Leniency::unsure()) } else { output })
        }
        "parenthesized_expression" | "conditional_expression" | "await" | "expression_list" | "tuple" => {
            parts(node).into_iter().find_map(|part| output_of(script, part))
        }
        "list_comprehension" | "generator_expression" => {
            let conditions = parts(node).into_iter().filter(|part| part.kind() == "if_clause");
            let of_conditions = conditions.flat_map(parts).map(|condition| of_condition(script, condition));
            Some(of_conditions.fold(output_of(script, field("body")?)?, Output::and))
        }
        _ => output_of_call(script, &script.call(node)?),
    }
}

/// Of a test that decides which lines are kept.
fn of_condition(script: &Script, condition: Node) -> Leniency {
    let is_of_blank =
        regex!(r#"^(?:not )?(?:len\()?\w+(?:\.r?strip\(\))?\)?(?: *(?:[!=]= *(?:b?''|b?""|0)|> *0))?$"#);
    match is_of_blank.is_match(script.source(condition)) {
        true => Leniency { blank_lines: true, ..Leniency::default() },
        false => Leniency::unsure(),
    }
}

/// Of the `if`s in a loop that appends `value` to a list.
fn of_skipping(script: &Script, value: Node) -> Leniency {
    let is_appended = value.parent().is_some_and(|above| above.kind() == "argument_list")
        && value
            .parent()
            .and_then(|list| script.call(list.parent()?))
            .is_some_and(|call| call.name == "append");
    let mut above = std::iter::successors(value.parent(), Node::parent).filter(|_| is_appended);
    let body =
        above.find(|node| node.kind() == "for_statement").and_then(|node| node.child_by_field_name("body"));
    let conditions =
        body.into_iter().flat_map(parts).filter_map(|statement| statement.child_by_field_name("condition"));
    conditions.map(|condition| of_condition(script, condition)).fold(Leniency::default(), Leniency::and)
}

fn output_of_call<'t>(script: &Script<'t>, call: &Call<'t>) -> Option<Output> {
    let argument = |place: usize| output_of(script, *call.arguments.get(place)?);
    let text = |place: usize| call.arguments.get(place).map_or(String::new(), |own| text_of(script, *own));
    let results = script.results_of(call);
    match call.name {
        _ if !results.is_empty() => results.into_iter().find_map(|result| output_of(script, result)),
        _ if starts_a_command(script, call) => {
            (call.name.contains("output") || call.name == "popen").then(Output::default)
        }
        "open" | "read" | "read_text" | "read_bytes" | "communicate" | "getvalue" => Some(Output::default()),
        "readlines" | "readline" => Some(Output::default().in_lines()),
        "len" | "enumerate" | "range" | "isinstance" | "exists" => None,
        "str" | "list" | "tuple" | "next" | "iter" => argument(0),
        "float" => Some(argument(0)?.and(Leniency::of(Spaces::Outer))),
        "sorted" | "Counter" => Some(argument(0)?.and(Leniency { order: true, ..Leniency::default() })),
        "map" => Some(after_method(
            argument(1)?.in_lines(),
            script.source(call.arguments[0]).rsplit('.').next()?,
            [""; 2],
        )),
        "filter" => Some(argument(1)?.and(Leniency { blank_lines: true, ..Leniency::default() })),
        "sub" => {
            let output = argument(2)?;
            Some(output.and(Leniency::of_substitution(&text(0), &text(1), output.is_in_lines)))
        }
        "join" => Some(joined(argument(0)?, &text_of(script, call.receiver?))),
        _ => match call.receiver.and_then(|receiver| output_of(script, receiver)) {
            Some(output) => Some(after_method(output, call.name, [&text(0), &text(1)])),
            None => Some(argument(0)?.and(Leniency::unsure())),
        },
    }
}

fn joined(parts: Output, separator: &str) -> Output {
    let overlooks = parts.overlooks;
    let are_words = overlooks.line_breaks || overlooks.spaces == Some(Spaces::OuterAndAmount);
    match separator {
        "" if are_words => parts.and(Leniency::of(Spaces::All)),
        " " if are_words => parts,
        " " => parts.and(Leniency { line_breaks: true, ..Leniency::default() }),
        _ => Output { is_in_lines: false, ..parts },
    }
}

fn after_method(output: Output, method: &str, arguments: [&str; 2]) -> Output {
    let (nothing, is_line_end) = (Leniency::default(), regex!(r"^(?:\\[rn])+$").is_match(arguments[0]));
    let ends = Leniency { ends: true, ..nothing };
    match (method, arguments) {
        ("decode" | "encode", _) => output,
        ("strip" | "rstrip", _) if is_line_end => output.and(ends),
        ("strip" | "lstrip", ["" | " ", _]) => output.and_either(Spaces::Outer, ends),
        ("rstrip", ["" | " ", _]) => output.and_either(Spaces::Trailing, ends),
        ("split", ["", _]) => {
            output.and_either(Spaces::OuterAndAmount, Leniency { line_breaks: true, ..nothing })
        }
        ("split", _) if is_line_end => output.in_lines(),
        ("splitlines", _) => output.and(ends).in_lines(),
        ("lower" | "upper" | "casefold", _) => output.and(Leniency { case: true, ..nothing }),
        ("replace", [r"\r\n" | r"\r", r"\n" | ""]) => output.and(ends),
        ("replace", [old, new]) => output.and(Leniency::of_substitution(old, new, output.is_in_lines)),
        _ => output.and(Leniency::unsure()),
    }
}
