//! From one student's marks to their categories, final mark and grade.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, anyhow};

use super::Term;
use super::scheme::{Category, Scheme};
use super::student::{CategoryMark, Cell, Counts, Student};
use crate::Status;
use crate::scoring::{Formula, Marks, Part, final_mark, variable};
use engine::grade::{rounded, tidy};

/// A weighted mean, with what each of its parts adds. A dropped one adds `None`.
struct Mean {
    mark: f64,
    adds: Vec<Option<f64>>,
}

fn mean_of(parts: &[Part], drop_lowest: usize) -> Option<Mean> {
    let (mark, kept) = final_mark(parts, drop_lowest)?;
    let weights: f64 = kept.iter().map(|&index| parts[index].weight).sum();
    let adds = |(index, part): (usize, &Part)| {
        kept.contains(&index).then(|| tidy(100.0 * part.share * part.weight / weights))
    };
    Some(Mean { mark, adds: parts.iter().enumerate().map(adds).collect() })
}

/// To two decimals, with a half rounded up.
fn percent(value: f64) -> f64 {
    rounded(value + 1e-10, 100.0)
}

impl Cell {
    fn part(&self) -> Option<Part> {
        Some(Part { weight: self.weight, share: self.score? / self.max_score? })
    }

    /// The mean so far is made without a mark that is not entered. One that a fault has cost leaves no mean.
    fn is_in_mean(&self) -> bool {
        self.counts == Counts::Yes && self.status != Some(Status::NotEntered)
    }

    /// A dropped mark too, since its review may bring it back in.
    fn may_move_the_mean(&self) -> bool {
        self.provisional && matches!(self.counts, Counts::Yes | Counts::Dropped)
    }
}

/// The mean of `cells` and `categories`. Each learns what it adds.
fn add_up(cells: Vec<&mut Cell>, categories: Vec<&mut CategoryMark>, drop_lowest: usize) -> Option<f64> {
    let cells: Vec<_> = cells.into_iter().filter(|cell| cell.is_in_mean()).collect();
    let categories: Vec<_> = categories.into_iter().filter(|own| own.weight > 0.0 && own.has_marks).collect();
    let of_categories =
        categories.iter().map(|own| Some(Part { weight: own.weight, share: own.score? / 100.0 }));
    let parts: Option<Vec<_>> = cells.iter().map(|cell| cell.part()).chain(of_categories).collect();
    let Mean { mark, adds } = mean_of(&parts?, drop_lowest)?;
    let mut adds = adds.into_iter();
    for (cell, adds) in cells.into_iter().zip(&mut adds) {
        (cell.adds, cell.counts) = (adds, if adds.is_some() { Counts::Yes } else { Counts::Dropped });
    }
    categories.into_iter().zip(adds).for_each(|(category, adds)| category.adds = adds);
    Some(mark)
}

impl Student {
    /// Fails where the term's formula would, if this were their score in that column. `None` is an excuse.
    pub fn try_score(&self, term: &Term, column: &str, score: Option<f64>) -> Result<()> {
        let mut trial = Self { student: self.student.clone(), marks: self.marks.clone(), ..Self::default() };
        for cell in trial.marks.iter_mut().filter(|cell| cell.assignment == column) {
            (cell.score, cell.status, cell.counts) = match score {
                Some(_) => (score, Some(Status::Graded), Counts::Yes),
                None => (None, Some(Status::Excused), Counts::Excused),
            };
        }
        for cell in trial.marks.iter_mut().filter(|cell| cell.counts == Counts::Dropped) {
            cell.counts = Counts::Yes;
        }
        trial.add_up(&term.scheme, &HashSet::new())
    }

    /// `begun` are the folders in which someone has a mark.
    pub(super) fn add_up(&mut self, scheme: &Scheme, begun: &HashSet<String>) -> Result<()> {
        self.categories = scheme.categories.iter().map(|category| self.add_up_category(category)).collect();
        match &scheme.formula {
            Some(formula) => self
                .apply(formula, begun)
                .map_err(|cause| anyhow!("{}: final: for {}, {cause}", scheme.formula_place, self.student))?,
            None => self.take_the_mean(scheme.drop_lowest),
        }
        self.grade = self.final_mark.and_then(|mark| scheme.grade_of(mark)).map(String::from);
        Ok(())
    }

    fn add_up_category(&mut self, Category { name, weight, drop_lowest }: &Category) -> CategoryMark {
        let cells: Vec<_> =
            self.marks.iter_mut().filter(|cell| cell.category.as_ref() == Some(name)).collect();
        CategoryMark {
            name: name.clone(),
            weight: *weight,
            adds: None,
            provisional: cells.iter().any(|cell| cell.may_move_the_mean()),
            has_marks: cells.iter().any(|cell| cell.is_in_mean()),
            score: add_up(cells, Vec::new(), *drop_lowest),
        }
    }

    /// Of the categories, and of the assignments that are in none.
    fn take_the_mean(&mut self, drop_lowest: usize) {
        let cells: Vec<_> = self.marks.iter_mut().filter(|cell| cell.category.is_none()).collect();
        self.provisional = cells.iter().any(|cell| cell.may_move_the_mean())
            || self.categories.iter().any(|category| category.provisional && category.weight > 0.0);
        self.final_mark = add_up(cells, self.categories.iter_mut().collect(), drop_lowest);
    }

    /// It takes the numbers as the student sees them, so that they can check it.
    fn apply(&mut self, formula: &Formula, begun: &HashSet<String>) -> Result<(), String> {
        let of_cell = |cell: &Cell| {
            let part = cell.part().filter(|part| cell.counts != Counts::NotDue && part.share.is_finite());
            (variable(&cell.assignment), part.map(|part| percent(100.0 * part.share)))
        };
        let of_categories = self.categories.iter().map(|own| (variable(&own.name), own.score));
        let marks: Marks = self.marks.iter().map(of_cell).chain(of_categories).collect();
        self.formula = Some(formula.with_numbers(&marks));
        let evaluation = formula.evaluate(marks.clone())?;
        let needed = formula.needed(&marks, &evaluation);
        self.final_mark = evaluation.value.map(percent);
        for cell in self.marks.iter_mut().filter(|cell| cell.status == Some(Status::NotEntered)) {
            let is_begun = cell.folder().is_some_and(|folder| begun.contains(folder));
            let name = variable(&cell.assignment);
            let is_spared = !needed.contains(&name) || (is_begun && formula.optional.contains(&name));
            if is_spared
                && self.final_mark.is_some()
                && formula.variables.contains(&name)
                && cell.category.is_none()
            {
                (cell.provisional, cell.awaits) = Default::default();
            }
        }
        self.provisional = self.final_mark.is_none() || self.has_provisional_among(&needed);
        let is_named = |name: &String| formula.variables.contains(&variable(name));
        for cell in self.marks.iter_mut().filter(|cell| matches!(cell.counts, Counts::Yes | Counts::NoWeight))
        {
            if is_named(&cell.assignment) {
                cell.counts = Counts::Yes;
            } else if !cell.category.as_ref().is_some_and(is_named) {
                cell.counts = Counts::NoWeight;
            }
        }
        Ok(())
    }

    fn has_provisional_among(&self, variables: &BTreeSet<String>) -> bool {
        let is_to_come = |cell: &Cell| cell.counts == Counts::NotDue || cell.status == Some(Status::Error);
        let cells = self
            .marks
            .iter()
            .filter(|cell| cell.provisional || is_to_come(cell))
            .map(|cell| &cell.assignment);
        let categories = self.categories.iter().filter(|own| own.provisional).map(|own| &own.name);
        cells.chain(categories).any(|name| variables.contains(&variable(name)))
    }
}
