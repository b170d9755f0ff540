use anyhow::{Context, Result};

use super::output;
use base::files;
use engine::course::schema;
use engine::report;

/// Print the JSON Schemas of the TOML files, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito schema exercise > exercise.json")]
pub struct Arguments {
    /// course, exercise, case, policy or term [default: all, in one object]
    file: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let all = schema::of_course().into_iter().chain(gradebook::schemas());
        let all: serde_json::Map<_, _> = all.map(|(file, schema)| (files::stem_of(file), schema)).collect();
        let page = match &self.file {
            Some(file) => report::json(
                all.get(&files::stem_of(file))
                    .context("the files are course, exercise, case, policy and term")?,
            ),
            None => report::json(&all),
        };
        output::print(&page?).map(|()| true)
    }
}
