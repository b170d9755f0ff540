//! The cases of a group that is scored by speed or by quality.

use std::sync::Arc;
use std::time::Duration;

use base::fault::{Fault, Result};
use base::finding::{Doubt, Finding};
use base::messages::Message;
use base::parallel::LazyMap;
use base::text;
use itertools::Itertools;

use super::cases::in_case;
use super::grader::Grader;
use super::measure::Measure;
use super::reference::Reference;
use super::result::CaseResult;
use crate::course::{Case, Measured, Scale};
use crate::program::Planned;
use crate::trial::{MeasureOutput, Rival, RunTest, SHORTEST_TIMED, Subject, TimeTest, Timing};

pub(super) const UNSTEADY_TIME: &str = "unsteady-time";

/// What answers are measured against. It is of the course alone, so no mark depends on a classmate.
#[derive(Default)]
pub struct Yardsticks {
    /// By the program's index, each with its fingerprint.
    references: LazyMap<usize, Arc<(Reference, String)>>,
    /// By the case's name.
    targets: LazyMap<String, f64>,
}

impl Grader<'_> {
    /// The scale on which `case` is measured here.
    pub fn scale_of(&self, case: &Case) -> Option<Scale> {
        self.exercise.group_of(case).filter(|group| !group.untimed)?.scale()
    }

    pub(super) fn measure(&self, subject: &Subject, case: &Case, scale: Scale) -> Result<CaseResult> {
        let test = self.test_of(case, None)?;
        let run = RunTest::new(self.machine, self.start_of(case, None)?, &test);
        let (judged, measure, doubt) = match scale.by {
            Measured::Speed => {
                let (reference, fingerprint) = &*self.reference_of(case)?;
                let reference = Rival { subject: &reference.subject, fingerprint };
                let (judged, timing) =
                    subject.execute(&TimeTest { run, reference, scale }).map_err(in_case(case))?;
                let measure = timing.map(|Timing { multiple, reference, .. }| {
                    let milliseconds = reference.as_secs_f64() * 1000.0;
                    Measure::new(scale, multiple * milliseconds, milliseconds)
                });
                let is_unsteady = timing.is_some_and(|timing| !timing.is_steady);
                (judged, measure, measure.filter(|_| is_unsteady).map(unsteady))
            }
            Measured::Quality => {
                let target = self.target_of(case).map_err(in_case(case))?;
                let (judged, value) = subject.execute(&MeasureOutput(run)).map_err(in_case(case))?;
                // Some checkers give 0 to a wrong answer.
                let is_suspect = scale.prefers_lower() && value.is_some_and(|value| value <= 0.0);
                let doubt =
                    || Doubt::too_high("no-measure", say!("measure.ask-nothing"), say!("measure.nothing"));
                (judged, value.map(|value| Measure::new(scale, value, target)), is_suspect.then(doubt))
            }
        };
        // Part credit is not measured, so it could beat a right answer that is slow.
        let finding = judged.finding.map(|finding| Finding { credit: 0.0, ..finding });
        let result = CaseResult::new(finding, &test.invocation, judged.usage);
        Ok(CaseResult { measure, doubt: doubt.map(Box::new), transcript: judged.transcript, ..result })
    }

    fn reference_of(&self, case: &Case) -> Result<Arc<(Reference, String)>> {
        self.yardsticks.references.get(case.program, || {
            let reference = Reference::build(self, case.program)?;
            let fingerprint = reference.subject.plan.fingerprint(self.machine)?;
            Ok(Arc::new((reference, fingerprint)))
        })
    }

    /// The one that it states, or else the measure of its golden.
    fn target_of(&self, case: &Case) -> Result<f64> {
        self.yardsticks.targets.get(case.name.clone(), || {
            if let Some(target) = case.settings.target {
                return Ok(target);
            }
            let test = self.test_of(case, None)?;
            let measure = self.judge.measure(&test.invocation, test.expected_stdout(), test.expected_stdout());
            match measure.map_err(|fault| fault.context("cannot measure the golden"))? {
                target if target > 0.0 => Ok(target),
                target => Err(Fault::course(format!(
                    "the golden measures {target}, and a target must be above 0; give the case.toml a `target`"
                ))),
            }
        })
    }

    /// Fails if no program could be measured on `case`, here or on a machine that is `faster` times as fast.
    pub fn require_measurable(&self, case: &Case, faster: u32) -> Result<()> {
        match self.scale_of(case).map(|scale| scale.by) {
            None => Ok(()),
            Some(Measured::Quality) => self.target_of(case).map(drop),
            Some(Measured::Speed) => self.time_reference(case, SHORTEST_TIMED * faster),
        }
    }

    fn time_reference(&self, case: &Case, shortest: Duration) -> Result<()> {
        let (test, reference) = (self.test_of(case, None)?, self.reference_of(case)?);
        let run = RunTest::new(self.machine, self.start_of(case, None)?, &test);
        let time = || run.time_reference(&reference.0.subject, shortest);
        // A busy machine may have made a short run look long enough.
        self.machine
            .runner
            .for_case(case.hidden, || if time()? < shortest * 3 { time().map(drop) } else { Ok(()) })
    }

    /// Before a class.
    pub(super) fn require_all_measurable(&self, cases: &[&Case]) -> Result<()> {
        cases.iter().try_for_each(|case| self.require_measurable(case, 1).map_err(in_case(case)))
    }

    /// What a student should know of how `cases` were timed. `plans` has one for each program.
    pub(super) fn notes_on_speed(&self, cases: &[&Case], plans: &[Planned]) -> Result<Vec<Message>> {
        let mut notes = Vec::new();
        for case in cases {
            let (Some(group), Ok(plan)) = (self.exercise.group_of(case), &plans[case.program]) else {
                continue;
            };
            let Some(Scale { by: by @ Measured::Speed, full_at, zero_at }) = group.scale() else { continue };
            if group.untimed {
                let (name, [full, zero]) =
                    (text::visible(&group.name), [full_at, zero_at].map(|end| by.multiple(end)));
                notes.push(say!("measure.untimed", name = name, full = full, zero = zero));
                continue;
            }
            let (own, theirs) = (&plan.language, self.reference_of(case)?.0.subject.plan.language.clone());
            if own.is_listed() && theirs.is_listed() && !own.mixes_with(&theirs) {
                notes.push(say!("measure.other-language", own = own.name, theirs = theirs.name));
            }
        }
        Ok(notes.into_iter().unique_by(base::digest::of_value).collect())
    }
}

fn unsteady(measure: Measure) -> Doubt {
    let doubt = if measure.credit < 1.0 { Doubt::too_low } else { Doubt::too_high };
    doubt(UNSTEADY_TIME, say!("measure.ask-unsteady"), say!("measure.unsteady"))
}
