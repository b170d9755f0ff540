//! A program under a suite's tests.

use super::beside_tests::without_solutions;
use super::fitting;
use super::layout::Layout;
use super::library::{Caller, Library};
use super::plan::Plan;
use crate::course::{Framework, ProgramSettings};
use base::{paths, text};
use itertools::Itertools;
use sandbox::InputFile;
use syntax::{Unit, is_test_path};

impl Plan {
    /// `files` win over the student's. None of the student's own may steer the framework, or pass for a test.
    pub fn with_tests(&self, settings: &ProgramSettings, framework: &Framework, files: &[InputFile]) -> Self {
        let mut library = Library::of(self, settings);
        let (layout, files) = (&mut library.layout, &without_solutions(files, settings));
        if framework.project.is_some() {
            self.move_to_declared_folder(layout, settings);
        }
        self.make_room(layout, settings, framework, files);
        fitting::set_own_tests_aside(layout, &self.units, files);
        let names: Vec<_> =
            files.iter().filter(|file| file.bytes.is_some()).map(|file| file.name.as_str()).collect();
        let test_names =
            names.iter().filter(|name| !name.ends_with("__init__.py")).map(|name| paths::name_of(name));
        // In a project, `src/stack.rs` and `tests/stack.rs` are two files, and only one at the same path is replaced.
        let is_test = |path: &str| {
            framework.project.is_none()
                && settings.languages.of_name(path).is_some()
                && test_names.clone().any(|name| name.eq_ignore_ascii_case(paths::name_of(path)))
        };
        let is_ignored = |path: &str| {
            framework.owns(path) || paths::endings(path).any(|ending| framework.ignores.matches(ending))
        };
        let others = layout.origins.keys().filter(|path| **path != layout.chosen);
        let unwanted: Vec<_> = others.filter(|path| is_test(path) || is_ignored(path)).cloned().collect();
        layout.remove_all(&unwanted);
        layout.lay_suite_over(files, settings, framework);

        let of_framework = framework.language_among(&settings.languages);
        let mut language = (**of_framework.unwrap_or(&self.language)).clone();
        if !framework.has_reporter_of_ours() && !framework.run.contains("{run}") {
            language.env.extend(language.test_env.clone());
        }
        let own_folders = layout.folders_of(framework);
        language.env.extend(
            framework
                .env
                .iter()
                .map(|(name, value)| (name.clone(), value.replace("{own_folders}", &own_folders))),
        );
        language.reads.extend(framework.reads.iter().cloned());
        language.needs.extend(framework.needs.iter().cloned());
        let is_source = |name: &&str| {
            let own = settings.languages.of_name(name);
            own.is_some_and(|own| own.mixes_with(&language) && !own.is_header(name)) && !framework.owns(name)
        };
        let all_words = names.iter().map(|name| text::shell_word(name)).join(" ");
        let tests: Vec<_> = names.into_iter().filter(is_source).collect();
        let words = tests.iter().map(|name| text::shell_word(name)).join(" ");
        let fill = |line: &str| {
            line.replace("{files}", &all_words).replace("{tests}", &words).replace("{run}", &self.steps.run)
        };
        let (build, run) = (framework.build.as_deref().map(fill), fill(&framework.run));
        if framework.run.contains("{run}") && build.is_none() {
            return self.started_by_tests(settings, files, run);
        }
        // Its sides are not fitted together, but its tests still include the student's headers.
        if framework.builds_many_programs && language.is_c_family() && !self.is_as_is {
            fitting::keep_asserts(&mut library.layout, &language);
        }
        // A project has several programs, and one may be the student's own.
        let callers = tests.iter().filter(|_| !framework.builds_many_programs);
        let files = callers.map(|name| paths::join(&library.layout.home, name)).collect();
        let replaces_main = of_framework.is_some() && !framework.builds_many_programs;
        library.called_by(Caller { files, build: build.as_deref(), run: &run, replaces_main, language })
    }

    /// The tests start the whole program, as a case's `shell` line does.
    fn started_by_tests(&self, settings: &ProgramSettings, files: &[InputFile], run: String) -> Self {
        let mut plan = self.clone();
        let members: Vec<_> = self.member_units().map(|unit| unit.path()).collect();
        plan.layout.lay_over(files, settings);
        plan.members = members.into_iter().filter_map(|path| plan.layout.index_of(path)).collect();
        plan.steps.own.run = Some(run.clone());
        plan.steps.run = run;
        plan
    }

    /// A project's tool looks for sources only where the exercise names them, and a student may keep them elsewhere.
    fn move_to_declared_folder(&self, layout: &mut Layout, settings: &ProgramSettings) {
        let Some(wanted) = settings.wanted_file().filter(|wanted| wanted.contains('/')) else { return };
        let from = paths::folder_of(&layout.chosen).to_owned();
        let to = paths::join(&layout.home, paths::folder_of(wanted));
        let is_misplaced = |path: &&str| {
            let is_beside = paths::is_inside(path, &from) && !is_test_path(path);
            let is_of_program =
                !layout.is_provided(path) && (is_beside || layout.is_among(path, &self.units));
            from != to && !paths::is_inside(path, &to) && is_of_program
        };
        let misplaced =
            layout.units.iter().map(Unit::path).filter(is_misplaced).map(String::from).collect_vec();
        for path in misplaced {
            if let Some(place) = paths::contained(&paths::join(&to, &paths::relative(&path, &from))) {
                layout.rename(&path, &place);
            }
        }
    }
}
