//! Turns source into the tokens that survive a change of layout, comments and names.

use std::collections::HashSet;

use tree_sitter::Node;

use super::names::{self, Role, Step};
use crate::language::{Language, Source};

#[derive(Clone, Copy)]
pub struct Token {
    /// A hash of the text.
    pub text: u32,
    /// A name that the student was free to choose, whose text is no evidence.
    pub is_renamable: bool,
    pub first_line: u32,
    pub last_line: u32,
}

impl Token {
    /// Equal for two tokens that a renaming can turn into each other.
    pub fn shape(&self) -> u32 {
        if self.is_renamable { 0 } else { self.text }
    }
}

/// The names met in some sources, by their hashes.
#[derive(Default)]
pub struct Vocabulary {
    declared: HashSet<u32>,
    structures: HashSet<u32>,
    referenced: HashSet<u32>,
}

/// The tokens of each source. A name that the starter refers to is treated as the starter treats it,
/// so that the starter's code reads the same whatever a student adds to it or leaves out.
pub fn read(sources: &[Source], starter: &Vocabulary) -> (Vec<Vec<Token>>, Vocabulary) {
    let mut vocabulary = Vocabulary::default();
    let scans: Vec<Scan> = sources.iter().map(|source| scan(source, &mut vocabulary)).collect();
    let files = scans.into_iter().map(|Scan { mut tokens, references }| {
        for (index, name) in references {
            let token = &mut tokens[index];
            token.is_renamable = starter.declares(name, token.text)
                || (vocabulary.declares(name, token.text) && !starter.referenced.contains(&token.text));
        }
        tokens
    });
    (files.collect(), vocabulary)
}

impl Vocabulary {
    fn declares(&self, name: &str, name_hash: u32) -> bool {
        self.declared.contains(&name_hash)
            || (!self.structures.is_empty()
                && names::possible_structures(name).any(|stem| self.structures.contains(&hash(stem))))
    }
}

#[derive(Default)]
struct Scan<'a> {
    tokens: Vec<Token>,
    /// Tokens that cannot be settled before every declaration is known.
    references: Vec<(usize, &'a str)>,
}

#[derive(PartialEq)]
enum Class {
    Ignored,
    Name,
    Verbatim,
    Branch,
}

/// Walks with a cursor, as recursion would overflow the stack on deeply nested source.
fn scan<'a>(source: &'a Source, vocabulary: &mut Vocabulary) -> Scan<'a> {
    let mut scan = Scan::default();
    let Some(tree) = source.parse() else { return scan };
    let mut cursor = tree.walk();
    let mut path: Vec<Step> = Vec::new();
    let mut position = 0;
    loop {
        let node = cursor.node();
        let kind = node.kind();
        let class = classify(node, kind);
        if class != Class::Ignored {
            path.push(Step { kind, field: cursor.field_name().unwrap_or(""), position, head: "" });
            if class == Class::Branch && cursor.goto_first_child() {
                position = 0;
                continue;
            }
            let text = source.text.get(node.byte_range()).unwrap_or("");
            let mut token = Token {
                text: hash(text),
                is_renamable: false,
                first_line: node.start_position().row as u32 + 1,
                last_line: node.end_position().row as u32 + 1,
            };
            if class == Class::Name {
                token.is_renamable = true;
                match names::role(source.language, &path) {
                    Role::Declaration => _ = vocabulary.declared.insert(token.text),
                    Role::Reference => {
                        vocabulary.referenced.insert(token.text);
                        scan.references.push((scan.tokens.len(), text));
                    }
                    Role::Variable => {}
                }
                if names::names_structure(&path) {
                    vocabulary.structures.insert(token.text);
                }
                if let (Language::Racket, 0, [.., list, _]) = (source.language, position, &mut path[..]) {
                    list.head = text;
                }
            }
            if !text.trim().is_empty() {
                scan.tokens.push(token);
            }
            path.pop();
            position += 1;
        }
        while !cursor.goto_next_sibling() {
            let Some(parent) = path.pop() else { return scan };
            cursor.goto_parent();
            position = parent.position + 1;
        }
    }
}

fn classify(node: Node, kind: &str) -> Class {
    if !node.is_named() {
        // Braces and parentheses can be added at will, and the rest says nothing.
        let is_punctuation = matches!(kind, "(" | ")" | "{" | "}" | "[" | "]" | ";" | "," | "." | ":");
        return if is_punctuation || node.is_missing() { Class::Ignored } else { Class::Verbatim };
    }
    match kind {
        "comment" | "line_comment" | "block_comment" | "sexp_comment" | "line_continuation" => Class::Ignored,
        "preproc_include"
        | "using_declaration"
        | "import_declaration"
        | "package_declaration"
        | "import_statement"
        | "import_from_statement"
        | "use_declaration"
        | "extension" => Class::Ignored,
        "expression_statement" if is_docstring(node) => Class::Ignored,
        "string_literal" | "raw_string_literal" | "char_literal" | "character_literal" => Class::Verbatim,
        "string_content" => Class::Verbatim,
        "string_start" | "string_end" => Class::Ignored,
        // Python's strings have parts, some of them code; Racket's have only escapes.
        "string" if node.child(0).is_none_or(|first| first.kind() != "string_start") => Class::Verbatim,
        "identifier"
        | "field_identifier"
        | "type_identifier"
        | "statement_identifier"
        | "namespace_identifier"
        | "shorthand_field_identifier"
        | "symbol" => Class::Name,
        _ => Class::Branch,
    }
}

fn is_docstring(statement: Node) -> bool {
    statement.child_count() == 1 && statement.child(0).is_some_and(|only| only.kind() == "string")
}

/// FNV-1a, which is the same on every run and machine.
fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
