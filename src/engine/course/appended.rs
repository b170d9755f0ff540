//! `append`: a file of the teacher's, whose text is added to the end of the student's.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::handin::LARGEST_SOURCE;
use base::{files, text};

#[derive(Debug, Clone, Serialize, Hash)]
pub struct Appended {
    /// As the key gives it.
    pub name: String,
    /// Empty until it is [read](Self::read).
    pub text: String,
}

impl Appended {
    /// In the case's folder if it is there, and else in the exercise's.
    pub fn path(&self, case: &Path, exercise: &Path) -> PathBuf {
        Some(case.join(&self.name)).filter(|own| own.exists()).unwrap_or_else(|| exercise.join(&self.name))
    }

    pub(super) fn read(&mut self, case: &Path, exercise: &Path) -> Result<()> {
        let path = self.path(case, exercise);
        let (name, shown) = (text::visible(&self.name), path.display());
        ensure!(
            path.is_file(),
            "`append` names {name}, which is in neither {} nor {}; put it in one of them",
            case.display(),
            exercise.display()
        );
        let limit = text::format_size(LARGEST_SOURCE);
        ensure!(path.metadata()?.len() <= LARGEST_SOURCE, "{shown} is past the limit of {limit}; split it");
        self.text = text::clean(&files::read(&path)?).into_owned();
        Ok(())
    }
}
