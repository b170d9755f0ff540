//! The programs in `right/` must pass, and those in `wrong/` must be caught.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::problem::{Audit, Catch, problem};
use base::finding::RuleStatus;
use base::messages::Lang;
use base::{files, parallel};
use engine::course::{Case, Exercise, Lint, RIGHT_FOLDER, WRONG_FOLDER};
use engine::grade::{CaseResult, Event, Grader, Listener, Options, Report};
use engine::handin::{self, Scope};
use engine::program::Author;
use engine::report::words::fraction;

pub fn grade(audit: &mut Audit, grader: &Grader, cases: &[&Case], listener: Listener) -> Result<()> {
    let (exercise, mut examples) = (grader.exercise, Vec::new());
    for folder in [RIGHT_FOLDER, WRONG_FOLDER] {
        let paths = exercise.listed_in(folder)?.into_iter().filter(|path| exercise.is_example(path));
        examples.extend(paths.map(|path| (folder, path)));
    }
    examples.retain(|(_, path)| !is_bad_patch(audit, exercise, path));
    listener(Event::Planned(examples.len()));
    let reports = parallel::try_map(&examples, grader.machine.jobs, |(_, path)| {
        grade_one(grader, cases, path).inspect(|_| listener(Event::Finished))
    })?;
    for ((folder, path), report) in examples.iter().zip(reports) {
        record(audit, folder, files::name_of(path), &report);
    }
    Ok(())
}

/// It is recorded as a finding, so that the rest of the course is still audited.
fn is_bad_patch(audit: &mut Audit, exercise: &Exercise, path: &Path) -> bool {
    let applied = handin::is_patch(path).then(|| handin::read(path, Scope::of(exercise)));
    let Some(Err(fault)) = applied else { return false };
    let subject = format!("{WRONG_FOLDER}/{}", files::name_of(path));
    audit.problems.push(problem(Lint::BadPatch, &subject, fault.to_string()));
    true
}

/// An example may be of some of the programs only, and is held to their cases.
fn grade_one(grader: &Grader, cases: &[&Case], path: &Path) -> Result<Report> {
    let handin = handin::read(path, Scope::of(grader.exercise))?;
    let plans = grader.planner.plans(&handin, Author::Teacher)?;
    let own: Vec<_> = cases.iter().copied().filter(|case| plans[case.program].is_ok()).collect();
    let options = Options::new(if own.is_empty() { cases } else { &own }, 1);
    Ok(grader.grade_plans(&handin, &plans, options)?)
}

fn record(audit: &mut Audit, folder: &str, program: String, report: &Report) {
    let (is_right, failed, lang) = (folder == RIGHT_FOLDER, failed_by(report, folder), Lang::En);
    if report.cases.iter().any(|case| case.passed() && !case.earns_all()) {
        audit
            .remarks
            .push(format!("{folder}/{program} earns {}", fraction(report.score, report.max_score, lang)));
    }
    let unbuilt =
        report.build_failures().into_iter().find(|(name, failure)| name.is_none() || !failure.is_unusable);
    let unbuilt = unbuilt.map(|(_, failure)| format!("{}\n{}", failure.message.words(lang), failure.output));
    let complaint = match (unbuilt, is_right, failed.is_empty()) {
        (Some(why), true, _) => why,
        (Some(why), false, _) => format!("it must build, to show that a case catches it. {why}"),
        (None, true, true) => return audit.right.push(program),
        (None, false, false) => return audit.wrong.push(Catch { program, caught_by: failed }),
        (None, true, false) => format!("it should pass, but fails {}", failed.join(", ")),
        (None, false, true) => {
            let unchecked = report.rules.iter().find(|rule| rule.finding.status == RuleStatus::Skipped);
            let hint = unchecked.map(|rule| format!("{}: {}", rule.name, rule.finding.message.words(lang)));
            let hint = hint.as_deref().unwrap_or("`gabarito hunt --save` can add one");
            format!("no case or rule catches it; {hint}")
        }
    };
    let lint = if is_right { Lint::RightFails } else { Lint::WrongPasses };
    audit.problems.push(problem(lint, &format!("{folder}/{program}"), complaint));
}

/// A right program may be slow, and a wrong one may be no more than slow.
fn failed_by(report: &Report, folder: &str) -> Vec<String> {
    let is_good_enough = if folder == RIGHT_FOLDER { CaseResult::passed } else { CaseResult::earns_all };
    let cases = report.cases.iter().filter(|case| !is_good_enough(case)).map(|case| &case.name);
    let rules = report.broken_rules().map(|rule| &rule.name);
    cases.chain(rules).cloned().sorted().dedup().collect()
}
