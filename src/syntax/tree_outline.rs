//! The outline of a source, from its syntax tree.

use serde::Deserialize;
use tree_sitter::Node;

use super::c_outline::declared_name;
use super::grammar::{Grammar, conventions_of, walk};
use super::outline::{DefinitionKind, Outline};
use super::tree_reader::Reader;

/// What a kind of node adds to an outline.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Meaning {
    Function,
    Type,
    Value,
    Assignment,
    DottedImport,
    Module,
    Form,
    CFunction,
    CVariables,
    Typedef,
    TypeWithBody,
    Namespace,
    MacroBody,
    Include,
}

/// `None` when the text is too tangled to parse.
pub fn read(grammar: Grammar, path: &str, source: &str) -> Option<Outline> {
    let tree = grammar.parse(source)?;
    let mut reader = Reader::new(conventions_of(Some(grammar)), path, source);
    if reader.conventions.runs_top_level {
        let acts = if reader.conventions.is_lisp { Reader::form_acts } else { Reader::statement_acts };
        for node in tree.root_node().named_children(&mut tree.walk()) {
            reader.outline.starts |= acts(&mut reader, node);
        }
    }
    let mut disabled_until = 0;
    walk(&tree, |node| {
        disabled_until = disabled_until.max(reader.end_of_disabled_code(node));
        let is_partly_enabled = node.end_byte() > disabled_until;
        is_partly_enabled && reader.visit(node)
    });
    Some(reader.outline)
}

impl Reader<'_> {
    /// Whether a statement at the top level does more than define or import. A call of `main` is noted.
    fn statement_acts(&mut self, node: Node) -> bool {
        let Some(head) = node.named_child(0).filter(|_| node.kind() == "expression_statement") else {
            return node.kind().ends_with("_statement") && !node.kind().contains("import");
        };
        if head.child_by_field_name("function").is_some_and(|called| self.text(called) == "main") {
            self.outline.mains.push(node.byte_range());
        }
        !matches!(head.kind(), "assignment" | "string")
    }

    /// Returns whether the node's children are code.
    fn visit(&mut self, node: Node) -> bool {
        let kind = node.kind();
        let is_data = (kind == "quote" && node.is_named()) || self.case_data.contains(&node.id());
        if is_data || kind.ends_with("comment") {
            return false;
        }
        if self.is_quasiquoted(node, kind) {
            return true;
        }
        let field = |name| node.child_by_field_name(name);
        let name = || field("name").map_or("", |name| self.text(name));
        match self.conventions.outline.get(kind) {
            Some(Meaning::Function) => self.define(node, field("name"), DefinitionKind::Function),
            Some(Meaning::Type) => self.define(node, field("name"), DefinitionKind::Type),
            Some(Meaning::Value) => self.define(node, field("name"), DefinitionKind::Value),
            Some(Meaning::Assignment) if node.start_byte() >= self.inside_until => {
                let name = field("left").filter(|name| name.kind() == "identifier");
                self.define(node, name, DefinitionKind::Value);
            }
            Some(Meaning::DottedImport) => self.import_modules(node),
            Some(Meaning::Module) if field("body").is_none() => {
                let (name, parent) = (name(), base::files::stem_of(self.path));
                let fill = |file: &String| file.replace("{name}", name).replace("{parent}", &parent);
                self.outline.imports.extend(self.conventions.module_files.iter().map(fill));
            }
            Some(Meaning::Form) => return self.visit_form(node),
            Some(Meaning::CFunction) => self.define_c_function(node),
            Some(Meaning::CVariables) => self.declare_variables(node),
            Some(Meaning::Typedef) => self.define(node, declared_name(node), DefinitionKind::Type),
            Some(Meaning::TypeWithBody) => {
                self.define(node, field("body").and(field("name")), DefinitionKind::Type)
            }
            Some(Meaning::Namespace) => self.namespaces.push((node.end_byte(), name())),
            Some(Meaning::MacroBody) => self.mention_words_of_macro(node),
            Some(Meaning::Include) => self.import_header(node),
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
                prefix += part;
                self.outline.imports.extend([format!("{prefix}.py"), format!("{prefix}/__init__.py")]);
                prefix.push('/');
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
