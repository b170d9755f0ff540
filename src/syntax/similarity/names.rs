//! Tells the names that a student chose, which a copier can change, from those of a library.

/// Python's `object.member`, the only parent whose own field bears on a name.
pub const MEMBER: &str = "attribute";

/// A node on the way from the root to a token.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub kind: &'a str,
    /// What a name or a [`MEMBER`] is to its parent, or empty.
    pub field: &'a str,
    /// How many elements come before it in its parent, not counting punctuation and comments.
    pub position: usize,
    /// In a Racket list, the symbol that it starts with, or empty.
    pub head: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Introduces the name.
    Declaration,
    /// A function, type or member: a library's, unless the work declares it.
    Reference,
    Variable,
}

/// The role of the name at the end of `path`.
pub fn role(is_lisp: bool, path: &[Step]) -> Role {
    const OUTSIDE: Step = Step { kind: "", field: "", position: 0, head: "" };
    let nearest = std::array::from_fn(|up| path.iter().rev().nth(up).copied().unwrap_or(OUTSIDE));
    if is_lisp { role_in_lists(nearest) } else { role_in_syntax(nearest) }
}

fn role_in_syntax([name, parent, grandparent, _]: [Step; 4]) -> Role {
    match (parent.kind, name.field) {
        ("method_invocation" | "scoped_identifier" | "scoped_type_identifier", "name")
        | ("qualified_identifier" | "template_function" | "template_type" | "template_method", "name") => {
            Role::Reference
        }
        ("keyword_argument", "name") => Role::Variable,
        (MEMBER, "attribute") if parent.field == "left" && grandparent.kind == "assignment" => {
            Role::Declaration
        }
        (_, "name" | "declarator" | "alias" | "pattern")
        | ("assignment" | "for_statement" | "for_in_clause", "left")
        | ("parameters" | "lambda_parameters" | "typed_parameter" | "closure_parameters", "")
        | ("type_parameter" | "type_parameter_declaration" | "reference_declarator", "") => Role::Declaration,
        (_, "function" | "field" | "attribute" | "macro") => Role::Reference,
        _ if name.kind == "type_identifier" => Role::Reference,
        _ => Role::Variable,
    }
}

fn role_in_lists([name, parent, grandparent, great_grandparent]: [Step; 4]) -> Role {
    let defines = |form: &str| form.starts_with("define") || matches!(form, "struct" | "lambda" | "λ");
    let binds = |form: &str| {
        matches!(form.split(['*', '/', '-']).next(), Some("let" | "letrec" | "for" | "do"))
            && form != "for-each"
    };
    let is_defined = name.position == 1 && (defines(parent.head) || parent.head == "let");
    let is_in_signature = parent.position == 1 && defines(grandparent.head);
    // A named `let` and `for/fold` have bindings in second place.
    let last_bindings = if matches!(great_grandparent.head, "let" | "for/fold") { 2 } else { 1 };
    let is_bound = name.position == 0
        && binds(great_grandparent.head)
        && grandparent.head.is_empty()
        && grandparent.position <= last_bindings;
    let is_field = matches!(grandparent.head, "struct" | "define-struct");
    if is_defined || is_in_signature || is_field || is_bound {
        Role::Declaration
    } else if name.position == 0 {
        Role::Reference
    } else {
        Role::Variable
    }
}

/// The structures that a Racket name could derive from: `make-point`, `point?` and `set-point-x!`
/// all change when `point` is renamed.
pub fn possible_structures(name: &str) -> impl Iterator<Item = &str> {
    const MOST_WORDS: usize = 4;
    let stem = name.strip_prefix("make-").or_else(|| name.strip_prefix("set-")).unwrap_or(name);
    stem.match_indices(['-', '?']).take(MOST_WORDS).map(move |(end, _)| &stem[..end]).chain([stem])
}

/// Whether the Racket symbol at the end of `path` names a new structure.
pub fn names_structure(path: &[Step]) -> bool {
    matches!(path, [.., Step { head: "struct" | "define-struct", .. }, Step { position: 1, .. }])
}
