//! Turns source into the tokens that survive a change of layout, comments and names.

use std::collections::HashSet;

use serde::Deserialize;
use tree_sitter::Node;

use super::names::{self, Role, Step};
use super::trimming::trim;
use crate::grammar::{Grammar, conventions_of};
use crate::lexer::{Lexer, Piece};
use crate::{Conventions, Source, Syntax};

#[derive(Clone, Copy)]
pub struct Token {
    /// A hash of the text.
    pub text: u32,
    /// A name that the student was free to choose, whose text is no evidence.
    pub is_renamable: bool,
    pub starts_statement: bool,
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
    let sources: Vec<Source> = sources.iter().map(trim).collect();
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

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Ignored,
    /// Sets statements apart, and is no token itself: braces can be added at will.
    Separator,
    Name,
    /// One token, whose text counts.
    Verbatim,
    /// Its children are read, if it has any.
    Branch,
}

fn scan<'a>(source: &'a Source, vocabulary: &mut Vocabulary) -> Scan<'a> {
    match &source.syntax {
        Syntax::Grammar(grammar) => scan_tree(*grammar, source, vocabulary),
        Syntax::Plain(lexer) => scan_words(lexer, source),
    }
}

/// With no grammar, a word is the student's own unless it is a keyword or follows a dot, and each line is a statement.
fn scan_words<'a>(lexer: &Lexer, source: &'a Source) -> Scan<'a> {
    let mut scan = Scan::default();
    let (mut before, mut last_line) = ("", 0);
    for found in lexer.tokens(&source.text).into_iter().filter(|found| found.piece != Piece::Comment) {
        let is_word = found.piece == Piece::Word;
        let text = if is_word && lexer.ignore_case { found.text.to_lowercase() } else { found.text.into() };
        if !is_separator(found.text) {
            let is_first = found.line != last_line || is_separator(before);
            let is_fixed =
                lexer.keywords.contains(&text) || before == "." || (is_first && lexer.keywords.is_empty());
            scan.tokens.push(Token {
                text: hash(&text),
                is_renamable: is_word && !is_fixed,
                starts_statement: is_first,
                first_line: found.line as u32,
                last_line: (found.line + found.text.matches('\n').count()) as u32,
            });
        }
        (before, last_line) = (found.text, found.line);
    }
    scan
}

/// Walks with a cursor, as recursion would overflow the stack on deeply nested source.
fn scan_tree<'a>(grammar: Grammar, source: &'a Source, vocabulary: &mut Vocabulary) -> Scan<'a> {
    let mut scan = Scan::default();
    let Some(tree) = grammar.parse(&source.text) else { return scan };
    let (conventions, mut cursor) = (conventions_of(Some(grammar)), tree.walk());
    let mut path: Vec<Step> = Vec::new();
    let mut position = 0;
    let mut starts_statement = true;
    loop {
        let node = cursor.node();
        let kind = node.kind();
        let class = classify(conventions, node, kind);
        starts_statement |= class == Class::Separator || opens_statement(conventions, kind, path.len());
        if class == Class::Separator
            && is_separator(kind)
            && let Some(latest) = scan.tokens.last_mut()
        {
            // So that a passage takes in its closing braces.
            latest.last_line = node.end_position().row as u32 + 1;
        }
        if !matches!(class, Class::Ignored | Class::Separator) {
            // Asking for a field is slow.
            let field =
                if class == Class::Name || kind == names::MEMBER { cursor.field_name() } else { None };
            path.push(Step { kind, field: field.unwrap_or(""), position, head: "" });
            if class == Class::Branch && cursor.goto_first_child() {
                position = 0;
                continue;
            }
            let text = source.text.get(node.byte_range()).unwrap_or("");
            let is_modifier = class != Class::Name && conventions.modifiers.iter().any(|word| word == text);
            if !text.trim().is_empty() && !is_modifier {
                scan.tokens.push(Token {
                    text: hash(if conventions.is_lisp && text == "[" { "(" } else { text }),
                    is_renamable: class == Class::Name,
                    starts_statement: std::mem::take(&mut starts_statement),
                    first_line: node.start_position().row as u32 + 1,
                    last_line: node.end_position().row as u32 + 1,
                });
                if class == Class::Name {
                    scan.note_name(text, conventions.is_lisp, &mut path, vocabulary);
                }
            }
            path.pop();
            position += usize::from(node.is_named());
        }
        while !cursor.goto_next_sibling() {
            let Some(parent) = path.pop() else { return scan };
            cursor.goto_parent();
            position = parent.position + 1;
        }
    }
}

impl<'a> Scan<'a> {
    /// Records what the latest token, a name at the end of `path`, declares or refers to.
    fn note_name<'s>(&mut self, name: &'a str, is_lisp: bool, path: &mut [Step<'s>], known: &mut Vocabulary)
    where
        'a: 's,
    {
        let latest = self.tokens.len() - 1;
        let name_hash = self.tokens[latest].text;
        match names::role(is_lisp, path) {
            Role::Declaration => _ = known.declared.insert(name_hash),
            Role::Reference => {
                known.referenced.insert(name_hash);
                self.references.push((latest, name));
            }
            Role::Variable => {}
        }
        if names::names_structure(path) {
            known.structures.insert(name_hash);
        }
        if let (true, [.., list, Step { position: 0, .. }]) = (is_lisp, path) {
            list.head = name;
        }
    }
}

fn classify(conventions: &Conventions, node: Node, kind: &str) -> Class {
    match kind {
        "expression_statement" if is_docstring(node) => Class::Ignored,
        _ if node.is_named() => conventions.tokens.get(kind).copied().unwrap_or(Class::Branch),
        _ if node.is_missing() => Class::Ignored,
        // Runs of closing brackets look the same in every program.
        ")" | "]" if conventions.is_lisp => Class::Ignored,
        _ if is_separator(kind) => Class::Separator,
        // A value reads the same whether it is assigned, starts a variable, or is returned by a new function.
        "=" | "return" | "else" => Class::Separator,
        _ => Class::Verbatim,
    }
}

fn is_separator(text: &str) -> bool {
    matches!(text, ";" | "{" | "}")
}

/// For the statements that no `;` or brace sets apart.
fn opens_statement(conventions: &Conventions, kind: &str, depth: usize) -> bool {
    conventions.statements.iter().any(|ending| kind.ends_with(ending))
        || depth == 1 && (conventions.is_lisp || conventions.top_statements.iter().any(|top| top == kind))
}

fn is_docstring(statement: Node) -> bool {
    statement.child_count() == 1 && statement.child(0).is_some_and(|only| only.kind() == "string")
}

/// FNV-1a, which is the same on every run and machine.
fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
