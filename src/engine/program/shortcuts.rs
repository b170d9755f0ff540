//! Choosing a language's shortcut, and preparing what it needs, such as a precompiled header, once for a whole class.
//!
//! A preparation runs no student's code, and builds may only read what it made. A build that fails with a
//! shortcut is repeated without, so a shortcut can cost nobody a mark or change a message.

use std::path::PathBuf;

use tempfile::TempDir;

use super::commands::BuildLine;
use super::machine::{Machine, Preparation};
use super::plan::Plan;
use super::tools::Tools;
use base::parallel::lock;
use base::text;
use sandbox::{Job, Limits};

/// A preparation costs about as much as this many builds, so a single grading never pays for one.
const BUILDS_BEFORE_PREPARING: usize = 3;

pub struct QuickBuild {
    pub line: String,
    /// What the compiler must be let read.
    pub prepared: Option<PathBuf>,
}

/// `build`, by a shortcut that suits it and is ready.
pub fn quick_build(machine: &Machine, plan: &Plan, build: &BuildLine) -> Option<QuickBuild> {
    plan.language.shortcuts.iter().find_map(|shortcut| {
        let sources = plan.member_units().map(|unit| unit.source.text.as_str());
        let lines = shortcut.lines(&build.line, sources)?;
        let Some(prepare) = lines.prepare else {
            return Some(QuickBuild { line: lines.build, prepared: None });
        };
        // A program's own header may stand in for one of the system's, which was prepared without it.
        if plan.member_units().any(|unit| unit.is_header()) {
            return None;
        }
        let prepared = prepared_by(machine, plan, build, &prepare)?;
        let line = lines.build.replace("{prepared}", &text::shell_word(prepared.to_str()?));
        Some(QuickBuild { line, prepared: Some(prepared) })
    })
}

/// While one worker prepares, the others build in the plain way.
fn prepared_by(machine: &Machine, plan: &Plan, build: &BuildLine, line: &str) -> Option<PathBuf> {
    match lock(&machine.preparations).entry(line.into()).or_default() {
        Preparation { folder: Some(folder), .. } => return Some(folder.path().into()),
        Preparation { wanted, .. } => {
            *wanted += 1;
            if *wanted != BUILDS_BEFORE_PREPARING {
                return None;
            }
        }
    }
    let folder = prepare(machine, plan, build, line)?;
    let path = folder.path().into();
    lock(&machine.preparations).entry(line.into()).or_default().folder = Some(folder);
    Some(path)
}

/// It may fail, as with an older compiler. Then there is no shortcut.
fn prepare(machine: &Machine, plan: &Plan, build: &BuildLine, line: &str) -> Option<TempDir> {
    let folder = machine.runner.temporary_folder().ok()?;
    let shell = Tools::find(machine, plan, Some(&build.line)).ok()?.access.with_args(["/bin/sh", "-c", line]);
    let job = Job { folder: Some(folder.path()), ..Job::new(&shell, Limits::TOOL) };
    machine.run(&job).ok()?.succeeded().then_some(folder)
}
