//! The tree-sitter grammars inside the binary. All else that differs between them is in `shipped/grammars.toml`.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Query, Tree};

use super::conventions::Conventions;
use super::registry::merged;

pub const GRAMMARS: usize = 6;
/// A real program parses in milliseconds, but error recovery can take quadratic time. This is CPU
/// time, so that load cannot change a result.
const PARSE_BUDGET: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grammar {
    C,
    Cpp,
    Python,
    Racket,
    Java,
    Rust,
}

impl Grammar {
    /// Its parser's tables, and its queries for colour.
    fn parts(self) -> (tree_sitter::Language, &'static [&'static str]) {
        use {tree_sitter_c as c, tree_sitter_cpp as cpp, tree_sitter_java as java};
        use {tree_sitter_python as python, tree_sitter_racket as racket, tree_sitter_rust as rust};
        match self {
            Self::C => (c::LANGUAGE.into(), &[c::HIGHLIGHT_QUERY]),
            Self::Cpp => (cpp::LANGUAGE.into(), &[c::HIGHLIGHT_QUERY, cpp::HIGHLIGHT_QUERY]),
            Self::Python => (python::LANGUAGE.into(), &[python::HIGHLIGHTS_QUERY]),
            Self::Racket => (racket::LANGUAGE.into(), &[racket::HIGHLIGHTS_QUERY]),
            Self::Java => (java::LANGUAGE.into(), &[java::HIGHLIGHTS_QUERY]),
            Self::Rust => (rust::LANGUAGE.into(), &[rust::HIGHLIGHTS_QUERY]),
        }
    }

    /// Compiling it takes tens of milliseconds, so grading uses no query.
    pub(crate) fn colour_query(self) -> Option<&'static Query> {
        static QUERIES: [OnceLock<Option<Query>>; GRAMMARS] = [const { OnceLock::new() }; GRAMMARS];
        let (tables, queries) = self.parts();
        QUERIES[self as usize].get_or_init(|| Query::new(&tables, &queries.concat()).ok()).as_ref()
    }

    /// `None` when the text is too tangled to parse within the budget. What a rerun would reach goes through
    /// [`crate::Parses`], and a test holds it to that.
    pub(crate) fn parse(self, text: &str) -> Option<Tree> {
        debug_assert!(std::env::var_os("GABARITO_NO_PARSING").is_none(), "a source was parsed");
        let mut parser = Parser::new();
        parser.set_language(&self.parts().0).ok()?;
        let cpu_time = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let deadline = cpu_time() + PARSE_BUDGET;
        let mut within_budget = |_: &ParseState| {
            if cpu_time() > deadline { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = Some(ParseOptions::new().progress_callback(&mut within_budget));
        parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, options)
    }
}

/// Visits the nodes in the order of the text, and the children of those for which `visit` gives true. It has no
/// recursion, since a student's nesting must not overflow our stack.
pub fn walk(tree: &Tree, mut visit: impl FnMut(Node) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

pub fn conventions_of(grammar: Option<Grammar>) -> &'static Conventions {
    static READ: [OnceLock<Conventions>; GRAMMARS + 1] = [const { OnceLock::new() }; GRAMMARS + 1];
    READ[grammar.map_or(GRAMMARS, |grammar| grammar as usize)]
        .get_or_init(|| table_of(grammar, include_str!("shipped/grammars.toml")))
}

/// `file` is a shipped one, with a table for each grammar as in `shipped/grammars.toml`.
pub fn table_of<T: DeserializeOwned>(grammar: Option<Grammar>, file: &str) -> T {
    let mut tables: BTreeMap<String, Table> = toml::from_str(file).expect("checked by a test");
    let name = grammar.and_then(|grammar| Value::try_from(grammar).ok()).unwrap_or("plain".into());
    let mut take = |name: &Value| name.as_str().and_then(|name| tables.remove(name)).unwrap_or_default();
    let mut own = take(&name);
    let like = own.remove("like").map(|other| take(&other)).unwrap_or_default();
    merged(merged(take(&"any".into()), like), own).try_into().expect("checked by a test")
}

#[cfg(test)]
mod tests {
    use crate::Languages;

    /// A new version of a grammar may rename a kind, and its table would then miss it in silence.
    #[test]
    fn each_table_loads_and_names_only_kinds_that_its_grammar_has() {
        for language in Languages::shipped().iter() {
            let known = language.conventions();
            assert!(known.exits.iter().chain(&known.main_guard).all(|(own, _)| own.compiled().is_ok()));
            for kind in known.outline.keys().chain(known.tokens.keys()).chain(&known.top_statements) {
                assert_ne!(language.grammar.unwrap().parts().0.id_for_node_kind(kind, true), 0, "{kind}");
            }
        }
    }
}
