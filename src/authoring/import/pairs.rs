//! Inputs, each with its answer beside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::authoring::draft::Draft;
use crate::exercises::labelled_folders;
use crate::language::Languages;
use crate::{files, text};

/// In order of trust: `.out` is also what a student's own run is often saved as.
const ANSWER_EXTENSIONS: [&str; 3] = ["ans", "res", "out"];

/// Every `NAME.in` under `folder`, with the answer beside it.
pub fn add_pairs(folder: &Path, draft: &mut Draft) -> Result<()> {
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
         {}; or a Kattis package",
        folder.display(),
        labelled_folders()
    );
    if converted > 0 {
        draft.warnings.push(format!("{converted} expected outputs had CRLF, a BOM or another encoding, and are now plain UTF-8 with LF"));
    }
    Ok(())
}

/// The `[handed_out]` table for the programs that lay among the tests, which students will hand back.
pub fn handed_out(folder: &Path) -> Result<String> {
    let mut digests = toml::Table::new();
    for path in files::list_tree(folder)?
        .iter()
        .filter(|path| Languages::shipped().of_name(&files::name_of(path)).is_some())
    {
        digests.insert(
            path.to_string_lossy().into(),
            files::digest_of_text(&files::read(&folder.join(path))?).into(),
        );
    }
    Ok(match digests.is_empty() {
        true => String::new(),
        false => format!(
            "\n# These lay beside the tests. Unchanged in a hand-in, none is taken for the student's program.\nhanded_out = {}\n",
            toml::Value::Table(digests)
        ),
    })
}
