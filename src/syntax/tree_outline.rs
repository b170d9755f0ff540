//! The outline of a source, from its syntax tree.

use tree_sitter::Node;

use super::c_outline::declared_name;
use super::grammar::Grammar;
use super::outline::{DefinitionKind, Outline};
use super::tree_reader::Reader;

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

/// `None` when the text is too tangled to parse.
pub fn read(grammar: Grammar, path: &str, source: &str) -> Option<Outline> {
    let tree = grammar.parse(source)?;
    let mut reader = Reader::new(grammar, path, source);
    // A cursor and no recursion: a student's nesting must not overflow our stack.
    let mut cursor = tree.walk();
    tree.root_node().named_children(&mut tree.walk()).for_each(|node| reader.visit_top_level(node));
    let mut disabled_until = 0;
    loop {
        let node = cursor.node();
        disabled_until = disabled_until.max(reader.end_of_disabled_code(node));
        let is_partly_enabled = node.end_byte() > disabled_until;
        if is_partly_enabled && reader.visit(node) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(reader.outline);
            }
        }
    }
}

impl Reader<'_> {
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

    /// Returns whether the node's children are code.
    fn visit(&mut self, node: Node) -> bool {
        let kind = node.kind();
        if kind.ends_with("comment")
            || (kind == "quote" && node.is_named())
            || self.case_data.contains(&node.id())
        {
            return false;
        }
        if self.is_quasiquoted(node, kind) {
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
                let name = field("left").filter(|name| name.kind() == "identifier");
                self.define(node, name, DefinitionKind::Value);
            }
            (_, "preproc_arg") => self.mention_words_of_macro(node),
            (_, "preproc_include") => self.import_header(node),
            (Grammar::Python, "import_statement" | "import_from_statement") => self.import_modules(node),
            (Grammar::Rust, "mod_item") if field("body").is_none() => {
                let name = field("name").map_or("", |name| self.text(name));
                let parent = base::files::stem_of(self.path);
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
}

/// Whether a leaf is a name or a keyword. Grammars give keywords such as `float` and `this` kinds of their own.
fn is_word(kind: &str, text: &str) -> bool {
    const DATA_KINDS: [&str; 10] =
        ["string", "char", "literal", "escape", "preproc", "format", "lang", "keyword", "regex", "ERROR"];
    let is_data = || kind != text && DATA_KINDS.iter().any(|data| kind.contains(data));
    let is_spelled = text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !text.contains(['"', ' ']);
    !text.is_empty()
        && (kind.ends_with("identifier")
            || kind == "symbol"
            || text == "null" && kind == "null_literal"
            || is_spelled && !is_data())
}
