//! One case: its input, its goldens, and what the reference makes of it.

use anyhow::Result;

use super::problem::{Problem, problem};
use crate::bless;
use crate::search::Domain;
use base::fault::Fault;
use base::finding::Output;
use base::{encoding, files, text};
use engine::course::{Case, Golden, Invocation, Lint, WRITTEN_GOLDENS_FOLDER, golden_file};
use engine::grade::{Grader, Reference};
use engine::judge::{Oracle, Test};

/// Work may be graded on a machine that is this many times as fast.
const FASTER_MACHINE: u32 = 2;

type Found = Vec<(Lint, String)>;

pub fn check(
    grader: &Grader,
    domain: &Domain,
    reference: Option<&Reference>,
    case: &Case,
) -> Result<Vec<Problem>> {
    let invocation = match case.invocation() {
        Ok(invocation) => invocation,
        Err(fault) => return Ok(vec![problem(Lint::BrokenExercise, &case.name, fault.to_string())]),
    };
    let mut found = Found::new();
    // A case that expects a failure, or gives no input, is outside the domain on purpose.
    let is_ordinary = case.runs_whole_program()
        && case.settings.exit.accepts(0)
        && (invocation.is_plain() || !invocation.input.is_empty());
    if is_ordinary && let Some(objection) = domain.objection(&invocation.input, &case.settings)? {
        found.push((Lint::OutsideDomain, format!("the input is outside the graded domain: {objection}")));
    }
    let goldens = match Test::of(case) {
        Ok(Test { oracle: Oracle::Goldens(goldens), .. }) => goldens,
        other => {
            found.extend(other.err().map(|fault| (Lint::BadGolden, fault.to_string())));
            Vec::new()
        }
    };
    found.extend(doubtful_goldens(case, &goldens));
    if let Some(reference) = reference {
        found.extend(against_reference(grader, reference, case, &invocation, &goldens)?);
    }
    if !found
        .iter()
        .any(|(lint, _)| matches!(lint, Lint::BadGolden | Lint::StaleGolden | Lint::ReferenceFails))
    {
        match grader.require_measurable(case, FASTER_MACHINE) {
            Err(fault @ Fault::Course(_)) => found.push((Lint::Unmeasurable, fault.to_string())),
            other => other?,
        }
    }
    Ok(found.into_iter().map(|(lint, message)| problem(lint, &case.name, message)).collect())
}

fn doubtful_goldens(case: &Case, goldens: &[Golden]) -> Found {
    let mut found = Found::new();
    let asks_for_nothing =
        case.settings.exit.accepts(0) && case.settings.writes.is_empty() && case.settings.shell.is_none();
    if asks_for_nothing && !goldens.is_empty() && goldens.iter().all(|golden| golden.bytes.is_empty()) {
        let message = "the golden is empty, so a program that does nothing passes; if that is meant, allow = [\"empty-golden\"]";
        found.push((Lint::EmptyGolden, message.into()));
    }
    let mut texts = goldens.iter().filter(|golden| encoding::is_text(&golden.bytes));
    if texts.any(|golden| text::lines(&golden.bytes).any(|line| line.ends_with(b"\r\n"))) {
        let message = "the golden has CRLF line ends; if that is meant, allow = [\"crlf-golden\"]";
        found.push((Lint::CrlfGolden, message.into()));
    }
    let written = files::list_tree(&case.folder.join(WRITTEN_GOLDENS_FOLDER)).unwrap_or_default();
    let written =
        written.iter().filter_map(|path| Some(Output::File(path.to_str()?.strip_suffix(".snap")?.into())));
    for output in
        written.chain([Output::Stderr]).chain(case.settings.ignores_stdout.then_some(Output::Stdout))
    {
        if case.golden_path(&output).exists() && !case.settings.outputs().contains(&output) {
            let key = match output {
                Output::Stdout => "remove `stdout`",
                Output::Stderr => "set stderr = true",
                Output::File(_) => "add the file to `writes`",
            };
            let message = format!("nothing is compared with {}; {key}, or delete it", golden_file(&output));
            found.push((Lint::UnusedGolden, message));
        }
    }
    found
}

fn against_reference(
    grader: &Grader,
    reference: &Reference,
    case: &Case,
    invocation: &Invocation,
    goldens: &[Golden],
) -> Result<Found> {
    if case.settings.uses_interactor {
        return match Test::of(case).and_then(|test| reference.require_pass(grader, test)) {
            Err(fault @ Fault::Course(_)) => Ok(vec![(Lint::ReferenceFails, fault.to_string())]),
            other => Ok(other.map(|_| Found::new())?),
        };
    }
    if bless::passes_otherwise(grader, reference, case)? {
        return Ok(Found::new());
    }
    let run = || reference.answer(grader, Some(case), invocation);
    let ((answers, first), (again, second)) = match run().and_then(|first| Ok((first, run()?))) {
        Ok(runs) => runs,
        Err(fault @ Fault::Course(_)) => return Ok(vec![(Lint::ReferenceFails, fault.to_string())]),
        Err(fault) => return Err(fault.into()),
    };
    let (mut found, limits) = (Found::new(), case.settings.limits);
    // What is only looked for may lie among things that vary, such as a time.
    if answers != again && !case.settings.comparison.mode.searches() {
        found.push((Lint::ReferenceVaries, "the reference prints something else on a second run".into()));
    } else {
        for (answer, golden) in answers.iter().zip(goldens) {
            if !bless::is_current(grader, invocation, answer, golden)? {
                let (file, mend) = (golden_file(&golden.output), case.how_to_mend());
                let message = format!("the golden {file} is not what the reference prints; {mend}");
                found.push((Lint::StaleGolden, message));
            }
        }
    }
    let longest = answers.iter().map(|answer| answer.bytes.len()).max().unwrap_or(0);
    let shares = [
        ("time", first.usage.cpu.min(second.usage.cpu).as_secs_f64() / limits.cpu.as_secs_f64()),
        ("memory", first.usage.memory as f64 / limits.memory as f64),
        ("output", longest as f64 / limits.output as f64),
    ];
    for (limit, share) in shares.into_iter().filter(|(_, share)| *share > 0.5) {
        let percent = share * 100.0;
        found.push((Lint::NearLimit, format!("the reference uses {percent:.0}% of the {limit} limit; keep it under half by raising {limit}_limit")));
    }
    Ok(found)
}
