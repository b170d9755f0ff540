//! A suite that the student wrote. It must pass on every right program, and earns a case for each wrong one that it fails.

use super::cache::Cache;
use super::code_builds::{CodeBuilder, Staged};
use super::grader::Grader;
use super::options::Options;
use super::result::CaseResult;
use crate::course::{Case, Suite};
use crate::handin::Handin;
use crate::program::Plan;
use base::fault::{Fault, Result};
use base::finding::{BuildFailure, Cause, Finding, Panel};
use base::messages::Message;
use base::parallel::Lazy;
use base::{digest, files, paths, text};
use sandbox::{End, InputFile, Limits};

pub struct StudentsTests<'a> {
    grader: &'a Grader<'a>,
    suite: &'a Suite,
    /// Or the name of one that was not handed in.
    files: Result<Vec<InputFile>, &'a str>,
    cache: Cache,
    /// The tests that pass on the right programs, or why the suite earns nothing.
    passing: Lazy<Result<Vec<String>, Finding>>,
}

/// The hand-in's file that stands for `name`: the nearest of that name, else its only test of that kind.
pub fn handed_in<'h>(handin: &'h Handin, suite: &Suite, name: &str) -> Option<&'h String> {
    let is_named = |path: &&String| paths::name_of(path).eq_ignore_ascii_case(paths::name_of(name));
    let named = handin
        .files
        .keys()
        .filter(is_named)
        .min_by_key(|path| (paths::before(path, name).is_none(), path.len()));
    let is_alike = |path: &&String| {
        text::slug(&files::stem_of(path)).contains(&text::slug(&files::stem_of(name)))
            && files::extension_of(path) == files::extension_of(name)
    };
    let alike: Vec<_> = handin.files.keys().filter(is_alike).collect();
    named.or(alike.first().copied().filter(|_| alike.len() == 1 && suite.table.files.len() == 1))
}

/// pytest finds this one by its name, so no list of files would have it.
fn fixtures(handin: &Handin, suite: &Suite) -> Option<InputFile> {
    const NAME: &str = "conftest.py";
    let first = suite.table.files.first()?;
    let file = handin.files.get(&paths::beside(handed_in(handin, suite, first)?, NAME))?;
    Some(InputFile::plain(&paths::beside(first, NAME), &*file.bytes))
}

fn with_blank_evidence(cause: Cause, message: Message) -> Finding {
    Finding { evidence: Some(Box::default()), ..Finding::new(cause, message) }
}

impl<'a> StudentsTests<'a> {
    pub fn new(grader: &'a Grader<'a>, suite: &'a Suite, handin: &Handin, options: Options) -> Result<Self> {
        let take = |name: &'a String| {
            let file = &handin.files[handed_in(handin, suite, name).ok_or(name.as_str())?];
            Ok(InputFile::plain(name, &*file.bytes))
        };
        let mut files: Result<Vec<_>, _> = suite.table.files.iter().map(take).collect();
        if let Ok(files) = &mut files {
            files.extend(fixtures(handin, suite));
        }
        let cache = match (options.cache, &files) {
            (Some((folder, grader_id)), Ok(files)) => {
                let texts = digest::of_parts(files.iter().filter_map(|file| file.bytes.as_ref()));
                Cache::open(folder, &digest::of_parts([grader_id, &grader.fingerprint(), &texts]))?
            }
            _ => Cache::default(),
        };
        Ok(Self { grader, suite, files, cache, passing: Lazy::default() })
    }

    pub fn are_handed_in(&self) -> bool {
        self.files.is_ok()
    }

    pub fn test(&self, case: &Case) -> Result<CaseResult> {
        let digest = self.grader.test_digest(case, None)?;
        let finding = self.cache.get_or(|| Ok(digest.clone()), || self.try_to_catch(case))?;
        Ok(CaseResult { finding, cost: Some(Default::default()), ..CaseResult::default() })
    }

    fn try_to_catch(&self, case: &Case) -> Result<Option<Finding>> {
        let passing = match self.passing.get(|| self.run_on_right_programs())? {
            Ok(passing) => passing,
            Err(finding) => return Ok(Some(finding.clone())),
        };
        let not_caught = |message| Ok(Some(Finding::new(Cause::NotCaught, message)));
        let Ok(staged) = self.build(&self.grader.wrong_program(case)?)? else {
            return not_caught(say!("own-tests.misfit"));
        };
        // Ample, so that tests which are merely slow catch nothing.
        let limits = self.suite.settings.limits;
        let limits =
            Limits { cpu: limits.cpu * 2, wall: limits.wall * 2, memory: limits.memory * 2, ..limits };
        let runner = staged.runner(self.grader, self.suite);
        let run = runner.run(&[], limits)?;
        let (passed, has_exited) = (run.passed(), matches!(run.outcome.end, End::Exited(_)));
        match passing.iter().all(|test| passed.contains(test)) {
            true => not_caught(say!("cause.not-caught")),
            false if has_exited && !run.has_started() => not_caught(say!("own-tests.misfit")),
            false => Ok(None),
        }
    }

    fn run_on_right_programs(&self) -> Result<Result<Vec<String>, Finding>> {
        if let Err(name) = self.files {
            let message = say!("own-tests.missing", name = text::visible(name));
            return Ok(Err(with_blank_evidence(Cause::MissingFile, message)));
        }
        let mut passing = None;
        for plan in self.grader.right_programs(self.suite)? {
            match self.run_on_right(&plan)? {
                Ok(passed) => passing.get_or_insert(passed.clone()).retain(|test| passed.contains(test)),
                Err(finding) => return Ok(Err(finding)),
            }
        }
        Ok(Ok(passing.unwrap_or_default()))
    }

    /// A traceback or a compiler would quote the right program, so little of what they say is passed on.
    fn run_on_right(&self, plan: &Plan) -> Result<Result<Vec<String>, Finding>> {
        let staged = match self.build(plan)? {
            Ok(staged) => staged,
            Err(failure) => return Ok(Err(self.unbuilt(&failure))),
        };
        let runner = staged.runner(self.grader, self.suite);
        let run = runner.run(&[], self.suite.settings.limits)?;
        if !run.has_started() {
            self.grader.try_framework(self.suite)?;
        }
        let failed = run.failed().next().map(|(name, finding)| (Some(name), finding));
        let Some((name, finding)) = failed.or_else(|| run.interruption()) else {
            return Ok(Ok(run.passed()));
        };
        let opening = name.map_or(say!("own-tests.must-pass"), |name| {
            say!("own-tests.must-pass-named", name = text::brief(name, 100))
        });
        Ok(Err(with_blank_evidence(Cause::FailedTest, opening.then(finding.message))))
    }

    fn unbuilt(&self, failure: &BuildFailure) -> Finding {
        let is_of_tests = |line: &&str| {
            self.suite.table.files.iter().any(|name| line.contains(paths::name_of(name)))
                || line.contains("Error: ")
                || line.contains("undefined reference")
        };
        let said = failure.said.lines().filter(is_of_tests).collect::<Vec<_>>().join("\n");
        let mut finding = Finding::new(Cause::BuildFailed, say!("own-tests.unbuilt"));
        finding.evidence().panels.push(Panel::new(say!("panel.compiler"), said.as_bytes()));
        finding
    }

    /// A failure is the tests' own, since the teacher's program builds without them.
    fn build(&self, plan: &Plan) -> Result<Result<Staged, BuildFailure>> {
        let own = self.files.as_deref().unwrap_or_default();
        let built = self.grader.build_suite(plan, self.suite, &[own, self.suite.files()?].concat())?;
        if built.is_err()
            && let Err(failure) = CodeBuilder::new(plan, self.suite.program).alone(self.grader)?
        {
            return Err(Fault::course(format!("cannot build {}: {failure}", plan.main_file)));
        }
        Ok(built)
    }
}
