//! What a framework compiles once for all students, such as its own `main`. No student's file has a part in it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use base::fault::{Blame, Fault, Result};
use base::{digest, files};

use super::setup::Setup;
use crate::course::{Commands, Framework, Suite};
use crate::program::{self, Build, PRECOMPILED, Plan};

impl Setup {
    /// `None` if the suite's framework has no `precompile`.
    pub(super) fn precompiled(&self, suite: &Suite) -> Result<Option<Arc<[u8]>>> {
        let (framework, settings) = (&suite.framework, &self.given.settings);
        let language = framework.language_among(&settings.languages);
        let Some((line, language)) = framework.precompile.as_ref().zip(language) else { return Ok(None) };
        let Some(sample) = Plan::of_sample(language, Commands::default())? else { return Ok(None) };
        let given = suite.files()?.iter().chain(settings.provided()?.iter());
        let own_files: Vec<_> = given.filter(|file| framework.owns(&file.name)).cloned().collect();
        let alone = Framework { build: Some(line.clone()), run: "true".into(), ..framework.clone() };
        let plan = sample.with_tests(settings, &alone, &own_files);
        let key = digest::of_parts([self.machine.fingerprint()?, plan.fingerprint(&self.machine)?]);
        // A server has a new machine for each grading, so its cache keeps the file too.
        let kept = self.cache.as_ref().map(|cache| cache.join(format!("precompiled-{key}")));
        let compile = || {
            if let Some(known) = kept.as_ref().and_then(|path| files::read(path).ok()) {
                return Ok(known.into());
            }
            let made = self.compile_once(&plan)?;
            kept.iter().try_for_each(|path| files::write_durably(path, &made)).blame_machine()?;
            Ok(made.into())
        };
        self.machine.precompiled.get(key, compile).map(Some)
    }

    fn compile_once(&self, plan: &Plan) -> Result<Vec<u8>> {
        let program = match program::build(&self.machine, plan)? {
            Build::Ready(program) => program,
            Build::Failed(failure) => return Err(Fault::machine(failure.output)),
        };
        let made = files::read(&program.folder().unwrap_or(Path::new("")).join(PRECOMPILED));
        made.context("the framework's `precompile` must write {support}/precompiled").blame_course()
    }
}
