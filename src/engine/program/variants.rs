//! Other ways to make a program of one main file: with other files beside it, or in another language.

use super::choice::{Candidate, Choice};
use super::claims::Claim;
use super::members;
use super::names::{self, Names};
use super::view::View;
use crate::course::ProgramSettings;
use crate::handin::{File, HandedOut};
use base::{files, paths};
use regex::{Captures, regex};
use syntax::{Joining, Unit};

const MOST_MOVED: usize = 30;

pub type Variant<'a> = (View<'a>, Candidate);

pub struct Variants<'a, 'v> {
    pub view: &'v View<'a>,
    pub candidate: &'v Candidate,
    pub settings: &'v ProgramSettings,
    pub given: &'v HandedOut,
}

impl<'a> Variants<'a, '_> {
    pub fn all(&self) -> Vec<Variant<'a>> {
        let Some(main) = self.view.index_of(&self.candidate.choice.path) else { return Vec::new() };
        let members = members::closure(&self.view.units, vec![main]);
        let mut variants = Vec::from_iter(self.with_lost_imports());
        variants.extend(self.with_own_folders_first(&members));
        variants.extend(self.with_other_mains_aside(&members));
        variants.extend(self.in_students_language(&members));
        variants.extend(self.without_folders_above(&members));
        variants.extend(self.in_other_languages());
        variants.extend(members[1..].iter().flat_map(|&member| self.with_other_version_of(member, &members)));
        variants
    }

    fn variant(&self, view: View<'a>, main: &str, claim: Claim) -> Option<Variant<'a>> {
        let choice = Choice::from(view.unit(main)?);
        Some((view, Candidate { choice, claim: claim.min(self.candidate.claim), is_tied: false }))
    }

    /// An import that no file answers is given the file that an IDE's settings would find, or that was renamed on its
    /// way here.
    fn with_lost_imports(&self) -> Option<Variant<'a>> {
        let main = &self.candidate.choice.path;
        let mut view = lost_import(self.view, main).map(|_| self.view.clone())?;
        for _ in 0..MOST_MOVED {
            let Some((from, to)) = lost_import(&view, main) else { break };
            view.rename(&from, &to);
        }
        self.variant(view, main, Claim::Named)
    }

    /// With `-Iinclude`, `<search.h>` is the student's header and not the system's, and `"lib/list.h"` is found from anywhere.
    fn with_own_folders_first(&self, members: &[usize]) -> Option<Variant<'a>> {
        let units = &self.view.units;
        members.iter().find_map(|&member| with_paths_to_headers(units, member))?;
        let mut view = self.view.clone();
        for (index, unit) in units.iter().enumerate() {
            if let Some(text) = with_paths_to_headers(units, index) {
                view.replace(unit.path(), unit.path(), File::of_text(&text));
            }
        }
        self.variant(view, &self.candidate.choice.path, Claim::Named)
    }

    /// A C file that the program needs may have a `main` of its own, to try it out.
    fn with_other_mains_aside(&self, members: &[usize]) -> Option<Variant<'a>> {
        let (units, main) = (&self.view.units, &self.view.units[members[0]]);
        let is_missing = |name: &str| {
            let mut inside = members.iter().map(|&member| &units[member]);
            inside.clone().any(|unit| unit.mentions(name)) && !inside.any(|unit| unit.defines(name))
        };
        let is_needed = |unit: &&Unit| {
            let is_beside = paths::folder_of(unit.path()) == paths::folder_of(main.path());
            let is_a_program = unit.language.is_c_family() && unit.outline.starts;
            is_beside && is_a_program && unit.functions().any(|function| is_missing(&function.name))
        };
        let mut needed = units.iter().filter(is_needed).cloned().peekable();
        needed.peek().filter(|_| main.language.is_c_family())?;
        let mut view = self.view.clone();
        for mut unit in needed {
            unit.set_main_aside(true);
            view.replace(unit.path(), unit.path(), File::of_text(&unit.source.text));
        }
        self.variant(view, main.path(), Claim::Named)
    }

    /// Many editors save a C program as `.cpp`.
    fn in_students_language(&self, members: &[usize]) -> Option<Variant<'a>> {
        let Choice { path, language } = &self.candidate.choice;
        let students = self
            .settings
            .language
            .as_ref()
            .filter(|own| own.id != language.id && own.mixes_with(language))?;
        let ending = students.extensions.first()?;
        let renamed = |path: &str| paths::beside(path, &format!("{}.{ending}", files::stem_of(path)));
        let mut view = self.view.clone();
        for unit in members.iter().map(|&member| &self.view.units[member]).filter(|unit| !unit.is_header()) {
            view.rename(unit.path(), &renamed(unit.path()));
        }
        self.variant(view, &renamed(path), Claim::Named)
    }

    /// A `random.py` in the folder above may be some other program, and no module of this one.
    fn without_folders_above(&self, members: &[usize]) -> Option<Variant<'a>> {
        let Choice { path, language } = &self.candidate.choice;
        let is_above = |other: &&str| {
            paths::folder_of(other) != paths::folder_of(path)
                && paths::is_inside(path, paths::folder_of(other))
        };
        let mut above =
            members.iter().map(|&member| self.view.units[member].path()).filter(is_above).peekable();
        above.peek().filter(|_| language.conventions().folders_are_packages)?;
        let mut view = self.view.clone();
        above.for_each(|other| view.remove(other));
        self.variant(view, path, Claim::Named)
    }

    fn in_other_languages(&self) -> Vec<Variant<'a>> {
        let Choice { path, language } = &self.candidate.choice;
        let others = self.settings.languages.all_of_name(path).filter(|other| other.id != language.id);
        let in_language = |other| {
            let mut view = self.view.clone();
            for unit in view.units.iter_mut().filter(|unit| unit.language.id == language.id) {
                *unit = Unit::new(unit.path(), other, &self.view.handin.files[unit.path()].bytes);
            }
            self.variant(view, path, Claim::Unlikely)
        };
        others.filter_map(in_language).collect()
    }

    /// `list_v2.c` in place of `list.c`. What an import names is certain, but for a copy such as `util (1).h`.
    fn with_other_version_of(&self, member: usize, members: &[usize]) -> Vec<Variant<'a>> {
        let (units, used) = (&self.view.units, &self.view.units[member]);
        let is_found_by_content =
            matches!(used.language.conventions().joined_by, Joining::Linker | Joining::ClassNames)
                && !members::imported_by_any(units, members).contains(&member);
        let main = &self.candidate.choice.path;
        let known = Names::new([&*files::stem_of(main)]);
        let is_a_version = |other: &Unit| {
            let defines_the_same = other
                .functions()
                .chain(other.types())
                .any(|found| found.name != "main" && used.defines(&found.name));
            let is_near =
                paths::folder_of(other.path()) == paths::folder_of(used.path()) || known.is_old(used.path());
            let is_of_its_kind =
                other.language.id == used.language.id && other.outline.starts == used.outline.starts;
            names::before_copying(other.path()) == used.path()
                || (is_found_by_content
                    && is_of_its_kind
                    && !other.is_header()
                    && is_near
                    && defines_the_same)
        };
        let is_own = |other: &Unit| {
            other.source.text != used.source.text
                && self.given.leaves_to_student(&self.view.handin.files[other.path()])
        };
        let outside = (0..units.len()).filter(|index| !members.contains(index)).map(|index| &units[index]);
        let in_its_place = |other: &Unit| {
            let mut view = self.view.clone();
            view.rename(other.path(), used.path());
            self.variant(view, main, if known.is_old(other.path()) { Claim::Old } else { Claim::Named })
        };
        outside
            .filter(|other| is_a_version(other) && is_own(other))
            .take(MOST_MOVED)
            .filter_map(in_its_place)
            .collect()
    }
}

/// The text of `units[index]`, with the way to each of the hand-in's files that only `-I` would find. None if it
/// includes no such file.
fn with_paths_to_headers(units: &[Unit], index: usize) -> Option<String> {
    let unit = Some(&units[index]).filter(|unit| unit.language.is_c_family())?;
    let with_path = |line: &Captures| {
        let name = &line[2];
        let is_found = !name.contains('/') && unit.outline.imports.iter().any(|import| import == name);
        match members::resolve(units, index, name).filter(|_| !is_found) {
            Some(own) => {
                format!(
                    "{}\"{}\"",
                    &line[1],
                    paths::relative(units[own].path(), paths::folder_of(unit.path()))
                )
            }
            None => line[0].to_owned(),
        }
    };
    let text = regex!(r#"(?m)^([ \t]*#[ \t]*include[ \t]*)[<"]([^<>"\n]+)[>"]"#)
        .replace_all(&unit.source.text, with_path);
    (text != unit.source.text).then(|| text.into_owned())
}

/// A file outside the program that one of its imports may mean, and the path where that import looks.
fn lost_import(view: &View, main: &str) -> Option<(String, String)> {
    let units = &view.units;
    let members = members::closure(units, vec![view.index_of(main)?]);
    let known = Names::new([&*files::stem_of(main)]);
    let outside = (0..units.len()).filter(|index| !members.contains(index)).map(|index| units[index].path());
    let outside: Vec<_> =
        outside.filter(|path| !known.is_old(path)).map(|path| (path, names::before_copying(path))).collect();
    let imports = members
        .iter()
        .flat_map(|&member| units[member].outline.imports.iter().map(move |import| (member, import)));
    imports.filter(|(member, import)| members::resolve(units, *member, import).is_none()).find_map(
        |(member, import)| {
            let importer = units[member].path();
            let fitting = outside.iter().filter(|(_, original)| paths::before(original, import).is_some());
            let (found, _) =
                fitting.min_by_key(|(path, _)| paths::distance(path, paths::folder_of(importer)))?;
            let place = paths::contained(&paths::beside(importer, import))
                .filter(|place| !view.handin.files.contains_key(place))?;
            Some((found.to_string(), place))
        },
    )
}
