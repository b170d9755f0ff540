//! What the course brings to every trial of one of its programs.

use std::path::PathBuf;
use std::sync::Arc;

use base::digest::Digested;
use base::fault::{Fault, Result};
use base::finding::BuildFailure;
use base::parallel::Lazy;
use sandbox::InputFile;

use super::driver::Driver;
use crate::course::{ProgramSettings, RIGHT_FOLDER};
use crate::judge::Judge;
use crate::program::{self, Asked, Author, Build, Machine, Plan};
use crate::transcript::Store;

/// The part that can change an answer.
#[derive(Hash)]
pub struct Given {
    pub settings: Arc<ProgramSettings>,
    /// Those that come with its suites. A student's file may include one.
    pub headers: Vec<InputFile>,
    /// The functions and types that the reference defines, where cases call them.
    pub asked: Vec<String>,
    pub judge: Arc<Judge>,
    pub driver: Option<Arc<Driver>>,
}

pub struct Setup {
    pub machine: Machine,
    pub given: Digested<Given>,
    /// The exercise's. Two exercises may be given the same, and still have other files and right programs.
    pub folder: PathBuf,
    /// Where answers are kept, if they are.
    pub cache: Option<PathBuf>,
    /// Where transcripts are kept: within the cache, whose answers name them.
    pub store: Option<Store>,
    /// Plans the reference and the right examples. An answer depends only on the names that they define.
    pub plan_right_programs: Box<dyn Fn() -> Result<Vec<Plan>> + Send + Sync>,
    pub right_programs: Lazy<Vec<Plan>>,
}

impl Setup {
    /// Those that are in the language of `like`, the reference first.
    pub fn right_programs_like(&self, like: &Plan) -> Result<Vec<Plan>> {
        let all = self.right_programs.get(&self.plan_right_programs)?;
        Ok(all.iter().filter(|right| right.language.id == like.language.id).cloned().collect())
    }

    /// Nothing, unless the teacher's code calls `plan`.
    pub(super) fn asked_of(&self, plan: &Plan) -> Result<Asked> {
        let settings = &self.given.settings;
        if !(settings.is_called || plan.has_caller()) || !plan.language.calling().is_described() {
            return Ok(Asked::default());
        }
        let rights = self.right_programs.get(&self.plan_right_programs)?;
        Ok(Asked::new(plan, rights.iter().find(|right| right.language.mixes_with(&plan.language)), settings))
    }

    /// Before a failed build counts. A misspelt flag, a missing library or a broken provided file would fail every
    /// student, so `build` must be able to build something: a trivial program, the reference, or a right example.
    pub(super) fn require_working_build<T>(
        &self,
        plan: &Plan,
        failure: &BuildFailure,
        build: impl Fn(&Plan) -> Result<Build<T>>,
    ) -> Result<()> {
        program::try_language_of(&self.machine, plan)?;
        let settings = &self.given.settings;
        let has_provided = !settings.provided()?.is_empty();
        let takes_any_program = plan.own_build().is_some_and(program::names_program);
        let may_be_to_blame = (has_provided || takes_any_program) && plan.language.is_listed();
        if !may_be_to_blame || plan.author == Author::Teacher {
            return Ok(());
        }
        let programs = || {
            let sample = Plan::of_sample(&plan.language, settings.commands(Some(&plan.language)))?;
            Ok(sample.filter(|_| !has_provided).into_iter().chain(self.right_programs_like(plan)?).collect())
        };
        let attempt = |right: &Plan| Ok(build(right)?.failure().map(|failure| failure.output.clone()));
        let blame = |complaint: &str| {
            let what = plan.own_build().map_or("with its provided files, the exercise".into(), |line| {
                format!("the exercise's command `{line}`")
            });
            Fault::course(format!(
                "{what} builds no {} program that is known to be right, so no one is blamed; \
                 mend it, or put such a program in {RIGHT_FOLDER}/\n{}",
                plan.language.name,
                if has_provided { complaint } else { &failure.output }
            ))
        };
        let question = ("build", &self.folder, &self.given, &plan.language.id, std::any::type_name::<T>());
        self.machine.try_on_known_right(&question, programs, attempt, blame)
    }
}
