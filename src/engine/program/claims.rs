//! How strongly a hand-in puts each of its sources forward as the program. Real folders also hold old versions, unit
//! tests and last week's `main.c`. Grading decides between those that stay.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::choice::{Candidate, Choice, Search, is_named, is_students_language};
use super::members;
use super::names::{self, Names};
use crate::course::SETTINGS_FILE;
use crate::handin::archive;
use base::{files, paths, text};
use itertools::Itertools;
use syntax::Unit;

/// How a hand-in puts a reading forward. Only readings of one claim compete as equals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// By its name or its folder, it is another exercise's.
    Foreign,
    /// The student has put it aside.
    Old,
    /// An editor's sample, a script beside a program, or another language for the same ending.
    Unlikely,
    Unnamed,
    /// It has the name or the functions that the exercise asks for, or is a version of such a file, or starts one.
    Named,
}

/// Only the order in which readings are tried. Each field counts where those above it are equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likelihood {
    claim: Claim,
    marked_functions: usize,
    starts_the_named_file: bool,
    is_named: bool,
    is_in_the_language: bool,
    could_be_it: bool,
    is_outside_archives: bool,
    is_not_imported: bool,
    is_not_a_test: bool,
    is_named_alike: bool,
    starts_as_asked: bool,
    nearness: Reverse<(usize, usize)>,
    is_called_main: bool,
    has_grammar: bool,
}

/// What the exercise calls the program.
pub struct Known {
    /// Its file and its `[[program]]` table.
    pub file: Names,
    /// The exercise itself, and its folder.
    place: Names,
    pub all: Names,
}

impl Search<'_> {
    pub(super) fn known(&self) -> Known {
        let (wanted, name) = (self.settings.wanted_file().map(files::stem_of), self.settings.name.as_deref());
        let file: Vec<_> = wanted.as_deref().into_iter().chain(name).collect();
        let exercise = name.or(self.exercise.map(|exercise| &*exercise.name));
        let folder = self.exercise.and_then(|exercise| exercise.settings.folder()).map(paths::name_of);
        let place: Vec<_> = exercise.into_iter().chain(folder).collect();
        Known {
            all: Names::new([&*file, &*place].concat()),
            file: Names::new(file),
            place: Names::new(place),
        }
    }

    fn is_named(&self, unit: &Unit) -> bool {
        is_named(self.settings, unit.path())
    }

    pub(super) fn ranked(&self, sources: &[usize], known: &Known) -> Vec<Candidate> {
        let units = &self.view.units;
        let importers = (0..units.len()).filter(|&by| sources.len() > 1 && !units[by].is_test());
        let imported: HashSet<_> = importers.flat_map(|by| members::imported_by(units, by)).collect();
        let mut ranked: Vec<_> =
            sources.iter().map(|&index| (self.likelihood(index, known, &imported), &units[index])).collect();
        self.weigh_against_each_other(&mut ranked, known);
        ranked.sort_by(|(a, first), (b, second)| {
            b.cmp(a).then_with(|| names::recency(second.path()).cmp(&names::recency(first.path())))
        });
        let Some(((best, likeliest), others)) = ranked.split_first() else { return Vec::new() };
        let others = others
            .iter()
            .filter(|(own, unit)| own.could_be_it && self.is_a_rival(unit, own.claim, likeliest, best.claim));
        let distinct = ranked
            .iter()
            .take(1)
            .chain(others)
            .unique_by(|(_, unit)| (paths::folder_of(unit.path()), &unit.source.text));
        let candidate = |(own, unit): &(Likelihood, &Unit)| Candidate {
            choice: Choice::from(*unit),
            claim: own.claim,
            is_tied: own == best && unit.source.text != likeliest.source.text,
        };
        distinct.map(candidate).collect()
    }

    fn likelihood(&self, index: usize, known: &Known, imported: &HashSet<usize>) -> Likelihood {
        let (units, settings) = (&self.view.units, self.settings);
        let (unit, path, stem) = (&units[index], units[index].path(), files::stem_of(units[index].path()));
        let functions = self.exercise.iter().flat_map(|exercise| &exercise.settings.functions);
        let marked_functions =
            functions.filter(|function| function.name != "main" && unit.defines(&function.name)).count();
        let has_functions =
            !unit.language.has_grammar() || unit.outline.definitions.iter().any(|found| found.name != "main");
        let could_be_it = marked_functions > 0
            || if settings.starts_elsewhere() {
                has_functions || self.is_named(unit)
            } else {
                unit.outline.starts
            };
        let is_its_library = |&other: &usize| {
            let is_asked_for = match settings.wanted_file() {
                Some(_) => self.is_named(&units[other]),
                None => self.exercise.is_some_and(|exercise| {
                    files::stem_of(units[other].path()).eq_ignore_ascii_case(&exercise.name)
                }),
            };
            is_asked_for && !settings.starts_elsewhere() && self.starts_from(index, other)
        };
        let library = (0..units.len()).find(is_its_library).map(|library| &units[library]);
        let is_put_forward_by_code = marked_functions > 0 || library.is_some();
        let claim = if self.is_foreign(path, known) {
            Claim::Foreign
        } else if known.all.is_old(path) || self.is_packed_copy(path) {
            Claim::Old
        } else if units.len() > 1 && !is_put_forward_by_code && self.is_editors_sample(index) {
            Claim::Unlikely
        } else if could_be_it && (is_put_forward_by_code || known.all.have_version(&stem)) {
            Claim::Named
        } else {
            Claim::Unnamed
        };
        let wanted_place = settings.wanted_file().filter(|wanted| wanted.contains('/'));
        let near = match wanted_place.and_then(|wanted| paths::before(path, wanted)) {
            Some(_) => paths::folder_of(path),
            None => library.map_or("", |library| paths::folder_of(library.path())),
        };
        Likelihood {
            claim,
            marked_functions,
            starts_the_named_file: (self.is_named(unit) && could_be_it)
                || library.is_some_and(|library| !library.outline.starts),
            is_named: self.is_named(unit),
            is_in_the_language: is_students_language(settings, &unit.language),
            could_be_it,
            is_outside_archives: !is_in_archive(path),
            is_not_imported: settings.starts_elsewhere() || !imported.contains(&index),
            is_not_a_test: !unit.is_test(),
            is_named_alike: known.all.are_in(&stem),
            starts_as_asked: unit.outline.starts != settings.starts_elsewhere(),
            nearness: Reverse(paths::distance(path, near)),
            is_called_main: matches!(&*text::slug(&stem), "main" | "index"),
            has_grammar: unit.language.has_grammar(),
        }
    }

    /// Lowers the claims that hold only while the hand-in has nothing better.
    fn weigh_against_each_other(&self, ranked: &mut [(Likelihood, &Unit)], known: &Known) {
        let is_current = |own: &Likelihood| own.could_be_it && own.claim > Claim::Old;
        let has_program = ranked.iter().any(|(own, unit)| is_current(own) && !unit.language.script);
        let is_in_place =
            |unit: &Unit| paths::folder_of(unit.path()).split('/').any(|part| known.place.are_in(part));
        let placed = ranked.iter().find(|(own, unit)| {
            is_current(own) && own.is_not_imported && !unit.is_test() && is_in_place(unit)
        });
        let placed = placed.map(|(_, unit)| unit.path().to_owned());
        for (own, unit) in ranked {
            if has_program && unit.language.script && !own.is_in_the_language {
                own.claim = own.claim.min(Claim::Unlikely);
            }
            // Beside a folder that is named after the exercise, other folders are other exercises'.
            let is_apart = |placed: &String| {
                !is_in_place(unit) && !paths::is_inside(placed, paths::folder_of(unit.path()))
            };
            if placed.as_ref().is_some_and(is_apart)
                && !known.place.have_version(&files::stem_of(unit.path()))
            {
                own.claim = own.claim.min(if own.is_named && !own.is_called_main {
                    Claim::Unlikely
                } else {
                    Claim::Foreign
                });
            } else if is_in_place(unit) && is_current(own) {
                own.nearness = Reverse((0, 0));
                own.is_named_alike = true;
            }
        }
    }

    /// Whether it is worth trying when the `likeliest` falls short.
    fn is_a_rival(&self, unit: &Unit, claim: Claim, likeliest: &Unit, best: Claim) -> bool {
        let (own, its) = (unit.path(), likeliest.path());
        let is_near =
            paths::is_inside(own, paths::folder_of(its)) || paths::is_inside(its, paths::folder_of(own));
        let shares_a_name = || {
            let mut names = unit.outline.definitions.iter().filter(|found| found.name != "main");
            names.any(|found| likeliest.outline.definitions.iter().any(|other| other.name == found.name))
        };
        match claim {
            // Such a script builds, tests or starts the real program.
            Claim::Unlikely if unit.language.script && !likeliest.language.script => {
                let mut others = self.view.handin.files.keys().filter(|path| *path != own);
                !others.any(|path| unit.source.text.contains(paths::name_of(path)))
            }
            Claim::Foreign => best < Claim::Named,
            Claim::Unnamed if best == Claim::Named => {
                is_near && (!self.settings.starts_elsewhere() || shares_a_name())
            }
            _ => true,
        }
    }

    /// Whether the file, or a folder around it, bears the name of another exercise.
    fn is_foreign(&self, path: &str, known: &Known) -> bool {
        let Some(exercise) = self.exercise else { return false };
        let is_an_exercise = |name: &str| {
            let is_another = !name.eq_ignore_ascii_case(&exercise.name) && !name.is_empty();
            is_another && exercise.root().join(name.to_lowercase()).join(SETTINGS_FILE).is_file()
        };
        let stem = Some(files::stem_of(path)).filter(|_| !is_named(self.settings, path));
        let mut parts = paths::folder_of(path).split('/').chain(stem.as_deref());
        parts.any(|part| {
            known.all.have_sibling(part) || (is_an_exercise(part) && !known.file.have_version(part))
        })
    }

    /// The `main` that an IDE puts in each new project: it greets, reads nothing, and uses no other file.
    fn is_editors_sample(&self, index: usize) -> bool {
        let (units, text) = (&self.view.units, self.view.units[index].source.text.to_lowercase());
        let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
        has_any(&[
            "hello world",
            "hello, world",
            "hello and welcome",
            "print_hi(",
            "todo code application logic",
        ]) && !has_any(&["input", "scan", "cin", "stdin", "read", "gets", "getc", "system.in"])
            && members::closure(units, vec![index]).len() == 1
    }

    /// An earlier hand-in's zip, beside the files that it was made from.
    fn is_packed_copy(&self, path: &str) -> bool {
        let is_its_original = |other: &Unit| {
            paths::name_of(other.path()) == paths::name_of(path)
                && !is_in_archive(other.path())
                && self.is_own(other)
        };
        is_in_archive(path) && self.view.units.iter().any(is_its_original)
    }

    /// Whether the first starts a program that uses the second.
    fn starts_from(&self, index: usize, used: usize) -> bool {
        let (unit, library) = (&self.view.units[index], &self.view.units[used]);
        if index == used || !unit.outline.starts || !unit.language.mixes_with(&library.language) {
            return false;
        }
        if unit.outline.imports.is_empty() || unit.language.is_c_family() {
            let mut offered = library.outline.definitions.iter().filter(|definition| definition.outermost);
            let is_linked = unit.language.build.as_ref().is_some_and(|build| build.contains("{program}"));
            return is_linked
                && !library.outline.starts
                && offered.any(|definition| unit.mentions(&definition.name));
        }
        self.exercise.is_none_or(|exercise| exercise.settings.functions.is_empty())
            && !unit.is_test()
            && members::imported_by(&self.view.units, index).contains(&used)
    }
}

fn is_in_archive(path: &str) -> bool {
    paths::folder_of(path).split('/').any(archive::is_named_as_one)
}
