//! Inputs, each with its answer beside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::source::{Source, folder_name, is_source};
use crate::draft::{Draft, NewCase};
use base::{digest, files, text};

/// In order of trust: `.out` is also what a student's own run is often saved as.
const ANSWER_EXTENSIONS: [&str; 3] = ["ans", "res", "out"];
const NAMES_OF_A_SOLUTION: [&str; 6] = ["solution", "solucao", "solucion", "reference", "gabarito", "sol"];

fn is_input(path: impl AsRef<Path>) -> bool {
    files::extension_of(&path) == "in" && !files::name_of(&path).starts_with('.')
}

pub fn are_in(folder: &Path) -> bool {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(32);
    walk.into_iter().flatten().any(|entry| is_input(entry.path()))
}

/// Its subfolders, if there are several and each has a program or a statement. Otherwise they only sort the cases.
pub fn separate_assignments(folder: &Path) -> Result<Vec<PathBuf>> {
    let (folders, loose): (Vec<_>, Vec<_>) =
        files::children(folder)?.into_iter().partition(|child| child.is_dir());
    let folders: Vec<_> = folders.into_iter().filter(|child| are_in(child)).collect();
    let stands_alone = |child: &PathBuf| {
        let is_own = |file: &PathBuf| {
            is_source(&files::name_of(file)) || matches!(&*files::extension_of(file), "md" | "pdf")
        };
        files::children(child).is_ok_and(|inside| inside.iter().any(is_own))
    };
    let has_loose_inputs = loose.iter().any(|file| files::extension_of(file) == "in");
    let are_several = folders.len() > 1 && !has_loose_inputs && folders.iter().all(stands_alone);
    Ok(if are_several { folders } else { Vec::new() })
}

pub fn import(source: &Source, folder: &Path) -> Result<Draft> {
    let mut draft = source.draft(&folder_name(folder))?;
    let all = source.list(folder, &mut draft)?;
    for input in all.iter().filter(|name| is_input(name)) {
        let case = read(source, &folder.join(input), &mut draft)?;
        draft.add_case(&Path::new(input).with_extension("").to_string_lossy(), case);
    }
    ensure!(!draft.cases.is_empty(), "{} holds no input that can be read", folder.display());
    let (solutions, programs): (Vec<_>, Vec<_>) =
        all.iter().filter(|name| is_source(name)).partition(|name| is_solution(name));
    if !separate_assignments(folder)?.is_empty() {
        draft.note(folder, "each subfolder has a program or a statement, but all their cases went into one exercise; to keep them apart, import this folder without --exercise");
    }
    if solutions.len() > 1 {
        let names = text::listed(&solutions);
        draft.note(folder, format!("no solution became the `reference`, since there are several: {names}"));
    }
    match solutions[..] {
        [only] => set_reference(source, &folder.join(only), &mut draft)?,
        _ => draft.text += "# reference = \"solution.c\"   # needed by bless and hunt\n",
    }
    draft.keys.set("points", 10);
    draft.keys.set("time_limit", "1s");
    draft.keys.set("memory_limit", "512MiB");
    draft.keys.set("compare", "bytes");
    // Students will hand these back.
    let digest =
        |name: &&String| Ok(((*name).clone(), digest::of_text(&source.read(&folder.join(name))?).into()));
    let digests: toml::Table = programs.iter().map(digest).collect::<Result<_>>()?;
    if !digests.is_empty() {
        draft.text += "\n# These lay beside the tests. Unchanged in a hand-in, none is taken for the student's program.\n";
        draft.text += &format!("handed_out = {}\n", toml::Value::Table(digests));
    }
    Ok(draft)
}

pub fn is_solution(name: &str) -> bool {
    NAMES_OF_A_SOLUTION.contains(&&*text::slug(&files::stem_of(name)))
}

pub fn set_reference(source: &Source, path: &Path, draft: &mut Draft) -> Result<()> {
    draft.keys.set("reference", files::name_of(path));
    source.copy(path, &files::name_of(path), draft)
}

/// The case of `NAME.in`.
pub fn read(source: &Source, input: &Path, draft: &mut Draft) -> Result<NewCase> {
    let spellings =
        ANSWER_EXTENSIONS.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
    let answer = spellings.map(|extension| input.with_extension(extension)).find(|path| path.is_file());
    let answer = answer.with_context(|| {
        format!("{} has no .ans, .res or .out beside it; add one, or move the input away", input.display())
    })?;
    let saved = source.read(&answer)?;
    let expected = text::clean(&saved);
    if expected.as_bytes() != saved {
        let what =
            "expected outputs here had CRLF, a BOM or another encoding, and are now plain UTF-8 with LF";
        draft.note(files::folder_of(input), what);
    }
    Ok(NewCase::new(source.read(input)?, expected.into_owned()))
}
