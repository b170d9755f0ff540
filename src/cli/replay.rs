use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Shared, output, solve};
use base::finding::Verdict;
use base::{files, text};
use engine::grade::SCHEMA;
use engine::report;
use engine::report::EvidenceJson;
use engine::report::text::{BAD, GOOD, paint, paint_lines, sentence};

#[derive(clap::Args)]
#[command(about = builtin::REPLAY_ABOUT, after_help = builtin::REPLAY_EXAMPLE)]
pub struct Arguments {
    board: PathBuf,
    /// The answer [default: stdin]
    solution: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (as_json, lang) = (shared.wants_json()?, shared.lang());
        let board = files::read_text(&self.board)?;
        let (answer, _) = solve::read_input(self.solution.as_deref())?;
        let failure = builtin::replay(&board, text::clean(&answer).as_bytes())
            .with_context(|| self.board.display().to_string())?;
        output::print(&match (&failure, as_json) {
            (None, true) => report::json(
                &json!({"schema": SCHEMA, "verdict": Verdict::Pass, "cause": null, "message": words!(lang, "replay.right")}),
            )?,
            (None, false) => format!("{}\n", paint(GOOD, words!(lang, "replay.right"))),
            (Some(failure), true) => report::json(&json!({
                "schema": SCHEMA, "verdict": failure.verdict, "cause": failure.cause,
                "message": failure.message.words(lang), "evidence": EvidenceJson::of(failure, lang),
            }))?,
            (Some(failure), false) => {
                let drawings = paint_lines(&report::explain(failure, lang));
                let verdict = paint(BAD, words!(lang, "replay.wrong"));
                format!("{}{drawings}{verdict}\n", sentence(failure.message.words(lang)))
            }
        })?;
        Ok(failure.is_none())
    }
}
