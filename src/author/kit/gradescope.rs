//! Gradescope's autograder zip. It stays on the server, so it holds the hidden cases too.

use anyhow::{Result, bail};

use super::bundle::Bundle;
use super::install::{self, Origin};
use base::files;
use base::messages::Lang;
use engine::course::Exercise;

pub fn autograder(exercise: &Exercise, origin: &Origin, lang: Lang) -> Result<Bundle> {
    if let Some(doubt) = exercise.settings.doubts.first() {
        let mend = "settle it, and delete its [[doubt]] from exercise.toml";
        bail!(
            "Gradescope cannot hold a mark, and {} has an open question; {mend}\n{}",
            exercise.name,
            doubt.question
        );
    }
    let (mut zip, cases) = (Bundle::default(), Vec::from_iter(&exercise.cases));
    zip.add_executable("setup.sh", include_str!("templates/setup.sh"));
    let run = include_str!("templates/run_autograder.sh").replace("@LANG@", lang.code());
    zip.add_executable("run_autograder", run);
    zip.add_executable(".gabarito/tools.sh", install::tools_script(std::slice::from_ref(exercise), origin));
    if origin.is_named() {
        zip.add_executable(".gabarito/install.sh", origin.script());
        zip.warnings.clone_from(&origin.warnings);
    } else {
        zip.add_executable(".gabarito/bin/gabarito", files::read(&std::env::current_exe()?)?);
        zip.warnings.push(
            "no --source was given, so the zip holds this very binary; it runs on Gradescope only if it was built \
             for x86-64 Linux, on a system no newer than the base image"
                .into(),
        );
    }
    zip.add_settings(exercise, exercise.keys())?;
    // So that a failure which the reference shares on that machine is no student's zero.
    let references = exercise.programs.iter().filter_map(|program| program.reference_path());
    for reference in references {
        let problem = zip.add_named(exercise, reference).err();
        zip.warnings.extend(problem.map(|error| format!("the reference is left out: {error:#}")));
    }
    zip.add_judges(exercise, &cases)?;
    for right in exercise.settings.functions.iter().flat_map(|function| &function.right) {
        zip.add_named(exercise, right)?;
    }
    zip.add_cases(exercise, &cases)?;
    Ok(zip)
}
