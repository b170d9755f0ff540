//! A notebook, cell by cell. Its lines take comments as those of its script. What it has stored is the student's own
//! word, so only text and pictures are shown, and are said to be theirs.

use base::notebook::{self, Cell, CellKind, CellLine, Notebook, joined};
use base::text;
use itertools::Itertools;
use minijinja::{Value, context};
use regex::regex;
use serde_json::Value as Json;

use super::{OpenWork, files, lines};
use crate::pages::listing;

/// Each with the name that format 3 has for it.
const PICTURES: [(&str, &str); 3] = [("image/png", "png"), ("image/jpeg", "jpeg"), ("image/gif", "gif")];
/// A page is made again at each comment, so it holds only this much of what was stored.
const MOST_STORED_BYTES: usize = 4 << 20;
const MOST_CELLS: usize = 2000;
const MOST_LINES_OF_OUTPUT: usize = 60;
const WIDEST_LINE: usize = 1000;

struct Showing<'w> {
    work: &'w OpenWork<'w>,
    path: &'w str,
    /// Of [`MOST_STORED_BYTES`].
    room: usize,
}

/// `None` unless `bytes` are a notebook.
pub fn of(work: &OpenWork, path: &str, bytes: &[u8]) -> Option<Value> {
    let read = Notebook::whole(path, bytes).ok()?;
    let script = files::kept_text(work.record, path).unwrap_or_default();
    let (source, mut showing) =
        (lines::Source::new(work, path, script), Showing { work, path, room: MOST_STORED_BYTES });
    let cell = |(number, cell): (usize, &Cell<Json>)| match cell.kind {
        CellKind::Code => {
            let first = notebook::line_of(script, CellLine { number, line: 1 });
            let outputs = cell.outputs.iter().filter_map(Json::as_array).flatten();
            let outputs = Value::from_iter(outputs.map(|output| showing.output(output)).dedup());
            context! { number, lines => source.of_cell(&cell.source, first), outputs }
        }
        _ => context! { number, html => showing.prose(cell) },
    };
    let cells = Value::from_iter((1..).zip(&read.cells).take(MOST_CELLS).map(cell));
    let left_out: usize = read.cells.iter().skip(MOST_CELLS).map(|cell| cell.source.lines().count()).sum();
    Some(context! { kind => "notebook", cells, left_out, is_commentable => notebook::is_script(script) })
}

impl Showing<'_> {
    fn prose(&self, cell: &Cell<Json>) -> Value {
        let attached = |address: &str| match address.strip_prefix("attachment:") {
            Some(name) => picture_in(&cell.attachments.as_ref()?[name.replace("%20", " ")]),
            None => regex!(r"\Adata:image/(?:png|jpeg|gif);base64,[\w+/=]+\z")
                .is_match(address)
                .then(|| address.into()),
        };
        let text = regex!(r"(?s)<!--.*?-->").replace_all(&cell.source, "");
        files::rendered(self.work, self.path, &text, Some(&attached))
    }

    fn output(&mut self, output: &Json) -> Value {
        let (lang, data) = (self.work.lang, output.get("data").unwrap_or(output));
        let picture = picture_in(data);
        let failure = [&output["ename"], &output["evalue"]].into_iter().filter_map(Json::as_str).join(": ");
        let words = joined(&output["text"]) + &joined(&data["text/plain"]) + &failure;
        let shown = self.plain(&words);
        let size = picture.as_ref().map_or(shown.len(), String::len).max(WIDEST_LINE);
        let Some(room) = self.room.checked_sub(size) else {
            return context! { notice => words!(lang, "notebook.too-much") };
        };
        self.room = room;
        match picture {
            Some(_) if self.work.viewing.reviewer.hides_names() => {
                context! { notice => words!(lang, "desk.may-show-names") }
            }
            Some(picture) => context! { picture, text => shown },
            None if words.is_empty() => {
                let kinds = data.as_object().into_iter().flat_map(|kinds| kinds.keys()).join(", ");
                context! { notice => words!(lang, "notebook.cannot-show", kind = text::brief(kinds, 80)) }
            }
            None => context! { text => shown },
        }
    }

    /// Both ends of it, without a terminal's colours.
    fn plain(&self, words: &str) -> String {
        let mut lines: Vec<_> = words.lines().collect();
        if lines.len() > MOST_LINES_OF_OUTPUT {
            lines.splice(MOST_LINES_OF_OUTPUT / 2..lines.len() - MOST_LINES_OF_OUTPUT / 2, ["…"]);
        }
        let shown = |line: &str| {
            // A progress bar writes over itself.
            let last = line.rsplit('\r').next().unwrap_or(line);
            let plain =
                text::without_terminal_codes(&last.as_bytes()[..last.floor_char_boundary(WIDEST_LINE)]);
            listing::escaped(&self.work.mask.over(&String::from_utf8_lossy(&plain)))
        };
        lines.into_iter().map(shown).join("\n")
    }
}

/// As an address that holds it. In an `img`, a drawing runs nothing and fetches nothing.
fn picture_in(data: &Json) -> Option<String> {
    let coded = |&(kind, older): &(&str, &str)| {
        let coded: String = joined(data.get(kind).or(data.get(older))?).split_whitespace().collect();
        Some(format!("data:{kind};base64,{coded}"))
    };
    let drawing = || {
        let drawing = joined(data.get("image/svg+xml").or(data.get("svg"))?);
        let coded = percent_encoding::utf8_percent_encode(&drawing, percent_encoding::NON_ALPHANUMERIC);
        Some(format!("data:image/svg+xml,{coded}"))
    };
    PICTURES.iter().find_map(coded).or_else(drawing)
}
