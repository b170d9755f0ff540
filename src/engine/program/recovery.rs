//! Code that was saved as something else: `sum.c.txt`, `sum.txt`, a Word document, a notebook, or UTF-16 with no mark.

use std::io::{Cursor, Read};
use std::sync::Arc;

use regex::regex;

use super::view::View;
use super::{cells, choice, unlisted};
use crate::course::ProgramSettings;
use crate::handin::archive::{self, Contents};
use crate::handin::{File, HandedOut, LARGEST_SOURCE, Unread};
use base::notebook::{self, CellKind, Notebook};
use base::{files, paths, text};
use syntax::{Language, Languages, Unit};

const CONTAINERS: [&str; 4] = ["txt", "text", "docx", "ipynb"];
/// Word's markup is many times as long as its text.
const LARGEST_DOCUMENT: u64 = 8 * LARGEST_SOURCE;

/// A file that is taken for a source, though it may hold more than code, or have been changed by its editor.
pub struct Recovered {
    pub path: String,
    pub is_plain_text: bool,
}

/// Makes a source of each such file in `view`, and notes as unread the sources that stay out of reach.
pub fn recover(view: &mut View, settings: &ProgramSettings, given: &HandedOut) -> Vec<Recovered> {
    sort_out_notebooks(view, settings, given);
    let candidates =
        view.handin.files.iter().filter(|(path, file)| may_hold_code(path, file, view, settings));
    let candidates: Vec<_> = candidates.map(|(path, file)| (path.clone(), file.clone())).collect();
    let is_work = |unit: &Unit| !unit.is_header() && given.leaves_to_student(&view.handin.files[unit.path()]);
    let has_source = candidates.is_empty() || view.units.iter().any(is_work);
    let mut recovered = Vec::new();
    for (path, file) in candidates {
        let stem = paths::beside(&path, &files::stem_of(&path));
        let named = [&path, &stem].into_iter().find(|name| is_named_as_source(name, settings));
        if (named.is_none() && has_source && !is_wanted(&stem, settings)) || !given.leaves_to_student(&file) {
            continue;
        }
        let Some(code) = text_in(&path, &file) else {
            if named == Some(&path) {
                note_unread(view, &path, &file, &settings.languages);
            }
            continue;
        };
        let guessed = || {
            let language = language_of(&code, settings, !has_source && is_wanted(&stem, settings))?;
            Some(format!("{stem}.{}", language.extensions.first()?))
        };
        let Some(mut name) = named.cloned().or_else(guessed) else { continue };
        if name != path && view.handin.files.get(&name).is_some_and(|other| given.leaves_to_student(other)) {
            let stem = paths::beside(&name, &files::stem_of(&name));
            name = format!("{stem}.txt.{}", files::extension_of(&name));
        }
        let is_plain_text = !file.bytes.starts_with(b"PK\x03\x04");
        if named.is_none() || !is_plain_text {
            recovered.push(Recovered { path: path.clone(), is_plain_text });
        }
        view.replace(&path, &name, File::of_text(&code));
    }
    recovered
}

/// Whether it is no source as it stands, and nothing else that the exercise or the program asks for.
fn may_hold_code(path: &str, file: &File, view: &View, settings: &ProgramSettings) -> bool {
    if notebook::is_named_as_one(path) && settings.language.as_ref().is_some_and(|own| own.has_notebooks()) {
        return false;
    }
    if is_named_as_source(path, settings) {
        return view.index_of(path).is_none() || is_rich_text(file);
    }
    let (ending, quoted) = (files::extension_of(path), format!("{}\"", paths::name_of(path)));
    (ending.is_empty() || CONTAINERS.contains(&&*ending))
        && view.index_of(path).is_none()
        && !unlisted::has_paperwork_name(path)
        && !unlisted::is_exercise_for_one(settings)
        && !choice::is_asked_for(settings, path)
        && !view.units.iter().any(|unit| unit.source.text.contains(&quoted))
}

fn is_named_as_source(path: &str, settings: &ProgramSettings) -> bool {
    settings.languages.of_name(path).is_some() && !notebook::is_named_as_one(path)
}

fn is_wanted(stem: &str, settings: &ProgramSettings) -> bool {
    settings
        .wanted_file()
        .is_some_and(|wanted| files::stem_of(wanted).eq_ignore_ascii_case(paths::name_of(stem)))
}

fn is_rich_text(file: &File) -> bool {
    [&b"{\\rtf"[..], b"%PDF-"].iter().any(|mark| file.bytes.starts_with(mark))
}

fn note_unread(view: &mut View, path: &str, file: &File, languages: &Languages) {
    let reason = match languages.of_file(path, &file.bytes).filter(|_| !is_rich_text(file)) {
        // A script too large to read is run all the same.
        Some(language) if language.script => return,
        Some(_) => {
            say!("handin.large-source", name = text::visible(path), limit = text::format_size(LARGEST_SOURCE))
        }
        None if file.is_machine_code() => return,
        None => say!("handin.not-text", name = text::visible(path)),
    };
    view.units.retain(|unit| unit.path() != path);
    view.handin.to_mut().unread.push(Unread { path: path.into(), reason });
}

/// The exercise's own language comes first. It needs no likeness where the file `is_surely_meant`.
fn language_of<'a>(
    code: &str,
    settings: &'a ProgramSettings,
    is_surely_meant: bool,
) -> Option<&'a Arc<Language>> {
    let own =
        settings.language_of_code().filter(|language| is_surely_meant || language.looks_like_its_own(code));
    own.or_else(|| settings.languages.iter().find(|language| language.looks_like_its_own(code)))
}

fn text_in(path: &str, file: &File) -> Option<String> {
    let text = match &file.bytes[..] {
        [b'P', b'K', 3, 4, ..] => in_word_document(file)?,
        bytes if files::extension_of(path) == "ipynb" => in_notebook(bytes)?,
        bytes if is_rich_text(file) || bytes.len() as u64 > LARGEST_SOURCE => return None,
        bytes if file.is_text() => text::clean(bytes).into_owned(),
        bytes @ [1..=127, 0, 1..=127, 0, ..] => text::clean(&[b"\xff\xfe", bytes].concat()).into_owned(),
        bytes @ [0, 1..=127, 0, 1..=127, ..] => text::clean(&[b"\xfe\xff", bytes].concat()).into_owned(),
        _ => return None,
    };
    (text.len() as u64 <= LARGEST_SOURCE && !text.contains('\0')).then_some(text)
}

fn in_word_document(file: &File) -> Option<String> {
    let mut markup = String::new();
    let read = archive::read("", Cursor::new(&file.bytes), LARGEST_DOCUMENT, |entry| {
        if let ("word/document.xml", Contents::File(contents)) = (&*entry.name, entry.contents) {
            markup = std::io::read_to_string(contents.take(LARGEST_DOCUMENT)).unwrap_or_default();
        }
        Ok(())
    });
    read.ok().filter(|()| !markup.is_empty())?;
    let mut text = String::new();
    for found in regex!(r"<w:t(?: [^>]*)?>([^<]*)</w:t>|(<w:tab/>)|<w:br/>|</w:p>").captures_iter(&markup) {
        match (found.get(1), found.get(2)) {
            (Some(run), _) => text += &quick_xml::escape::unescape(run.as_str()).ok()?,
            (_, Some(_)) => text.push('\t'),
            _ => text.push('\n'),
        }
    }
    // Word puts these in place of what was typed.
    Some(text.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('–', "-").replace('\u{a0}', " "))
}

/// The code cells of a notebook in another language than Python, without the lines that only a notebook understands.
fn in_notebook(bytes: &[u8]) -> Option<String> {
    let cells = Notebook::of_sources("", bytes).ok()?.cells;
    let lines = cells.iter().filter(|cell| cell.kind == CellKind::Code).flat_map(|cell| cell.source.lines());
    Some(lines.filter(|line| !line.starts_with(['!', '%'])).flat_map(|line| [line, "\n"]).collect())
}

/// Gives its name back to a notebook that a browser saved as `lab.ipynb.json`, and notes as unread one that cannot be
/// run, if it may be the work. Where students write no Python, a notebook only holds their code.
fn sort_out_notebooks(view: &mut View, settings: &ProgramSettings, given: &HandedOut) {
    let asks_for_other = settings.language.as_ref().is_some_and(|language| !language.has_notebooks());
    if asks_for_other || !settings.languages.iter().any(|language| language.has_notebooks()) {
        return view.units.retain(|unit| !notebook::is_named_as_one(unit.path()));
    }
    let is_odd = |path: &&String| path.to_lowercase().contains(".ipynb") && view.index_of(path).is_none();
    for path in view.handin.files.keys().filter(is_odd).cloned().collect::<Vec<_>>() {
        let (file, stem) = (view.handin.files[&path].clone(), paths::beside(&path, &files::stem_of(&path)));
        let is_free = |name: &str| view.handin.files.get(name).is_none_or(|other| given.has(other));
        if !notebook::is_named_as_one(&path) {
            if notebook::is_named_as_one(&stem) && is_free(&stem) && notebook::may_be_one(&file.bytes) {
                view.rename(&path, &stem);
            }
            continue;
        }
        let is_plain_code = !notebook::may_be_one(&file.bytes)
            && !file.bytes.trim_ascii_start().starts_with(b"<")
            && text_in("", &file).is_some_and(|code| language_of(&code, settings, false).is_some());
        let has_work = view.units.iter().any(|unit| given.leaves_to_student(&view.handin.files[unit.path()]));
        if is_plain_code && is_free(&cells::as_module(&path)) {
            view.rename(&path, &cells::as_module(&path));
        } else if is_wanted(&stem, settings) || !has_work {
            let reason = cells::objection(&path, &file);
            view.handin.to_mut().unread.push(Unread { path, reason });
        }
    }
}
