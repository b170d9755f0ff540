//! The ways in which a hand-in can be read as one of the exercise's programs.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::choice::{self, Candidate};
use super::claims::Claim;
use super::plan::{Author, Plan};
use super::planner::Planned;
use super::recovery::Recovered;
use super::variants::Variants;
use super::view::View;
use super::{members, no_program, unlisted};
use crate::course::{Exercise, ProgramSettings};
use crate::handin::HandedOut;
use base::fault::{Fault, Result, Unusable};
use base::messages::Message;
use base::{paths, text};
use itertools::Itertools;
use syntax::{Unit, is_system_header};

/// With the likeliest. Each costs a build, and a run of the public cases.
pub const MOST_READINGS: usize = 8;

pub struct Readings<'a> {
    pub(super) view: View<'a>,
    pub(super) exercise: &'a Exercise,
    pub(super) settings: &'a ProgramSettings,
    pub(super) given: &'a HandedOut,
    pub(super) author: Author,
    pub(super) recovered: Vec<Recovered>,
    /// The likeliest first. Empty only for a hand-in that is taken as it stands.
    pub(super) candidates: Result<Vec<Candidate>, Unusable>,
    /// The hand-in may well lack this program, and its candidates be other programs.
    pub is_guess: bool,
}

pub struct Reading {
    pub plan: Plan,
    pub claim: Claim,
}

impl<'a> Readings<'a> {
    pub fn likeliest(&self) -> Result<Planned> {
        let (handin, units) = (&self.view.handin, &self.view.units);
        let plan = match &self.candidates {
            Err(unusable) => return Ok(Err(unusable.clone())),
            Ok(_) if self.settings.as_is => {
                Plan::as_is(handin, units, self.exercise, self.settings, self.author)
            }
            Ok(all) => self.plan(&self.view_for(&all[0]), &all[0]),
        };
        match plan {
            Err(Fault::Student(unusable)) => Ok(Err(unusable)),
            plan => plan.map(Ok),
        }
    }

    /// That of the likeliest. A hand-in as it stands has no names to go by.
    pub fn claim(&self) -> Claim {
        self.candidates.iter().flatten().next().map_or(Claim::Unnamed, |first| first.claim)
    }

    /// Those after the likeliest, by falling claim. There may be more than can be tried.
    pub fn others(&self) -> Vec<Reading> {
        let with_variants = |(index, candidate): (usize, &Candidate)| {
            let view = self.view_for(candidate);
            let variants =
                Variants { view: &view, candidate, settings: self.settings, given: self.given }.all();
            let reading = |view: &View, own: &Candidate| {
                Some(Reading { plan: self.plan(view, own).ok()?, claim: own.claim })
            };
            let plain = (index > 0).then(|| reading(&view, candidate)).flatten();
            let variants = variants.iter().take(MOST_READINGS).filter_map(|(view, own)| reading(view, own));
            let may_cover = |unit: &Unit| unit.is_header() && is_system_header(paths::name_of(unit.path()));
            let uncovered = view.units.iter().any(may_cover).then(|| {
                let Reading { plan, claim } = reading(&view, candidate)?;
                Some(Reading { plan: plan.with_system_headers_first()?, claim })
            });
            plain.into_iter().chain(uncovered.flatten()).chain(variants).collect_vec()
        };
        let all =
            self.candidates.iter().flatten().enumerate().flat_map(with_variants).take(3 * MOST_READINGS);
        all.sorted_by_key(|reading| Reverse(reading.claim)).collect()
    }

    /// Whether another main file has as good a claim as the likeliest.
    pub fn has_rivals(&self) -> bool {
        self.candidates.iter().flatten().skip(1).any(|other| other.claim >= self.claim())
    }

    /// Whether it has rivals, or another main file that is neither put aside nor another exercise's.
    pub fn has_other_programs(&self) -> bool {
        self.has_rivals() || self.candidates.iter().flatten().skip(1).any(|other| other.claim > Claim::Old)
    }

    /// What to say if none of them is the program.
    pub fn missing(&self) -> Unusable {
        no_program::reason(&self.view, self.settings, self.given)
    }

    /// What could not be read, if the work may be there. `plan` is the one that was graded, if any was.
    pub fn unread_work(&self, plan: Option<&Plan>, builds: bool) -> Option<Message> {
        let mut files = self.view.handin.files.iter();
        let has_code = files
            .any(|(path, file)| file.is_text() && unlisted::may_be_program(path) && !self.given.has(file));
        let plan = plan.filter(|plan| has_code || !plan.units.is_empty() || plan.is_executable());
        let Some(plan) = plan else { return no_program::unread_work(&self.view, self.settings, self.given) };
        let is_unsure = |file: &&Recovered| {
            plan.own_files().any(|own| own == file.path) && !(file.is_plain_text && builds)
        };
        if let Some(file) = self.recovered.iter().find(is_unsure) {
            return Some(say!("handin.from-document", name = text::visible(&file.path)));
        }
        let is_used =
            |path: &str| plan.units.iter().any(|unit| unit.source.text.contains(paths::name_of(path)));
        let matters = |path: &str| {
            plan.language.has_extension(path)
                || is_used(path)
                || (self.claim() < Claim::Named && no_program::may_hold_source(path, self.settings))
        };
        self.view
            .handin
            .unread
            .iter()
            .find(|unread| matters(&unread.path))
            .map(|unread| unread.reason.clone())
    }

    /// Says which parts of the hand-in were left out.
    pub fn note_on_unread(&self) -> Option<Message> {
        let paths = self.view.handin.unread.iter().map(|unread| &unread.path).filter(|path| !path.is_empty());
        Some(text::listed(paths.unique()))
            .filter(|files| !files.is_empty())
            .map(|files| say!("note.unread", files = files))
    }

    /// Another file can stand for the one that the exercise names only if that one is out of its way.
    fn view_for(&self, candidate: &Candidate) -> Cow<'_, View<'a>> {
        let (mut view, units) = (Cow::Borrowed(&self.view), &self.view.units);
        let is_named = |index: &usize| choice::is_named(self.settings, units[*index].path());
        let named: Vec<_> = (0..units.len()).filter(is_named).collect();
        let main = self
            .view
            .index_of(&candidate.choice.path)
            .filter(|main| !named.is_empty() && !named.contains(main));
        if let Some(members) = main.map(|main| members::closure(units, vec![main])) {
            let unused = named.into_iter().filter(|index| !members.contains(index));
            unused.for_each(|index| view.to_mut().remove(units[index].path()));
        }
        view
    }

    fn plan(&self, view: &View, candidate: &Candidate) -> Result<Plan> {
        let mut plan = view.plan(candidate.choice.clone(), self.settings, self.author)?;
        let asked_for =
            self.view.units.iter().filter(|unit| choice::is_asked_for(self.settings, unit.path()));
        let untouched = asked_for.filter(|unit| self.given.is_starter(unit, &self.settings.languages));
        plan.notes.extend(untouched.map(|unit| say!("note.starter", name = text::visible(unit.path()))));
        let is_in_another_folder = plan.main_file.contains('/') || !view.handin.wrapper.is_empty();
        let missing_folder = view
            .handin
            .missing_folder
            .as_ref()
            .filter(|_| is_in_another_folder && self.author == Author::Student);
        plan.notes
            .extend(missing_folder.map(|folder| say!("handin.no-folder", folder = text::visible(folder))));
        Ok(plan)
    }
}
