//! A hand-in that gives no program: what to tell its student, and whether the work may be there all the same.

use super::unlisted;
use super::view::View;
use crate::course::ProgramSettings;
use crate::handin::{File, HandedOut, Handin, archive};
use base::fault::Unusable;
use base::messages::Message;
use base::{files, paths, text};
use itertools::Itertools;
use regex::regex;

/// A name with no ending may be a folder's.
pub fn may_hold_source(path: &str, settings: &ProgramSettings) -> bool {
    settings.languages.of_name(path).is_some()
        || archive::is_named_as_one(path)
        || files::extension_of(path).is_empty()
}

pub fn reason(view: &View, settings: &ProgramSettings, given: &HandedOut) -> Unusable {
    let handin = &view.handin;
    let is_relevant = |path: &str| settings.name.is_none() || super::choice::is_named(settings, path);
    let relevant = || view.units.iter().filter(|unit| is_relevant(unit.path()) && !unit.is_header());
    let starters = relevant().filter(|unit| given.is_starter(unit, &settings.languages));
    let starters = text::listed(starters.map(|unit| unit.path()));
    let is_all_given = handin.files.values().all(|file| !given.leaves_to_student(file));
    let only_file = handin.files.iter().exactly_one().ok().filter(|(_, file)| file.is_machine_code());
    let unread = handin.unread.iter().find(|unread| may_hold_source(&unread.path, settings));
    Unusable(if let Some(unread) = unread.or(handin.unread.first().filter(|_| handin.files.is_empty())) {
        unread.reason.clone()
    } else if !starters.is_empty() {
        say!("handin.not-started", files = starters)
    } else if let Some(blank) =
        relevant().find(|unit| unit.is_blank() && !unit.path().ends_with("__init__.py"))
    {
        say!("handin.empty-file", name = text::visible(blank.path()))
    } else if let Some(folder) = &handin.missing_folder {
        let no_folder = say!("handin.no-folder", folder = text::visible(folder));
        if handin.files.is_empty() { no_folder } else { no_folder.then(no_source(handin, settings).0) }
    } else if let Some(Err(cause)) =
        only_file.map(|(path, file)| unlisted::require_runnable_binary(path, file))
    {
        cause.0
    } else if is_all_given && handin.files.values().any(|file| given.has(file)) {
        say!("handin.only-handed-out").then(no_source(handin, settings).0)
    } else {
        no_source(handin, settings).0
    })
}

/// `None` if every file can be read, and plainly is not the work.
pub fn unread_work(view: &View, settings: &ProgramSettings, given: &HandedOut) -> Option<Message> {
    let handin = &view.handin;
    let has_starter = view.units.iter().any(|unit| given.is_starter(unit, &settings.languages));
    // Where there are several programs, a report or a picture more likely goes with one of the others.
    let is_for_it = |path: &str| {
        let stem = |path: &str| text::slug(&files::stem_of(path));
        settings.name.is_none()
            || view.units.is_empty()
            || settings.wanted_file().is_some_and(|wanted| stem(path).contains(&stem(wanted)))
    };
    let matters = |path: &str| may_hold_source(path, settings) || is_for_it(path);
    if let Some(unread) = handin.unread.iter().find(|unread| matters(&unread.path)) {
        return Some(unread.reason.clone());
    }
    let may_be_the_work = |(path, file): &(&String, &File)| {
        let is_starters_product = has_starter && file.is_machine_code();
        view.unit(path).is_none_or(|unit| unit.is_header() && unit.outline.starts)
            && is_for_it(path)
            && given.leaves_to_student(file)
            && !is_starters_product
            && !unlisted::is_the_grader(path)
            && !is_plain_paperwork(path, file, settings)
    };
    let files = text::listed(handin.files.iter().filter(may_be_the_work).map(|(path, _)| path));
    (!files.is_empty()).then(|| say!("handin.maybe-inside", files = files))
}

/// Prose, data or settings, with no code in it and no link to any.
fn is_plain_paperwork(path: &str, file: &File, settings: &ProgramSettings) -> bool {
    if !file.is_text()
        || unlisted::may_be_program(path)
        || matches!(&*files::extension_of(path), "pdf" | "html")
    {
        return false;
    }
    let text = text::clean(&file.bytes);
    let is_only_a_link = regex!(r"https?://").is_match(&text)
        && text.lines().filter(|line| !line.trim().is_empty()).count() <= 3;
    let has_code = || settings.languages.iter().any(|language| language.looks_like_its_own(&text));
    !is_only_a_link && (unlisted::has_paperwork_name(path) || !has_code())
}

pub fn no_source(handin: &Handin, settings: &ProgramSettings) -> Unusable {
    let own_main =
        settings.wanted_file().filter(|wanted| !settings.sources.iter().any(|source| source == wanted));
    let sources = settings.sources.iter().map(String::as_str);
    let own_name = settings.name.as_deref().filter(|_| settings.sources.is_empty());
    let names: Vec<_> = own_main.into_iter().chain(sources).chain(own_name).collect();
    let wanted = if names.is_empty() { say!("handin.any-source") } else { text::listed(names).into() };
    let shallow_first = handin.files.keys().sorted_by_key(|path| paths::distance(path, ""));
    Unusable(match handin.files.is_empty() {
        true => say!("handin.empty", wanted = wanted),
        false => say!("handin.no-source", wanted = wanted, found = text::listed(shallow_first)),
    })
}
