//! The repository that students start from. Files are listed in, never filtered out, so that
//! nothing secret gets in by being overlooked.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::bundle::{Bundle, in_course, programs_of};
use super::install::Origin;
use super::public_settings::public_settings;
use super::{leaks, scaffold, strays};
use crate::{audit, statement};
use base::messages::Lang;
use base::{files, golden, parallel, text};
use engine::course::{Case, Exercise, Lint, STARTER_FOLDER};
use engine::grade::{Grader, calls_file};
use engine::program::Machine;

/// With several exercises, each has a folder of its own. With a `server`, `make submit` hands in there.
pub fn repository(
    machine: &Machine,
    exercises: &[Exercise],
    origin: &Origin,
    server: Option<&str>,
    lang: Lang,
) -> Result<Bundle> {
    let mut kit = Bundle { warnings: origin.warnings.clone(), ..Bundle::default() };
    scaffold::add(&mut kit, exercises, origin, lang);
    if let Some(server) = server {
        scaffold::add_submit(&mut kit, exercises, server, lang);
    }
    let own: Vec<_> = kit.files.keys().cloned().collect();
    let graders =
        exercises.iter().map(|exercise| Grader::new(machine, exercise)).collect::<Result<Vec<_>, _>>()?;
    for grader in &graders {
        add_exercise(&mut kit, grader, exercises.len() > 1, lang)?;
    }
    if server.is_some() {
        kit.append("README.md", format!("\n{}\n", words!(lang, "make.kit")));
    }
    strays::remove(&mut kit, &own, exercises);
    leaks::refuse(&kit, exercises)?;
    graders.iter().try_for_each(require_unsolved_starter)?;
    Ok(kit)
}

pub(super) fn require_unsolved_starter(grader: &Grader) -> Result<()> {
    ensure!(
        grader.exercise.settings.allow.contains(&Lint::StarterPasses) || !audit::starter_passes(grader)?,
        "{} earns full marks untouched, so the kit would give away a solution; take it out, \
         or if it is meant, add allow = [\"starter-passes\"]",
        grader.exercise.folder.join(STARTER_FOLDER).display()
    );
    Ok(())
}

/// Students' own tests are judged against the teacher's programs, which stay out.
pub(super) fn visible_cases(exercise: &Exercise) -> Vec<&Case> {
    exercise.cases.iter().filter(|case| !case.hidden && !case.is_of_students_tests()).collect()
}

fn add_exercise(kit: &mut Bundle, grader: &Grader, is_one_of_several: bool, lang: Lang) -> Result<()> {
    let exercise = grader.exercise;
    let own_folder = is_one_of_several.then(|| scaffold::folder_of(exercise));
    // Where students keep their files.
    let work = Path::new(own_folder.or(exercise.settings.folder()).unwrap_or_default());
    let visible = visible_cases(exercise);
    ensure!(
        !visible.is_empty(),
        "every case of {} is hidden or needs your own programs, so a kit would have nothing to run",
        exercise.name
    );
    add_statement(kit, exercise, own_folder, visible.len() < exercise.cases.len(), lang)?;
    let starter = exercise.folder.join(STARTER_FOLDER);
    if exercise.files_in(STARTER_FOLDER)?.is_empty() {
        kit.warnings.push(format!("there are no starter files; put them in {}", starter.display()));
    } else {
        kit.add_copies(work, &starter)?;
    }
    // So that students can build by hand. Grading uses the copies in cases/.
    for program in programs_of(exercise, &visible) {
        kit.add_missing(work, program.provided()?);
    }
    add_for_grading(kit, grader, &visible)
}

/// A course that has only the `visible` cases.
pub(super) fn add_for_grading(kit: &mut Bundle, grader: &Grader, visible: &[&Case]) -> Result<()> {
    let exercise = grader.exercise;
    kit.add_settings(exercise, &public_settings(exercise, visible))?;
    kit.add_judges(exercise, visible)?;
    kit.add_cases(exercise, visible)?;
    add_expected_calls(kit, grader, visible)
}

fn add_statement(
    kit: &mut Bundle,
    exercise: &Exercise,
    own_folder: Option<&str>,
    has_hidden: bool,
    lang: Lang,
) -> Result<()> {
    let present = statement::names(exercise, lang);
    let statement = match present.first() {
        Some(name) => files::read_text(&exercise.folder.join(name))?,
        None => {
            let path = exercise.folder.join("statement.md");
            let mend = format!("write {}, or fill in the kit's README.md", path.display());
            kit.warnings.push(format!("there is no statement; {mend}"));
            format!("# {}\n", exercise.name)
        }
    };
    for name in present {
        kit.add(in_course(&exercise.name).join(&name), files::read(&exercise.folder.join(&name))?);
    }
    let how_to = if own_folder.is_some() {
        words!(lang, "kit.how-to-one-of-several", name = text::shell_word(&exercise.name))
    } else {
        words!(lang, "kit.how-to")
    };
    let mut readme = format!("{}\n\n{how_to}\n", statement.trim_end());
    if has_hidden {
        readme += &format!("\n{}\n", words!(lang, "kit.hidden-cases"));
    }
    if exercise.settings.functions.len() > 1 {
        readme += &format!("\n{}\n", words!(lang, "kit.own-functions"));
    }
    let path = Path::new(own_folder.unwrap_or_default()).join("README.md");
    // Exercises may share a folder.
    let earlier = kit.files.get(&path).map(|file| [&file.bytes[..], b"\n"].concat()).unwrap_or_default();
    kit.add(path, [earlier, readme.into()].concat());
    Ok(())
}

/// A right version of a function is reference source, so the kit gets its calls and results instead.
fn add_expected_calls(kit: &mut Bundle, grader: &Grader, visible: &[&Case]) -> Result<()> {
    let exercise = grader.exercise;
    for function in exercise.settings.functions.iter().filter(|function| function.right.is_some()) {
        let calls = parallel::try_map(visible, grader.machine.jobs, |case| {
            grader.test_of(case, Some(function)).with_context(|| case.name.clone())
        })?;
        for (case, calls) in visible.iter().zip(calls) {
            let path = in_course(&case.name).join(calls_file(function));
            kit.add(path, golden::encode(calls.expected_stdout()));
        }
    }
    Ok(())
}
