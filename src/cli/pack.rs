use std::path::PathBuf;

use anyhow::Result;

use super::attempt::Attempt;
use super::{Shared, grade, output};
use author::kit;
use engine::grade::{Grader, StudentReport};
use engine::report::{Format, ReportView};

/// Run the samples, then make the zip to hand in; it is made even if they fail
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito pack --team 'Name One, Name Two'")]
pub struct Arguments {
    #[arg(default_value = ".")]
    submission: PathBuf,
    /// The team's names, with commas between them [default: those in TEAM.txt]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    team: Vec<String>,
    /// The zip [default: the exercise's name, with .zip]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (machine, course) = shared.open()?;
        let selection = shared.selection(true)?;
        let exercises = shared.exercises(&course, &selection)?;
        let Attempt { exercise, handin, .. } = Attempt::read(&machine, &exercises, &self.submission)?;
        let lang = shared.lang();
        let (zip, packed) = kit::pack(handin?, &Grader::new(&machine, exercise)?, &self.team, lang)?;
        let mut report = grade::grade_handin(&machine, exercise, &packed, &selection, true)?;
        report.course.clone_from(&course.label);
        report.submission = Some(self.submission.to_string_lossy().into_owned());
        let report = StudentReport::of(&report);
        let path = self.out.unwrap_or_else(|| format!("{}.zip", exercise.name).into());
        zip.write_zip(&path)?;
        let format = shared.format.unwrap_or(Format::Text);
        let view = ReportView { lang, report: &report, folder: None, reproduce: &|_| Vec::new() };
        output::print(&format.render(&view)?)?;
        zip.warnings.iter().for_each(|warning| output::warn_in(lang, warning));
        if format == Format::Text {
            let (path, files) = (path.display().to_string(), zip.names().join(", "));
            let mut sentences = vec![words!(lang, "pack.wrote", path = path, files = files)];
            sentences.extend((!report.passed()).then(|| words!(lang, "pack.falls-short")));
            output::print(&(sentences.join(" ") + "\n"))?;
        }
        Ok(report.passed())
    }
}
