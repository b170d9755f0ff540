//! Building a program with its cases' code: once for all of them, unless some do not fit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::grader::Grader;
use crate::judge::misfit_in_build;
use crate::program::{self, CaseCode, CodeLines, Frame, Plan, Program};
use base::fault::{Fault, Result};
use base::finding::{BuildFailure, Finding};
use base::parallel::Lazy;
use sandbox::InputFile;

/// A program, built with what calls it.
pub struct Staged {
    pub plan: Plan,
    pub program: Program,
    pub lines: CodeLines,
}

/// By each case's number.
pub type CodeBuilds = BTreeMap<usize, Result<Arc<Staged>, Finding>>;

/// One program of one hand-in.
pub struct CodeBuilder {
    pub plan: Plan,
    /// Which of the exercise's programs it is.
    pub index: usize,
    alone: Lazy<Result<Frame, BuildFailure>>,
}

impl CodeBuilder {
    pub fn new(plan: &Plan, index: usize) -> Self {
        Self { plan: plan.clone(), index, alone: Lazy::default() }
    }

    /// Cases with other imports are built apart, so that none can count on its neighbour's.
    pub fn build(&self, grader: &Grader, cases: &[CaseCode]) -> Result<CodeBuilds> {
        let mut by_imports: BTreeMap<_, Vec<_>> = BTreeMap::new();
        cases.iter().for_each(|case| by_imports.entry(&case.imports).or_default().push(case));
        let (mut builds, mut frame) = (CodeBuilds::new(), self.frames(grader).swap_remove(0));
        let mut pending: Vec<_> = by_imports.into_values().collect();
        while let Some(mut batch) = pending.pop() {
            let (plan, lines) = self.plan_of(grader, &self.plan, &frame, &batch)?;
            let failure = match program::build(grader.machine, &plan)? {
                Ok(program) => {
                    let staged = Arc::new(Staged { plan, program, lines });
                    builds.extend(batch.iter().map(|case| (case.number, Ok(staged.clone()))));
                    continue;
                }
                Err(failure) => failure,
            };
            match self.alone(grader)? {
                Err(own) => return Ok(cases.iter().map(|case| (case.number, Err(own.into()))).collect()),
                Ok(working) if *working != frame => frame = working.clone(),
                Ok(_) => {
                    let mut errors = said_by_case(&failure.said, &lines, ": error: ");
                    if let [only] = batch[..] {
                        errors.entry(only.number).or_insert(failure.said);
                    }
                    if errors.is_empty() {
                        // No case is named, as with a linker's errors, so each half is tried by itself.
                        pending.push(batch.split_off(batch.len() / 2));
                    }
                    for case in batch.extract_if(.., |case| errors.contains_key(&case.number)) {
                        let said = lines.own_words(&errors[&case.number]);
                        builds.insert(case.number, Err(misfit_in_build(&plan, &said, &case.text)));
                    }
                }
            }
            if !batch.is_empty() {
                pending.push(batch);
            }
        }
        Ok(builds)
    }

    /// The frame in which the student's files build with no case at all. A failure is the program's own.
    pub fn alone(&self, grader: &Grader) -> Result<&Result<Frame, BuildFailure>> {
        self.alone.get(|| {
            let failure = match self.find_frame(grader, &self.plan)? {
                Ok(frame) => return Ok(Ok(frame)),
                Err(failure) => failure,
            };
            program::try_language_of(grader.machine, &self.plan)?;
            let build = |right: &Plan| Ok(self.find_frame(grader, right)?.map(drop));
            grader.require_working_build(&self.plan, self.index, &failure, &build).map(|()| Err(failure))
        })
    }

    /// The first template that builds with the whole prelude, else the first with as much of it as builds.
    fn find_frame(&self, grader: &Grader, plan: &Plan) -> Result<Result<Frame, BuildFailure>> {
        let attempt = |frame: &Frame| -> Result<Option<BuildFailure>> {
            let (plan, lines) = self.plan_of(grader, plan, frame, &[])?;
            Ok(program::build(grader.machine, &plan)?.err().map(|failure| {
                let output = base::text::excerpt(lines.own_words(&failure.said).as_bytes(), 40);
                BuildFailure { output, ..failure }
            }))
        };
        let (frames, mut failures) = (self.frames(grader), Vec::new());
        for frame in &frames {
            let Some(failure) = attempt(frame)? else { return Ok(Ok(frame.clone())) };
            failures.push(failure);
        }
        let mut frame = Frame { template: 0, prelude: Vec::new() };
        let bare = if frames[0] == frame { failures.pop() } else { attempt(&frame)? };
        if let Some(bare) = bare {
            // The attempt that got furthest tells of the real mistake, and not of a missing import.
            let reach = |failure: &BuildFailure| failure.location.as_ref().map_or(0, |place| place.line);
            let further = |best, other| if reach(&other) > reach(&best) { other } else { best };
            return Ok(Err(failures.into_iter().fold(bare, further)));
        }
        for line in &frames[0].prelude {
            frame.prelude.push(line.clone());
            if attempt(&frame)?.is_some() {
                frame.prelude.pop();
            }
        }
        Ok(Ok(frame))
    }

    /// Each template with the whole prelude. Never empty.
    fn frames(&self, grader: &Grader) -> Vec<Frame> {
        let code = self.plan.language_of_code(&grader.exercise.programs[self.index]).code.as_ref();
        let (count, prelude) =
            code.map(|code| (code.templates.len(), code.prelude.clone())).unwrap_or_default();
        (0..count.max(1)).map(|template| Frame { template, prelude: prelude.clone() }).collect()
    }

    /// In a language with no template, a program stands alone as it is.
    fn plan_of(
        &self,
        grader: &Grader,
        plan: &Plan,
        frame: &Frame,
        cases: &[&CaseCode],
    ) -> Result<(Plan, CodeLines)> {
        let (exercise, mut headers) = (grader.exercise, Vec::<InputFile>::new());
        // A student's file may include a header that comes with a suite.
        for suite in exercise.suites.iter().filter(|suite| suite.program == self.index && cases.is_empty()) {
            headers.extend(
                suite.files()?.iter().filter(|file| exercise.languages.is_header(&file.name)).cloned(),
            );
        }
        match plan.with_code(&exercise.programs[self.index], frame, cases, &headers) {
            None if cases.is_empty() => Ok((plan.clone(), CodeLines::default())),
            planned => planned.ok_or_else(|| {
                Fault::course(format!("{} has no template for input = \"code\"", plan.language.name))
            }),
        }
    }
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
