//! Trials that measure a right answer: its time beside the reference's, or its quality.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use base::digest::Digested;
use base::fault::{Fault, Result};
use base::finding::Cause;

use super::run_test::{Judged, RunTest, may_keep};
use super::subject::{Subject, Task};
use super::timings::{Timing, Timings};
use crate::course::{Invocation, Scale};
use crate::judge::Test;
use crate::program::Author;

/// Below this, a run's time is mostly that of starting a process.
pub const SHORTEST_TIMED: Duration = Duration::from_millis(10);
/// A busy machine can make one run take this many times as long as another.
const SLOWDOWN: f64 = 2.0;

/// The program that another is timed against.
pub struct Rival<'a> {
    pub subject: &'a Subject,
    /// Of its plan and its tools.
    pub fingerprint: &'a str,
}

/// Runs the reference and the program in turns. Every run is judged.
#[derive(Hash)]
pub struct TimeTest<'a> {
    pub run: RunTest<'a>,
    pub reference: Rival<'a>,
    pub scale: Scale,
}

/// Has the checker measure the output, if it is right.
#[derive(Hash)]
pub struct MeasureOutput<'a>(pub RunTest<'a>);

impl Hash for Rival<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

impl RunTest<'_> {
    /// The CPU time of one run of the `reference`, which must pass, and take at least `shortest`.
    pub(crate) fn time_reference(&self, reference: &Subject, shortest: Duration) -> Result<Duration> {
        let (Judged { finding, usage, .. }, _) = self.judge(reference).map_err(Fault::of_teacher)?;
        if let Some(finding) = finding {
            return Err(finding.in_reference());
        }
        if usage.cpu < shortest {
            return Err(Fault::course(format!(
                "the reference takes {:.1} ms, which is too fast to measure; give the case an input on which it \
                 takes 50 ms or more, or move it to a group that is not scored by speed",
                usage.cpu.as_secs_f64() * 1000.0
            )));
        }
        Ok(usage.cpu)
    }
}

impl TimeTest<'_> {
    /// Its time limit ends no program that would earn something.
    fn test_beside(&self, reference: Duration) -> Digested<Test> {
        let Test { invocation, oracle } = (**self.run.test).clone();
        let settings = invocation.settings.allowing(reference.mul_f64(self.scale.zero_at * SLOWDOWN));
        Digested::new(Test { invocation: Invocation { settings: Arc::new(settings), ..invocation }, oracle })
    }
}

impl Task for TimeTest<'_> {
    type Answer = (Judged, Option<Timing>);

    const VARIES: bool = true;

    fn run(&self, subject: &Subject) -> Result<Self::Answer> {
        let mut of_reference = self.run.time_reference(self.reference.subject, SHORTEST_TIMED)?;
        let test = self.test_beside(of_reference);
        let (run, limit) = (self.run.with_test(&test), test.invocation.settings.limits.cpu);
        let (mut timings, mut first) = (Timings::new(self.scale), None);
        loop {
            let (mut judged, outcome) = run.judge(subject)?;
            let time = judged.usage.cpu;
            if let Some(finding) = &mut judged.finding {
                let was_near_limit = timings.least().is_some_and(|least| least.mul_f64(SLOWDOWN) > limit);
                if !(finding.cause == Cause::CpuTime && was_near_limit) {
                    if first.is_some() {
                        finding.add_sentence(say!("measure.not-every-run"));
                    }
                    return Ok((run.transcribed(subject, judged, outcome.as_ref())?, None));
                }
            }
            if first.is_none() {
                first = Some(run.transcribed(subject, judged, outcome.as_ref())?);
            }
            timings.add(time, of_reference);
            if let Some(timing) = timings.conclusion() {
                return Ok((first.unwrap_or_default(), Some(timing)));
            }
            of_reference = run.time_reference(self.reference.subject, SHORTEST_TIMED)?;
        }
    }

    fn may_keep((judged, _): &Self::Answer, author: Author) -> bool {
        may_keep(judged.finding.as_ref(), author)
    }

    /// The machine may be quieter next time.
    fn is_tentative((_, timing): &Self::Answer) -> bool {
        timing.is_some_and(|timing| !timing.is_steady)
    }
}

impl Task for MeasureOutput<'_> {
    type Answer = (Judged, Option<f64>);

    /// A search may draw at random, or stop by the clock.
    const VARIES: bool = true;

    fn run(&self, subject: &Subject) -> Result<Self::Answer> {
        let ((judged, outcome), test) = (self.0.judge(subject)?, self.0.test);
        let measure =
            |output| subject.setup.given.judge.measure(&test.invocation, test.expected_stdout(), output);
        let right = outcome.as_ref().filter(|_| judged.finding.is_none());
        let value = right.map(|outcome| measure(&outcome.stdout)).transpose()?;
        Ok((self.0.transcribed(subject, judged, outcome.as_ref())?, value))
    }

    fn may_keep((judged, _): &Self::Answer, author: Author) -> bool {
        may_keep(judged.finding.as_ref(), author)
    }
}
