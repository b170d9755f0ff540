//! Goldens from the reference. A proposed one stays apart until someone accepts it.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::course::{Case, GOLDEN_FILE, PENDING_FILE};
use crate::grade::Reference;
use crate::judge::Judge;
use crate::{files, golden, parallel};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    DryRun,
    Propose,
    Accept,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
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
    /// The framed text that the golden should hold.
    pub snapshot: Option<String>,
    /// What it holds now, if that is something else.
    #[serde(skip)]
    pub outdated: String,
    pub error: Option<String>,
}

/// A golden stays current for as long as the judge would accept it beside the reference's answer,
/// so a better solver outdates nothing.
pub fn is_current(judge: &Judge, input: &[u8], answer: &[u8], golden: &[u8]) -> Result<bool> {
    Ok(answer == golden || judge.judge_output(input, answer, golden, &[])?.is_none())
}

pub fn bless(judge: &Judge, cases: &[&Case], mode: Mode) -> Result<Vec<Blessing>> {
    let reference = Reference::build(judge)?;
    parallel::try_map(cases, judge.machine.jobs, |case| {
        let mut blessing = Blessing {
            name: case.name.clone(),
            folder: case.folder.clone(),
            state: State::Failed,
            snapshot: None,
            outdated: String::new(),
            error: None,
        };
        let answer = examine(judge, &reference, case, &mut blessing).unwrap_or_else(|error| {
            blessing.error = Some(format!("{error:#}"));
            None
        });
        if mode != Mode::DryRun {
            // An earlier proposal must not be accepted later by mistake.
            let _ = std::fs::remove_file(case.folder.join(PENDING_FILE));
            if let Some(answer) = answer {
                let name = if mode == Mode::Accept { GOLDEN_FILE } else { PENDING_FILE };
                files::write(&case.folder.join(name), golden::encode(&answer))?;
            }
        }
        Ok(blessing)
    })
}

/// Returns the new golden, if one is needed.
fn examine(
    judge: &Judge,
    reference: &Reference,
    case: &Case,
    blessing: &mut Blessing,
) -> Result<Option<Vec<u8>>> {
    let input = judge.exercise.input(case)?;
    let answer = reference.answer(judge, &input, case.limits)?;
    let file = std::fs::read(case.folder.join(GOLDEN_FILE)).ok();
    let body = file.as_deref().and_then(|file| golden::body(file).ok()).unwrap_or_default();
    let stored = body.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
    if let Some(Ok(old)) = file.as_deref().map(golden::decode)
        && is_current(judge, &input, &answer, &old)?
    {
        (blessing.state, blessing.snapshot) = (State::Current, Some(stored));
        return Ok(None);
    }
    blessing.state = if file.is_some() { State::Stale } else { State::New };
    (blessing.snapshot, blessing.outdated) = (Some(golden::frame(&answer)), stored);
    Ok(Some(answer))
}
