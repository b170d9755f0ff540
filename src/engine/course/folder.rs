//! Finding a course, and the exercises and cases in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::exercise::{Exercise, LoadedExercise};
use super::layout::{DEFAULT_FOLDER, SETTINGS_FILE};
use base::{files, text};
use sandbox::Runner;
use syntax::Languages;

pub struct Course {
    pub root: PathBuf,
    /// How reports name it.
    pub label: String,
    pub exercise_names: Vec<String>,
    /// The shipped ones, to which each exercise adds its own.
    pub languages: Languages,
    other_folders: Vec<String>,
    unpacked: Option<TempDir>,
}

impl Course {
    /// `folder`, else `./cases`, else the `bundled` files. Programs cannot read it.
    pub fn find(folder: Option<&Path>, bundled: &[(&str, &[u8])], runner: &Runner) -> Result<Self> {
        let default = Path::new(DEFAULT_FOLDER);
        runner.hide(default);
        let course = match folder.or(default.is_dir().then_some(default)) {
            Some(folder) => Self::open(folder)?,
            None => Self::unpack(bundled, runner)?,
        };
        ensure!(
            !course.exercise_names.is_empty(),
            "{} holds no exercise (a folder with an {SETTINGS_FILE}); name the course with --cases DIR, \
             or start one with `gabarito init NAME`",
            course.label
        );
        runner.close(&course.root)?;
        // A repository's history holds the goldens too.
        let real_root = course.root.canonicalize()?;
        let git = real_root.ancestors().map(|folder| folder.join(".git")).find(|git| git.is_dir());
        if let Some(git) = git.filter(|_| !course.is_embedded()) {
            runner.close(&git)?;
        }
        Ok(course)
    }

    fn unpack(bundled: &[(&str, &[u8])], runner: &Runner) -> Result<Self> {
        let unpacked = runner.temporary_folder()?;
        for (name, contents) in bundled {
            let path = unpacked.path().join(name);
            std::fs::create_dir_all(files::folder_of(&path))?;
            std::fs::write(path, contents)?;
        }
        let course = Self::open(unpacked.path())?;
        Ok(Self { label: "embedded".into(), unpacked: Some(unpacked), ..course })
    }

    pub fn open(root: &Path) -> Result<Self> {
        ensure!(root.is_dir(), "the course folder {} does not exist", root.display());
        let (mut exercise_names, mut other_folders) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(root).min_depth(1).max_depth(1).follow_links(true) {
            let entry = entry.with_context(|| format!("cannot walk {}", root.display()))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_dir() && !name.starts_with('.') && name != "node_modules" {
                let is_exercise = entry.path().join(SETTINGS_FILE).exists();
                if is_exercise { &mut exercise_names } else { &mut other_folders }.push(name);
            }
        }
        exercise_names.sort();
        other_folders.sort_by_cached_key(|name| natural_order(name));
        for (index, name) in exercise_names.iter().enumerate() {
            if let Some(longer) = exercise_names[index..].iter().find(|other| belongs_to(other, name)) {
                bail!(
                    "the exercises `{name}` and `{longer}` overlap, so a case could belong to either; rename one"
                );
            }
        }
        let label = root.display().to_string();
        let languages = Languages::shipped().clone();
        Ok(Self { root: root.into(), label, exercise_names, languages, other_folders, unpacked: None })
    }

    pub fn exercise(&self, name: &str) -> Result<Exercise> {
        let known = &self.exercise_names;
        let no_folder = "\nthere is no cases/ here; name your own course with --cases DIR";
        let (course, other_way) =
            if self.is_embedded() { ("the bundled course", no_folder) } else { (self.label.as_str(), "") };
        ensure!(
            known.iter().any(|known| known == name),
            "{course} has no exercise `{name}` (it has {}){}{other_way}",
            known.join(", "),
            text::suggestion(name, known.iter().map(String::as_str))
        );
        let case_names = self.other_folders.iter().filter(|folder| belongs_to(folder, name));
        LoadedExercise::load(&self.root, &self.languages, name, case_names)
    }

    /// The one named, or all.
    pub fn exercises(&self, name: Option<&str>) -> Result<Vec<Exercise>> {
        match name {
            Some(name) => Ok(vec![self.exercise(name)?]),
            None => self.exercise_names.iter().map(|name| self.exercise(name)).collect(),
        }
    }

    /// Folders that are neither an exercise nor a case of one.
    pub fn orphans(&self) -> impl Iterator<Item = &String> {
        let is_a_case = |folder: &str| self.exercise_names.iter().any(|name| belongs_to(folder, name));
        self.other_folders.iter().filter(move |folder| !is_a_case(folder))
    }

    /// An exercise or a folder that a new exercise called `name` would collide with.
    pub fn collision(&self, name: &str) -> Option<&String> {
        let shorter = self.exercise_names.iter().find(|known| belongs_to(name, known));
        let mut all = self.exercise_names.iter().chain(&self.other_folders);
        all.find(|folder| *folder == name || belongs_to(folder, name)).or(shorter)
    }

    pub fn is_embedded(&self) -> bool {
        self.unpacked.is_some()
    }

    pub fn require_writable(&self) -> Result<()> {
        ensure!(
            !self.is_embedded(),
            "this command writes to the course, and the one inside the binary is read-only; \
             run it beside a cases/ folder, or pass --cases DIR"
        );
        Ok(())
    }
}

fn belongs_to(folder: &str, exercise: &str) -> bool {
    folder.strip_prefix(exercise).is_some_and(|rest| rest.starts_with('-'))
}

/// Sorts `case-2` before `case-10`.
pub(super) fn natural_order(name: &str) -> (Vec<u8>, String) {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padded = runs.flat_map(|run| {
        let zeros = if run[0].is_ascii_digit() { 20usize.saturating_sub(run.len()) } else { 0 };
        std::iter::repeat_n(b'0', zeros).chain(run.iter().copied())
    });
    (padded.collect(), name.into())
}
