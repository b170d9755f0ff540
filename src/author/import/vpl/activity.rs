//! A VPL activity: its cases, an exercise for each of its variations, and the files that came with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{cases, file, scripts};
use crate::draft::Draft;
use crate::import::pairs::{is_solution, set_reference};
use crate::import::source::{Source, folder_name, is_source};
use base::{files, text};
use engine::course::{Holds, STARTER_FOLDER};
use syntax::Languages;

const CASES_MIB: u64 = 64;
/// VPL's default, which it shares out among the cases.
const SECONDS_IN_ALL: usize = 25;
const LEAST_SECONDS: usize = 2;

/// Moodle's downloads keep the teacher's files, and the students', in folders with these words in their names.
fn is_named(folder: &Path, words: [&str; 3]) -> bool {
    words.iter().any(|word| text::slug(&folder_name(folder)).contains(word))
}

fn holds_execution_files(folder: &Path) -> bool {
    is_named(folder, ["execution", "ejecucion", "execucao"])
}

/// The folder of the activity that a cases file is of.
pub fn activity_of(path: &Path) -> PathBuf {
    let folder = files::folder_of(path);
    if holds_execution_files(folder) { folder.join("..") } else { folder.into() }
}

pub fn import(source: &Source, path: &Path) -> Result<Vec<Draft>> {
    let (read, shown) = (file::read(&source.read_text(path, CASES_MIB)?), path.display());
    ensure!(!read.cases.is_empty(), "{shown} holds no case; each starts with a line such as `Case = first`");
    let prefix = text::slug(files::stem_of(path).trim_end_matches("evaluate").trim_end_matches("vpl_"));
    let label = if prefix.is_empty() { folder_name(&activity_of(path)) } else { prefix.clone() };
    let mut variations: BTreeSet<_> = read.cases.iter().map(|case| case.variation.as_str()).collect();
    if variations.len() > 1 {
        variations.remove("");
    }
    source.expect_exercises(variations.len());
    let mut drafts = Vec::new();
    for variation in &variations {
        let mut draft = source.draft(&format!("{label} {variation}"))?;
        read.remarks.iter().for_each(|remark| draft.note_at(path, remark.line, &remark.text));
        let own: Vec<_> =
            read.cases.iter().filter(|case| ["", variation].contains(&&*case.variation)).collect();
        if prefix.is_empty() {
            let of_case = |case| cases::scripts_of(source, files::folder_of(path), case);
            add_files(source, path, &Vec::from_iter(read.cases.iter().flat_map(of_case)), &mut draft)?;
        }
        for (number, case) in (1..).zip(&own) {
            if let Some(new) = cases::convert(source, path, case, &mut draft)? {
                draft.add_case(&number.to_string(), new);
            }
        }
        ensure!(
            !draft.cases.is_empty(),
            "no case of {shown} can be carried over: {}",
            draft.notes.join("; ")
        );
        draft.keys.set("points", 10);
        draft.keys.set("like", "vpl");
        draft.keys.set("input", "terminal");
        draft.keys.set("time_limit", format!("{}s", (SECONDS_IN_ALL / own.len()).max(LEAST_SECONDS)));
        draft.keys.set("memory_limit", "512MiB");
        drafts.push(draft);
    }
    Ok(drafts)
}

/// `of_cases` are the scripts that the cases bring themselves.
fn add_files(source: &Source, path: &Path, of_cases: &[String], draft: &mut Draft) -> Result<()> {
    let (activity, is_apart) = (activity_of(path), holds_execution_files(files::folder_of(path)));
    let folder = if is_apart { files::folder_of(path) } else { &activity };
    let is_requested =
        |child: &&PathBuf| child.is_dir() && is_named(child, ["requested", "required", "requeridos"]);
    let mut sources = Vec::new();
    if let Some(requested) = files::children(&activity)?.iter().find(is_requested) {
        source.copy(requested, STARTER_FOLDER, draft)?;
        sources = source.list(requested, draft)?.into_iter().filter(|name| is_source(name)).collect();
        sources.sort_by_key(|name| Languages::shipped().is_header(name));
    }
    let (mut unplaced, mut built) = (Vec::new(), Vec::new());
    for child in files::children(folder)?.into_iter().filter(|child| child.is_file() && source.holds(child)) {
        let name = files::name_of(&child);
        if name.starts_with("vpl_") || name == "pre_vpl_run.sh" {
            if name.ends_with(".sh") {
                built.extend(scripts::read(source, &child, draft)?);
            }
        } else if of_cases.contains(&name) {
            continue;
        } else if files::extension_of(&name) == "md" {
            source.copy(&child, "statement.md", draft)?;
        } else if is_source(&name) && is_solution(&name) {
            set_reference(source, &child, draft)?;
        } else if is_source(&name) && !is_apart {
            unplaced.push(name);
        } else if !sources.contains(&name) {
            source.copy(&child, &format!("provided/{name}"), draft)?;
        }
    }
    if sources.is_empty() {
        built.retain(|name| !draft.has_file(&format!("provided/{name}")));
        sources = if built.is_empty() && unplaced.len() == 1 { unplaced.clone() } else { built };
    }
    let what = format!(
        "not copied, since each could be a `reference`, a starter file or one that is `provided`: {}",
        text::listed(&unplaced)
    );
    if unplaced.len() > 1 || unplaced.iter().any(|name| !sources.contains(name)) {
        draft.doubt(folder, 0, Holds::Failure, what);
    } else if !unplaced.is_empty() {
        draft.note(folder, what);
    }
    draft.keys.set_unless_empty("sources", sources);
    Ok(())
}
