//! The student's files and a suite's, in one folder: neither may take the place of the other.

use std::sync::Arc;

use base::paths;
use itertools::Itertools;
use sandbox::InputFile;
use syntax::{DefinitionKind, Unit, is_test_path, shebang};

use super::layout::Layout;
use super::plan::Plan;
use crate::course::{Framework, ProgramSettings};

/// Before the name of a student's file that was in the way of the tests. Python's importer knows it too.
const ASIDE: &str = "own-";
const PACKAGE_FILE: &str = "__init__.py";
/// A variable cannot hold the names of a whole library.
const MOST_LISTED: usize = 1000;

/// A suite's files, without a copy of what students hand in. The tests would run on that copy.
pub(super) fn without_solutions(files: &[InputFile], settings: &ProgramSettings) -> Vec<InputFile> {
    let has_tests = |folder: &str| {
        files
            .iter()
            .any(|file| paths::folder_of(&file.name) == folder && is_test_path(paths::name_of(&file.name)))
    };
    let is_solution = |path: &str| {
        let (name, folder) = (paths::name_of(path), paths::folder_of(path));
        let Some(language) = settings.languages.of_name(name) else { return false };
        let stands_for = |(index, source): (usize, &String)| {
            // The teacher may supply one of the later sources by naming it, and tests are always theirs.
            let may_be_supplied = (index > 0 && path == source) || is_test_path(name);
            // In a folder of its own, only an import that names that folder finds it.
            let is_apart = language.conventions().runs_top_level && path != source && !has_tests(folder);
            paths::name_of(source) == name && !may_be_supplied && !is_apart
        };
        let is_package_file = name == PACKAGE_FILE && !settings.sources.iter().any(|source| source == path);
        // A header is the teacher's to give, unless it is the program itself.
        let is_given = language.is_header(name)
            && settings.sources.first().is_none_or(|main| paths::name_of(main) != name);
        !is_given && !is_package_file && settings.sources.iter().enumerate().any(stands_for)
    };
    files.iter().filter(|file| !is_solution(&file.name)).cloned().collect()
}

/// The functions and types that `units` define.
pub fn names_defined(units: &[Unit]) -> Vec<String> {
    let all = units.iter().flat_map(|unit| &unit.outline.definitions);
    let named = all.filter(|found| found.outermost && found.kind != DefinitionKind::Value);
    named.map(|found| found.name.clone()).filter(|name| name != "main").unique().collect()
}

impl Plan {
    /// Takes out the student's own tests, and renames those of the program's files that `files` would displace.
    pub(super) fn make_room(
        &self,
        layout: &mut Layout,
        settings: &ProgramSettings,
        framework: &Framework,
        files: &[InputFile],
    ) {
        let is_in_the_way = |unit: &&Unit| {
            let (path, name) = (unit.path(), paths::name_of(unit.path()));
            if name == PACKAGE_FILE {
                return makes_package_of_tests(layout, path, settings, files);
            }
            let mut namesakes =
                files.iter().filter(|file| paths::name_of(&file.name).eq_ignore_ascii_case(name));
            let is_ignored = paths::endings(path).any(|ending| framework.ignores.matches(ending));
            let has_namesake = framework.project.is_none() && namesakes.any(|file| is_no_copy(unit, file));
            layout.is_among(path, &self.units) && (is_ignored || has_namesake)
        };
        let own = layout
            .units
            .iter()
            .filter(|unit| !layout.is_provided(unit.path()) && unit.path() != layout.chosen);
        let scripts = own.clone().filter(|unit| unit.language.conventions().runs_top_level);
        let in_the_way: Vec<_> = scripts.filter(is_in_the_way).map(|unit| unit.path().to_owned()).collect();
        // A line of the teacher's own may run every test that it finds.
        let is_own_test = |path: &&str| {
            let is_asked_for =
                settings.sources.iter().any(|source| paths::name_of(source) == paths::name_of(path));
            let finds_tests =
                (framework.language.is_none() || framework.builds_many_programs) && !self.is_as_is;
            finds_tests
                && is_test_path(paths::name_of(path))
                && !layout.is_among(path, &self.units)
                && !is_asked_for
        };
        let own_tests: Vec<_> = own.map(Unit::path).filter(is_own_test).map(String::from).collect();
        layout.remove_all(&own_tests);
        in_the_way.iter().for_each(|path| set_aside(layout, path));
    }

    /// With the variables that tell a reporter whose each file is. `asked` are the names that the reference defines.
    pub fn told_to_tests(
        mut self,
        settings: &ProgramSettings,
        files: &[InputFile],
        asked: &[String],
    ) -> Self {
        let is_asked = self.language.env.contains_key("GABARITO_HOME");
        if !is_asked && self.language.test_env.is_empty() && !self.language.conventions().runs_top_level {
            return self;
        }
        let (layout, home) = (&self.layout, &self.layout.home);
        let is_suites = |path: &str| {
            layout.is_provided(path) && files.iter().any(|file| paths::join(home, &file.name) == path)
        };
        let units = layout.units.iter().filter(|unit| !unit.path().contains("node_modules/"));
        let (tests, own): (Vec<_>, Vec<_>) = units.partition(|unit| is_suites(unit.path()));
        let listed = |units: &[&Unit]| {
            let units =
                units.iter().filter(|unit| unit.language.mixes_with(&self.language)).take(MOST_LISTED);
            units.map(|unit| paths::relative(unit.path(), home)).join("\n")
        };
        let main = paths::relative(&layout.chosen, home);
        let sources = settings.sources.iter().filter(|source| !is_suites(&paths::join(home, source)));
        let is_used = |name: &str| tests.iter().any(|test| has_name(test, name));
        let mut variables = self.names_for_callers(asked, is_used);
        variables.extend(
            [
                ("GABARITO_HOME", "{folder}".into()),
                ("GABARITO_SOURCES", [&main].into_iter().chain(sources).unique().join("\n")),
                ("GABARITO_MAIN", main.clone()),
                ("GABARITO_OWN_FILES", listed(&own)),
                ("GABARITO_TEST_FILES", listed(&tests)),
            ]
            .map(|(name, value)| (name.to_owned(), value)),
        );
        Arc::make_mut(&mut self.language).env.extend(variables);
        self
    }

    /// Variables with the names that a caller must take from the student, and those that it must not.
    pub fn names_for_callers(
        &self,
        asked: &[String],
        is_used: impl Fn(&str) -> bool,
    ) -> Vec<(String, String)> {
        let mut helpers = names_defined(&self.units);
        helpers.retain(|name| !asked.is_empty() && !asked.contains(name));
        let listed =
            |names: &[String]| names.iter().filter(|name| is_used(name)).take(MOST_LISTED).join("\n");
        vec![("GABARITO_ASKED".into(), listed(asked)), ("GABARITO_HELPERS".into(), listed(&helpers))]
    }

    /// An interpreter looks for imports beside what a link points to, so each run gets true copies of the scripts.
    pub fn with_scripts_copied(mut self) -> Self {
        let layout = &self.layout;
        let is_script = |unit: &&Unit| {
            let is_for_shell = unit.language.id == "shell" || unit.path().contains("node_modules/");
            let is_for_node = unit.language.tools.contains_key("node");
            let would_be_linked =
                is_for_node || unit.language.script || shebang(unit.source.text.as_bytes()).is_some();
            would_be_linked && !is_for_shell && paths::is_inside(unit.path(), &layout.home)
        };
        let copy = |unit: &Unit| {
            let (name, text) = (paths::relative(unit.path(), &layout.home), unit.source.text.as_str());
            InputFile { executable: text.starts_with("#!"), ..InputFile::plain(&name, text) }
        };
        let copies = layout.units.iter().filter(is_script).map(copy);
        self.provided = Arc::new(copies.chain(self.provided.iter().cloned()).collect());
        self
    }

    /// The student's files that are built into it, each with its path in the hand-in.
    pub fn own_members(&self) -> impl Iterator<Item = (&str, &Unit)> {
        self.member_units().filter_map(|unit| Some((self.layout.origins.get(unit.path())?.as_str(), unit)))
    }
}

/// Whether the student's file is a helper of their own, and not the course's file handed back.
fn is_no_copy(own: &Unit, teachers: &InputFile) -> bool {
    let theirs = Unit::new(own.path(), &own.language, teachers.bytes.as_deref().unwrap_or_default());
    own.outline.definitions.iter().any(|found| found.outermost && !theirs.defines(&found.name))
}

/// The tests would then be imported under another name, and from another folder.
fn makes_package_of_tests(
    layout: &Layout,
    path: &str,
    settings: &ProgramSettings,
    files: &[InputFile],
) -> bool {
    let folder = paths::folder_of(path);
    let is_inside = |name: &String| paths::is_inside(&paths::join(&layout.home, name), folder);
    let is_asked_for = settings.sources.iter().any(is_inside) && folder != layout.home;
    files.iter().any(|file| is_inside(&file.name)) && !is_asked_for
}

/// Imports that give its name in quotes follow it.
fn set_aside(layout: &mut Layout, path: &str) {
    let name = paths::name_of(path);
    let aside = format!("{ASIDE}{name}");
    layout.rename(path, &paths::beside(path, &aside));
    let importers = layout.units.iter_mut().filter(|unit| layout.origins.contains_key(unit.path()));
    for unit in importers.filter(|unit| unit.language.conventions().is_lisp) {
        for before in ["\"", "/"] {
            unit.source.text =
                unit.source.text.replace(&format!("{before}{name}\""), &format!("{before}{aside}\""));
        }
    }
}

fn has_name(unit: &Unit, name: &str) -> bool {
    let (text, signs) = (&unit.source.text, if unit.language.conventions().is_lisp { "_-?!*>" } else { "_" });
    let is_part = |letter: char| letter.is_alphanumeric() || signs.contains(letter);
    let mut places = text.match_indices(name);
    places.any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + name.len()..].starts_with(is_part))
}
