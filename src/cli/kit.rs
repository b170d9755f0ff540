use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::output;
use super::shared::{Shared, names_of};
use author::audit;
use author::kit::{self, Origin};
use engine::course::{Course, Exercise};

/// Write the repository that students start from, for one exercise or several, or a Gradescope autograder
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
    /// The address of the course's server, where `make submit` then hands in
    #[arg(long, value_name = "URL", requires = "out", value_parser = parse_server)]
    server: Option<String>,
}

fn parse_server(written: &str) -> Result<String, &'static str> {
    let host = written.strip_prefix("https://").or(written.strip_prefix("http://")).unwrap_or_default();
    let is_plain = !host.is_empty() && !host.trim_end_matches('/').contains(['/', '@', ' ', '\n']);
    is_plain
        .then(|| written.into())
        .ok_or("write the server's address alone, such as https://grades.example.edu")
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (machine, course) = shared.open()?;
        let exercises = chosen(&course, shared)?;
        if self.gradescope.is_some() && exercises.len() > 1 {
            bail!("Gradescope takes one exercise; pass --exercise with one of: {}", names_of(&exercises));
        }
        for exercise in &exercises {
            output::warn_all(audit::require_secrets_kept(exercise)?);
        }
        let origin = Origin::new(self.source.as_deref(), self.pin.as_deref())?;
        let mut warnings = BTreeSet::new();
        if let Some((folder, zip)) = self.out.as_ref().zip(self.gradescope.as_ref())
            && std::path::absolute(zip)?.starts_with(std::path::absolute(folder)?)
        {
            bail!("the Gradescope zip holds the hidden cases, so it must not go inside the students' folder");
        }
        if let Some(folder) = &self.out {
            let repository =
                kit::repository(&machine, &exercises, &origin, self.server.as_deref(), shared.lang())?;
            repository.write_folder(folder)?;
            let (hidden, visible): (Vec<_>, Vec<_>) =
                exercises.iter().flat_map(|exercise| &exercise.cases).partition(|case| case.hidden);
            let counts = format!("{} cases, and {} hidden ones left out", visible.len(), hidden.len());
            let (names, folder) = (names_of(&exercises), folder.display());
            output::print(&format!("Wrote the students' repository for {names} to {folder} ({counts}).\n"))?;
            warnings.extend(repository.warnings);
        }
        if let Some(path) = &self.gradescope {
            let exercise = &exercises[0];
            let autograder = kit::autograder(exercise, &origin, shared.lang())?;
            autograder.write_zip(path)?;
            let (name, path) = (&exercise.name, path.display());
            output::print(&format!("Wrote the Gradescope autograder for {name} to {path}.\n"))?;
            warnings.extend(autograder.warnings);
        }
        output::warn_all(&warnings);
        Ok(true)
    }
}

/// Those that are named, apart or with commas between them, else all.
fn chosen(course: &Course, shared: &Shared) -> Result<Vec<Exercise>> {
    if shared.exercise_names.is_empty() {
        return course.exercises(None);
    }
    let names = shared.exercise_names.iter().flat_map(|names| names.split(','));
    names.unique().map(|name| course.exercise(name)).collect()
}
