//! The tree-sitter grammars inside the binary.

use std::ops::ControlFlow;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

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
    pub(super) fn tables(self) -> tree_sitter::Language {
        let tables = match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Racket => tree_sitter_racket::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        };
        tables.into()
    }

    /// `None` when the text is too tangled to parse within the budget.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&self.tables()).ok()?;
        let cpu_time = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let deadline = cpu_time() + PARSE_BUDGET;
        let mut within_budget = |_: &ParseState| {
            if cpu_time() > deadline { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        parser.parse_with_options(
            &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut within_budget)),
        )
    }
}
