//! Grading one hand-in. The result depends on its files and on the course, and on no classmate.

use base::fault::{Fault, Result, Unusable};
use base::finding::BuildFailure;

use super::grader::Grader;
use super::marking::Marking;
use super::options::Options;
use super::result::{CaseResult, Report};
use crate::course::Case;
use crate::handin::Handin;
use crate::program::{Author, Plan, Planned};

pub struct Grading {
    pub report: Report,
    /// What was taken for each of the exercise's programs.
    pub plans: Vec<Planned>,
}

impl Grader<'_> {
    /// A hand-in with nothing to grade gets a report too. An `Err` is never the student's fault.
    pub fn grade(&self, handin: &Handin, options: Options) -> Result<Grading> {
        let mut plans = self.planner.plans(handin, Author::Student)?;
        let mut report = self.grade_plans(handin, &plans, options)?;
        if let Some(better) = self.better_reading(handin, &report, options)? {
            plans = vec![Ok(better)];
            report = self.grade_plans(handin, &plans, options)?;
        }
        Ok(Grading { report, plans })
    }

    /// Those that [`Self::grade`] takes. Nothing runs, unless the main file is a guess.
    pub fn plans(&self, handin: &Handin, options: Options) -> Result<Vec<Planned>> {
        if self.planner.readings(handin)?.len() > 1 && !options.cases.is_empty() {
            return Ok(self.grade(handin, Options { checks_rules: false, ..options })?.plans);
        }
        self.planner.plans(handin, Author::Student)
    }

    /// Where the main file was a guess and earns nothing in public: another file that clearly does better there.
    fn better_reading(&self, handin: &Handin, report: &Report, options: Options) -> Result<Option<Plan>> {
        let earned = |report: &Report| -> f64 {
            report.cases.iter().filter(|case| !case.hidden).map(CaseResult::credit).sum()
        };
        let public: Vec<_> = options.cases.iter().copied().filter(|case| !case.hidden).collect();
        if public.is_empty() || earned(report) > 0.0 {
            return Ok(None);
        }
        let options = Options { cases: &public, checks_rules: false, ..options };
        let mut readings = Vec::new();
        for plan in self.planner.readings(handin)? {
            if Some(&plan.main_file) != report.main_file.as_ref() {
                let tried = self.grade_as_planned(handin, &[Ok(plan.clone())], options)?;
                readings.push((earned(&tried), plan));
            }
        }
        readings.sort_by(|a, b| b.0.total_cmp(&a.0));
        let next = readings.get(1).map_or(0.0, |(earned, _)| *earned);
        Ok(readings.into_iter().next().filter(|(earned, _)| *earned > next).map(|(_, plan)| plan))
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

    fn grade_as_planned(&self, handin: &Handin, plans: &[Planned], options: Options) -> Result<Report> {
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
