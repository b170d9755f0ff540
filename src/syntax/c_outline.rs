//! The parts of an outline that only C and C++ have: declarators, linkage and the preprocessor.

use regex::regex;
use tree_sitter::Node;

use super::outline::DefinitionKind;
use super::tree_reader::Reader;

impl Reader<'_> {
    /// `#if 0` is how C programmers comment out a block. Zero for any other node.
    pub fn end_of_disabled_code(&self, node: Node) -> usize {
        let is_zero = |test: Node| self.text(test) == "0";
        if node.kind() != "preproc_if" || !node.child_by_field_name("condition").is_some_and(is_zero) {
            return 0;
        }
        node.child_by_field_name("alternative").map_or(node.end_byte(), |other| other.start_byte())
    }

    /// In C++, `A::area` is not `B::area`, and `print(int)` is not `print(double)`.
    pub fn define_c_function(&mut self, function: Node) {
        let Some(name) = declared_name(function) else { return };
        self.define(function, Some(name), DefinitionKind::Function);
        let mut declarators = std::iter::successors(Some(function), |node| inner_declarator(*node));
        let declarator = declarators.find(|node| node.kind() == "function_declarator");
        let Some(declarator) = declarator.filter(|_| self.conventions.extends_c) else { return };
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

    pub fn declare_variables(&mut self, declaration: Node) {
        let text = self.text(declaration);
        let mut cursor = declaration.walk();
        let declarators = declaration.children_by_field_name("declarator", &mut cursor);
        let names: Vec<_> =
            declarators.filter_map(declared_name).map(|name| self.text(name).to_owned()).collect();
        let is_outermost = declaration.start_byte() >= self.inside_until;
        if text.starts_with("extern") {
            self.outline.externs.extend(names);
        } else if is_outermost && !text.starts_with("static") && !text.ends_with(");") {
            self.outline.globals.extend(names);
        }
    }

    /// The grammar leaves a macro's body as plain text.
    pub fn mention_words_of_macro(&mut self, body: Node) {
        let piece = regex!(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|(?s:/\*.*?\*/)|\b([A-Za-z_]\w*)"#);
        for word in piece.captures_iter(self.text(body)).filter_map(|piece| piece.get(1)) {
            self.mention(word.as_str(), body.start_position().row + 1, body.start_byte() + word.start());
        }
    }

    pub fn import_header(&mut self, include: Node) {
        let path = include.child_by_field_name("path").map_or("", |path| self.text(path));
        let between = |open: char, close: char| path.strip_prefix(open)?.strip_suffix(close);
        // With `-Iinclude`, a program's own header may stand in angle brackets too.
        let angled = between('<', '>').filter(|name| name.contains(".h") && !is_system_header(name));
        self.outline.imports.extend(between('"', '"').or(angled).map(String::from));
    }
}

pub fn is_system_header(name: &str) -> bool {
    const OF_THE_COMPILER: [&str; 6] =
        ["stdarg.h", "stdatomic.h", "stdbool.h", "stddef.h", "float.h", "omp.h"];
    name.contains('/')
        || OF_THE_COMPILER.contains(&name)
        || std::path::Path::new("/usr/include").join(name).exists()
}

fn inner_declarator(node: Node) -> Option<Node> {
    let inner = node.child_by_field_name("declarator").or_else(|| node.child_by_field_name("name"));
    inner.or_else(|| node.named_child(0))
}

/// The name at the bottom of a C declarator such as `**f(int)`.
pub fn declared_name(mut node: Node) -> Option<Node> {
    while node.child_count() > 0 && node.kind() != "operator_name" {
        node = inner_declarator(node)?;
    }
    Some(node)
}
