//! A plan for each of an exercise's programs, from one hand-in.

use std::collections::{BTreeSet, HashSet};

use super::choice::{Choice, Search};
use super::commands;
use super::plan::{Author, Plan};
use super::unlisted;
use crate::course::{Check, Commands, Exercise, ProgramSettings, STARTER_FOLDER, Tool};
use crate::handin::Handin;
use base::fault::{Blame, Fault, Result, Unusable};
use base::{digest, files, paths};
use syntax::{Languages, Unit};

/// What a hand-in gives for one of the exercise's programs.
pub type Planned = Result<Plan, Unusable>;

type Chosen = Result<Choice, Unusable>;

pub struct Planner<'a> {
    exercise: &'a Exercise,
    /// Digests of the texts that the course gave out. None of them is taken for a student's program.
    pub course_texts: HashSet<String>,
}

impl<'a> Planner<'a> {
    pub fn new(exercise: &'a Exercise) -> Result<Self> {
        let starter = exercise.files_in(STARTER_FOLDER).blame_course()?;
        let starter = starter.iter().map(|(_, bytes)| digest::of_text(bytes));
        let course_texts = starter.chain(exercise.settings.handed_out.values().cloned()).collect();
        Ok(Self { exercise, course_texts })
    }

    /// One for each of the exercise's programs. The hand-in may have some and lack others.
    pub fn plans(&self, handin: &Handin, author: Author) -> Result<Vec<Planned>> {
        let programs = &self.exercise.programs;
        let units: Vec<_> = programs.iter().map(|program| handin.units(&program.languages)).collect();
        let choices = if programs[0].as_is { Vec::new() } else { self.choices(handin, &units)? };
        let mut plans = Vec::new();
        for (index, (settings, units)) in programs.iter().zip(&units).enumerate() {
            let plan = match choices.get(index).cloned() {
                None => Plan::as_is(handin, units, self.exercise, settings, author),
                Some(Ok(choice)) => plan_of(handin, units, choice, settings, author),
                Some(Err(unusable)) => Err(unusable.into()),
            };
            plans.push(match plan {
                Err(Fault::Student(unusable)) => Err(unusable),
                plan => Ok(plan?),
            });
        }
        Ok(plans)
    }

    /// Where only a guess tells the program from other files of the hand-in: a plan for each, the likeliest first.
    pub fn readings(&self, handin: &Handin) -> Result<Vec<Plan>> {
        let [settings] = &self.exercise.programs[..] else { return Ok(Vec::new()) };
        if settings.as_is || handin.files.len() < 2 {
            return Ok(Vec::new());
        }
        let units = handin.units(&settings.languages);
        let plan = |choice| plan_of(handin, &units, choice, settings, Author::Student).ok();
        Ok(self.search(handin, &units, 0, true)?.guesses().into_iter().filter_map(plan).collect())
    }

    /// The main file of each program. `units` are the hand-in's sources, as each program reads them.
    fn choices(&self, handin: &Handin, units: &[Vec<Unit>]) -> Result<Vec<Chosen>> {
        let programs = &self.exercise.programs;
        let search = |index: usize, takes_any_name| self.search(handin, &units[index], index, takes_any_name);
        let mut choices = Vec::new();
        for index in 0..programs.len() {
            choices.push(search(index, programs.len() == 1)?.choose());
        }
        // With only one program missing, a file that no other has taken can only be meant for it.
        let missing: Vec<_> = (0..programs.len()).filter(|&index| choices[index].is_err()).collect();
        if let ([only], 2..) = (&missing[..], programs.len()) {
            let mut loose = search(*only, true)?;
            let taken = choices.iter().flatten().map(|taken| paths::name_of(&taken.path).to_lowercase());
            loose.spoken_for.extend(taken);
            let is_program = |choice: &Choice| {
                units[*only].iter().any(|unit| unit.path() == choice.path && unit.outline.starts)
            };
            if let Some(choice) = loose.choose().ok().filter(is_program).filter(|_| handin.lone.is_none()) {
                choices[*only] = Ok(choice);
            }
        }
        Ok(choices)
    }

    /// For a hand-in that is meant for this program, whatever its files are called.
    pub fn plan(&self, handin: &Handin, program: usize, author: Author) -> Result<Plan> {
        let settings = &self.exercise.programs[program];
        let units = handin.units(&settings.languages);
        if settings.as_is {
            return Plan::as_is(handin, &units, self.exercise, settings, author);
        }
        let has_several = self.exercise.programs.len() > 1;
        let strict =
            if has_several { self.search(handin, &units, program, false)?.choose().ok() } else { None };
        let choice = match strict {
            Some(choice) => choice,
            None => self.search(handin, &units, program, true)?.choose()?,
        };
        plan_of(handin, &units, choice, settings, author)
    }

    /// For a program of which nothing is declared, such as a checker.
    pub fn plain(handin: &Handin, languages: &Languages, author: Author) -> Result<Plan> {
        let (settings, units) = (ProgramSettings::plain(languages), handin.units(languages));
        let search = Search {
            handin,
            units: &units,
            settings: &settings,
            exercise: "",
            functions: &[],
            course_texts: &HashSet::new(),
            spoken_for: BTreeSet::new(),
            takes_any_name: true,
        };
        let choice = search.choose()?;
        Plan::new(handin, &units, choice, &settings, Commands::default(), author)
    }

    fn search<'s>(
        &'s self,
        handin: &'s Handin,
        units: &'s [Unit],
        program: usize,
        takes_any_name: bool,
    ) -> Result<Search<'s>> {
        let (programs, settings) = (&self.exercise.programs, &self.exercise.programs[program]);
        let provided =
            settings.provided()?.iter().filter(|file| file.bytes.is_some()).map(|file| file.name.as_str());
        let others = programs.iter().filter_map(|program| program.wanted_file());
        let taken = provided
            .chain(settings.test_files.iter().map(String::as_str))
            .chain(others.filter(|wanted| Some(*wanted) != settings.wanted_file()));
        let mut spoken_for: BTreeSet<_> = taken.map(|path| paths::name_of(path).to_lowercase()).collect();
        // Two programs may each have a `main.c`, in folders of their own.
        if let Some(wanted) = settings.wanted_file() {
            spoken_for.remove(&paths::name_of(wanted).to_lowercase());
        }
        Ok(Search {
            handin,
            units,
            settings,
            exercise: settings.name.as_ref().unwrap_or(&self.exercise.name),
            functions: &self.exercise.settings.functions,
            course_texts: &self.course_texts,
            spoken_for,
            takes_any_name,
        })
    }

    /// So that handing in a binary, or another language, is no way round the rules.
    pub fn require_sources(&self, handin: &Handin, plan: &Plan, program: usize) -> Result<(), Unusable> {
        let (settings, rules) = (&self.exercise.programs[program], &self.exercise.settings.rules);
        let is_acceptable = match (settings.sources.first(), &settings.language) {
            _ if settings.as_is => true,
            (Some(first), Some(students)) if students.is_header(first) => students.mixes_with(&plan.language),
            (Some(_), Some(students)) => {
                plan.units.first().is_some_and(|unit| unit.language.id == students.id)
            }
            (Some(first), None) => {
                let is_of_its_kind = files::extension_of(first) == files::extension_of(&plan.main_file);
                handin.files.keys().any(|path| paths::name_of(path) == paths::name_of(first))
                    || (is_of_its_kind && !plan.is_executable())
            }
            (None, _) => rules.iter().all(|rule| match rule.language {
                Some(_) => rules.iter().any(|rule| rule.language.as_ref() == Some(&plan.language.id)),
                None => {
                    matches!(rule.check, Check::Review | Check::File) || is_expected_source(plan, settings)
                }
            }),
        };
        if is_acceptable { Ok(()) } else { Err(unlisted::no_source(handin, settings)) }
    }
}

/// A script may only wrap the real program, so it counts where the exercise shows that scripts are meant.
fn is_expected_source(plan: &Plan, settings: &ProgramSettings) -> bool {
    let reference = settings.reference.as_ref().and_then(Tool::program);
    let is_like_reference =
        reference.is_some_and(|path| plan.language.has_extension(&path.to_string_lossy()));
    (plan.language.is_listed() && !plan.language.script) || plan.has_own_commands() || is_like_reference
}

fn plan_of(
    handin: &Handin,
    units: &[Unit],
    choice: Choice,
    settings: &ProgramSettings,
    author: Author,
) -> Result<Plan> {
    let own = commands::own_commands(handin, &choice, settings);
    Plan::new(handin, units, choice, settings, own, author)
}
