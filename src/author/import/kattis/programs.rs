//! The package's programs: its validators, its example submissions, and the code that it includes in each submission.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bstr::ByteSlice;

use crate::draft::Draft;
use crate::import::source::{Source, listing};
use base::files;
use engine::course::{Holds, RIGHT_FOLDER, WRONG_FOLDER};
use engine::handin::{self, Scope};
use engine::program::{Author, Planner, has_own_scripts};
use syntax::Languages;

const WRONG_LABELS: [&str; 6] = [
    "wrong_answer",
    "time_limit_exceeded",
    "run_time_error",
    "partially_accepted",
    "rejected",
    "brute_force",
];

fn children(source: &Source, folder: &Path) -> Vec<PathBuf> {
    listing(folder).filter(|child| source.holds(child)).collect()
}

/// Copies a file or a folder under `into`, and returns its new path.
fn copy(source: &Source, path: &Path, into: &str, draft: &mut Draft) -> Result<String> {
    let place = format!("{into}/{}", files::name_of(path));
    source.copy(path, &place, draft).map(|()| place)
}

/// Its place among the shipped languages, and whether that one has a grammar. `None` if it cannot be built here.
fn language_of(program: &Path) -> Option<(usize, bool)> {
    let (handin, languages) = (handin::read(program, Scope::any_exercise()).ok()?, Languages::shipped());
    let plan = Planner::plain(&handin, languages, Author::Student).ok()?;
    let is_python2 =
        plan.units.first()?.source.text.lines().next().is_some_and(|line| line.contains("python2"));
    let place = languages.iter().position(|language| language.id == plan.language.id && !is_python2)?;
    Some((place, plan.language.has_grammar()))
}

/// Returns whether the package has one.
pub fn add_output_validator(
    source: &Source,
    package: &Path,
    is_custom: bool,
    is_interactive: bool,
    draft: &mut Draft,
) -> Result<bool> {
    let (newer, older) = (package.join("output_validator"), package.join("output_validators"));
    let validator = match &children(source, &older)[..] {
        _ if source.holds(&newer) => newer,
        _ if !is_custom && !is_interactive => return Ok(false),
        [only] => only.clone(),
        all => bail!("{} holds {} output validators, and an exercise takes one", older.display(), all.len()),
    };
    let key = if is_interactive { "interactor" } else { "checker" };
    let place = copy(source, &validator, key, draft)?;
    draft.keys.set(key, place);
    draft.keys.set("checker_protocol", "kattis");
    Ok(true)
}

/// Whether the output validator's source names a file in which it could give a score.
pub fn may_write_scores(draft: &Draft) -> bool {
    let is_its_source = |name: &str| name.starts_with("checker/") || name.starts_with("interactor/");
    // The usual header can write one, and does so only for a validator that calls for it.
    let own = draft.files().filter(|file| is_its_source(&file.name) && !file.name.ends_with("/validate.h"));
    own.filter_map(|file| file.bytes.as_deref()).any(|bytes| bytes.to_ascii_lowercase().contains_str("score"))
}

pub fn add_input_validator(source: &Source, package: &Path, draft: &mut Draft) -> Result<()> {
    let all = ["input_validators", "input_format_validators"].map(|own| children(source, &package.join(own)));
    for validator in
        all.into_iter().flatten().filter(|path| !Languages::shipped().is_header(&files::name_of(path)))
    {
        if language_of(&validator).is_none() && !has_own_scripts(&validator) {
            let what = "this input validator is left out, since it is in no language that can be run here";
            draft.note(&validator, what);
        } else if draft.has_file("validator") {
            draft.note(&validator, "this input validator is left out, since an exercise takes one");
        } else {
            let place = copy(source, &validator, "validator", draft)?;
            draft.keys.set("validator", place);
        }
    }
    Ok(())
}

/// Each language's files can lie together, since a program takes only those in its own.
pub fn add_included(source: &Source, package: &Path, draft: &mut Draft) -> Result<()> {
    for folder in children(source, &package.join("include")).iter().filter(|folder| folder.is_dir()) {
        for file in source.files(folder, "provided", draft)? {
            if draft.has_file(&file.name) {
                let what =
                    format!("its {} is left out, since another language has a file of that name", file.name);
                draft.doubt(folder, 0, Holds::Failure, what);
            } else {
                draft.add_file(file);
            }
        }
    }
    Ok(())
}

/// One that is accepted becomes the reference.
pub fn add_examples(source: &Source, package: &Path, draft: &mut Draft) -> Result<()> {
    let mut accepted = Vec::new();
    for folder in children(source, &package.join("submissions")).iter().filter(|folder| folder.is_dir()) {
        let label = files::name_of(folder);
        for path in children(source, folder) {
            match language_of(&path) {
                Some((language, true)) if label == "accepted" => {
                    accepted.push((language, copy(source, &path, RIGHT_FOLDER, draft)?))
                }
                // A folder for each keeps its file's name, which Java needs.
                Some((_, true)) if WRONG_LABELS.contains(&label.as_str()) => {
                    let own_folder =
                        format!("{WRONG_FOLDER}/{label}-{}", files::name_of(&path).replace('.', "-"));
                    copy(source, &path, &own_folder, draft)?;
                }
                Some((_, true)) => {
                    draft.note(&path, "this example is left out, since its folder promises no verdict")
                }
                _ => {
                    let languages = "C, C++, Java, Python 3, Racket and Rust";
                    draft.note(
                        &path,
                        format!("this example is left out; only those in {languages} are copied"),
                    );
                }
            }
        }
    }
    // A reference runs on every new input, so it should start quickly. The plainest name is the plainest solution.
    let is_slow = |path: &str| ![".c", ".cc", ".cpp", ".rs"].iter().any(|ending| path.ends_with(ending));
    let plainness = |(language, path): &(_, String)| (is_slow(path), files::stem_of(path).len(), *language);
    if let Some((_, path)) = accepted.into_iter().min_by_key(plainness) {
        draft.keys.set("reference", path);
    }
    Ok(())
}
