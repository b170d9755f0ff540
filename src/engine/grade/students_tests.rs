//! A suite that the student wrote. It must pass on every right program, and earns a case for each wrong one that it fails.

use std::path::Path;
use std::sync::Arc;

use base::fault::Result;
use base::finding::{Cause, Finding};
use base::parallel::Lazy;
use base::{files, paths, text};
use itertools::Itertools;
use sandbox::InputFile;

use super::cases::without_a_run;
use super::grader::Grader;
use super::result::CaseResult;
use super::teachers;
use crate::course::{Case, Suite, WRONG_FOLDER};
use crate::handin::Handin;
use crate::trial::{Caught, OnRightProgram, OnWrongProgram, Passing, Subject, SuiteTests};

pub struct StudentsTests<'a> {
    grader: &'a Grader<'a>,
    suite: &'a Arc<Suite>,
    /// Or the name of a file that was not handed in.
    tests: Result<SuiteTests, &'a str>,
    /// On the right programs.
    passing: Lazy<Passing>,
}

/// The hand-in's file that stands for `name`: the nearest of that name, else its only test of that kind.
pub fn handed_in<'h>(handin: &'h Handin, suite: &Suite, name: &str) -> Option<&'h String> {
    let is_named = |path: &&String| paths::name_of(path).eq_ignore_ascii_case(paths::name_of(name));
    let named = handin.files.keys().filter(is_named);
    let nearest = named.min_by_key(|path| (paths::before(path, name).is_none(), path.len()));
    let is_alike = |path: &&String| {
        text::slug(&files::stem_of(path)).contains(&text::slug(&files::stem_of(name)))
            && files::extension_of(path) == files::extension_of(name)
    };
    let only_alike = handin.files.keys().filter(is_alike).exactly_one().ok();
    nearest.or(only_alike.filter(|_| suite.table.files.len() == 1))
}

/// pytest finds this one by its name, so no list of files would have it.
fn fixtures(handin: &Handin, suite: &Suite) -> Option<InputFile> {
    const NAME: &str = "conftest.py";
    let first = suite.table.files.first()?;
    let file = handin.files.get(&paths::beside(handed_in(handin, suite, first)?, NAME))?;
    Some(InputFile::plain(&paths::beside(first, NAME), &*file.bytes))
}

impl<'a> StudentsTests<'a> {
    pub fn new(grader: &'a Grader<'a>, suite: &'a Arc<Suite>, handin: &Handin) -> Result<Self> {
        let take = |name: &'a String| {
            let file = &handin.files[handed_in(handin, suite, name).ok_or(name.as_str())?];
            Ok(InputFile::plain(name, &*file.bytes))
        };
        let tests = match suite.table.files.iter().map(take).collect::<Result<Vec<_>, _>>() {
            Ok(mut own) => {
                own.extend(fixtures(handin, suite));
                Ok(SuiteTests::new(grader.machine, &grader.exercise.programs[suite.program], suite, &own)?)
            }
            Err(missing) => Err(missing),
        };
        Ok(Self { grader, suite, tests, passing: Lazy::default() })
    }

    pub fn are_handed_in(&self) -> bool {
        self.tests.is_ok()
    }

    /// The case passes if its wrong program is caught.
    pub fn try_to_catch(&self, case: &Case) -> Result<CaseResult> {
        // A broken course is exit 2 whatever was handed in.
        let (rights, wrong) =
            (self.grader.right_subjects(self.suite.program)?, self.grader.wrong_subject(case)?);
        let tests = match &self.tests {
            Ok(tests) => tests,
            Err(name) => {
                let message = say!("own-tests.missing", name = text::visible(name));
                return Ok(without_a_run(Some(Finding::with_blank_evidence(Cause::MissingFile, message))));
            }
        };
        let passing = match self.passing.get(|| passing_on_all(&rights, tests))? {
            Passing::All(passing) => passing,
            Passing::NotAll(finding, transcript) => {
                return Ok(CaseResult {
                    transcript: transcript.clone(),
                    ..without_a_run(Some(finding.clone()))
                });
            }
        };
        let (caught, transcript) = wrong.execute(&OnWrongProgram { tests, passing })?;
        let message = match caught {
            Caught::Yes => None,
            Caught::No => Some(say!("cause.not-caught")),
            Caught::Misfit => Some(say!("own-tests.misfit")),
        };
        let finding = message.map(|message| Finding::new(Cause::NotCaught, message));
        Ok(CaseResult { transcript, ..without_a_run(finding) })
    }
}

fn passing_on_all(rights: &[Subject], tests: &SuiteTests) -> Result<Passing> {
    let mut on_all = None;
    for right in rights {
        match right.execute(&OnRightProgram(tests))? {
            Passing::All(passed) => on_all.get_or_insert(passed.clone()).retain(|test| passed.contains(test)),
            failed => return Ok(failed),
        }
    }
    Ok(Passing::All(on_all.unwrap_or_default()))
}

impl Grader<'_> {
    /// The programs on which a student's tests must pass, the reference first.
    pub(super) fn right_subjects(&self, program: usize) -> Result<Arc<[Subject]>> {
        self.right_subjects.get(program, || {
            let path = self.exercise.programs[program].reference_path().map_or(Path::new(""), |path| path);
            let reference = teachers::plan_at(&self.planner, self.exercise, path, program)?;
            let plans = self.setup(program)?.right_programs_like(&reference)?;
            plans.into_iter().map(|plan| self.subject(plan)).collect()
        })
    }

    /// The one that a student's tests are to catch, to pass `case`.
    pub(super) fn wrong_subject(&self, case: &Case) -> Result<Arc<Subject>> {
        let name = case.short_name(&self.exercise.name);
        self.wrong_subjects.get((case.program, name.into()), || {
            let path = Path::new(WRONG_FOLDER).join(name);
            let plan = teachers::plan_at(&self.planner, self.exercise, &path, case.program)?;
            self.subject(plan).map(Arc::new)
        })
    }
}
