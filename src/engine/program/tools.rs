//! The tools that a program's commands call, and what they may read.

use std::collections::BTreeSet;
use std::path::Path;

use super::commands::unknown_interpreter;
use super::machine::Machine;
use super::plan::{Author, Plan};
use super::toolchain::{Toolchain, package_of};
use crate::course::Commands;
use base::fault::Result;
use base::{digest, shell};
use sandbox::Command;
use syntax::{Language, Languages, shebang};

pub struct Tools {
    found: Vec<Toolchain>,
    /// An empty command that may use them.
    pub access: Command,
}

fn is_known_tool(name: &str) -> bool {
    package_of(name, Languages::shipped()).is_some()
}

/// What `line` cannot do without. Of a shell line only the known tools count, since the rest may be the shell's own.
fn required_by(line: &str, language: Option<&Language>) -> Vec<String> {
    let is_known =
        |name: &String| is_known_tool(name) || language.is_some_and(|own| own.tools.contains_key(name));
    shell::programs(line).filter(|name| !shell::needs_shell(line) || is_known(name)).collect()
}

/// The tools that a program in `language` will need, under the teacher's `own` commands.
pub fn required_tools(language: Option<&Language>, own: &Commands) -> Vec<String> {
    let build = own.build.as_ref().or(language.and_then(|language| language.build.as_ref()));
    let run = own.run.as_ref().or(language.and_then(|language| language.run.as_ref()));
    let extension = language.and_then(|language| language.extensions.first()).map_or("", String::as_str);
    let lines = build.into_iter().chain(run).map(|line| line.replace("{extension}", extension));
    let needs = language.iter().flat_map(|language| language.needs.iter().cloned());
    lines.flat_map(|line| required_by(&line, language)).chain(needs).collect()
}

impl Tools {
    /// For the plan's run, and for `build` if there is one.
    pub fn find(machine: &Machine, plan: &Plan, build: Option<&str>) -> Result<Self> {
        let (language, steps) = (&*plan.language, &plan.steps);
        let prepared = plan.dependencies.prepared(machine)?;
        let tool = |name: &str| {
            let installed = prepared.as_ref().and_then(|prepared| prepared.tool(name));
            installed.map_or_else(|| machine.tool(name), Ok)
        };
        if let Some(name) = steps.interpreter.as_ref().filter(|name| !is_known_tool(name)) {
            tool(name).map_err(|_| unknown_interpreter(name))?;
        }
        let lines = || build.into_iter().chain([steps.run.as_str()]);
        let mut found: Vec<_> = teachers_python(plan).into_iter().collect();
        let required = lines().flat_map(|line| required_by(line, Some(language)));
        for name in required.chain(language.needs.iter().cloned()) {
            if !found.iter().any(|tool| tool.name == name) {
                found.push(tool(&name)?);
            }
        }
        // A Makefile calls the compiler, and a script whatever it likes, perhaps behind a test of its own.
        let mut optional: BTreeSet<_> =
            lines().flat_map(shell::programs).chain(called_by_scripts(plan)).collect();
        optional.extend(language.tools.keys().filter(|_| plan.has_own_commands()).cloned());
        optional.retain(|name| !found.iter().any(|tool| tool.name == *name));
        found.extend(optional.iter().filter_map(|name| tool(name).ok()));
        let mut access = Command::default();
        found.iter().for_each(|tool| tool.lend_to(&mut access));
        prepared.iter().for_each(|prepared| prepared.lend_to(&mut access));
        if !language.reads.is_empty() {
            let is_its_own =
                |tool: &&Toolchain| language.tools.contains_key(&tool.name) || language.tools.is_empty();
            let prefix = found.iter().find(is_its_own).and_then(Toolchain::prefix).unwrap_or("/usr".into());
            let reads = language.reads.iter().map(|path| prefix.join(path));
            access.readable.extend(reads.filter(|path| path.exists()));
        }
        Ok(Self { found, access })
    }

    pub fn path_of(&self, name: &str) -> Option<&Path> {
        self.found.iter().find(|tool| tool.name == name).map(|tool| tool.path.as_path())
    }
}

impl Plan {
    /// Changes with anything that goes into the program, its tools and their libraries too.
    pub fn fingerprint(&self, machine: &Machine) -> Result<String> {
        let tools = Tools::find(machine, self, self.steps.builds.first().map(|build| build.line.as_str()));
        // A framework may do without the language's own compiler, as Vitest does.
        let may_do_without = self.library.is_some() && self.dependencies.project.is_some();
        let tools = if tools.is_err() && may_do_without { Tools::find(machine, self, None) } else { tools }?;
        let tools = machine.fingerprint_of(&tools.found, &tools.access.readable, &self.language.reads);
        Ok(digest::of_hashed(&(self, tools)))
    }
}

/// A student's `#!` line never decides what may be read.
fn teachers_python(plan: &Plan) -> Option<Toolchain> {
    let words =
        shebang(&plan.layout.files.get(&plan.entry).filter(|_| plan.author == Author::Teacher)?.bytes)?;
    Toolchain::python_at(Path::new(&words[0]))
}

fn called_by_scripts(plan: &Plan) -> BTreeSet<String> {
    let mut called = BTreeSet::new();
    for (path, file) in &plan.layout.files {
        let is_teachers_script = plan.layout.is_provided(path) && shebang(&file.bytes).is_some();
        if (plan.language.script || is_teachers_script) && file.is_text() {
            let text = base::text::clean(&file.bytes);
            let words = text.split(|c: char| !(c.is_alphanumeric() || "+-_./".contains(c)));
            called.extend(words.filter(|word| is_known_tool(word)).map(String::from));
        }
    }
    called
}
