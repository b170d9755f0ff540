//! The cases of a folder of pairs, and the files that lie with them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::regex;
use walkdir::WalkDir;

use super::judging;
use super::programs::Task;
use crate::draft::{Draft, NewCase};
use crate::import::scripts::{Findings, is_makefile};
use crate::import::source::{Source, folder_name, is_source, listing};
use crate::keys::Keys;
use base::{digest, files, paths, text};

/// In order of trust: `.out` is also what a student's own run is often saved as.
const ANSWER_EXTENSIONS: [&str; 5] = ["ans", "res", "expected", "sol", "out"];
/// Scripts are looked for this many folders down.
const DEEPEST_SCRIPT: usize = 2;
const NAMES_OF_A_SOLUTION: [&str; 6] = ["solution", "solucao", "solucion", "reference", "gabarito", "sol"];

fn is_input(path: impl AsRef<Path>) -> bool {
    files::extension_of(&path) == "in" && !files::name_of(&path).starts_with('.')
}

pub fn are_in(folder: &Path) -> bool {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(32);
    walk.into_iter().flatten().any(|entry| is_input(entry.path()))
}

/// Its subfolders, if there are several and each has a program, a statement or a name like `lab02`. Otherwise they only
/// sort the cases.
pub fn separate_assignments(folder: &Path) -> Result<Vec<PathBuf>> {
    let (folders, loose): (Vec<_>, Vec<_>) =
        files::children(folder)?.into_iter().partition(|child| child.is_dir());
    let folders: Vec<_> = folders.into_iter().filter(|child| are_in(child)).collect();
    let is_assignment = regex!(
        r"^(?:lab|laboratorio|tarefa|trabalho|ex|exercise|exercicio|hw|homework|assignment|problema?|week|semana|project|projeto|pset|ep)-?\d"
    );
    let has_one_solution = loose.iter().any(|file| is_solution(&files::name_of(file)));
    let stands_alone = |child: &PathBuf| {
        let is_own = |file: &PathBuf| {
            is_source(&files::name_of(file))
                || is_makefile(&files::name_of(file))
                || matches!(&*files::extension_of(file), "md" | "pdf")
        };
        let is_named_so = !has_one_solution && is_assignment.is_match(&text::slug(&files::name_of(child)));
        is_named_so || files::children(child).is_ok_and(|inside| inside.iter().any(is_own))
    };
    let has_loose_inputs = loose.iter().any(|file| files::extension_of(file) == "in");
    let are_several = folders.len() > 1 && !has_loose_inputs && folders.iter().all(stands_alone);
    Ok(if are_several { folders } else { Vec::new() })
}

pub fn import(source: &Source, folder: &Path) -> Result<Draft> {
    let mut draft = source.draft(&folder_name(folder))?;
    let all = source.list(folder, &mut draft)?;
    let scripts = scripts_of(source, folder, &all);
    let mut cases = Vec::new();
    for input in all.iter().filter(|name| is_input(name)) {
        let answer = answer_of(input, &all, &scripts).with_context(|| has_no_answer(&folder.join(input)))?;
        let mut case = read_pair(source, &folder.join(input), &folder.join(answer), &mut draft)?;
        for name in data_named_in(&text::clean(&case.input), &all) {
            case.files.push(source.file(&folder.join(name), paths::name_of(name))?);
            if name.contains('/') {
                case.files.push(source.file(&folder.join(name), name)?);
            }
        }
        cases.push((
            draft.add_case(&Path::new(input).with_extension("").to_string_lossy(), case),
            input.as_str(),
        ));
    }
    ensure!(!draft.cases.is_empty(), "{} holds no input that can be read", folder.display());
    let (solutions, programs): (Vec<_>, Vec<_>) =
        all.iter().filter(|name| is_source(name)).partition(|name| is_solution(name));
    if !separate_assignments(folder)?.is_empty() {
        draft.note(folder, "each subfolder looks like an assignment, but all their cases went into one exercise; to keep them apart, import this folder without --exercise");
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
    draft.keys.set("memory_limit", "512MiB");
    judging::set(&scripts, folder, &all, &mut draft);
    hide_closed_cases(&cases, &mut draft);
    provide_data(source, folder, &all, &mut draft)?;
    let task = Task { source, folder, names: &all, cases: &cases };
    // Students will hand these back.
    let digest =
        |name: &&String| Ok(((*name).clone(), digest::of_text(&source.read(&folder.join(name))?).into()));
    let handed_out = programs.iter().filter(|name| !task.is_answer(name, &scripts));
    let digests: toml::Table = handed_out.map(digest).collect::<Result<_>>()?;
    if !digests.is_empty() {
        draft.text += "\n# These lay beside the tests. Unchanged in a hand-in, none is taken for the student's program.\n";
        draft.text += &format!("handed_out = {}\n", toml::Value::Table(digests));
    }
    task.set_programs(&scripts, &mut draft)?;
    Ok(draft)
}

/// The assignment's own, the nearest first. If it has no Makefile or no tester, that of a folder above may be meant.
fn scripts_of(source: &Source, folder: &Path, all: &[String]) -> Vec<Findings> {
    let mut own: Vec<_> = all.iter().filter(|name| name.matches('/').count() <= DEEPEST_SCRIPT).collect();
    own.sort_by_key(|name| (name.matches('/').count(), !is_makefile(name)));
    let is_telling = |script: &Findings| {
        script.names_pairs
            || !script.programs.is_empty()
            || !script.runs.is_empty()
            || script.comparison.is_some()
    };
    let read = |path: PathBuf| Findings::read(source, &path).filter(is_telling);
    let mut scripts: Vec<_> = own
        .into_iter()
        .filter(|name| !is_solution(name))
        .map(|name| folder.join(name))
        .filter_map(read)
        .collect();
    let compares = scripts.iter().any(|script| script.comparison.is_some());
    let builds = scripts.iter().any(|script| !script.programs.is_empty());
    for mut shared in source.above(folder).flat_map(listing).filter_map(read) {
        if compares {
            shared = Findings { path: shared.path, programs: shared.programs, ..Findings::default() };
        }
        shared.programs.retain(|_| !builds);
        // The files that it names may be of any assignment.
        shared.programs.iter_mut().for_each(|program| program.sources.clear());
        scripts.push(shared);
    }
    scripts
}

/// It lies beside the input, or is the only one of its name, as with `in/1.in` and `out/1.out`.
fn answer_of<'a>(input: &str, all: &'a [String], scripts: &[Findings]) -> Option<&'a String> {
    let (stem, folder) = (files::stem_of(input), paths::folder_of(input));
    let rank = |name: &String| ANSWER_EXTENSIONS.iter().position(|own| *own == files::extension_of(name));
    let is_answer = |name: &&String| {
        paths::name_of(name).starts_with(&stem) && files::stem_of(name) == stem && rank(name).is_some()
    };
    let (beside, apart): (Vec<_>, Vec<_>) =
        all.iter().filter(is_answer).partition(|name| paths::folder_of(name) == folder);
    let is_saved_run = |name: &String| {
        let mut written = scripts.iter().flat_map(|script| &script.runs).flat_map(|run| &run.command.writes);
        written.any(|file| files::extension_of(file) == files::extension_of(name))
    };
    let has_no_input = |name: &&String| !all.contains(&paths::beside(name, paths::name_of(input)));
    let apart: Vec<_> = apart.into_iter().filter(has_no_input).collect();
    beside
        .into_iter()
        .min_by_key(|name| (is_saved_run(name), rank(name)))
        .or(apart.first().copied().filter(|_| apart.len() == 1))
}

fn has_no_answer(input: &Path) -> String {
    format!("{} has no .ans, .res or .out beside it; add one, or move the input away", input.display())
}

/// The files that `text` names, and that are neither tests nor programs nor documents.
fn data_named_in<'a>(text: &str, all: &'a [String]) -> Vec<&'a String> {
    let is_data = |name: &&String| {
        let extension = files::extension_of(name);
        let is_other =
            ANSWER_EXTENSIONS.contains(&&*extension) || matches!(&*extension, "" | "in" | "md" | "pdf");
        !is_other && !is_source(name) && !name.split('/').any(|part| part.starts_with('.'))
    };
    let is_named = |name: &&String| {
        let name = paths::name_of(name);
        text.match_indices(name)
            .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
    };
    all.iter().filter(is_data).filter(is_named).collect()
}

/// What the statement, a skeleton or the solution names is a file that programs open.
fn provide_data(source: &Source, folder: &Path, all: &[String], draft: &mut Draft) -> Result<()> {
    let is_tester = |name: &str| syntax::is_test_path(paths::name_of(name)) || name.ends_with(".sh");
    let tells = |name: &&String| (is_source(name) && !is_tester(name)) || files::extension_of(name) == "md";
    for teller in all.iter().filter(tells) {
        let text = source.read_text(&folder.join(teller), 1).unwrap_or_default();
        for name in data_named_in(&text, all) {
            let is_of_a_case =
                draft.cases.iter().any(|case| case.files.iter().any(|file| file.name == *name));
            if !is_of_a_case && !matches!(&*files::extension_of(name), "png" | "jpg" | "svg" | "gif") {
                source.copy(&folder.join(name), &format!("provided/{name}"), draft)?;
            }
        }
    }
    Ok(())
}

fn hide_closed_cases(cases: &[(String, &str)], draft: &mut Draft) {
    let is_closed =
        regex!(r"\b(?:hidden|secret\w*|private|privad\w+|closed|fechad\w+|ocult\w+|escondid\w+)\b");
    let closed = cases.iter().filter(|(_, input)| {
        is_closed.is_match(&text::slug(paths::folder_of(input)))
            || regex!(r"^(?:hidden|secret)[\d_-]").is_match(paths::name_of(input))
    });
    let patterns = draft.patterns_for(&Vec::from_iter(closed.map(|(name, _)| name.clone())));
    if !patterns.is_empty() {
        draft.choose(Keys::of("hidden", patterns), "by their names");
    }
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
    read_pair(source, input, &answer.with_context(|| has_no_answer(input))?, draft)
}

fn read_pair(source: &Source, input: &Path, answer: &Path, draft: &mut Draft) -> Result<NewCase> {
    let saved = source.read(answer)?;
    let expected = text::clean(&saved);
    if expected.as_bytes() != saved {
        let what =
            "expected outputs here had CRLF, a BOM or another encoding, and are now plain UTF-8 with LF";
        draft.note(files::folder_of(input), what);
    }
    Ok(NewCase::new(source.read(input)?, expected.into_owned()))
}
