//! Running a suite so that each test gets a verdict of its own, whatever the others do to their process.

use std::collections::HashMap;
use std::sync::Arc;

use super::ending;
use super::results::{self, Reported, Status};
use crate::course::{CaseSettings, Invocation, Results, Suite};
use crate::program::{self, Machine, Plan, Program, Run, Staged};
use base::fault::Result;
use base::finding::{Cause, Finding, Panel, Verdict};
use base::messages::Message;
use base::{digest, text};
use sandbox::{End, InputFile, Limits, Outcome};

/// Lists the tests to run, one a line; empty for all.
const LISTING: &str = ".gabarito-tests";
const MESSAGE_LINES: usize = 20;

/// A suite, built with one program.
pub struct SuiteRunner<'a> {
    machine: &'a Machine,
    suite: &'a Suite,
    plan: &'a Plan,
    program: &'a Program,
}

/// One process's worth of tests.
pub struct SuiteRun<'a> {
    runner: &'a SuiteRunner<'a>,
    results: results::TestReport,
    pub outcome: Outcome,
}

impl<'a> SuiteRunner<'a> {
    pub fn new(machine: &'a Machine, suite: &'a Suite, staged: &'a Staged) -> Self {
        Self { machine, suite, plan: &staged.plan, program: &staged.program }
    }

    /// With no `tests`, all of them.
    pub fn run(&'a self, tests: &[&String], limits: Limits) -> Result<SuiteRun<'a>> {
        self.run_with(CaseSettings { limits, ..(*self.suite.settings).clone() }, tests)
    }

    fn run_with(&'a self, mut settings: CaseSettings, tests: &[&String]) -> Result<SuiteRun<'a>> {
        let framework = &self.suite.framework;
        settings.env.insert("GABARITO_TESTS".into(), LISTING.into());
        if let Results::Xml(file) = &framework.results {
            settings.writes = vec![file.clone()];
        }
        let listing: String = tests.iter().map(|test| format!("{test}\n")).collect();
        let files = vec![InputFile::plain(LISTING, listing)];
        let invocation = Invocation { settings: Arc::new(settings), input: Vec::new(), files };
        let has_log = framework.results == Results::Events;
        let outcome = Run { has_log, ..Run::new(self.program, &invocation) }.outcome(self.machine)?;
        let own_words = |bytes: &[u8]| self.program.own_words(bytes.into());
        let results = match &framework.results {
            Results::Events => results::read_events(&String::from_utf8_lossy(&own_words(&outcome.log))),
            Results::Tap => results::read_tap(&String::from_utf8_lossy(&outcome.stdout)),
            Results::Xml(_) => {
                let written = outcome.written[0].bytes().unwrap_or_default();
                results::read_junit_xml(&text::clean(&own_words(written)))
            }
        };
        let contents = self.suite.files()?.iter().filter_map(|file| file.bytes.as_ref());
        for script in contents.filter(|bytes| bytes.starts_with(b"#!")) {
            program::require_tools(self.machine, &text::clean(script), &outcome)?;
        }
        program::require_tools(self.machine, &framework.run, &outcome)?;
        Ok(SuiteRun { runner: self, results, outcome })
    }

    /// For each of `listed`, why it failed. After a run that is cut short, the tests that are left run again. So one
    /// is blamed for an ending only when it came first, and had the whole of each limit.
    pub fn judge(
        &'a self,
        first: SuiteRun<'a>,
        listed: &[String],
    ) -> Result<HashMap<String, Option<Finding>>> {
        let (mut run, mut findings) = (first, HashMap::new());
        let mut pending: Vec<_> = listed.iter().collect();
        for round in 0.. {
            let before = pending.len();
            findings
                .extend(pending.iter().filter_map(|test| Some(((*test).clone(), run.settle(test, listed)?))));
            pending.retain(|test| !findings.contains_key(*test));
            // A rerun that settles nothing blames the test that was running: a framework that cannot leave out
            // the tests before it would never put it first.
            let settled_nothing = round > 0 && pending.len() == before;
            if let Some((Some(test), finding)) = run.interruption().filter(|_| settled_nothing) {
                pending.retain(|other| *other != test);
                findings.insert(test.into(), Some(finding));
            }
            let got_further = pending.len() < before || (round == 0 && run.has_started());
            if pending.is_empty() || !got_further || self.suite.framework.results != Results::Events {
                break;
            }
            run = self.run(&pending, self.suite.settings.limits)?;
        }
        for test in pending {
            let finding = match &self.suite.framework.run_one {
                Some(line) => {
                    let shell = Some(line.replace("{test}", &text::shell_word(test)));
                    let alone =
                        self.run_with(CaseSettings { shell, ..(*self.suite.settings).clone() }, &[test])?;
                    alone.settle(test, listed).unwrap_or_else(|| Some(alone.unreported()))
                }
                None => Some(run.unreported()),
            };
            findings.insert(test.clone(), finding);
        }
        Ok(findings)
    }
}

impl SuiteRun<'_> {
    pub fn has_started(&self) -> bool {
        !self.results.tests.is_empty()
    }

    pub fn passed(&self) -> Vec<String> {
        self.with_status(Status::Passed).map(|test| test.name.clone()).collect()
    }

    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        self.with_status(Status::Skipped).map(|test| test.name.as_str())
    }

    /// Each with the framework's message.
    pub fn failed(&self) -> impl Iterator<Item = (&str, Finding)> {
        self.with_status(Status::Failed).map(|test| (test.name.as_str(), self.failure(test)))
    }

    /// Why some tests may have gone unreported, and the one that was running.
    pub fn interruption(&self) -> Option<(Option<&str>, Finding)> {
        if let Some(test) = self.with_status(Status::Started).next() {
            return Some((Some(&test.name), self.ending(say!("suite.ended-early"))));
        }
        let ended_by_itself = matches!(self.outcome.end, End::Exited(_));
        (!ended_by_itself || !self.results.notes.is_empty() || !self.has_started())
            .then(|| (None, self.unreported()))
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = &Reported> {
        self.results.tests.iter().filter(move |test| test.status == status)
    }

    /// The test's finding, or none for a pass. The outer `None` is for a run that does not tell.
    fn settle(&self, name: &str, listed: &[String]) -> Option<Option<Finding>> {
        let test = self.results.get(name)?;
        // A program that prints a result of its own makes the framework's seem a second test of that name.
        let own_name = test.namesake.as_ref().unwrap_or(&test.name);
        let is_displaced =
            |other: &&Reported| other.namesake.as_ref() == Some(own_name) && !listed.contains(&other.name);
        let test = self.with_status(Status::Failed).find(is_displaced).unwrap_or(test);
        match test.status {
            Status::Passed => Some(None),
            Status::Failed => Some(Some(self.failure(test))),
            Status::Skipped => Some(Some(Finding::new(Cause::FailedTest, say!("suite.skipped")))),
            Status::Started => {
                let first = self.results.tests.iter().find(|other| other.status != Status::Skipped);
                first.filter(|first| first.name == name).map(|_| Some(self.ending(say!("suite.ended-early"))))
            }
        }
    }

    fn failure(&self, test: &Reported) -> Finding {
        let message = match text::brief(test.summary.lines().next().unwrap_or_default().trim(), 200) {
            summary if summary.is_empty() => say!("suite.failed"),
            summary => say!("suite.failed-because", reason = summary),
        };
        let mut finding = self.with_details(Finding::new(Cause::FailedTest, message), test);
        // Some frameworks explain a failure on stderr.
        if test.summary.is_empty() && test.details.is_empty() {
            finding.evidence().add_stderr(&self.outcome.stderr);
        }
        finding
    }

    fn with_details(&self, mut finding: Finding, test: &Reported) -> Finding {
        finding.symptom = digest::of_parts([&test.summary, &test.details]);
        let (plan, details) = (self.runner.plan, test.details.trim_end().replace('\t', "    "));
        let mut places = plan.locations_in(&details);
        finding.evidence().location =
            if plan.language.innermost_last { places.last() } else { places.next() };
        if !details.is_empty() {
            finding.evidence().panels.push(framework_panel(&details));
        }
        finding
    }

    fn unreported(&self) -> Finding {
        let Some(note) = self.results.notes.first() else { return self.ending(say!("suite.unreported")) };
        let message = say!("suite.not-started", reason = text::brief(note.summary.trim(), 200));
        self.with_details(Finding::new(Cause::FailedTest, message), note)
    }

    /// A framework's exit status only sums up its tests, so for a run that ended by itself, `otherwise` is said.
    fn ending(&self, otherwise: Message) -> Finding {
        let (outcome, runner) = (&self.outcome, self.runner);
        let has_exited = matches!(outcome.end, End::Exited(_));
        let ending = ending::judge(outcome, &runner.suite.settings, &runner.program.language);
        let ending = ending.filter(|ending| !has_exited || ending.verdict == Verdict::MemoryLimit);
        let mut finding = ending.unwrap_or_else(|| Finding::new(Cause::FailedTest, otherwise));
        finding.symptom = digest::of_parts([&outcome.stderr]);
        finding.evidence().add_stderr(&outcome.stderr);
        let reports_on_stdout = runner.suite.framework.results != Results::Events;
        if reports_on_stdout && outcome.stderr.is_empty() && !outcome.stdout.is_empty() {
            finding.evidence().panels.push(framework_panel(&String::from_utf8_lossy(&outcome.stdout)));
        }
        finding
    }
}

fn framework_panel(said: &str) -> Panel {
    Panel { title: say!("panel.framework"), text: text::both_ends(said, MESSAGE_LINES) }
}
