//! Trying a language's tools, confined, before any student is blamed for a failed build or a crash.

use std::sync::Arc;

use super::build::build;
use super::built::Program;
use super::choice::Choice;
use super::machine::Machine;
use super::plan::{Author, Plan};
use super::tools::required_tools;
use crate::course::{Commands, ProgramSettings};
use crate::handin::Handin;
use base::fault::{Fault, Result};
use base::parallel::lock;
use base::{digest, text};
use sandbox::{Job, Limits};
use syntax::{Language, Languages};

/// Its trial program must print `ok`, with the language's commands or with the teacher's `own`.
pub fn try_language(machine: &Machine, language: &Arc<Language>, own: &Commands) -> Result<()> {
    let key = digest::of_value(&(&language.id, &language.trial, &language.env, &language.reads, own));
    let attempt = || {
        let with_own = |fault| {
            if own.lines().next().is_some() {
                run(machine, language, own.clone()).or(Err(fault))
            } else {
                Err(fault)
            }
        };
        run(machine, language, Commands::default()).or_else(with_own).map_err(|fault| fault.to_string())
    };
    let outcome = lock(&machine.trials).entry(key).or_insert_with(attempt).clone();
    outcome.map_err(|cause| {
        Fault::machine(format!("{} does not work here, so no one is blamed: {cause}", language.name))
    })
}

pub fn try_language_of(machine: &Machine, plan: &Plan) -> Result<()> {
    // A script that chose its interpreter says nothing of the language's usual one.
    match plan.steps.interpreter.as_ref().is_none_or(|name| plan.language.tools.contains_key(name)) {
        true => try_language(machine, &plan.language, &plan.steps.own),
        false => Ok(()),
    }
}

impl Program {
    /// After a crash: fails if any program in its language would have crashed.
    pub fn try_language(&self, machine: &Machine) -> Result<()> {
        let tools = required_tools(Some(&self.language), &self.own_commands);
        let has_tools = tools.iter().all(|tool| machine.tool(tool).is_ok());
        if has_tools { try_language(machine, &self.language, &self.own_commands) } else { Ok(()) }
    }
}

impl Plan {
    /// The language's trial program, if it has one, to be built with `own`.
    pub fn of_trial(language: &Arc<Language>, own: Commands) -> Result<Option<Self>> {
        let Some((text, extension)) = language.trial.as_ref().zip(language.extensions.first()) else {
            return Ok(None);
        };
        let path = format!("trial.{extension}");
        let handin = Handin::of_one_file(&path, &format!("{}\n", text.trim_end()));
        let units = [syntax::Unit::new(&path, language, &handin.files[&path].bytes)];
        let (choice, settings) =
            (Choice { path, language: language.clone() }, ProgramSettings::plain(Languages::shipped()));
        Self::new(&handin, &units, choice, &settings, own, Author::Teacher).map(Some)
    }
}

fn run(machine: &Machine, language: &Arc<Language>, own: Commands) -> Result<()> {
    let Some(plan) = Plan::of_trial(language, own)? else { return Ok(()) };
    let program = build(machine, &plan)?.map_err(|failure| Fault::machine(failure.output))?;
    let outcome = machine.run(&Job::new(&program.command_under(&Limits::PROGRAM), Limits::TOOL))?;
    match (outcome.succeeded(), outcome.stdout.trim_ascii()) {
        (true, b"ok") => Ok(()),
        (true, printed) => Err(Fault::machine(format!(
            "its trial program printed `{}`, and not `ok`",
            text::brief(printed, 60)
        ))),
        (false, _) => Err(Fault::machine(outcome.complaint())),
    }
}
