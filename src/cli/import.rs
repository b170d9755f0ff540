use std::path::PathBuf;

use anyhow::Result;

use super::output;
use super::shared::Shared;
use crate::authoring::import;
use crate::course::{SETTINGS_FILE, cases_flag};
use crate::text;

/// Turn existing tests into an exercise, named by --exercise or after the folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito import old-tests/ --exercise lab3")]
pub struct Arguments {
    /// A folder of NAME.in with NAME.res, .out or .ans; a Kattis package; or the inputs of a bundled exercise, as its course files them
    path: PathBuf,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let root = shared.course_folder();
        let draft = import::import(&self.path, shared.exercise.as_deref())?;
        draft.write(root)?;
        draft.warnings.iter().for_each(|warning| output::warn(warning));
        output::print(&format!(
            "Imported {} cases as `{1}`. Review {2}, then:\n  {3} grade SUBMISSION --exercise {1}{4}\n",
            draft.case_names.len(),
            draft.name,
            root.join(&draft.name).join(SETTINGS_FILE).display(),
            text::own_command(),
            cases_flag(root),
        ))?;
        Ok(true)
    }
}
