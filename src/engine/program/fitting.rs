//! Making the student's files and the teacher's that call them one program, with each meaning what it does alone.

use std::sync::Arc;

use base::{files, paths, shell};
use itertools::Itertools;
use regex::regex;
use sandbox::InputFile;
use syntax::{Language, Unit, support_for};

use super::asked::{defined_names, has_classes, is_free_function};
use super::commands::BuildLine;
use super::layout::Layout;
use super::namesakes::{Names, Namesakes, Renaming, SUFFIX, is_caller, uses_framework};
use super::plan::Plan;
use super::template::SUPPORT_FOLDER;
use super::with_code::CaseCode;
use super::{edits, members, same_package};
use crate::course::ProgramSettings;
use crate::handin::File;

const C_COMPILERS: [&str; 6] = ["gcc", "g++", "cc", "c++", "clang", "clang++"];

/// Returns the flags that a C compiler then needs.
pub(super) fn fit(
    layout: &mut Layout,
    language: &Arc<Language>,
    renaming: &Renaming,
    cases: &mut [CaseCode],
) -> String {
    if !language.calling().is_described() {
        return String::new();
    }
    drop_solutions(layout, language, renaming);
    let namesakes = Namesakes::new(layout, language, renaming, cases);
    namesakes.tell_apart(layout, cases);
    if has_classes(language) {
        same_package::share_packages(layout, language, &renaming.asked);
    }
    if language.is_c_family() {
        keep_asserts(layout, language);
    }
    match namesakes.built_in().map(|name| format!("-fno-builtin-{name}")).join(" ") {
        none if none.is_empty() => none,
        // glibc's headers have bodies of their own for some functions.
        flags => format!("{flags} -fno-inline -D__NO_CTYPE -U_FORTIFY_SOURCE"),
    }
}

pub(super) fn calls_c_compiler(build: &BuildLine) -> bool {
    matches!(&shell::commands(&build.line)[..], [words] if C_COMPILERS.contains(&paths::name_of(&words[0])))
}

/// A file of the teacher's that defines what is asked for never stands in for the student's.
fn drop_solutions(layout: &mut Layout, language: &Language, renaming: &Renaming) {
    // The reference may hold a copy of a class that the course gives out.
    let is_students = |name: &str| !has_classes(language) || renaming.asked.is_a_source(name);
    let is_solution = |unit: &&Unit| {
        let offered = || unit.functions().filter(|found| is_free_function(found)).chain(unit.types());
        let offers = |name: &str| offered().any(|found| found.name == name) && is_students(name);
        !is_caller(unit)
            && !unit.is_header()
            && renaming.asked.is_known()
            && renaming.asked.required().any(offers)
    };
    let solutions: Vec<_> =
        layout.side(language, true).filter(is_solution).map(|unit| unit.path().to_owned()).collect();
    layout.remove_all(&solutions);
}

/// What a student's file does to `assert` ends with that file.
pub(super) fn keep_asserts(layout: &mut Layout, language: &Language) {
    let changes_it = |unit: &&Unit| regex!(r"#\s*define\s+(?:NDEBUG|assert)\b").is_match(&unit.source.text);
    let paths: Vec<_> =
        layout.side(language, false).filter(changes_it).map(|unit| unit.path().to_owned()).collect();
    for unit in layout.units.iter_mut().filter(|unit| paths.iter().any(|path| path == unit.path())) {
        unit.source.text += "\n#undef NDEBUG\n#undef assert\n#include <assert.h>\n";
    }
}

impl Plan {
    /// It starts in the teacher's tests or client, in a language whose two sides gabarito can fit together.
    pub fn has_caller(&self) -> bool {
        let is_known = self.language.is_c_family() || has_classes(&self.language);
        is_known && !self.members.is_empty() && self.layout.is_provided(&self.entry) && !self.is_as_is
    }

    /// Nothing changes unless it has a caller.
    pub fn fitted(&self, settings: &ProgramSettings, renaming: &Renaming) -> Self {
        let mut plan = self.clone();
        if !self.has_caller() {
            return plan;
        }
        let sources = settings.sources.iter().map(|source| paths::join(&self.layout.home, source));
        let own: Vec<_> = sources.chain([self.layout.chosen.clone()]).collect();
        let paths = self.member_units().map(Unit::path);
        let roots = paths.filter(|path| self.layout.is_provided(path) || own.iter().any(|own| own == path));
        let flags = fit(&mut plan.layout, &self.language, renaming, &mut []);
        plan.members = roots.filter_map(|path| plan.layout.index_of(path)).collect();
        plan.find_members();
        plan.add_flags(&flags);
        plan.uncover_system_headers();
        if plan.steps.run.contains("GabaritoJUnit") {
            plan.load_apart();
        }
        let asserts = |unit: &Unit| plan.layout.is_provided(unit.path()) && unit.mentions("assert");
        if let Some(rest) = plan.steps.run.strip_prefix("java ").filter(|_| plan.member_units().any(asserts))
        {
            plan.steps.run = format!("java -ea {rest}");
        }
        plan
    }

    /// Adds all that its members need, after an edit that may have changed what that is.
    pub(super) fn find_members(&mut self) {
        if self.members.is_empty() {
            return;
        }
        self.members = members::closure(&self.layout.units, std::mem::take(&mut self.members));
        let imported = members::imported_by_any(&self.layout.units, &self.members);
        for &member in &self.members {
            edits::make_compilable(&mut self.layout, member, imported.contains(&member));
        }
        self.entry = self.layout.units[self.members[0]].path().into();
    }

    /// To each build that is one call of a C compiler.
    pub(super) fn add_flags(&mut self, flags: &str) {
        for build in self.steps.builds.iter_mut().filter(|_| !flags.is_empty()) {
            if calls_c_compiler(build) {
                build.line = format!("{} {flags}", build.line.trim_end());
            }
        }
    }

    /// So that what the student's code reads or prints while it loads is part of no case or test.
    pub(super) fn load_apart(&mut self) {
        let Some(pattern) = &self.language.calling().acts_on_load else { return };
        let is_own =
            |unit: &&Unit| !self.layout.is_provided(unit.path()) || unit.path() == self.layout.chosen;
        let acting: Vec<_> =
            self.member_units().filter(is_own).filter(|unit| pattern.is_in(&unit.source.text)).collect();
        let mut classes = Vec::new();
        for unit in acting.iter().filter(|unit| unit.mentions("System")) {
            let types = unit.types().filter(|class| pattern.is_in(&unit.source.text[class.span.clone()]));
            classes.extend(types.map(|class| unit.package().into_iter().chain([&*class.name]).join(".")));
        }
        let loader = match has_classes(&self.language) {
            true if !classes.is_empty() => "GabaritoLoad.java",
            false if !acting.is_empty() => "gabarito_load.c",
            _ => return,
        };
        let is_built = |build: &BuildLine| build.line.contains("{sources}");
        if !self.steps.builds.iter().all(is_built) {
            return;
        }
        Arc::make_mut(&mut self.language).env.insert("GABARITO_LOAD".into(), classes.join(" "));
        for (name, text) in support_for(&format!("{{support}}/{loader}")) {
            let path = paths::join(SUPPORT_FOLDER, name);
            self.members.push(self.layout.units.len());
            self.layout.add(
                &path,
                File::of_text(text),
                Some(Unit::new(&path, &self.language, text.as_bytes())),
            );
        }
    }

    /// Of the student's names in `said`, those that may be helpers which are in the way.
    pub fn suspects(
        &self,
        settings: &ProgramSettings,
        renaming: &Renaming,
        cases: &[CaseCode],
        said: &str,
    ) -> Names {
        let said = regex!(r"did you mean.*").replace_all(said, "");
        let words = regex!(r"\w+").find_iter(&said).map(|word| word.as_str().into()).collect();
        let language = if cases.is_empty() { &self.language } else { self.language_of_code(settings) };
        Namesakes::new(&self.layout, language, renaming, cases).suspects(&self.layout, &words)
    }

    /// Whether `case` names something of the student's that is none of the `helpers`.
    pub fn is_called_by(&self, case: &CaseCode, helpers: &Names) -> bool {
        let own: Vec<_> = self.layout.side(&self.language, false).flat_map(defined_names).collect();
        let mut names =
            self.language.names_in(&case.text).into_iter().filter(|found| found.qualifier.is_none());
        names.any(|found| own.contains(&found.name) && !helpers.contains(found.name))
    }

    /// The names that a compiler has not found.
    pub fn names_missing_in<'t>(&self, said: &'t str) -> Vec<&'t str> {
        let pattern = self.language.code.as_ref().and_then(|code| code.missing.as_ref());
        pattern.iter().flat_map(|pattern| pattern.find_in(said)).map(|name| name.as_str()).collect()
    }

    pub fn has_own_tests(&self) -> bool {
        self.units.iter().any(uses_framework)
    }

    pub fn has_changed_names(&self) -> bool {
        self.layout.side(&self.language, false).any(|unit| unit.source.text.contains(SUFFIX))
    }

    /// Whether the teacher's files use anything that the student defines.
    pub fn is_used_by_teacher(&self, renaming: &Renaming) -> bool {
        Namesakes::new(&self.layout, &self.language, renaming, &[]).meet()
    }
}

/// The student's own tests neither break the build nor run. A file that their program needs stays, even if it is named
/// like one of the teacher's `tests`.
pub(super) fn set_own_tests_aside(layout: &mut Layout, program: &[Unit], tests: &[InputFile]) {
    let mut unwanted = Vec::new();
    for index in 0..layout.units.len() {
        let unit = &layout.units[index];
        let (path, has_tests) = (unit.path().to_owned(), uses_framework(unit));
        let Some(origin) = layout.origins.get(&path) else { continue };
        let is_needed = path == layout.chosen || program.iter().any(|own| own.path() == origin);
        let is_named_alike = |test: &InputFile| {
            paths::name_of(&test.name).eq_ignore_ascii_case(paths::name_of(&path))
                && uses_framework(&Unit::new(
                    &path,
                    &unit.language,
                    test.bytes.as_deref().unwrap_or_default(),
                ))
        };
        if has_tests && !is_needed {
            unwanted.push(path);
        } else if has_tests && unit.language.is_c_family() {
            let mut text = unit.source.text.clone();
            let is_test = |name: &str| matches!(name, "TEST" | "TEST_F");
            for test in
                unit.outline.definitions.iter().rev().filter(|found| found.outermost && is_test(&found.name))
            {
                text.replace_range(
                    test.span.clone(),
                    &edits::line_ends_of(&unit.source.text[test.span.clone()]),
                );
            }
            layout.rewrite(index, &text);
        } else if is_needed
            && path != layout.chosen
            && !has_tests
            && !unit.is_header()
            && tests.iter().any(is_named_alike)
        {
            let name = format!("{}{}.{}", files::stem_of(&path), SUFFIX, files::extension_of(&path));
            layout.rename(&path, &paths::beside(&path, &name));
        }
    }
    layout.remove_all(&unwanted);
}
