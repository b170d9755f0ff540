//! Running a test, and judging how it ended and each of its outputs.

use super::checker::Checker;
use super::interactor::Interactor;
use super::slips::MOST_PADDING;
use super::test::{Oracle, Test};
use super::{
    alternatives, calls, compare, conversation, diagnosis, ending, other_graders, pictures, services,
};
use crate::course::{CaseSettings, Compare, Delivery, Exercise, Golden, Invocation, Like};
use crate::program::{Machine, Program, Run};
use base::fault::{Fault, Result};
use base::finding::{Cause, Finding, Output, Panel, Verdict};
use base::{digest, encoding, text};
use sandbox::{End, Outcome, Written};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use syntax::Language;

const INPUT_LINES: usize = 8;
pub const CODE_LINES: usize = 24;
const REPORT_LINES: usize = 30;
const FILES_SHOWN: usize = 3;

pub struct Judge {
    machine: Machine,
    checker: Option<Checker>,
    interactor: Option<Interactor>,
}

impl Hash for Judge {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.checker.as_ref().map(|checker| &checker.fingerprint).hash(state);
        self.interactor.as_ref().map(|interactor| &interactor.fingerprint).hash(state);
    }
}

impl Judge {
    pub fn new(machine: &Machine, exercise: &Exercise) -> Result<Self> {
        let settings = &exercise.settings;
        let checker =
            settings.checker.as_ref().map(|tool| Checker::build(machine, exercise, tool)).transpose()?;
        let interactor = settings.interactor.as_ref().map(|path| Interactor::build(machine, exercise, path));
        Ok(Self { machine: machine.clone(), checker, interactor: interactor.transpose()? })
    }

    /// No finding is a pass. An `Err` is no verdict at all.
    pub fn run(&self, program: &Program, test: &Test) -> Result<(Option<Finding>, Outcome)> {
        let (run, settings) = (run_of(program, test), &test.invocation.settings);
        let (finding, outcome) = match (&test.oracle, &self.interactor) {
            (Oracle::Interactor(answer), Some(interactor)) => {
                interactor.judge(&self.machine, &run, answer, self.checker.as_ref())?
            }
            (Oracle::Interactor(_), None) | (Oracle::Suite, _) => {
                return Err(Fault::machine("this test has no judge here"));
            }
            (Oracle::Calls(expected), _) => {
                let outcome = run.outcome(&self.machine)?;
                (calls::judge(expected, &outcome, settings, &program.language), outcome)
            }
            (Oracle::Goldens(goldens), _) => {
                let judge = |outcome: &Outcome| self.judge_outcome(test, goldens, outcome, &program.language);
                let outcome = run.outcome(&self.machine)?;
                match settings.is_conversation() {
                    true => (conversation::judge(test, &outcome, judge)?, outcome),
                    false => match judge(&outcome)? {
                        Some(_) if self.passes_with_input_ready(program, test)? => (None, outcome),
                        finding => (finding, outcome),
                    },
                }
            }
        };
        let Some(mut finding) = finding else { return Ok((None, outcome)) };
        services::explain(&mut finding, settings, &outcome, program);
        if finding.verdict == Verdict::Crash {
            program.try_language(&self.machine)?;
        }
        let last_line = text::lines(outcome.stderr.trim_ascii_end()).next_back();
        let last_words = last_line.filter(|_| finding.verdict == Verdict::Crash);
        let written = outcome.written.iter().filter_map(Written::bytes);
        finding.symptom =
            digest::of_parts([&outcome.stdout, last_words.unwrap_or_default()].into_iter().chain(written));
        show_invocation(&mut finding, &run);
        if finding.output != Some(Output::Stderr) || finding.evidence().difference.is_none() {
            finding.evidence().add_stderr(&outcome.stderr);
        }
        Ok((Some(finding), outcome))
    }

    /// A pass, if a warm start shows one.
    pub fn quick_pass(&self, program: &Program, test: &Test) -> Option<Outcome> {
        let Oracle::Goldens(goldens) = &test.oracle else { return None };
        run_of(program, test).quickly(&self.machine, |outcome| {
            let finding = self.judge_outcome(test, goldens, &outcome, &program.language).ok()?;
            finding.is_none().then_some(outcome)
        })
    }

    /// The checker's measure of a right `output`. `answer` is the golden.
    pub fn measure(&self, invocation: &Invocation, answer: &[u8], output: &[u8]) -> Result<f64> {
        let checker = self.checker.as_ref().ok_or_else(|| Fault::course("there is no checker"))?;
        checker.measure(&self.machine, invocation, answer, output)
    }

    /// VPL sends the input at once, so a program there may look for input and never wait for it.
    fn passes_with_input_ready(&self, program: &Program, test: &Test) -> Result<bool> {
        let settings = &test.invocation.settings;
        let is_typed_for_vpl =
            settings.comparison.like == Like::Vpl && settings.delivery == Delivery::Terminal;
        if !is_typed_for_vpl || test.invocation.input.is_empty() {
            return Ok(false);
        }
        let settings = Arc::new(CaseSettings { delivery: Delivery::Stdin, ..(**settings).clone() });
        let invocation = Invocation { settings, ..test.invocation.clone() };
        let (finding, outcome) = self.run(program, &Test { invocation, oracle: test.oracle.clone() })?;
        // At a terminal, stderr is a part of the output.
        Ok(finding.is_none() && outcome.stderr.is_empty())
    }

    fn judge_outcome(
        &self,
        test: &Test,
        goldens: &[Golden],
        outcome: &Outcome,
        language: &Language,
    ) -> Result<Option<Finding>> {
        let (invocation, settings) = (&test.invocation, &test.invocation.settings);
        if !settings.ignores_stdout && alternatives::accept(settings, test.expected_stdout(), outcome) {
            return self.judge_outputs(invocation, goldens, outcome, 1);
        }
        if let Some(finding) = ending::judge(outcome, settings, language) {
            return Ok(Some(with_output_so_far(finding, test, outcome)));
        }
        let mut finding = self.judge_outputs(invocation, goldens, outcome, 0)?;
        let mut others = settings.alternatives.iter().filter_map(|other| other.output.as_ref());
        if let Some(finding) = &mut finding
            && finding.output == Some(Output::Stdout)
            && others.any(|other| other.as_bytes().trim_ascii() != test.expected_stdout().trim_ascii())
        {
            finding.add_sentence(say!("cause.one-of-several"));
        }
        Ok(finding)
    }

    /// The first `settled` outputs are known to be right. A missing file comes first, since it often explains the rest.
    fn judge_outputs(
        &self,
        invocation: &Invocation,
        goldens: &[Golden],
        outcome: &Outcome,
        settled: usize,
    ) -> Result<Option<Finding>> {
        let given = match Self::outputs_of(invocation, outcome) {
            Ok(given) => given,
            Err(finding) => return Ok(Some(finding)),
        };
        let settled = settled.max(pictures::is_stdout_free(&invocation.settings, goldens).into());
        for (golden, actual) in goldens.iter().zip(given).skip(settled) {
            let other_stream = if golden.output == Output::Stdout { &outcome.stderr[..] } else { &[] };
            if let Some(mut finding) = self.judge_output(invocation, golden, actual, other_stream)? {
                if golden.output == Output::Stdout && is_meant_for_stderr(invocation, goldens, outcome) {
                    finding.cause = Cause::WrongValue;
                    finding.message = say!("cause.meant-for-stderr");
                }
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }

    /// What a run gave for each of the case's outputs, or the file that it failed to write.
    pub fn outputs_of<'o>(invocation: &Invocation, outcome: &'o Outcome) -> Result<Vec<&'o [u8]>, Finding> {
        let settings = &invocation.settings;
        let mut given = Vec::from_iter((!settings.ignores_stdout).then_some(&outcome.stdout[..]));
        given.extend(settings.stderr.then_some(&outcome.stderr[..]));
        for (file, written) in settings.writes.iter().zip(&outcome.written) {
            let (name, limit) = (text::visible(file), text::format_size(settings.limits.output));
            let (cause, message) = match written {
                Written::File(bytes) => {
                    given.push(bytes);
                    continue;
                }
                Written::Missing if settings.is_screen(&Output::File(file.clone())) => {
                    (Cause::NoWindow, say!("cause.no-window"))
                }
                Written::Missing => (Cause::MissingFile, say!("file.missing", name = name)),
                Written::NotAFile => (Cause::MissingFile, say!("file.not-a-file", name = name)),
                Written::TooLarge => (Cause::OutputSize, say!("file.too-large", name = name, limit = limit)),
            };
            return Err(Finding { output: Some(Output::File(file.clone())), ..Finding::new(cause, message) });
        }
        Ok(given)
    }

    /// Judges one output of a run that ended well. `stderr` helps to say why stdout is wrong.
    pub fn judge_output(
        &self,
        invocation: &Invocation,
        golden: &Golden,
        actual: &[u8],
        stderr: &[u8],
    ) -> Result<Option<Finding>> {
        let is_checked = invocation.settings.uses_checker && golden.output == Output::Stdout;
        let finding = match self.checker.as_ref().filter(|_| is_checked) {
            Some(checker) => checker.judge(&self.machine, invocation, &golden.bytes, actual, stderr)?,
            None if pictures::is_picture(&invocation.settings, golden) => {
                pictures::judge(invocation, golden, actual)?
            }
            None => {
                let comparison = &invocation.settings.comparison.of_text();
                let tidy = |bytes| other_graders::tidied(comparison, bytes);
                diagnosis::judge(comparison, &golden.output, &tidy(&golden.bytes), &tidy(actual), stderr)
            }
        };
        Ok(finding.map(|finding| Finding { output: Some(golden.output.clone()), ..finding }))
    }
}

/// Adds what it had printed to the finding of a run that ended badly.
fn with_output_so_far(mut finding: Finding, test: &Test, outcome: &Outcome) -> Finding {
    let (settings, expected, stdout) = (&test.invocation.settings, test.expected_stdout(), &outcome.stdout);
    if settings.ignores_stdout || (settings.comparison.mode.searches() && expected.is_empty()) {
        // Only the status counts, as with a test runner, whose report then says what went wrong.
        let evidence = finding.evidence();
        if !stdout.is_empty() {
            let text = text::both_ends(&String::from_utf8_lossy(stdout), REPORT_LINES);
            evidence.panels.push(Panel { title: say!("panel.output"), text });
        }
        return finding;
    }
    if settings.may_be_picture(&Output::Stdout) && picture::is_picture(expected) {
        return finding;
    }
    let comparison = Some(&settings.comparison).filter(|_| !settings.uses_checker);
    let is_right =
        comparison.map_or(stdout == expected, |comparison| compare::accepts(comparison, expected, stdout));
    if matches!(outcome.end, End::Exited(_) | End::Signalled(_)) && finding.verdict == Verdict::Crash {
        let all_output_is_right = is_right && settings.outputs().len() == 1 && !stdout.is_empty();
        ending::add_hints(&mut finding, outcome, all_output_is_right);
    }
    if !is_right && (!stdout.is_empty() || outcome.end == End::OutputLimit) {
        let evidence = finding.evidence();
        evidence.difference =
            comparison.and_then(|comparison| compare::difference(comparison, expected, stdout));
        if evidence.difference.is_none() {
            let title = if comparison.is_some() { say!("panel.expected") } else { say!("panel.one-answer") };
            evidence.add_panel(title, expected);
            evidence.add_panel(say!("panel.output"), stdout);
        }
    }
    finding
}

/// Output far longer than expected is wrong whatever follows, so only its start is kept. That bounds memory when
/// many programs flood at once.
fn run_of<'a>(program: &'a Program, test: &'a Test) -> Run<'a> {
    let (run, settings) = (Run::new(program, &test.invocation), &test.invocation.settings);
    let padded = MOST_PADDING * test.expected_stdout().len();
    let most_output = padded as u64 + (64 << 10);
    let may_be_any_length = !settings.alternatives.is_empty()
        || settings.comparison.like != Like::Gabarito
        || settings.ignores_stdout
        || settings.uses_checker
        || settings.uses_interactor
        || settings.comparison.mode.searches()
        // Its golden is compressed.
        || (settings.may_be_picture(&Output::Stdout) && picture::is_picture(test.expected_stdout()));
    match settings.comparison.mode {
        _ if may_be_any_length => run,
        Compare::Bytes => Run { stdout_kept: padded + (1 << 20), most_output, ..run },
        _ => Run { most_output, ..run },
    }
}

/// An error message on stdout is the commonest way to fail a case that looks at stderr.
fn is_meant_for_stderr(invocation: &Invocation, goldens: &[Golden], outcome: &Outcome) -> bool {
    let [stdout, Golden { output: Output::Stderr, bytes: message }, ..] = goldens else { return false };
    let together = [&stdout.bytes[..], message].concat();
    outcome.stderr.is_empty()
        && !message.is_empty()
        && compare::accepts(&invocation.settings.comparison, &together, &outcome.stdout)
}

fn show_invocation(finding: &mut Finding, run: &Run) {
    let (evidence, invocation) = (finding.evidence(), run.invocation);
    let is_code = invocation.settings.delivery == Delivery::Code;
    evidence.input = pictures::in_place_of(&invocation.input)
        .unwrap_or_else(|| text::excerpt(&invocation.input, if is_code { CODE_LINES } else { INPUT_LINES }));
    evidence.command = (!invocation.is_plain() && !is_code).then(|| run.by_hand());
    let files = invocation.files.iter().filter_map(|file| Some((&file.name, file.bytes.as_ref()?)));
    let shown = files.take(FILES_SHOWN).map(|(name, bytes)| {
        let title = say!("panel.given-file", name = text::visible(name));
        match pictures::in_place_of(bytes) {
            Some(text) => Panel { title, text },
            None => Panel::new(
                title,
                if encoding::is_text(bytes) { bytes } else { &bytes[..bytes.len().min(24)] },
            ),
        }
    });
    evidence.panels.splice(0..0, shown);
}
