//! Running a suite so that each test gets a verdict of its own, whatever the others do to their process.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use base::fault::{Fault, Result};
use base::finding::{Doubt, Finding, Verdict};
use base::messages::Lang;
use base::text;
use itertools::Itertools;
use sandbox::{End, Gather, InputFile, Limits, Outcome, Written};

use super::suite_run::{Settled, SuiteRun, unproven_suite};
use super::{results, suite_tools, tampering};
use crate::course::{CaseSettings, Invocation, Results, Suite};
use crate::program::{Author, Machine, Plan, Program, Run, Staged};
use crate::transcript::{Store, Transcript};

const SHELL: &str = "Shell";
/// Lists the tests to run, one a line; empty for all.
const LISTING: &str = ".gabarito-tests";
/// So many runs apart may fail again before the other failures are believed, if none has passed.
const MOST_IN_VAIN: usize = 16;
/// The same, once one has passed. The program is then known to keep state.
const MOST_IN_VAIN_WITH_STATE: usize = 200;
/// A run that takes all of its time counts as so many.
const COST_OF_TIMEOUT: usize = 8;

/// By each test's name. None is a pass.
pub type Findings = HashMap<String, Option<Finding>>;

/// A suite, built with one program.
pub struct SuiteRunner<'a> {
    pub(super) machine: &'a Machine,
    pub(super) suite: &'a Suite,
    pub(super) plan: &'a Plan,
    pub(super) program: &'a Program,
    pub(super) staged: &'a Staged,
    /// No reference shows that the suite can be passed.
    pub(super) is_unproven: bool,
    planted_passed: Cell<bool>,
    may_lack_tool: Cell<bool>,
    /// Where what its runs gave is kept, if it is.
    store: Option<&'a Store>,
    /// For each test: the run that settled it, and what the framework said of it there.
    pub(super) settled_by: RefCell<HashMap<String, (Transcript, String)>>,
}

impl<'a> SuiteRunner<'a> {
    pub fn new(machine: &'a Machine, suite: &'a Suite, staged: &'a Staged) -> Self {
        let (plan, program) = (&staged.plan, &staged.program);
        Self {
            machine,
            suite,
            plan,
            program,
            staged,
            is_unproven: false,
            planted_passed: Cell::default(),
            may_lack_tool: Cell::default(),
            store: None,
            settled_by: RefCell::default(),
        }
    }

    pub fn keeping_in(self, store: Option<&'a Store>) -> Self {
        Self { store, ..self }
    }

    /// By the name of each test that was judged.
    pub fn transcripts(&self) -> Result<HashMap<String, Arc<Transcript>>> {
        let Some(store) = self.store else { return Ok(HashMap::new()) };
        let settled = self.settled_by.take().into_iter();
        settled.map(|(test, (run, said))| Ok((test, run.with_framework(store, &said)?.into()))).collect()
    }

    pub fn unproven_if(self, is_unproven: bool) -> Self {
        Self { is_unproven, ..self }
    }

    /// Whether the program may have made tests seem to pass, in the runs so far.
    pub fn tampering(&self) -> Option<Doubt> {
        let in_source = tampering::in_source(self.plan, &self.suite.framework.results);
        in_source.or_else(|| self.planted_passed.get().then(tampering::planted_test_passed))
    }

    /// With no `tests`, all of them.
    pub fn run(&'a self, tests: &[&String], limits: Limits) -> Result<SuiteRun<'a>> {
        self.run_with(CaseSettings { limits, ..(*self.suite.settings).clone() }, tests)
    }

    /// For a trivial test, which has no server to talk to.
    pub fn run_without_services(&'a self, limits: Limits) -> Result<SuiteRun<'a>> {
        self.run_with(CaseSettings { limits, network: None, ..(*self.suite.settings).clone() }, &[])
    }

    /// All the tests, by a warm start if each of `listed` passes there.
    pub fn run_all(&'a self, listed: &[String]) -> Result<SuiteRun<'a>> {
        let has_passed_all = |run: &SuiteRun| {
            let passed: HashSet<_> = run.passed().into_iter().collect();
            listed.iter().all(|test| passed.contains(test))
        };
        let settings = (*self.suite.settings).clone();
        self.with_run(settings, &[], |run| {
            let quick = run.quickly(self.machine, |outcome| self.read(outcome).ok().filter(has_passed_all));
            quick.map_or_else(|| self.read(run.outcome(self.machine)?), Ok)
        })
    }

    fn run_with(&'a self, settings: CaseSettings, tests: &[&String]) -> Result<SuiteRun<'a>> {
        self.with_run(settings, tests, |run| self.read(run.outcome(self.machine)?))
    }

    fn with_run<T>(&self, mut settings: CaseSettings, tests: &[&String], work: impl FnOnce(Run) -> T) -> T {
        let framework = &self.suite.framework;
        settings.env.insert("GABARITO_TESTS".into(), LISTING.into());
        let pattern = if let Results::Xml(pattern) = &framework.results { Some(pattern) } else { None };
        let is_named = |path: &Path| pattern.is_some_and(|pattern| pattern.matches(path));
        let gathers = pattern.map(|pattern| Gather {
            folder: pattern.folder(),
            is_named: &is_named,
            holding: "<testcase",
        });
        let listing: String = tests.iter().map(|test| format!("{test}\n")).collect();
        let files = vec![InputFile::plain(LISTING, listing)];
        let invocation = Invocation { settings: Arc::new(settings), input: Vec::new(), files };
        let has_log = framework.results == Results::Events;
        work(Run { has_log, gathers, ..Run::new(self.program, &invocation) })
    }

    fn read(&'a self, outcome: Outcome) -> Result<SuiteRun<'a>> {
        let own_words = |bytes: &[u8]| self.program.own_words(bytes.into());
        let results = match &self.suite.framework.results {
            Results::Events => results::read_events(&String::from_utf8_lossy(&own_words(&outcome.log))),
            Results::Gradescope => return Err(Fault::machine("an autograder is a trial of its own")),
            Results::Tap => results::read_tap(&String::from_utf8_lossy(&outcome.stdout)),
            Results::Xml(_) => {
                let files = outcome.written.iter().filter_map(Written::bytes);
                results::read_junit_xml(files.map(|file| text::clean(&own_words(file)).into_owned()))
            }
        };
        self.planted_passed.set(self.planted_passed.get() || results.planted_passed);
        self.require_tools(&outcome)?;
        let transcript = self.store.map(|store| Transcript::of_suite(store, &outcome)).transpose()?;
        Ok(SuiteRun { runner: self, results, outcome, transcript })
    }

    /// What a shell misses may be a function that its student did not write, and that must not stop a class. A
    /// reference tells the two apart. With none, the mark is held.
    fn require_tools(&self, outcome: &Outcome) -> Result<()> {
        let required =
            suite_tools::require(self.machine, &self.staged.plan.dependencies, self.suite, outcome);
        if self.plan.author == Author::Teacher || self.plan.language.name != SHELL {
            return required;
        }
        self.may_lack_tool.set(self.may_lack_tool.get() || (self.is_unproven && required.is_err()));
        Ok(())
    }

    /// Whether `test` fails alone just as it did among the others. That failure came from a plain start, so a quick
    /// one is enough here.
    fn fails_alike_alone(&'a self, test: &String, shared: &Finding) -> bool {
        let is_alike = |outcome| {
            let run = self.read(outcome).ok()?;
            let (name, alone) = run.failed().next()?;
            (name == test && alone.symptom == shared.symptom).then_some(())
        };
        let settings = (*self.suite.settings).clone();
        self.suite.framework.results == Results::Events
            && self.with_run(settings, &[test], |run| run.quickly(self.machine, is_alike)).is_some()
    }

    /// In a process of its own, if the framework can be told to.
    fn run_alone(&'a self, test: &String) -> Result<Option<SuiteRun<'a>>> {
        let mut run = None;
        for line in suite_tools::lines_for_one(self.suite, test)? {
            let settings = CaseSettings { shell: Some(line), ..(*self.suite.settings).clone() };
            if run.insert(self.run_with(settings, &[test])?).has_run(test) {
                break;
            }
        }
        if run.is_none() && self.suite.framework.results == Results::Events {
            return self.run(&[test], self.suite.settings.limits).map(Some);
        }
        Ok(run)
    }

    /// For each of `listed`, why it failed. A test is blamed only when it came first in its process, and so had the
    /// whole of each limit and a program that no other test had used.
    pub fn judge(&'a self, first: SuiteRun<'a>, listed: &[String]) -> Result<Findings> {
        let (server_end, is_explained) = (first.server_end(), first.crash_in_first_test().is_some());
        let mut settled = self.run_to_the_end(first, listed)?;
        let (mut findings, mut unsure) = (Findings::new(), Vec::new());
        for (test, how) in listed.iter().filter_map(|test| Some((test, settled.remove(test)?))) {
            match how {
                Settled::FailedAfterOthers(finding) => unsure.push((test, finding)),
                sure => drop(findings.insert(test.clone(), sure.finding())),
            }
        }
        findings.extend(self.run_apart(unsure, listed, server_end, is_explained)?);
        for finding in findings.values_mut().flatten().filter(|_| self.may_lack_tool.get()) {
            finding.doubt.get_or_insert_with(|| unproven_suite().into());
        }
        Ok(findings)
    }

    /// After a run that is cut short, the tests that are left run again.
    fn run_to_the_end<'l>(
        &'a self,
        first: SuiteRun<'a>,
        listed: &'l [String],
    ) -> Result<HashMap<&'l String, Settled>> {
        let (mut run, mut settled) = (first, HashMap::new());
        let mut pending: Vec<_> = listed.iter().collect();
        for round in 0.. {
            let before = pending.len();
            settled.extend(pending.iter().filter_map(|test| Some((*test, run.settle(test, listed)?))));
            // A rerun that settles nothing blames the test that was running: a framework that cannot leave out
            // the tests before it would never put it first.
            if round > 0
                && !pending.iter().any(|test| settled.contains_key(test))
                && let Some((Some(running), finding)) = run.interruption()
                && let Some(test) = pending.iter().find(|test| **test == running)
            {
                settled.insert(*test, Settled::Failed(finding));
            }
            pending.retain(|test| !settled.contains_key(test));
            let got_further = pending.len() < before || (round == 0 && run.has_begun());
            if pending.is_empty() || !got_further || self.suite.framework.results != Results::Events {
                break;
            }
            run = self.run(&pending, self.suite.settings.limits)?;
        }
        // The one that was running is lost in any case. The others may be right.
        let is_cut_short = pending.len() > 1 && (!run.has_exited() || !run.passed().is_empty());
        let died_in_a_call = pending.len() > 1 && run.died_in_a_call();
        for test in pending {
            let is_tried = run.outcome.end == End::NotBegun
                || (self.suite.framework.results == Results::Events
                    && self.suite.framework.run_one.is_none());
            let alone = if is_tried { None } else { self.run_alone(test)? };
            let is_untried = alone.is_none() && (died_in_a_call || (is_cut_short && !is_tried));
            let last = alone.as_ref().unwrap_or(&run);
            last.stand_for(test, last.results.notes.first());
            let mut finding =
                last.settle(test, listed).map_or_else(|| Some(last.unreported()), Settled::finding);
            if let Some(finding) = finding.as_mut().filter(|_| is_untried) {
                let (question, reason) = (say!("suite.cut-short-question"), say!("suite.cut-short"));
                finding.doubt.take_if(|known| known.cause == unproven_suite().cause);
                finding.doubt.get_or_insert(Doubt::too_low("suite-cut-short", question, reason).into());
            }
            settled.insert(test, finding.map_or(Settled::Passed, Settled::Failed));
        }
        Ok(settled)
    }

    /// Runs each of the tests that failed after others alone. Passing there counts, unless the server that
    /// they shared came to a `server_end`. That `is_explained` by a failing test that brings it about alone, but not if
    /// a passing one does so too.
    fn run_apart(
        &'a self,
        unsure: Vec<(&String, Finding)>,
        listed: &[String],
        server_end: Option<End>,
        mut is_explained: bool,
    ) -> Result<Findings> {
        let (mut passed_alone, mut quits_anyway) = (Vec::new(), false);
        let (mut findings, mut in_vain, mut keeps_state) = (Findings::new(), 0, false);
        for (test, mut shared) in one_of_each_kind_first(unsure) {
            let most = if keeps_state { MOST_IN_VAIN_WITH_STATE } else { MOST_IN_VAIN };
            if in_vain < most && self.fails_alike_alone(test, &shared) {
                in_vain += 1;
                findings.insert(test.clone(), Some(shared));
                continue;
            }
            let alone = if in_vain < most { self.run_alone(test)? } else { None };
            // A line that picks tests by a pattern may have left this one out.
            let told = alone.filter(|run| run.has_run(test));
            if told.is_none() && keeps_state && shared.doubt.is_none() {
                let (question, reason) = (say!("suite.not-apart-question"), say!("suite.not-apart"));
                shared.doubt = Some(Doubt::too_low("tests-not-run-apart", question, reason).into());
            }
            is_explained |= told.as_ref().and_then(|run| run.crash_in_first_test()) == server_end;
            let ends_alike = told.as_ref().is_some_and(|run| run.server_end() == server_end);
            let shared_run = self.settled_by.borrow().get(test).cloned();
            let finding = match told.and_then(|run| run.settle(test, listed)) {
                Some(Settled::Passed) => {
                    quits_anyway |= ends_alike;
                    passed_alone.push((test, shared, shared_run));
                    None
                }
                other => other.map_or(Some(shared), Settled::finding),
            };
            match &finding {
                None => keeps_state = true,
                Some(finding) if finding.verdict == Verdict::Timeout => in_vain += COST_OF_TIMEOUT,
                Some(_) => in_vain += 1,
            }
            findings.insert(test.clone(), finding);
        }
        let has_quit = server_end.is_some() && (quits_anyway || !is_explained);
        for (test, mut shared, shared_run) in passed_alone.into_iter().filter(|_| has_quit) {
            let (question, reason) = (say!("service.quit-question"), say!("service.quit-reason"));
            shared.add_sentence(say!("service.quit"));
            shared.doubt = Some(Doubt::too_low("server-quit", question, reason).into());
            self.settled_by.borrow_mut().extend(shared_run.map(|run| (test.clone(), run)));
            findings.insert(test.clone(), Some(shared));
        }
        Ok(findings)
    }
}

/// So that many failures of one test, with different values, cannot use up the runs that another needs.
fn one_of_each_kind_first(failures: Vec<(&String, Finding)>) -> Vec<(&String, Finding)> {
    let mut counts = HashMap::new();
    let place_among_its_kind = |(test, finding): (&String, &Finding)| {
        let words = format!("{test} {}", finding.message.words(Lang::En));
        let kind: String = words.chars().filter(|letter| letter.is_alphabetic()).collect();
        *counts.entry(kind).and_modify(|count| *count += 1).or_insert(0_usize)
    };
    let places: Vec<_> =
        failures.iter().map(|(test, finding)| (*test, finding)).map(place_among_its_kind).collect();
    places.into_iter().zip(failures).sorted_by_key(|(place, _)| *place).map(|(_, failure)| failure).collect()
}
