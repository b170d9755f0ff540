//! Which files of a hand-in may be the program: those that hold work of the student's own.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::claims::Claim;
use super::view::View;
use super::{commands, members, names, unlisted};
use crate::course::{Check, Exercise, ProgramSettings};
use crate::handin::{HandedOut, Handin};
use base::fault::Unusable;
use base::{files, paths};
use itertools::Itertools;
use syntax::{Language, Unit};

#[derive(Clone)]
pub struct Choice {
    pub path: String,
    pub language: Arc<Language>,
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

/// Whether it is one of the exercise's `sources`, in whatever folder those lie.
pub fn is_asked_for(settings: &ProgramSettings, path: &str) -> bool {
    settings.sources.iter().any(|source| paths::before(path, source).is_some())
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
            let listed = self.view.unit(&choice.path).map(Choice::from);
            Candidate { choice: listed.unwrap_or(choice), claim, is_tied }
        };
        Ok(unlisted.into_iter().map(candidate).sorted_by_key(|found| found.claim == Claim::Old).collect())
    }

    fn handin(&self) -> &Handin {
        &self.view.handin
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

    fn is_starter(&self, unit: &Unit) -> bool {
        self.given.is_starter(unit, &self.settings.languages)
    }

    pub(super) fn is_own(&self, unit: &Unit) -> bool {
        let file = &self.handin().files[unit.path()];
        // Where a person reads the work, a notebook's answers may all be in words.
        let has_answers = || {
            let mut rules = self.exercise.iter().flat_map(|exercise| &exercise.settings.rules);
            rules.any(|rule| rule.check == Check::Review) && self.given.lacks_prose_of(file)
        };
        !self.given.has(file) && (!(unit.is_blank() || self.is_starter(unit)) || has_answers())
    }

    /// A file of the course's counts only for the student's work that it runs.
    fn holds_work(&self, index: usize) -> bool {
        let (units, unit) = (&self.view.units, &self.view.units[index]);
        if self.is_own(unit) {
            return true;
        }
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
        let is_shared = is_named(self.settings, unit.path())
            && units.iter().any(|other| is_asked_for(self.settings, other.path()) && self.is_own(other));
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
}

impl From<&Unit> for Choice {
    fn from(unit: &Unit) -> Self {
        Self { path: unit.path().into(), language: unit.language.clone() }
    }
}
