use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::attempt::Attempt;
use super::output::{self, Progress};
use super::shared::{Shared, cases_of};
use base::fault::{Fault, Unusable};
use base::{files, text};
use engine::course::{Course, Delivery, Exercise, INPUT_FILE, Selection, cases_flag};
use engine::grade::{CaseResult, Grader, Options, Report, StudentReport};
use engine::handin::Handin;
use engine::program::Machine;
use engine::report::{self, Format, ReportView};
use web::pages::Pages;

/// Grade an executable, source file, folder or archive; with none, the references
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gabarito grade ./a.out
  gabarito grade hand-in.zip --exercise lab1 --report junit=report.xml")]
pub struct Arguments {
    submission: Option<PathBuf>,
    /// Run only the sample cases
    #[arg(long)]
    samples: bool,
    /// Show what hidden cases hold, and checkers' messages for the teacher
    #[arg(long)]
    reveal: bool,
    /// Accept only sources in the exercise's language, as `class` does
    #[arg(long)]
    require_sources: bool,
    /// Also write a report to a file; may be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = parse_destination)]
    reports: Vec<(Destination, PathBuf)>,
}

#[derive(Clone, Copy)]
enum Destination {
    Report(Format),
    /// It alone shows pictures.
    Page,
}

fn parse_destination(written: &str) -> Result<(Destination, PathBuf), String> {
    let parts = written.split_once('=').filter(|(_, path)| !path.is_empty());
    let (format, path) = parts.ok_or("write FORMAT=FILE, such as junit=report.xml")?;
    if format.eq_ignore_ascii_case("html") {
        return Ok((Destination::Page, path.into()));
    }
    let unknown = |_| "the formats are text, json, html, github, junit, markdown and gradescope";
    Ok((Destination::Report(Format::from_str(format, true).map_err(unknown)?), path.into()))
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (machine, course) = shared.open()?;
        let selection = shared.selection(self.samples)?;
        let exercises = shared.exercises(&course, &selection)?;
        let mut report = match &self.submission {
            Some(path) => self.grade_submission(&machine, &exercises, &selection, path)?,
            None => grade_references(&machine, &exercises, &selection)?,
        };
        report.course.clone_from(&course.label);
        report.submission = self.submission.as_ref().map(|path| path.to_string_lossy().into_owned());
        let report = if self.reveal { StudentReport::revealing(report) } else { StudentReport::of(&report) };
        let reproduce = |case: &CaseResult| self.commands_for(case, &course, &exercises, &report);
        let folder = self.source_folder(&report);
        let view = ReportView { report: &report, lang: shared.lang(), folder, reproduce: &reproduce };
        let plain =
            |format: Format| format.render(&view).map(|text| anstream::adapter::strip_str(&text).to_string());
        for (destination, path) in &self.reports {
            let contents = match destination {
                Destination::Report(format) => plain(*format)?,
                Destination::Page => Pages::new(view.lang)?.grading(&view, &plain(Format::Text)?)?,
            };
            files::write(path, contents)?;
        }
        let format =
            shared.format.unwrap_or(if report::under_actions() { Format::Github } else { Format::Text });
        if format == Format::Github {
            report::append_summary(&view)?;
        }
        output::print(&format.render(&view)?)?;
        Ok(report.passed())
    }

    fn grade_submission(
        &self,
        machine: &Machine,
        exercises: &[Exercise],
        selection: &Selection,
        path: &Path,
    ) -> Result<Report> {
        let Attempt { exercise, handin, note } = Attempt::read(machine, exercises, path)?;
        let mut report = match handin {
            // What is wrong inside a folder is the student's result, so that CI still gets its reports.
            Err(Fault::Student(unusable)) if path.is_dir() => {
                Grader::new(machine, exercise)?.hold_unread(&cases_of(exercise, selection)?, unusable)?
            }
            handin => grade_handin(machine, exercise, &handin?, selection, self.require_sources)?,
        };
        report.notes.splice(0..0, note);
        Ok(report)
    }

    /// The folder that the report's file names start from. A folder that only wraps the rest is
    /// no part of those names.
    fn source_folder(&self, report: &Report) -> Option<PathBuf> {
        let (submission, main_file) = self.submission.as_ref().zip(report.main_file.as_ref())?;
        if !submission.is_dir() {
            return submission.ends_with(main_file).then(|| files::folder_of(submission).into());
        }
        let entries = walkdir::WalkDir::new(submission).max_depth(8).into_iter().flatten();
        let folders = entries.map(walkdir::DirEntry::into_path).filter(|path| path.join(main_file).is_file());
        folders.min_by_key(|folder| folder.components().count())
    }

    fn commands_for(
        &self,
        case: &CaseResult,
        course: &Course,
        exercises: &[Exercise],
        report: &Report,
    ) -> Vec<String> {
        let submission =
            self.submission.as_ref().map(|path| format!(" {}", path_word(path))).unwrap_or_default();
        let cases = if course.is_embedded() { String::new() } else { cases_flag(&course.root) };
        // A test's name often has brackets, and is found as it stands.
        let stands = case.suite.is_some() && globset::Glob::new(&case.name).is_ok();
        let name = text::shell_word(&if stands { case.name.clone() } else { globset::escape(&case.name) });
        let exercise = exercises.iter().find(|exercise| Some(&exercise.name) == report.exercise.as_ref());
        // An autograder's tests cannot be run one by one.
        let mut suites = exercise.iter().flat_map(|exercise| &exercise.suites);
        if suites.any(|suite| suite.is_autograder() && Some(suite.name()) == case.suite.as_deref()) {
            return Vec::new();
        }
        let has_pictures = case.evidence().is_some_and(|evidence| !evidence.pictures.is_empty());
        let page = if has_pictures { " --report html=pictures.html" } else { "" };
        let mut commands =
            vec![format!("{} grade{submission} --case {name}{cases}{page}", text::own_command())];
        if let Some((program, exercise)) = self.submission.as_ref().zip(exercise)
            && !course.is_embedded()
        {
            commands.extend(direct_command(program, case, exercise, &course.root));
        }
        commands
    }
}

fn path_word(path: &Path) -> String {
    text::shell_word(&path.to_string_lossy())
}

/// The command that runs an executable on the case's input without the grader, where that is all that the case does.
fn direct_command(program: &Path, result: &CaseResult, exercise: &Exercise, root: &Path) -> Option<String> {
    let is_plain =
        result.evidence().is_some_and(|evidence| evidence.command.is_none()) && result.function.is_none();
    let from_here = Path::new(".").join(program);
    if !is_plain || !program.is_file() || which::which(&from_here).is_err() {
        return None;
    }
    let case = exercise.cases.iter().find(|case| {
        case.name == result.name && case.runs_whole_program() && !case.settings.uses_interactor
    })?;
    let program = path_word(if program.components().count() == 1 { &from_here } else { program });
    let input = path_word(&root.join(&case.name).join(INPUT_FILE));
    match case.settings.delivery {
        Delivery::Stdin => Some(format!("{program} < {input}")),
        Delivery::File => Some(format!("{program} {input}")),
        _ => None,
    }
}

/// A single file that is no program at all has no verdict. A folder or archive without one has.
pub fn grade_handin(
    machine: &Machine,
    exercise: &Exercise,
    handin: &Handin,
    selection: &Selection,
    require_sources: bool,
) -> Result<Report> {
    let (grader, cases) = (Grader::new(machine, exercise)?, cases_of(exercise, selection)?);
    let (warning, report) = Progress::bar().during(|listener| -> Result<_> {
        let options = Options { listener, require_sources, ..Options::new(&cases, machine.jobs) };
        let grading = grader.grade(handin, options)?;
        let report = grading.report;
        if let Some(failure) = report.build_failure.as_ref().filter(|failure| failure.is_unusable)
            && handin.lone.is_some()
            && (grading.plans.iter().any(Result::is_ok) || handin.sources(&exercise.languages).is_empty())
        {
            bail!(Fault::from(Unusable(failure.message.clone())));
        }
        Ok((grader.confirm_failures(&report, options)?, report))
    })?;
    output::warn_all(&warning);
    Ok(report)
}

fn grade_references(machine: &Machine, exercises: &[Exercise], selection: &Selection) -> Result<Report> {
    let (mut graded, skipped): (Vec<_>, Vec<_>) =
        exercises.iter().partition(|exercise| exercise.has_reference());
    if graded.is_empty() {
        graded = skipped;
    } else {
        output::warn_all(
            skipped.iter().map(|own| format!("{} has no reference, so it was left out", own.name)),
        );
    }
    let reports = Progress::bar().during(|listener| {
        let grade = |exercise: &Exercise| {
            let mut cases = cases_of(exercise, selection)?;
            cases.retain(|case| !case.is_of_students_tests());
            // Where some program has a reference, the cases of those with none are left out.
            if cases.iter().any(|case| exercise.programs[case.program].reference.is_some()) {
                cases.retain(|case| exercise.programs[case.program].reference.is_some());
            }
            Ok(Grader::new(machine, exercise)?
                .grade_reference(Options { listener, ..Options::new(&cases, machine.jobs) })?)
        };
        graded.into_iter().map(grade).collect::<Result<Vec<_>>>()
    })?;
    Ok(Report::joined(reports))
}
