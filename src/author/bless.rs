//! Goldens from the reference. A proposed one stays apart until someone accepts it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use picture::Picture;
use serde::Serialize;

use base::finding::Output;
use base::{digest, fault, golden, parallel, text};
use engine::course::{
    Case, Compare, Golden, Invocation, Like, ReportedPoints, Suite, list_line, pending_file,
};
use engine::grade::{Grader, Reference, tidy};
use engine::judge::Test;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    DryRun,
    Propose,
    Accept,
}

/// From best to worst. A case is in the worst state of its goldens.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Current,
    New,
    Stale,
    Failed,
}

#[derive(Serialize)]
pub struct Blessing {
    pub name: String,
    pub folder: PathBuf,
    pub state: State,
    /// That of its first golden, which is stdout's.
    pub snapshot: Option<String>,
    pub error: Option<String>,
    pub goldens: Vec<ProposedGolden>,
    /// Of a suite: the tests that will not count, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
}

#[derive(Serialize)]
pub struct ProposedGolden {
    pub output: String,
    pub path: PathBuf,
    pub state: State,
    /// The framed text that the golden should hold, or a line that stands for its picture.
    pub snapshot: String,
    /// That picture, as a PNG in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    /// What it holds now, if that is something else.
    #[serde(skip)]
    pub outdated: String,
    /// The output to store, unless it is current.
    #[serde(skip)]
    replacement: Option<Vec<u8>>,
}

impl ProposedGolden {
    fn current(output: String, path: PathBuf, snapshot: String) -> Self {
        let (outdated, picture, replacement) = Default::default();
        Self { output, path, state: State::Current, snapshot, picture, outdated, replacement }
    }

    fn changed(output: String, path: PathBuf, bytes: &[u8], outdated: String) -> Self {
        let picture = golden::is_png(bytes).then(|| BASE64_STANDARD.encode(bytes));
        let snapshot = if picture.is_some() { line_for_picture(bytes) } else { golden::frame(bytes) };
        let state = if path.exists() { State::Stale } else { State::New };
        Self { output, path, state, snapshot, picture, outdated, replacement: Some(bytes.into()) }
    }
}

fn line_for_picture(png: &[u8]) -> String {
    let size = Picture::decode(png).map(|picture| format!(" of {}×{} pixels", picture.width, picture.height));
    format!("a picture{}, with the digest {}", size.unwrap_or_default(), &digest::of_parts([png])[..8])
}

/// A golden stays current for as long as the judge would accept it beside the reference's answer,
/// so a better solver outdates nothing, unless the golden's measure is the case's target. One that is looked for is current while it is found.
pub(crate) fn is_current(
    grader: &Grader,
    invocation: &Invocation,
    answer: &Golden,
    stored: &Golden,
) -> Result<bool> {
    let (expected, actual) =
        if is_looked_for(invocation, &answer.output) { (stored, answer) } else { (answer, stored) };
    let is_pattern = invocation.settings.comparison.mode == Compare::Regex;
    if answer == stored && !is_pattern {
        return Ok(true);
    }
    let is_accepted = grader.judge.judge_output(invocation, expected, &actual.bytes, &[])?.is_none();
    let settings = &invocation.settings;
    let sets_target = settings.is_measured && settings.target.is_none() && answer.output == Output::Stdout;
    let measure = |golden: &Golden| grader.judge.measure(invocation, &answer.bytes, &golden.bytes).map(tidy);
    Ok(is_accepted && (!sets_target || measure(answer)? == measure(stored)?))
}

/// The reference may give an answer other than the golden's, where a case has several.
pub(crate) fn passes_otherwise(grader: &Grader, reference: &Reference, case: &Case) -> fault::Result<bool> {
    let has_others = !case.settings.alternatives.is_empty() || case.settings.comparison.like == Like::Vpl;
    Ok(has_others && Test::of(case).is_ok() && reference.passes(grader, case)?)
}

fn is_looked_for(invocation: &Invocation, output: &Output) -> bool {
    let settings = &invocation.settings;
    let has_own_judge = (settings.uses_checker && *output == Output::Stdout) || settings.is_screen(output);
    settings.comparison.mode.searches() && !has_own_judge
}

/// `cases` are all of the reference's program.
pub fn bless(grader: &Grader, reference: &Reference, cases: &[&Case], mode: Mode) -> Result<Vec<Blessing>> {
    parallel::try_map(&one_for_each_golden(cases), grader.machine.jobs, |case| {
        let examined = match &case.suite {
            Some(suite) => examine_suite(grader, reference, case, suite).map_err(Into::into),
            None => examine(grader, reference, case).map(|goldens| (goldens, Vec::new())),
        };
        let ((goldens, left_out), error) = match examined {
            Ok(examined) => (examined, None),
            Err(error) => (Default::default(), Some(format!("{error:#}"))),
        };
        if mode != Mode::DryRun {
            write(case, &goldens, mode)?;
        }
        let name = match &case.suite {
            Some(suite) => format!("{}/{}", grader.exercise.name, suite.name()),
            None => case.name.clone(),
        };
        let worst = goldens.iter().map(|golden| golden.state).max().unwrap_or(State::Current);
        Ok(Blessing {
            name,
            folder: case.folder.clone(),
            state: if error.is_some() { State::Failed } else { worst },
            snapshot: goldens.first().map(|golden| golden.snapshot.clone()),
            error,
            goldens,
            left_out,
        })
    })
}

/// A suite's tests share one golden, their list, so its first stands for all. Students' own tests have none.
pub(crate) fn one_for_each_golden<'c>(cases: &[&'c Case]) -> Vec<&'c Case> {
    let mut cases: Vec<_> = cases.iter().copied().filter(|case| !case.is_of_students_tests()).collect();
    cases.dedup_by(|a, b| a.suite.is_some() && a.group == b.group);
    cases
}

/// The proposal for its list of tests, which stays current in any order, and the tests that will not count.
pub(crate) fn examine_suite(
    grader: &Grader,
    reference: &Reference,
    case: &Case,
    suite: &Suite,
) -> fault::Result<(Vec<ProposedGolden>, Vec<String>)> {
    let (survey, path) = (reference.survey(grader, case, suite)?, suite.golden_path());
    suite.points_of(&survey.passed, &survey.points)?;
    let as_lines = |tests: &[String], points: &ReportedPoints| -> String {
        tests.iter().map(|test| list_line(test, points)).collect()
    };
    let (listed, found) =
        (as_lines(suite.listed(), &suite.reported_points), as_lines(&survey.passed, &survey.points));
    let stored = golden::frame(listed.as_bytes());
    let proposal = if listed.lines().collect::<BTreeSet<_>>() == found.lines().collect() {
        ProposedGolden::current("tests".into(), path, stored)
    } else {
        let outdated = if listed.is_empty() { String::new() } else { stored };
        ProposedGolden::changed("tests".into(), path, found.as_bytes(), outdated)
    };
    Ok((vec![proposal], survey.others))
}

fn write(case: &Case, goldens: &[ProposedGolden], mode: Mode) -> Result<()> {
    // An earlier proposal must not be accepted later by mistake.
    let paths = match &case.suite {
        Some(suite) => vec![suite.golden_path()],
        None => case.settings.outputs().iter().map(|output| case.golden_path(output)).collect(),
    };
    for path in paths {
        let _ = std::fs::remove_file(pending_file(&path));
        let _ = std::fs::remove_file(golden::picture_file(&pending_file(&path)));
    }
    for golden in goldens {
        let path = if mode == Mode::Accept { golden.path.clone() } else { pending_file(&golden.path) };
        if let Some(replacement) = &golden.replacement {
            golden::write(&path, replacement, None)?;
        }
    }
    Ok(())
}

fn examine(grader: &Grader, reference: &Reference, case: &Case) -> Result<Vec<ProposedGolden>> {
    if case.settings.uses_interactor {
        reference.require_pass(grader, Test::of(case)?)?;
        return Ok(Vec::new());
    }
    let invocation = case.invocation()?;
    if passes_otherwise(grader, reference, case)? {
        return Ok(Vec::new());
    }
    let (answers, _) = reference.answer(grader, Some(case), &invocation)?;
    answers.iter().map(|answer| propose(grader, case, &invocation, answer)).collect()
}

fn propose(grader: &Grader, case: &Case, invocation: &Invocation, answer: &Golden) -> Result<ProposedGolden> {
    let (output, path) = (answer.output.name().to_owned(), case.golden_path(&answer.output));
    let file = std::fs::read(&path).ok();
    let body = file.as_deref().and_then(|file| golden::body(file).ok()).unwrap_or_default();
    let golden = case.golden(&answer.output).ok();
    let png =
        golden.as_ref().filter(|_| file.as_deref().is_some_and(golden::is_of_picture)).map(|own| &own.bytes);
    let stored = match png {
        Some(png) => line_for_picture(png),
        None => body.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n"),
    };
    let is_by_hand = is_looked_for(invocation, &answer.output);
    if let Some(golden) = &golden {
        if is_current(grader, invocation, answer, golden)? {
            let picture = png.map(|png| BASE64_STANDARD.encode(png));
            return Ok(ProposedGolden { picture, ..ProposedGolden::current(output, path, stored) });
        }
        ensure!(
            !is_by_hand,
            "what {} asks for is not in the reference's {output}; mend it by hand, or delete it to start from:\n{}",
            path.display(),
            text::excerpt(&answer.bytes, 6)
        );
    }
    let is_pattern = is_by_hand && invocation.settings.comparison.mode == Compare::Regex;
    let pattern = is_pattern.then(|| regex::escape(&String::from_utf8_lossy(&answer.bytes)).into_bytes());
    Ok(ProposedGolden::changed(output, path, pattern.as_ref().unwrap_or(&answer.bytes), stored))
}
