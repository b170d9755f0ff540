//! Choosing a language's shortcut, and preparing what it needs, such as a precompiled header, once for a whole class.
//!
//! A preparation runs no student's code, and programs may only read what it made. A build or a run that fails with a
//! shortcut is repeated without, so a shortcut can cost nobody a mark or change a message.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU8, Ordering};

use itertools::Itertools;
use tempfile::TempDir;

use super::built::Program;
use super::commands::BuildLine;
use super::machine::{Machine, Preparation};
use super::plan::{Author, Plan};
use super::template::{SUPPORT_FOLDER, Template};
use super::tools::Tools;
use base::parallel::lock;
use base::{digest, files, paths, text};
use sandbox::{Command, Job, Limits, Warm};
use syntax::{Shortcut, ShortcutLines, support_for};

/// A program that fails so many cases in a row is started plainly from then on, since each would be run twice.
const MOST_FAILURES_IN_A_ROW: u8 = 2;

pub struct QuickBuild {
    pub line: String,
    /// What the compiler must be let read.
    pub prepared: Option<PathBuf>,
    pub warm: Option<Warm>,
}

/// A quicker way to start one program.
pub struct QuickRun {
    chosen: Chosen,
    /// `{prepared}` in it is still to be filled in.
    argv: Vec<OsString>,
    failures_in_a_row: AtomicU8,
}

/// A shortcut that suits one program.
struct Chosen {
    lines: ShortcutLines,
    shortcut: Shortcut,
    /// An empty command that may use the language's tools, and nothing of the program's.
    tools: Command,
}

fn sources_of(plan: &Plan) -> Vec<&str> {
    plan.member_units().map(|unit| unit.source.text.as_str()).collect()
}

/// `build`, by the first shortcut that suits it and is ready. Only one is ever prepared for it.
pub fn quick_build(machine: &Machine, plan: &Plan, build: &BuildLine) -> Option<QuickBuild> {
    let (sources, mut has_asked) = (sources_of(plan), false);
    plan.language.shortcuts.iter().find_map(|shortcut| {
        let lines = shortcut.for_build(&build.line, &sources)?;
        if lines.prepare.is_none() && lines.warm.is_none() {
            return Some(QuickBuild { line: lines.line, prepared: None, warm: None });
        }
        if !may_prepare(machine, plan, shortcut, &lines) || std::mem::replace(&mut has_asked, true) {
            return None;
        }
        let chosen = Chosen::new(shortcut, lines, Tools::find(machine, plan, Some(&build.line)).ok()?);
        let folder = chosen.prepared(machine)?;
        let (line, warm) = (filled(&chosen.lines.line, &folder), chosen.warm(&folder));
        Some(QuickBuild { line, prepared: Some(folder), warm })
    })
}

fn may_prepare(machine: &Machine, plan: &Plan, shortcut: &Shortcut, lines: &ShortcutLines) -> bool {
    if lines.warm.is_none() {
        // A program's own header may stand in for one of the system's, which was prepared without it.
        return !plan.member_units().any(|unit| unit.is_header());
    }
    // A process that outlives the build must not hold the teacher's tests.
    let has_tests = plan.library.is_some() || plan.seam.is_some() || plan.has_caller();
    machine.runner.protection().allows_warm_starts() && !(shortcut.builds_in_place && has_tests)
}

impl QuickRun {
    /// The teacher's programs always start plainly, since goldens and the proof of a course come from them.
    pub fn find(machine: &Machine, template: &Template, line: &str) -> Option<Self> {
        let plan = Some(template.plan).filter(|plan| plan.author == Author::Student)?;
        let (mut all, sources) = (plan.language.shortcuts.iter(), sources_of(plan));
        let (shortcut, lines) = all.find_map(|own| Some((own, own.for_run(line, &sources)?)))?;
        if lines.warm.is_some() && !machine.runner.protection().allows_warm_starts() {
            return None;
        }
        let tools = Tools::find(machine, plan, None).ok()?;
        let argv = template.command(&lines.line, &tools).ok()?.argv;
        let quick = Self { chosen: Chosen::new(shortcut, lines, tools), argv, failures_in_a_row: 0.into() };
        // The teacher's files too, and those that it loads by other means than an import.
        let units = plan.layout.units.iter().filter(|unit| !paths::is_inside(unit.path(), SUPPORT_FOLDER));
        quick.suits(&units.map(|unit| &unit.source.text).join("\n")).then_some(quick)
    }

    /// For more code that is to run with the program.
    pub fn suits(&self, code: &str) -> bool {
        !self.chosen.shortcut.is_ruled_out_by(code)
    }

    /// What `attempt` gives when `program` starts in this way. `None` where it gives nothing, or the way is not ready.
    pub fn attempt<T>(
        &self,
        machine: &Machine,
        program: &Program,
        attempt: impl FnOnce(&Program, Option<&Warm>) -> Option<T>,
    ) -> Option<T> {
        if self.failures_in_a_row.load(Ordering::Relaxed) >= MOST_FAILURES_IN_A_ROW {
            return None;
        }
        let prepared = self.chosen.prepared(machine)?;
        let result = match self.chosen.warm(&prepared) {
            Some(warm) => attempt(program, Some(&warm)),
            None => attempt(&self.with_line(program, prepared), None),
        };
        match result {
            Some(_) => self.failures_in_a_row.store(0, Ordering::Relaxed),
            None => drop(self.failures_in_a_row.fetch_add(1, Ordering::Relaxed)),
        }
        result
    }

    fn with_line(&self, program: &Program, prepared: PathBuf) -> Program {
        let (mut program, folder) = (program.clone(), prepared.to_string_lossy());
        let fill = |word: &OsString| word.to_string_lossy().replace("{prepared}", &folder).into();
        program.command.argv = self.argv.iter().map(fill).collect();
        program.command.readable.push(prepared.clone());
        program
    }
}

fn filled(line: &str, prepared: &Path) -> String {
    line.replace("{prepared}", &text::shell_word(&prepared.to_string_lossy()))
}

impl Chosen {
    fn new(shortcut: &Shortcut, lines: ShortcutLines, tools: Tools) -> Self {
        Self { lines, shortcut: shortcut.clone(), tools: tools.access }
    }

    fn shell(&self, line: &str) -> Command {
        self.tools.clone().with_args(["/bin/sh", "-c", line])
    }

    fn warm(&self, prepared: &Path) -> Option<Warm> {
        let command = self.shell(&format!("exec {}", filled(self.lines.warm.as_ref()?, prepared)));
        Some(Warm { command, folder: prepared.into(), forks: !self.shortcut.builds_in_place })
    }

    /// The grader's own files that `warm` names.
    fn support(&self) -> Vec<(&'static str, &'static str)> {
        support_for(&self.lines.warm.as_deref().unwrap_or_default().replace("{prepared}", "{support}"))
    }

    /// While one worker prepares, the others go the plain way.
    fn prepared(&self, machine: &Machine) -> Option<PathBuf> {
        let names: Vec<_> = self.support().into_iter().map(|(name, _)| name).collect();
        let key = digest::of_hashed(&(&self.lines.prepare, names));
        match lock(&machine.preparations).entry(key.clone()).or_default() {
            Preparation { folder: Some(folder), .. } => return Some(folder.path().into()),
            Preparation { wanted, was_begun, .. } => {
                *wanted += 1;
                if *wanted < self.shortcut.after || std::mem::replace(was_begun, true) {
                    return None;
                }
            }
        }
        let folder = self.prepare(machine)?;
        let path = folder.path().into();
        lock(&machine.preparations).entry(key).or_default().folder = Some(folder);
        Some(path)
    }

    /// It may fail, as with an older compiler. Then there is no shortcut.
    fn prepare(&self, machine: &Machine) -> Option<TempDir> {
        let folder = machine.runner.temporary_folder().ok()?;
        self.support()
            .into_iter()
            .try_for_each(|(name, text)| files::write(&folder.path().join(name), text))
            .ok()?;
        let Some(line) = &self.lines.prepare else { return Some(folder) };
        let shell = self.shell(line);
        let job = Job { folder: Some(folder.path()), ..Job::new(&shell, Limits::TOOL) };
        machine.run(&job).ok()?.succeeded().then_some(folder)
    }
}
