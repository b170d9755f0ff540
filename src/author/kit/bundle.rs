//! Files gathered in memory, to become a folder or a zip.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use zip::write::SimpleFileOptions;

use base::{files, golden, paths, text};
use engine::course::{
    CASE_FILE, Case, DEFAULT_FOLDER, Exercise, FILES_FOLDER, GOLDEN_FILE, INPUT_FILE, ProgramSettings,
    RIGHT_FOLDER, SETTINGS_FILE, STARTER_FOLDER, Suite, Tool, WRONG_FOLDER, golden_file, input_files,
    tests_file,
};
use engine::handin::File;
use engine::judge::Test;
use engine::program::{files_named_by, read_teachers};
use sandbox::InputFile;

#[derive(Default)]
pub struct Bundle {
    pub(super) files: BTreeMap<PathBuf, File>,
    pub warnings: Vec<String>,
}

impl Bundle {
    pub(super) fn add(&mut self, path: impl Into<PathBuf>, contents: impl AsRef<[u8]>) {
        self.files.insert(path.into(), File { bytes: contents.as_ref().into(), executable: false });
    }

    pub(super) fn add_executable(&mut self, path: impl Into<PathBuf>, contents: impl AsRef<[u8]>) {
        self.files.insert(path.into(), File { bytes: contents.as_ref().into(), executable: true });
    }

    pub(super) fn append(&mut self, path: &str, more: impl AsRef<[u8]>) {
        let earlier = self.files.get(Path::new(path)).map_or(&[][..], |file| &file.bytes);
        self.add(path, [earlier, more.as_ref()].concat());
    }

    pub fn names(&self) -> Vec<String> {
        self.files.keys().map(|name| text::visible(name.to_string_lossy().as_bytes())).collect()
    }

    pub(super) fn add_copies(&mut self, path: &Path, folder: &Path) -> Result<()> {
        for name in files::list_tree(folder)? {
            self.files.insert(path.join(&name), File::read(&folder.join(&name))?);
        }
        Ok(())
    }

    /// An empty folder gets a mark, since git and zip would drop it.
    pub(super) fn add_tree(&mut self, folder: &Path, tree: &[InputFile]) {
        for file in tree {
            let path = folder.join(&file.name);
            match &file.bytes {
                Some(bytes) if file.executable => self.add_executable(path, bytes),
                Some(bytes) => self.add(path, bytes),
                None if tree.iter().any(|other| paths::is_inside(&other.name, &file.name)) => {}
                None => self.add(path.join(".gitkeep"), ""),
            }
        }
    }

    /// [`Self::add_tree`], without replacing anything.
    pub(super) fn add_missing(&mut self, folder: &Path, tree: &[InputFile]) {
        let missing: Vec<_> =
            tree.iter().filter(|file| !self.files.contains_key(&folder.join(&file.name))).cloned().collect();
        self.add_tree(folder, &missing);
    }

    pub(super) fn add_settings(&mut self, exercise: &Exercise, keys: &toml::Table) -> Result<()> {
        self.add(in_course(&exercise.name).join(SETTINGS_FILE), toml::to_string_pretty(keys)?);
        // Grading tells untouched starter code by this copy.
        if exercise.folder.join(STARTER_FOLDER).is_dir() {
            self.add_named(exercise, STARTER_FOLDER.as_ref())?;
        }
        Ok(())
    }

    pub(super) fn add_cases(&mut self, exercise: &Exercise, cases: &[&Case]) -> Result<()> {
        for suite in &exercise.suites {
            if cases.iter().any(|case| case.is_in_suite(suite.index)) {
                self.add_suite(exercise, suite)?;
            }
        }
        cases.iter().filter(|case| case.suite.is_none()).try_for_each(|case| self.add_case(exercise, case))
    }

    /// A file or folder that the exercise's settings name, byte for byte.
    fn add_as_it_is(&mut self, exercise: &Exercise, path: &str) -> Result<()> {
        let place = place_of(exercise, path)?;
        let files = input_files::read_as(&exercise.folder.join(path), &files::name_of(&place))?;
        self.add_tree(files::folder_of(&place), &files);
        Ok(())
    }

    fn add_suite(&mut self, exercise: &Exercise, suite: &Suite) -> Result<()> {
        suite.paths().iter().try_for_each(|path| self.add_as_it_is(exercise, path))?;
        if suite.is_autograder() {
            return Ok(());
        }
        if !suite.is_students() {
            suite.tests()?;
            self.add(place_of(exercise, tests_file(suite.name()))?, files::read(&suite.golden_path())?);
            return Ok(());
        }
        let mut examples =
            [RIGHT_FOLDER, WRONG_FOLDER].into_iter().filter(|folder| exercise.folder.join(folder).is_dir());
        examples.try_for_each(|folder| self.add_named(exercise, folder.as_ref()))
    }

    fn add_case(&mut self, exercise: &Exercise, case: &Case) -> Result<()> {
        let (folder, test) = (in_course(&case.name), Test::of(case)?);
        let goldens = case.settings.outputs().into_iter().map(|output| golden_file(&output));
        let goldens = goldens.flat_map(|name| [golden::picture_file(name.as_ref()), name.into()]);
        let names = goldens.chain([GOLDEN_FILE, INPUT_FILE, CASE_FILE].map(PathBuf::from));
        for name in names.filter(|name| case.folder.join(name).exists()) {
            self.add(folder.join(&name), files::read(&case.folder.join(name))?);
        }
        if let Some(appended) = &case.settings.appended {
            let is_its_own = case.folder.join(&appended.name).exists();
            let owner = if is_its_own { &case.name } else { &exercise.name };
            self.add(in_course(owner).join(&appended.name), &appended.text);
        }
        self.add_tree(&folder.join(FILES_FOLDER), &test.invocation.files);
        Ok(())
    }

    /// A file or program that the exercise's settings name, with the files that it needs.
    pub(super) fn add_named(&mut self, exercise: &Exercise, path: &Path) -> Result<()> {
        let (source, place) = (exercise.folder.join(path), place_of(exercise, path)?);
        if source.is_dir() {
            return self.add_copies(&place, &source);
        }
        let needed =
            read_teachers(exercise, 0, path).with_context(|| format!("cannot read {}", source.display()))?;
        self.files.extend(needed.files.into_iter().map(|(name, file)| (place.with_file_name(name), file)));
        Ok(())
    }

    /// What grading needs of the exercise's folder: its driver, checker, interactor, provided files and rules' scripts.
    pub(super) fn add_judges(&mut self, exercise: &Exercise, cases: &[&Case]) -> Result<()> {
        for program in programs_of(exercise, cases) {
            for path in &program.project_paths {
                self.files.insert(place_of(exercise, path)?, File::read(&exercise.folder.join(path))?);
            }
            if let Some(folder) = &program.provided_folder {
                let place = place_of(exercise, folder.strip_prefix(&exercise.folder).unwrap_or(folder))?;
                self.add_tree(&place, program.provided()?);
                if program.provided()?.is_empty() {
                    self.add(place.join(".gitkeep"), "");
                }
            }
        }
        // The files of the exercise's own services are read when it loads, whichever cases use them.
        let of_exercise = exercise.defaults.services().iter().map(|service| &*service.files);
        let of_networks = cases.iter().flat_map(|case| case.settings.network_files()).chain(of_exercise);
        for path in of_networks.flat_map(|files| &files.paths).unique() {
            self.add_as_it_is(exercise, path)?;
        }
        let settings = &exercise.settings;
        let rule_lines = settings.rules.iter().flat_map(|rule| &rule.run);
        for name in rule_lines.flat_map(|line| files_named_by(exercise, line)) {
            self.files.insert(place_of(exercise, &name)?, File::read(&exercise.folder.join(&name))?);
        }
        let checker = settings.checker.as_ref().and_then(Tool::program);
        let mut judges = settings.driver.iter().chain(checker).chain(&settings.interactor);
        judges.try_for_each(|path| self.add_named(exercise, path))
    }

    /// An older kit could still hold a case that is hidden now, so the folder must be empty.
    pub fn write_folder(&self, folder: &Path) -> Result<()> {
        let in_use = std::fs::read_dir(folder)
            .is_ok_and(|entries| entries.flatten().any(|entry| entry.file_name() != ".git"));
        let mend = "empty it (.git may stay), or choose another";
        ensure!(!in_use, "{} is not empty, and nothing is overwritten; {mend}", folder.display());
        for (path, File { bytes, executable }) in &self.files {
            files::write(&folder.join(path), bytes)?;
            if *executable {
                files::make_executable(&folder.join(path))?;
            }
        }
        Ok(())
    }

    pub fn write_zip(&self, path: &Path) -> Result<()> {
        files::write(path, self.zipped()?)
    }

    pub fn zipped(&self) -> Result<Vec<u8>> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, File { bytes, executable }) in &self.files {
            let mode = if *executable { 0o755 } else { 0o644 };
            zip.start_file_from_path(name, SimpleFileOptions::default().unix_permissions(mode))?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// Those that some of `cases` run.
pub(super) fn programs_of<'a>(exercise: &'a Exercise, cases: &[&Case]) -> Vec<&'a ProgramSettings> {
    let programs = exercise.programs.iter().map(|program| &**program);
    programs.filter(|program| cases.iter().any(|case| case.program == program.index)).collect()
}

/// Where a path from the course's folder leads inside a bundle.
pub(super) fn in_course(path: impl AsRef<Path>) -> PathBuf {
    Path::new(DEFAULT_FOLDER).join(path)
}

/// Where a path of the exercise's settings leads inside a bundle.
fn place_of(exercise: &Exercise, path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = path.as_ref().to_string_lossy();
    paths::contained(&paths::join(&exercise.name, &path)).map(in_course).with_context(|| {
        format!("{path} lies outside the course's folder; move it in, so that it can be shipped")
    })
}
