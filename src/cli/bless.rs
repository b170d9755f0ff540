use anyhow::{Result, ensure};
use serde_json::json;

use super::{Shared, output};
use author::bless::{self, Blessing, Mode, State};
use base::{golden, text};
use engine::course::{cases_flag, pending_file};
use engine::grade::{Grader, Reference, SCHEMA};
use engine::report;
use engine::report::text::{BOLD, paint, paint_lines};

/// Write pending goldens from the reference, and show how they differ
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gabarito bless\n  gabarito bless --accept --case 'double-big-*'
In a clone, `make bless` accepts them all, and `make review` asks about each.")]
pub struct Arguments {
    /// Make them the goldens at once, with no cargo-insta
    #[arg(long)]
    accept: bool,
    /// Show what would change, and write nothing
    #[arg(long, conflicts_with = "accept")]
    dry_run: bool,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        let (machine, course) = shared.open()?;
        course.require_writable()?;
        let selection = shared.selection(false)?;
        let exercises = shared.exercises(&course, &selection)?;
        let mode = match (self.dry_run, self.accept) {
            (true, _) => Mode::DryRun,
            (_, true) => Mode::Accept,
            _ => Mode::Propose,
        };
        let any_reference = exercises.iter().any(|exercise| exercise.has_reference());
        let mut blessings = Vec::new();
        for exercise in &exercises {
            let grader = Grader::new(&machine, exercise)?;
            for (index, program) in exercise.programs.iter().enumerate() {
                let cases: Vec<_> =
                    exercise.select(&selection).into_iter().filter(|case| case.program == index).collect();
                if program.reference.is_none() && any_reference {
                    let name = program.name.as_ref().unwrap_or(&exercise.name);
                    output::warn(&format!("{name} has no reference, so its goldens stay as they are"));
                } else if !cases.is_empty() || !any_reference {
                    let reference = Reference::build(&grader, index)?;
                    output::warn_all(&reference.warning);
                    blessings.extend(bless::bless(&grader, &reference, &cases, mode)?);
                }
            }
        }
        for test in blessings.iter().flat_map(|blessing| &blessing.left_out) {
            output::warn(&format!("it will not count: {test}"));
        }
        let flags = narrowing(shared) + &cases_flag(&course.root);
        let again = format!("{} bless --accept{flags}", text::own_command());
        output::print(&if as_json {
            report::json(&json!({"schema": SCHEMA, "course": course.label, "cases": blessings}))?
        } else {
            summary(&blessings, mode, &again)
        })?;
        let failure = |case: &Blessing| Some(format!("{}: {}", case.name, case.error.as_ref()?));
        let failures: Vec<_> = blessings.iter().filter_map(failure).collect();
        let (count, shown) = (failures.len(), failures[..failures.len().min(10)].join("\n"));
        ensure!(count == 0, "no golden was written for {count} of the cases\n{shown}");
        Ok(true)
    }
}

/// The flags that keep a second run to the cases that were just reviewed.
fn narrowing(shared: &Shared) -> String {
    let exercise = shared.exercise.iter().map(|name| format!(" --exercise {}", text::shell_word(name)));
    let cases = shared.case.iter().map(|pattern| format!(" --case {}", text::shell_word(pattern)));
    exercise.chain(cases).collect()
}

fn summary(blessings: &[Blessing], mode: Mode, again: &str) -> String {
    let goldens = blessings.iter().flat_map(|case| case.goldens.iter().map(move |golden| (case, golden)));
    let (current, changed): (Vec<_>, Vec<_>) =
        goldens.partition(|(_, golden)| golden.state == State::Current);
    let mut page = String::new();
    for (case, golden) in &changed {
        let has_several = case.goldens.len() > 1;
        let output = if has_several { format!(", {}", text::visible(&golden.output)) } else { String::new() };
        let state = if golden.state == State::New { "new" } else { "changed" };
        page += &format!("{}{output} ({state})\n", paint(BOLD, text::visible(&case.name)));
        page += &paint_lines(&report::diff_of_goldens(&golden.outdated, &golden.snapshot));
        if golden.picture.is_some() && mode != Mode::DryRun {
            let path = if mode == Mode::Accept { golden.path.clone() } else { pending_file(&golden.path) };
            page +=
                &format!("      see {}\n", text::visible(&*golden::picture_file(&path).to_string_lossy()));
        }
    }
    let current = current.len();
    page + &match (changed.len(), mode) {
        (0, _) => format!("Goldens: {current} current.\n"),
        (count, Mode::Accept) => format!("Goldens: {count} accepted, {current} current.\n"),
        (count, Mode::DryRun) => format!("Goldens: {count} would change, {current} current.\n"),
        (count, Mode::Propose) => format!(
            "Goldens: {count} pending, {current} current. Accept them with `{again}`, or `cargo insta review`.\n"
        ),
    }
}
