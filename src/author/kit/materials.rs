//! What a student who has only a browser downloads. It passes the same checks as a kit.

use std::path::Path;

use anyhow::Result;

use super::bundle::{Bundle, programs_of};
use super::repository::visible_cases;
use super::{leaks, strays};
use base::{files, golden};
use engine::course::{DEFAULT_FOLDER, Exercise, FILES_FOLDER, SETTINGS_FILE, STARTER_FOLDER, WRONG_FOLDER};
use engine::handin::File;

/// The starter, the provided files, and the public cases with their outputs as plain text.
pub fn materials(exercise: &Exercise) -> Result<Bundle> {
    let (mut bundle, exercises) = (Bundle::default(), std::slice::from_ref(exercise));
    let (starter, top) = (exercise.folder.join(STARTER_FOLDER), Path::new(""));
    let visible = visible_cases(exercise);
    if starter.is_dir() {
        bundle.add_copies(top, &starter)?;
    }
    for program in programs_of(exercise, &visible) {
        bundle.add_missing(top, program.provided()?);
    }
    bundle.add_cases(exercise, &visible)?;
    strays::remove(&mut bundle, &[], exercises);
    leaks::refuse(&bundle, exercises)?;
    unframe_goldens(&mut bundle);
    Ok(bundle)
}

/// `expected.snap` becomes `expected.txt`, which `diff` can compare with a program's output. A picture loses its
/// header, and the `.snap` in its name.
fn unframe_goldens(bundle: &mut Bundle) {
    let is_golden = |path: &Path| {
        let is_input = path.iter().nth(2).is_some_and(|part| part == FILES_FOLDER);
        path.starts_with(DEFAULT_FOLDER) && files::extension_of(path) == "snap" && !is_input
    };
    let goldens = bundle.files.iter().filter(|(path, _)| is_golden(path));
    let outputs: Vec<_> =
        goldens.filter_map(|(path, file)| Some((path.clone(), golden::decode(&file.bytes).ok()?))).collect();
    let headers =
        bundle.files.iter().filter(|(path, file)| is_golden(path) && golden::is_of_picture(&file.bytes));
    for path in headers.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
        bundle.files.remove(&path);
        let picture = bundle.files.remove(&golden::picture_file(&path));
        let name = format!("{}.png", files::stem_of(&path).trim_end_matches(".png"));
        bundle.files.extend(picture.map(|picture| (path.with_file_name(name), picture)));
    }
    for (path, output) in outputs {
        bundle.files.remove(&path);
        bundle.add(path.with_extension("txt"), output);
    }
}

/// Whether students may have a file of the exercise's folder that its statement names. `path` has no `..`.
pub fn may_attach(exercise: &Exercise, path: &Path) -> bool {
    let hidden_suites = exercise.cases.iter().filter(|case| case.hidden).flat_map(|case| &case.suite);
    let networks = |hidden| {
        let cases = exercise.cases.iter().filter(move |case| case.hidden == hidden);
        cases.flat_map(|case| case.settings.network_files())
    };
    let of_hidden_cases = networks(true).filter(|files| !networks(false).any(|own| own.paths == files.paths));
    let mut secrets = leaks::places_of_solutions(exercise)
        .chain(hidden_suites.flat_map(|suite| suite.paths()).map(Into::into))
        .chain(of_hidden_cases.flat_map(|files| &files.paths).map(Into::into))
        .chain([WRONG_FOLDER, SETTINGS_FILE].map(Into::into));
    let place = exercise.folder.join(path);
    if secrets.any(|secret| place.starts_with(exercise.folder.join(secret)))
        || files::extension_of(path) == "snap"
    {
        return false;
    }
    let Ok(file) = File::read(&place) else { return false };
    let (mut bundle, exercises) = (Bundle::default(), std::slice::from_ref(exercise));
    bundle.files.insert(path.into(), file);
    strays::remove(&mut bundle, &[], exercises);
    bundle.files.contains_key(path) && leaks::refuse(&bundle, exercises).is_ok()
}
