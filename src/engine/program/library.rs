//! A program whose functions are called by something other than its own `main`: a case's code, or a suite's tests.

use std::sync::Arc;

use super::commands::{self, BuildLine, Steps};
use super::layout::Layout;
use super::plan::Plan;
use super::template::SUPPORT_FOLDER;
use super::{edits, members};
use crate::course::{Commands, ProgramSettings};
use crate::handin::File;
use base::{paths, shell};
use itertools::Itertools;
use syntax::{Language, Unit, support_for};

pub struct Library<'a> {
    plan: &'a Plan,
    settings: &'a ProgramSettings,
    pub layout: Layout,
}

/// What makes a program of a library.
pub struct Caller<'a> {
    /// In the layout. The program starts at the first, or with none at the student's own file.
    pub files: Vec<String>,
    pub language: Language,
    /// `{build}` in it stands for the line that builds any program of the exercise.
    pub build: Option<&'a str>,
    pub run: &'a str,
    /// It brings a `main` whatever is linked.
    pub replaces_main: bool,
}

impl<'a> Library<'a> {
    pub fn of(plan: &'a Plan, settings: &'a ProgramSettings) -> Self {
        let mut layout = plan.library.as_ref().unwrap_or(&plan.layout).clone();
        // The program may have been found by the student's own trial of the file that was asked for.
        let wanted = settings.wanted_file().map(|wanted| paths::join(&layout.home, wanted));
        if let Some(wanted) = wanted.filter(|wanted| layout.index_of(wanted).is_some()) {
            layout.chosen = wanted;
        }
        Self { plan, settings, layout }
    }

    /// The student's file that holds what is called.
    pub fn unit(&self) -> Option<&Unit> {
        self.layout.unit(&self.layout.chosen)
    }

    pub fn called_by(mut self, caller: Caller) -> Plan {
        let members = self.members(&caller);
        let first = members.first().copied();
        if !self.plan.is_as_is || caller.replaces_main {
            self.edit(&members, &caller);
        }
        let entry = first.map_or(&*self.layout.chosen, |first| self.layout.units[first].path()).to_owned();
        let mut builds =
            caller.build.map(|line| self.builds(line, &entry, &caller.language)).unwrap_or_default();
        for build in builds.iter_mut().filter(|build| !build.is_for_project) {
            build.folder.clone_from(&self.layout.home);
        }
        let variables: String = caller.language.env.values().cloned().collect();
        let lines = format!("{} {} {variables}", caller.build.unwrap_or_default(), caller.run);
        for (name, text) in support_for(&lines) {
            self.layout.add(&paths::join(SUPPORT_FOLDER, name), File::of_text(text), None);
        }
        let own =
            Commands { build: builds.first().map(|build| build.line.clone()), run: Some(caller.run.into()) };
        let (run, folder) = (caller.run.into(), self.layout.home.clone());
        Plan {
            steps: Steps { builds, run, folder, own, interpreter: None },
            language: Arc::new(caller.language),
            layout: self.layout,
            library: None,
            entry,
            members,
            ..self.plan.clone()
        }
    }

    fn members(&self, caller: &Caller) -> Vec<usize> {
        let layout = &self.layout;
        let sources = self.settings.sources.iter().map(|source| paths::join(&layout.home, source));
        let paths = caller.files.iter().cloned().chain([layout.chosen.clone()]).chain(sources);
        let mixes = |index: &usize| layout.units[*index].language.mixes_with(&caller.language);
        let declared: Vec<_> =
            paths.filter_map(|path| layout.index_of(&path)).filter(mixes).unique().collect();
        if declared.is_empty() { declared } else { members::closure(&layout.units, declared) }
    }

    fn edit(&mut self, members: &[usize], caller: &Caller) {
        let layout = &mut self.layout;
        let imported = members::imported_by_any(&layout.units, members);
        for &member in members {
            let (unit, is_imported) = (&mut layout.units[member], imported.contains(&member));
            if !caller.files.iter().any(|path| path == unit.path()) {
                let is_included = is_imported && unit.language.is_c_family();
                unit.set_main_aside(caller.replaces_main || is_included);
            }
            edits::make_compilable(layout, member, is_imported);
        }
    }

    /// The teacher's own line serves if it takes any files, and more words after them.
    fn builds(&self, line: &str, entry: &str, language: &Language) -> Vec<BuildLine> {
        if !line.contains("{build}") {
            return vec![BuildLine::new(line, "")];
        }
        let own = self.plan.steps.builds.first().filter(|_| self.plan.own_build().is_some());
        let serves = |own: &&BuildLine| {
            let names_files =
                own.line.contains("{sources}") || (!language.is_c_family() && own.line.contains("{main}"));
            let makes_what_is_run = own.line.contains("{program}")
                == language.build.as_ref().is_some_and(|usual| usual.contains("{program}"));
            let is_one_command = shell::commands(&own.line).len() == 1;
            names_files && makes_what_is_run && is_one_command && self.plan.language.id == language.id
        };
        let usual = own
            .filter(serves)
            .map_or_else(|| commands::usual_builds(&self.layout, entry, language), |own| vec![own.clone()]);
        let wrap =
            |build: BuildLine| BuildLine { line: line.replace("{build}", build.line.trim_end()), ..build };
        usual.into_iter().map(wrap).collect()
    }
}
