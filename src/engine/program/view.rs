//! A hand-in as one reading sees it: some files may be left out, or go by other names. Reports use the real ones.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::choice::Choice;
use super::commands;
use super::plan::{Author, Plan};
use crate::course::ProgramSettings;
use crate::handin::{File, Handin};
use base::fault::Result;
use base::text;
use syntax::{Languages, Unit};

#[derive(Clone)]
pub struct View<'a> {
    pub handin: Cow<'a, Handin>,
    /// The sources among its files.
    pub units: Vec<Unit>,
    languages: &'a Languages,
    /// For each file that has moved, its path as it was handed in.
    origins: BTreeMap<String, String>,
}

impl<'a> View<'a> {
    pub fn of(handin: &'a Handin, languages: &'a Languages) -> Self {
        Self {
            units: handin.units(languages),
            handin: Cow::Borrowed(handin),
            languages,
            origins: BTreeMap::new(),
        }
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.units.iter().position(|unit| unit.path() == path)
    }

    pub fn unit(&self, path: &str) -> Option<&Unit> {
        self.units.iter().find(|unit| unit.path() == path)
    }

    pub fn remove(&mut self, path: &str) {
        self.handin.to_mut().files.remove(path);
        self.units.retain(|unit| unit.path() != path);
    }

    /// It replaces any file that is there.
    pub fn rename(&mut self, from: &str, to: &str) {
        self.replace(from, to, self.handin.files[from].clone());
    }

    /// `file` stands for the one at `from`, under the path `to`.
    pub fn replace(&mut self, from: &str, to: &str, file: File) {
        self.remove(from);
        self.remove(to);
        let origin = self.origins.remove(from).unwrap_or(from.into());
        self.origins.insert(to.into(), origin);
        let language = self.languages.of_file(to, &file.bytes);
        self.units.extend(language.map(|language| Unit::new(to, language, &file.bytes)));
        let handin = self.handin.to_mut();
        handin.files.insert(to.into(), file);
        if handin.lone.as_deref() == Some(from) {
            handin.lone = Some(to.into());
        }
    }

    pub fn plan(&self, choice: Choice, settings: &ProgramSettings, author: Author) -> Result<Plan> {
        let own = commands::own_commands(&self.handin, &choice, settings);
        let mut plan = Plan::new(&self.handin, &self.units, choice, settings, own, author)?;
        let is_used =
            |(path, origin): &(&String, &String)| path != origin && plan.own_files().any(|own| own == *path);
        let note = |(path, origin): (&String, &String)| {
            say!("note.read-as", found = text::visible(origin), name = text::visible(path))
        };
        let notes: Vec<_> = self.origins.iter().filter(is_used).map(note).collect();
        plan.notes.extend(notes);
        let layouts = [&mut plan.layout].into_iter().chain(&mut plan.library);
        let paths = layouts.flat_map(|layout| layout.origins.values_mut());
        let paths = paths.chain(plan.units.iter_mut().map(|unit| &mut unit.source.path));
        for path in paths.chain([&mut plan.main_file]) {
            if let Some(origin) = self.origins.get(path) {
                path.clone_from(origin);
            }
        }
        Ok(plan)
    }
}
