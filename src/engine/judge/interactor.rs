//! A teacher's program that talks with the student's, and says how it did.

use std::path::Path;
use std::time::Duration;

use super::checker::Checker;
use super::ending;
use super::protocol::{Calling, Role};
use crate::course::Exercise;
use crate::program::{Machine, Run, TeachersTool};
use base::fault::{Fault, Result};
use base::finding::{Finding, Panel, Verdict};
use base::{digest, text};
use itertools::Itertools;
use sandbox::{End, Job, Limits, Outcome};

/// Of a long exchange, the start and the end are shown.
const FIRST_LINES: usize = 6;
const LAST_LINES: usize = 18;
/// A program that missed the interactor's end may go on printing for ever.
const LINES_UNANSWERED: usize = 4;
const MOST_UNANSWERED_KEPT: usize = 10_000;

pub struct Interactor {
    tool: TeachersTool,
    calling: Calling,
    pub fingerprint: String,
}

/// Ample, so that a program which talks without end meets its own limits first.
fn limits_beside(program: Limits) -> Limits {
    let cpu = program.cpu * 10 + Duration::from_secs(5);
    Limits { cpu, wall: cpu + program.wall, ..Limits::TOOL }
}

impl Interactor {
    pub fn build(machine: &Machine, exercise: &Exercise, path: &Path) -> Result<Self> {
        let (tool, calling) =
            (TeachersTool::build(machine, exercise, path)?, Calling::new(Role::Interactor, exercise));
        Ok(Self { fingerprint: digest::of_value(&(&tool.fingerprint, &calling)), tool, calling })
    }

    /// A testlib interactor leaves a file for `checker` to judge.
    pub fn judge(
        &self,
        machine: &Machine,
        run: &Run,
        answer: &[u8],
        checker: Option<&Checker>,
    ) -> Result<(Option<Finding>, Outcome)> {
        let invocation = run.invocation;
        let (outcome, own) = self.talk(machine, run, answer)?;
        let ending = ending::judge(&outcome, &invocation.settings, &run.program.language);
        let mut finding = match ending {
            // The interactor was cut off, so what it made of that says nothing.
            Some(mut ending) if !outcome.outlived_interactor => {
                if ending.verdict == Verdict::Crash {
                    ending::add_hints(&mut ending, &outcome, false);
                }
                Some(ending)
            }
            ending => match self.calling.verdict(&own).map_err(|fault| with_hint(fault, &outcome))? {
                Some(rejected) if rejected.credit == 0.0 => Some(rejected),
                verdict => ending.or(verdict),
            },
        };
        if let Some(checker) = checker.filter(|_| finding.is_none()) {
            let output = own.written.last().and_then(|written| written.bytes()).unwrap_or_default();
            finding = checker.judge(machine, invocation, answer, output, &[])?;
            if let Some(finding) = &mut finding {
                finding.evidence().panels.clear();
            }
        }
        if let Some(finding) = &mut finding {
            finding.evidence().panels.push(exchange(&outcome));
        }
        Ok((finding, outcome))
    }

    /// The program's outcome, and the interactor's. The case's files are given to both.
    fn talk(&self, machine: &Machine, run: &Run, answer: &[u8]) -> Result<(Outcome, Outcome)> {
        let (named, writes) = (Calling::files(&run.invocation.input, answer, &[]), self.calling.writes());
        let files: Vec<_> = named.iter().chain(&run.invocation.files).collect();
        let command = self.calling.command(self.tool.command(), run.invocation);
        let job = Job { files: &files, writes: &writes, ..Job::new(&command, limits_beside(run.limits)) };
        let mut own = None;
        let outcome = run.outcome_by(machine, |program| {
            let [outcome, other] = machine.runner.run_joined(program, &job)?;
            own = Some(other);
            Ok(outcome)
        })?;
        let own = own.ok_or_else(|| Fault::machine("the interactor did not run"))?;
        Ok((outcome, Outcome { stderr: self.tool.program.own_words(own.stderr), ..own }))
    }
}

fn with_hint(fault: Fault, program: &Outcome) -> Fault {
    match program.end == End::Exited(0) && !program.outlived_interactor {
        true => Fault::course(format!(
            "{fault}\nthe program had ended by then; an interactor must take the end of its input for a wrong answer"
        )),
        false => fault,
    }
}

/// Both sides' lines in the order in which they came. A line that came in pieces stands where it began.
fn lines_in_turn(outcome: &Outcome, most_unanswered: usize) -> Vec<(char, &[u8])> {
    let so_far = outcome.turns.iter().scan(0, |given, turn| {
        *given += turn.length;
        Some((*given, turn.printed))
    });
    let mut turns = so_far.peekable();
    let (mut printed, mut heard) = (text::lines(&outcome.stdout), 0);
    let (mut shown, mut lines) = (0, Vec::new());
    for line in text::lines(&outcome.given) {
        while turns.next_if(|(given, _)| *given <= heard).is_some() {}
        while shown < turns.peek().map_or(0, |(_, printed)| *printed)
            && let Some(own) = printed.next()
        {
            shown += own.len();
            lines.push(('>', own));
        }
        heard += line.len();
        lines.push(('<', line));
    }
    lines.extend(printed.by_ref().take(most_unanswered).map(|own| ('>', own)));
    lines.extend(printed.next().map(|_| ('…', &[][..])));
    lines
}

pub fn whole_exchange(outcome: &Outcome) -> Vec<u8> {
    let mut whole = Vec::new();
    for (side, line) in lines_in_turn(outcome, MOST_UNANSWERED_KEPT) {
        whole.extend_from_slice(side.encode_utf8(&mut [0; 4]).as_bytes());
        whole.push(b' ');
        whole.extend_from_slice(text::without_newline(line));
        whole.push(b'\n');
    }
    whole
}

fn exchange(outcome: &Outcome) -> Panel {
    let mut lines = lines_in_turn(outcome, LINES_UNANSWERED);
    if lines.len() > FIRST_LINES + LAST_LINES {
        lines.splice(FIRST_LINES..lines.len() - LAST_LINES + 1, [('…', &[][..])]);
    }
    let show = |(side, line)| format!("{side} {}", text::brief(text::without_newline(line), 96));
    Panel { title: say!("panel.exchange"), text: lines.into_iter().map(show).join("\n") }
}
