//! The program that trials are of. It is built only when the cache has no answer, and once for each way to start it.

use std::hash::Hash;
use std::sync::Arc;

use base::digest;
use base::fault::{Fault, Result, Unusable};
use base::finding::{BuildFailure, Cause, Finding};
use base::parallel::{Lazy, LazyMap};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::Cache;
use super::called_build::CalledBuild;
use super::code_builds::{CodeBuilder, CodeBuilds};
use super::setup::Setup;
use super::start::Start;
use super::{appended_build, served, suite_builds};
use crate::judge;
use crate::program::{self, Asked, Author, Build, Frame, Machine, Plan, Program, Renaming, Staged, Started};

/// What is asked of a program. Its fields are all that the answer depends on, beside the program itself.
pub trait Task: Hash {
    type Answer: Serialize + DeserializeOwned;

    /// Two runs may give two answers. Then the first that was kept stands for all, so that a rerun moves no mark.
    const VARIES: bool = false;

    fn run(&self, subject: &Subject) -> Result<Self::Answer>;

    /// Whether a later run may take this answer on trust.
    fn may_keep(_answer: &Self::Answer, _author: Author) -> bool {
        true
    }

    /// Of one that `VARIES`: a later run tries for a better answer, and this one stands until there is one.
    fn is_tentative(_answer: &Self::Answer) -> bool {
        false
    }
}

pub struct Subject {
    pub plan: Arc<Plan>,
    pub(super) setup: Arc<Setup>,
    cache: Cache,
    asked: Arc<Asked>,
    whole: Lazy<Build<Arc<Staged>>>,
    /// The marked functions that it defines, each as a program of its own.
    functions: Lazy<Vec<(String, Arc<Staged>)>>,
    alone: Lazy<Build<Frame>>,
    /// By whether the cases are hidden.
    with_code: LazyMap<bool, Arc<CodeBuilds>>,
    /// By the appended file's digest.
    with_appended: LazyMap<String, Started>,
    pub(super) with_exits_marked: LazyMap<String, Option<Arc<Staged>>>,
    /// By the suite's index.
    with_suite: LazyMap<usize, Started>,
}

impl Subject {
    pub(crate) fn new(setup: Arc<Setup>, plan: Plan) -> Result<Self> {
        let machine = &setup.machine;
        plan.dependencies.prepared(machine)?;
        let asked = Arc::new(setup.asked_of(&plan)?);
        let cache = match &setup.cache {
            None => Cache::default(),
            Some(folder) => {
                let seen = (machine.fingerprint()?, &setup.given, &asked, plan.fingerprint(machine)?);
                Cache::open(folder, &digest::of_hashed(&seen))?
            }
        };
        Ok(Self {
            plan: Arc::new(plan),
            setup,
            cache,
            asked,
            whole: Lazy::default(),
            functions: Lazy::default(),
            alone: Lazy::default(),
            with_code: LazyMap::default(),
            with_appended: LazyMap::default(),
            with_exits_marked: LazyMap::default(),
            with_suite: LazyMap::default(),
        })
    }

    /// Takes `program` for what its plan builds.
    pub(crate) fn already_built(self, program: Program) -> Self {
        Self { whole: Lazy::known(Build::Ready(Staged::plain(&self.plan, program))), ..self }
    }

    /// An `Err` is no answer at all, and is never kept.
    pub fn execute<T: Task>(&self, task: &T) -> Result<T::Answer> {
        let key = || Ok(digest::of_hashed(&(std::any::type_name::<T>(), task)));
        if let Some(known) = self.cache.get(key)? {
            return Ok(known);
        }
        let answer = task.run(self)?;
        // A run that was cut off may have passed for a failure on the way here.
        self.machine().require_not_cancelled()?;
        if T::may_keep(&answer, self.plan.author) {
            let suffix = if T::is_tentative(&answer) { " tentative" } else { "" };
            let key = || key().map(|key: String| format!("{key}{suffix}"));
            self.cache.put(key, &answer)?;
            if T::VARIES {
                return Ok(self.cache.reread().get(key)?.unwrap_or(answer));
            }
        }
        Ok(answer)
    }

    pub(super) fn machine(&self) -> &Machine {
        &self.setup.machine
    }

    pub(crate) fn start(&self, start: &Start) -> Result<Started> {
        if let Err(unusable) = self.require_language(start) {
            return Ok(Started::Refused((&BuildFailure::from(unusable)).into()));
        }
        match start {
            Start::Main => self.start_at_main(),
            Start::Function(name) => {
                Ok(match self.functions()?.iter().find(|(defined, _)| defined == name) {
                    Some((_, staged)) => Started::Ready(staged.clone()),
                    None => Started::Refused(Finding::new(
                        Cause::MissingFunction,
                        say!("call.missing", name = name),
                    )),
                })
            }
            Start::Code(cases, number) => {
                let build = || self.code_builder().build(cases, &|| self.alone()).map(Arc::new);
                let builds = self.with_code.get(cases.are_hidden, build)?;
                let started =
                    builds.get(number).ok_or_else(|| Fault::course("a case's input cannot be read"))?;
                let names = self.plan.names_for_callers(&self.setup.given.asked, |_| true);
                Ok(started.clone().with_variables(names.into_iter().chain(start.variable())))
            }
            Start::Suite(tests) if tests.suite.settings.serves_program() => {
                self.with_suite.get(tests.suite.index, || served::start(self, tests))
            }
            Start::Appended(file) => {
                self.with_appended.get(digest::of_hashed(file), || appended_build::start(self, file))
            }
            Start::Suite(tests) => {
                self.with_suite.get(tests.suite.index, || suite_builds::start(self, tests))
            }
        }
    }

    fn start_at_main(&self) -> Result<Started> {
        let is_called = self.setup.given.settings.is_called;
        match self.whole()? {
            Build::Ready(staged) => Ok(Started::Ready(staged.clone())),
            Build::Failed(failure) if is_called => Ok(Started::Refused(failure.into())),
            Build::Failed(BuildFailure { output, .. }) => {
                Err(Fault::machine(format!("a program that built before no longer does:\n{output}")))
            }
        }
    }

    /// A failure is the program's own: its tools and the exercise's command have been seen to work.
    pub(super) fn whole(&self) -> Result<&Build<Arc<Staged>>> {
        self.whole.get(|| {
            if self.plan.has_caller() {
                return Ok(self.build_with_client()?.map(Arc::new));
            }
            let built = self.build_by(|plan| program::build(self.machine(), plan))?;
            Ok(built.map(|program| Staged::plain(&self.plan, program)))
        })
    }

    fn build_with_client(&self) -> Result<Build<Staged>> {
        let called =
            CalledBuild { setup: &self.setup, plan: &self.plan, renaming: self.renaming(), gap_status: 1 };
        let first_try = |plan: &Plan| CalledBuild { plan, renaming: self.renaming(), ..called }.first_try();
        match self.build_by(first_try)? {
            Build::Failed(failure) => called.mend(&failure),
            ready => Ok(ready),
        }
    }

    pub(super) fn renaming(&self) -> Renaming {
        Renaming::new(self.asked.clone())
    }

    /// How its files build as a library, with nothing that calls them. A failure is the program's own.
    pub(super) fn alone(&self) -> Result<&Build<Frame>> {
        self.alone.get(|| {
            let mut built = self.build_by(|plan| CodeBuilder { plan, ..self.code_builder() }.find_frame())?;
            // Then the template may be what does not fit.
            if let Build::Failed(failure) = &mut built
                && self.plan.units.first().is_some_and(|main| main.outline.starts)
                && self.plan.language.build.is_some()
                && !self.plan.has_own_commands()
                && program::build(self.machine(), &self.plan)?.failure().is_none()
            {
                failure.doubt = Some(judge::doubt_of_misfit().into());
            }
            Ok(built)
        })
    }

    pub(super) fn build_by<T>(&self, build: impl Fn(&Plan) -> Result<Build<T>>) -> Result<Build<T>> {
        let built = build(&self.plan)?;
        if let Some(failure) = built.failure() {
            self.setup.require_working_build(&self.plan, failure, build)?;
        }
        Ok(built)
    }

    fn code_builder(&self) -> CodeBuilder<'_> {
        CodeBuilder { setup: &self.setup, plan: &self.plan, renaming: self.renaming() }
    }

    /// Empty where it is to be graded as a whole.
    pub(super) fn functions(&self) -> Result<&[(String, Arc<Staged>)]> {
        let find = || match (&self.setup.given.driver, self.whole()?) {
            (Some(driver), Build::Ready(whole)) => driver.functions_of(self.machine(), whole),
            _ => Ok(Vec::new()),
        };
        Ok(self.functions.get(find)?)
    }

    /// Code and tests are in a language, and can call only a program in one that mixes with it.
    pub(super) fn require_language(&self, start: &Start) -> Result<(), Unusable> {
        let (plan, settings) = (&self.plan, &self.setup.given.settings);
        let wanted = match start {
            Start::Main | Start::Function(_) => return Ok(()),
            Start::Code(..) => settings.language_of_code(),
            Start::Suite(tests) if tests.suite.settings.serves_program() => return Ok(()),
            Start::Appended(file) => {
                match settings.language.as_ref().or(settings.languages.of_name(&file.name)) {
                    None => return Ok(()),
                    known => known,
                }
            }
            Start::Suite(tests) => match &tests.suite.framework.language {
                Some(id) => settings.languages.get(id),
                None => return Ok(()),
            },
        };
        match wanted {
            Some(wanted) if !wanted.mixes_with(&plan.language) || plan.units.is_empty() => {
                Err(Unusable(say!("code.other-language", language = wanted.name.clone())))
            }
            None if plan.language.code.is_none() => Err(Unusable(say!("code.no-source"))),
            _ => Ok(()),
        }
    }
}
