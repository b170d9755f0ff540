//! Which sources make one program with its main file. Those beside it come before any others.

use std::collections::BTreeSet;

use base::{files, paths};
use syntax::{DefinitionKind, Joining, Unit};

/// What `units[by]` means by one of its imports: the file beside it if there is one, else the nearest.
pub fn resolve(units: &[Unit], by: usize, import: &str) -> Option<usize> {
    let (importer, conventions) = (&units[by], units[by].language.conventions());
    let (folder, is_c) = (paths::folder_of(importer.path()), conventions.is_c_family);
    // A C program may have been written on Windows or macOS.
    let import = if is_c { import.replace("\\\\", "/").replace('\\', "/") } else { import.into() };
    let is_same = |path: &str, wanted: &str| path == wanted || (is_c && path.eq_ignore_ascii_case(wanted));
    let beside = paths::contained(&paths::join(folder, &import));
    // As in `app/Main.hs` beside `src/Data/Queue.hs`.
    let is_library =
        |start: &str| conventions.library_folders.iter().any(|name| name == paths::name_of(start));
    let is_in_reach = |start: &str| {
        paths::is_inside(importer.path(), if is_library(start) { paths::folder_of(start) } else { start })
    };
    let is_elsewhere = |path: &str| {
        let Some(start) = paths::before(path, &import) else { return false };
        is_c || (conventions.imports_from_above && path.ends_with(&import) && is_in_reach(start))
    };
    let candidates = (0..units.len()).filter(|&index| index != by).filter_map(|index| {
        let path = units[index].path();
        let is_beside = beside.as_ref().is_some_and(|beside| is_same(path, beside));
        let is_misspelt = !path.ends_with(paths::name_of(&import));
        (is_beside || is_elsewhere(path))
            .then(|| ((!is_beside, paths::distance(path, folder), is_misspelt), index))
    });
    candidates.min().map(|(_, index)| index)
}

pub fn imported_by(units: &[Unit], by: usize) -> Vec<usize> {
    let imports: BTreeSet<_> = units[by].outline.imports.iter().collect();
    let mut found = Vec::new();
    for import in imports {
        match import.strip_suffix('/') {
            Some(package) => found.extend((0..units.len()).filter(|&index| {
                let unit = &units[index];
                is_library_of(&units[by], unit) && paths::name_of(paths::folder_of(unit.path())) == package
            })),
            None => found.extend(resolve(units, by, import)),
        }
    }
    found
}

pub fn imported_by_any(units: &[Unit], members: &[usize]) -> Vec<usize> {
    members.iter().flat_map(|&member| imported_by(units, member)).collect()
}

fn is_library_of(main: &Unit, unit: &Unit) -> bool {
    unit.language.mixes_with(&main.language) && !unit.outline.starts && !unit.is_header() && !unit.is_test()
}

/// `declared`, whose first is the main file, and all that they need.
pub fn closure(units: &[Unit], declared: Vec<usize>) -> Vec<usize> {
    let mut program = Members { units, members: declared };
    let mut visited = 0;
    loop {
        while let Some(&member) = program.members.get(visited) {
            visited += 1;
            for import in imported_by(units, member) {
                if !program.members.contains(&import) {
                    program.members.push(import);
                }
            }
        }
        match program.next_needed() {
            Some(library) => program.members.push(library),
            None => return program.members,
        }
    }
}

struct Members<'a> {
    units: &'a [Unit],
    members: Vec<usize>,
}

impl Members<'_> {
    fn inside(&self) -> impl Iterator<Item = &Unit> {
        self.members.iter().map(|&member| &self.units[member])
    }

    fn main(&self) -> &Unit {
        &self.units[self.members[0]]
    }

    fn mentions(&self, name: &str) -> bool {
        self.inside().any(|member| member.mentions(name))
    }

    /// The nearest file that no import names, and that the compiler or linker will want all the same.
    fn next_needed(&self) -> Option<usize> {
        let (main, folder) = (self.main(), paths::folder_of(self.main().path()));
        let outside = (0..self.units.len()).filter(|index| !self.members.contains(index));
        let mut outside: Vec<_> =
            outside.filter(|&index| self.units[index].language.mixes_with(&main.language)).collect();
        outside.sort_by_key(|&index| {
            let unit = &self.units[index];
            (unit.is_test(), paths::distance(unit.path(), folder), unit.path().len())
        });
        outside.into_iter().find(|&index| {
            let unit = &self.units[index];
            let is_beside = paths::folder_of(unit.path()) == folder;
            match &main.language.conventions().joined_by {
                Joining::Linker => self.linker_needs(unit),
                Joining::ClassNames => self.names_a_class_of(unit),
                Joining::Companion { main: name, library } => {
                    is_beside && paths::name_of(unit.path()) == library && paths::name_of(main.path()) == name
                }
                Joining::Nothing => main.language.whole_folder && is_beside && is_library_of(main, unit),
            }
        })
    }

    fn linker_needs(&self, unit: &Unit) -> bool {
        if unit.is_header() || unit.outline.starts {
            return false;
        }
        let defined: BTreeSet<_> =
            self.inside().flat_map(Unit::functions).map(|found| &found.signature).collect();
        // Linking it would define something twice: it is a draft, or another exercise's version.
        if unit.functions().any(|function| defined.contains(&function.signature)) {
            return false;
        }
        let is_its_header = |member: &&Unit| {
            member.is_header() && files::stem_of(member.path()) == files::stem_of(unit.path())
        };
        let headers: Vec<_> =
            self.inside().filter(is_its_header).map(|header| paths::folder_of(header.path())).collect();
        if self.belongs_to_another_program(unit) {
            return headers.contains(&paths::folder_of(unit.path()));
        }
        let is_own = |name: &str| {
            let mut definitions = self.inside().flat_map(|member| &member.outline.definitions);
            definitions
                .any(|found| found.name == name && (found.is_private || found.kind == DefinitionKind::Value))
        };
        let is_called =
            unit.functions().any(|function| self.mentions(&function.name) && !is_own(&function.name));
        // Operators are called without being named.
        let is_member = |import: &String| self.inside().any(|member| member.path().ends_with(import));
        let has_operator = unit.functions().any(|function| function.name.starts_with("operator"))
            && unit.outline.imports.iter().any(is_member);
        let is_awaited = |name: &String| {
            self.inside().any(|member| member.outline.externs.contains(name))
                && !self.inside().any(|member| member.outline.globals.contains(name))
        };
        is_called || has_operator || !headers.is_empty() || unit.outline.globals.iter().any(is_awaited)
    }

    fn names_a_class_of(&self, unit: &Unit) -> bool {
        let types_of =
            |unit: &Unit| -> Vec<String> { unit.types().map(|found| found.name.clone()).collect() };
        let (types, package) = (types_of(unit), unit.package());
        let same_package = self.inside().filter(|member| member.package() == package);
        let is_defined_twice = same_package.flat_map(types_of).any(|name| types.contains(&name));
        // A class of another package is in reach only where that package is named.
        let is_in_reach = |member: &Unit| {
            member.package() == package || package.is_some_and(|package| member.source.text.contains(package))
        };
        let is_used =
            self.inside().any(|member| is_in_reach(member) && types.iter().any(|name| member.mentions(name)));
        is_used && !is_defined_twice && (package.is_some() || !self.belongs_to_another_program(unit))
    }

    /// It lies with another `main`, in a folder that the program's own main file is not in.
    fn belongs_to_another_program(&self, unit: &Unit) -> bool {
        let main = self.main().path();
        let is_program = |other: &&Unit| {
            other.outline.starts && other.language.mixes_with(&unit.language) && !other.is_test()
        };
        let has_program =
            |folder| self.units.iter().filter(is_program).any(|other| paths::is_inside(other.path(), folder));
        let mut apart =
            paths::upwards(paths::folder_of(unit.path())).filter(|folder| !paths::is_inside(main, folder));
        !paths::is_inside(unit.path(), paths::folder_of(main)) && apart.any(has_program)
    }
}
