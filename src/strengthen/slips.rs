//! The small slips that can be made in a source file, found in its syntax tree.

use std::ops::Range;

use tree_sitter::Node;

use crate::language::Grammar;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Boundary,
    Operator,
    Narrowing,
    Branch,
    Statement,
    Number,
    Variable,
}

pub struct Slip {
    pub kind: Kind,
    pub span: Range<usize>,
    pub new: String,
}

const BOUNDARIES: [(&str, &str); 6] =
    [("<", "<="), ("<=", "<"), (">", ">="), (">=", ">"), ("..", "..="), ("..=", "..")];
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

pub struct Finder<'s> {
    grammar: Grammar,
    pub source: &'s str,
    pub slips: Vec<Slip>,
    /// Names that are declared side by side, such as `rows` and `cols`, and so are easily mixed up.
    neighbours: Vec<(&'s str, &'s str)>,
    /// Names that are declared as `double`.
    doubles: Vec<&'s str>,
}

/// Every node but those that are no part of the program, each before its children.
fn nodes<'t>(root: Node<'t>, source: &str) -> Vec<Node<'t>> {
    let is_aside = |node: &Node| {
        let text = &source[node.byte_range()];
        let is_rusts_test =
            node.prev_sibling().is_some_and(|before| source[before.byte_range()].starts_with("#[cfg(test)]"));
        is_rusts_test
            || text.starts_with("(module+ test")
            || ["comment", "string", "import", "include", "assert"]
                .iter()
                .any(|word| node.kind().contains(word))
    };
    let (mut found, mut to_visit) = (Vec::new(), vec![root]);
    while let Some(node) = to_visit.pop() {
        found.push(node);
        let children: Vec<_> = node.children(&mut node.walk()).filter(|child| !is_aside(child)).collect();
        to_visit.extend(children.into_iter().rev());
    }
    found
}

impl<'s> Finder<'s> {
    /// `visit` finds the slips of one node. Only those within one line are kept.
    pub fn find(grammar: Grammar, source: &'s str, visit: fn(&mut Self, Node)) -> Vec<Slip> {
        let Some(tree) = grammar.parse(source) else { return Vec::new() };
        let (mut finder, nodes) = (
            Self { grammar, source, slips: Vec::new(), neighbours: Vec::new(), doubles: Vec::new() },
            nodes(tree.root_node(), source),
        );
        nodes.iter().for_each(|node| finder.note_names(*node));
        nodes.into_iter().for_each(|node| visit(&mut finder, node));
        finder.slips.retain(|slip| {
            !source[slip.span.clone()].contains('\n') && source[slip.span.clone()] != slip.new
        });
        finder.slips
    }

    pub fn text(&self, node: Node) -> &'s str {
        &self.source[node.byte_range()]
    }

    pub fn add(&mut self, kind: Kind, node: Node, new: impl Into<String>) {
        self.slips.push(Slip { kind, span: node.byte_range(), new: new.into() });
    }

    pub fn swap(&mut self, kind: Kind, node: Node, table: &[(&str, &str)]) {
        let text = self.text(node);
        table.iter().filter(|(old, _)| *old == text).for_each(|(_, new)| self.add(kind, node, *new));
    }

    pub fn swap_twins(&mut self, node: Node, twins: &[(&str, &str)]) {
        self.swap(
            Kind::Operator,
            node,
            &twins.iter().flat_map(|&(one, other)| [(one, other), (other, one)]).collect::<Vec<_>>(),
        );
    }

    pub fn swap_boundary(&mut self, node: Node) {
        self.swap(Kind::Boundary, node, &BOUNDARIES);
    }

    pub fn shift_number(&mut self, node: Node) {
        let digits = self.text(node).trim_end_matches(['L', 'l', 'u', 'U']);
        let suffix = &self.text(node)[digits.len()..];
        let Some(value) = digits.parse::<i128>().ok().filter(|_| digits == "0" || !digits.starts_with('0'))
        else {
            return;
        };
        [value + 1, value - 1]
            .into_iter()
            .for_each(|other| self.add(Kind::Number, node, format!("{other}{suffix}")));
    }

    pub fn mix_up(&mut self, node: Node) {
        let name = self.text(node);
        let mut others: Vec<_> =
            self.neighbours.iter().filter(|(own, _)| *own == name).map(|(_, other)| *other).collect();
        others.sort_unstable();
        others.dedup();
        others.into_iter().for_each(|other| self.add(Kind::Variable, node, other));
    }

    fn note_names(&mut self, node: Node) {
        let is_rackets_header =
            node.prev_named_sibling().is_some_and(|head| self.text(head).starts_with("define"))
                && self.grammar == Grammar::Racket;
        let declares = ["parameter", "declaration", "pattern"].iter().any(|word| node.kind().contains(word));
        if declares || is_rackets_header {
            let name_in = |mut child: Node| {
                while let Some(inner) = ["declarator", "name", "pattern"]
                    .iter()
                    .find_map(|field| child.child_by_field_name(field))
                {
                    child = inner;
                }
                matches!(child.kind(), "identifier" | "symbol").then(|| self.text(child))
            };
            let is_function = is_rackets_header
                && node.prev_named_sibling().is_some_and(|head| self.text(head) == "define");
            let names: Vec<_> =
                node.named_children(&mut node.walk()).filter_map(name_in).skip(is_function.into()).collect();
            if node.child_by_field_name("type").is_some_and(|kind| self.text(kind) == "double") {
                self.doubles.extend(&names);
            }
            self.neighbours
                .extend(names.chunks_exact(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]));
        }
    }

    fn truth(&self, value: bool) -> &'static str {
        let words = match self.grammar {
            Grammar::C => ["0", "1"],
            Grammar::Python => ["False", "True"],
            _ => ["false", "true"],
        };
        words[usize::from(value)]
    }

    fn drop_statement(&mut self, node: Node) {
        let words = self.text(node).split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_docstring = node.child(0).is_some_and(|first| first.kind() == "string");
        if !is_docstring && !words.into_iter().any(|word| INVISIBLE.contains(&word)) {
            self.add(Kind::Statement, node, if self.grammar == Grammar::Python { "pass" } else { "{}" });
        }
    }

    fn force_branch(&mut self, condition: Node) {
        let is_bracketed = self.grammar != Grammar::Rust
            && self.grammar != Grammar::Python
            && self.text(condition).starts_with('(');
        if self.text(condition).contains("__name__") {
            return;
        }
        for truth in [false, true].map(|value| self.truth(value)) {
            self.add(Kind::Branch, condition, if is_bracketed { format!("({truth})") } else { truth.into() });
        }
    }

    fn slip_in_call(&mut self, call: Node) {
        let Some(arguments) = call.child_by_field_name("arguments") else { return };
        let (name, arguments): (_, Vec<_>) = (
            &self.source[call.start_byte()..arguments.start_byte()],
            arguments.named_children(&mut arguments.walk()).collect(),
        );
        match (name.trim_start_matches("std::"), &arguments[..]) {
            ("range", [end]) => {
                self.add(Kind::Boundary, *end, format!("1, {}", self.text(*end)));
                self.shift_bound(*end);
            }
            ("range", [start, end, ..]) => {
                [start, end].into_iter().for_each(|bound| self.shift_bound(*bound))
            }
            ("min" | "max" | "Math.min" | "Math.max", [one, other]) => {
                [one, other]
                    .into_iter()
                    .for_each(|kept| self.add(Kind::Branch, call, format!("({})", self.text(*kept))));
            }
            (name, [only]) if DISPENSABLE_CALLS.contains(&name) => {
                self.add(Kind::Statement, call, format!("({})", self.text(*only)))
            }
            ("float", [only]) if self.grammar == Grammar::Python => {
                self.add(Kind::Narrowing, call, format!("int(float({}))", self.text(*only)));
            }
            _ => {}
        }
    }

    /// A declaration often cannot be narrowed alone, since a header or a format must match it.
    fn narrow_use(&mut self, name: Node, parent: Node) {
        let is_read =
            parent.child_by_field_name("left") != Some(name) || parent.kind() == "binary_expression";
        if self.doubles.contains(&self.text(name))
            && is_read
            && !["pointer_expression", "subscript_expression"].contains(&parent.kind())
        {
            self.add(Kind::Narrowing, name, format!("(float) {}", self.text(name)));
        }
    }

    fn narrow_type(&mut self, kind: Node, parent: Node) {
        // An `int` that is a loop's counter, a parameter or a result is seldom large enough to tell.
        let is_plain_variable = parent.kind().ends_with("declaration")
            && !parent.kind().contains("parameter")
            && parent.parent().is_none_or(|around| around.kind() != "for_statement");
        if parent.kind() != "sized_type_specifier" && (self.text(kind) != "int" || is_plain_variable) {
            self.swap(Kind::Narrowing, kind, &NARROWER);
        }
    }

    fn shift_bound(&mut self, bound: Node) {
        if bound.kind() != "integer" {
            ["+", "-"]
                .into_iter()
                .for_each(|sign| self.add(Kind::Boundary, bound, format!("{} {sign} 1", self.text(bound))));
        }
    }

    fn slip_in_operation(&mut self, operation: Node) {
        let parts: Vec<_> = operation.children(&mut operation.walk()).collect();
        for operator in parts.iter().filter(|part| !part.is_named()) {
            self.swap_boundary(*operator);
            self.swap(Kind::Operator, *operator, &OPERATORS);
        }
        match parts[..] {
            [left, operator, right] if ["&&", "||", "and", "or"].contains(&self.text(operator)) => {
                [left, right].into_iter().for_each(|kept| self.add(Kind::Branch, operation, self.text(kept)));
            }
            [left, operator, _] if self.text(operator) == "%" => {
                self.add(Kind::Operator, operation, self.text(left))
            }
            _ => {}
        }
    }

    /// For C, C++, Java, Python and Rust, whose grammars name things much alike.
    pub fn visit(&mut self, node: Node) {
        let Some(parent) = node.parent() else { return };
        let is_declared = ["parameter", "declarat", "pattern", "definition"]
            .iter()
            .any(|word| parent.kind().contains(word))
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
            | "range_expression" => self.slip_in_operation(node),
            "number_literal" | "integer" | "integer_literal" | "decimal_integer_literal"
                if parent.kind() != "array_declarator" =>
            {
                self.shift_number(node)
            }
            "primitive_type"
            | "sized_type_specifier"
            | "type_identifier"
            | "integral_type"
            | "floating_point_type" => self.narrow_type(node, parent),
            "if_statement"
            | "elif_clause"
            | "if_expression"
            | "conditional_expression"
            | "ternary_expression"
            | "if_clause" => {
                let pythons = || node.named_child(u32::from(node.kind() != "if_clause"));
                node.child_by_field_name("condition")
                    .or_else(pythons)
                    .into_iter()
                    .for_each(|condition| self.force_branch(condition));
            }
            "expression_statement" | "break_statement" | "continue_statement" => self.drop_statement(node),
            "call" | "call_expression" | "method_invocation" => self.slip_in_call(node),
            "not_operator" | "unary_expression" if !self.text(node).starts_with(['*', '&']) => {
                node.named_child(0)
                    .into_iter()
                    .for_each(|operand| self.add(Kind::Operator, node, self.text(operand)));
            }
            "identifier" if !is_declared => {
                self.mix_up(node);
                self.narrow_use(node, parent);
            }
            // As in taking a table's height for its width.
            "subscript" | "subscript_expression" | "array_access" | "index_expression" => {
                self.text(node)
                    .strip_suffix("[0]")
                    .into_iter()
                    .for_each(|whole| self.add(Kind::Boundary, node, whole));
            }
            "preproc_arg" => self.shift_number(node),
            _ => {}
        }
        if node.child_count() == 0 && !is_declared {
            self.swap_twins(node, &TWIN_WORDS);
        }
    }
}
