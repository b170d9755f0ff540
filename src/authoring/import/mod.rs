//! Existing tests → an exercise.

mod kattis;
mod pairs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::draft::Draft;
use crate::exercises::{self, label_of_folder};
use crate::{files, text};

/// The layout is told by what `folder` holds. Without a name, the folder gives one.
pub fn import(folder: &Path, name: Option<&str>) -> Result<Draft> {
    ensure!(folder.is_dir(), "{} is not a folder; unpack it first if it is an archive", folder.display());
    let folder_name = text::slug(&files::name_of(folder.canonicalize()?));
    let labelled: Vec<_> = files::children(folder)?
        .into_iter()
        .filter(|child| label_of_folder(&files::name_of(child)).is_some())
        .collect();
    if !labelled.is_empty() {
        return from_labelled_folders(&labelled, name);
    }
    let mut draft = Draft::new(name.unwrap_or(&folder_name))?;
    if folder.join("problem.yaml").exists()
        || ["data/sample", "data/secret"].iter().any(|data| folder.join(data).is_dir())
    {
        kattis::import(folder, &mut draft)?;
    } else {
        pairs::add_pairs(folder, &mut draft)?;
        draft.settings =
            "# reference = \"solution.c\"   # needed by bless and hunt\npoints = 10\ntime_limit = \"1s\"\n\
                          memory_limit = \"512MiB\"\ncompare = \"bytes\"   # or \"lines\", or \"tokens\"\n"
                .into();
        draft.settings += &pairs::handed_out(folder)?;
    }
    Ok(draft)
}

/// Inputs alone, sorted into folders whose names say something of the answer.
fn from_labelled_folders(folders: &[PathBuf], name: Option<&str>) -> Result<Draft> {
    let labelled: Vec<_> = folders
        .iter()
        .filter_map(|folder| Some((folder, label_of_folder(&files::name_of(folder))?)))
        .collect();
    let exercises::Label { builtin, settings, .. } = labelled.first().context("no labelled folder")?.1;
    let mut draft = Draft::new(name.unwrap_or(builtin.name))?;
    for (folder, label) in labelled {
        for path in files::children(folder)?.iter().filter(|path| path.is_file()) {
            let input = files::read(path)?;
            let answer = match (builtin.answer(&input), label.golden) {
                (Err(exercises::SolveError::Undecided(_)), Some(golden)) => golden.into(),
                (answer, _) => answer.with_context(|| path.display().to_string())?,
            };
            if label.golden.is_some_and(|golden| answer != golden.as_bytes())
                || label.opposite.is_some_and(|opposite| answer == opposite.as_bytes())
            {
                bail!("{} is in the wrong folder, by the reference's answer; move it", path.display());
            }
            let objection = (builtin.validate)(&text::clean(&input)).err();
            let case = draft.add_case(
                &format!("{}-{}", files::name_of(path), files::name_of(folder)),
                input,
                &answer,
            );
            draft.warnings.extend(objection.map(|cause| {
                format!("{case} is outside the graded domain, so a right program may fail it: {cause}")
            }));
        }
    }
    ensure!(!draft.case_names.is_empty(), "the folders hold no input");
    let tools = ["reference", "generator", "validator", "checker"]
        .map(|key| format!("{key} = \"builtin:{}\"\n", builtin.name));
    draft.settings = format!(
        "{}{settings}\n\
         # All or nothing, so that giving one answer to every input earns nothing.\n\
         [[group]]\nname = \"all\"\ncases = [\"*\"]\nscoring = \"all-or-nothing\"\n",
        tools.concat()
    );
    Ok(draft)
}
