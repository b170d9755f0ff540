//! Whether an exercise may be published. What could make a mark wrong or leak refuses it, and the rest is told.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::exercise_files::named_by;
use crate::folder::Folder;
use author::audit::{self, Problem};
use base::files;
use engine::course::{Course, Exercise, Lint, SETTINGS_FILE, Selection};
use engine::program::Machine;
use engine::report::name_in_json;

/// What was found of the exercises that passed since the last publishing, so that a preview's work is not done twice.
pub const PASSED: &str = "checked";
/// A pushed course may let programs read no other new folder.
const INSTALLED: [&str; 3] = ["/usr", "/opt", "/nix/store"];

#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    pub problems: Vec<String>,
    pub remarks: Vec<String>,
}

fn refuses(lint: Lint) -> bool {
    use Lint::*;
    !matches!(
        lint,
        OrphanCase
            | DuplicateCase
            | EmptyGolden
            | CrlfGolden
            | UnusedGolden
            | UnusedTest
            | NearLimit
            | BadGenerator
            | WrongPasses
            | BadPatch
    )
}

/// It starts with the file or folder to look at.
fn line_of(problem: &Problem, exercise: &Exercise) -> String {
    let Problem { check, subject, message } = problem;
    let named = [exercise.root(), &exercise.folder]
        .map(|folder| folder.join(subject))
        .into_iter()
        .find(|path| path.exists());
    let in_settings = || format!("{}: {subject}", exercise.folder.join(SETTINGS_FILE).display());
    let place = named.map_or_else(in_settings, |path| path.display().to_string());
    format!("{place}: {} ({})", message.trim_end(), name_in_json(check))
}

pub fn check(
    folder: &Folder,
    machine: &Machine,
    course: &Course,
    exercise: &Exercise,
    digest: &str,
) -> Result<Findings> {
    let known = folder.own(PASSED).join(digest);
    if let Ok(Some(findings)) = files::read_json(&known) {
        return Ok(findings);
    }
    let audit = audit::audit(machine, course, &exercise.name, &Selection::default(), &|_| ())?;
    let mut findings = Findings::default();
    for problem in &audit.problems {
        let list = if refuses(problem.check) { &mut findings.problems } else { &mut findings.remarks };
        list.push(line_of(problem, exercise));
    }
    findings.remarks.extend(audit.remarks.iter().map(|remark| format!("{}: {remark}", exercise.name)));
    if findings.problems.is_empty() {
        findings.remarks.extend(audit::require_secrets_kept(exercise)?);
        files::write(&known, serde_json::to_vec(&findings)?)?;
    }
    Ok(findings)
}

pub fn forget_passed(folder: &Folder) {
    let _ = std::fs::remove_dir_all(folder.own(PASSED));
}

/// An edition that read a file outside its `source` would change when that does.
pub fn require_whole(exercise: &Exercise, source: &Path) -> Result<()> {
    for named in named_by(exercise) {
        ensure!(
            !named.canonicalize().is_ok_and(|real| !real.starts_with(source)),
            "{}: {} cannot be copied with the course; name it by a path from the exercise's folder",
            exercise.folder.join(SETTINGS_FILE).display(),
            named.display()
        );
    }
    Ok(())
}

/// The folders that its languages and frameworks open to programs.
pub fn reads_of(exercise: &Exercise) -> Vec<PathBuf> {
    fn gather(value: &Value, is_in_reads: bool, found: &mut Vec<PathBuf>) {
        match value {
            Value::Table(table) => table.iter().for_each(|(key, inner)| gather(inner, key == "reads", found)),
            Value::Array(list) => list.iter().for_each(|inner| gather(inner, is_in_reads, found)),
            Value::String(path) if is_in_reads => found.push(path.into()),
            _ => {}
        }
    }
    let mut found = Vec::new();
    gather(&Value::Table(exercise.keys().clone()), false, &mut found);
    found
}

/// `allowed` is for a pushed course: the `reads` that are published already.
pub fn require_safe_reads(exercise: &Exercise, out: &Path, allowed: Option<&[PathBuf]>) -> Result<()> {
    let settings = exercise.folder.join(SETTINGS_FILE);
    for path in reads_of(exercise) {
        // A relative one starts from wherever its tool is installed.
        let mut places = out.ancestors().flat_map(|start| start.join(&path).canonicalize());
        let is_in_results = places.any(|real| real.starts_with(out) && real != out);
        let (settings, shown) = (settings.display(), path.display());
        ensure!(
            !is_in_results,
            "{settings}: `reads` has {shown}, which is in the server's folder; remove it"
        );
        let is_installed = path.components().all(|part| part != Component::ParentDir)
            && (path.is_relative() || INSTALLED.iter().any(|folder| path.starts_with(folder)));
        ensure!(
            is_installed || allowed.is_none_or(|allowed| allowed.contains(&path)),
            "{settings}: `reads` has {shown}, which is outside {}; only `gabarito publish`, on the server, can add that",
            INSTALLED.join(", ")
        );
    }
    Ok(())
}
