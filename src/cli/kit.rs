use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::output;
use super::shared::{Shared, names_of};
use crate::authoring::audit;
use crate::grade::Grader;
use crate::kit::{self, Origin};
use crate::runner::SandboxMode;

/// Write the repository that students start from, or a Gradescope autograder
#[derive(clap::Args)]
#[command(after_help = "Example:
  gabarito kit --exercise lab1 --out lab1 --source https://example.org/gabarito.git --pin v0.1.0")]
pub struct Arguments {
    /// The folder for the students' repository
    #[arg(long, value_name = "DIR", required_unless_present = "gradescope")]
    out: Option<PathBuf>,
    /// The zip for Gradescope; it holds the hidden cases, so keep it from students
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// Where CI installs the grader from: a git URL, or the URL of a release's .tar.gz
    #[arg(long, value_name = "URL")]
    source: Option<String>,
    /// A commit or tag of that repository, or the SHA-256 of that archive
    #[arg(long, requires = "source")]
    pin: Option<String>,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let machine = shared.machine(SandboxMode::Auto)?;
        let course = shared.course(&machine)?;
        let exercises = course.exercises(shared.exercise.as_deref())?;
        let [exercise] = &exercises[..] else {
            bail!("a kit is for one exercise; pass --exercise with one of: {}", names_of(&exercises))
        };
        audit::require_secrets_kept(exercise)?.iter().for_each(|warning| output::warn(warning));
        let origin = Origin::new(self.source.as_deref(), self.pin.as_deref())?;
        let mut warnings = BTreeSet::new();
        if let Some((folder, zip)) = self.out.as_ref().zip(self.gradescope.as_ref())
            && std::path::absolute(zip)?.starts_with(std::path::absolute(folder)?)
        {
            bail!("the Gradescope zip holds the hidden cases, so it must not go inside the students' folder");
        }
        if let Some(folder) = &self.out {
            let repository = kit::repository(&Grader::new(&machine, exercise)?, &origin)?;
            repository.write_folder(folder)?;
            let hidden = exercise.cases.iter().filter(|case| case.hidden).count();
            let counts =
                format!("{} cases, and {hidden} hidden ones left out", exercise.cases.len() - hidden);
            output::print(&format!(
                "Wrote the students' repository for {} to {} ({counts}).\n",
                exercise.name,
                folder.display()
            ))?;
            warnings.extend(repository.warnings);
        }
        if let Some(path) = &self.gradescope {
            let autograder = kit::autograder(exercise, &origin)?;
            autograder.write_zip(path)?;
            output::print(&format!(
                "Wrote the Gradescope autograder for {} to {}.\n",
                exercise.name,
                path.display()
            ))?;
            warnings.extend(autograder.warnings);
        }
        warnings.iter().for_each(|warning| output::warn(warning));
        Ok(true)
    }
}
