//! Building a program once, confined and limited, in a copy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::built::Program;
use super::commands::BuildLine;
use super::compiler;
use super::machine::Machine;
use super::plan::Plan;
use super::shortcuts::{self, QuickRun};
use super::staged::Build;
use super::template::{Naming, PRODUCT_FOLDER, SUPPORT_FOLDER, Template};
use super::tools::Tools;
use base::fault::{Blame, Fault, Result};
use base::{files, paths, text};
use sandbox::{End, Job, Limits, Outcome, Warm};

/// Before a student is blamed for a failure, `try_language_of` must show that the tools work.
pub fn build(machine: &Machine, plan: &Plan) -> Result<Build<Program>> {
    if let Some(name) = plan.builtin {
        return Program::own(["solve", name]).map(Build::Ready);
    }
    // Tests and code cases have brought lines of their own by now.
    let unoptimised = plan.is_unoptimised.then(|| plan.clone().without_optimiser());
    let plan = unoptimised.as_ref().unwrap_or(plan);
    build_with(machine, plan, &plan.steps.builds, &plan.steps.run)
}

/// With the language's sanitizer, if it has one and the program builds with it.
pub fn build_for_debugging(machine: &Machine, plan: &Plan) -> Result<Option<Program>> {
    let Some(line) = &plan.language.debug_build else { return Ok(None) };
    let build = BuildLine::new(line, paths::folder_of(&plan.entry));
    let first_tool = base::shell::programs(&build.line).next().unwrap_or_default();
    if machine.tool(&first_tool).is_err() {
        return Ok(None);
    }
    Ok(build_with(machine, plan, &[build], "{program}")?.ready())
}

fn build_with(machine: &Machine, plan: &Plan, builds: &[BuildLine], run: &str) -> Result<Build<Program>> {
    let folder = Arc::new(machine.runner.temporary_folder().blame_machine()?);
    let root = folder.path();
    let stage =
        || plan.layout.write(root).and_then(|()| Ok(std::fs::create_dir_all(root.join(PRODUCT_FOLDER))?));
    stage().context("cannot copy the submission to a temporary folder").blame_machine()?;
    let prepared = plan.dependencies.prepared(machine)?;
    let links = prepared.map(|prepared| prepared.link_into(&root.join(&plan.layout.home))).transpose();
    let links = links.context("cannot link what `prepare` made").blame_machine()?.unwrap_or_default();
    let template = Template { plan, root, naming: Naming::InFull };
    let prefix = |folder: &str| format!("{}/", root.join(folder).to_string_lossy().trim_end_matches('/'));
    let is_at_home = paths::folder_of(&plan.entry) == plan.steps.folder
        && paths::name_of(&plan.entry).starts_with(char::is_alphanumeric);
    let finds_own_place = is_at_home
        && plan.member_units().any(|unit| plan.language.own_place.iter().any(|name| unit.mentions(name)));
    let command = template.command(run, &Tools::find(machine, plan, None)?)?;
    let typed = |line: &str| Template { naming: Naming::ByHand, ..template }.fill(line, text::shell_word);
    let own_run = plan.steps.own.run.as_deref();
    let by_hand = typed(own_run.or(plan.language.run_by_hand.as_deref()).unwrap_or(run));
    let on_postgresql = plan.language.run_by_hand_on_postgresql.as_deref().filter(|_| own_run.is_none());
    let mut program = Program {
        language: plan.language.clone(),
        by_hand_on_postgresql: on_postgresql.map(typed),
        has_cells: plan.layout.has_cells,
        own_commands: plan.steps.own.clone(),
        provided: plan.given_to_each_run(),
        dependencies: plan.dependencies.clone(),
        movable_entry: finds_own_place.then(|| (root.join(&plan.entry), paths::name_of(&plan.entry).into())),
        aliases: vec![
            (prefix(PRODUCT_FOLDER), "./"),
            (prefix(SUPPORT_FOLDER), ""),
            (prefix(&plan.steps.folder), if plan.is_executable() { "./" } else { "" }),
            (prefix(""), ""),
        ],
        folder: Some(folder.clone()),
        seam: plan.seam.clone(),
        quick_run: QuickRun::find(machine, &template, run).map(Arc::new),
        ..Program::of_command(command, by_hand)
    };
    let real_places =
        program.aliases.iter().filter_map(|(path, alias)| Some((machine.runner.real_place(path)?, *alias)));
    program.aliases = real_places.chain(program.aliases.clone()).collect();
    program.command.grows_stack = plan.member_units().any(|unit| unit.mentions("RLIMIT_STACK"));
    match first_that_works(machine, plan, builds, root)? {
        Compiled::Said(said) => {
            program.said = String::from_utf8_lossy(&program.own_words(said)).into();
            program.warnings = compiler::warnings(plan, &program.said);
        }
        Compiled::Failed(outcome) => return Ok(Build::Failed(compiler::failure(&program, plan, *outcome))),
    }
    if run.contains("{program}") && !template.product().exists() {
        return Err(Fault::course(match builds.first() {
            Some(build) => format!(
                "the build command `{}` made no {{program}}; end it with `-o {{program}}`, or set `run` too",
                build.line
            ),
            None => "nothing builds the {program} that is to be run; set `build`, or `run`".into(),
        }));
    }
    // What a compiler links against, such as conda's own C++ library, is needed to run as well.
    if let Some(build) = builds.first() {
        let readable = Tools::find(machine, plan, Some(&build.line))?.access.readable;
        let new: Vec<_> =
            readable.into_iter().filter(|path| !program.command.readable.contains(path)).collect();
        program.command.readable.extend(new);
    }
    (program.sources, program.command.beside) = files_for_a_run(plan, root).blame_machine()?;
    program.command.beside.extend(links);
    program.command.readable.extend(plan.named_in_full.iter().cloned());
    Ok(Build::Ready(program))
}

enum Compiled {
    /// What the compiler said, on its way to success.
    Said(Vec<u8>),
    Failed(Box<Outcome>),
}

/// When all fail, the first counts, or the one made for the hand-in's project file.
fn first_that_works(machine: &Machine, plan: &Plan, builds: &[BuildLine], root: &Path) -> Result<Compiled> {
    let run = |build: &BuildLine, line: &str, prepared: Option<PathBuf>, warm: Option<&Warm>| {
        let tools = Tools::find(machine, plan, Some(&build.line))?;
        let mut command =
            Template { plan, root, naming: Naming::From(&build.folder) }.command(line, &tools)?;
        command.readable.extend(prepared);
        machine.run(&Job {
            folder: Some(root),
            subfolder: &build.folder,
            warm,
            ..Job::new(&command, Limits::TOOL)
        })
    };
    if let Some(first) = builds.first()
        && let Some(quick) = shortcuts::quick_build(machine, plan, first)
    {
        let outcome = run(first, &quick.line, quick.prepared, quick.warm.as_ref())?;
        if outcome.succeeded() {
            return Ok(Compiled::Said(outcome.stderr));
        }
    }
    let mut reported = None;
    for build in builds {
        let outcome = run(build, &build.line, None, None)?;
        match outcome.end {
            End::Exited(0) => return Ok(Compiled::Said(outcome.stderr)),
            End::Exited(127) => {
                return Err(Fault::course(format!("the build command cannot run: {}", outcome.complaint())));
            }
            End::Exited(_) if reported.is_some() && !build.is_for_project => {}
            End::Exited(_) => reported = Some(outcome),
            _ => return Ok(Compiled::Failed(reported.unwrap_or(outcome).into())),
        }
    }
    Ok(reported.map_or(Compiled::Said(Vec::new()), |outcome| Compiled::Failed(outcome.into())))
}

/// The entries of the program's folder and then of the top: its own sources apart, and all the rest.
/// Sources stay out of a plain run unless something names them, so that they cost it nothing.
fn files_for_a_run(plan: &Plan, root: &Path) -> anyhow::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let is_compiled = plan.steps.run.contains("{program}") || plan.steps.run.contains("{class}");
    let is_named =
        |path: &str| plan.member_units().any(|unit| unit.source.text.contains(paths::name_of(path)));
    let sources =
        plan.member_units().map(|unit| unit.path()).filter(|_| is_compiled).chain([plan.entry.as_str()]);
    let is_unneeded = |path: &&str| plan.steps.own.run.is_none() && !is_named(path);
    let unneeded: BTreeSet<_> = sources.filter(is_unneeded).map(|path| root.join(path)).collect();
    let mut entries = Vec::new();
    for folder in [plan.steps.folder.as_str(), paths::folder_of(&plan.layout.chosen), ""] {
        for entry in files::children(&root.join(folder))? {
            let is_a_by_product =
                !plan.has_own_commands() && !plan.layout.holds(folder, &files::name_of(&entry));
            // From another folder, it would make a package of the working folder.
            let is_misplaced = folder != plan.steps.folder && entry.ends_with("__init__.py");
            if !is_a_by_product && !is_misplaced && !entries.contains(&entry) {
                entries.push(entry);
            }
        }
    }
    Ok(entries.into_iter().partition(|entry| unneeded.contains(entry)))
}
