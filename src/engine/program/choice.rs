//! Which file of a hand-in is the program. Real folders also hold stale binaries, unit tests, the course's
//! own scripts and last week's `main.c`. What the exercise declares always beats a guess.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{members, unlisted};
use crate::course::{Function, ProgramSettings};
use crate::handin::{Handin, LARGEST_SOURCE, archive};
use base::fault::Unusable;
use base::{digest, files, paths, text};
use itertools::Itertools;
use syntax::{Language, Unit};

/// Each costs a build, and a run of the public cases.
const MOST_GUESSES: usize = 4;

#[derive(Clone)]
pub struct Choice {
    pub path: String,
    pub language: Arc<Language>,
}

pub struct Search<'a> {
    pub handin: &'a Handin,
    /// The hand-in's sources.
    pub units: &'a [Unit],
    pub settings: &'a ProgramSettings,
    pub exercise: &'a str,
    pub functions: &'a [Function],
    /// Digests of the texts that the course gave out.
    pub course_texts: &'a HashSet<String>,
    /// File names, in lower case, that are provided or are another program's.
    pub spoken_for: BTreeSet<String>,
    /// Whether a file may be taken whose name is nothing like the one asked for.
    pub takes_any_name: bool,
}

/// How likely a source is to be the program. Each field counts only where those above it are equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// Functions count whatever their file is called, but not the starter's empty ones.
    has_marked_functions: bool,
    starts_the_named_file: bool,
    is_named: bool,
    is_in_the_language: bool,
    is_outside_archives: bool,
    is_in_the_exercises_folder: bool,
    marked_functions: usize,
    starts: bool,
    is_not_imported: bool,
    is_not_the_courses: bool,
    is_not_a_test: bool,
    is_named_alike: bool,
    nearness: Reverse<(usize, usize)>,
    is_called_main: bool,
    has_grammar: bool,
}

impl Search<'_> {
    pub fn choose(&self) -> Result<Choice, Unusable> {
        if let Some(lone) = self.handin.lone.as_ref().filter(|lone| self.is_free(lone)) {
            if !self.takes_any_name && !self.is_named_alike(lone) {
                return Err(self.nothing_found());
            }
            self.require_readable_size(|path| path == lone)?;
            let Some(unit) = self.unit(lone) else {
                let language = unlisted::language_of(self.handin, lone, self.settings)?;
                return Ok(Choice { path: lone.clone(), language });
            };
            return Ok(unit.into());
        }
        self.require_readable_size(|path| self.is_named(path))?;
        let is_eligible =
            |path: &str| self.is_free(path) && (self.takes_any_name || self.is_named_alike(path));
        let candidates = self.candidates(&is_eligible);
        let has_program = candidates.iter().any(|&index| !self.units[index].language.script);
        let unlisted = match unlisted::for_commands(self.handin, self.settings, has_program, &is_eligible)? {
            None if candidates.is_empty() => {
                self.require_readable_size(|_| true)?;
                unlisted::ready_to_run(self.handin, self.settings, &is_eligible)?
            }
            found => found,
        };
        match unlisted {
            Some((path, language)) => Ok(self.unit(&path).map_or(Choice { path, language }, Choice::from)),
            None => self.best_of(candidates).map(|index| Choice::from(&self.units[index])),
        }
    }

    fn unit(&self, path: &str) -> Option<&Unit> {
        self.units.iter().find(|unit| unit.path() == path)
    }

    fn is_free(&self, path: &str) -> bool {
        !self.spoken_for.contains(&paths::name_of(path).to_lowercase())
    }

    fn is_named(&self, path: &str) -> bool {
        let wanted = self.settings.wanted_file().map(paths::name_of);
        wanted.is_some_and(|wanted| paths::name_of(path).eq_ignore_ascii_case(wanted))
    }

    /// `ana-prog (1).c` is named like `prog.c`.
    fn is_named_alike(&self, path: &str) -> bool {
        let words = |name: &str| format!("-{}-", text::slug(&files::stem_of(name)));
        let names = self.settings.wanted_file().into_iter().chain(self.settings.name.as_deref());
        names.map(words).any(|wanted| words(path).contains(&wanted))
    }

    fn is_the_courses(&self, unit: &Unit) -> bool {
        !self.course_texts.is_empty()
            && self.course_texts.contains(&digest::of_text(&self.handin.files[unit.path()].bytes))
    }

    fn is_in_the_language(&self, unit: &Unit) -> bool {
        self.settings.language.as_ref().is_some_and(|language| language.id == unit.language.id)
    }

    fn require_readable_size(&self, matters: impl Fn(&str) -> bool) -> Result<(), Unusable> {
        let too_large = self.handin.files.iter().find(|(path, file)| {
            let is_parsed = || {
                self.settings.languages.of_file(path, &file.bytes).is_some_and(|language| !language.script)
            };
            file.bytes.len() as u64 > LARGEST_SOURCE && matters(path) && is_parsed()
        });
        let Some((path, _)) = too_large else { return Ok(()) };
        let limit = text::format_size(LARGEST_SOURCE);
        Err(Unusable(say!("handin.large-source", name = text::visible(path), limit = limit)))
    }

    /// A script beside a program most often builds or tests it.
    fn candidates(&self, is_eligible: &dyn Fn(&str) -> bool) -> Vec<usize> {
        let may_be_header = |unit: &Unit| self.settings.starts_elsewhere() && self.is_named(unit.path());
        let is_candidate =
            |unit: &Unit| is_eligible(unit.path()) && (!unit.is_header() || may_be_header(unit));
        let is_program = |unit: &Unit| !unit.language.script && !self.is_the_courses(unit);
        let has_program = self.units.iter().any(|unit| is_candidate(unit) && is_program(unit));
        let is_helper = |unit: &Unit| has_program && unit.language.script && !self.is_in_the_language(unit);
        self.units.iter().positions(|unit| is_candidate(unit) && !is_helper(unit)).collect()
    }

    /// The files that start a program, where nothing that the exercise says picks one. The likeliest come first.
    pub fn guesses(&self) -> Vec<Choice> {
        let ranked = self.ranked(self.candidates(&|path| self.is_free(path)));
        let Some((Reverse(best), _)) = ranked.first().filter(|(Reverse(best), _)| !best.is_declared()) else {
            return Vec::new();
        };
        let programs = ranked.iter().filter(|(Reverse(merit), _)| merit.is_a_program_like(best));
        let programs: Vec<_> = programs.map(|(_, index)| &self.units[*index]).collect();
        // With the named file missing, programs in several folders may well be several exercises'.
        let are_together = programs.iter().map(|unit| paths::folder_of(unit.path())).all_equal();
        let most = if are_together || self.settings.wanted_file().is_none() { MOST_GUESSES } else { 0 };
        programs.into_iter().take(most).map(Choice::from).collect()
    }

    /// The best first.
    fn ranked(&self, candidates: Vec<usize>) -> Vec<(Reverse<Merit>, usize)> {
        let importers = (0..self.units.len()).filter(|&by| candidates.len() > 1 && !self.units[by].is_test());
        let imported: HashSet<_> = importers.flat_map(|by| members::imported_by(self.units, by)).collect();
        let ranked = candidates.iter().map(|&index| (Reverse(self.merit(index, &imported)), index));
        ranked.sorted_unstable().collect()
    }

    fn best_of(&self, candidates: Vec<usize>) -> Result<usize, Unusable> {
        let ranked = self.ranked(candidates);
        let Some(((Reverse(best), chosen), others)) = ranked.split_first() else {
            return Err(self.nothing_found());
        };
        let text_of = |index: &usize| &self.units[*index].source.text;
        let mut others = others.iter().filter(|(_, other)| text_of(other) != text_of(chosen));
        let is_missing = self.settings.wanted_file().is_some()
            && !(best.has_marked_functions || best.is_named_alike || best.is_in_the_exercises_folder)
            && !self.handin.files.keys().any(|path| self.is_named(path));
        // With the named file missing, any one of several programs may be another exercise's.
        if is_missing && others.clone().any(|(Reverse(other), _)| other.is_a_program_like(best)) {
            return Err(self.nothing_found());
        }
        let Some((_, rival)) = others.find(|(Reverse(other), _)| other == best) else { return Ok(*chosen) };
        Err(unlisted::ambiguous(self.units[*chosen].path(), self.units[*rival].path()))
    }

    fn merit(&self, index: usize, imported: &HashSet<usize>) -> Merit {
        let (unit, path) = (&self.units[index], self.units[index].path());
        let is_defined = |function: &&Function| function.name != "main" && unit.defines(&function.name);
        let marked = self.functions.iter().filter(is_defined).count();
        let starts = self.starts_as_asked(unit);
        let named = || (0..self.units.len()).filter(|&other| self.is_named(self.units[other].path()));
        let completed =
            named().find(|&named| !self.settings.starts_elsewhere() && self.completes(index, named));
        let near = completed.map_or("", |named| paths::folder_of(self.units[named].path()));
        let wanted_path = self.settings.wanted_file().filter(|wanted| wanted.contains('/'));
        let in_wanted_place = wanted_path.is_some_and(|wanted| paths::before(path, wanted).is_some());
        let names_the_exercise = |folder: &str| text::slug(folder) == text::slug(self.exercise);
        Merit {
            has_marked_functions: marked > 0 && !self.is_the_courses(unit),
            starts_the_named_file: (self.is_named(path) && (starts || self.settings.starts_elsewhere()))
                || completed.is_some(),
            is_named: self.is_named(path),
            is_in_the_language: self.is_in_the_language(unit),
            is_outside_archives: !path.split('/').any(|part| archive::stem(part).is_some()),
            is_in_the_exercises_folder: in_wanted_place
                || (starts && paths::folder_of(path).split('/').any(names_the_exercise)),
            marked_functions: marked,
            starts,
            is_not_imported: !imported.contains(&index),
            is_not_the_courses: !self.is_the_courses(unit),
            is_not_a_test: !unit.is_test(),
            is_named_alike: self.is_named_alike(path),
            nearness: Reverse(paths::distance(path, near)),
            is_called_main: matches!(&*text::slug(&files::stem_of(path)), "main" | "index"),
            has_grammar: unit.language.has_grammar(),
        }
    }

    fn starts_as_asked(&self, unit: &Unit) -> bool {
        // Where the teacher provides the `main`, a file with its own is the student's trial of the real one.
        let starts = |unit: &Unit| unit.outline.starts != self.settings.main_is_provided();
        // A library needs no `main`, so a scratch file that has one must not beat a misnamed solution.
        let is_meant = |unit: &&Unit| {
            let has_functions = unit.outline.definitions.iter().any(|found| found.name != "main");
            let is_own_source = self.is_free(unit.path()) && !unit.is_test() && !unit.is_header();
            self.settings.is_library && self.is_named_alike(unit.path()) && has_functions && is_own_source
        };
        let meant: Vec<_> = self.units.iter().filter(is_meant).collect();
        if meant.is_empty() {
            return starts(unit);
        }
        is_meant(&unit) && (starts(unit) || !meant.into_iter().any(starts))
    }

    /// The named file only defines things, and this one starts a program that uses them.
    fn completes(&self, index: usize, named: usize) -> bool {
        let (unit, library) = (&self.units[index], &self.units[named]);
        if library.outline.starts || !unit.outline.starts || !unit.language.mixes_with(&library.language) {
            return false;
        }
        if unit.outline.imports.is_empty() || unit.language.is_c_family() {
            let mut offered = library.outline.definitions.iter().filter(|definition| definition.outermost);
            let is_linked = unit.language.build.as_ref().is_some_and(|build| build.contains("{program}"));
            return is_linked && offered.any(|definition| unit.mentions(&definition.name));
        }
        self.functions.is_empty()
            && !unit.is_test()
            && members::imported_by(self.units, index).contains(&named)
    }

    fn nothing_found(&self) -> Unusable {
        unlisted::no_source(self.handin, self.settings)
    }
}

impl Merit {
    fn is_declared(&self) -> bool {
        self.has_marked_functions
            || self.starts_the_named_file
            || self.is_named
            || self.is_in_the_exercises_folder
    }

    fn is_a_program_like(&self, best: &Self) -> bool {
        let is_own_program =
            self.starts && self.is_not_imported && self.is_not_the_courses && self.is_not_a_test;
        is_own_program
            && self.is_in_the_language == best.is_in_the_language
            && self.is_outside_archives == best.is_outside_archives
    }
}

impl From<&Unit> for Choice {
    fn from(unit: &Unit) -> Self {
        Self { path: unit.path().into(), language: unit.language.clone() }
    }
}
