//! The flags that commands share, and what follows from them.

use std::num::NonZeroUsize;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::embedded::BUNDLED_COURSE;
use super::help::SANDBOX_MODES;
use super::output;
use base::messages::Lang;
use base::{files, text};
use engine::course::{self, Case, Course, Exercise, Selection};
use engine::program::Machine;
use engine::report::Format;
use sandbox::{Protection, Runner, SandboxMode};

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// The course [default: cases/, here or above, else the one inside the binary]
    #[arg(long, global = true, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// The exercise [default: worked out from the submission]
    #[arg(long = "exercise", global = true, value_name = "NAME")]
    pub exercise_names: Vec<String>,
    /// The first of those.
    #[arg(skip)]
    pub exercise: Option<String>,
    /// Only the cases that match; may be repeated
    #[arg(long, global = true, value_name = "GLOB")]
    pub case: Vec<String>,
    /// How many programs run at once [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    pub jobs: Option<usize>,
    /// text or json [default: text]
    #[arg(long, global = true, value_enum)]
    pub format: Option<Format>,
    /// The language of what students read [default: the locale's]
    #[arg(long, global = true, value_enum)]
    pub lang: Option<Lang>,
    #[arg(long, global = true, value_enum, value_name = "MODE", hide_possible_values = true)]
    #[arg(help = format!("{SANDBOX_MODES} [default: auto]"))]
    pub sandbox: Option<SandboxMode>,
}

impl Shared {
    pub fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get))
    }

    /// The one asked for, else the locale's.
    pub fn lang(&self) -> Lang {
        self.lang.unwrap_or_else(Lang::of_locale)
    }

    pub fn wants_json(&self) -> Result<bool> {
        let is_offered = matches!(self.format, None | Some(Format::Text | Format::Json));
        ensure!(is_offered, "this command has only --format text and json");
        Ok(self.format == Some(Format::Json))
    }

    pub fn machine(&self, default: SandboxMode) -> Result<Machine> {
        let mode = self.sandbox.unwrap_or(default);
        let runner = Runner::new(Protection::choose(mode)?)?;
        if let Some(missing) = runner.protection().missing().filter(|_| mode == SandboxMode::Auto) {
            output::warn(&format!("{missing}; see `gabarito doctor`"));
        }
        Ok(Machine::new(runner, self.jobs()))
    }

    /// The machine, with what confinement it has, and the course.
    pub fn open(&self) -> Result<(Machine, Course)> {
        let machine = self.machine(SandboxMode::Auto)?;
        self.course(&machine).map(|course| (machine, course))
    }

    pub fn course(&self, machine: &Machine) -> Result<Course> {
        Course::find(self.cases.clone().or_else(course_above).as_deref(), BUNDLED_COURSE, &machine.runner)
    }

    /// Where a new exercise goes. It is made if need be.
    pub fn course_folder(&self) -> &Path {
        self.cases.as_deref().unwrap_or(course::DEFAULT_FOLDER.as_ref())
    }

    pub fn selection(&self, samples_only: bool) -> Result<Selection> {
        let patterns = self.case.clone().try_into().context("--case is not a valid pattern")?;
        Ok(Selection { patterns, samples_only })
    }

    /// The exercises that `--exercise` and `--case` leave. Never empty.
    pub fn exercises(&self, course: &Course, selection: &Selection) -> Result<Vec<Exercise>> {
        let mut exercises = course.exercises(self.exercise.as_deref())?;
        let names = exercises.iter().flat_map(|exercise| &exercise.cases).map(|case| case.name.as_str());
        let nearest = self.case.first().map(|pattern| text::suggestion(pattern, names)).unwrap_or_default();
        let (first, was_one) = (exercises[0].name.clone(), exercises.len() == 1);
        exercises
            .retain(|exercise| !exercise.select(selection).is_empty() || (self.case.is_empty() && !was_one));
        match &self.case[..] {
            _ if !exercises.is_empty() => Ok(exercises),
            [] if selection.samples_only => bail!("{first} has no sample case"),
            [] => {
                bail!("{first} has no case; add {}", course.root.join(format!("{first}-1/input")).display())
            }
            patterns => bail!("no case of {} matches {}{nearest}", course.label, patterns.join(" or ")),
        }
    }
}

/// The nearest course above the working folder, if that has none, as from a kit's `src/`. Another user's is passed over.
fn course_above() -> Option<PathBuf> {
    let here = std::env::current_dir().ok().filter(|_| !Path::new(course::DEFAULT_FOLDER).is_dir())?;
    let owner = |path: &Path| path.metadata().ok().map(|about| about.uid());
    let is_course = |folder: &PathBuf| {
        let has_exercise =
            |children: Vec<PathBuf>| children.iter().any(|child| child.join(course::SETTINGS_FILE).is_file());
        owner(folder) == owner(&here) && files::children(folder).is_ok_and(has_exercise)
    };
    (1..here.components().count())
        .map(|up| Path::new(&"../".repeat(up)).join(course::DEFAULT_FOLDER))
        .find(is_course)
}

pub fn names_of(exercises: &[Exercise]) -> String {
    exercises.iter().map(|exercise| exercise.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// The selected cases. Never empty.
pub fn cases_of<'a>(exercise: &'a Exercise, selection: &Selection) -> Result<Vec<&'a Case>> {
    let cases = exercise.select(selection);
    ensure!(!cases.is_empty(), "{} has no such case to run", exercise.name);
    Ok(cases)
}

/// A bare number is seconds.
pub fn time_or_seconds(written: &str) -> Result<std::time::Duration, String> {
    course::parse_duration(written)
        .or_else(|error| course::parse_duration(&format!("{written}s")).or(Err(error)))
}
