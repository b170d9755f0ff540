//! Fitting a hand-in to what the exercise declares: the main file's name, where it starts, and its members.

use super::choice::Choice;
use super::layout::Layout;
use super::unlisted::EXECUTABLE;
use super::{cells, edits, members};
use crate::course::{Commands, ProgramSettings};
use crate::handin::Handin;
use base::messages::Message;
use base::{files, paths, shell, text};
use itertools::Itertools;
use syntax::{Language, Unit};

pub struct Arrangement {
    /// Where the program starts, in the layout.
    pub entry: String,
    /// Indexes of the layout's units, the entry first.
    pub members: Vec<usize>,
}

/// Finds the program's files in `layout`, and makes there the edits that they need.
pub fn arrange(
    layout: &mut Layout,
    language: &Language,
    settings: &ProgramSettings,
    notes: &mut Vec<Message>,
) -> Arrangement {
    let entry = provided_entry(layout, language, settings).unwrap_or(layout.chosen.clone());
    let (members, entry_unit) = (members_of(layout, &entry, settings), layout.index_of(&entry));
    if let Some(main) = &settings.main
        && settings.main_is_provided()
        && !layout.is_provided(&entry)
    {
        notes.push(say!("note.main-unused", main = text::visible(main)));
    }
    notes.extend(edit(layout, &members, &entry));
    // An edit may have renamed it.
    Arrangement { entry: entry_unit.map_or(entry, |index| layout.units[index].path().into()), members }
}

/// Says that another file is graded in place of the one asked for.
pub fn note_on_name(
    handin: &Handin,
    layout: &Layout,
    choice: &Choice,
    settings: &ProgramSettings,
    own: &Commands,
) -> Option<Message> {
    let is_absent = |wanted: &&str| {
        handin.lone.is_none()
            && !handin.files.keys().any(|path| paths::name_of(path) == paths::name_of(wanted))
    };
    let wanted = declared_name(layout, choice, settings, own)
        .map(|name| settings.wanted_file().filter(|_| layout.has_cells).map_or(name, String::from))
        .or(settings.wanted_file().filter(is_absent).map(String::from))?;
    Some(say!("note.other-name", found = text::visible(&choice.path), wanted = text::visible(wanted)))
}

pub fn take_declared_name(layout: &mut Layout, choice: &Choice, settings: &ProgramSettings, own: &Commands) {
    if let Some(declared) = declared_name(layout, choice, settings, own) {
        let chosen = layout.chosen.clone();
        layout.rename(&chosen, &paths::beside(&chosen, &declared));
    }
}

/// The name by which the exercise knows the main file, when no file of the program has it.
fn declared_name(
    layout: &Layout,
    choice: &Choice,
    settings: &ProgramSettings,
    own: &Commands,
) -> Option<String> {
    let extension = files::extension_of(&choice.path);
    let is_of_its_kind = |name: &str| {
        let is_same_language = choice.language.has_extension(name) && !choice.language.is_header(name);
        (is_same_language || files::extension_of(name) == extension) && choice.language.name != EXECUTABLE
    };
    let is_absent = |name: &str| !layout.files.keys().any(|path| paths::name_of(path) == name);
    let in_commands =
        own.lines().flat_map(shell::commands).flatten().filter(|word| !word.contains(['*', '{']));
    let named = match settings.wanted_file() {
        Some(wanted) if layout.has_cells => Some(cells::as_module(wanted)),
        Some(wanted) => Some(wanted.to_owned()),
        None => in_commands.filter(|_| !extension.is_empty()).find(|word| is_of_its_kind(word)),
    };
    named.map(|path| paths::name_of(&path).to_owned()).filter(|name| is_of_its_kind(name) && is_absent(name))
}

/// The provided file that starts the program: the declared one, else one that completes the student's.
fn provided_entry(layout: &Layout, language: &Language, settings: &ProgramSettings) -> Option<String> {
    let is_students = settings.language.as_ref().is_none_or(|students| students.mixes_with(language));
    let is_same_language = |path: &str| match layout.unit(path) {
        Some(unit) => unit.language.mixes_with(language),
        None => language.name != EXECUTABLE && is_students,
    };
    if let Some(main) = settings.main.as_ref().filter(|_| settings.main_is_provided()) {
        return Some(paths::join(&layout.home, main)).filter(|path| is_same_language(path));
    }
    if layout.unit(&layout.chosen)?.outline.starts {
        return None;
    }
    let mut starting = layout.units.iter().filter(|unit| unit.outline.starts).map(Unit::path);
    starting.find(|path| layout.is_provided(path) && is_same_language(path)).map(String::from)
}

fn members_of(layout: &Layout, entry: &str, settings: &ProgramSettings) -> Vec<usize> {
    let Some(first) = layout.index_of(entry).or(layout.index_of(&layout.chosen)) else { return Vec::new() };
    let is_library = |index: &usize| {
        let unit = &layout.units[*index];
        unit.language.mixes_with(&layout.units[first].language)
            && (!unit.outline.starts || layout.is_provided(entry))
    };
    let sources =
        settings.sources.iter().filter_map(|source| layout.index_of(&paths::join(&layout.home, source)));
    let declared =
        [first].into_iter().chain(layout.index_of(&layout.chosen)).chain(sources.filter(is_library));
    members::closure(&layout.units, declared.unique().collect())
}

fn edit(layout: &mut Layout, members: &[usize], entry: &str) -> Vec<Message> {
    let (mut notes, entry_is_provided) = (Vec::new(), layout.is_provided(entry));
    let imported = members::imported_by_any(&layout.units, members);
    for &member in members {
        let is_imported = imported.contains(&member);
        if entry_is_provided && !layout.is_provided(layout.units[member].path()) {
            layout.units[member].set_main_aside(is_imported);
        }
        notes.extend(edits::make_compilable(layout, member, is_imported));
    }
    notes
}
