//! Goldens from the reference. A proposed one stays apart until someone accepts it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::course::{Case, Compare, Golden, Invocation, pending_file};
use crate::finding::Output;
use crate::grade::{Grader, Reference};
use crate::judge::Test;
use crate::{files, golden, parallel, text};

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
    pub goldens: Vec<Proposal>,
}

#[derive(Serialize)]
pub struct Proposal {
    pub output: String,
    pub path: PathBuf,
    pub state: State,
    /// The framed text that the golden should hold.
    pub snapshot: String,
    /// What it holds now, if that is something else.
    #[serde(skip)]
    pub outdated: String,
    /// The file to write, unless it is current.
    #[serde(skip)]
    replacement: Option<String>,
}

/// A golden stays current for as long as the judge would accept it beside the reference's answer,
/// so a better solver outdates nothing. One that is looked for is current while it is found.
pub fn is_current(
    grader: &Grader,
    invocation: &Invocation,
    answer: &Golden,
    stored: &Golden,
) -> Result<bool> {
    let (expected, actual) =
        if is_looked_for(invocation, &answer.output) { (stored, answer) } else { (answer, stored) };
    let is_pattern = invocation.settings.comparison.mode == Compare::Regex;
    Ok((answer == stored && !is_pattern)
        || grader.judge.judge_output(invocation, expected, &actual.bytes, &[])?.is_none())
}

fn is_looked_for(invocation: &Invocation, output: &Output) -> bool {
    let settings = &invocation.settings;
    settings.comparison.mode.searches() && !(settings.uses_checker && *output == Output::Stdout)
}

/// `cases` are all of the reference's program.
pub fn bless(grader: &Grader, reference: &Reference, cases: &[&Case], mode: Mode) -> Result<Vec<Blessing>> {
    parallel::try_map(cases, grader.machine.jobs, |case| {
        let (goldens, error) = match examine(grader, reference, case) {
            Ok(goldens) => (goldens, None),
            Err(error) => (Vec::new(), Some(format!("{error:#}"))),
        };
        if mode != Mode::DryRun {
            write(case, &goldens, mode)?;
        }
        Ok(Blessing {
            name: case.name.clone(),
            folder: case.folder.clone(),
            state: goldens.iter().map(|golden| golden.state).max().unwrap_or(if error.is_some() {
                State::Failed
            } else {
                State::Current
            }),
            snapshot: goldens.first().map(|golden| golden.snapshot.clone()),
            error,
            goldens,
        })
    })
}

fn write(case: &Case, goldens: &[Proposal], mode: Mode) -> Result<()> {
    // An earlier proposal must not be accepted later by mistake.
    for output in case.settings.outputs() {
        let _ = std::fs::remove_file(pending_file(&case.golden_path(&output)));
    }
    for golden in goldens {
        let path = if mode == Mode::Accept { golden.path.clone() } else { pending_file(&golden.path) };
        golden.replacement.iter().try_for_each(|file| files::write(&path, file))?;
    }
    Ok(())
}

fn examine(grader: &Grader, reference: &Reference, case: &Case) -> Result<Vec<Proposal>> {
    if case.settings.uses_interactor {
        return Ok(reference.require_pass(grader, &Test::of(case)?).map(|()| Vec::new())?);
    }
    let invocation = case.invocation()?;
    let (answers, _) = reference.answer(grader, &invocation)?;
    answers.iter().map(|answer| propose(grader, case, &invocation, answer)).collect()
}

fn propose(grader: &Grader, case: &Case, invocation: &Invocation, answer: &Golden) -> Result<Proposal> {
    let (output, path) = (answer.output.name().to_owned(), case.golden_path(&answer.output));
    let file = std::fs::read(&path).ok();
    let body = file.as_deref().and_then(|file| golden::body(file).ok()).unwrap_or_default();
    let stored = body.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
    let is_by_hand = is_looked_for(invocation, &answer.output);
    if let Some(Ok(bytes)) = file.as_deref().map(golden::decode) {
        if is_current(grader, invocation, answer, &Golden { output: answer.output.clone(), bytes })? {
            return Ok(Proposal {
                output,
                path,
                state: State::Current,
                snapshot: stored,
                outdated: String::new(),
                replacement: None,
            });
        }
        ensure!(
            !is_by_hand,
            "what {} asks for is not in the reference's {output}; mend it by hand, or delete it to start from:\n{}",
            path.display(),
            text::excerpt(&answer.bytes, 6)
        );
    }
    let is_pattern = is_by_hand && invocation.settings.comparison.mode == Compare::Regex;
    let bytes = if is_pattern {
        regex::escape(&String::from_utf8_lossy(&answer.bytes)).into()
    } else {
        answer.bytes.clone()
    };
    let state = if file.is_some() { State::Stale } else { State::New };
    Ok(Proposal {
        output,
        path,
        state,
        snapshot: golden::frame(&bytes),
        outdated: stored,
        replacement: Some(golden::encode(&bytes)),
    })
}
