use std::path::PathBuf;

use anyhow::Result;

use super::{Shared, output};
use engine::report;

/// Turn tests of VPL, GitHub Classroom, CodeRunner, Kattis or OSTEP into exercises
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gabarito import vpl_evaluate.cases --exercise lab3\n  gabarito import all-assignments/"
)]
pub struct Arguments {
    /// A tool's file, the folder of one assignment, or a folder of many; also NAME.in beside NAME.res, .out or .ans
    path: PathBuf,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (root, as_json) = (shared.course_folder(), shared.wants_json()?);
        let imported = author::import(&self.path, shared.exercise.as_deref(), root)?;
        output::warn_all(imported.warnings());
        output::print(&if as_json { report::json(&imported.json())? } else { imported.text(root) })?;
        Ok(true)
    }
}
