//! A hand-in's files in colour, with the comments on their lines.

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::frame::Viewing;
use crate::desk::mask::Mask;
use crate::pages::{CommentView, listing};
use base::text;
use gradebook::review::SubjectPath;
use gradebook::{PlacedComment, Row};
use syntax::{Colour, coloured_lines};

const MOST_LINES: usize = 10_000;

pub fn comment(viewing: Viewing, comment: &PlacedComment, row: &Row, mask: &Mask) -> Value {
    let Viewing { assignment, reviewer } = viewing;
    let (id, mut view) = (&comment.placement.comment, CommentView::of(comment, &row.files(), reviewer.lang));
    mask.cover(&mut view.place);
    if let Some(listing) = &mut view.code {
        mask.cover(&mut listing.code);
    }
    context! {
        id,
        view => Serde(view),
        // As it was typed.
        text => &comment.text,
        seen => assignment.seen_of(&[SubjectPath::comment(id)], ""),
        placement => &comment.subject.0,
        author => text::visible(&comment.author),
        is_for_a_group => comment.placement.mistake.is_some(),
    }
}

pub fn file(viewing: Viewing, (path, text): (&str, &str), row: &Row, mask: &Mask) -> Value {
    let syntax = row.record.and_then(|record| record.syntax_of(path));
    // A student called Max must not blot out every `max` in the code.
    let piece = |(colour, piece): (Colour, &str)| {
        let may_hold_a_name = syntax.is_none() || matches!(colour, Colour::Note | Colour::String);
        (Serde(colour), listing::escaped(&if may_hold_a_name { mask.over(piece) } else { piece.into() }))
    };
    let line = |(number, pieces): (usize, Vec<_>)| {
        let is_here = |own: &&PlacedComment| {
            !own.outdated && own.line == Some(number) && own.file.as_deref() == Some(path)
        };
        let comments = row.comments.iter().filter(is_here).map(|own| comment(viewing, own, row, mask));
        context! { pieces => Value::from_iter(pieces.into_iter().map(piece)), comments => Value::from_iter(comments) }
    };
    let lines = coloured_lines(text, syntax);
    context! {
        path => text::visible(mask.over(path)),
        is_prose => gradebook::is_prose(path),
        lines_left_out => lines.len().saturating_sub(MOST_LINES),
        lines => Value::from_iter((1..=MOST_LINES).zip(lines).map(line)),
    }
}
