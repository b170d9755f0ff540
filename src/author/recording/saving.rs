//! Saving a live run as a case. Its goldens come from running that case, so they are what grading will see.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::stage::{self, LiveRun};
use crate::addition;
use crate::draft::{NewCase, require_plain_name};
use base::finding::Output;
use engine::course::{Course, Delivery, Exercise, Exit, Golden};
use engine::grade::{Grader, Reference};
use engine::program::Machine;

/// `name` may leave off its exercise's, if that is `chosen` or the only one. Returns the case's folder, and warnings.
pub fn record(
    machine: &Machine,
    course: &Course,
    chosen: Option<&String>,
    name: &str,
    args: &[String],
) -> Result<(PathBuf, Vec<String>)> {
    require_plain_name(name)?;
    let candidates = chosen.map_or(&course.exercise_names[..], std::slice::from_ref);
    let named = candidates.iter().find(|own| name.starts_with(&format!("{own}-")));
    let (exercise, name) = match (named, candidates) {
        (Some(exercise), _) => (exercise, name.into()),
        (None, [only]) => (only, format!("{only}-{name}")),
        _ => bail!(
            "a case's name starts with its exercise's; write {}-{name}, or pass --exercise",
            candidates[0]
        ),
    };
    let folder = course.root.join(&name);
    let shown = folder.display();
    ensure!(!folder.exists(), "{shown} is there already, and nothing is overwritten; choose another name");
    let warnings = run_and_save(machine, &course.exercise(exercise)?, &name, args)
        .inspect_err(|_| drop(std::fs::remove_dir_all(&folder)))?;
    Ok((folder, warnings))
}

fn run_and_save(machine: &Machine, exercise: &Exercise, name: &str, args: &[String]) -> Result<Vec<String>> {
    let defaults = &exercise.defaults;
    ensure!(
        matches!(defaults.delivery, Delivery::Stdin | Delivery::Terminal)
            && !defaults.uses_interactor
            && !defaults.pictures.display
            && defaults.shell.is_none()
            && !exercise.programs[0].as_is,
        "the cases of {} are not typed to a program, so none can be recorded; write {name}/input, and run `bless`",
        exercise.name
    );
    let program = exercise.program_of(name).with_context(|| {
        format!("no [[program]] has a case named {name}; choose a name that one's `cases` matches")
    })?;
    let grader = Grader::new(machine, exercise)?;
    let reference = Reference::build(&grader, program)?;
    let given_args = if args.is_empty() { &defaults.args } else { args };
    let (whole, provided) = (reference.whole()?, exercise.programs[program].provided()?);
    let live = stage::run(exercise, &whole.program, provided, given_args)?;

    let mut case = case_of(exercise, name, args, live);
    let replay = |case: &NewCase| -> Result<_> {
        addition::write(exercise.root(), &case.to_files())?;
        let reloaded = Course::open(exercise.root())?.exercise(&exercise.name)?;
        let saved = reloaded.cases.iter().find(|case| case.name == name);
        let saved = saved.with_context(|| format!("{name} was not saved"))?;
        let answer = reference.answer(&grader, None, &saved.invocation()?);
        answer.context(
            "the reference did otherwise when the case was run again, confined, so nothing was saved",
        )
    };
    let (mut goldens, first) = replay(&case)?;
    if !first.stderr.is_empty() && defaults.delivery == Delivery::Stdin && !defaults.stderr {
        case.keys.set("stderr", true);
        let after_stdout = usize::from(!defaults.ignores_stdout);
        goldens.insert(after_stdout, Golden { output: Output::Stderr, bytes: first.stderr });
    }
    let (again, _) = replay(&case)?;
    let varies = (again != goldens).then(|| {
        "the reference prints something else on each run; give the case a `compare` that allows it".to_owned()
    });
    case.goldens = goldens.into_iter().map(|golden| (golden.output, golden.bytes)).collect();
    addition::write(exercise.root(), &case.to_files())?;
    addition::write_schemas(exercise.root())?;
    Ok(reference.warning.iter().cloned().chain(varies).collect())
}

/// With only the keys in which it differs from the exercise.
fn case_of(exercise: &Exercise, name: &str, args: &[String], live: LiveRun) -> NewCase {
    let mut case = NewCase { name: name.into(), input: live.typed, files: live.read, ..NewCase::default() };
    case.keys.set_unless_empty("args", args.to_vec());
    if exercise.defaults.exit != Exit::Status(live.status) {
        case.keys.set("exit", live.status);
    }
    if exercise.defaults.writes != live.written {
        case.keys.set("writes", live.written);
    }
    case
}
