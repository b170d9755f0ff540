//! What one process of a suite tells of its tests.

use base::fault::Result;
use base::finding::{Cause, Doubt, Finding, Panel, Verdict};
use base::messages::Message;
use base::{digest, files, text};
use itertools::Itertools;
use regex::{Regex, regex};
use sandbox::{End, Outcome};

use super::results::{self, Reported, Status, TestReport};
use super::suite::SuiteRunner;
use super::{ending, misfit, services};
use crate::course::{ReportedPoints, Results};
use crate::program::Author;
use crate::transcript::{Store, Transcript};

const MESSAGE_LINES: usize = 20;
/// How `gabarito_cell_tests.py` ends the report of a test that may have failed only for where it ran.
const MISPLACED: &str = "(its place was not found)";

pub struct SuiteRun<'a> {
    pub(super) runner: &'a SuiteRunner<'a>,
    pub(super) results: TestReport,
    pub outcome: Outcome,
    /// `None` unless its runner keeps them.
    pub(super) transcript: Option<Transcript>,
}

pub(super) enum Settled {
    Passed,
    Failed(Finding),
    /// What an earlier test left in the process may be the cause.
    FailedAfterOthers(Finding),
}

impl Settled {
    pub fn finding(self) -> Option<Finding> {
        match self {
            Self::Passed => None,
            Self::Failed(finding) | Self::FailedAfterOthers(finding) => Some(finding),
        }
    }
}

impl SuiteRun<'_> {
    /// Whether asking for the tests by name may get further.
    pub(super) fn has_begun(&self) -> bool {
        self.has_started() || self.results.is_ready
    }

    pub fn has_started(&self) -> bool {
        !self.results.tests.is_empty()
    }

    /// A run that did not end by itself may have been stopped in it.
    pub(super) fn has_run(&self, test: &str) -> bool {
        self.results.get(test).map_or(!self.has_exited(), |test| test.status != Status::Skipped)
    }

    pub fn has_exited(&self) -> bool {
        matches!(self.outcome.end, End::Exited(_))
    }

    /// How a student's server ended, if it listened and then did so by itself.
    pub(super) fn server_end(&self) -> Option<End> {
        self.runner.program.served_plan.as_deref().filter(|plan| plan.author == Author::Student)?;
        let all = self.runner.suite.settings.services().iter().zip(&self.outcome.services);
        all.filter(|(service, own)| service.is_students() && own.listening.was_ready)
            .map(|(_, own)| own.end)
            .find(|end| matches!(end, End::Exited(_) | End::Signalled(_)))
    }

    /// The server's end, if it is a crash that the first test may have caused as it failed.
    pub(super) fn crash_in_first_test(&self) -> Option<End> {
        let first = self.results.tests.iter().find(|test| test.status != Status::Skipped)?;
        self.server_end().filter(|end| first.status != Status::Passed && *end != End::Exited(0))
    }

    /// The suite called a function of the program before it reported any test, and that one error ended it. A program
    /// that does not even load is another matter.
    pub(super) fn died_in_a_call(&self) -> bool {
        let stderr = String::from_utf8_lossy(&self.outcome.stderr);
        let said = self.results.notes.first().map_or(&*stderr, |note| &note.details);
        let mut own_lines = said.lines().filter(|line| self.runner.plan.locations_in(line).next().is_some());
        let is_in_function = |line: &str| regex!(r"\bin \w+$|^\s*at (?:Object\.)?\w+ \(").is_match(line);
        !self.has_started() && own_lines.any(is_in_function)
    }

    pub fn passed(&self) -> Vec<String> {
        self.with_status(Status::Passed).map(|test| test.name.clone()).collect()
    }

    /// Of the tests that passed.
    pub fn points(&self) -> ReportedPoints {
        self.with_status(Status::Passed).filter_map(|test| Some((test.name.clone(), test.points?))).collect()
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
        (!self.has_exited() || !self.results.notes.is_empty() || !self.has_started())
            .then(|| (None, self.unreported()))
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = &Reported> {
        self.results.tests.iter().filter(move |test| test.status == status)
    }

    /// None if the run does not tell.
    pub(super) fn settle(&self, name: &str, listed: &[String]) -> Option<Settled> {
        // An older list may hold the comment that came after a name.
        let is_tap = self.runner.suite.framework.results == Results::Tap;
        let without_comment = || self.results.get(results::without_comment(name)).filter(|_| is_tap);
        let test = self.results.get(name).or_else(without_comment)?;
        let (listed_name, name) = (name, &test.name);
        // A program that prints a result of its own makes the framework's seem a second test of that name.
        let own_name = test.namesake.as_ref().unwrap_or(&test.name);
        let is_displaced =
            |other: &&Reported| other.namesake.as_ref() == Some(own_name) && !listed.contains(&other.name);
        let test = self.with_status(Status::Failed).find(is_displaced).unwrap_or(test);
        let first = self.results.tests.iter().find(|other| other.status != Status::Skipped);
        let came_first = first.is_some_and(|first| first.name == *name);
        let settled = match test.status {
            Status::Passed => Settled::Passed,
            Status::Failed if came_first || test.missing.is_some() => Settled::Failed(self.failure(test)),
            Status::Failed => Settled::FailedAfterOthers(self.failure(test)),
            Status::Skipped => Settled::Failed(Finding::new(Cause::FailedTest, say!("suite.skipped"))),
            Status::Started if came_first => Settled::Failed(self.ending(say!("suite.ended-early"))),
            Status::Started => return None,
        };
        self.stand_for(listed_name, Some(test));
        Some(settled)
    }

    /// Makes this the run that a reviewer sees for `test`.
    pub(super) fn stand_for(&self, test: &str, reported: Option<&Reported>) {
        if let Some(transcript) = &self.transcript {
            let said = reported.map(|reported| self.all_said_of(reported)).unwrap_or_default();
            self.runner.settled_by.borrow_mut().insert(test.into(), (transcript.clone(), said));
        }
    }

    /// With what the framework said of every test that did not pass.
    pub fn whole_transcript(&self, store: Option<&Store>) -> Result<Option<Transcript>> {
        let told = self.results.notes.iter().chain(self.with_status(Status::Failed));
        let said = || told.map(|test| format!("{}\n{}", test.name, self.all_said_of(test))).join("\n\n");
        self.transcript.clone().zip(store).map(|(run, store)| run.with_framework(store, &said())).transpose()
    }

    fn all_said_of(&self, test: &Reported) -> String {
        let (summary, details) = (test.summary.trim(), test.details.trim_end());
        let heading = Some(summary).filter(|summary| !details.contains(summary));
        self.without_folder(heading.into_iter().chain([details]).join("\n").trim_end())
    }

    fn failure(&self, test: &Reported) -> Finding {
        if let Some(finding) =
            test.missing.as_ref().and_then(|name| misfit::missing(self.runner.plan, &[name]))
        {
            let mut finding = Finding { evidence: Some(Box::default()), ..finding };
            self.runner.plan.show_failed_cells(&mut finding, &self.outcome);
            return finding;
        }
        let message = match text::brief(test.summary.lines().next().unwrap_or_default().trim(), 200) {
            summary if summary.is_empty() => say!("suite.failed"),
            summary => say!("suite.failed-because", reason = summary),
        };
        let mut finding = self.with_details(Finding::new(Cause::FailedTest, message), test);
        finding.credit = test.credit;
        let settings = &self.runner.suite.settings;
        services::explain(&mut finding, settings, &self.outcome, self.runner.program);
        // Some frameworks explain a failure on stderr, and so does a server.
        if (test.summary.is_empty() && test.details.is_empty()) || settings.serves_program() {
            finding.evidence().add_stderr(&self.outcome.stderr);
        }
        let lacks_something = || {
            regex!(r"ModuleNotFound|fixture '.*' not found|FileNotFound|NoSuchFile|NoClassDefFound|Cannot find module|ENOENT|: not found")
                .is_match(&test.summary)
        };
        if finding.evidence().location.is_none() && self.runner.is_unproven && lacks_something() {
            finding.doubt.get_or_insert_with(|| unproven_suite().into());
        }
        finding
    }

    fn with_details(&self, mut finding: Finding, test: &Reported) -> Finding {
        let misplaced = test.details.trim_end().strip_suffix(MISPLACED);
        let said = misplaced.unwrap_or(test.details.as_str()).trim_end();
        let (plan, details) = (self.runner.plan, self.without_folder(said).replace('\t', "    "));
        finding.symptom = digest::of_parts([&test.summary, &details]);
        let mut places = plan.locations_in(&details);
        finding.evidence().location =
            if plan.language.innermost_last { places.last() } else { places.next() };
        if !details.is_empty() {
            finding.evidence().panels.push(framework_panel(&details));
        }
        self.doubt_failure(&mut finding);
        plan.show_failed_cells(&mut finding, &self.outcome);
        if misplaced.is_some() {
            let (question, reason) = (say!("notebook.misplaced-ask"), say!("notebook.misplaced"));
            finding.doubt.get_or_insert_with(|| Doubt::too_low("test-misplaced", question, reason).into());
        }
        finding
    }

    /// Tests are built without a student's server, so only its own plan tells what it lacked.
    fn doubt_failure(&self, finding: &mut Finding) {
        let runner = self.runner;
        for plan in runner.program.served_plan.as_deref().into_iter().chain([runner.plan]) {
            plan.doubt_failure(&runner.machine.runner, finding, &self.outcome, b"");
        }
    }

    /// Each run has a working folder of another name, beside the program's.
    fn without_folder(&self, said: &str) -> String {
        let above = self.runner.program.folder().map(files::folder_of).map(files::name_of);
        let above = above.filter(|above| said.contains(above));
        let folder = above
            .and_then(|above| Regex::new(&format!(r#"/[^\s'"(]*{}/[^/\s]+/"#, regex::escape(&above))).ok());
        folder.map_or(said.into(), |folder| folder.replace_all(said, "").into())
    }

    pub(super) fn unreported(&self) -> Finding {
        let mut finding = match self.results.notes.first() {
            Some(note) => {
                let message = say!("suite.not-started", reason = text::brief(note.summary.trim(), 200));
                self.with_details(Finding::new(Cause::FailedTest, message), note)
            }
            None => self.ending(say!("suite.unreported")),
        };
        let stderr = String::from_utf8_lossy(&self.outcome.stderr);
        let points_to_program =
            finding.evidence().location.is_some() || self.runner.plan.locations_in(&stderr).next().is_some();
        if self.runner.is_unproven && self.has_exited() && !points_to_program {
            finding.doubt.get_or_insert_with(|| unproven_suite().into());
        }
        finding
    }

    /// A framework's exit status only sums up its tests, so for a run that ended by itself, `otherwise` is said.
    fn ending(&self, otherwise: Message) -> Finding {
        let (outcome, runner) = (&self.outcome, self.runner);
        if let Some(misfit) = runner.staged.gap_in(&outcome.stderr) {
            return misfit;
        }
        let ending = ending::judge(outcome, &runner.suite.settings, &runner.program.language);
        let ending = ending.filter(|ending| !self.has_exited() || ending.verdict == Verdict::MemoryLimit);
        let mut finding = ending.unwrap_or_else(|| Finding::new(Cause::FailedTest, otherwise));
        services::explain(&mut finding, &runner.suite.settings, outcome, runner.program);
        finding.symptom = digest::of_parts([&outcome.stderr]);
        finding.evidence().add_stderr(&outcome.stderr);
        let reports_on_stdout = runner.suite.framework.results != Results::Events;
        if reports_on_stdout && outcome.stderr.is_empty() && !outcome.stdout.is_empty() {
            finding.evidence().panels.push(framework_panel(&String::from_utf8_lossy(&outcome.stdout)));
        }
        self.doubt_failure(&mut finding);
        finding
    }
}

/// For a failure that may be the suite's own, where no reference can show that it is not.
pub fn unproven_suite() -> Doubt {
    Doubt::too_low("suite-unproven", say!("suite.unproven-question"), say!("suite.unproven"))
}

fn framework_panel(said: &str) -> Panel {
    Panel { title: say!("panel.framework"), text: text::both_ends(said, MESSAGE_LINES) }
}
