//! Which names the exercise asks the student to define. Any other that they define is a helper of their own.

use std::collections::BTreeSet;

use base::files;
use syntax::{Definition, DefinitionKind, Language, Unit};

use super::plan::Plan;
use crate::course::ProgramSettings;

#[derive(Default, Hash)]
pub struct Asked {
    /// All that the right program defines. None if there is none.
    defined: Option<BTreeSet<String>>,
    /// The part of that which is there for others to call.
    offered: BTreeSet<String>,
    /// The classes that `sources` names.
    classes: BTreeSet<String>,
}

impl Asked {
    /// `right` is known to be right, and is in the language of `plan`.
    pub fn new(plan: &Plan, right: Option<&Plan>, settings: &ProgramSettings) -> Self {
        let defined_by = |right: &Plan| {
            right.layout.side(&right.language, false).flat_map(own_names).map(String::from).collect()
        };
        let offered = right.iter().flat_map(|right| &right.units).flat_map(offered_names);
        let sources = settings.sources.iter().filter(|_| has_classes(&plan.language));
        Self {
            defined: right.map(defined_by),
            offered: offered.map(String::from).collect(),
            classes: sources.map(files::stem_of).collect(),
        }
    }

    /// None where nothing tells.
    pub fn has(&self, name: &str) -> Option<bool> {
        if self.classes.contains(name) {
            return Some(true);
        }
        Some(self.defined.as_ref()?.contains(name))
    }

    /// Those that no library and no file of the teacher's may define in the student's place.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        let classes = self.classes.iter().filter(|_| self.defined.is_none());
        self.offered.iter().chain(classes).map(String::as_str)
    }

    pub fn is_a_source(&self, class: &str) -> bool {
        self.classes.contains(class)
    }

    pub fn is_known(&self) -> bool {
        self.defined.is_some()
    }
}

/// Its files are known by their classes and packages, as in Java.
pub fn has_classes(language: &Language) -> bool {
    language.conventions().file_of_class("").is_some()
}

/// All that it defines or declares for the whole file, with its types' methods and inner types.
pub fn own_names(unit: &Unit) -> Vec<&str> {
    let mut names = defined_names(unit);
    if unit.language.is_c_family() {
        names.extend(unit.declared_names());
    }
    names
}

pub fn defined_names(unit: &Unit) -> Vec<&str> {
    let definitions = unit.outline.definitions.iter().map(|found| &found.name);
    definitions.chain(&unit.outline.globals).map(String::as_str).filter(|name| *name != "main").collect()
}

/// In no class or namespace. A method that is defined outside its class has that class in its signature.
pub fn is_free_function(found: &Definition) -> bool {
    let is_unscoped = found.signature.split('(').next() == Some(&found.name);
    found.kind == DefinitionKind::Function && found.outermost && is_unscoped && found.name != "main"
}

/// Its classes and functions, and those of its methods that can be imported from the library too.
fn offered_names(unit: &Unit) -> Vec<&str> {
    let (calling, has_classes) = (unit.language.calling(), has_classes(&unit.language));
    let is_offered = |found: &&Definition| match found.kind {
        DefinitionKind::Type => has_classes && found.outermost,
        DefinitionKind::Function if has_classes => calling.is_in_library(&found.name),
        DefinitionKind::Function => is_free_function(found) && !found.is_private,
        DefinitionKind::Value => false,
    };
    unit.outline.definitions.iter().filter(is_offered).map(|found| found.name.as_str()).collect()
}
