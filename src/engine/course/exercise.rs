//! One exercise, with its programs and cases.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use toml::Table;

use super::case::Case;
use super::case_settings::CaseSettings;
use super::choices::{Delivery, Scoring, Tool};
use super::framework::Results;
use super::layers::{self, Layers};
use super::layout::{CASE_FILE, WRONG_FOLDER};
use super::network::FilesRead;
use super::program_settings::ProgramSettings;
use super::settings::{Group, Settings};
use super::suite::Suite;
use super::toml_file::{TomlFile, from_table};
use super::units::{Amount, Globs};
use super::validation;
use base::files;
use syntax::{Language, Languages};

const OTHER_CASES_GROUP: &str = "cases";

/// It never changes once it is loaded, and its clones share it.
#[derive(Clone)]
pub struct Exercise(Arc<LoadedExercise>);

pub struct LoadedExercise {
    pub name: String,
    pub folder: PathBuf,
    pub settings: Settings,
    pub languages: Languages,
    /// Never empty.
    pub programs: Vec<Arc<ProgramSettings>>,
    /// For a case that sets nothing itself.
    pub defaults: Arc<CaseSettings>,
    pub cases: Vec<Case>,
    pub suites: Vec<Arc<Suite>>,
    pub(super) layers: Layers,
    files_read: FilesRead,
}

#[derive(Default)]
pub struct Selection {
    pub patterns: Globs,
    pub samples_only: bool,
}

impl std::ops::Deref for Exercise {
    type Target = LoadedExercise;

    fn deref(&self) -> &LoadedExercise {
        &self.0
    }
}

impl LoadedExercise {
    pub(super) fn load<'a>(
        root: &Path,
        shipped: &Languages,
        name: &str,
        case_names: impl Iterator<Item = &'a String>,
    ) -> Result<Exercise> {
        let (folder, case_names) = (root.join(name), case_names.collect::<Vec<_>>());
        let mut layers = Layers::read(root, &folder)?;
        drop_inherited_groups_without_cases(&mut layers, &case_names)?;
        let mut settings: Settings = from_table(&layers.merged)?;
        // An autograder finds and builds the program by itself.
        settings.as_is |= case_names.is_empty()
            && !settings.suites.is_empty()
            && settings.suites.iter().all(|suite| suite.results == Some(Results::Gradescope));
        let languages = validation::declared_languages(shipped, &settings, &layers)?;
        let program = |table| Arc::new(ProgramSettings::new(name, &folder, &settings, table, &languages));
        let mut programs: Vec<_> = settings.programs.iter().map(Some).map(program).collect();
        if programs.is_empty() {
            programs.push(program(None));
        }
        let mut defaults: CaseSettings = from_table::<Settings>(&layers.case_defaults())?.into();
        let files_read = FilesRead::default();
        defaults.load_network(&folder, &files_read).map_err(|(key, cause)| layers.error(&[key], cause))?;
        let mut exercise = Self {
            name: name.into(),
            folder,
            settings,
            languages,
            programs,
            defaults: Arc::new(defaults),
            files_read,
            cases: Vec::new(),
            suites: Vec::new(),
            layers,
        };
        exercise.cases = case_names.iter().map(|name| exercise.load_case(name)).collect::<Result<_>>()?;
        exercise.load_suites()?;
        exercise.cases.sort_by_key(|case| case.group);
        for (index, program) in exercise.programs.iter_mut().filter_map(Arc::get_mut).enumerate() {
            program.learn_from_cases(exercise.cases.iter().filter(|case| case.program == index));
        }
        validation::check_exercise(&exercise)?;
        super::scale::check(&exercise)?;
        exercise.share_out_points();
        Ok(Exercise(Arc::new(exercise)))
    }

    fn load_case(&self, name: &str) -> Result<Case> {
        let folder = self.root().join(name);
        let Some(program) = self.program_of(name) else {
            let cause =
                format!("the case {name} is of no [[program]]; rename it, or add it to a program's `cases`");
            return Err(self.layers.error(&["program", "0"], cause));
        };
        let mut settings = self.settings_of(name, &folder.join(CASE_FILE))?;
        if settings.appended.is_some()
            && let Some(appended) = &mut Arc::make_mut(&mut settings).appended
        {
            appended.read(&folder, &self.folder)?;
        }
        let code = self.programs[program].language_of_code().and_then(|language| language.code.as_ref());
        if let Some(code) = code.filter(|_| settings.delivery == Delivery::Code) {
            Arc::make_mut(&mut settings).allow_to_start(Duration::from_secs(code.start_seconds.into()));
        }
        let group = self.settings.groups.iter().position(|group| group.cases.matches(name));
        super::scale::adapt(&mut settings, group.map(|index| &self.settings.groups[index]), &folder)?;
        Ok(Case {
            name: name.into(),
            group,
            program,
            hidden: self.settings.hidden.matches(name),
            share: 0.0,
            settings,
            folder,
            suite: None,
        })
    }

    /// Each becomes a group of cases. Beside them, the cases that are in no group make one.
    fn load_suites(&mut self) -> Result<()> {
        if !self.settings.suites.is_empty() && self.settings.groups.is_empty() && !self.cases.is_empty() {
            let weight = self.cases.iter().all(|case| case.settings.weight == 0.0).then_some(Amount(0.0));
            self.settings.groups.push(Group::implied(OTHER_CASES_GROUP, weight, Scoring::default()));
            self.cases.iter_mut().for_each(|case| case.group = Some(0));
        }
        for index in 0..self.settings.suites.len() {
            let suite = Arc::new(
                Suite::load(index, &self.settings, &self.layers, &self.folder)?.in_network_of(&self.defaults),
            );
            validation::check_suite(&suite, self)?;
            let tests = self.tests_of(&suite)?;
            let names: Vec<_> = tests.iter().map(|test| suite.case_name(test)).collect();
            let weights = match suite.points_of(&tests, &suite.reported_points) {
                // The list of tests may be what is out of date. The suite says so when it is run.
                Err(_) if !suite.is_students() => vec![1.0; tests.len()],
                weights => weights?,
            };
            // Its files hold all its tests, so they can be kept from students only together.
            let hidden = suite.table.hidden
                || suite.is_autograder()
                || names.iter().any(|name| self.settings.hidden.matches(name));
            self.cases.extend(names.into_iter().zip(weights).map(|(name, weight)| Case {
                name,
                folder: self.folder.clone(),
                group: Some(self.settings.groups.len()),
                program: suite.program,
                hidden,
                share: 0.0,
                settings: Arc::new(CaseSettings { weight, ..(*suite.settings).clone() }),
                suite: Some(suite.clone()),
            }));
            self.settings.groups.push(Group::implied(suite.name(), suite.table.weight, suite.table.scoring));
            self.suites.push(suite);
        }
        Ok(())
    }

    /// A suite with no list yet has one case, which says so when it is run. One that students write has a case for
    /// each program that it is to catch.
    fn tests_of(&self, suite: &Suite) -> Result<Vec<String>> {
        if !suite.is_students() {
            return Ok(if suite.listed().is_empty() { vec!["*".into()] } else { suite.listed().to_vec() });
        }
        let examples = self.listed_in(WRONG_FOLDER)?.into_iter().filter(|path| self.is_example(path));
        let mut names: Vec<_> = examples.map(files::name_of).collect();
        let chosen = &suite.table.wrong;
        let refuse =
            |key, cause: String| Err(self.layers.error(&["suite", &suite.index.to_string(), key], cause));
        if let Some(pattern) = chosen.unmatched(names.iter().map(String::as_str)).first() {
            return refuse("wrong", format!("\"{pattern}\" matches nothing in {WRONG_FOLDER}/; mend it"));
        }
        names.retain(|name| chosen.is_empty() || chosen.matches(name));
        if names.is_empty() {
            let cause = format!("students' tests need programs to catch; put some in {WRONG_FOLDER}/");
            return refuse("written_by", cause);
        }
        Ok(names)
    }

    fn settings_of(&self, case: &str, path: &Path) -> Result<Arc<CaseSettings>> {
        let limit_tables = self.settings.case_limits.iter().enumerate();
        let matching = limit_tables.filter(|(_, table)| table.cases.matches(case));
        let mut nearer: Vec<_> = matching.map(|(index, _)| self.layers.limit_table(index)).collect();
        let file = path.exists().then(|| TomlFile::read(path)).transpose()?;
        nearer.extend(file.as_ref().map(layers::case_keys).transpose()?);
        let Some(nearest) = nearer.last() else { return Ok(self.defaults.clone()) };
        let mut keys = self.layers.case_defaults();
        nearer.iter().for_each(|table| layers::overlay(&mut keys, table));
        let mut settings: CaseSettings = from_table::<Settings>(&keys)?.into();
        let of_network = settings.load_network(&self.folder, &self.files_read).err();
        let objection =
            validation::idle_key(nearest, &[&settings]).or(validation::clash(&settings)).or(of_network);
        if let Some((file, (key, cause))) = file.zip(objection) {
            return Err(file.error(&[key], cause));
        }
        Ok(Arc::new(settings))
    }

    /// The points go to the groups by their weights, and within a group to its cases by theirs.
    fn share_out_points(&mut self) {
        let groups = &self.settings.groups;
        let weight_of = |group: Option<usize>| group.map_or(1.0, |index| groups[index].weight());
        let all_groups: f64 =
            if groups.is_empty() { 1.0 } else { groups.iter().map(|group| group.weight()).sum() };
        for cases in self.cases.chunk_by_mut(|a, b| a.group == b.group) {
            let all_cases: f64 = cases.iter().map(|case| case.settings.weight).sum();
            for case in cases.iter_mut().filter(|_| all_cases > 0.0) {
                case.share = weight_of(case.group) / all_groups * case.settings.weight / all_cases;
            }
        }
    }

    /// The program that a case of this name is for.
    pub fn program_of(&self, case: &str) -> Option<usize> {
        let tables = &self.settings.programs;
        if tables.is_empty() { Some(0) } else { tables.iter().position(|table| table.cases.matches(case)) }
    }

    pub fn case_patterns_of(&self, program: usize) -> impl Iterator<Item = &String> {
        self.settings.programs.get(program).into_iter().flat_map(|table| &table.cases.patterns)
    }

    /// The files and folders that its settings name.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let Settings { checker, driver, interactor, .. } = &self.settings;
        let of_programs =
            self.programs.iter().flat_map(|own| [&own.reference, &own.generator, &own.validator]);
        let tools =
            of_programs.chain([checker]).flatten().filter_map(Tool::program).chain(driver).chain(interactor);
        let provided = self.programs.iter().filter_map(|program| program.provided_folder.clone());
        let of_suites = self.suites.iter().flat_map(|suite| suite.paths()).map(|path| self.folder.join(path));
        let of_projects = self.programs.iter().flat_map(|program| &program.project_paths);
        let of_networks = self.cases.iter().flat_map(|case| case.settings.network_files());
        let of_networks =
            of_networks.flat_map(|files| &files.paths).unique().map(|path| self.folder.join(path));
        tools
            .chain(of_projects)
            .map(|path| self.folder.join(path))
            .chain(of_networks)
            .chain(provided)
            .chain(of_suites)
            .collect()
    }

    pub fn root(&self) -> &Path {
        files::folder_of(&self.folder)
    }

    /// Its `exercise.toml`, with what it inherits from the course filled in.
    pub fn keys(&self) -> &Table {
        &self.layers.merged
    }

    pub fn is_inherited(&self, key: &str) -> bool {
        self.layers.is_inherited(key)
    }

    /// Those with a `[language.NAME]` table.
    pub fn declared_languages(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.settings.language.keys().filter_map(|id| self.languages.get(id))
    }

    pub fn has_reference(&self) -> bool {
        self.programs.iter().any(|program| program.reference.is_some())
    }

    /// A pattern may leave out the exercise's name.
    pub fn select(&self, selection: &Selection) -> Vec<&Case> {
        let patterns = &selection.patterns;
        let named = |case: &&Case| {
            patterns.is_empty()
                || patterns.patterns.contains(&case.name)
                || patterns.matches(&case.name)
                || patterns.matches(case.short_name(&self.name))
        };
        let cases = if selection.samples_only { self.samples() } else { self.cases.iter().collect() };
        cases.into_iter().filter(named).collect()
    }

    /// Where the exercise names no samples, every case that is not hidden is one.
    pub fn samples(&self) -> Vec<&Case> {
        let samples = &self.settings.samples;
        let names_none = samples.is_empty()
            || (self.is_inherited("samples") && !self.cases.iter().any(|case| samples.matches(&case.name)));
        self.cases.iter().filter(|case| !case.hidden && (names_none || samples.matches(&case.name))).collect()
    }

    /// Every file under one of the exercise's subfolders, by its path from there.
    pub fn files_in(&self, subfolder: &str) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let folder = self.folder.join(subfolder);
        if folder.is_dir() { files::read_tree(&folder) } else { Ok(Vec::new()) }
    }

    /// Whether an entry of `right/` or `wrong/` is a program, and no header or note beside one.
    pub fn is_example(&self, path: &Path) -> bool {
        let (name, is_header) = (files::name_of(path), |name: &str| self.languages.is_header(name));
        let asks_for_header =
            self.programs.iter().any(|program| program.wanted_file().is_some_and(is_header));
        (asks_for_header || !is_header(&name))
            && files::extension_of(path) != "md"
            && !matches!(&*name, "compiled" | "__pycache__")
    }

    /// The files and folders in one of the exercise's subfolders, such as `wrong`.
    pub fn listed_in(&self, subfolder: &str) -> Result<Vec<PathBuf>> {
        let folder = self.folder.join(subfolder);
        if folder.is_dir() { files::children(&folder) } else { Ok(Vec::new()) }
    }
}

/// A course's groups are for all its exercises, and not every one has cases of each kind.
fn drop_inherited_groups_without_cases(layers: &mut Layers, case_names: &[&String]) -> Result<()> {
    if !layers.is_inherited("group") || !layers.merged.contains_key("group") {
        return Ok(());
    }
    let groups = from_table::<Settings>(&layers.merged)?.groups;
    let group_of = |name: &&String| groups.iter().position(|group| group.cases.matches(name));
    let used: Vec<_> = case_names.iter().filter_map(group_of).collect();
    if let Some(toml::Value::Array(tables)) = layers.merged.get_mut("group") {
        let numbered = std::mem::take(tables).into_iter().enumerate();
        *tables = numbered.filter(|(index, _)| used.contains(index)).map(|(_, table)| table).collect();
    }
    Ok(())
}
