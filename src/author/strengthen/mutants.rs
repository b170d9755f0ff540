//! Copies of a right program, each with one slip.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use fastrand::Rng;

use super::holes::Survivor;
use super::slips::{self, Slip};
use crate::search::Planned;
use base::text;
use engine::course::{RIGHT_FOLDER, Tool};
use engine::grade::Grader;
use engine::program::{self, Author};
use syntax::Source;

const MOST_MUTANTS: usize = 300;
/// How much of its line is shown on each side of a slip.
const CONTEXT: usize = 50;
/// How much of the old text, and of the new, goes into a mutant's name.
const LONGEST_IN_A_NAME: usize = 30;

pub struct Mutant<'o> {
    source: &'o Source,
    slip: Slip,
}

/// The reference, or the first right example where that is built in or in a language with no grammar.
pub fn original(grader: &Grader, index: usize) -> Result<Option<Planned>> {
    let reference = |path: &std::path::PathBuf| {
        let handin = program::read_teachers(grader.exercise, index, path).ok()?;
        let plan = grader.planner.plan(&handin, index, Author::Teacher).ok()?;
        Some(Planned { name: path.display().to_string(), handin, plan })
    };
    let reference =
        grader.exercise.programs[index].reference.as_ref().and_then(Tool::program).and_then(reference);
    let has_grammar = |example: &Planned| example.plan.units.iter().any(|unit| unit.language.has_grammar());
    Ok(reference.into_iter().chain(Planned::examples(grader, RIGHT_FOLDER, index)?).find(has_grammar))
}

/// The kinds of slip take turns, so that however few there is time for, they are of every kind.
pub fn of<'o>(original: &'o Planned, rng: &mut Rng) -> Vec<Mutant<'o>> {
    let (mut by_kind, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for source in original.plan.units.iter().map(|unit| &unit.source) {
        for slip in slips::find(source) {
            if seen.insert((&source.path, slip.span.clone(), slip.new.clone())) {
                by_kind.entry(slip.kind).or_default().push(Mutant { source, slip });
            }
        }
    }
    by_kind.values_mut().for_each(|mutants| rng.shuffle(mutants));
    let mut in_turn: Vec<_> =
        by_kind.into_values().flat_map(|mutants| mutants.into_iter().enumerate()).collect();
    in_turn.sort_by_key(|(turn, _)| *turn);
    in_turn.into_iter().take(MOST_MUTANTS).map(|(_, mutant)| mutant).collect()
}

impl Mutant<'_> {
    /// `None` if the slip leaves nothing to run.
    pub fn planned(&self, grader: &Grader, original: &Planned, program: usize) -> Option<Planned> {
        let (mut handin, mut text) = (original.handin.clone(), self.source.text.clone());
        text.replace_range(self.slip.span.clone(), &self.slip.new);
        handin.files.entry(self.source.path.clone()).and_modify(|file| file.bytes = text.as_bytes().into());
        let plan = grader.planner.plan(&handin, program, Author::Teacher).ok()?;
        Some(Planned { name: self.describe().name, handin, plan })
    }

    /// The outermost function that the slip is in.
    pub fn function<'e>(&self, original: &'e Planned) -> Option<&'e str> {
        let unit = original.plan.units.iter().find(|unit| unit.path() == self.source.path)?;
        let function = unit.functions().find(|function| function.span.contains(&self.slip.span.start))?;
        Some(&function.name)
    }

    /// For putting them in the order of the source.
    pub fn place(&self) -> (&str, usize) {
        (&self.source.path, self.slip.span.start)
    }

    pub fn describe(&self) -> Survivor {
        let (Source { path, text, .. }, Slip { span, new, .. }) = (self.source, &self.slip);
        let before = text[..span.start].rsplit('\n').next().unwrap_or_default();
        let after = text[span.end..].split('\n').next().unwrap_or_default().trim_end();
        let (old, line) = (&text[span.clone()], text[..span.start].matches('\n').count() + 1);
        let lead = before.trim_start();
        let lead = match lead.char_indices().rev().nth(CONTEXT) {
            Some((start, _)) => format!("…{}", &lead[start..]),
            None => lead.into(),
        };
        let [short_old, short_new] = [old, new].map(|words| text::brief(words, LONGEST_IN_A_NAME));
        let column = before.chars().count() + 1;
        let name = format!("{}:{line}:{column} {short_old} → {short_new}", text::visible(path));
        let diff = text::visible(format!("{lead}[-{old}-]{{+{new}+}}")) + &text::brief(after, CONTEXT);
        Survivor { name, file: path.clone(), line, diff, caught_by_proposal: false }
    }
}
