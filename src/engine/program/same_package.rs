//! Letting the teacher's Java and the student's see each other's classes, whatever packages each chose. No line moves.

use std::collections::BTreeMap;

use regex::{Captures, regex};
use syntax::{Language, Unit};

use super::asked::Asked;
use super::edits::line_ends_of;
use super::layout::Layout;
use super::namesakes::is_caller;

/// Classes, each with its package. The default package has no name.
pub type Homes = BTreeMap<String, String>;

fn package_of(unit: &Unit) -> &str {
    unit.package().unwrap_or_default()
}

fn homes<'a>(units: impl Iterator<Item = &'a Unit>) -> Homes {
    units
        .flat_map(|unit| unit.types().map(|found| (found.name.clone(), package_of(unit).to_owned())))
        .collect()
}

/// The student's classes that the teacher's code may mean. Of two with one name, the nearer to the main file counts.
pub fn students_classes(layout: &Layout, language: &Language, asked: &Asked) -> Homes {
    let own_package = layout.unit(&layout.chosen).map(package_of);
    let mut units: Vec<_> = layout.side(language, false).collect();
    units.sort_by_key(|unit| (unit.path() == layout.chosen, Some(package_of(unit)) == own_package));
    let mut classes = homes(units.into_iter());
    classes.retain(|name, _| asked.has(name) != Some(false));
    classes
}

pub fn share_packages(layout: &mut Layout, language: &Language, asked: &Asked) {
    let teachers = homes(layout.side(language, true));
    if teachers.is_empty() {
        return;
    }
    drop_copies(layout, language, asked);
    let students = students_classes(layout, language, asked);
    let is_blind = |is_teachers, others: &Homes| {
        let mut units = layout.side(language, is_teachers);
        units.any(|unit| with_imports(unit, others) != unit.source.text)
    };
    if !is_blind(true, &students) && !is_blind(false, &teachers) {
        return;
    }
    join(layout, language, &students);
    let (students, teachers) =
        (students_classes(layout, language, asked), homes(layout.side(language, true)));
    let all: Homes = students.into_iter().chain(teachers.clone()).collect();
    for index in indexes(layout, language) {
        let unit = &layout.units[index];
        let text = with_imports(unit, if layout.is_provided(unit.path()) { &all } else { &teachers });
        layout.rewrite(index, &text);
    }
}

fn indexes(layout: &Layout, language: &Language) -> Vec<usize> {
    (0..layout.units.len()).filter(|&index| layout.units[index].language.mixes_with(language)).collect()
}

/// A class that the teacher gives to both sides takes the place of the student's copy, wherever that is.
fn drop_copies(layout: &mut Layout, language: &Language, asked: &Asked) {
    let given = homes(layout.side(language, true).filter(|unit| !is_caller(unit)));
    for index in indexes(layout, language) {
        let unit = &layout.units[index];
        if layout.is_provided(unit.path()) {
            continue;
        }
        let mut text = unit.source.text.clone();
        let is_copy = |name: &String| given.contains_key(name) && !asked.is_a_source(name);
        for copy in unit.types().filter(|found| is_copy(&found.name)).collect::<Vec<_>>().into_iter().rev() {
            text.replace_range(copy.span.clone(), &line_ends_of(&unit.source.text[copy.span.clone()]));
        }
        layout.rewrite(index, &text);
    }
}

/// The teacher's files that call the student's move to the student's package, where more than what is public is in
/// reach. Nothing can be imported from the default package, so any file that is there moves too.
fn join(layout: &mut Layout, language: &Language, students: &Homes) {
    let calls =
        |unit: &Unit| layout.is_provided(unit.path()) && students.keys().any(|name| unit.mentions(name));
    let mut callers_packages: Vec<_> =
        layout.side(language, true).filter(|unit| calls(unit)).map(package_of).collect();
    let own_package = layout.unit(&layout.chosen).and_then(Unit::package);
    let all_packages = layout.side(language, true).map(package_of);
    let named = callers_packages.iter().copied().chain(all_packages).find(|package| !package.is_empty());
    let Some(target) = own_package.or(named).map(String::from) else { return };
    callers_packages.retain(|package| {
        !layout.side(language, false).any(|unit| unit.source.text.contains(&format!("{package}.")))
    });
    let moves = |index: &usize| {
        let unit = &layout.units[*index];
        let goes_along = layout.is_provided(unit.path()) && callers_packages.contains(&package_of(unit));
        calls(unit) || goes_along || unit.package().is_none()
    };
    let moved: Vec<_> = indexes(layout, language).into_iter().filter(moves).collect();
    for index in moved {
        let unit = &layout.units[index];
        let (text, end) = (&unit.source.text, end_of_package(unit));
        let lines = line_ends_of(&text[..end]);
        layout.rewrite(index, &format!("{lines}package {target};{}", &text[end..]));
    }
}

/// Where imports may start.
pub fn end_of_package(unit: &Unit) -> usize {
    let keyword = unit.package().and(unit.outline.mentions.first()).map(|keyword| keyword.offset);
    keyword.and_then(|start| Some(start + unit.source.text[start..].find(';')? + 1)).unwrap_or(0)
}

fn with_imports(unit: &Unit, classes: &Homes) -> String {
    let (head, rest) = unit.source.text.split_at(end_of_package(unit));
    let is_used =
        |name: &str| unit.mentions(name) && !unit.outline.definitions.iter().any(|own| own.name == name);
    format!("{head}{}", importing(rest, package_of(unit), classes, &unit.language, is_used))
}

/// `text`, which is in `package`, with its imports of `classes` leading to where those are, and with any that it lacks.
pub fn importing(
    text: &str,
    package: &str,
    classes: &Homes,
    language: &Language,
    is_used: impl Fn(&str) -> bool,
) -> String {
    let import = regex!(r"\bimport\s+(static\s+)?((?:[a-z_]\w*\.)+)([A-Z]\w*)([\w.*]*)\s*;");
    let mut imported = Vec::new();
    let text = import.replace_all(text, |found: &Captures| {
        let (is_static, from, class) = (found.get(1).is_some(), found[2].trim_end_matches('.'), &found[3]);
        imported.extend((!is_static && found[4].is_empty()).then(|| class.to_owned()));
        match classes.get(class).filter(|home| *home != from && !language.calling().is_library_package(from))
        {
            None => found[0].to_owned(),
            Some(home) if home.is_empty() => String::new(),
            Some(home) => found[0].replacen(&found[2], &format!("{home}."), 1),
        }
    });
    let is_lacked = |(class, home): &(&String, &String)| {
        let is_in_reach = *home == package || imported.contains(class) || text.contains(&format!("{home}.*"));
        !is_in_reach && is_used(class)
    };
    // An import from the default package is an error, which tells that the files must move.
    let added = classes.iter().filter(is_lacked).map(|(class, home)| format!("import {home}.{class};"));
    added.chain([text.to_string()]).collect()
}
