use anyhow::Result;

use super::output;
use super::shared::Shared;
use crate::course::cases_flag;
use crate::{authoring, text};

/// Start a new exercise that already works
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito init double")]
pub struct Arguments {
    name: String,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let root = shared.course_folder();
        let draft = authoring::starter_exercise(&self.name, which::which("python3").is_ok())?;
        draft.write(root)?;
        let (folder, gabarito) = (root.join(&self.name), text::own_command());
        let flags = format!("--exercise {}{}", self.name, cases_flag(root));
        output::print(&format!(
            "Made {0}/, with a reference and {1} cases beside it. Next:\n  \
             1. replace the reference there with yours, in any language (see exercise.toml)\n  \
             2. write each input as {0}-NAME/input\n  \
             3. {gabarito} bless --accept {flags}\n  \
             4. {gabarito} grade SUBMISSION {flags}\n",
            folder.display(),
            draft.case_names.len(),
        ))?;
        Ok(true)
    }
}
