//! One file as its tokens, its scopes and its declarations.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::kinds::{self, Kinds, Role, has};
use crate::Unit;

/// The parts of a declaration that hold none of its names.
const NOT_DECLARED: [&str; 7] = ["value", "type", "size", "parameters", "scope", "object", "condition"];
/// More of them, to one variable in a row, tell nothing new and would slow each use of it.
const MOST_ASSIGNMENTS: usize = 16;
pub const TOP: usize = 0;

pub struct Token<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub scope: usize,
    /// For a bracket, the index of the other of its pair.
    pub partner: Option<usize>,
    pub place: Place,
}

#[derive(Clone, PartialEq)]
pub enum Place {
    /// A keyword, a mark or a literal.
    NoName,
    Use,
    /// A field where it is set, or a label to jump to.
    OwnByForm,
    Declaration,
    Label,
    /// With the full name that it is a part of.
    Import(Vec<String>),
    /// The parser could not tell.
    Tangled,
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub outer: usize,
    pub is_class: bool,
    /// It is a class, or a method that is defined outside its class.
    pub sees_members: bool,
}

pub struct Declared<'a> {
    pub role: Role,
    pub scope: usize,
    pub is_member: bool,
    /// The offset from which it can be seen.
    pub from: usize,
    /// Where a loop starts whose next round may read it before that offset.
    pub loop_start: Option<usize>,
    /// Its type, or what it returns. Empty if the source does not say.
    pub type_text: &'a str,
    /// Its first value, or the last that it returns.
    pub value_text: &'a str,
    /// For an import, its full name.
    pub path: Vec<String>,
    /// For a function, its parameters.
    pub parameters: Range<usize>,
}

pub struct File<'a> {
    pub unit: &'a Unit,
    pub kinds: &'static Kinds,
    pub tokens: Vec<Token<'a>>,
    pub scopes: Vec<Scope>,
    pub declared: HashMap<&'a str, Vec<Declared<'a>>>,
    /// The modules of which it imports everything.
    pub opened: Vec<Vec<String>>,
    /// Its Java package.
    pub package: Vec<String>,
}

/// A node on the way down the tree, and what holds for its children.
#[derive(Clone, Copy)]
struct Step<'t> {
    node: Node<'t>,
    scope: usize,
    declaration: Option<Declaration<'t>>,
    is_tangled: bool,
    /// Where the outermost loop around it starts.
    loop_start: Option<usize>,
}

#[derive(Clone, Copy)]
struct Declaration<'t> {
    role: Role,
    node: Node<'t>,
    /// It may hold the type, as in Java.
    above: Node<'t>,
    scope: usize,
}

impl<'a> Declared<'a> {
    pub fn new(role: Role, scope: usize) -> Self {
        Self {
            role,
            scope,
            is_member: false,
            from: 0,
            loop_start: None,
            type_text: "",
            value_text: "",
            path: Vec::new(),
            parameters: 0..0,
        }
    }
}

impl<'a> File<'a> {
    /// `None` when it is too tangled to parse.
    pub fn read(unit: &'a Unit) -> Option<Self> {
        let mut file = Self {
            unit,
            kinds: kinds::of(&unit.language),
            tokens: Vec::new(),
            scopes: vec![Scope { outer: TOP, is_class: false, sees_members: false }],
            declared: HashMap::new(),
            opened: Vec::new(),
            package: Vec::new(),
        };
        if let Some(grammar) = unit.language.grammar {
            file.read_tree(grammar.parse(&unit.source.text)?.root_node());
            file.pair_brackets();
            if unit.language.conventions().is_lisp {
                file.read_forms();
            }
        }
        Some(file)
    }

    pub fn text_at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn text_before(&self, index: usize) -> &'a str {
        self.text_at(index.wrapping_sub(1))
    }

    pub fn open_scope(&mut self, outer: usize, is_class: bool, is_method: bool) -> usize {
        let sees_members = is_class || is_method || self.scopes[outer].sees_members;
        self.scopes.push(Scope { outer, is_class, sees_members });
        self.scopes.len() - 1
    }

    fn text_of(&self, node: Node) -> &'a str {
        self.unit.source.text.get(node.byte_range()).unwrap_or_default()
    }

    /// A cursor and no recursion: a student's nesting must not overflow our stack.
    fn read_tree(&mut self, root: Node) {
        let mut cursor = root.walk();
        let mut steps =
            vec![Step { node: root, scope: TOP, declaration: None, is_tangled: false, loop_start: None }];
        let mut first_of_import = None;
        let mut goes_on = cursor.goto_first_child();
        while goes_on {
            let (node, step) = (cursor.node(), self.step_into(cursor.node(), cursor.field_name(), &steps));
            if has(&self.kinds.imports, node.kind()) {
                first_of_import = Some((self.tokens.len(), node.end_byte()));
            }
            if !node.kind().ends_with("comment") {
                if cursor.goto_first_child() {
                    steps.push(step);
                    continue;
                }
                self.read_token(&step, steps[steps.len() - 1].node);
            }
            if let Some((first, _)) = first_of_import.take_if(|(_, end)| node.end_byte() >= *end) {
                self.read_import(first);
            }
            while goes_on && !cursor.goto_next_sibling() {
                steps.pop();
                goes_on = cursor.goto_parent() && !steps.is_empty();
            }
        }
    }

    fn step_into<'t>(&mut self, node: Node<'t>, field: Option<&str>, steps: &[Step<'t>]) -> Step<'t> {
        let (parent, above) = (steps[steps.len() - 1], steps[steps.len().saturating_sub(2)]);
        let (kinds, kind) = (self.kinds, parent.node.kind());
        let of_field = field.and_then(|field| kinds.declares.get(&format!("{kind}.{field}")));
        // `struct tm now;` declares no type.
        let only_names_type =
            kind.ends_with("_specifier") && parent.node.child_by_field_name("body").is_none();
        let declaration = match of_field.or(kinds.declares.get(kind)).filter(|_| !only_names_type) {
            Some(&role) => {
                let scope =
                    if matches!(role, Role::Function | Role::Type) { above.scope } else { parent.scope };
                Some(Declaration { role, node: parent.node, above: above.node, scope })
            }
            None => parent.declaration.filter(|_| {
                has(&kinds.patterns, kind) && field.is_none_or(|field| !NOT_DECLARED.contains(&field))
            }),
        };
        let is_of_prototype = kind == "function_declarator"
            && field == Some("parameters")
            && parent.declaration.is_none_or(|outer| outer.role != Role::Function);
        let is_class = has(&kinds.classes, node.kind());
        let scope = match node.is_named() && (is_class || is_of_prototype || has(&kinds.scopes, node.kind()))
        {
            true => {
                let head = node.child_by_field_name("declarator").map_or("", |head| self.text_of(head));
                let is_method = head.split('(').next().is_some_and(|name| name.contains("::"));
                self.open_scope(parent.scope, is_class, is_method)
            }
            false => parent.scope,
        };
        let is_loop = kinds.assigns_to_declare && matches!(node.kind(), "for_statement" | "while_statement");
        let loop_start = parent.loop_start.or(is_loop.then(|| node.start_byte()));
        Step { node, scope, declaration, is_tangled: parent.is_tangled || node.is_error(), loop_start }
    }

    fn read_token(&mut self, step: &Step, parent: Node) {
        let (kind, text) = (step.node.kind(), self.text_of(step.node));
        let is_after_dot = matches!(self.text_before(self.tokens.len()), "." | "->");
        // In Rust, `None` is a pattern that declares nothing.
        let is_constant = |declaration: &Declaration| {
            declaration.node.kind() == "match_arm" && text.starts_with(char::is_uppercase)
        };
        let place = match step.declaration.filter(|declaration| !is_constant(declaration)) {
            _ if !kind.ends_with("identifier") && kind != "symbol" => Place::NoName,
            Some(Declaration { role: Role::Label, .. }) => Place::Label,
            Some(declaration) => self.declare(step, parent, declaration, is_after_dot),
            None if step.is_tangled => Place::Tangled,
            None if kind == "statement_identifier" || parent.kind() == "field_designator" => Place::OwnByForm,
            None if kind == "field_identifier" && !is_after_dot => Place::OwnByForm,
            None => Place::Use,
        };
        self.tokens.push(Token {
            text,
            offset: step.node.start_byte(),
            scope: step.scope,
            partner: None,
            place,
        });
    }

    fn declare(&mut self, step: &Step, parent: Node, declaration: Declaration, is_after_dot: bool) -> Place {
        let (name, Declaration { mut role, node, above, scope }) = (step.node, declaration);
        let is_in_class = self.scopes[scope].is_class;
        if parent.kind() == "function_declarator" && role == Role::Variable {
            // A prototype leaves open whose the function is. In a C++ block, `vector<int> sum(n);` has the same form.
            match (is_in_class, scope != TOP && self.unit.language.conventions().extends_c) {
                (true, _) => role = Role::Function,
                (false, true) => {}
                (false, false) => return Place::Declaration,
            }
        }
        let part = |fields: &[&str], nodes: &[Node]| {
            let mut found = nodes
                .iter()
                .flat_map(|node| fields.iter().filter_map(|field| node.child_by_field_name(field)));
            found.next().map(|part| part.byte_range())
        };
        let text = |span: Option<Range<usize>>| {
            span.and_then(|span| self.unit.source.text.get(span)).unwrap_or_default()
        };
        let value = part(&["value", "right"], &[parent, node]);
        let typed = if node.kind() == "variable_declarator" { above } else { node };
        let is_member = is_in_class || is_after_dot || parent.kind() == "qualified_identifier";
        let is_hoisted = match self.kinds.assigns_to_declare {
            true => scope != TOP && !is_in_class && !node.kind().ends_with("parameters"),
            false => role != Role::Variable || is_member || scope == TOP,
        };
        let is_element = node.kind().starts_with("for_") || node.kind().contains("_for_");
        let returned = || text(Some(node.byte_range())).rsplit_once("return ").map_or("", |(_, value)| value);
        let value_text = match role {
            Role::Function => returned().lines().next().unwrap_or_default(),
            _ if is_element => "",
            _ => text(value.clone()),
        };
        if value_text.starts_with("lambda") {
            role = Role::Function;
        }
        let declared = Declared {
            is_member,
            loop_start: step.loop_start,
            from: if is_hoisted { 0 } else { value.as_ref().map_or(name.end_byte(), |value| value.end) },
            type_text: text(part(&["type", "return_type"], &[parent, typed])),
            value_text,
            parameters: part(&["parameters"], &[parent]).unwrap_or_default(),
            // `self.total = 0` declares a member, and no variable.
            ..Declared::new(role, if is_member && !is_in_class { usize::MAX } else { scope })
        };
        let at_top = (role == Role::Global)
            .then(|| Declared { from: usize::MAX, ..Declared::new(Role::Variable, TOP) });
        let namesakes = self.declared.entry(self.text_of(name)).or_default();
        let repeats =
            namesakes.iter().rev().take_while(|other| other.scope == declared.scope && other.role == role);
        if role != Role::Variable || repeats.count() < MOST_ASSIGNMENTS {
            namesakes.extend([declared].into_iter().chain(at_top));
        }
        Place::Declaration
    }

    fn pair_brackets(&mut self) {
        let mut open = Vec::new();
        for index in 0..self.tokens.len() {
            match self.tokens[index].text {
                "(" | "[" | "{" => open.push(index),
                ")" | "]" | "}" => {
                    if let Some(start) = open.pop() {
                        (self.tokens[start].partner, self.tokens[index].partner) = (Some(index), Some(start));
                    }
                }
                _ => {}
            }
        }
    }
}
