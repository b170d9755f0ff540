//! A plan for each of an exercise's programs, from one hand-in.

use std::collections::BTreeSet;

use super::choice::{self, Candidate, Search};
use super::claims::Claim;
use super::plan::{Author, Plan};
use super::readings::Readings;
use super::view::View;
use super::{no_program, recovery};
use crate::course::{Check, Exercise, ProgramSettings};
use crate::handin::{HandedOut, Handin};
use base::fault::{Result, Unusable};
use base::{files, paths, text};
use itertools::Itertools;
use syntax::Languages;

/// What a hand-in gives for one of the exercise's programs.
pub type Planned = Result<Plan, Unusable>;

pub struct Planner<'a> {
    exercise: &'a Exercise,
    pub given: HandedOut,
    /// For the teacher's programs, which may well be the same as the starter.
    nothing_given: HandedOut,
}

impl<'a> Planner<'a> {
    pub fn new(exercise: &'a Exercise) -> Result<Self> {
        Ok(Self { exercise, given: HandedOut::of(exercise)?, nothing_given: HandedOut::default() })
    }

    /// The likeliest for each of the exercise's programs. The hand-in may have some and lack others. Only
    /// [`Grader::plans`](crate::grade::Grader::plans) tries the other readings.
    pub fn plans(&self, handin: &Handin, author: Author) -> Result<Vec<Planned>> {
        let has_several = self.exercise.programs.len() > 1;
        let plan = |readings: &Readings| match readings.is_guess && has_several {
            true => Ok(Err(readings.missing())),
            false => readings.likeliest(),
        };
        self.readings(handin, author)?.iter().map(plan).collect()
    }

    /// One for each of the exercise's programs.
    pub fn readings<'r>(&'r self, handin: &'r Handin, author: Author) -> Result<Vec<Readings<'r>>> {
        let has_one = self.exercise.programs.len() == 1;
        let mut all = Vec::new();
        for settings in &self.exercise.programs {
            let mut readings = self.unsearched(handin, settings, author);
            self.search(&mut readings, has_one, &[])?;
            all.push(readings);
        }
        let found = all.iter().filter_map(|readings| readings.candidates.as_ref().ok()).flatten();
        let taken = found.map(|found| paths::name_of(&found.choice.path).to_lowercase()).collect_vec();
        let is_missing =
            |readings: &&mut Readings| readings.candidates.is_err() && !has_one && handin.lone.is_none();
        let mut missing = all.iter_mut().filter(is_missing).collect_vec();
        // A file that no program has taken may be meant for one that is missing.
        let is_one_of_several = missing.len() > 1;
        for readings in &mut missing {
            let absence = readings.candidates.clone();
            self.search(readings, true, &taken)?;
            let is_program = |found: &Candidate| {
                let unit = readings.view.unit(&found.choice.path);
                unit.is_some_and(|unit| unit.outline.starts || readings.settings.starts_elsewhere())
            };
            let programs =
                readings.candidates.iter().flatten().filter(|found| is_program(found)).cloned().collect_vec();
            let is_unnamed = programs.first().is_some_and(|first| first.claim < Claim::Named);
            readings.is_guess = is_unnamed && (is_one_of_several || programs.len() > 1);
            readings.candidates = if programs.is_empty() { absence } else { Ok(programs) };
        }
        Ok(all)
    }

    /// For a hand-in that is meant for this program, whatever its files are called.
    pub fn plan(&self, handin: &Handin, program: usize, author: Author) -> Result<Plan> {
        let has_one = self.exercise.programs.len() == 1;
        let mut readings = self.unsearched(handin, &self.exercise.programs[program], author);
        self.search(&mut readings, has_one, &[])?;
        if readings.candidates.is_err() && !has_one {
            self.search(&mut readings, true, &[])?;
        }
        Ok(readings.likeliest()??)
    }

    /// For a program of which nothing is declared, such as a checker.
    pub fn plain(handin: &Handin, languages: &Languages, author: Author) -> Result<Plan> {
        let (settings, given) = (&ProgramSettings::plain(languages), &HandedOut::default());
        let mut view = View::of(handin, languages);
        if author == Author::Student {
            recovery::recover(&mut view, settings, given);
        }
        let search = Search {
            view: &view,
            settings,
            exercise: None,
            given,
            spoken_for: BTreeSet::new(),
            takes_any_name: true,
        };
        view.plan(found_by(&search, author)?.swap_remove(0).choice, settings, author)
    }

    fn unsearched<'r>(
        &'r self,
        handin: &'r Handin,
        settings: &'r ProgramSettings,
        author: Author,
    ) -> Readings<'r> {
        let given = if author == Author::Student { &self.given } else { &self.nothing_given };
        let mut view = View::of(handin, &settings.languages);
        let recovers = author == Author::Student && !settings.as_is;
        let recovered = if recovers { recovery::recover(&mut view, settings, given) } else { Vec::new() };
        let (exercise, candidates) = (self.exercise, Ok(Vec::new()));
        Readings { view, exercise, settings, given, author, recovered, candidates, is_guess: false }
    }

    /// `taken` are the names, in lower case, of files that other programs have.
    fn search(&self, readings: &mut Readings, takes_any_name: bool, taken: &[String]) -> Result<()> {
        let Readings { ref view, settings, given, .. } = *readings;
        if settings.as_is {
            if !view.handin.files.values().any(|file| !given.has(file)) {
                readings.candidates = Err(readings.missing());
            }
            return Ok(());
        }
        let mut spoken_for = self.spoken_for(settings)?;
        spoken_for.extend(taken.iter().cloned());
        let search =
            Search { view, settings, exercise: Some(self.exercise), given, spoken_for, takes_any_name };
        let found = found_by(&search, readings.author);
        readings.is_guess =
            found.as_ref().is_ok_and(|found| may_all_be_other_programs(found, view, settings));
        readings.candidates = found;
        Ok(())
    }

    fn spoken_for(&self, settings: &ProgramSettings) -> Result<BTreeSet<String>> {
        let provided =
            settings.provided()?.iter().filter(|file| file.bytes.is_some()).map(|file| file.name.as_str());
        let others = self.exercise.programs.iter().filter_map(|program| program.wanted_file());
        let taken = provided.chain(settings.test_files.iter().map(String::as_str)).chain(others);
        let mut names: BTreeSet<_> = taken.map(|path| paths::name_of(path).to_lowercase()).collect();
        // Two programs may each have a `main.c`, in folders of their own.
        if let Some(wanted) = settings.wanted_file() {
            names.remove(&paths::name_of(wanted).to_lowercase());
        }
        Ok(names)
    }

    /// So that handing in a binary, or another language, is no way round the rules.
    pub fn require_sources(&self, handin: &Handin, plan: &Plan, program: usize) -> Result<(), Unusable> {
        let (settings, rules) = (&self.exercise.programs[program], &self.exercise.settings.rules);
        let is_acceptable = match (settings.sources.first(), &settings.language) {
            _ if settings.as_is => true,
            (Some(first), Some(students)) if students.is_header(first) => students.mixes_with(&plan.language),
            (Some(_), Some(_)) => {
                plan.units.first().is_some_and(|unit| choice::is_students_language(settings, &unit.language))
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
        if is_acceptable { Ok(()) } else { Err(no_program::no_source(handin, settings)) }
    }
}

/// A script may only wrap the real program, so it counts where the exercise shows that scripts are meant.
fn is_expected_source(plan: &Plan, settings: &ProgramSettings) -> bool {
    let is_like_reference =
        settings.reference_path().is_some_and(|path| plan.language.has_extension(&path.to_string_lossy()));
    (plan.language.is_listed() && !plan.language.script) || plan.has_own_commands() || is_like_reference
}

/// Never empty. No case is run to choose among a teacher's files, so two that tie are an error.
fn found_by(search: &Search, author: Author) -> Result<Vec<Candidate>, Unusable> {
    let found = search.candidates()?;
    let name = |candidate: &Candidate| text::visible(&candidate.choice.path);
    match &found[..] {
        [] => Err(no_program::reason(search.view, search.settings, search.given)),
        [first, second, ..] if second.is_tied && author == Author::Teacher => {
            Err(Unusable(say!("handin.ambiguous", first = name(first), second = name(second))))
        }
        _ => Ok(found),
    }
}

/// As in a repository of a whole term, which lacks the file or the folder that the exercise names.
fn may_all_be_other_programs(found: &[Candidate], view: &View, settings: &ProgramSettings) -> bool {
    let equals = found.iter().take_while(|other| other.claim == found[0].claim);
    let are_apart = !equals.map(|other| paths::folder_of(&other.choice.path)).all_equal();
    let is_asked_for = settings.wanted_file().is_some() || view.handin.missing_folder.is_some();
    match found[0].claim {
        Claim::Foreign if settings.name.is_some() => true,
        Claim::Foreign => {
            view.units
                .iter()
                .filter(|unit| unit.outline.starts || choice::is_named(settings, unit.path()))
                .count()
                > 1
        }
        Claim::Unnamed => is_asked_for && are_apart,
        _ => false,
    }
}
