//! A suite's list of tests must be what the reference passes. Where students write the tests, full marks must be possible.

use anyhow::Result;

use super::problem::{Audit, Problem, problem};
use crate::bless::{self, State};
use base::fault::Fault;
use base::messages::Lang;
use engine::course::{Case, Lint, Suite};
use engine::grade::{Grader, Options, Reference};
use engine::handin::{File, Handin};

/// `case` is any of its tests.
pub fn check(
    grader: &Grader,
    reference: Option<&Reference>,
    case: &Case,
    suite: &Suite,
) -> Result<Vec<Problem>> {
    let found = |lint, message: String| problem(lint, suite.name(), message);
    if let Err(fault) = suite.files() {
        return Ok(vec![found(Lint::BrokenExercise, fault.to_string())]);
    }
    if let Err(fault) = suite.tests() {
        return Ok(vec![found(Lint::BadGolden, fault.to_string())]);
    }
    let Some(reference) = reference else { return Ok(Vec::new()) };
    let (goldens, left_out) = match bless::examine_suite(grader, reference, case, suite) {
        Ok(examined) => examined,
        Err(fault @ Fault::Course(_)) => return Ok(vec![found(Lint::ReferenceFails, fault.to_string())]),
        Err(fault) => return Err(fault.into()),
    };
    let stale = goldens.iter().filter(|golden| golden.state != State::Current).map(|golden| {
        let (path, mend) = (golden.path.display(), suite.how_to_mend());
        found(Lint::StaleGolden, format!("{path} is not the list of tests that the reference passes; {mend}"))
    });
    let mend = "mend it, or if that is meant, allow = [\"unused-test\"]";
    let unused = |test| found(Lint::UnusedTest, format!("it does not count: {test}\n{mend}"));
    Ok(stale.chain(left_out.iter().map(unused)).collect())
}

/// The teacher's own answer, if the exercise's folder has the files that students are to write, must earn every point.
pub fn check_model(audit: &mut Audit, grader: &Grader, cases: &[&Case], suite: &Suite) -> Result<()> {
    let read = |name: &String| Some((name.clone(), File::read(&grader.exercise.folder.join(name)).ok()?));
    let Some(files) = suite.table.files.iter().map(read).collect() else {
        let (name, files) = (suite.name(), suite.table.files.join(", "));
        audit.skipped.push(format!("nothing shows that tests can catch all that `{name}` asks for; put your own {files} beside exercise.toml"));
        return Ok(());
    };
    let own: Vec<_> = cases.iter().copied().filter(|case| case.is_in_suite(suite.index)).collect();
    let options = Options { checks_rules: false, ..Options::new(&own, grader.machine.jobs) };
    let report = grader.grade(&Handin { files, ..Handin::default() }, options)?.report;
    for mistake in report.mistakes() {
        let names = base::text::listed(mistake.cases.iter().map(|case| &case.name));
        let message =
            format!("your own tests do not earn {names}: {}", mistake.example.message().words(Lang::En));
        audit.problems.push(problem(Lint::RightFails, suite.name(), message));
    }
    Ok(())
}
