//! One run of a Gradescope autograder. It is a trial of its own, since its tests and their points are its to choose.

use std::sync::Arc;

use base::digest::Digested;
use base::fault::{Fault, Result};
use base::finding::{Cause, Doubt, Finding};
use base::{paths, text};
use itertools::Itertools;
use regex::{Regex, regex};
use sandbox::{End, InputFile, Job, Outcome};
use serde::{Deserialize, Serialize};

use super::start::SuiteTests;
use super::subject::{Subject, Task};
use crate::course::{CaseSettings, Invocation, text_of};
use crate::judge::{self, Scores};
use crate::program::{self, AUTOGRADER_FOLDER, Author, Program, RESULTS_FILE, Run, is_transient};
use crate::transcript::Transcript;

const NOTE_LINES: usize = 30;

#[derive(Hash)]
pub struct RunAutograder {
    pub tests: Arc<Digested<SuiteTests>>,
    /// As its metadata states them.
    pub total_points: String,
    /// Without them, the run shows what the autograder does by itself.
    pub has_students_files: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Autograded {
    /// Or why there are none.
    pub scores: Result<Scores, Box<Finding>>,
    /// How many times its results were written.
    pub writes: u32,
    /// What this machine may have cost the program.
    pub hindrance: Option<Box<Doubt>>,
    /// It spoke of a file, a tool or a package that is not there.
    pub missed_something: bool,
    /// A sign, in the hand-in's files, that it may not have earned its scores.
    pub tampering: Option<Doubt>,
    pub transcript: Option<Arc<Transcript>>,
}

impl Task for RunAutograder {
    type Answer = Autograded;

    fn run(&self, subject: &Subject) -> Result<Autograded> {
        let (suite, machine, plan) = (&self.tests.suite, subject.machine(), &subject.plan);
        let source = suite.autograder_source()?;
        program::interpreter_of(&source).iter().try_for_each(|name| machine.tool(name).map(drop))?;
        let mut submission = plan.as_submitted(&subject.setup.given.settings);
        submission.retain(|_| self.has_students_files);
        let outcome = self.run_line(subject, &source, &submission, &suite.framework.run)?;
        let mut scores = scores_in(&outcome, &suite.settings, subject);
        let failed = scores.iter().flat_map(|scores| &scores.tests).filter(|test| test.has_failed);
        let outputs = failed.map(|test| &test.output).chain(scores.iter().map(|scores| &scores.output));
        let said = outputs.map(String::as_str).chain([&*String::from_utf8_lossy(&outcome.stderr)]).join("\n");
        if !scores
            .as_ref()
            .is_ok_and(|own| own.total() > 0.0 && own.tests.iter().all(|test| !test.has_failed))
        {
            judge::require_suites_tools(machine, &plan.dependencies, suite, &outcome)?;
            self.require_module(subject, &source, &said)?;
        }
        let mut failure = Finding::new(Cause::FailedTest, said.clone().into());
        plan.doubt_failure(&machine.runner, &mut failure, &outcome, b"");
        if let Err(finding) = &mut scores {
            let printed =
                String::from_utf8_lossy(&[&outcome.stdout[..], &outcome.stderr].concat()).into_owned();
            let note = finding.evidence().teacher_note.get_or_insert_default();
            *note = format!("{note}\n{}", text::both_ends(&printed, NOTE_LINES)).trim().into();
        }
        let missing = regex!(
            r"No module named|Cannot find module|no package called|package \S+ does not exist|: (?:command )?not found|No such file or directory: '[\w+-]+'|cannot open shared object"
        );
        let store = subject.setup.store.as_ref();
        Ok(Autograded {
            scores,
            writes: outcome.times_written,
            hindrance: failure.doubt,
            missed_something: missing.is_match(&said),
            tampering: judge::tampering_in(&subject.setup.given.settings.sources, &submission, &source)
                .or_else(|| stand_in(&subject.setup.given.settings.sources, &submission, &source)),
            transcript: store.map(|store| Transcript::of_suite(store, &outcome)).transpose()?.map(Arc::new),
        })
    }

    fn may_keep(answer: &Autograded, _: Author) -> bool {
        answer.scores.is_ok() && !is_transient(answer.hindrance.as_deref())
    }
}

impl RunAutograder {
    fn run_line(
        &self,
        subject: &Subject,
        source: &[InputFile],
        submission: &[InputFile],
        line: &str,
    ) -> Result<Outcome> {
        let machine = subject.machine();
        let program = Program::of_autograder(machine, &subject.plan, source, submission, &self.total_points)?;
        let (shell, writes) = (Some(line.into()), vec![RESULTS_FILE.into()]);
        let settings = Arc::new(CaseSettings { shell, writes, ..(*self.tests.suite.settings).clone() });
        let invocation = Invocation { settings, input: Vec::new(), files: Vec::new() };
        Run::new(&program, &invocation).outcome_by(machine, |job| {
            machine.runner.run(&Job {
                folder_at: Some(AUTOGRADER_FOLDER),
                counted: Some(RESULTS_FILE),
                ..*job
            })
        })
    }

    /// One that `setup.sh` would have installed. A program can print those words too, so Python is asked again.
    fn require_module(&self, subject: &Subject, source: &[InputFile], said: &str) -> Result<()> {
        let Some(found) = regex!(r"No module named '(\w+)").captures(said) else { return Ok(()) };
        let (module, package) = (&found[1], found[1].replace('_', "-").to_lowercase());
        let lists = source.iter().filter_map(asked_of_pip).join(" ").replace('_', "-").to_lowercase();
        let mut words = lists.split(|c: char| c.is_whitespace() || "[<>=!~;\"'".contains(c));
        // A package such as `pillow` has no module of its own name, and to import that is the student's slip.
        let is_there = format!(
            "python3 -c 'import {module}' || python3 -c 'import importlib.metadata as m; m.version(\"{package}\")'"
        );
        let is_autograders = package == "gradescope-utils" || words.any(|word| word == package);
        if !is_autograders || self.run_line(subject, source, &[], &is_there)?.succeeded() {
            return Ok(());
        }
        Err(Fault::machine(format!(
            "the autograder needs the Python module `{module}`, so no one is blamed; \
             install it with `python3 -m pip install {package}`, or with the exercise's `prepare`"
        )))
    }
}

/// Its other words, such as `source` or those of a comment, may well be what a student imports by mistake.
fn asked_of_pip(file: &InputFile) -> Option<String> {
    let asked: &Regex = match file.name.as_str() {
        "setup.sh" => regex!(r"#.*|\bpip[\d.]* +install\b([^\n#&|]*)"),
        name if name.ends_with("requirements.txt") => regex!(r"(?m)^([^\n#]*)"),
        _ => return None,
    };
    let text = text_of(file)?.replace("\\\n", " ");
    let lines: Vec<_> = asked.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str())).collect();
    Some(lines.join(" "))
}

/// Where the hand-in lacks a file that was to replace one of the autograder's, that one is graded.
fn stand_in(sources: &[String], submission: &[InputFile], autograder: &[InputFile]) -> Option<Doubt> {
    let is_named = |file: &InputFile, name: &str| paths::name_of(&file.name) == paths::name_of(name);
    let is_stood_in_for = |name: &&String| {
        submission.iter().all(|file| file.name != **name)
            && autograder.iter().any(|file| is_named(file, name))
    };
    let reason = say!("autograder.stand-in", name = text::visible(sources.iter().find(is_stood_in_for)?));
    Some(Doubt::too_high("autograder-stand-in", say!("autograder.stand-in-question"), reason))
}

/// As on Gradescope, its exit status does not count, and a run that a limit ended has no results.
fn scores_in(outcome: &Outcome, settings: &CaseSettings, subject: &Subject) -> Result<Scores, Box<Finding>> {
    let mut finding = Finding::new(Cause::FailedTest, say!("autograder.no-results"));
    let cause = match (outcome.end, outcome.written[0].bytes()) {
        (End::Exited(_), Some(json)) => match Scores::read(&text::clean(json)) {
            Ok(scores) => return Ok(scores),
            Err(cause) => format!("{RESULTS_FILE} cannot be used: {cause}"),
        },
        (End::Exited(status), None) => {
            format!("it wrote no {RESULTS_FILE}, and its exit status was {status}")
        }
        _ => {
            finding = judge::judge_ending(outcome, settings, &subject.plan.language).unwrap_or(finding);
            "it was stopped".into()
        }
    };
    finding.evidence = None;
    finding.evidence().teacher_note = Some(cause);
    Err(finding.into())
}
