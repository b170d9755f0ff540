//! Which files of a hand-in may be the program, and how strongly their names put them forward. Real folders also hold
//! old versions, unit tests, the course's own scripts and last week's `main.c`. Grading decides between those that stay.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::names::{self, Names};
use super::view::View;
use super::{commands, members, unlisted};
use crate::course::{Exercise, ProgramSettings, SETTINGS_FILE};
use crate::handin::{HandedOut, Handin, archive};
use base::fault::Unusable;
use base::{files, paths, text};
use itertools::Itertools;
use syntax::{Language, Unit};

#[derive(Clone)]
pub struct Choice {
    pub path: String,
    pub language: Arc<Language>,
}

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

#[derive(Clone)]
pub struct Candidate {
    pub choice: Choice,
    pub claim: Claim,
    /// Nothing but the order of the alphabet puts it after the one before it.
    pub is_tied: bool,
}

pub struct Search<'a> {
    pub view: &'a View<'a>,
    pub settings: &'a ProgramSettings,
    /// `None` for a program of which nothing is declared, such as a checker.
    pub exercise: Option<&'a Exercise>,
    pub given: &'a HandedOut,
    /// File names, in lower case, that are provided or are another program's.
    pub spoken_for: BTreeSet<String>,
    /// Whether a file may be taken whose name is nothing like the one asked for.
    pub takes_any_name: bool,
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
struct Known {
    /// Its file and its `[[program]]` table.
    file: Names,
    /// The exercise itself, and its folder.
    place: Names,
    all: Names,
}

/// Whether students may write in it. A `.pl` may be Perl or Prolog.
pub fn is_students_language(settings: &ProgramSettings, language: &Language) -> bool {
    let mut of_ending =
        settings.sources.iter().take(1).flat_map(|first| settings.languages.all_of_name(first));
    settings.language.as_ref().is_some_and(|own| own.id == language.id)
        || of_ending.any(|own| own.id == language.id)
}

pub fn is_named(settings: &ProgramSettings, path: &str) -> bool {
    let wanted = settings.wanted_file().map(paths::name_of);
    wanted.is_some_and(|wanted| paths::name_of(path).eq_ignore_ascii_case(wanted))
}

impl Search<'_> {
    /// The likeliest first. Empty if the hand-in has no program.
    pub fn candidates(&self) -> Result<Vec<Candidate>, Unusable> {
        let (handin, known) = (self.handin(), self.known());
        let is_eligible = |path: &str| {
            self.is_free(path) && (self.takes_any_name || known.file.are_in(&files::stem_of(path)))
        };
        if let Some(lone) = handin.lone.as_ref().filter(|lone| self.is_free(lone)) {
            let choice = if is_eligible(lone) { self.lone(lone)? } else { None };
            return Ok(Vec::from_iter(choice.map(|choice| Candidate {
                choice,
                claim: Claim::Named,
                is_tied: false,
            })));
        }
        let sources = self.sources(&is_eligible);
        let has_program = sources.iter().any(|&index| !self.view.units[index].language.script);
        let is_own =
            |path: &str| is_eligible(path) && !self.given.has(&handin.files[path]) && !self.is_unread(path);
        let mut unlisted = unlisted::for_commands(handin, self.settings, has_program, &is_own);
        if unlisted.is_empty() && sources.is_empty() {
            let is_no_source = |path: &str| is_own(path) && self.view.index_of(path).is_none();
            unlisted = unlisted::ready_to_run(handin, self.settings, &is_no_source)?;
        }
        if unlisted.is_empty() {
            return Ok(self.ranked(&sources, &known));
        }
        let candidate = |(choice, is_tied): (Choice, bool)| {
            let is_named = known.all.have_version(&files::stem_of(&choice.path));
            let claim = if is_named { Claim::Named } else { Claim::Unnamed };
            let claim = if known.all.is_old(&choice.path) { Claim::Old } else { claim };
            let listed = self.view.index_of(&choice.path).map(|index| Choice::from(&self.view.units[index]));
            Candidate { choice: listed.unwrap_or(choice), claim, is_tied }
        };
        Ok(unlisted.into_iter().map(candidate).sorted_by_key(|found| found.claim == Claim::Old).collect())
    }

    fn handin(&self) -> &Handin {
        &self.view.handin
    }

    fn known(&self) -> Known {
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

    fn lone(&self, path: &str) -> Result<Option<Choice>, Unusable> {
        match self.view.index_of(path) {
            Some(index) => Ok(self.holds_work(index).then(|| Choice::from(&self.view.units[index]))),
            None if self.is_unread(path) => Ok(None),
            None => {
                let language = unlisted::language_of(self.handin(), path, self.settings)?;
                Ok(Some(Choice { path: path.into(), language }))
            }
        }
    }

    fn is_unread(&self, path: &str) -> bool {
        self.handin().unread.iter().any(|unread| unread.path == path)
    }

    fn is_free(&self, path: &str) -> bool {
        !self.spoken_for.contains(&paths::name_of(path).to_lowercase())
    }

    fn is_named(&self, unit: &Unit) -> bool {
        is_named(self.settings, unit.path())
    }

    fn is_starter(&self, unit: &Unit) -> bool {
        self.given.is_starter(unit, &self.settings.languages)
    }

    fn is_own(&self, unit: &Unit) -> bool {
        !unit.is_blank() && !self.given.has(&self.handin().files[unit.path()]) && !self.is_starter(unit)
    }

    /// A file of the course's counts only for the student's work that it runs.
    fn holds_work(&self, index: usize) -> bool {
        let (units, unit) = (&self.view.units, &self.view.units[index]);
        if self.is_own(unit) {
            return true;
        }
        let is_declared = |other: &Unit| {
            self.settings.sources.iter().any(|source| paths::before(other.path(), source).is_some())
        };
        let is_used = |path: &str| {
            let name = paths::name_of(path);
            let build = self.settings.commands(Some(&unit.language)).build;
            let is_makefile = name.eq_ignore_ascii_case("makefile")
                && build.is_some_and(|line| !commands::names_program(&line));
            let is_data = self.view.index_of(path).is_none() && unit.source.text.contains(name);
            is_makefile || is_data || self.is_students_test(name)
        };
        let mut own_files = self.handin().files.iter().filter(|(_, file)| self.given.leaves_to_student(file));
        let is_fed = self.is_starter(unit) && own_files.any(|(path, file)| file.is_text() && is_used(path));
        // The student's share of the work may be in another of the files that the exercise asks for.
        let is_shared =
            self.is_named(unit) && units.iter().any(|other| is_declared(other) && self.is_own(other));
        is_fed
            || is_shared
            || members::closure(units, vec![index]).iter().any(|&member| self.is_own(&units[member]))
    }

    fn is_students_test(&self, name: &str) -> bool {
        let suites =
            self.exercise.iter().flat_map(|exercise| &exercise.suites).filter(|suite| suite.is_students());
        suites.flat_map(|suite| &suite.table.files).any(|file| paths::name_of(file) == name)
    }

    /// The sources that hold the student's work: those in the exercise's language, if there are any.
    fn sources(&self, is_eligible: &dyn Fn(&str) -> bool) -> Vec<usize> {
        let (units, settings) = (&self.view.units, self.settings);
        let is_a_version = |unit: &Unit| is_named(settings, &names::before_copying(unit.path()));
        let may_be_it =
            |unit: &Unit| !unit.is_header() || (settings.starts_elsewhere() && is_a_version(unit));
        let mut sources: Vec<_> =
            units.iter().positions(|unit| is_eligible(unit.path()) && may_be_it(unit)).collect();
        sources.retain(|&index| self.holds_work(index));
        let fits = |index: &usize| {
            let language = &units[*index].language;
            is_students_language(settings, language)
                || settings.language.as_ref().is_some_and(|own| own.mixes_with(language))
        };
        if sources.iter().any(fits) {
            sources.retain(fits);
        }
        sources
    }

    fn ranked(&self, sources: &[usize], known: &Known) -> Vec<Candidate> {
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
                let mut others = self.handin().files.keys().filter(|path| *path != own);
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

impl From<&Unit> for Choice {
    fn from(unit: &Unit) -> Self {
        Self { path: unit.path().into(), language: unit.language.clone() }
    }
}
