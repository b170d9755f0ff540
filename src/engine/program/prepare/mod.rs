//! An exercise's `prepare`: its dependencies, installed once from the teacher's files, and lent to builds and runs.

mod installing;
mod prepared;
mod registries;
mod store;

use std::sync::Arc;

use base::digest::{self, Digested};
use base::fault::{Fault, Result};
use base::text;

use super::layout::Layout;
use super::machine::Machine;
use super::plan::Plan;
use super::toolchain::Toolchain;
use crate::course::Project;
use crate::handin::Handin;
pub use prepared::Prepared;
use registries::RegistrySettings;

/// What a program may depend on.
#[derive(Clone, Default, Hash)]
pub struct Dependencies {
    pub project: Option<Arc<Digested<Project>>>,
    /// The text of the student's own lists. It only tells a package from a slip, in a message.
    pub(super) wished: String,
}

impl Dependencies {
    pub(super) fn of(project: Option<Arc<Digested<Project>>>, handin: &Handin) -> Self {
        let is_list = |path: &str| project.as_ref().is_some_and(|project| project.is_list(path));
        let lists = handin.files.iter().filter(|(path, _)| is_list(path));
        Self { wished: lists.map(|(_, file)| text::clean(&file.bytes)).collect(), project }
    }

    /// Takes the student's lists and settings out.
    pub(super) fn clear(&self, layout: &mut Layout) {
        let Some(project) = &self.project else { return };
        let own = layout.origins.keys().filter(|path| **path != layout.chosen);
        // Neither a text nor a module named `build` can steer anything once the packages are installed.
        let is_harmless =
            |path: &str| path.ends_with(".txt") || (path.ends_with(".rs") && path.contains("src/"));
        let unwanted: Vec<_> =
            own.filter(|path| project.is_steered_by(path) && !is_harmless(path)).cloned().collect();
        layout.remove_all(&unwanted);
    }

    /// Whether the student lists the package, and the teacher does not.
    pub(super) fn is_only_wished(&self, name: &str) -> bool {
        let plain = |word: &str| word.to_lowercase().replace('_', "-");
        let is_in = |list: &str| {
            let mut words = list.split(|letter: char| !letter.is_alphanumeric() && !"-_@/".contains(letter));
            words.any(|word| plain(word) == plain(name))
        };
        let Some(project) = &self.project else { return false };
        let mut lists = project.files.iter().filter(|file| project.is_list(&file.name));
        is_in(&self.wished)
            && !lists.any(|file| is_in(&text::clean(file.bytes.as_deref().unwrap_or_default())))
    }

    pub fn prepared(&self, machine: &Machine) -> Result<Option<Arc<Prepared>>> {
        self.project.as_ref().map(|project| machine.prepare(project)).transpose()
    }
}

impl Plan {
    /// For a program that is no hand-in, such as a checker or a language's sample.
    pub fn depending_on(self, project: Option<Arc<Digested<Project>>>) -> Self {
        Self { dependencies: Dependencies { project, wished: String::new() }, ..self }
    }
}

impl Machine {
    /// A failure is remembered too, so that a class does not wait for it once for each student.
    pub fn prepare(&self, project: &Digested<Project>) -> Result<Arc<Prepared>> {
        let attempt = || {
            let prepared = find_or_install(self, project);
            Ok::<_, Fault>(prepared.map(Arc::new).map_err(|fault| fault.to_string()))
        };
        self.projects.get(digest::of_hashed(project), attempt)?.map_err(Fault::machine)
    }
}

fn find_or_install(machine: &Machine, project: &Digested<Project>) -> Result<Prepared> {
    let find = |(name, package): (&String, &String)| {
        let mend = format!("`prepare` needs `{name}` (Debian, Ubuntu: sudo apt install {package})");
        machine.tool(name).map_err(|fault| fault.context(mend))
    };
    let tools: Vec<_> = project.needs().map(find).collect::<Result<_>>()?;
    let settings = RegistrySettings::of(project);
    settings.hide_from(&machine.runner);
    let of_tools: Vec<_> = tools.iter().map(Toolchain::fingerprint).collect();
    let protection = machine.runner.protection();
    // What is installed under /tmp may remember the path at which it found itself.
    let key = digest::of_hashed(&(project, of_tools, &protection.holder));
    let folder = store::find_or_fill(machine, &key, |folder| {
        installing::install(machine, project, &tools, &settings, folder)
    })?;
    Prepared::at(folder, project, tools)
}
