//! Building a program with its cases' code: once for all of them, unless some do not fit.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::fault::{Fault, Result};
use base::finding::BuildFailure;
use base::text;

use super::setup::Setup;
use super::start::CodeCases;
use crate::judge::misfit_in_build;
use crate::program::{self, Build, CaseCode, CodeLines, Frame, Plan, Staged, Started};

/// By each case's number.
pub type CodeBuilds = BTreeMap<usize, Started>;

pub struct CodeBuilder<'a> {
    pub setup: &'a Setup,
    pub plan: &'a Plan,
}

impl CodeBuilder<'_> {
    /// `alone` tells how the program builds with no case. It is asked only after a failure.
    pub fn build<'f>(
        &self,
        cases: &CodeCases,
        alone: &dyn Fn() -> Result<&'f Build<Frame>>,
    ) -> Result<CodeBuilds> {
        let code = self.plan.language_of_code(&self.setup.given.settings).code.clone().unwrap_or_default();
        let cases: Vec<_> =
            cases.inputs.iter().map(|(number, input)| CaseCode::new(*number, input, &code)).collect();
        let (mut builds, mut frame) = (CodeBuilds::new(), self.frames().swap_remove(0));
        let mut pending = by_imports(&cases);
        while let Some(mut batch) = pending.pop() {
            let (plan, lines) = self.plan_of(&frame, &batch)?;
            let failure = match program::build(&self.setup.machine, &plan)? {
                Build::Ready(program) => {
                    let staged = Arc::new(Staged { plan: Arc::new(plan), program, lines: Arc::new(lines) });
                    builds.extend(batch.iter().map(|case| (case.number, Started::Ready(staged.clone()))));
                    continue;
                }
                Build::Failed(failure) => failure,
            };
            match alone()? {
                Build::Failed(own) => {
                    let refused = |case: &CaseCode| (case.number, Started::Refused(own.into()));
                    return Ok(cases.iter().map(refused).collect());
                }
                Build::Ready(working) if *working != frame => frame = working.clone(),
                Build::Ready(_) => {
                    let mut errors = said_by_case(&failure.said, &lines, ": error: ");
                    if let [only] = batch[..] {
                        errors.entry(only.number).or_insert(failure.said);
                    }
                    if errors.is_empty() {
                        // No case is named, as with a linker's errors, so each half is tried by itself.
                        pending.push(batch.split_off(batch.len() / 2));
                    }
                    for case in batch.extract_if(.., |case| errors.contains_key(&case.number)) {
                        let misfit =
                            misfit_in_build(&plan, &lines.own_words(&errors[&case.number]), &case.text);
                        builds.insert(case.number, Started::Refused(misfit));
                    }
                }
            }
            if !batch.is_empty() {
                pending.push(batch);
            }
        }
        Ok(builds)
    }

    /// The frame in which the files build with no case at all: the first template that builds with the whole
    /// prelude, else the first with as much of it as builds.
    pub fn find_frame(&self) -> Result<Build<Frame>> {
        let (frames, mut failures) = (self.frames(), Vec::new());
        for frame in &frames {
            let Some(failure) = self.failure_in(frame)? else { return Ok(Build::Ready(frame.clone())) };
            failures.push(failure);
        }
        let mut frame = Frame { template: 0, prelude: Vec::new() };
        let bare = if frames[0] == frame { failures.pop() } else { self.failure_in(&frame)? };
        if let Some(bare) = bare {
            // The attempt that got furthest tells of the real mistake, and not of a missing import.
            let reach = |failure: &BuildFailure| failure.location.as_ref().map_or(0, |place| place.line);
            let further = |best, other| if reach(&other) > reach(&best) { other } else { best };
            return Ok(Build::Failed(failures.into_iter().fold(bare, further)));
        }
        for line in &frames[0].prelude {
            frame.prelude.push(line.clone());
            if self.failure_in(&frame)?.is_some() {
                frame.prelude.pop();
            }
        }
        Ok(Build::Ready(frame))
    }

    fn failure_in(&self, frame: &Frame) -> Result<Option<BuildFailure>> {
        let (plan, lines) = self.plan_of(frame, &[])?;
        let Build::Failed(failure) = program::build(&self.setup.machine, &plan)? else { return Ok(None) };
        let output = text::excerpt(lines.own_words(&failure.said).as_bytes(), 40);
        Ok(Some(BuildFailure { output, ..failure }))
    }

    /// Each template with the whole prelude. Never empty.
    fn frames(&self) -> Vec<Frame> {
        let code = self.plan.language_of_code(&self.setup.given.settings).code.as_ref();
        let (count, prelude) =
            code.map(|code| (code.templates.len(), code.prelude.clone())).unwrap_or_default();
        (0..count.max(1)).map(|template| Frame { template, prelude: prelude.clone() }).collect()
    }

    /// In a language with no template, a program stands alone as it is.
    fn plan_of(&self, frame: &Frame, cases: &[&CaseCode]) -> Result<(Plan, CodeLines)> {
        let given = &self.setup.given;
        let headers = if cases.is_empty() { &given.headers[..] } else { &[] };
        match self.plan.with_code(&given.settings, frame, cases, headers) {
            None if cases.is_empty() => Ok((self.plan.clone(), CodeLines::default())),
            planned => planned.ok_or_else(|| {
                Fault::course(format!("{} has no template for input = \"code\"", self.plan.language.name))
            }),
        }
    }
}

/// Cases with other imports are built apart, so that none can count on its neighbour's.
fn by_imports(cases: &[CaseCode]) -> Vec<Vec<&CaseCode>> {
    let mut batches: BTreeMap<_, Vec<_>> = BTreeMap::new();
    cases.iter().for_each(|case| batches.entry(&case.imports).or_default().push(case));
    batches.into_values().collect()
}

/// Each message that the compiler puts inside a case, with the lines that explain it. `mark` is the kind of
/// message, as it follows the place in its first line.
pub fn said_by_case(said: &str, lines: &CodeLines, mark: &str) -> BTreeMap<usize, String> {
    let (mut by_case, mut current) = (BTreeMap::<usize, String>::new(), None);
    for line in said.lines() {
        let starts_another = [": error: ", ": warning: ", ": In "].iter().any(|mark| line.contains(mark));
        if starts_another || line.starts_with("cc1") || line.ends_with(" error") || line.ends_with(" errors")
        {
            current = line.split_once(mark).and_then(|(place, _)| lines.case_in(place));
        }
        if let Some(case) = current {
            *by_case.entry(case).or_default() += &format!("{line}\n");
        }
    }
    by_case
}
