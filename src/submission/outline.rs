//! What a source file defines, mentions and imports. Comments and strings do not count.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::language::{Language, Source};

#[derive(Default)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    /// Names and keywords, in order, without the names that definitions introduce.
    pub mentions: Vec<Mention>,
    /// Paths, relative to the file, at which what it imports may be.
    pub imports: Vec<String>,
    /// C variables that it defines for other files, and those that it expects of them.
    pub globals: Vec<String>,
    pub externs: Vec<String>,
}

pub struct Definition {
    pub name: String,
    pub line: usize,
    pub span: Range<usize>,
    /// Not inside another definition.
    pub outermost: bool,
}

pub struct Mention {
    pub name: String,
    pub line: usize,
    pub offset: usize,
}

struct Reader<'a> {
    source: &'a Source,
    outline: Outline,
    /// Where the name of the latest definition starts.
    defined_at: usize,
    /// Where the latest outermost definition ends.
    inside_until: usize,
    /// Open quasiquotes (true) and unquotes (false), each with where it ends.
    quoting: Vec<(usize, bool)>,
    /// The ids of the lists of symbols that head a Racket `case` clause.
    case_data: HashSet<usize>,
}

impl Outline {
    pub fn of(source: &Source) -> Option<Self> {
        let tree = source.parse()?;
        let mut reader = Reader {
            source,
            outline: Self::default(),
            defined_at: usize::MAX,
            inside_until: 0,
            quoting: Vec::new(),
            case_data: HashSet::new(),
        };
        // A cursor and no recursion: a student's nesting must not overflow our stack.
        let mut cursor = tree.walk();
        let mut dead_until = 0;
        loop {
            let node = cursor.node();
            dead_until = dead_until.max(reader.end_of_disabled_code(node));
            let partly_alive = node.end_byte() > dead_until;
            if partly_alive && reader.visit(node) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Some(reader.outline);
                }
            }
        }
    }

    pub fn mentions_within(&self, span: &Range<usize>) -> &[Mention] {
        let index = |offset| self.mentions.partition_point(|mention| mention.offset < offset);
        &self.mentions[index(span.start)..index(span.end)]
    }
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.text.get(node.byte_range()).unwrap_or_default()
    }

    /// `#if 0` is how C programmers comment out a block. Zero for any other node.
    fn end_of_disabled_code(&self, node: Node) -> usize {
        if node.kind() != "preproc_if"
            || node.child_by_field_name("condition").is_none_or(|test| self.text(test) != "0")
        {
            return 0;
        }
        node.child_by_field_name("alternative").map_or(node.end_byte(), |other| other.start_byte())
    }

    /// Returns whether the node's children are code.
    fn visit(&mut self, node: Node) -> bool {
        let kind = node.kind();
        if kind.ends_with("comment")
            || (kind == "quote" && node.is_named())
            || self.case_data.contains(&node.id())
        {
            return false;
        }
        while self.quoting.pop_if(|(end, _)| *end <= node.start_byte()).is_some() {}
        if matches!(kind, "quasiquote" | "unquote" | "unquote_splicing") {
            self.quoting.push((node.end_byte(), kind == "quasiquote"));
        }
        if self.quoting.last().is_some_and(|(_, is_data)| *is_data) {
            return true;
        }
        let field = |name| node.child_by_field_name(name);
        match (self.source.language, kind) {
            (Language::Racket, "list") => return self.visit_form(node),
            (Language::C | Language::Cpp, "function_definition") => self.define(node, declared_name(node)),
            (Language::C | Language::Cpp, "declaration") => self.declare_variables(node),
            // A table of functions is one more way to reach them.
            (Language::Python, "assignment") if node.start_byte() >= self.inside_until => {
                self.define(node, field("left").filter(|name| name.kind() == "identifier"));
            }
            (_, "preproc_arg") => self.mention_words_of_macro(node),
            (_, "preproc_include") => {
                let quoted =
                    field("path").and_then(|path| self.text(path).strip_prefix('"')?.strip_suffix('"'));
                self.outline.imports.extend(quoted.map(String::from));
            }
            (Language::Python, "import_statement" | "import_from_statement") => self.import_modules(node),
            (Language::Rust, "mod_item") if field("body").is_none() => {
                let name = field("name").map_or("", |name| self.text(name));
                let parent = crate::files::stem_of(&self.source.path);
                self.outline.imports.extend([
                    format!("{name}.rs"),
                    format!("{name}/mod.rs"),
                    format!("{parent}/{name}.rs"),
                ]);
            }
            (
                _,
                "function_definition"
                | "class_definition"
                | "function_item"
                | "preproc_def"
                | "preproc_function_def"
                | "method_declaration"
                | "class_declaration"
                | "interface_declaration"
                | "enum_declaration"
                | "record_declaration",
            ) => self.define(node, field("name")),
            _ => {}
        }
        let is_keyword = !node.is_named() && kind.chars().all(|letter| letter.is_ascii_alphabetic());
        if node.child_count() == 0 && (kind.ends_with("identifier") || kind == "symbol" || is_keyword) {
            self.mention(self.text(node), node.start_position().row + 1, node.start_byte());
        }
        true
    }

    fn mention(&mut self, name: &str, line: usize, offset: usize) {
        if offset == self.defined_at || name.is_empty() {
            return;
        }
        if self.source.language == Language::Java && name.starts_with(char::is_uppercase) {
            self.outline.imports.push(format!("{name}.java"));
        }
        self.outline.mentions.push(Mention { name: name.into(), line, offset });
    }

    fn define(&mut self, node: Node, name: Option<Node>) {
        let Some(name) = name else { return };
        let outermost = node.start_byte() >= self.inside_until;
        self.inside_until = self.inside_until.max(node.end_byte());
        self.defined_at = name.start_byte();
        let line = name.start_position().row + 1;
        self.outline.definitions.push(Definition {
            name: self.text(name).into(),
            line,
            span: node.byte_range(),
            outermost,
        });
    }

    fn declare_variables(&mut self, declaration: Node) {
        let text = self.text(declaration);
        let mut cursor = declaration.walk();
        let declarators = declaration.children_by_field_name("declarator", &mut cursor);
        let names: Vec<_> =
            declarators.filter_map(declared_name).map(|name| self.text(name).to_owned()).collect();
        if text.starts_with("extern") {
            self.outline.externs.extend(names);
        } else if declaration.start_byte() >= self.inside_until
            && !text.starts_with("static")
            && !text.ends_with(");")
        {
            self.outline.globals.extend(names);
        }
    }

    /// The grammar leaves a macro's body as plain text.
    fn mention_words_of_macro(&mut self, body: Node) {
        static PIECE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|(?s:/\*.*?\*/)|\b([A-Za-z_]\w*)"#)
                .expect("a fixed pattern")
        });
        for word in PIECE.captures_iter(self.text(body)).filter_map(|piece| piece.get(1)) {
            self.mention(word.as_str(), body.start_position().row + 1, body.start_byte() + word.start());
        }
    }

    fn import_modules(&mut self, statement: Node) {
        let path = |node: Node| {
            let dotted = self.text(node.child_by_field_name("name").unwrap_or(node));
            dotted.trim_start_matches('.').replace('.', "/")
        };
        let package = statement.child_by_field_name("module_name").map(path).unwrap_or_default();
        let names: Vec<_> =
            statement.children_by_field_name("name", &mut statement.walk()).map(path).collect();
        for module in names.iter().map(|name| format!("{package}/{name}")).chain([package.clone()]) {
            let mut prefix = String::new();
            for part in module.split('/').filter(|part| !part.is_empty()).take(16) {
                self.outline
                    .imports
                    .extend([format!("{prefix}{part}.py"), format!("{prefix}{part}/__init__.py")]);
                prefix += &format!("{part}/");
            }
        }
    }

    fn visit_form(&mut self, list: Node) -> bool {
        let (Some(head), Some(mut subject)) = (list.named_child(0), list.named_child(1)) else { return true };
        match self.text(head) {
            "quote" => return false,
            "case" => {
                let data: Vec<_> = list
                    .named_children(&mut list.walk())
                    .skip(2)
                    .filter_map(|clause| clause.named_child(0))
                    .collect();
                self.case_data.extend(data.iter().map(Node::id));
            }
            // Unit tests are no part of the program.
            "module+" | "module*" | "module" if self.text(subject) == "test" => return false,
            "require" | "include" => {
                let quoted = self.text(list).split('"').skip(1).step_by(2);
                self.outline.imports.extend(quoted.take(200).map(String::from));
            }
            "define" | "define/contract" | "define/match" | "define-syntax" | "define-syntax-rule" => {
                while let Some(inner) = subject.named_child(0).filter(|_| subject.kind() == "list") {
                    subject = inner;
                }
                self.define(list, Some(subject));
            }
            _ => {}
        }
        true
    }
}

/// The name at the bottom of a C declarator such as `**f(int)`.
fn declared_name(mut node: Node) -> Option<Node> {
    while node.child_count() > 0 {
        let inner = node.child_by_field_name("declarator").or_else(|| node.child_by_field_name("name"));
        node = inner.or_else(|| node.named_child(0))?;
    }
    Some(node)
}
