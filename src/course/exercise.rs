//! One exercise with its cases.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{
    GOLDEN_FILE, Globs, INPUT_FILE, PENDING_FILE, SETTINGS_FILE, STARTER_FOLDER, Settings, cases_flag,
    toml_file,
};
use crate::runner::Limits;
use crate::{files, golden, text};

pub struct Exercise {
    pub name: String,
    pub folder: PathBuf,
    pub settings: Settings,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub folder: PathBuf,
    /// An index into the settings' groups, if there are any.
    pub group: Option<usize>,
    pub hidden: bool,
    pub limits: Limits,
}

#[derive(Default)]
pub struct Selection {
    pub patterns: Globs,
    pub samples_only: bool,
}

impl Exercise {
    pub(super) fn load<'a>(
        root: &Path,
        name: &str,
        case_names: impl Iterator<Item = &'a String>,
    ) -> Result<Self> {
        let folder = root.join(name);
        let path = folder.join(SETTINGS_FILE);
        let mut settings: Settings = toml_file::load(&path)?;
        let starter = files::children(&folder.join(STARTER_FOLDER)).unwrap_or_default();
        settings.starter = starter.iter().filter_map(|file| files::read_text(file).ok()).collect();
        let case = |name: &String| Case {
            name: name.clone(),
            folder: root.join(name),
            group: settings.groups.iter().position(|group| group.cases.matches(name)),
            hidden: settings.hidden.matches(name),
            limits: settings.limits_of(name),
        };
        let mut cases: Vec<_> = case_names.map(case).collect();
        cases.sort_by_key(|case| case.group);
        let exercise = Self { name: name.into(), folder, settings, cases };
        exercise.validate().with_context(|| path.display().to_string())?;
        Ok(exercise)
    }

    /// A case outside the groups, or a group without cases, would silently change every mark.
    fn validate(&self) -> Result<()> {
        self.settings.validate()?;
        if let Some(case) =
            self.cases.iter().find(|case| case.group.is_none() && !self.settings.groups.is_empty())
        {
            bail!("the case {} is in no [[group]]; rename it, or add it to a group's `cases`", case.name);
        }
        for (index, group) in self.settings.groups.iter().enumerate() {
            let has_cases = self.cases.iter().any(|case| case.group == Some(index));
            ensure!(
                has_cases,
                "the group `{}` has no case of its own; mend its `cases`, or remove it",
                group.name
            );
        }
        Ok(())
    }

    pub fn root(&self) -> &Path {
        files::folder_of(&self.folder)
    }

    /// A pattern may leave out the exercise's name.
    pub fn select(&self, selection: &Selection) -> Vec<&Case> {
        let patterns = &selection.patterns;
        let named = |case: &&Case| {
            patterns.is_empty()
                || patterns.matches(&case.name)
                || patterns.matches(&case.name[self.name.len() + 1..])
        };
        let cases = if selection.samples_only { self.samples() } else { self.cases.iter().collect() };
        cases.into_iter().filter(named).collect()
    }

    /// Where the exercise names no samples, every case that is not hidden is one.
    pub fn samples(&self) -> Vec<&Case> {
        let samples = &self.settings.samples;
        self.cases
            .iter()
            .filter(|case| !case.hidden && (samples.is_empty() || samples.matches(&case.name)))
            .collect()
    }

    /// What the program gets: clean text, unless the exercise asks for raw bytes.
    pub fn input(&self, case: &Case) -> Result<Vec<u8>> {
        let bytes = files::read(&case.folder.join(INPUT_FILE))
            .with_context(|| format!("the case {} needs a file named `{INPUT_FILE}`", case.name))?;
        Ok(if self.settings.raw_input { bytes } else { text::clean(&bytes).into_owned().into_bytes() })
    }

    pub fn golden(&self, case: &Case) -> Result<Vec<u8>> {
        let path = case.folder.join(GOLDEN_FILE);
        let problem = match files::read(&path).map(|file| golden::decode(&file)) {
            Ok(Ok(bytes)) => return Ok(bytes),
            Ok(Err(damage)) => format!("is damaged: {damage}"),
            Err(_) if case.folder.join(PENDING_FILE).exists() => "still awaits review".into(),
            Err(_) if !path.exists() => "is missing".into(),
            Err(error) => return Err(error),
        };
        Err(anyhow!("the golden {} {problem}\n{}", path.display(), self.how_to_mend(case)))
    }

    pub fn how_to_mend(&self, case: &Case) -> String {
        let (name, course) = (text::shell_word(&case.name), cases_flag(self.root()));
        format!(
            "to mend it, run `{} bless --accept --case {name}{course}`, or `make review`",
            text::own_command()
        )
    }

    /// Every file under one of the exercise's subfolders, by its path from there.
    pub fn files_in(&self, subfolder: &str) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let folder = self.folder.join(subfolder);
        if folder.is_dir() { files::read_tree(&folder) } else { Ok(Vec::new()) }
    }

    /// The files and folders in one of the exercise's subfolders, such as `wrong`.
    pub fn listed_in(&self, subfolder: &str) -> Result<Vec<PathBuf>> {
        let folder = self.folder.join(subfolder);
        if folder.is_dir() { files::children(&folder) } else { Ok(Vec::new()) }
    }
}
