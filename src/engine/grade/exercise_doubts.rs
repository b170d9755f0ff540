//! Holding a mark for the exercise's own `[[doubt]]` tables.

use base::fault::Result;
use base::finding::{Doubt, Verdict};
use base::{digest, paths, text};

use super::result::Report;
use crate::course::{DoubtTable, Exercise, Holds};
use crate::handin::Handin;

/// Of the question's digest, which tells one table's cause from another's.
const CAUSE_DIGITS: usize = 6;

/// Call it once the score is added up.
pub fn hold(report: &mut Report, exercise: &Exercise, handin: &Handin) -> Result<()> {
    for table in &exercise.settings.doubts {
        if !touches(table, report, exercise, handin)? {
            continue;
        }
        let cause = format!("exercise:{}", &digest::of_parts([&table.question])[..CAUSE_DIGITS]);
        let question = say!("exercise-doubt.question", question = text::visible(&table.question));
        let reason = say!("exercise-doubt.reason");
        report.hold(Doubt::too_low(&cause, question.clone(), reason.clone()));
        report.hold(Doubt::too_high(cause, question, reason));
    }
    Ok(())
}

fn touches(table: &DoubtTable, report: &Report, exercise: &Exercise, handin: &Handin) -> Result<bool> {
    let cases = report.cases.iter().filter(|case| table.cases.is_empty() || table.cases.matches(&case.name));
    let failures: Vec<_> = cases.filter(|case| !case.passed()).map(|case| case.verdict()).collect();
    Ok(match table.holds {
        Holds::All => true,
        Holds::AboveZero => report.score > 0.0,
        _ if failures.is_empty() => false,
        Holds::Failure => true,
        Holds::PartMarks => report.score > 0.0,
        Holds::WrongOutput => failures.contains(&Verdict::WrongOutput),
        Holds::Timeout => failures.contains(&Verdict::Timeout),
        Holds::ChangedProvided => changes_provided(exercise, handin)?,
        Holds::MissingSource => {
            let mut sources = exercise.programs.iter().flat_map(|program| &program.sources);
            sources.any(|source| copies_of(source, handin).next().is_none())
        }
    })
}

fn copies_of<'a>(name: &'a str, handin: &'a Handin) -> impl Iterator<Item = &'a [u8]> {
    let named = handin.files.iter().filter(move |(path, _)| paths::before(path, name).is_some());
    named.map(|(_, file)| &*file.bytes)
}

fn changes_provided(exercise: &Exercise, handin: &Handin) -> Result<bool> {
    for program in &exercise.programs {
        for file in program.provided()?.iter() {
            let Some(ours) = file.bytes.as_deref() else { continue };
            if copies_of(&file.name, handin).any(|own| digest::of_text(own) != digest::of_text(ours)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
