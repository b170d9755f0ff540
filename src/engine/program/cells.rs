//! A program that is run cell by cell: a notebook, or a Python file that stands for one.
//!
//! Its main file is written as a small Python file that holds the code and starts `gabarito_notebook.py`. So whatever
//! can run or import Python can do so with a notebook, and a cell with a syntax error fails only when its turn comes.

use std::path::Path;

use base::finding::{Cause, Doubt, Finding, Location};
use base::notebook;
use base::{files, paths, text};
use bstr::ByteSlice;
use itertools::Itertools;
use regex::regex;
use sandbox::{End, Limits, Outcome};
use syntax::support_for;

use super::layout::Layout;
use super::plan::Plan;
use super::template::SUPPORT_FOLDER;
use crate::course::{Commands, ProgramSettings};
use crate::handin::File;

/// What `gabarito_notebook.py` calls a cell that it had to stop.
const STOPPED: &str = "Stopped";
/// And a shell command that it left out, or that failed.
const NOT_RUN: &str = "NotRun";
const MOST_FAILURES_SHOWN: usize = 4;

/// The name under which Python imports it.
pub fn as_module(path: &str) -> String {
    if notebook::is_named_as_one(path) {
        paths::beside(path, &format!("{}.py", files::stem_of(path)))
    } else {
        path.into()
    }
}

impl Layout {
    /// Makes the main file one that is run by cells, if it is to be.
    pub(super) fn take_cells(&mut self, settings: &ProgramSettings, own: &Commands) {
        let asks_for_notebook = settings.wanted_file().is_some_and(notebook::is_named_as_one);
        let Some(index) = self.index_of(&self.chosen) else { return };
        let unit = &mut self.units[index];
        let stands_for_one = asks_for_notebook && unit.language.has_notebooks();
        let is_left_to_commands = own.lines().any(|line| line.contains(".ipynb"));
        if !(unit.is_notebook() || stands_for_one) || is_left_to_commands {
            return;
        }
        if !unit.is_notebook() {
            unit.source.text = notebook::as_python(&unit.source.text);
        }
        let (chosen, mut name) = (self.chosen.clone(), as_module(&self.chosen));
        self.files.insert(chosen.clone(), File::of_text(&unit.source.text));
        let imports_namesake = unit.outline.imports.iter().any(|import| import == paths::name_of(&name));
        if name != chosen && self.files.contains_key(&name) {
            match imports_namesake || self.is_provided(&name) {
                true => name = paths::beside(&name, &format!("{}_notebook.py", files::stem_of(&name))),
                // It is a copy that the student exported.
                false => self.remove(|path| path == name),
            }
        }
        self.rename(&chosen, &name);
        self.has_cells = true;
    }

    /// What its author calls the file at `path`, if that is run by cells.
    pub(super) fn name_of_cells(&self, path: &str) -> Option<&str> {
        let origin = self.origins.get(path).filter(|_| self.has_cells && path == self.chosen);
        origin.map(|origin| paths::name_of(origin))
    }

    /// Writes the main file, which its author calls `name`, and what that starts.
    pub(super) fn write_cells(&self, root: &Path, name: &str) -> anyhow::Result<()> {
        let support = root.join(SUPPORT_FOLDER);
        for (file, text) in support_for("{support}/gabarito_notebook.py") {
            files::write(&support.join(file), text)?;
        }
        let held = serde_json::json!({"name": name, "support": support, "text": self.text_of(&self.chosen)});
        let start = include_str!("cells.py.in");
        files::write(&root.join(&self.chosen), format!("__notebook__ = {held}\n{start}"))
    }
}

/// What a notebook is told when it is run once more.
#[derive(Clone, Copy)]
pub(super) enum SecondTry {
    /// Only after a run that passed a limit, so a slow cell is never stopped while the whole notebook fits in them.
    StopEndlessCells,
    RunShellCommands,
}

impl SecondTry {
    pub(super) fn after(first: &Outcome) -> Option<Self> {
        let may_be_a_loop = matches!(
            first.end,
            End::CpuLimit | End::WallLimit | End::MemoryLimit | End::OutputLimit | End::DiskLimit
        );
        // A suite's log tells whether it was in a cell. If a test is to blame, no cell may be stopped for it.
        let may_be_in_cell = first.log.is_empty() || first.log.ends_with(b"cell\tbegins\t\n");
        if may_be_a_loop && may_be_in_cell {
            return Some(Self::StopEndlessCells);
        }
        tells_of(first, NOT_RUN).then_some(Self::RunShellCommands)
    }

    pub(super) fn variable(self, limits: &Limits) -> (String, String) {
        let (cpu, wall) = (limits.cpu.as_secs_f64(), limits.wall.as_secs_f64());
        match self {
            Self::StopEndlessCells => ("GABARITO_LIMITS".into(), format!("{cpu} {wall} {}", limits.memory)),
            Self::RunShellCommands => ("GABARITO_SHELL".into(), "1".into()),
        }
    }

    pub(super) fn is_better(self, first: &Outcome, second: &Outcome) -> bool {
        match self {
            Self::StopEndlessCells => tells_of(second, STOPPED),
            Self::RunShellCommands => {
                matches!(second.end, End::Exited(_)) && failures(second) <= failures(first)
            }
        }
    }
}

/// How many tests failed, and how many cells.
fn failures(outcome: &Outcome) -> (usize, usize) {
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    let reports = regex!(r"(?m)^\S.*?:\d+: (\w+)").captures_iter(&stderr);
    let cells = reports.filter(|found| &found[1] != NOT_RUN).count();
    (outcome.log.find_iter("\nfail\t").count(), cells)
}

fn tells_of(outcome: &Outcome, kind: &str) -> bool {
    // At a terminal, stderr is a part of the output.
    [&outcome.stderr, &outcome.stdout].iter().any(|said| said.contains_str(format!(": {kind}: ")))
}

/// As `gabarito_notebook.py` tells of it on stderr.
struct FailedCell<'a> {
    said: &'a str,
    location: Location,
    kind: &'a str,
}

impl Plan {
    fn failed_cells<'a>(&self, stderr: &'a str) -> Vec<FailedCell<'a>> {
        let failed = |found: regex::Captures<'a>| {
            let said = found.get(0)?.as_str();
            let location = self.locations_in(said).next().filter(|_| !found[1].ends_with("Warning"))?;
            Some(FailedCell { said, location, kind: found.get(1)?.as_str() })
        };
        let report = regex!(r"(?m)^\S.*?:\d+: (\w+).*(?:\n {4}.*)?");
        report.captures_iter(stderr).filter(|_| self.layout.has_cells).filter_map(failed).collect()
    }

    /// What failed may have needed a shell command that did not work here.
    pub(super) fn command_not_run(&self, said: &str) -> Option<Doubt> {
        let cell = self.failed_cells(said).into_iter().find(|cell| cell.kind == NOT_RUN)?;
        let reason = say!("notebook.not-run", location = cell.location.to_string());
        Some(Doubt::too_low("command-not-run", say!("notebook.not-run-ask"), reason))
    }

    /// Names the cell that most likely lies behind a whole program's failure.
    pub fn blame_cell(&self, finding: &mut Finding, outcome: &Outcome) {
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        let Some(first) = self.failed_cells(&stderr).into_iter().find(|cell| cell.kind != NOT_RUN) else {
            return;
        };
        let location = first.location.to_string();
        if first.kind == STOPPED {
            (finding.cause, finding.verdict) = (Cause::CpuTime, Cause::CpuTime.verdict());
            finding.message = say!("notebook.stopped-at", location = location);
        } else {
            finding.add_sentence(say!("notebook.failed-at", location = location));
        }
        finding.evidence().location = Some(first.location);
    }

    /// For a test that failed. Any of the cells that failed before it may be why.
    pub fn show_failed_cells(&self, finding: &mut Finding, outcome: &Outcome) {
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        let failed = self.failed_cells(&stderr);
        if !failed.is_empty() {
            let said = failed.iter().take(MOST_FAILURES_SHOWN).map(|cell| cell.said).join("\n");
            finding.evidence().add_panel(say!("notebook.failed-cells"), said.as_bytes());
            finding.doubt = finding.doubt.take().or_else(|| self.doubt_of_build(outcome, &stderr));
        }
    }
}

/// Why a file that is named as a notebook is no source.
pub(super) fn objection(path: &str, file: &File) -> base::messages::Message {
    let name = text::visible(path);
    match notebook::Notebook::of_sources(path, &file.bytes) {
        Err(broken) => broken,
        Ok(read) => match read.other_language() {
            Some(language) => {
                say!("notebook.other-language", name = name, language = text::brief(language, 30))
            }
            None => {
                say!("handin.large-source", name = name, limit = text::format_size(syntax::LARGEST_SOURCE))
            }
        },
    }
}
