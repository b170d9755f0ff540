//! Existing tests → an exercise.

mod kattis;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Draft;
use crate::exercises::{self, label_of_folder};
use crate::{files, text};

/// In order of trust: `.out` is also what a student's own run is often saved as.
const ANSWER_EXTENSIONS: [&str; 3] = ["ans", "res", "out"];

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
        add_pairs(folder, &mut draft)?;
        draft.settings =
            "# reference = \"solution.c\"   # needed by bless and hunt\npoints = 10\ntime_limit = \"1s\"\n\
                          memory_limit = \"512MiB\"\ncompare = \"bytes\"   # or \"lines\", or \"tokens\"\n"
                .into();
    }
    Ok(draft)
}

/// Every `NAME.in` under `folder`, with the answer beside it.
fn add_pairs(folder: &Path, draft: &mut Draft) -> Result<()> {
    let all = files::list_tree(folder)?;
    let is_input =
        |path: &&PathBuf| files::extension_of(path) == "in" && !files::name_of(path).starts_with('.');
    let mut converted = 0;
    for input in all.iter().filter(is_input) {
        let spellings =
            ANSWER_EXTENSIONS.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
        let answer = spellings
            .map(|extension| folder.join(input).with_extension(extension))
            .find(|path| path.is_file());
        let answer = answer.with_context(|| {
            format!(
                "{} has no .ans, .res or .out beside it; add one, or move the input away",
                folder.join(input).display()
            )
        })?;
        let saved = files::read(&answer)?;
        let expected = text::clean(&saved);
        converted += usize::from(expected.as_bytes() != saved);
        draft.add_case(
            &input.with_extension("").to_string_lossy(),
            files::read(&folder.join(input))?,
            expected.as_bytes(),
        );
    }
    ensure!(
        !draft.case_names.is_empty(),
        "{} holds no tests that can be imported: NAME.in beside NAME.res, .out or .ans; \
         com-solucao/ and sem-solucao/; or a Kattis package",
        folder.display()
    );
    if converted > 0 {
        draft.warnings.push(format!("{converted} expected outputs had CRLF, a BOM or another encoding, and are now plain UTF-8 with LF"));
    }
    Ok(())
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
