//! A file's lines in colour, with their comments.
//!
//! They come in blocks. A long file's page holds only the first, so it opens as fast as a short one's, and its script
//! then asks for the rest. Each block has a stamp, so that later only those that changed are asked for again.

use std::fmt::Write;

use anyhow::{Context, Result};
use minijinja::{HtmlEscape, Value, context};

use super::{OpenWork, comments, files, rubric};
use crate::desk::Answer;
use crate::desk::address::token_of;
use crate::desk::command::Gone;
use crate::pages::{Pages, listing};
use base::digest;
use engine::report::name_in_json;
use syntax::{Colour, coloured_lines};

/// About a screen. The style sheet knows it too.
const BLOCK: usize = 50;
/// A file of no more lines comes whole with its page.
const SHORT_FILE: usize = 2 * BLOCK;
const MOST_LINES: usize = 10_000;

type Pieces<'t> = Vec<(Colour, &'t str)>;

pub(super) struct Source<'w> {
    work: &'w OpenWork<'w>,
    path: &'w str,
    count: usize,
    /// Comments are placed in the record's text, which may be only the start.
    commentable: usize,
    /// Each with its line.
    comments: Vec<(usize, Value)>,
    /// Of all but the comments that a block shows.
    stamp: String,
}

pub fn of(work: &OpenWork, path: &str, text: &str) -> Value {
    let source = Source::new(work, path, text);
    let (is_short, count) = (source.count <= SHORT_FILE, source.count.min(MOST_LINES).div_ceil(BLOCK));
    let length =
        text.split_inclusive('\n').take(if is_short { SHORT_FILE } else { BLOCK }).map(str::len).sum();
    let lines = coloured_lines(&text[..length], work.record.syntax_of(path));
    let filled = if is_short { count } else { 1 };
    let blocks = (0..filled).map(|block| source.block(block, &lines, is_short));
    // Most blocks have no comment, and share one stamp.
    let with_comments = source.comments.iter().map(|(line, _)| (line - 1) / BLOCK);
    let stamps = with_comments.map(|block| (block.to_string(), source.stamp_of(block)));
    let stamps = serde_json::Map::from_iter(stamps.map(|(block, stamp)| (block, stamp.into())));
    context! {
        kind => "lines",
        blocks => Value::from_iter(blocks),
        later => (!is_short).then(|| context! { count, stamp => &source.stamp, stamps => serde_json::Value::from(stamps).to_string() }),
        is_prose => gradebook::is_prose(path),
        is_commentable => source.commentable > 0,
        left_out => source.count.saturating_sub(MOST_LINES),
    }
}

/// `wanted` are the blocks' numbers, with commas between them.
pub fn blocks_of_lines(work: &OpenWork, templates: &Pages, file: &str, wanted: &str) -> Result<Answer> {
    let path = work.path_with(file).context(Gone)?;
    let text = files::text_of(work, work.record, path).context(Gone)?;
    let length = text.split_inclusive('\n').take(MOST_LINES).map(str::len).sum();
    let (source, lines) =
        (Source::new(work, path, &text), coloured_lines(&text[..length], work.record.syntax_of(path)));
    let wanted: Vec<usize> = wanted.split(',').filter_map(|number| number.parse().ok()).collect();
    let numbers = (0..lines.len().div_ceil(BLOCK)).filter(|block| wanted.contains(block));
    let blocks = Value::from_iter(numbers.map(|block| source.block(block, &lines, true)));
    templates.render("desk/blocks.html", context! { blocks, rules => rubric::scored(work) }).map(Answer::page)
}

impl<'w> Source<'w> {
    pub(super) fn new(work: &'w OpenWork<'w>, path: &'w str, text: &str) -> Self {
        let (count, kept) = (text.lines().count(), files::kept_text(work.record, path).unwrap_or_default());
        let here = work.row.comments.iter().filter(|own| !own.outdated && own.file.as_deref() == Some(path));
        let content = work.record.files.get(path).map_or(work.record.version(), String::as_str);
        Self {
            work,
            path,
            count,
            commentable: if kept.len() == text.len() { count } else { kept.lines().count() },
            comments: here.filter_map(|own| Some((own.line?, comments::one(work, own)?))).collect(),
            stamp: token_of([content, &work.link_to_file(path), work.lang.code()]),
        }
    }

    /// The lines of a notebook's cell as they were written. `first` is the number of the first in this, its script.
    pub(super) fn of_cell(&self, code: &str, first: Option<usize>) -> Value {
        let line = |(index, pieces): (usize, &Pieces)| {
            let number = first.map(|first| first + index).filter(|number| *number <= self.commentable);
            let comments =
                number.map(|number| self.comments_on(number)).unwrap_or(Value::from(Vec::<Value>::new()));
            (number, index + 1, self.html_of(pieces, true), number.is_some(), comments)
        };
        let lines = coloured_lines(code, self.work.record.syntax_of(self.path));
        Value::from_iter(lines.iter().take(code.lines().count().min(MOST_LINES)).enumerate().map(line))
    }

    fn comments_on(&self, number: usize) -> Value {
        Value::from_iter(self.comments.iter().filter(|(line, _)| *line == number).map(|(_, own)| own.clone()))
    }

    fn stamp_of(&self, block: usize) -> String {
        let own: Vec<_> = self.comments.iter().filter(|(line, _)| (line - 1) / BLOCK == block).collect();
        if own.is_empty() { self.stamp.clone() } else { digest::of_value(&(&self.stamp, own)) }
    }

    /// Unless `is_whole`, only the file's start was coloured, and the block stands in until it is asked for again.
    fn block(&self, block: usize, lines: &[Pieces], is_whole: bool) -> Value {
        let line = |(number, pieces): (usize, &Pieces)| {
            (number, self.html_of(pieces, is_whole), number <= self.commentable, self.comments_on(number))
        };
        let own = (1..).zip(lines).skip(block * BLOCK).take(BLOCK);
        let stamp = if is_whole { self.stamp_of(block) } else { String::new() };
        context! { number => block, stamp, lines => Value::from_iter(own.map(line)) }
    }

    fn html_of(&self, pieces: &Pieces, is_colour_sure: bool) -> Value {
        let has_syntax = is_colour_sure && self.work.record.syntax_of(self.path).is_some();
        let mut html = String::new();
        for &(colour, piece) in pieces {
            // A student called Max must not blot out every `max` in the code.
            let may_hold_a_name = !has_syntax || matches!(colour, Colour::Note | Colour::String);
            let shown =
                listing::escaped(&if may_hold_a_name { self.work.mask.over(piece) } else { piece.into() });
            let _ = match colour {
                Colour::Plain => write!(html, "{}", HtmlEscape(&shown)),
                _ => write!(html, "<span class=\"{}\">{}</span>", name_in_json(colour), HtmlEscape(&shown)),
            };
        }
        Value::from_safe_string(html)
    }
}
