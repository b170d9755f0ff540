//! The slips of C, C++, Java, Python and Rust, whose grammars name things much alike.

use serde::Deserialize;
use tree_sitter::Node;

use super::slips::{Finder, SlipKind};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Site {
    Operation,
    Number,
    Type,
    Branch,
    Statement,
    Call,
    Negation,
    Name,
    Subscript,
}

pub fn visit(finder: &mut Finder, node: Node) {
    let Some(parent) = node.parent() else { return };
    let is_declared =
        ["parameter", "declarat", "pattern", "definition"].iter().any(|word| parent.kind().contains(word))
            && parent.child_by_field_name("value") != Some(node);
    match finder.habits.sites.get(node.kind()) {
        Some(Site::Operation) => slip_in_operation(finder, node),
        Some(Site::Number) if parent.kind() != "array_declarator" => finder.shift_number(node),
        Some(Site::Type) => narrow_type(finder, node, parent),
        Some(Site::Branch) => {
            // Python's grammar does not name the condition of `a if b else c`, or of a comprehension.
            let by_place = || node.named_child(if node.kind() == "if_clause" { 0 } else { 1 });
            if let Some(condition) = node.child_by_field_name("condition").or_else(by_place) {
                force_branch(finder, condition);
            }
        }
        Some(Site::Statement) => drop_statement(finder, node),
        Some(Site::Call) => slip_in_call(finder, node),
        Some(Site::Negation) if !finder.text(node).starts_with(['*', '&']) => {
            if let Some(operand) = node.named_child(0) {
                finder.add(SlipKind::Operator, node, finder.text(operand));
            }
        }
        Some(Site::Name) if !is_declared => {
            finder.mix_up(node);
            narrow_use(finder, node, parent);
        }
        // As in taking a table's height for its width.
        Some(Site::Subscript) => {
            if let Some(whole) = finder.text(node).strip_suffix("[0]") {
                finder.add(SlipKind::Boundary, node, whole);
            }
        }
        _ => {}
    }
    if node.child_count() == 0 && !is_declared {
        finder.swap_twins(node);
    }
}

fn drop_statement(finder: &mut Finder, node: Node) {
    let mut words = finder.text(node).split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_docstring = node.child(0).is_some_and(|first| first.kind() == "string");
    if !is_docstring && !words.any(|word| finder.habits.invisible.iter().any(|known| known == word)) {
        finder.add(SlipKind::Statement, node, &finder.habits.empty_statement);
    }
}

fn force_branch(finder: &mut Finder, condition: Node) {
    let is_bracketed = !finder.habits.has_bare_conditions && finder.text(condition).starts_with('(');
    if finder.text(condition).contains("__name__") {
        return;
    }
    for word in &finder.habits.booleans {
        finder.add(SlipKind::Branch, condition, if is_bracketed { format!("({word})") } else { word.into() });
    }
}

fn slip_in_call(finder: &mut Finder, call: Node) {
    let Some(arguments) = call.child_by_field_name("arguments") else { return };
    let name = &finder.source[call.start_byte()..arguments.start_byte()];
    let arguments: Vec<_> = arguments.named_children(&mut arguments.walk()).collect();
    match (name.trim_start_matches("std::"), &arguments[..]) {
        ("range", [end]) => {
            finder.add(SlipKind::Boundary, *end, format!("1, {}", finder.text(*end)));
            shift_bound(finder, *end);
        }
        ("range", [start, end, ..]) => [start, end].into_iter().for_each(|bound| shift_bound(finder, *bound)),
        ("min" | "max" | "Math.min" | "Math.max", [one, other]) => {
            for kept in [one, other] {
                finder.add(SlipKind::Branch, call, format!("({})", finder.text(*kept)));
            }
        }
        (name, [only]) => {
            if let Some(kept) = finder.kept_argument(name, &arguments) {
                finder.add(SlipKind::Statement, call, format!("({kept})"));
            } else if let Some(truncated) = finder.habits.truncated.get(name) {
                finder.add(SlipKind::Narrowing, call, truncated.replace("{}", finder.text(*only)));
            }
        }
        _ => {}
    }
}

/// A declaration often cannot be narrowed alone, since a header or a format must match it.
fn narrow_use(finder: &mut Finder, name: Node, parent: Node) {
    let is_read = parent.child_by_field_name("left") != Some(name) || parent.kind() == "binary_expression";
    let is_a_value = !["pointer_expression", "subscript_expression"].contains(&parent.kind());
    if finder.doubles.contains(&finder.text(name)) && is_read && is_a_value {
        finder.add(SlipKind::Narrowing, name, format!("(float) {}", finder.text(name)));
    }
}

fn narrow_type(finder: &mut Finder, kind: Node, parent: Node) {
    // An `int` that is a loop's counter, a parameter or a result is seldom large enough to tell.
    let is_plain_variable = parent.kind().ends_with("declaration")
        && !parent.kind().contains("parameter")
        && parent.parent().is_none_or(|around| around.kind() != "for_statement");
    if parent.kind() != "sized_type_specifier" && (finder.text(kind) != "int" || is_plain_variable) {
        finder.swap(SlipKind::Narrowing, kind, &finder.habits.narrower);
    }
}

fn shift_bound(finder: &mut Finder, bound: Node) {
    if bound.kind() != "integer" {
        for sign in ["+", "-"] {
            finder.add(SlipKind::Boundary, bound, format!("{} {sign} 1", finder.text(bound)));
        }
    }
}

fn slip_in_operation(finder: &mut Finder, operation: Node) {
    let parts: Vec<_> = operation.children(&mut operation.walk()).collect();
    parts.iter().filter(|part| !part.is_named()).for_each(|operator| finder.swap_operator(*operator));
    match parts[..] {
        [left, operator, right] if ["&&", "||", "and", "or"].contains(&finder.text(operator)) => {
            finder.add(SlipKind::Branch, operation, finder.text(left));
            finder.add(SlipKind::Branch, operation, finder.text(right));
        }
        [left, operator, _] if finder.text(operator) == "%" => {
            finder.add(SlipKind::Operator, operation, finder.text(left))
        }
        _ => {}
    }
}
