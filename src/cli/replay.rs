use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Shared, output, solve};
use crate::judge::{Failure, Verdict};
use crate::report::text::{BAD, GOOD, paint, paint_lines, sentence};
use crate::{exercises, files, report, text};

/// Check an answer to a Same board
#[derive(clap::Args)]
#[command(after_help = "Example:\n  racket resame.rkt board.txt | gabarito replay board.txt")]
pub struct Arguments {
    board: PathBuf,
    /// The answer [default: stdin]
    solution: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        let board = files::read_text(&self.board)?;
        let (answer, _) = solve::read_input(self.solution.as_deref())?;
        let rejection = exercises::replay(&board, text::clean(&answer).as_bytes())
            .with_context(|| self.board.display().to_string())?;
        let failure = rejection.map(Failure::from);
        output::print(&match (&failure, as_json) {
            (None, true) => report::json(
                &json!({"schema": 1, "verdict": Verdict::Pass, "cause": null, "message": t!("replay.right")}),
            )?,
            (None, false) => format!("{}\n", paint(GOOD, t!("replay.right"))),
            (Some(Failure { verdict, cause, message, evidence, .. }), true) => report::json(
                &json!({"schema": 1, "verdict": verdict, "cause": cause, "message": message, "evidence": evidence}),
            )?,
            (Some(failure), false) => {
                let drawings = paint_lines(&report::explain(&failure.evidence));
                format!("{}{drawings}{}\n", sentence(&failure.message), paint(BAD, t!("replay.wrong")))
            }
        })?;
        Ok(failure.is_none())
    }
}
