//! One name that means two things, once the student's code is built with the teacher's.
//!
//! A helper of the student's gets another name in the copy that is built, so that the teacher's code finds the
//! library's or its own. A name that is asked for and not defined changes in the teacher's code, so that it finds none.

use std::collections::BTreeSet;
use std::sync::Arc;

use syntax::{DefinitionKind, Language, NameUse, Unit};

use super::asked::{Asked, defined_names, has_classes, is_free_function, own_names};
use super::layout::Layout;
use super::with_code::CaseCode;

/// Ends each changed name. Nobody is shown it.
pub const SUFFIX: &str = "_gabarito_own";

pub type Names = BTreeSet<String>;

/// `said`, with each name as its author wrote it.
pub fn as_written(said: &str) -> String {
    said.replace(SUFFIX, "")
}

/// Which of the student's names change.
#[derive(Clone)]
pub struct Renaming {
    pub asked: Arc<Asked>,
    /// More that are taken for helpers, since the compiler has complained of them.
    pub helpers: Names,
    /// None is changed, since the student's files then did not build.
    pub keeps_names: bool,
}

/// The names on each side.
pub struct Namesakes<'a> {
    renaming: &'a Renaming,
    language: &'a Arc<Language>,
    /// All that the teacher's code names.
    used: Names,
    /// What the teacher's tests or client define for themselves.
    teachers: Names,
    students: Names,
    has_cases: bool,
}

impl Renaming {
    pub fn new(asked: Arc<Asked>) -> Self {
        Self { asked, helpers: Names::new(), keeps_names: false }
    }
}

impl Layout {
    /// The sources that go with `language`: the teacher's, or the student's.
    pub(super) fn side<'a>(
        &'a self,
        language: &'a Language,
        is_teachers: bool,
    ) -> impl Iterator<Item = &'a Unit> {
        let is_of_it = move |unit: &&Unit| self.is_provided(unit.path()) == is_teachers;
        self.units.iter().filter(move |unit| unit.language.mixes_with(language)).filter(is_of_it)
    }

    /// Gives a source another text, and reads it again.
    pub(super) fn rewrite(&mut self, index: usize, text: &str) {
        let unit = &mut self.units[index];
        if unit.source.text != text {
            *unit = Unit::new(unit.path(), &unit.language, text.as_bytes());
        }
    }
}

/// It has tests, or a `main`. Any other file of the teacher's is there for both sides to use.
pub fn is_caller(unit: &Unit) -> bool {
    unit.outline.starts || uses_framework(unit)
}

pub fn uses_framework(unit: &Unit) -> bool {
    unit.language.calling().test_frameworks.as_ref().is_some_and(|pattern| pattern.is_in(&unit.source.text))
}

impl<'a> Namesakes<'a> {
    pub fn new(
        layout: &Layout,
        language: &'a Arc<Language>,
        renaming: &'a Renaming,
        cases: &[CaseCode],
    ) -> Self {
        let teachers = || layout.side(language, true);
        let in_files = teachers().flat_map(|unit| &unit.outline.mentions).map(|mention| &*mention.name);
        let in_cases = cases.iter().flat_map(|case| language.names_in(&case.text)).map(|found| found.name);
        let callers_own = teachers().filter(|unit| is_caller(unit)).flat_map(|unit| {
            let outermost = unit.outline.definitions.iter().filter(|found| found.outermost);
            outermost.map(|found| &found.name).chain(&unit.outline.globals)
        });
        // In C, another program's file is never linked.
        let may_be_linked =
            |unit: &&Unit| !unit.outline.starts || unit.path() == layout.chosen || has_classes(language);
        let students = layout.side(language, false).filter(may_be_linked).flat_map(defined_names);
        Self {
            used: in_files.chain(in_cases).map(String::from).collect(),
            teachers: callers_own.cloned().collect(),
            students: students.map(String::from).collect(),
            has_cases: !cases.is_empty(),
            renaming,
            language,
        }
    }

    /// Whether the teacher's code names anything that the student defines.
    pub fn meet(&self) -> bool {
        self.students.iter().any(|name| self.used.contains(name) && !self.teachers.contains(name))
    }

    /// With no right program to tell, whatever the teacher's code uses and does not define may be asked for.
    fn may_be_asked(&self, name: &str) -> bool {
        self.used.contains(name) && self.renaming.asked.has(name).unwrap_or(!self.teachers.contains(name))
    }

    fn is_in_library(&self, name: &str) -> bool {
        let calling = self.language.calling();
        calling.is_in_library(name) || (self.has_cases && calling.is_overloaded(name))
    }

    /// The student's functions that the compiler may put its own in place of.
    pub fn built_in(&self) -> impl Iterator<Item = &String> {
        let is_built_in =
            |name: &&String| self.language.calling().is_in_library(name) && self.may_be_asked(name);
        self.students.iter().filter(|_| self.language.is_c_family()).filter(is_built_in)
    }

    /// Of the student's names in a compiler's errors, those that may be helpers.
    pub fn suspects(&self, layout: &Layout, words: &Names) -> Names {
        let is_helper = |unit: &Unit, name: &str| {
            let mut definitions = unit.outline.definitions.iter();
            let function =
                definitions.find(|found| found.name == name && found.kind == DefinitionKind::Function);
            match (function, self.renaming.asked.has(name)) {
                (Some(function), _) if !is_free_function(function) => false,
                (_, Some(is_asked)) => !is_asked,
                (function, None) => function.is_none() || !self.may_be_asked(name),
            }
        };
        let mut suspects = Names::new();
        for unit in layout.side(self.language, false) {
            let named = own_names(unit).into_iter().filter(|name| words.contains(*name));
            suspects.extend(named.filter(|name| is_helper(unit, name)).map(String::from));
        }
        &suspects - &self.renaming.helpers
    }

    pub fn tell_apart(&self, layout: &mut Layout, cases: &mut [CaseCode]) {
        let (helpers, preferred) = match self.renaming.keeps_names {
            true => Default::default(),
            false => (self.helpers(layout), self.preferred(layout)),
        };
        let (in_students, in_teachers) = (&helpers | &preferred, &self.absent(layout) | &preferred);
        let changed = |unit: &Unit| match layout.is_provided(unit.path()) {
            false => self.in_students(layout, unit, &in_students),
            true => {
                let names = if is_caller(unit) { &in_teachers } else { &preferred };
                names
                    .iter()
                    .any(|name| unit.mentions(name))
                    .then(|| self.in_teachers(&unit.source.text, names))
            }
        };
        let units =
            layout.units.iter().enumerate().filter(|(_, unit)| unit.language.mixes_with(self.language));
        let texts: Vec<_> = units.filter_map(|(index, unit)| Some((index, changed(unit)?))).collect();
        texts.into_iter().for_each(|(index, text)| layout.rewrite(index, &text));
        for case in cases {
            let names = &in_teachers | &self.left_to_library(case);
            if !names.is_empty() {
                case.text = self.in_teachers(&case.text, &names);
            }
        }
    }

    /// With no right program to tell: a case that names nothing of the student's is meant for what they left out.
    fn left_to_library(&self, case: &CaseCode) -> Names {
        if self.renaming.asked.is_known() {
            return Names::new();
        }
        let names: Names = self.language.names_in(&case.text).iter().map(|found| found.name.into()).collect();
        let is_idle = names.is_disjoint(&self.students);
        names.into_iter().filter(|name| is_idle && self.is_in_library(name)).collect()
    }

    /// Those that would take the place of the library's or the teacher's, perhaps with no error to show it.
    fn helpers(&self, layout: &Layout) -> Names {
        let conventions = self.language.conventions();
        let found = match has_classes(self.language) {
            true => self.classes_in_the_way(layout),
            false if conventions.is_c_family && !conventions.extends_c => self.symbols_in_the_way(layout),
            false => Names::new(),
        };
        let helpers = found.into_iter().filter(|name| !self.may_be_asked(name));
        helpers.chain(self.renaming.helpers.iter().cloned()).collect()
    }

    fn classes_in_the_way(&self, layout: &Layout) -> Names {
        let definitions = layout.side(self.language, false).flat_map(|unit| &unit.outline.definitions);
        let classes = definitions.filter(|found| found.kind == DefinitionKind::Type).map(|found| &found.name);
        let is_in_the_way = |name: &&String| {
            let is_given =
                layout.side(self.language, true).any(|unit| !is_caller(unit) && unit.defines(name));
            // A test that expects an exception takes the student's own of that name.
            let is_used = self.used.contains(*name) && !name.ends_with("Exception");
            (is_used || self.teachers.contains(*name)) && !is_given
        };
        classes.filter(is_in_the_way).cloned().collect()
    }

    /// One that a file knows only from the library's header stays, since it would lose its prototype.
    fn symbols_in_the_way(&self, layout: &Layout) -> Names {
        let units = || layout.side(self.language, false);
        let is_declared = |name: &&String| {
            let is_known_to = |unit: &Unit| {
                let Some(first) = unit.outline.mentions.iter().find(|found| found.name == **name) else {
                    return true;
                };
                let mut before =
                    unit.outline.definitions.iter().filter(|found| found.span.start < first.offset);
                before.any(|found| found.name == **name) || unit.declared_names().contains(&name.as_str())
            };
            units().all(is_known_to)
                || units().any(|unit| unit.is_header() && own_names(unit).contains(&name.as_str()))
        };
        self.students.iter().filter(|name| self.is_in_library(name)).filter(is_declared).cloned().collect()
    }

    /// C++ would call `std::gcd(int, int)` sooner than the student's `gcd(long, long)`. They change on both sides.
    fn preferred(&self, layout: &Layout) -> Names {
        let units = layout
            .side(self.language, false)
            .filter(|_| self.has_cases && self.language.conventions().extends_c);
        let functions =
            units.flat_map(|unit| &unit.outline.definitions).filter(|found| is_free_function(found));
        let names = functions.map(|found| &found.name);
        names.filter(|name| self.is_in_library(name) && self.may_be_asked(name)).cloned().collect()
    }

    /// Those that are asked for and not defined, where the library may have one.
    fn absent(&self, layout: &Layout) -> Names {
        let is_given =
            |name: &str| layout.side(self.language, true).any(|unit| defined_names(unit).contains(&name));
        let is_lacked =
            |name: &&str| self.used.contains(*name) && !self.students.contains(*name) && !is_given(name);
        let may_be_found = |name: &&str| self.is_in_library(name) || has_classes(self.language);
        self.renaming.asked.required().filter(is_lacked).filter(may_be_found).map(String::from).collect()
    }

    fn in_teachers(&self, text: &str, changed: &Names) -> String {
        let names = self.language.names_in(text);
        let is_librarys =
            |found: &NameUse| found.qualifier.is_some() || self.imports_from_library(&names, found.name);
        renamed(text, &names, |found| changed.contains(found.name) && !is_librarys(found))
    }

    /// None if it has none of the `changed` names.
    fn in_students(&self, layout: &Layout, unit: &Unit, changed: &Names) -> Option<String> {
        let is_here = |name: &&String| unit.source.text.contains(*name) && self.reaches(layout, name, unit);
        let here: Vec<_> = changed.iter().filter(is_here).collect();
        if here.is_empty() {
            return None;
        }
        let names = self.language.names_in(&unit.source.text);
        let is_own_package =
            |name: &str| layout.side(self.language, false).any(|unit| unit.package() == Some(name));
        let is_changed = |found: &NameUse| {
            let is_own = match found.qualifier {
                Some(qualifier) => is_own_package(qualifier) || self.students.contains(qualifier),
                None => {
                    !self.imports_from_library(&names, found.name)
                        || defined_names(unit).contains(&found.name)
                }
            };
            here.iter().any(|name| *name == found.name) && is_own
        };
        Some(renamed(&unit.source.text, &names, is_changed))
    }

    /// Whether `name` in `unit` may be what the student defined, here or in another file.
    fn reaches(&self, layout: &Layout, name: &str, unit: &Unit) -> bool {
        layout.side(self.language, false).any(|other| {
            let mut definitions = other.outline.definitions.iter().filter(|found| found.name == name);
            let is_shared = match definitions.next() {
                Some(found) if has_classes(self.language) && !found.outermost => {
                    other.types().any(|outer| unit.source.text.contains(&format!("{}.{name}", outer.name)))
                }
                Some(_) if has_classes(self.language) => {
                    other.package() == unit.package()
                        || other.package().is_some_and(|own| unit.source.text.contains(own))
                }
                Some(found) => {
                    other.is_header() || !(found.is_private || found.kind == DefinitionKind::Value)
                }
                None if self.language.is_c_family() && own_names(other).contains(&name) => true,
                None => return false,
            };
            is_shared || other.path() == unit.path()
        })
    }

    fn imports_from_library(&self, names: &[NameUse], name: &str) -> bool {
        let is_librarys = |package: &str| self.language.calling().is_library_package(package);
        let first = names.iter().find(|found| found.name == name);
        first.is_some_and(|first| first.qualifier.is_some_and(is_librarys) && first.is_imported)
    }
}

fn renamed(text: &str, names: &[NameUse], is_changed: impl Fn(&NameUse) -> bool) -> String {
    let mut text = text.to_owned();
    names
        .iter()
        .rev()
        .filter(|found| is_changed(found))
        .for_each(|found| text.insert_str(found.span.end, SUFFIX));
    text
}
