//! The outline of a source, from its syntax tree.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::grammar::Grammar;
use super::outline::{Definition, DefinitionKind, Mention, Outline};

struct Reader<'a> {
    grammar: Grammar,
    path: &'a str,
    source: &'a str,
    outline: Outline,
    /// Where the names that definitions introduce start.
    defined_at: HashSet<usize>,
    /// Where the latest outermost definition ends.
    inside_until: usize,
    /// Open C++ namespaces, each with where it ends.
    namespaces: Vec<(usize, &'a str)>,
    /// Open quasiquotes (true) and unquotes (false), each with where it ends.
    quoting: Vec<(usize, bool)>,
    /// The ids of the lists of symbols that head a Racket `case` clause.
    case_data: HashSet<usize>,
}

/// `None` when the text is too tangled to parse.
pub fn read(grammar: Grammar, path: &str, source: &str) -> Option<Outline> {
    let tree = grammar.parse(source)?;
    let mut reader = Reader {
        grammar,
        path,
        source,
        outline: Outline::default(),
        defined_at: HashSet::new(),
        inside_until: 0,
        namespaces: Vec::new(),
        quoting: Vec::new(),
        case_data: HashSet::new(),
    };
    // A cursor and no recursion: a student's nesting must not overflow our stack.
    let mut cursor = tree.walk();
    tree.root_node().named_children(&mut tree.walk()).for_each(|node| reader.visit_top_level(node));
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

impl<'a> Reader<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// Python and Racket have no `main` of their own: a file starts by doing more than defining things.
    fn visit_top_level(&mut self, node: Node) {
        let head = node.named_child(0);
        self.outline.starts |= match (self.grammar, node.kind(), head) {
            (Grammar::Python, "expression_statement", Some(head)) => {
                if head.child_by_field_name("function").is_some_and(|called| self.text(called) == "main") {
                    self.outline.mains.push(node.byte_range());
                }
                !matches!(head.kind(), "assignment" | "string")
            }
            (Grammar::Python, kind, _) => kind.ends_with("_statement") && !kind.contains("import"),
            (Grammar::Racket, "list", Some(head)) => match self.text(head) {
                "require" | "provide" | "struct" => false,
                "module+" | "module*" | "module" => {
                    node.named_child(1).is_some_and(|name| self.text(name) != "test")
                }
                form => {
                    self.outline.mains.extend((form == "main").then(|| node.byte_range()));
                    !form.starts_with("define")
                }
            },
            _ => false,
        };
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
        match (self.grammar, kind) {
            (Grammar::Racket, "list") => return self.visit_form(node),
            (Grammar::C | Grammar::Cpp, "function_definition") => self.define_c_function(node),
            (Grammar::C | Grammar::Cpp, "declaration") => self.declare_variables(node),
            (Grammar::Cpp, "namespace_definition") => {
                self.namespaces.push((node.end_byte(), field("name").map_or("", |name| self.text(name))));
            }
            // A table of functions is one more way to reach them.
            (Grammar::Python, "assignment") if node.start_byte() >= self.inside_until => {
                self.define(
                    node,
                    field("left").filter(|name| name.kind() == "identifier"),
                    DefinitionKind::Value,
                );
            }
            (_, "preproc_arg") => self.mention_words_of_macro(node),
            (_, "preproc_include") => {
                let quoted =
                    field("path").and_then(|path| self.text(path).strip_prefix('"')?.strip_suffix('"'));
                // With `-Iinclude`, a program's own header may stand in angle brackets too.
                let angled =
                    field("path").and_then(|path| self.text(path).strip_prefix('<')?.strip_suffix('>'));
                let is_own = |name: &&str| name.contains(".h") && !is_system_header(name);
                self.outline.imports.extend(quoted.or(angled.filter(is_own)).map(String::from));
            }
            (Grammar::Python, "import_statement" | "import_from_statement") => self.import_modules(node),
            (Grammar::Rust, "mod_item") if field("body").is_none() => {
                let name = field("name").map_or("", |name| self.text(name));
                let parent = crate::files::stem_of(self.path);
                self.outline.imports.extend([
                    format!("{name}.rs"),
                    format!("{name}/mod.rs"),
                    format!("{parent}/{name}.rs"),
                ]);
            }
            (_, "function_definition" | "function_item" | "method_declaration") => {
                self.define(node, field("name"), DefinitionKind::Function)
            }
            (
                _,
                "preproc_def" | "preproc_function_def" | "const_item" | "static_item" | "macro_definition",
            ) => self.define(node, field("name"), DefinitionKind::Value),
            (_, "type_definition") => self.define(node, declared_name(node), DefinitionKind::Type),
            (_, "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier") => {
                self.define(node, field("body").and(field("name")), DefinitionKind::Type)
            }
            (_, kind) if TYPE_DEFINITIONS.contains(&kind) => {
                self.define(node, field("name"), DefinitionKind::Type)
            }
            _ => {}
        }
        if node.child_count() == 0 && is_word(kind, self.text(node)) {
            self.mention(self.text(node), node.start_position().row + 1, node.start_byte());
        }
        true
    }

    fn mention(&mut self, name: &str, line: usize, offset: usize) {
        if !self.defined_at.contains(&offset) {
            self.outline.mentions.push(Mention { name: name.into(), line, offset });
        }
    }

    fn define(&mut self, node: Node, name: Option<Node>, kind: DefinitionKind) {
        let Some(name) = name else { return };
        let outermost = node.start_byte() >= self.inside_until;
        self.inside_until = self.inside_until.max(node.end_byte());
        self.defined_at.insert(name.start_byte());
        let modifiers = self.source.get(node.start_byte()..name.start_byte()).unwrap_or_default();
        let has = |modifier| modifiers.split_whitespace().any(|word| word == modifier);
        let is_private = if self.grammar == Grammar::Java { !has("public") } else { has("static") };
        let is_entry = outermost || self.grammar == Grammar::Java;
        if self.text(name) == "main"
            && kind == DefinitionKind::Function
            && is_entry
            && self.has_main_function()
        {
            self.outline.starts = true;
            self.outline.mains.push(name.byte_range());
        }
        self.outline.definitions.push(Definition {
            name: self.text(name).into(),
            signature: self.text(name).into(),
            kind,
            line: name.start_position().row + 1,
            span: node.byte_range(),
            outermost,
            is_private,
        });
    }

    fn has_main_function(&self) -> bool {
        !matches!(self.grammar, Grammar::Python | Grammar::Racket)
    }

    /// In C++, `A::area` is not `B::area`, and `print(int)` is not `print(double)`.
    fn define_c_function(&mut self, function: Node) {
        let Some(name) = declared_name(function) else { return };
        self.define(function, Some(name), DefinitionKind::Function);
        let mut declarators = std::iter::successors(Some(function), |node| inner_declarator(*node));
        let declarator = declarators.find(|node| node.kind() == "function_declarator");
        let Some(declarator) = declarator.filter(|_| self.grammar == Grammar::Cpp) else { return };
        while self.namespaces.pop_if(|(end, _)| *end <= function.start_byte()).is_some() {}
        let scopes: String = self.namespaces.iter().map(|(_, name)| format!("{name}::")).collect();
        let own_name = inner_declarator(declarator).map_or("", |name| self.text(name));
        let parameters = declarator.child_by_field_name("parameters").unwrap_or(declarator);
        let type_of = |parameter: Node| Some(self.text(parameter.child_by_field_name("type")?));
        let types: Vec<_> = parameters.named_children(&mut parameters.walk()).filter_map(type_of).collect();
        if let Some(definition) = self.outline.definitions.last_mut() {
            definition.signature = format!("{scopes}{own_name}({})", types.join(", "));
        }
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
                self.define(list, Some(subject), DefinitionKind::Function);
            }
            "struct" | "define-struct" => self.define(list, Some(subject), DefinitionKind::Type),
            _ => {}
        }
        true
    }
}

fn is_system_header(name: &str) -> bool {
    const OF_THE_COMPILER: [&str; 6] =
        ["stdarg.h", "stdatomic.h", "stdbool.h", "stddef.h", "float.h", "omp.h"];
    name.contains('/')
        || OF_THE_COMPILER.contains(&name)
        || std::path::Path::new("/usr/include").join(name).exists()
}

const TYPE_DEFINITIONS: [&str; 12] = [
    "class_definition",
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
    "alias_declaration",
    "struct_item",
    "enum_item",
    "union_item",
    "trait_item",
    "type_item",
];

/// Whether a leaf is a name or a keyword. Grammars give keywords such as `float` and `this` kinds of their own.
fn is_word(kind: &str, text: &str) -> bool {
    let is_data =
        ["string", "char", "literal", "escape", "preproc", "format", "lang", "keyword", "regex", "ERROR"]
            .iter()
            .any(|data| kind.contains(data) && kind != text);
    let is_spelled = text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !text.contains(['"', ' ']);
    !text.is_empty()
        && (kind.ends_with("identifier")
            || kind == "symbol"
            || text == "null" && kind == "null_literal"
            || is_spelled && !is_data)
}

fn inner_declarator(node: Node) -> Option<Node> {
    let inner = node.child_by_field_name("declarator").or_else(|| node.child_by_field_name("name"));
    inner.or_else(|| node.named_child(0))
}

/// The name at the bottom of a C declarator such as `**f(int)`.
fn declared_name(mut node: Node) -> Option<Node> {
    while node.child_count() > 0 && node.kind() != "operator_name" {
        node = inner_declarator(node)?;
    }
    Some(node)
}
