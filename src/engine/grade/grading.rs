//! Grading one hand-in. The result depends on its files and on the course, and on no classmate.

use base::fault::{Fault, Result, Unusable};
use base::finding::BuildFailure;

use super::choosing::{self, Choosing};
use super::grader::Grader;
use super::marking::Marking;
use super::options::Options;
use super::result::Report;
use crate::course::Case;
use crate::handin::Handin;
use crate::program::{Author, Plan, Planned, Readings};

pub struct Grading {
    pub report: Report,
    /// What was taken for each of the exercise's programs.
    pub plans: Vec<Planned>,
}

impl Grader<'_> {
    /// A hand-in with nothing to grade gets a report too. An `Err` is never the student's fault.
    pub fn grade(&self, handin: &Handin, options: Options) -> Result<Grading> {
        self.grade_readings(handin, &self.planner.readings(handin, Author::Student)?, options)
    }

    /// Those that [`Self::grade`] takes. Nothing runs, unless the hand-in can be read in several ways.
    pub fn plans(&self, handin: &Handin, options: Options) -> Result<Vec<Planned>> {
        let readings = self.planner.readings(handin, Author::Student)?;
        if options.cases.is_empty() || readings.iter().all(|own| !own.is_guess && own.others().is_empty()) {
            return readings.iter().map(Readings::likeliest).collect();
        }
        Ok(self.grade_readings(handin, &readings, Options { checks_rules: false, ..options })?.plans)
    }

    fn grade_readings(&self, handin: &Handin, readings: &[Readings], options: Options) -> Result<Grading> {
        let plans = readings.iter().map(Readings::likeliest).collect::<Result<Vec<_>>>()?;
        let likeliest = Grading { report: self.grade_plans(handin, &plans, options)?, plans };
        Choosing::new(self, handin, options, likeliest).finish(readings)
    }

    /// The report of a hand-in that could not be read at all. Its mark is held.
    pub fn hold_unread(&self, cases: &[&Case], unusable: Unusable) -> Result<Report> {
        let mut report = self.refuse(cases, unusable.clone())?;
        report.hold(choosing::unreadable_handin(unusable.0));
        Ok(report)
    }

    /// The report of a hand-in that gave no program.
    pub fn refuse(&self, cases: &[&Case], unusable: Unusable) -> Result<Report> {
        let plans: Vec<_> = self.exercise.programs.iter().map(|_| Err(unusable.clone())).collect();
        Marking::new(self, &Handin::default(), &plans, Options::new(cases, 1))?.refusal(&unusable)
    }

    /// `plans` has one for each of the exercise's programs.
    pub fn grade_plans(&self, handin: &Handin, plans: &[Planned], options: Options) -> Result<Report> {
        let mut report = self.grade_as_planned(handin, plans, options)?;
        let names_werror = |failure: &BuildFailure| {
            failure.output.contains("-Werror") || failure.output.contains("-Wpedantic")
        };
        if report.build_failures().iter().any(|(_, failure)| names_werror(failure)) {
            let lenient: Vec<_> = plans.iter().map(|plan| plan.clone().map(Plan::without_werror)).collect();
            report.compare_with_lenient(&self.grade_as_planned(handin, &lenient, options)?);
        }
        Ok(report)
    }

    pub(super) fn grade_as_planned(
        &self,
        handin: &Handin,
        plans: &[Planned],
        options: Options,
    ) -> Result<Report> {
        if options.cases.is_empty() {
            return Err(Fault::course(format!("{} has no case to run", self.exercise.name)));
        }
        let marking = Marking::new(self, handin, plans, options)?;
        match marking.unusable().map_or_else(|| marking.report(), |unusable| Err(unusable.into())) {
            Err(Fault::Student(unusable)) => self.refuse(options.cases, unusable),
            report => report,
        }
    }
}
