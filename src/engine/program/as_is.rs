//! A hand-in taken as it stands, for cases whose shell lines build and run what they like in a copy of it.

use std::sync::Arc;

use super::commands::Steps;
use super::layout::Layout;
use super::no_program;
use super::plan::{Author, Plan};
use super::prepare::Dependencies;
use crate::course::{Commands, Exercise, ProgramSettings, submitted_paths};
use crate::handin::Handin;
use base::fault::Result;
use base::{paths, shell};
use syntax::{Language, Unit};

impl Plan {
    pub(super) fn as_is(
        handin: &Handin,
        units: &[Unit],
        exercise: &Exercise,
        settings: &ProgramSettings,
        author: Author,
    ) -> Result<Self> {
        let mut layout = Layout::default();
        let restored = lost_folder(handin, exercise, settings)?;
        for (path, file) in &handin.files {
            layout.add_handed_in(restored, path, file, units);
        }
        layout.lay_over(settings.provided()?, settings);
        let dependencies = Dependencies::of(settings.project()?, handin);
        dependencies.clear(&mut layout);
        let is_wanted =
            |path: &str| settings.wanted_file().is_some_and(|wanted| paths::before(path, wanted).is_some());
        let path_of = |index: usize| layout.units[index].path();
        let mut members: Vec<_> = (0..layout.units.len()).collect();
        members.retain(|&index| !layout.is_provided(path_of(index)));
        members.sort_by_key(|&index| (!is_wanted(path_of(index)), layout.units[index].language.script));
        let any_file = layout.origins.keys().chain(layout.files.keys()).next().map(String::as_str);
        let first =
            members.first().map(|&index| path_of(index)).or(any_file).filter(|_| !handin.files.is_empty());
        let entry = first.ok_or_else(|| no_program::no_source(handin, settings))?.to_owned();
        let language = members.first().map(|&first| layout.units[first].language.clone());
        layout.chosen.clone_from(&entry);
        let nothing = Commands { build: None, run: Some("true".into()) };
        Ok(Self {
            language: language.unwrap_or_else(|| Arc::new(Language::unlisted("files", None))),
            main_file: layout.origins.get(&entry).unwrap_or(&entry).clone(),
            units: layout.as_handed_in(&members, units),
            author,
            program: settings.index,
            name: settings.command_name.clone(),
            is_as_is: true,
            steps: Steps { run: "true".into(), own: nothing, ..Steps::default() },
            layout,
            entry,
            members,
            dependencies,
            ..Self::default()
        })
    }
}

/// A hand-in that is only `src/main/` is read without those folders. They come back if the exercise names a path in them.
fn lost_folder<'h>(handin: &'h Handin, exercise: &Exercise, settings: &ProgramSettings) -> Result<&'h str> {
    let lines = exercise.cases.iter().filter_map(|case| case.settings.shell.as_deref());
    let provided = settings.provided()?.iter().map(|file| file.name.clone());
    let mut named: Vec<_> =
        lines.flat_map(shell::commands).flatten().chain(settings.sources.clone()).chain(provided).collect();
    for suite in exercise.suites.iter().filter(|suite| suite.is_autograder() && !handin.wrapper.is_empty()) {
        named.extend(submitted_paths(suite.files()?));
    }
    let is_named = |folder: &&str| {
        let top = folder.split('/').next().unwrap_or_default();
        !top.is_empty()
            && named.iter().any(|path| path.trim_start_matches("./").split(['/', '.']).next() == Some(top))
    };
    Ok(paths::endings(&handin.wrapper).filter(is_named).last().unwrap_or_default())
}
