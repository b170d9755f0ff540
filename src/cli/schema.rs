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
        let Some(file) = &self.file else { return output::print(&report::json(&all)?).map(|()| true) };
        let schema = all.get(&files::stem_of(file));
        let schema = schema.context("the files are course, exercise, case, policy and term")?;
        output::print(&report::json(schema)?).map(|()| true)
    }
}
