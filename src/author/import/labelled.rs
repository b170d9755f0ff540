//! Inputs alone, sorted into folders whose names say something of the answer.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::source::{Source, listing};
use crate::draft::{Draft, NewCase, NewDoubt};
use base::{files, text};
use builtin::{Label, label_of_folder};
use engine::course::Holds;

fn labelled(folder: &Path) -> Vec<(PathBuf, Label)> {
    listing(folder)
        .filter_map(|path| label_of_folder(&files::name_of(&path)).map(|own| (path, own)))
        .collect()
}

pub fn is_in(folder: &Path) -> bool {
    !labelled(folder).is_empty()
}

pub fn import(source: &Source, folder: &Path) -> Result<Draft> {
    let labelled = labelled(folder);
    let Label { builtin, settings, .. } = labelled.first().context("no labelled folder")?.1;
    let mut draft = source.draft(builtin.name)?;
    for (folder, label) in labelled {
        for path in files::children(&folder)?.iter().filter(|path| path.is_file()) {
            let input = source.read(path)?;
            let answer = match (builtin.answer(&input), label.golden) {
                (Err(builtin::SolveError::Undecided(_)), Some(golden)) => golden.into(),
                (answer, _) => answer.with_context(|| path.display().to_string())?,
            };
            if label.golden.is_some_and(|golden| answer != golden.as_bytes())
                || label.opposite.is_some_and(|opposite| answer == opposite.as_bytes())
            {
                bail!("{} is in the wrong folder, by the reference's answer; move it", path.display());
            }
            let objection = (builtin.validate)(&text::clean(&input)).err();
            let label = format!("{}-{}", files::name_of(path), files::name_of(&folder));
            let case = draft.add_case(&label, NewCase::new(input, answer));
            if let Some(cause) = objection {
                let what = "is outside the graded domain, so a right program may fail it";
                draft.doubt_about(
                    &case,
                    NewDoubt::new(path, 0, Holds::Timeout, format!("{case} {what}: {cause}")),
                );
            }
        }
    }
    ensure!(!draft.cases.is_empty(), "the folders in {} hold no input", folder.display());
    for key in ["reference", "generator", "validator", "checker"] {
        draft.keys.set(key, format!("builtin:{}", builtin.name));
    }
    draft.text =
        format!("{settings}\n# All or nothing, so that giving one answer to every input earns nothing.");
    draft.score_all_or_nothing();
    Ok(draft)
}
