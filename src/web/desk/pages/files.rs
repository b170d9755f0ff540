//! A handed-in file, in the way that suits it: as lines, as rendered Markdown, as a picture or as a PDF.

use std::borrow::Cow;

use anyhow::{Context, Result};
use minijinja::{Value, context};
use percent_encoding::percent_decode_str;

use super::{OpenWork, lines, notebook};
use crate::desk::Answer;
use crate::desk::address::token_of;
use crate::desk::command::Gone;
use crate::markdown::{self, Hooks, Resolver};
use base::{encoding, files, paths, text};
use gradebook::Record;
use gradebook::evidence::{Absent, Evidence};

const SVG: &str = "image/svg+xml";
/// How each kind of picture begins.
const PICTURES: [(&[u8], &str); 3] =
    [(b"\x89PNG", "image/png"), (b"\xff\xd8\xff", "image/jpeg"), (b"GIF8", "image/gif")];
/// A PDF's mark may come after some other bytes.
const PDF_MARK_WITHIN: usize = 1024;

enum Kind {
    Picture(&'static str),
    Pdf,
    Other,
}

/// A name alone makes no file a picture or a PDF.
fn kind_of(path: &str, bytes: &[u8]) -> Kind {
    if let Some((_, kind)) = PICTURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Kind::Picture(kind);
    }
    let has_pdf_mark = || bytes.windows(5).take(PDF_MARK_WITHIN).any(|window| window == b"%PDF-");
    match &*files::extension_of(path) {
        "svg" => Kind::Picture(SVG),
        "webp" if bytes.get(8..12) == Some(b"WEBP") => Kind::Picture("image/webp"),
        "bmp" if bytes.starts_with(b"BM") => Kind::Picture("image/bmp"),
        "pdf" if has_pdf_mark() => Kind::Pdf,
        _ if bytes.starts_with(b"%PDF-") => Kind::Pdf,
        _ => Kind::Other,
    }
}

/// As the record has it, which is what comments are placed in.
pub fn kept_text<'r>(record: &'r Record, path: &str) -> Option<&'r str> {
    record.texts().into_iter().find(|(own, _)| *own == path).map(|(_, text)| text)
}

/// All of it, even where the record has only its start. `None` unless it is text.
pub fn text_of<'r>(work: &OpenWork, record: &'r Record, path: &str) -> Option<Cow<'r, str>> {
    let kept = kept_text(record, path).map(Cow::from);
    if kept.is_some() && !record.is_cut() {
        return kept;
    }
    let bytes = Evidence::of(&work.assignment.folder.path, record).file(path).ok();
    bytes
        .filter(|bytes| encoding::is_text(bytes))
        .map(|bytes| text::clean(&bytes).into_owned().into())
        .or(kept)
}

fn bytes_of(work: &OpenWork, path: &str) -> Result<Vec<u8>, Absent> {
    work.evidence().file(path).or_else(|absent| kept_text(work.record, path).map(Vec::from).ok_or(absent))
}

fn raw_link(work: &OpenWork, path: &str) -> String {
    format!("file{}", work.link_to_file(path))
}

pub fn one(work: &OpenWork, path: &str, wants_lines: bool) -> Value {
    let (text, extension) = (text_of(work, work.record, path), files::extension_of(path));
    let is_markdown = ["md", "markdown"].contains(&&*extension);
    let has_two_ways = text.is_some() && (is_markdown || extension == "svg");
    let is_notebook = extension == "ipynb" || text.as_deref().is_some_and(base::notebook::is_script);
    let cells = is_notebook.then(|| notebook::of(work, path, &work.evidence().file(path).ok()?)).flatten();
    let body = match &text {
        _ if cells.is_some() => cells.unwrap_or_default(),
        _ if extension == "pdf" => embedded(work, path),
        Some(text) if wants_lines || !has_two_ways => lines::of(work, path, text),
        Some(text) if is_markdown => {
            context! { kind => "markdown", html => rendered(work, path, text, None) }
        }
        _ => embedded(work, path),
    };
    context! {
        name => work.shown(path),
        // Another submission's is another element, which the browser loads anew.
        key => token_of([path, work.record.files.get(path).map_or(work.record.version(), String::as_str)]),
        raw => raw_link(work, path),
        ways => has_two_ways.then(|| [work.link_to_file(path), work.link_to_lines(path)]),
        ..body
    }
}

fn embedded(work: &OpenWork, path: &str) -> Value {
    let absent = |why: String| context! { kind => "absent", why };
    match bytes_of(work, path).map(|bytes| kind_of(path, &bytes)) {
        Err(why) => absent(why.message().words(work.lang)),
        Ok(Kind::Other) => absent(words!(work.lang, "desk.cannot-show")),
        Ok(_) if work.viewing.reviewer.hides_names() => absent(words!(work.lang, "desk.may-show-names")),
        Ok(Kind::Pdf) => context! { kind => "pdf" },
        Ok(Kind::Picture(_)) => context! { kind => "picture" },
    }
}

/// Its pictures and links may be other files of the hand-in. A notebook's cell has formulas, and pictures `attached`.
pub(super) fn rendered(work: &OpenWork, path: &str, text: &str, attached: Option<Resolver>) -> Value {
    let file_at = |address: &str| {
        let written = percent_decode_str(address.split(['#', '?']).next()?).decode_utf8_lossy();
        let wanted = paths::beside(path, &written);
        work.all_paths().find(|own| *own == wanted)
    };
    let shows_pictures = !work.viewing.reviewer.hides_names();
    let picture = |address: &str| {
        let beside = file_at(address).map(|own| raw_link(work, own));
        beside.or_else(|| attached?(address)).filter(|_| shows_pictures)
    };
    let as_written = |_: &str, _: bool| None;
    let maths = attached.map(|_| &as_written as markdown::MathsRenderer);
    let link = |address: &str| file_at(address).map(|own| work.link_to_file(own));
    let hooks = Hooks { picture: Some(&picture), link: Some(&link), maths, headings_below: 2 };
    let html = markdown::render(&work.mask.over(text), hooks);
    // A page elsewhere must not learn the desk's address, nor take its place.
    Value::from_safe_string(
        html.replace("<a href=\"http", "<a target=\"_blank\" rel=\"noreferrer\" href=\"http"),
    )
}

/// Nothing that a student sent is ever a page of the desk's origin.
pub fn raw_file(work: &OpenWork, token: &str) -> Result<Answer> {
    let path = work.path_with(token).context(Gone)?;
    let bytes = match bytes_of(work, path) {
        Ok(bytes) => bytes,
        Err(absent) => return Ok(Answer::text(404, absent.message().words(work.lang))),
    };
    Ok(match kind_of(path, &bytes) {
        Kind::Picture(kind) => Answer::picture(kind, bytes),
        Kind::Pdf => Answer::pdf(bytes),
        Kind::Other => Answer::download(&work.shown(paths::name_of(path)), bytes),
    })
}
