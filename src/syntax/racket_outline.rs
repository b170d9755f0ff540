//! The parts of an outline that only Racket has: its forms, and lists that are data.

use tree_sitter::Node;

use super::outline::DefinitionKind;
use super::tree_reader::Reader;

impl Reader<'_> {
    /// Whether `node` is data in a quasiquote. It must be asked of the nodes in their order.
    pub fn is_quasiquoted(&mut self, node: Node, kind: &str) -> bool {
        while self.quoting.pop_if(|(end, _)| *end <= node.start_byte()).is_some() {}
        if matches!(kind, "quasiquote" | "unquote" | "unquote_splicing") {
            self.quoting.push((node.end_byte(), kind == "quasiquote"));
        }
        self.quoting.last().is_some_and(|(_, is_data)| *is_data)
    }

    /// Whether a form at the top level does more than define or import. A call of `main` is noted.
    pub fn form_acts(&mut self, node: Node) -> bool {
        let Some(head) = node.named_child(0).filter(|_| node.kind() == "list") else { return false };
        match self.text(head) {
            "require" | "provide" | "struct" => false,
            "module+" | "module*" | "module" => {
                node.named_child(1).is_some_and(|name| self.text(name) != "test")
            }
            form => {
                self.outline.mains.extend((form == "main").then(|| node.byte_range()));
                !form.starts_with("define")
            }
        }
    }

    /// Returns whether the list's elements are code.
    pub fn visit_form(&mut self, list: Node) -> bool {
        let (Some(head), Some(mut subject)) = (list.named_child(0), list.named_child(1)) else { return true };
        match self.text(head) {
            "quote" => return false,
            "case" => {
                for clause in list.named_children(&mut list.walk()).skip(2) {
                    self.case_data.extend(clause.named_child(0).map(|data| data.id()));
                }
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
