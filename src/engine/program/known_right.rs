//! No one is blamed untried. Before a failure counts, what failed must work for a program that is known to be right.

use std::hash::Hash;
use std::sync::Arc;

use base::fault::{Fault, Result};
use base::{digest, text};
use sandbox::{Job, Limits};
use syntax::{Language, Languages, Unit};

use super::build::build;
use super::built::Program;
use super::choice::Choice;
use super::machine::Machine;
use super::plan::{Author, Plan};
use super::prepare::Dependencies;
use super::staged::Build;
use super::tools::required_tools;
use crate::course::{Commands, ProgramSettings};
use crate::handin::Handin;

impl Machine {
    /// Fails by `blame`, with the first complaint, if there are `programs` and `attempt` has a complaint of each.
    /// One `question` is tried only once.
    pub fn try_on_known_right<P>(
        &self,
        question: &impl Hash,
        programs: impl FnOnce() -> Result<Vec<P>>,
        attempt: impl Fn(&P) -> Result<Option<String>>,
        blame: impl FnOnce(&str) -> Fault,
    ) -> Result<()> {
        let complaint = self.complaints.get(digest::of_hashed(question), || {
            let mut first = None;
            for program in programs()? {
                let Some(complaint) = attempt(&program)? else { return Ok(None) };
                first.get_or_insert(complaint);
            }
            Ok::<_, Fault>(first)
        })?;
        complaint.map_or(Ok(()), |complaint| Err(blame(&complaint)))
    }
}

/// Its sample program must print `ok`, with the language's commands or with the teacher's `own`.
pub fn try_language(machine: &Machine, language: &Arc<Language>, own: &Commands) -> Result<()> {
    try_language_with(machine, language, own, &Dependencies::default())
}

/// Its compiler may be among the `dependencies`.
fn try_language_with(
    machine: &Machine,
    language: &Arc<Language>,
    own: &Commands,
    dependencies: &Dependencies,
) -> Result<()> {
    let commands =
        || Ok([Commands::default()].into_iter().chain(own.lines().next().map(|_| own.clone())).collect());
    let attempt = |commands: &Commands| {
        Ok(run_sample(machine, language, commands, dependencies).err().map(|fault| fault.to_string()))
    };
    let blame = |cause: &str| {
        Fault::machine(format!("{} does not work here, so no one is blamed: {cause}", language.name))
    };
    machine.try_on_known_right(&("language", language, own, &dependencies.project), commands, attempt, blame)
}

pub fn try_language_of(machine: &Machine, plan: &Plan) -> Result<()> {
    // A script that chose its interpreter says nothing of the language's usual one.
    match plan.steps.interpreter.as_ref().is_none_or(|name| plan.language.tools.contains_key(name)) {
        true => try_language_with(machine, &plan.language, &plan.steps.own, &plan.dependencies),
        false => Ok(()),
    }
}

impl Program {
    /// After a crash: fails if any program in its language would have crashed.
    pub fn try_language(&self, machine: &Machine) -> Result<()> {
        let tools = required_tools(Some(&self.language), &self.own_commands);
        let has_tools = tools.iter().all(|tool| machine.tool(tool).is_ok());
        if !has_tools {
            return Ok(());
        }
        try_language_with(machine, &self.language, &self.own_commands, &self.dependencies)
    }
}

impl Plan {
    /// The program that the language's `trial` key holds, if it has one, to be built with `own`.
    pub fn of_sample(language: &Arc<Language>, own: Commands) -> Result<Option<Self>> {
        let Some((text, extension)) =
            language.trial.as_ref().filter(|text| !text.is_empty()).zip(language.extensions.first())
        else {
            return Ok(None);
        };
        let path = format!("trial.{extension}");
        let handin = Handin::of_one_file(&path, &format!("{}\n", text.trim_end()));
        let units = [Unit::new(&path, language, &handin.files[&path].bytes)];
        let (choice, settings) =
            (Choice { path, language: language.clone() }, ProgramSettings::plain(Languages::shipped()));
        Self::new(&handin, &units, choice, &settings, own, Author::Teacher).map(Some)
    }
}

fn run_sample(
    machine: &Machine,
    language: &Arc<Language>,
    own: &Commands,
    dependencies: &Dependencies,
) -> Result<()> {
    let Some(plan) = Plan::of_sample(language, own.clone())? else { return Ok(()) };
    let plan = plan.depending_on(dependencies.project.clone());
    let program = match build(machine, &plan)? {
        Build::Ready(program) => program,
        Build::Failed(failure) => return Err(Fault::machine(failure.output)),
    };
    let outcome = machine.run(&Job::new(&program.command_under(&Limits::PROGRAM), Limits::TOOL))?;
    Err(Fault::machine(match (outcome.succeeded(), outcome.stdout.trim_ascii()) {
        (true, b"ok") => return Ok(()),
        (true, printed) => format!("its trial program printed `{}`, and not `ok`", text::brief(printed, 60)),
        (false, _) => outcome.complaint(),
    }))
}
