use anyhow::{Result, bail, ensure};

use super::output;
use super::shared::Shared;
use author::{draft, recording};
use base::{files, text};
use engine::course::Course;
use sandbox::SandboxMode;

/// Run the reference here, and save the run as a case
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gabarito record double-large\n  gabarito record wcat-two-files -- a.txt b.txt"
)]
pub struct Arguments {
    /// The new case; the exercise's name may be left off where there is only one, or with --exercise
    name: String,
    /// The reference's arguments
    #[arg(last = true)]
    args: Vec<String>,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let machine = shared.machine(SandboxMode::Auto)?;
        let course = shared.course(&machine)?;
        course.require_writable()?;
        draft::require_plain_name(&self.name)?;
        let (exercise, name) = self.full_name(shared, &course)?;
        let folder = course.root.join(&name);
        ensure!(
            !folder.exists(),
            "{} is there already, and nothing is overwritten; choose another name",
            folder.display()
        );
        let recorded = recording::record(&machine, &course.exercise(&exercise)?, &name, &self.args);
        if recorded.is_err() {
            let _ = std::fs::remove_dir_all(&folder);
        }
        output::warn_all(recorded?);
        let saved = files::list_tree(&folder)?;
        output::print(&format!(
            "\nSaved {}/: {}\n",
            folder.display(),
            text::listed(saved.iter().map(|path| path.to_string_lossy().into_owned()))
        ))?;
        Ok(true)
    }

    /// The exercise's name, and the case's.
    fn full_name(&self, shared: &Shared, course: &Course) -> Result<(String, String)> {
        let candidates = shared.exercise.as_ref().map_or(&course.exercise_names[..], std::slice::from_ref);
        match (candidates.iter().find(|exercise| self.name.starts_with(&format!("{exercise}-"))), candidates)
        {
            (Some(exercise), _) => Ok((exercise.clone(), self.name.clone())),
            (None, [only]) => Ok((only.clone(), format!("{only}-{}", self.name))),
            _ => bail!(
                "a case's name starts with its exercise's; write {}-{}, or pass --exercise",
                candidates[0],
                self.name
            ),
        }
    }
}
