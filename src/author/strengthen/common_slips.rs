//! The slips of C, C++, Java, Python and Rust, whose grammars name things much alike.

use tree_sitter::Node;

use super::slips::{Finder, Kind};
use syntax::Grammar;

const OPERATORS: [(&str, &str); 22] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("//", "/"),
    ("%", "/"),
    ("<", ">"),
    (">", "<"),
    ("==", "!="),
    ("==", ">="),
    ("!=", "=="),
    ("!=", ">"),
    ("&&", "||"),
    ("||", "&&"),
    ("and", "or"),
    ("or", "and"),
    ("+=", "-="),
    ("+=", "="),
    ("-=", "+="),
    ("*=", "+="),
    ("++", "--"),
    ("--", "++"),
];
/// Each is also swapped the other way.
const TWIN_WORDS: [(&str, &str); 8] = [
    ("min", "max"),
    ("true", "false"),
    ("True", "False"),
    ("break", "continue"),
    ("any", "all"),
    ("floor", "ceil"),
    ("lower", "upper"),
    ("tolower", "toupper"),
];
const NARROWER: [(&str, &str); 16] = [
    ("long long", "int"),
    ("long long int", "int"),
    ("unsigned long long", "unsigned"),
    ("long", "int"),
    ("long int", "int"),
    ("ll", "int"),
    ("int64_t", "int"),
    ("int", "short"),
    ("long double", "float"),
    ("double", "float"),
    ("i128", "i64"),
    ("i64", "i32"),
    ("u64", "u32"),
    ("i32", "i16"),
    ("u32", "u16"),
    ("f64", "f32"),
];
/// A call of one of these is also made with the call left out, and its argument kept.
const DISPENSABLE_CALLS: [&str; 9] =
    ["abs", "labs", "llabs", "fabs", "Math.abs", "sorted", "round", "set", "reversed"];
/// No output shows the lack of a statement that has one of these words.
const INVISIBLE: [&str; 12] = [
    "free",
    "delete",
    "fclose",
    "close",
    "assert",
    "fflush",
    "flush",
    "sync_with_stdio",
    "tie",
    "reserve",
    "setrecursionlimit",
    "exceptions",
];

pub fn visit(finder: &mut Finder, node: Node) {
    let Some(parent) = node.parent() else { return };
    let is_declared =
        ["parameter", "declarat", "pattern", "definition"].iter().any(|word| parent.kind().contains(word))
            && parent.child_by_field_name("value") != Some(node);
    match node.kind() {
        "binary_expression"
        | "binary_operator"
        | "boolean_operator"
        | "comparison_operator"
        | "assignment_expression"
        | "augmented_assignment"
        | "compound_assignment_expr"
        | "update_expression"
        | "range_expression" => slip_in_operation(finder, node),
        "number_literal" | "integer" | "integer_literal" | "decimal_integer_literal"
            if parent.kind() != "array_declarator" =>
        {
            finder.shift_number(node)
        }
        "primitive_type"
        | "sized_type_specifier"
        | "type_identifier"
        | "integral_type"
        | "floating_point_type" => narrow_type(finder, node, parent),
        "if_statement"
        | "elif_clause"
        | "if_expression"
        | "conditional_expression"
        | "ternary_expression"
        | "if_clause" => {
            // Python's grammar does not name the condition of `a if b else c`, or of a comprehension.
            let by_place = || node.named_child(if node.kind() == "if_clause" { 0 } else { 1 });
            if let Some(condition) = node.child_by_field_name("condition").or_else(by_place) {
                force_branch(finder, condition);
            }
        }
        "expression_statement" | "break_statement" | "continue_statement" => drop_statement(finder, node),
        "call" | "call_expression" | "method_invocation" => slip_in_call(finder, node),
        "not_operator" | "unary_expression" if !finder.text(node).starts_with(['*', '&']) => {
            if let Some(operand) = node.named_child(0) {
                finder.add(Kind::Operator, node, finder.text(operand));
            }
        }
        "identifier" if !is_declared => {
            finder.mix_up(node);
            narrow_use(finder, node, parent);
        }
        // As in taking a table's height for its width.
        "subscript" | "subscript_expression" | "array_access" | "index_expression" => {
            if let Some(whole) = finder.text(node).strip_suffix("[0]") {
                finder.add(Kind::Boundary, node, whole);
            }
        }
        "preproc_arg" => finder.shift_number(node),
        _ => {}
    }
    if node.child_count() == 0 && !is_declared {
        finder.swap_twins(node, &TWIN_WORDS);
    }
}

fn truth(grammar: Grammar, value: bool) -> &'static str {
    let words = match grammar {
        Grammar::C => ["0", "1"],
        Grammar::Python => ["False", "True"],
        _ => ["false", "true"],
    };
    words[usize::from(value)]
}

fn drop_statement(finder: &mut Finder, node: Node) {
    let mut words = finder.text(node).split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_docstring = node.child(0).is_some_and(|first| first.kind() == "string");
    if !is_docstring && !words.any(|word| INVISIBLE.contains(&word)) {
        finder.add(Kind::Statement, node, if finder.grammar == Grammar::Python { "pass" } else { "{}" });
    }
}

fn force_branch(finder: &mut Finder, condition: Node) {
    let is_bracketed = finder.grammar != Grammar::Rust
        && finder.grammar != Grammar::Python
        && finder.text(condition).starts_with('(');
    if finder.text(condition).contains("__name__") {
        return;
    }
    for word in [false, true].map(|value| truth(finder.grammar, value)) {
        finder.add(Kind::Branch, condition, if is_bracketed { format!("({word})") } else { word.into() });
    }
}

fn slip_in_call(finder: &mut Finder, call: Node) {
    let Some(arguments) = call.child_by_field_name("arguments") else { return };
    let name = &finder.source[call.start_byte()..arguments.start_byte()];
    let arguments: Vec<_> = arguments.named_children(&mut arguments.walk()).collect();
    match (name.trim_start_matches("std::"), &arguments[..]) {
        ("range", [end]) => {
            finder.add(Kind::Boundary, *end, format!("1, {}", finder.text(*end)));
            shift_bound(finder, *end);
        }
        ("range", [start, end, ..]) => {
            shift_bound(finder, *start);
            shift_bound(finder, *end);
        }
        ("min" | "max" | "Math.min" | "Math.max", [one, other]) => {
            for kept in [one, other] {
                finder.add(Kind::Branch, call, format!("({})", finder.text(*kept)));
            }
        }
        (name, [only]) if DISPENSABLE_CALLS.contains(&name) => {
            finder.add(Kind::Statement, call, format!("({})", finder.text(*only)))
        }
        ("float", [only]) if finder.grammar == Grammar::Python => {
            finder.add(Kind::Narrowing, call, format!("int(float({}))", finder.text(*only)));
        }
        _ => {}
    }
}

/// A declaration often cannot be narrowed alone, since a header or a format must match it.
fn narrow_use(finder: &mut Finder, name: Node, parent: Node) {
    let is_read = parent.child_by_field_name("left") != Some(name) || parent.kind() == "binary_expression";
    if finder.doubles.contains(&finder.text(name))
        && is_read
        && !["pointer_expression", "subscript_expression"].contains(&parent.kind())
    {
        finder.add(Kind::Narrowing, name, format!("(float) {}", finder.text(name)));
    }
}

fn narrow_type(finder: &mut Finder, kind: Node, parent: Node) {
    // An `int` that is a loop's counter, a parameter or a result is seldom large enough to tell.
    let is_plain_variable = parent.kind().ends_with("declaration")
        && !parent.kind().contains("parameter")
        && parent.parent().is_none_or(|around| around.kind() != "for_statement");
    if parent.kind() != "sized_type_specifier" && (finder.text(kind) != "int" || is_plain_variable) {
        finder.swap(Kind::Narrowing, kind, &NARROWER);
    }
}

fn shift_bound(finder: &mut Finder, bound: Node) {
    if bound.kind() != "integer" {
        for sign in ["+", "-"] {
            finder.add(Kind::Boundary, bound, format!("{} {sign} 1", finder.text(bound)));
        }
    }
}

fn slip_in_operation(finder: &mut Finder, operation: Node) {
    let parts: Vec<_> = operation.children(&mut operation.walk()).collect();
    for operator in parts.iter().filter(|part| !part.is_named()) {
        finder.swap_boundary(*operator);
        finder.swap(Kind::Operator, *operator, &OPERATORS);
    }
    match parts[..] {
        [left, operator, right] if ["&&", "||", "and", "or"].contains(&finder.text(operator)) => {
            finder.add(Kind::Branch, operation, finder.text(left));
            finder.add(Kind::Branch, operation, finder.text(right));
        }
        [left, operator, _] if finder.text(operator) == "%" => {
            finder.add(Kind::Operator, operation, finder.text(left))
        }
        _ => {}
    }
}
