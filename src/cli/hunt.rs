use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::attempt::Attempt;
use super::output::{self, Progress};
use super::shared::{Shared, time_or_seconds};
use author::Hunt;
use base::text;
use engine::grade::Grader;
use engine::report;
use engine::report::text::{BOLD, paint};

/// Search for a small input on which a submission is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito hunt prog.c --time 30s --save")]
pub struct Arguments {
    submission: PathBuf,
    /// The same seed tries the same inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long to search
    #[arg(long, default_value = "20s", value_parser = time_or_seconds)]
    time: Duration,
    /// Add the input to the course as a case, with a pending golden
    #[arg(long)]
    save: bool,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        let (machine, course) = shared.open()?;
        if self.save {
            course.require_writable()?;
        }
        let exercises = course.exercises(shared.exercise.as_deref())?;
        let Attempt { exercise, handin, note } = Attempt::read(&machine, &exercises, &self.submission)?;
        let (grader, handin) = (Grader::new(&machine, exercise)?, handin?);
        let (lang, seed) = (shared.lang(), self.seed);
        let hunted = Progress::counter(&words!(lang, "hunt.inputs")).during(|listener| {
            Hunt { grader: &grader, seed, time: self.time, saves: self.save, lang, listener }.run(&handin)
        })?;
        output::print(&if as_json {
            report::json(&hunted.json(&course, exercise, seed, lang))?
        } else {
            let submission = text::visible(self.submission.to_string_lossy().as_bytes());
            let heading = words!(
                lang,
                "hunt.heading",
                submission = submission,
                exercise = exercise.name,
                course = course.label,
                seed = seed
            );
            let note = note.map(|note| note.words(lang) + "\n").unwrap_or_default();
            format!("{}\n{note}{}", paint(BOLD, heading), hunted.text(&course, lang))
        })?;
        Ok(hunted.found_nothing())
    }
}
