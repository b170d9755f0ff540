//! Building a program with its cases' code: once for all of them, unless some do not fit.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::fault::{Fault, Result};
use base::finding::{BuildFailure, Cause};
use base::text;

use super::setup::Setup;
use super::start::CodeCases;
use crate::judge::{doubt_of_misfit, misfit_in_build};
use crate::program::{
    self, Build, CaseCode, CodeLines, Frame, Plan, Renaming, Staged, Started, compile_errors,
};

/// By each case's number.
pub type CodeBuilds = BTreeMap<usize, Started>;

pub struct CodeBuilder<'a> {
    pub setup: &'a Setup,
    pub plan: &'a Plan,
    pub renaming: Renaming,
}

/// Cases that are built together.
#[derive(Clone)]
struct Batch<'c> {
    cases: Vec<&'c CaseCode>,
    renaming: Renaming,
    is_second_try: bool,
}

impl<'c> Batch<'c> {
    fn new(cases: Vec<&'c CaseCode>, renaming: &Renaming) -> Self {
        Self { cases, renaming: renaming.clone(), is_second_try: false }
    }
}

/// What a compiler said.
#[derive(Default)]
struct Errors {
    by_case: BTreeMap<usize, String>,
    /// Those that no case led to.
    others: String,
}

impl Errors {
    fn of(said: &str, lines: &CodeLines) -> Self {
        let mut errors = Self::default();
        for error in compile_errors(said) {
            let case = error
                .places
                .iter()
                .find_map(|place| lines.case_in(&format!("{}:{}", place.file, place.line)));
            *case.map_or(&mut errors.others, |case| errors.by_case.entry(case).or_default()) += &error.text;
        }
        errors
    }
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
        let mut pending: Vec<_> =
            by_imports(&cases).into_iter().map(|cases| Batch::new(cases, &self.renaming)).collect();
        while let Some(mut batch) = pending.pop() {
            let (plan, lines) = self.plan_of(&frame, &batch.cases, &batch.renaming)?;
            let failure = match program::build(&self.setup.machine, &plan)? {
                Build::Ready(program) => {
                    let staged = Arc::new(Staged { lines: Arc::new(lines), ..Staged::new(plan, program) });
                    builds
                        .extend(batch.cases.iter().map(|case| (case.number, Started::Ready(staged.clone()))));
                    continue;
                }
                Build::Failed(failure) => failure,
            };
            let errors = Errors::of(&failure.said, &lines);
            if errors.by_case.is_empty() || !errors.others.is_empty() {
                match alone()? {
                    Build::Failed(own) => {
                        let refused = |case: &CaseCode| (case.number, Started::Refused(own.into()));
                        return Ok(cases.iter().map(refused).collect());
                    }
                    Build::Ready(working) if *working != frame => {
                        frame = working.clone();
                        pending.push(batch);
                        continue;
                    }
                    Build::Ready(_) => {}
                }
            }
            if !errors.others.is_empty()
                && plan.has_changed_names()
                && !batch.renaming.keeps_names
                && !batch.is_second_try
            {
                batch.renaming.keeps_names = true;
                pending.push(batch);
                continue;
            }
            let Errors { mut by_case, others } = errors;
            if let [only] = batch.cases[..] {
                by_case.entry(only.number).or_insert(if others.is_empty() {
                    failure.said
                } else {
                    others.clone()
                });
            }
            let failed: Vec<_> =
                batch.cases.extract_if(.., |case| by_case.contains_key(&case.number)).collect();
            for case in &failed {
                let mut misfit = misfit_in_build(&plan, &lines.own_words(&by_case[&case.number]), &case.text);
                if by_case[&case.number] == others && misfit.cause != Cause::MissingFunction {
                    misfit.doubt = Some(doubt_of_misfit().into());
                }
                // A second try that builds takes its place. One that does not has nothing truer to tell.
                builds.entry(case.number).or_insert(Started::Refused(misfit));
            }
            if failed.is_empty() {
                // No case is named, as with a linker's errors, so each half is tried by itself.
                pending.push(Batch { cases: batch.cases.split_off(batch.cases.len() / 2), ..batch.clone() });
            }
            pending.extend(self.with_more_helpers(
                &batch,
                &failed,
                &by_case.into_values().collect::<String>(),
            ));
            pending.extend(Some(batch).filter(|batch| !batch.cases.is_empty()));
        }
        Ok(builds)
    }

    /// A second try for the `failed` cases, if the compiler may have taken a helper of the student's for something else.
    fn with_more_helpers<'c>(
        &self,
        batch: &Batch<'c>,
        failed: &[&'c CaseCode],
        said: &str,
    ) -> Option<Batch<'c>> {
        if failed.is_empty() || batch.is_second_try || !self.plan.language.calling().is_described() {
            return None;
        }
        let owned: Vec<_> = failed.iter().copied().cloned().collect();
        let helpers = self.plan.suspects(&self.setup.given.settings, &batch.renaming, &owned, said);
        // Without them, a case must still have something of the student's to call.
        let calls_others = |case: &&CaseCode| self.plan.is_called_by(case, &helpers);
        let cases: Vec<_> = failed.iter().copied().filter(calls_others).collect();
        let renaming = Renaming { helpers: helpers.clone(), keeps_names: false, ..batch.renaming.clone() };
        (!helpers.is_empty() && !cases.is_empty()).then_some(Batch { cases, renaming, is_second_try: true })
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
        let (plan, lines) =
            self.plan_of(frame, &[], &Renaming { keeps_names: true, ..self.renaming.clone() })?;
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
    fn plan_of(&self, frame: &Frame, cases: &[&CaseCode], renaming: &Renaming) -> Result<(Plan, CodeLines)> {
        let given = &self.setup.given;
        let headers = if cases.is_empty() { &given.headers[..] } else { &[] };
        match self.plan.with_code(&given.settings, frame, cases, headers, renaming) {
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

/// Each warning that the compiler puts inside a case, with the lines that explain it.
pub fn warnings_by_case(said: &str, lines: &CodeLines) -> BTreeMap<usize, String> {
    let (mut by_case, mut current) = (BTreeMap::<usize, String>::new(), None);
    for line in said.lines() {
        let starts_another = [": error: ", ": warning: ", ": In "].iter().any(|mark| line.contains(mark));
        if starts_another || line.starts_with("cc1") || line.ends_with(" error") || line.ends_with(" errors")
        {
            current = line.split_once(": warning: ").and_then(|(place, _)| lines.case_in(place));
        }
        if let Some(case) = current {
            *by_case.entry(case).or_default() += &format!("{line}\n");
        }
    }
    by_case
}
